// Moving through the game, and the address that names each step.

const STEPS = [
  ...PLIES.filter((ply) => game.plies[ply]).flatMap((ply) => ["sense", "move"].map((stage) => ({ ply, stage }))),
  { ply: PLIES.at(-1), stage: "end" },
];

const addressOf = ({ ply, stage }) => (stage === "end" ? "#end" : `#${turnOf(ply)}-${moverOf(ply)}-${stage}`);
const stepAt = (ply, stage) => STEPS.find((step) => step.ply >= ply && step.stage === stage) ?? STEPS.at(-1);

/** How the reader came to this entry of the history: "step", "jump", a group's key, or nothing if by a link. */
const arrivedBy = () => history.state?.by;

function arrive(step) {
  Object.assign(place, step);
  byId("misdirected").hidden = true;
  draw();
}

/** A run of steps is one entry in the browser's history, so Back returns to where a jump or a link had led. */
function goTo(step, by = "jump") {
  const stays = addressOf(step) === addressOf(place);
  if (stays && by === "step") return;
  const replaces = stays || (by === "step" && arrivedBy() === "step");
  history[replaces ? "replaceState" : "pushState"]({ by }, "", addressOf(step));
  arrive(step);
}

/** An address that names no step leads to the nearest one, with a notice. */
function goToAddress() {
  const address = location.hash.toLowerCase() || addressOf(STEPS[0]);
  const named = STEPS.find((step) => addressOf(step) === address);
  const ply = 2 * ((/\d+/.exec(address)?.[0] ?? 1) - 1) + address.includes("black");
  arrive(named ?? stepAt(ply, address.includes("move") ? "move" : "sense"));
  if (named) return;
  const [asked, shown] = [location.hash, addressOf(place)].map((text) => html("bdi", {}, text));
  refill(byId("misdirected"), "This game has no step ", asked, ". The page shows ", shown, " instead.").hidden = false;
  scrollTo(0, 0);
}

function stepBy(steps) {
  const here = STEPS.findIndex(({ ply, stage }) => ply === place.ply && stage === place.stage);
  goTo(STEPS[clamp(here + steps, 0, STEPS.length - 1)], "step");
}

function stepTurn(turns) {
  const ply = place.ply + 2 * turns;
  if (game.plies[ply]) goTo(stepAt(ply, place.stage === "sense" ? "sense" : "move"), "step");
}
