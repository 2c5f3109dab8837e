// Charts over the whole game. Each tells its values at the ply that is shown or pointed at; a click goes there.

// In pixels. Across, places are percentages, so that text keeps its size at any width.
const PLOT = { height: 100, top: 7, bottom: 82 };
const LOWEST_WEIGHTS = [1e-2, 1e-4, 1e-6];
const MOST_TURN_LABELS = 7;
// In pixels. A browser has taken a touch for a scroll, and cancelled it, before it has gone this far.
const LEAST_DRAG = 20;

const plyToX = (ply) => (100 * ply) / Math.max(PLIES.length - 1, 1);

/** A line through `read(ply)` wherever that is a number. */
function series(name, style, read, write) {
  return { name, style, read, write, plies: PLIES.filter((ply) => isNumber(read(ply))) };
}

const highest = (lines) => Math.max(...lines.flatMap((line) => line.plies.map(line.read)), 0);
const ofSide = (color, read) => (ply) => (moverOf(ply) === color && game.plies[ply] ? read(game.plies[ply]) : null);

function beliefChart() {
  const lines = COLORS.flatMap((color) => [
    series(`${capitalised(color)} before`, `${color} faint`, ofSide(color, (ply) => ply.before?.boards), whole),
    series("after", color, ofSide(color, (ply) => ply.after?.boards), whole),
  ]);
  const decades = 2 * Math.max(Math.ceil(Math.log10(highest(lines)) / 2), 1);
  const ticks = [1, 10 ** (decades / 2), 10 ** decades];
  const [note, empty] = ["reconstructed, before and after the sense", "This record holds no observations."];
  return { id: "size", title: "Belief size", note, empty, lines, ticks, log: true };
}

function truthChart() {
  const write = (weight) => (weight ? chance(weight) : "dropped");
  const read = (ply) => ply.after?.truth;
  const lines = COLORS.map((color) => series(capitalised(color), color, ofSide(color, read), write));
  const label = (tick) => (tick >= 0.01 ? `${Math.round(100 * tick)}%` : `1/${brief(1 / tick)}`);
  const least = Math.min(...lines.flatMap((line) => line.plies.map(line.read)));
  const floor = LOWEST_WEIGHTS.find((weight) => weight <= least) ?? LOWEST_WEIGHTS.at(-1);
  const ticks = [floor, Math.sqrt(floor), 1];
  const [note, empty] = ["reconstructed, after the sense", "The true board is unknown."];
  return { id: "truth", title: "True board's weight", note, empty, lines, ticks, log: true, label };
}

function valueChart() {
  const [color, write] = [game.record?.color ?? "white", (value) => fixed(value, 2)];
  const lines = [
    series("On the true board", "neutral", (ply) => valueFor(color, game.values[ply]), write),
    series("The bot's own", color, (ply) => triedValue(recordedTurn(ply)?.move?.options[0]), write),
  ];
  const [title, note] = [`Value for ${capitalised(color)}`, "0 is a loss, 1 a win"];
  return { id: "value", title, note, empty: "No move was weighed.", lines, ticks: [0, 0.5, 1] };
}

function clockChart() {
  const spent = (turn) => turn && turn.sense.seconds + (turn.move?.seconds ?? 0);
  const write = (seconds) => `${fixed(seconds, 2)} s`;
  const left = series("Left", game.record?.color, (ply) => recordedTurn(ply)?.sense.seconds_left, write);
  const used = series("This turn", "neutral", (ply) => spent(recordedTurn(ply)), write);
  const [line, note] = left.plies.length ? [left, "seconds left"] : [used, "seconds a turn; the clock is infinite"];
  const top = Number((1.1 * highest([line])).toPrecision(2)) || 1;
  const empty = "Only a decision record holds times.";
  return { id: "clock", title: "Clock", note, empty, lines: [line], told: [left, used], ticks: [0, top / 2, top] };
}

const CHARTS = [beliefChart(), valueChart(), truthChart(), clockChart()];
const isDrawn = (chart) => chart.lines.some((line) => line.plies.length);

/** The place of a number on the chart's vertical axis, which runs from its first tick to its last. */
function toY({ ticks, log }, number) {
  const scale = log ? Math.log : Number;
  const share = (scale(number) - scale(ticks[0])) / (scale(ticks.at(-1)) - scale(ticks[0]));
  return PLOT.bottom - (PLOT.bottom - PLOT.top) * clamp(share, 0, 1);
}

