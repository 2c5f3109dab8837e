// What the bot weighed on its latest turn, from its decision record.

const STOPS = {
  settled: "no rival could be better",
  time: "its time was up",
  rollouts: "the budget was spent",
  book: "it came from the book",
  error: "planning failed",
};
const LOOKS_LISTED = 4;
const ROLLOUTS_NOTE = "Rollouts are the searches on which a value rests, whenever they were made.";
const UNSEEN_NOTE = " Unseen is the chance that their sense misses a move; worth is what that adds to its value.";
const NO_WORTH_NOTE = "The worth of going unseen was never worked out for this choice.";

const isTried = (option) => isNumber(triedValue(option));
const boundsText = ({ lower, upper }) => `${fixed(lower, 2)}–${fixed(upper, 2)}`;
const replyText = ({ reply }) => (reply ? `${reply.name} ${chance(reply.chance)}` : "none");
// Until the opponent's turn is solved, every worth is stored as 0, and no sense of the opponent's is expected.
const hasWorths = ({ looks, options }) => Boolean(looks) || options.some(({ unseen_worth: worth }) => worth);
const lacksWorths = (choice) => !hasWorths(choice) && choice.options.some(({ unseen_worth: worth }) => worth === 0);

/** An option's bounds and value, on a scale that all options of its table share. */
function boundsBar({ lower, value, upper }, options) {
  const low = Math.min(...options.map((option) => option.lower));
  const high = Math.max(...options.map((option) => option.upper));
  const toX = (number) => `${6 + 88 * (high > low ? (number - low) / (high - low) : 0.5)}%`;
  return svg(
    "svg",
    { class: "bounds", "aria-hidden": true },
    svg("line", { x1: toX(lower), x2: toX(upper), y1: 5, y2: 5 }),
    svg("circle", { cx: toX(value), cy: 5, r: 3.5 }),
  );
}

function previewOption(row, option) {
  const { action, name, value, unseen, worth, reply } = option;
  const text = [
    html("b", {}, name),
    isTried(option) ? ` has value ${fixed(value, 3)}.` : " was not tried.",
    isNumber(unseen) && ` It goes unseen with chance ${chance(unseen)}.`,
    isNumber(worth) && ` Worth: ${signed(worth, 3)}.`,
    reply && ` Expected reply: ${replyText(option)}.`,
  ];
  showReadout(text, () => [windowMark(parseSquare(action), "preview"), arrowMark(action, "preview")]);
  row.classList.add("previewed");
}

/** The columns that these options fill, each a heading, a class and the cell of an option. */
function columnsFor(kind, options) {
  const optional = (heading, key, write) =>
    options.some((option) => isNumber(option[key])) &&
    { heading, style: heading, cell: (option) => (isNumber(option[key]) ? write(option[key]) : "–") };
  const tried = options.filter(isTried);
  const ifTried = (cell, otherwise) => (option) => (isTried(option) ? cell(option) : otherwise);
  return [
    { heading: kind, style: "action", cell: ({ name }) => name },
    { heading: "value", style: "value", cell: ifTried(({ value }) => fixed(value, 3), "not tried") },
    { heading: "bounds", style: "range muted", cell: ifTried(boundsText) },
    { heading: "", style: "bar", cell: ifTried((option) => boundsBar(option, tried)) },
    optional("unseen", "unseen", chance),
    optional("worth", "worth", (worth) => signed(worth, 3)),
    options.some(({ replies }) => replies) && { heading: "reply", style: "reply", cell: replyText },
    { heading: "rollouts", style: "rollouts", cell: ({ rollouts }) => brief(rollouts) },
  ].filter(Boolean);
}

