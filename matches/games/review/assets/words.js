// The sentences that tell the game.

const boardCount = ({ boards, complete }) => (complete ? counted(boards, "board") : `${whole(boards)}+ boards`);
const pieceName = (piece) => (piece ? `a ${piece.color} ${PIECES[piece.type]}` : "empty");

function resultText() {
  const turn = turnOf(PLIES.at(-1));
  if (ONE_SIDED) {
    const bot = capitalised(game.record.color);
    const presumed = {
      timeout: `${bot} ran out of time on turn ${turn}, by its own clock.`,
      abandonment: `The game broke off after ${bot}'s turn ${turn} began, and ${bot} presumably lost.`,
    };
    return presumed[game.record.presumed_loss] ?? `The record stops on turn ${turn}, with no result.`;
  }
  const [winner, loser] = [game.winner ?? "", otherThan(game.winner)].map(capitalised);
  const wins = {
    KING_CAPTURE: "it took the king",
    RESIGN: `${loser} resigned`,
    TIMEOUT: `${loser} ran out of time`,
    ADJUDICATED: "both sides judged the game decided",
  };
  const draws = { TURN_LIMIT: "the limit of turns was reached", MOVE_LIMIT: "too long without a capture or pawn move" };
  const cause = new Map(Object.entries(winner ? wins : draws)).get(game.reason) ?? game.reason;
  if (!winner && !cause) return `The game stops on turn ${turn}, with no result.`;
  // As in the loss report, a side that gave up or ran out of time is counted by its own last turn.
  const isOffTheBoard = ["RESIGN", "TIMEOUT", "ADJUDICATED"].includes(game.reason);
  const gaveUp = winner === "White" && moverOf(PLIES.at(-1)) === "white" && isOffTheBoard;
  if (gaveUp && turn > 1) return `White won: ${cause} after its turn ${turn - 1}.`;
  return `${winner ? `${winner} won` : "Drawn"} on turn ${turn}${cause ? `: ${cause}` : ""}.`;
}

function capNotice() {
  const followed = PLIES.filter((ply) => game.plies[ply]?.before);
  const beliefs = (ply) => [game.plies[ply].before, game.plies[ply].after];
  const sides = COLORS.flatMap((color) => {
    const first = followed.find((ply) => moverOf(ply) === color && beliefs(ply).some(({ complete }) => !complete));
    return first === undefined ? [] : `${capitalised(color)}'s from turn ${turnOf(first)}`;
  });
  const cause = followed.flatMap(beliefs).some(({ boards }) => boards >= game.cap)
    ? `The review's cap of ${counted(game.cap, "board")} was hit; --max-boards raises it.`
    : "An observation fitted no board under today's rules.";
  return sides.length ? `${cause} Beliefs marked + hold only the likeliest boards: ${sides.join(", ")}.` : "";
}

function oneSidedNotice() {
  const basis = game.record.start ? "what it observed and weighed" : "what it weighed";
  return `The bot was never told how this game ended, so the true boards are unknown. This page shows ${basis}.`;
}

function basisText() {
  if (!PLIES.some((ply) => game.plies[ply]?.before)) return "";
  const known = game.record
    ? "Only “What the bot weighed”, the discs and “the bot's own” value come from the bot's record."
    : "What the players really thought is not on record.";
  return `The beliefs are our reconstruction: what Barreleye makes of each side's observations. ${known}`;
}

const noticeText = () => `${ONE_SIDED ? oneSidedNotice() : ""} ${capNotice()}`.trim();

const hasFailed = (ply) => Boolean(game.plies[ply].move?.requested && !game.plies[ply].move.taken);

/** The taken move, or in a word why there is none. */
function takenName(ply) {
  const [{ move, fen }, chosen] = [game.plies[ply], chosenOn(ply, "move")];
  if (!move) return ONE_SIDED && chosen ? `(${moveName(chosen, parseFen(fen))})` : "no move";
  return hasFailed(ply) ? "failed" : moveName(move.taken, parseFen(fen), move.capture !== null);
}

/** The words that follow "White's". */
function moveNoun(ply) {
  const { move, fen } = game.plies[ply];
  return hasFailed(ply) ? `failed try at ${moveName(move.requested, parseFen(fen))}` : takenName(ply);
}

function captureText({ taken, capture }, pieces) {
  if (capture === null) return "";
  if (capture !== parseMove(taken).to) return ", taking a pawn en passant";
  if (ONE_SIDED) return ", taking a piece";
  const name = PIECES[pieces[capture].type];
  return `, taking ${name === "king" ? "the" : "a"} ${name}`;
}

function moveText(ply) {
  const [{ move }, pieces] = [game.plies[ply], parseFen(game.plies[ply].fen)];
  const chosen = chosenOn(ply, "move");
  if (!move && ONE_SIDED && chosen) return `chooses ${moveName(chosen, pieces)}; no answer is on record`;
  if (!move) return "does not move: the game is over";
  if (!move.requested) return "passes";
  const requested = moveName(move.requested, pieces);
  if (hasFailed(ply)) return `requests ${requested}, which fails`;
  const verb = move.taken.startsWith(move.requested) ? "plays" : `requests ${requested} and gets`;
  return `${verb} ${takenName(ply)}${captureText(move, pieces)}`;
}

function senseText(ply) {
  const [sense, lost] = [senseOn(ply), game.plies[ply].lost ?? null];
  const action = sense === null ? "does not sense" : `senses ${squareName(sense)}`;
  return lost === null ? action : `has lost a piece on ${squareName(lost)} and ${action}`;
}

function captionParts() {
  if (place.stage === "end") return html("b", {}, resultText());
  const action = place.stage === "move" ? moveText(place.ply) : senseText(place.ply);
  return [html("i", { class: `dot ${moverOf(place.ply)}` }), html("b", {}, turnName(place.ply)), ` ${action}.`];
}
