"""`barreleye learn`."""

import contextlib
import importlib
import json
import statistics
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from matches.commands._options import plain_errors
from matches.support.extras import needing
from matches.support.outputs import changing, claimed, force_option
from matches.support.progress import progress
from matches.support.text import printable

DEFAULT_EPISODES = 100_000
MOST_SEEDS = 10_000
FIELDS = ("episodes", "stopped", "optimal_value", "policy_value", "mean_payoff", "opponent_exploitability")

Run = dict[str, Any]  # its seed, FIELDS and curves

EPILOG = """
\b
The learners, each with its aim and its default --constant:
  ucb-t               Regret; 0.1.
  lucb-t              Stopping; 0.1.
  lucb-t-uniform      Stopping; 0.1. For trees of up to 2,000 actions, since
                      a round costs the square of the tree's size.
  ucb-t-wide, lucb-t-wide
                      The value gap, and stopping; 0.1. They explore under
                      every observation at once.
  random              The value gap. Uniform play, with the same estimator.
  uct                 Regret; 0.3.
  mccfr               Regret; 0.1. It samples outcomes.
  on-path-flipping    Regret; 1.
  bpi-ucrl, mdp-gape  Stopping; 0.3. They have only a tuned width, so
                      stopping carries no guarantee.
  ucb, lucb           Regret, and stopping; 0.1. They list the policies, up
                      to 5,000.

With --epsilon and the proven width, the policy is that close to the best with probability 1 - delta. The tuned width
carries no guarantee.

\b
The games:
  kuhn_poker, kuhn_poker_5
                  Kuhn poker with 3 or 5 cards. Payoffs reach ±2.
  leduc_poker     Suits are not told apart, so a seat has 144 decision
                  states. Payoffs reach ±13.
  rbt             Seat 0 is X, and payoffs are ±1.
  openspiel:NAME  A two-player, turn-based game in C++ or Python, such as
                  'openspiel:liars_dice(dice_sides=4)'. It needs the extra
                  `openspiel`. Where the players move at once, use its
                  wrapper turn_based_simultaneous_game(game=NAME).
  MODULE:NAME, FILE.py:NAME
                  Your own Game, or a function of no arguments that returns
                  one. A module is looked for in the current folder first.
                  --opponent takes both forms too.

In poker an observation is the cards seen and both stakes, and the actions are those of fold, call and raise that are
allowed. In rbt an observation is the marks that the seat knows and the squares that it has just sensed, such as
("X...O....", (0, 1, 3, 4)). A move is a square from 0 to 8, and a look is a window's squares.

A game of up to 200,000 edges, 100 steps an episode and a million steps over all its paths is enumerated once, and then
runs compiled and has exact values, as rbt always does. A larger one is sampled through Python, and has no equilibrium
opponent. So is one that draws its own chance, and standard error says why. An episode of over 10,000 draws and
decisions, or one that offers over a million actions in all, is refused.

--json prints `version` (1), `game`, `learner`, `seat`, `opponent`, `seed` and the fields below for that seed. `runs`
lists every run with its `seed`, the same fields and its `curves`. A seed gives the same run alone or among --seeds.
Values are in the game's payoffs, for the learner's seat.

\b
The fields of a run:
  episodes, stopped  How many were played, and whether the stopping rule was
                     met.
  optimal_value      The exact value of the best response. Null if the game
                     is sampled.
  policy_value       Likewise that of the recommended policy, which takes
                     the first action in a state never met.
  mean_payoff        Over the episodes played.
  opponent_exploitability
                     What a best response gains on the equilibrium opponent,
                     as a mean of both seats. Otherwise null.
  policy             With --policy, for the first run: a list of
                     `observation`, `action` and `next`, at most 40
                     decisions deep.

A run has a checkpoint after 1, 2, 5, 10, 20, 50... episodes and at its end. The CSV file has a row for each seed and
checkpoint. A name that a spreadsheet would take for a formula starts with an apostrophe. A plot needs the extra
`plots`. A sampled game has no regret or value gap, so its plot shows the mean payoff.

\b
The columns of the curves:
  game, learner, seat, opponent, seed
                         The run.
  episodes, mean_payoff  So far.
  regret                 The sum of the true losses of the actions played.
                         In a game of over 20,000 nodes it is the optimal
                         value less each payoff, which is noisier and can be
                         negative.
  value_gap              The optimal value less that of the policy
                         recommended then.
"""


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """Turns an error into a message: one line for a refusal of ours, and a traceback for one in the user's code."""
    try:
        yield
    except MemoryError:
        raise click.ClickException("the run used up the memory: play fewer --episodes, or a smaller game") from None
    except (Exception, SystemExit) as error:
        from matches.support.identity import PROJECT_ROOT

        packages = tuple(f"{PROJECT_ROOT / package}/" for package in ("bot", "matches", "tree_builder"))
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith((*packages, contextlib.__file__))]
        if theirs:
            lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
            raise click.ClickException(f"the run failed:\n{''.join(lines).rstrip()}") from error
        if isinstance(error, ValueError):
            raise click.ClickException(str(error)) from error
        raise


def _runs(
    asked: dict[str, Any], seeds: range, episodes: int | None, options: dict[str, Any], wants_policy: bool
) -> list[Run]:
    from matches.experiments.learning import run
    from matches.experiments.policy import policy_tree
    from matches.experiments.problem import pose

    runs: list[Run] = []
    total = episodes and episodes * len(seeds)
    with progress(total=total, unit=" episodes", unit_scale=True, delay=1, leave=False) as bar:

        def show(played: int) -> None:
            bar.update(done + played - bar.n)

        problem, done = pose(asked["game"], asked["seat"], asked["opponent"]), 0
        if problem.why_sampled:
            click.echo(f"{asked['game']} is sampled and has no exact values: {problem.why_sampled}.", err=True)
        for seed in seeds:
            result = run(problem, asked["learner"], seed, episodes, show, **options)
            runs.append({"seed": seed, **{name: getattr(result, name) for name in FIELDS}, "curves": result.curves})
            if wants_policy and seed == seeds[0]:
                runs[0]["policy"] = policy_tree(result.policy)
            done += episodes or result.episodes
    return runs


