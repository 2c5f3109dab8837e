// What a mouse, a finger or the keyboard points at: marks on the boards, and a line of text beneath them.

const HINT = "Point at a square for its chances, or tap it. On a keyboard, Tab to a board and use the arrows.";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
let squareInFocus = parseSquare("e4");

/** `marks` makes the marks for one board. */
function showReadout(text, marks) {
  refill(byId("readout"), text);
  for (const layer of document.querySelectorAll(".pointed")) refill(layer, marks());
  document.querySelector(".previewed")?.classList.remove("previewed");
}

/** With nothing pointed at, it says why this step is a turning point, if it is one. */
function clearReadout() {
  const point = place.stage === "move" && POINTS.find(({ ply }) => ply === place.ply);
  showReadout(point ? pointText(point) : html("span", { class: "muted" }, HINT), () => null);
}

/** The listeners for pointing. A finger leaves at once, so what it tapped stays until the next thing. */
function pointing(show, hide = clearReadout) {
  const unlessTouched = (action) => (event) => event.pointerType === "touch" || action(event);
  return { pointermove: unlessTouched(show), pointerleave: unlessTouched(hide), click: show, focus: show, blur: hide };
}

function shifted(square, [files, ranks]) {
  const way = place.flipped ? -1 : 1;
  return clamp((square % 8) + way * files, 0, 7) + 8 * clamp(Math.floor(square / 8) + way * ranks, 0, 7);
}

/** A board that is one stop of the Tab key. `explain` gives the text for a square. */
function explorableBoard(id, label, explain, ...marks) {
  function show(event) {
    squareInFocus = parseSquare(event.target.dataset.square) ?? squareInFocus;
    showReadout(explain(squareInFocus), () => squareMark(squareInFocus, { class: "selected" }));
  }
  function keydown(event) {
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    squareInFocus = shifted(squareInFocus, ARROWS[event.key]);
    show(event);
  }
  // A click gives it no focus, so that the arrows go on stepping through the game.
  const listeners = { ...pointing(show), keydown, mousedown: (event) => event.preventDefault() };
  return drawBoard(
    { id, role: "application", "aria-label": label, tabindex: 0, ...listeners },
    marks,
    svg("g", { class: "pointed" }),
    SQUARES.map((square) => squareMark(square, { class: "target", "data-square": squareName(square) })),
  );
}
