// The headings, the controls and the keyboard.

/** Runs what replaces parts of the page, and gives the focus back to the successor of what had it. */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  if (!focused.isConnected) byId(focused.id)?.focus({ preventScroll: true });
}

function draw() {
  keepingFocus(() => {
    refill(byId("caption"), captionParts());
    drawViews();
    moveCursors();
    markSidebar();
    if (game.record) drawDecisions();
    if (game.rollouts) drawAdvice();
  });
}

function flip() {
  place.flipped = !place.flipped;
  draw();
}

function chooseHeat(index) {
  byId("heat").selectedIndex = index;
  place.heatPiece = index ? index - 1 : null;
  keepingFocus(drawViews);
}

const KEYS = {
  arrowleft: () => stepBy(-1),
  arrowright: () => stepBy(1),
  arrowup: () => stepTurn(-1),
  arrowdown: () => stepTurn(1),
  home: () => goTo(STEPS[0]),
  end: () => goTo(STEPS.at(-1)),
  t: nextPoint,
  k: () => jump("k"),
  u: () => jump("u"),
  v: () => jump("v"),
  escape: () => document.activeElement.blur(),
  f: flip,
  h: () => chooseHeat((byId("heat").selectedIndex + 1) % byId("heat").length),
};
// A list of choices keeps these for itself.
const KEYS_OF_LISTS = ["ArrowUp", "ArrowDown"];

function onKey(event) {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.defaultPrevented || hasModifier(event)) return;
  if (event.target.tagName === "SELECT" && KEYS_OF_LISTS.includes(event.key)) return;
  event.preventDefault();
  action();
}

function drawHeadings() {
  const nameOf = (color) => game.names[color] || "unnamed";
  document.title = `${nameOf("white")} against ${nameOf("black")} · Barreleye review`;
  const side = (color) => [html("i", { class: `dot ${color}` }), html("small", {}, `${capitalised(color)} `)];
  refill(byId("players"), COLORS.map((color) => html("span", {}, side(color), html("bdi", {}, nameOf(color)))));
  byId("result").textContent = resultText();
  refill(byId("notice"), noticeText());
  byId("notice").hidden = !noticeText();
  byId("basis").textContent = basisText();
  byId("look-key").hidden = !game.record?.turns.some((turn) => turn.move?.looks);
  byId("missed-key").hidden = ONE_SIDED;
}

function wireControls() {
  const sides = ONE_SIDED ? [] : COLORS.map((color) => html("option", { value: color }, `${capitalised(color)}'s`));
  byId("shown").append(html("option", { value: "true" }, ONE_SIDED ? "likeliest" : "true"), ...sides);
  byId("shown").addEventListener("change", drawViews);
  byId("heat").append(...PIECES.map((name) => html("option", {}, `${name}s`)));
  byId("heat").addEventListener("change", ({ target }) => chooseHeat(target.selectedIndex));
  for (const button of document.querySelectorAll("[data-key]")) {
    button.addEventListener("click", KEYS[button.dataset.key]);
  }
  addEventListener("keydown", onKey);
  // Unlike hashchange, this also tells of a move between two entries of the history that have one address.
  addEventListener("popstate", goToAddress);
}

drawHeadings();
wireControls();
wireScrolling();
drawCharts();
drawSidebar();
goToAddress();
