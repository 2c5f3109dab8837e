// The turning points and the list of turns.

const POINT_TEXTS = {
  underweighted: (side, { size }) =>
    size === null
      ? `Our reconstruction of ${side}'s belief lacks the true board.`
      : `In our reconstruction of ${side}'s belief, another board is ${brief(size)} times as likely.`,
  fall: (side, { size, ply }) => `${side}'s ${moveNoun(ply)} cost it ${fixed(size, 2)}.`,
  shock: (side, { size }) => `${side}'s own estimate fell by ${fixed(size, 2)}.`,
  stayed_in_check: (side, { ply }) => `${side}'s ${moveNoun(ply)} left it in check, and lost the king.`,
  moved_into_check: (side, { ply }) => `${side}'s ${moveNoun(ply)} put it in check, and lost the king.`,
};
const pointText = (point) => POINT_TEXTS[point.kind](capitalised(moverOf(point.ply)), point);
// Whoever holds a decision record is asking about the bot, so its points come first.
const isOfBot = ({ ply }) => moverOf(ply) === game.record?.color;
const POINTS = game.points.toSorted((first, second) => isOfBot(second) - isOfBot(first));
const pointsOf = (...kinds) => POINTS.filter(({ kind }) => kinds.includes(kind));
// A group with nothing to say of `none` is left out when it is empty.
const POINT_GROUPS = {
  k: { title: "King lost", points: pointsOf("stayed_in_check", "moved_into_check") },
  u: {
    title: "True board underweighted",
    points: pointsOf("underweighted"),
    none: ONE_SIDED ? "Unknown." : "Never by much.",
  },
  v: { title: "Value fell", points: pointsOf("fall", "shock"), none: "Never by much." },
};

/** Goes through the turning points of all groups in the order of the game, and then starts again. */
function nextPoint() {
  const plies = POINTS.map(({ ply }) => ply).sort((first, second) => first - second);
  const next = plies.find((ply) => ply > place.ply || (ply === place.ply && place.stage === "sense")) ?? plies[0];
  if (next !== undefined) jumpTo(next, "jump");
}

function jumpTo(ply, by) {
  goTo(stepAt(ply, "move"), by);
  revealBoards();
}

/** Goes to the largest point of a group, or from one of its points to the next. */
function jump(key) {
  const plies = [...new Set(POINT_GROUPS[key].points.map(({ ply }) => ply))];
  const here = arrivedBy() === key ? plies.indexOf(place.ply) : -1;
  if (plies.length) jumpTo(plies[(here + 1) % plies.length], key);
}

function pointButton(point, key) {
  return html(
    "button",
    { "data-ply": point.ply, click: () => jumpTo(point.ply, key) },
    html("i", { class: `dot ${moverOf(point.ply)}` }),
    html("b", {}, `Turn ${turnOf(point.ply)}:`),
    ` ${pointText(point)}`,
  );
}

function plyButton(ply) {
  if (!game.plies[ply]) return html("span");
  return html(
    "button",
    { "data-ply": ply, tabindex: -1, click: () => jumpTo(ply, "jump") },
    html("small", {}, senseOn(ply) === null ? "–" : squareName(senseOn(ply))),
    takenName(ply),
  );
}

function drawSidebar() {
  const listed = Object.entries(POINT_GROUPS).filter(([, { points, none }]) => points.length || none);
  const groups = listed.map(([key, { title, points, none }]) => [
    html("h3", {}, `${title} `, html("kbd", {}, key.toUpperCase())),
    points.map((point) => pointButton(point, key)),
    !points.length && html("p", { class: "muted" }, none),
  ]);
  refill(byId("points"), groups);
  byId("point").disabled = !POINTS.length;
  const number = (ply) => ply % 2 === 0 && html("span", { class: "muted" }, `${turnOf(ply)}`);
  refill(byId("turns"), PLIES.map((ply) => [number(ply), plyButton(ply)]));
}

/** The list of turns is one stop of the Tab key: the turn that is shown. */
function markSidebar() {
  const [list, hadFocus] = [byId("turns"), byId("turns").contains(document.activeElement)];
  list.querySelector("[aria-current]")?.setAttribute("tabindex", -1);
  for (const button of document.querySelectorAll("aside [aria-current]")) button.removeAttribute("aria-current");
  for (const button of document.querySelectorAll(`aside [data-ply="${place.ply}"]`)) button.ariaCurrent = "step";
  const current = list.querySelector("[aria-current]");
  current.tabIndex = 0;
  if (hadFocus) current.focus({ preventScroll: true });
  list.scrollTop = current.offsetTop - list.clientHeight / 2;
}