def _mean(values: list[float], form: str) -> str:
    spread = f" ± {statistics.stdev(values) / len(values) ** 0.5:{form}}" if len(set(values)) > 1 else ""
    return f"{statistics.fmean(values):{form}}{spread}"


def _report(runs: list[Run], may_stop: bool) -> str:
    stopped = sum(run["stopped"] for run in runs)
    ending = {0: " (the limit; not stopped)", len(runs): " (stopped)"}.get(stopped, f" ({stopped} runs stopped)")
    lines = {"seeds": f"{len(runs)} (mean ± standard error)"} if len(runs) > 1 else {}
    lines["episodes"] = _mean([run["episodes"] for run in runs], ",.0f") + ending * may_stop
    figures = {
        "optimal value": [run["optimal_value"] for run in runs],
        "policy value": [run["policy_value"] for run in runs],
        "gap": [run["curves"][-1].value_gap for run in runs],
        "regret": [run["curves"][-1].regret for run in runs],
        "mean payoff": [run["mean_payoff"] for run in runs],
        "opponent's exploitability": [run["opponent_exploitability"] for run in runs],
    }
    lines |= {name: _mean(values, ".6f") for name, values in figures.items() if None not in values}
    return "\n".join(f"{name:<25} {text}" for name, text in lines.items())


@click.command(epilog=EPILOG)
@click.argument("game")
@click.option(
    "--learner",
    default="ucb-t",
    metavar="NAME",
    help="The paper's: ucb-t, lucb-t, lucb-t-uniform. Our variants: ucb-t-wide, lucb-t-wide. "
    "Baselines: random, uct, mccfr, on-path-flipping, bpi-ucrl, mdp-gape, ucb, lucb.",
)
@click.option("--seat", type=click.IntRange(0, 1), default=0, help="The learner's seat; 0 acts first.")
@click.option(
    "--opponent", default="uniform", metavar="NAME", help="The other seat: uniform, equilibrium or MODULE:NAME."
)
@click.option(
    "--episodes",
    type=click.IntRange(min=1),
    help=f"How many to play: {DEFAULT_EPISODES:,} unless given. With --epsilon, a limit.",
)
@click.option("--epsilon", type=float, help="Run until the policy is this close to the best, in the game's payoffs.")
@click.option("--delta", type=float, default=0.05, help="The chance of error that the bounds allow.")
@click.option(
    "--width",
    type=click.Choice(["tuned", "proven"]),
    help="The confidence width: proven with --epsilon, otherwise tuned, unless given.",
)
@click.option("--constant", type=float, help="The learner's exploration constant, such as the tuned width's C.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="The same seed gives the same run.")
@click.option("--seeds", type=click.IntRange(1, MOST_SEEDS), default=1, help="How many runs, from --seed upwards.")
@click.option(
    "--out",
    "outs",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .csv, .png or .svg file for the regret and value gap at checkpoints. Repeat it for several.",
)
@click.option("--policy", "wants_policy", is_flag=True, help="Also print the policy that the first run learned.")
@force_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    seed: int,
    seeds: int,
    episodes: int | None,
    outs: tuple[Path, ...],
    wants_policy: bool,
    force: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Learn a small game from sampled episodes, and value the result exactly.

    GAME is kuhn_poker, kuhn_poker_5, leduc_poker, rbt (Reconnaissance Blind Tic-Tac-Toe), openspiel:NAME, or your
    own as MODULE:NAME or FILE.py:NAME.
    """
    from matches.experiments.curve_files import KINDS, NAMED, as_csv, as_plot
    from matches.experiments.policy import policy_lines

    endings = {out: out.suffix.lower() for out in outs}
    for out, ending in endings.items():
        if ending not in KINDS:
            raise click.BadParameter(f"{out} should end in one of {', '.join(KINDS)}.", param_hint="--out")
        if ending != ".csv":
            with needing("plots", "a plot"):
                importlib.import_module("matplotlib")
    asked = {name: options.pop(name) for name in NAMED}
    if episodes is None and options["epsilon"] is None:
        episodes = DEFAULT_EPISODES

    with plain_errors("Stopped."), contextlib.ExitStack() as stack:
        outputs = [(stack.enter_context(claimed(out, KINDS[ending], force)), ending) for out, ending in endings.items()]
        # What the user's code prints must not get into the JSON.
        with _explained(), contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
            runs = _runs(asked, range(seed, seed + seeds), episodes, options, wants_policy)
        policy = runs[0].pop("policy", None)
        curves = {run["seed"]: run["curves"] for run in runs}
        if as_json:
            listed = [run | {"curves": [point._asdict() for point in run["curves"]]} for run in runs]
            first = {name: runs[0][name] for name in ("seed", *FIELDS)} | ({"policy": policy} if wants_policy else {})
            click.echo(json.dumps({"version": 1, **asked, **first, "runs": listed}, allow_nan=False))
        else:
            click.echo(_report(runs, options["epsilon"] is not None))
            if wants_policy:
                click.echo("\n".join(["policy (observation -> action)", *map(printable, policy_lines(policy))]))
        if outs:
            with changing(outs[0].resolve().parent) as change:
                for output, ending in outputs:
                    change.write(output, as_csv(asked, curves) if ending == ".csv" else as_plot(asked, curves, ending))
