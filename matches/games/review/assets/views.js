// The boards: what White could know, the truth, and what Black could know.

const LEAST_DRAWN = 0.03;
const EXPECTED = 0.5;

const isHeated = (type) => place.heatPiece === null || place.heatPiece === type;

function moveMarks() {
  const { move } = game.plies[place.ply];
  if (!move) return ONE_SIDED && arrowMark(chosenOn(place.ply, "move"), "requested");
  return [move.requested !== move.taken && arrowMark(move.requested, "requested"), arrowMark(move.taken, "taken")];
}

/** The piece that the mover has just lost, its sense and its move. */
function actionMarks() {
  const [sensing, lost] = [place.stage === "sense", game.plies[place.ply].lost ?? null];
  return [
    lost !== null && squareMark(lost, { class: "capture" }),
    windowMark(senseOn(place.ply), sensing ? "sensing" : "sensed"),
    !sensing && moveMarks(),
  ];
}

const lookMarks = () => Object.entries(expectedLooks()).map(([name, share]) => lookMark(parseSquare(name), share));

/** The percentage of a missed piece is told however small it is. */
function chanceMarks(square, chances, opponent, isMissed) {
  const heated = chances.map((probability, type) => (isHeated(type) ? probability : 0));
  const [total, likeliest] = [Math.min(sum(heated), 1), Math.max(...heated)];
  const piece = { color: opponent, type: heated.indexOf(likeliest) };
  const percent = total >= 0.01 ? `${Math.round(100 * total)}` : isMissed && "<1";
  const heat = [
    total > 0 && squareMark(square, { class: "heat", opacity: 0.8 * Math.sqrt(total) }),
    likeliest >= LEAST_DRAWN && pieceMark(square, piece, 0.15 + 0.85 * likeliest),
    isMissed && ringMark(square, "missed"),
  ];
  return { heat, label: percent && total < 0.995 && labelMark(square, percent) };
}

/** For each square without a piece of this side: its `heat`, and a `label` to be drawn over all else. */
function beliefMarks(color, chances, pieces) {
  const isMissed = (square, piece) =>
    !ONE_SIDED && piece && isHeated(piece.type) && chances[square][piece.type] < EXPECTED;
  return SQUARES.filter((square) => pieces[square]?.color !== color).map((square) =>
    chanceMarks(square, chances[square], otherThan(color), isMissed(square, pieces[square])),
  );
}

function squareText(square, pieces) {
  const look = expectedLooks()[squareName(square)];
  const expected = look ? ` Their next sense is centred here with chance ${chance(look)}.` : "";
  const where = ONE_SIDED ? " on the likeliest board" : "";
  return [html("b", {}, squareName(square)), ` is ${pieceName(pieces[square])}${where}.${expected}`];
}

function chancesText(color, chances) {
  const listed = chances
    .map((probability, type) => ({ probability, name: PIECES[type] }))
    .concat({ probability: Math.round(1000 * (1 - sum(chances))) / 1000, name: "empty" })
    .filter(({ probability }) => probability > 0)
    .sort((first, second) => second.probability - first.probability)
    .map(({ probability, name }) => `${name} ${chance(probability)}`);
  return ` Reconstructed for ${capitalised(color)}: ${listed.join(", ")}.`;
}

function beliefFacts(snapshot) {
  if (!snapshot && ONE_SIDED) return "This record holds no observations";
  if (!snapshot) return html("span", { class: "bad" }, "No reconstructed board fits its last move");
  const truth = snapshot.truth ? chance(snapshot.truth) : html("b", { class: "bad" }, "dropped");
  const weight = !ONE_SIDED && [" · true board ", truth];
  return [html("b", {}, boardCount(snapshot)), ` · ${fixed(snapshot.entropy, 1)} bits`, weight];
}

function beliefView(color) {
  if (ONE_SIDED && color !== game.record.color) return null;
  const [snapshot, onTurn] = [snapshotOf(color), color === moverOf(place.ply)];
  const [pieces, chances] = [parseFen(game.plies[place.ply].fen), snapshot && pieceChances(snapshot)];
  const title = `${capitalised(color)} could know`;
  const moments = onTurn ? { sense: "before its sense", move: "after its sense" } : {};
  const moment = place.stage === "end" ? "on the last turn" : (moments[place.stage] ?? "while it waits");
  const marks = chances ? beliefMarks(color, chances, pieces) : [];
  const explain = (square) => [
    squareText(square, pieces),
    chances && pieces[square]?.color !== color && chancesText(color, chances[square]),
  ];
  return html(
    "figure",
    { id: `${color}-view`, class: `card view ${color} ${onTurn && place.stage !== "end" ? "on-turn" : ""}` },
    html("h2", {}, html("i", { class: `dot ${color}` }), title, " ", html("small", {}, moment)),
    explorableBoard(
      `${color}-board`,
      title,
      explain,
      marks.map(({ heat }) => heat),
      pieceMarks(pieces.map((piece) => piece?.color === color && piece)),
      coordinateMarks(),
      color === game.record?.color && lookMarks(),
      onTurn && actionMarks(),
      marks.map(({ label }) => label),
    ),
    html("figcaption", {}, beliefFacts(snapshot)),
  );
}

function trueFacts(pieces) {
  if (ONE_SIDED) return "The true board is unknown";
  if (place.stage === "end") return resultText();
  const [mover, { best }] = [moverOf(place.ply), game.plies[place.ply]];
  const advice = best && ` · search plays ${moveName(best, pieces)}`;
  const value = html("b", {}, `Value ${fixed(valueFor(mover, game.values[place.ply]), 2)}`);
  return [value, ` for ${capitalised(mover)}`, advice];
}

function trueView() {
  const final = place.stage === "end" && !ONE_SIDED;
  const pieces = parseFen(final ? game.end : game.plies[place.ply].fen);
  const title = ONE_SIDED ? "Its likeliest board" : final ? "Final position" : "True board";
  return html(
    "figure",
    { id: "true-view", class: "card view" },
    html("h2", {}, title, " ", ONE_SIDED && html("small", {}, "after its sense")),
    explorableBoard(
      "true-board",
      title,
      (square) => squareText(square, pieces),
      pieceMarks(pieces),
      coordinateMarks(),
      lookMarks(),
      final ? moveMarks() : actionMarks(),
    ),
    html("figcaption", {}, trueFacts(pieces)),
  );
}

/** A narrow screen has room for the chosen board alone. */
function drawViews() {
  refill(byId("views"), beliefView("white"), trueView(), beliefView("black"));
  const chosen = byId("shown").value || (place.stage === "end" ? "true" : moverOf(place.ply));
  byId(`${chosen}-view`).classList.add("chosen");
  clearReadout();
}