/** `prefix` keeps the ids of two panels apart. */
function choiceTable(kind, choice, pieces, live, prefix = "") {
  if (!choice) return html("p", { class: "muted" }, "The game ended before the move.");
  const { belief } = choice;
  const options = choice.options.map((option) => ({
    ...option,
    name: moveName(option.action, pieces),
    worth: hasWorths(choice) && isTried(option) ? option.unseen_worth : null,
  }));
  const columns = columnsFor(kind, options);
  const row = (option, index) => {
    const show = ({ currentTarget }) => previewOption(currentTarget, option);
    const cells = columns.map(({ style, cell }) => html("td", { class: style }, cell(option)));
    return html("tr", { id: `${prefix}${kind}-option-${index}`, tabindex: 0, ...pointing(show) }, cells);
  };
  return html(
    "div",
    { id: `${prefix}${kind}-options`, class: `options ${live && place.stage === kind ? "current" : ""}` },
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, columns.map(({ heading, style }) => html("th", { class: style }, heading)))),
      html("tbody", {}, options.map(row)),
    ),
    html("p", {}, `Chosen from ${boardCount(belief)} (${fixed(belief.entropy, 1)} bits).`),
    html(
      "p",
      {},
      `Stopped after ${"seconds" in choice ? `${fixed(choice.seconds, 2)} s and ` : ""}`,
      `${counted(choice.rollouts, "unit")} of work: ${STOPS[choice.stop]}.`,
    ),
    lacksWorths(choice) && html("p", {}, NO_WORTH_NOTE),
    choice.looks && html("p", { id: `${prefix}looks` }, looksText(choice.looks)),
  );
}

function looksText(looks) {
  const likeliest = Object.entries(looks).sort(([, first], [, second]) => second - first);
  const listed = likeliest.slice(0, LOOKS_LISTED).map(([name, share]) => `${name} ${chance(share)}`);
  return `It expected them to sense ${listed.join(", ")}.`;
}

function likelyBoard({ fen, weight }, rank, truth) {
  const pieces = parseFen(fen);
  const differs = (square) => JSON.stringify(pieces[square]) !== JSON.stringify(truth[square]);
  const wrong = ONE_SIDED ? [] : SQUARES.filter(differs);
  const isTrue = !ONE_SIDED && !wrong.length;
  return html(
    "figure",
    { id: `likely-${rank}`, class: isTrue ? "true" : "", tabindex: 0 },
    drawBoard({ "aria-label": fen }, wrong.map((square) => squareMark(square, { class: "wrong" })), pieceMarks(pieces)),
    html("figcaption", {}, chance(weight), isTrue && ", true"),
  );
}

function shareBars(id, title, shares) {
  const bars = Object.entries(shares).map(([name, share]) =>
    html("p", {}, html("bdi", {}, name), html("meter", { value: share, "aria-label": name }), chance(share)),
  );
  return bars.length > 0 && html("div", { id, class: "shares", tabindex: 0 }, html("h3", {}, title), bars);
}

function drawDecisions() {
  const ply = moverOf(place.ply) === game.record.color ? place.ply : place.ply - 1;
  const [turn, live, panel] = [recordedTurn(ply), ply === place.ply, byId("decisions")];
  panel.hidden = false;
  const when = turn ? `${turnName(ply)}${live ? "" : ", before this one"}` : "nothing on record here";
  const title = html("h2", {}, "What the bot weighed ", html("small", {}, when));
  if (!turn) return refill(panel, title);

  const pieces = parseFen(game.plies[ply].fen);
  const choice = ((place.stage !== "sense" || !live) && turn.move) || turn.sense;
  const moment = choice === turn.sense ? "before" : "after";
  const likeliest = html(
    "div",
    {},
    html("h3", {}, `Likeliest boards ${moment} the sense${ONE_SIDED ? "" : "; red is wrong"}`),
    html("div", { id: "likeliest" }, choice.belief.likeliest.map((board, rank) => likelyBoard(board, rank, pieces))),
  );
  const models = html(
    "div",
    { id: "models" },
    shareBars("mixture", "What kind of player they seem to be", turn.mixture),
    shareBars("sensing-policies", "How they seem to sense", turn.minds),
  );
  const tables = ["sense", "move"].map((kind) => choiceTable(kind, turn[kind], pieces, live));
  const hasUnseen = turn.move?.options.some(({ unseen, unseen_worth: worth }) => isNumber(unseen ?? worth));
  const glossary = html("small", {}, ROLLOUTS_NOTE, hasUnseen && UNSEEN_NOTE);
  return refill(panel, title, tables, glossary, policyCells(turn.sense), likeliest, models);
}
