// Part of the stage is pinned to the top of the window. Paging and the Tab key work in the room beneath it.

// In pixels: what is kept clear around a part, and what two pages share if no part decides it.
const CLEARANCE = 8;
const PAGE_OVERLAP = 40;
const PAGE_KEYS = { PageDown: 1, PageUp: -1, " ": 1 };
const PINNABLE = ["stage", "controls", "readout"].map(byId);

const isPinned = (element) => getComputedStyle(element).position === "sticky";
const pinnedHeight = () => sum(PINNABLE.filter(isPinned).map(({ offsetHeight }) => offsetHeight));
const roomHeight = () => document.documentElement.clientHeight - pinnedHeight() - 2 * CLEARANCE;

/** The next page begins with the parts that this one cuts off, so each that fits the room is once shown whole. */
function turnPage(way) {
  const [top, bottom, room] = [pinnedHeight(), document.documentElement.clientHeight, roomHeight()];
  const edge = way > 0 ? bottom : top;
  const cut = [...document.querySelectorAll("main, aside, #stage")]
    .filter((region) => !isPinned(region))
    .flatMap((region) => [...region.querySelectorAll(region.id === "stage" ? ".view" : "*")])
    .map((part) => part.getBoundingClientRect())
    .filter((box) => box.top < edge && box.bottom > edge && box.height <= room);
  const kept = Math.max(PAGE_OVERLAP, ...cut.map((box) => (way > 0 ? edge - box.top : box.bottom - edge)));
  scrollBy(0, way * (bottom - top - kept - CLEARANCE));
}

/** Whether the element lies in a list with its own scroll bar, which has not reached its end that way. */
function scrollsItself(element, way) {
  const list = element?.closest("#turns, aside");
  if (!list) return false;
  const left = way > 0 ? list.scrollHeight - list.clientHeight - list.scrollTop : list.scrollTop;
  return left > 1 || scrollsItself(list.parentElement, way);
}

function onPageKey(event) {
  const { key, target } = event;
  const way = PAGE_KEYS[key] * (key === " " && event.shiftKey ? -1 : 1);
  const presses = key === " " && target.closest("button, select");
  if (!way || presses || hasModifier(event) || scrollsItself(target, way)) return;
  event.preventDefault();
  turnPage(way);
}

/** Shows the element with as much of its table or card as fits. */
function reveal(element) {
  const parent = element.parentElement;
  const fits = parent.matches("main *") && parent.offsetHeight <= roomHeight();
  if (fits || parent.matches("tbody")) reveal(parent);
  element.scrollIntoView({ block: "nearest" });
}

/** Brings the boards into view after a jump from a list, which may lie far below them if they are not pinned. */
function revealBoards() {
  if (!isPinned(byId("stage"))) byId("views").scrollIntoView({ block: "nearest" });
}

function wireScrolling() {
  const observer = new ResizeObserver(() => {
    document.body.style.setProperty("--pinned", `${pinnedHeight() + CLEARANCE}px`);
    document.body.style.setProperty("--controls", `${byId("controls").offsetHeight}px`);
  });
  for (const element of PINNABLE) observer.observe(element);
  addEventListener("keydown", onPageKey);
  addEventListener("keyup", ({ key, target }) => {
    if (key === "Tab" && target.closest("main, aside")) reveal(target);
    if (key === "Tab" && target.closest("#views")) revealBoards();
  });
}