function axisMarks(chart) {
  const spacings = [1, 10, 100, 1000].flatMap((power) => [power, 2 * power, 5 * power]);
  const turnsApart = spacings.find((turns) => PLIES.length <= 2 * MOST_TURN_LABELS * turns);
  return [
    chart.ticks.map((tick) => [
      svg("line", { x2: "100%", y1: toY(chart, tick), y2: toY(chart, tick), class: "grid" }),
      svg("text", { x: -6, y: toY(chart, tick) + 4, "text-anchor": "end" }, (chart.label ?? brief)(tick)),
    ]),
    PLIES.filter((ply) => ply % 2 === 0 && turnOf(ply) % turnsApart === 0).map((ply) =>
      svg("text", { x: `${plyToX(ply)}%`, y: PLOT.height - 2, "text-anchor": "middle" }, `${turnOf(ply)}`),
    ),
  ];
}

/** Each line's value on that ply, or on the one before, if this is the other side's. */
function tellValues(chart, ply) {
  const values = (chart.told ?? chart.lines).map(({ name, style, read, write }) => {
    const value = [ply, ply - 1].map(read).find(isNumber);
    const dot = html("i", { class: `dot ${style}` });
    return isNumber(value) && html("span", {}, dot, `${name} `, html("b", {}, write(value)));
  });
  refill(byId(`${chart.id}-values`), html("span", {}, `Turn ${turnOf(ply)}`), values);
}

function plyAt({ clientX, currentTarget }) {
  const box = currentTarget.querySelector(".grid").getBoundingClientRect();
  return Math.round(clamp((clientX - box.left) / box.width, 0, 1) * (PLIES.length - 1));
}

/** A click or a sideways drag goes to a turn. A touch that goes up or down only scrolls the page. */
function chartListeners(chart) {
  const go = (event) => goTo(stepAt(plyAt(event), "move"), "step");
  let press = null;
  function pointermove(event) {
    if (!press || event.buttons !== 1) return tellValues(chart, plyAt(event));
    const [across, down] = [event.clientX - press.x, event.clientY - press.y].map(Math.abs);
    press.drags ||= across > Math.max(down, LEAST_DRAG);
    return press.drags && go(event);
  }
  function pointerdown({ clientX, clientY, pointerType }) {
    press = { x: clientX, y: clientY, drags: pointerType === "mouse" };
  }
  function pointerleave({ buttons, pointerType }) {
    if (!buttons || pointerType !== "mouse") press = null;
    tellValues(chart, place.ply);
  }
  return { click: go, pointerdown, pointermove, pointerleave };
}

function plot(chart) {
  const lines = chart.lines.map(({ plies, read, style }) => {
    const points = plies.map((ply) => `${plyToX(ply).toFixed(2)},${toY(chart, read(ply)).toFixed(1)}`);
    return svg("polyline", { points: points.join(" "), class: style });
  });
  const slider = { role: "slider", tabindex: 0, "aria-label": chart.title, "aria-valuemax": PLIES.at(-1) };
  return html(
    "div",
    { class: "plot", ...slider, "aria-describedby": `${chart.id}-values`, ...chartListeners(chart) },
    svg(
      "svg",
      { height: PLOT.height },
      axisMarks(chart),
      svg("svg", { viewBox: `0 0 100 ${PLOT.height}`, preserveAspectRatio: "none" }, lines),
      svg("line", { y2: PLOT.bottom + 3, class: "cursor" }),
    ),
  );
}

function drawCharts() {
  const figures = CHARTS.map((chart) =>
    html(
      "figure",
      { id: `${chart.id}-chart`, class: "card chart" },
      html("h2", {}, chart.title, " ", isDrawn(chart) && html("small", {}, chart.note)),
      isDrawn(chart) && plot(chart),
      html("figcaption", { id: `${chart.id}-values` }, chart.empty),
    ),
  );
  refill(byId("charts"), figures);
}

function moveCursors() {
  for (const chart of CHARTS.filter(isDrawn)) {
    const [figure, x] = [byId(`${chart.id}-chart`), `${plyToX(place.ply)}%`];
    filled(figure.querySelector(".cursor"), { x1: x, x2: x }, []);
    filled(figure.querySelector(".plot"), { "aria-valuenow": place.ply, "aria-valuetext": turnName(place.ply) }, []);
    tellValues(chart, place.ply);
  }
}
