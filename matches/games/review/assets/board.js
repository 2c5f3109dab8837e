// Draws a board and the marks on it. A square is as large as one of python-chess's pieces.

const CELL = 45;

function corner(square) {
  const shown = place.flipped ? square ^ 7 : square ^ 56;
  return { x: (shown % 8) * CELL, y: Math.floor(shown / 8) * CELL };
}

function centre(square) {
  const { x, y } = corner(square);
  return { x: x + CELL / 2, y: y + CELL / 2 };
}

const squareMark = (square, attributes) => svg("rect", { ...corner(square), width: CELL, height: CELL, ...attributes });
const ringMark = (square, kind) => svg("circle", { cx: centre(square).x, cy: centre(square).y, r: 20, class: kind });

function pieceMark(square, { color, type }, opacity = 1) {
  const href = `#${color}-${PIECES[type]}`;
  return svg("use", { href, ...corner(square), opacity, "data-square": squareName(square) });
}

const pieceMarks = (pieces) => pieces.map((piece, square) => piece && pieceMark(square, piece));

function labelMark(square, text) {
  const { x, y } = corner(square);
  return svg("text", { x: x + CELL - 2, y: y + 12, class: "chance" }, text);
}

/** A sense that the opponent may make: a disc on its centre, whose area is its chance. */
function lookMark(square, probability) {
  const [{ x, y }, percent] = [centre(square), Math.round(100 * probability)];
  return svg(
    "g",
    { class: "look", "data-square": squareName(square) },
    svg("circle", { cx: x, cy: y, r: 22 * Math.sqrt(clamp(probability, 0, 1)) }),
    percent >= 3 && svg("text", { x: x + CELL / 2 - 2, y: y + CELL / 2 - 3, class: "chance" }, `${percent}`),
  );
}

function windowMark(square, kind) {
  if (square === null) return null;
  const { x, y } = corner(square);
  const [left, top, right, bottom] = [x - CELL, y - CELL, x + 2 * CELL, y + 2 * CELL].map((edge) =>
    clamp(edge, 1.5, 8 * CELL - 1.5),
  );
  return svg("rect", { x: left, y: top, width: right - left, height: bottom - top, rx: 4, class: `window ${kind}` });
}

function arrowMark(uci, kind) {
  const move = parseMove(uci);
  if (!move) return null;
  const [from, to] = [centre(move.from), centre(move.to)];
  const tip = Math.hypot(to.x - from.x, to.y - from.y) - 5;
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return svg("path", {
    d: `M12 -3.5H${tip - 15}V-10L${tip} 0L${tip - 15} 10V3.5H12Z`,
    transform: `translate(${from.x} ${from.y}) rotate(${degrees})`,
    class: `arrow ${kind}`,
  });
}

function coordinateMarks() {
  return SQUARES.map((square) => {
    const { x, y } = corner(square);
    const [file, rank] = squareName(square);
    return [
      x === 0 && svg("text", { x: 2, y: y + 11, class: "coordinate" }, rank),
      y === 7 * CELL && svg("text", { x: x + 2, y: y + CELL - 2, class: "coordinate" }, file),
    ];
  });
}

function drawBoard(attributes, ...marks) {
  const dark = SQUARES.filter((square) => (square + Math.floor(square / 8)) % 2 === 0);
  return svg(
    "svg",
    { class: "board", viewBox: `0 0 ${8 * CELL} ${8 * CELL}`, role: "img", ...attributes },
    dark.map((square) => squareMark(square, { class: "dark" })),
    marks,
  );
}
