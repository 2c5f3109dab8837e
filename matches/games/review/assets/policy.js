// A policy as a tree: the sense, what it may show, the move after each, and the turns below.

const POLICY_NOTE = "Choose an outcome to draw it on the board.";
const LARGEST_WRITTEN_OUT = 6;

const countText = (log) => (log < LARGEST_WRITTEN_OUT ? whole(10 ** log) : `10^${fixed(log, 1)}`);
const seenText = ({ seen }) =>
  Object.entries(seen).map(([square, symbol]) => symbol.toUpperCase() + square).join(" ") || "no piece";
const outcomeMove = ({ move, fen }) => moveName(move, parseFen(fen));

/** `earlier` holds the moves that lead to this turn, since the boards still show the first. */
function previewOutcome(button, sense, outcome, earlier) {
  const pieces = parseFen(outcome.fen);
  const text = [
    `If a sense on ${sense} shows ${seenText(outcome)}: `,
    html("b", {}, outcomeMove(outcome)),
    `, with value ${fixed(outcome.value, 3)}.`,
  ];
  const seen = Object.keys(outcome.seen).map(parseSquare);
  showReadout(text, () => [
    earlier.map((move) => arrowMark(move, "requested")),
    windowMark(parseSquare(sense), "preview"),
    seen.map((square) => [squareMark(square, { class: "supposed" }), pieces[square] && pieceMark(square, pieces[square])]),
    arrowMark(outcome.move, "preview"),
  ]);
  button.classList.add("previewed");
}

function newsText({ taken, capture, lost }, outcome) {
  const result = taken === "pass" ? "fails" : `becomes ${moveName(taken, parseFen(outcome.fen))}`;
  const parts = [taken !== outcome.move && `it ${result}`, capture && `it captures on ${capture}`];
  return [...parts, lost ? `a piece is lost on ${lost}` : "nothing is lost"].filter(Boolean).join(", ");
}

function outcomeList({ sense, outcomes }, earlier = []) {
  const laterItem = (later, outcome) =>
    html(
      "li",
      {},
      html("p", {}, `${chance(later.chance)} ${newsText(later, outcome)}: sense `, html("b", {}, later.sense)),
      outcomeList(later, [...earlier, later.taken]),
    );
  const item = (outcome) => {
    const show = ({ currentTarget }) => previewOutcome(currentTarget, sense, outcome, earlier);
    const parts = [chance(outcome.chance), seenText(outcome), outcomeMove(outcome), fixed(outcome.value, 3)];
    const below = html("ul", {}, outcome.next.map((later) => laterItem(later, outcome)));
    return html(
      "li",
      {},
      html("button", { class: "outcome", ...pointing(show) }, parts.map((part) => html("span", {}, part))),
      outcome.next.length > 0 && html("details", {}, html("summary", {}, "The next turn"), below),
    );
  };
  return html("ul", {}, outcomes.map(item));
}

const outcomeHeadings = () =>
  html("p", { class: "outcome" }, ["chance", "sees", "move", "value"].map((heading) => html("span", {}, heading)));

/** The two cells of a panel that explain a choice of sense, if it has an explanation. */
function policyCells({ explanation }, prefix = "") {
  if (!explanation) return null;
  const { policy, challenger, log10_policies: policies, informed_share: share } = explanation;
  const informed = share && [
    " A rollout informed ",
    countText(policies + Math.log10(share)),
    ` of them on average, or ${chance(share)}.`,
  ];
  const differs = challenger?.sense === policy.sense ? "the same sense, other moves" : `sense ${challenger?.sense}`;
  return [
    html(
      "div",
      { id: `${prefix}policy`, class: "policy" },
      html("h3", {}, `The policy: sense ${policy.sense}`),
      outcomeHeadings(),
      outcomeList(policy),
      html("p", {}, POLICY_NOTE),
    ),
    html(
      "div",
      { id: `${prefix}challenger`, class: "policy" },
      html("h3", {}, challenger ? `The challenger: ${differs}` : "The other policies"),
      challenger && [
        outcomeHeadings(),
        outcomeList(challenger),
        html("p", {}, `It may be up to ${fixed(Math.max(challenger.advantage, 0), 3)} better.`),
      ],
      html("p", {}, "The tree has ", countText(policies), " policies.", informed),
    ),
  ];
}
