// What Barreleye would have done on this turn, knowing only what the mover knew.

const ADVICE_NOTE = " The reply is the one that its model of the opponent finds likeliest.";
const MARKS_NOTE = " A dot marks what was played, and a ring a request that failed.";

/** How the value of what was played compares with that of the best option. */
function verdictText(played, best) {
  if (!played) return "It is not among these.";
  if (!isTried(played)) return "Barreleye did not try that.";
  if (!isTried(best)) return "";
  const gap = fixed(Math.abs(best.value - played.value), 3);
  if (!Number(gap)) return "Its value is about the same.";
  return `Its value is ${gap} ${played.value < best.value ? "lower" : "higher"}.`;
}

/** Barreleye's choice beside the mover's, and what came of that. */
function comparison(ply, kind, pieces) {
  const [{ advice, move, sense }, mover] = [game.plies[ply], capitalised(moverOf(ply))];
  const { options, played_as: playedAs } = advice[kind];
  const [best, same] = [options[0], options.find(({ action }) => action === playedAs)];
  const played = kind === "sense" ? sense !== null && squareName(sense) : move && (move.requested ?? "pass");
  const [verb, past] = kind === "sense" ? ["sense", "sensed"] : ["play", "requested"];
  const would = [`Barreleye would ${verb} `, html("b", {}, moveName(best.action, pieces))];
  const outcome = kind === "move" ? outcomeText(ply) : "";
  if (played === best.action && !outcome) return [would, `, as ${mover} did.`];
  const did = played ? `${past} ${moveName(played, pieces)}${outcome}` : `did not ${kind}`;
  const alike = played === best.action ? "" : "That comes to the same.";
  const verdict = same === best ? alike : (played || same) && verdictText(same, best);
  return [would, `. ${mover} ${did}.`, verdict && ` ${verdict}`];
}

/** The words that follow a request which was not taken as it stood. */
function outcomeText(ply) {
  const { move } = game.plies[ply];
  if (!move?.requested || move.taken?.startsWith(move.requested)) return "";
  return move.taken ? `, which became ${takenName(ply)}` : ", which failed";
}

/** A reply is expected on boards that may not be the true one, so the belief says which piece makes it. */
function replyName(ply, request, reply) {
  const [{ after, fen }, own, move] = [game.plies[ply], parseMove(request), parseMove(reply)];
  if (!move) return reply;
  const pieces = parseFen(fen).map((piece) => (piece?.color === moverOf(ply) ? piece : null));
  if (own) {
    const { from, to } = own;
    const castles = PIECES[pieces[from]?.type] === "king" && Math.abs(to - from) === 2;
    const rook = to > from ? to + 1 : to - 2;
    if (castles) [pieces[(from + to) / 2], pieces[rook]] = [pieces[rook], null];
    [pieces[to], pieces[from]] = [pieces[from], null];
  }
  const chances = pieceChances(after)[move.from];
  pieces[move.from] = { color: otherThan(moverOf(ply)), type: chances.indexOf(Math.max(...chances)) };
  return moveName(reply, pieces);
}

function adviceTable(ply, kind) {
  const { advice, fen } = game.plies[ply];
  const options = advice[kind].options.map((option) => {
    const [reply] = option.replies ?? [];
    return { ...option, reply: reply && { ...reply, name: replyName(ply, option.action, reply.action) } };
  });
  const pieces = parseFen(fen);
  const table = choiceTable(kind, { ...advice[kind], options }, pieces, true, "advised-");
  table.prepend(html("h3", { class: "comparison" }, comparison(ply, kind, pieces)));
  const row = options.findIndex(({ action }) => action === advice[kind].played_as);
  table.querySelector("tbody").children[row]?.classList.add(kind === "move" && hasFailed(ply) ? "failed" : "played");
  return table;
}

function drawAdvice() {
  const [ply, panel] = [place.ply, byId("advice")];
  panel.hidden = false;
  const when = html("small", {}, `${turnName(ply)}, knowing only what that side knew`);
  const title = html("h2", {}, "What Barreleye would do ", when);
  if (!game.plies[ply].advice) return refill(panel, title);
  const basis = `The move follows the sense that was made. A turn may take ${whole(game.rollouts)} units of work. `;
  const glossary = html("small", {}, basis, ROLLOUTS_NOTE, UNSEEN_NOTE, ADVICE_NOTE, MARKS_NOTE);
  const policy = policyCells(game.plies[ply].advice.sense, "advised-");
  return refill(panel, title, adviceTable(ply, "sense"), adviceTable(ply, "move"), glossary, policy);
}
