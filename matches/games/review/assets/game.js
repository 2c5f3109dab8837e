// The game as analysis.py describes it, the reader's place in it, and its notations.

const game = JSON.parse(byId("analysis").textContent);
const COLORS = ["white", "black"];
const PIECES = ["pawn", "knight", "bishop", "rook", "queen", "king"];
const LETTERS = "pnbrqk";
const SQUARES = [...Array(64).keys()];

const PLIES = [...game.plies.keys()];
// A record whose game was never seen to end has only the bot's plies, and no true board.
const ONE_SIDED = !game.end;

// The stage is "sense", on the belief before it; "move", on the belief after it; or, after the last ply, "end".
const place = { ply: 0, stage: "sense", flipped: game.record?.color === "black", heatPiece: null };

const moverOf = (ply) => COLORS[ply % 2];
const otherThan = (color) => (color === "white" ? "black" : "white");
const turnOf = (ply) => Math.floor(ply / 2) + 1;
const turnName = (ply) => `Turn ${turnOf(ply)}, ${capitalised(moverOf(ply))}`;
const valueFor = (color, whiteValue) => (color === "white" ? whiteValue : 1 - whiteValue);
const recordedTurn = (ply) => (game.record?.color === moverOf(ply) ? game.record?.turns[turnOf(ply) - 1] : undefined);
const chosenOn = (ply, kind) => recordedTurn(ply)?.[kind]?.options[0]?.action;
const senseOn = (ply) => game.plies[ply].sense ?? (ONE_SIDED ? parseSquare(chosenOn(ply, "sense")) : null);

const squareName = (square) => "abcdefgh"[square % 8] + (Math.floor(square / 8) + 1);

function parseSquare(name) {
  return /^[a-h][1-8]$/.test(name) ? name.charCodeAt(0) - 97 + 8 * (name[1] - 1) : null;
}

/** {from, to, promotion}, or null for a pass and for anything that is no move. */
function parseMove(uci) {
  const parts = /^([a-h][1-8])([a-h][1-8])([nbrq]?)$/.exec(uci);
  return parts && { from: parseSquare(parts[1]), to: parseSquare(parts[2]), promotion: parts[3] };
}

/** By square: {color, type}, or null. */
function parseFen(fen) {
  const cells = fen.split(" ")[0].replaceAll("/", "").replace(/[1-8]/g, (run) => ".".repeat(run));
  return SQUARES.map((square) => {
    const letter = cells.charAt(square ^ 56) || ".";
    const type = LETTERS.indexOf(letter.toLowerCase());
    return type < 0 ? null : { color: letter === LETTERS[type] ? "black" : "white", type };
  });
}

/** Whether the move takes a piece on its last square. A pawn goes aslant only to take. */
function isCapture({ from, to }, pieces) {
  const [files, ranks, mover] = [(to % 8) - (from % 8), (to >> 3) - (from >> 3), pieces[from]];
  if (PIECES[mover?.type] === "pawn") return files !== 0;
  const length = PIECES[mover?.type] === "knight" ? 1 : Math.max(Math.abs(files), Math.abs(ranks));
  const isBlocked = SQUARES.slice(1, length).some((step) => pieces[from + (step * (to - from)) / length]);
  return !isBlocked && Boolean(pieces[to]) && pieces[to].color !== mover?.color;
}

/** Long algebraic notation, as in matches/support/notation.py. It can also write a request that is not legal. */
function moveName(uci, pieces, captures = undefined) {
  const move = parseMove(uci);
  if (!move) return uci ?? "pass";
  const type = pieces[move.from]?.type;
  if (PIECES[type] === "king" && Math.abs(move.to - move.from) === 2) return move.to > move.from ? "O-O" : "O-O-O";
  const letter = type ? LETTERS[type].toUpperCase() : "";
  const squares = [move.from, move.to].map(squareName).join((captures ?? isCapture(move, pieces)) ? "x" : "-");
  return letter + squares + move.promotion.toUpperCase();
}

/** Nothing if the option had no rollout, unless its value is certain, as that of taking the king is. */
const triedValue = (option) => (option?.rollouts || option?.lower === option?.upper ? option?.value : undefined);

/** The chance of each sense of the opponent's, by its centre: from the bot's move until that sense. */
function expectedLooks() {
  const ply = { move: place.ply, sense: place.ply - 1 }[place.stage];
  return recordedTurn(ply)?.move?.looks ?? {};
}

/** The belief of one side at this step. It is missing if no board that was held fits its last move. */
function snapshotOf(color) {
  const ply = game.plies[place.ply];
  if (color !== moverOf(place.ply)) return ply.waiting;
  return place.stage === "sense" ? ply.before : ply.after;
}

/** By square, the chance of each type of opposing piece. */
function pieceChances({ heat }) {
  const chances = SQUARES.map(() => PIECES.map(() => 0));
  for (let index = 0; index < heat.length; index += 2) {
    chances[heat[index] % 64][Math.floor(heat[index] / 64)] = heat[index + 1] / 1000;
  }
  return chances;
}
