"""`barreleye book`."""

import json
import tempfile
from pathlib import Path
from typing import Any

import click

from matches.commands._options import SIDES_HELP, executor_options, plain_errors
from matches.support.outputs import claimed, force_option

REPORT_VERSION = 1
LEARNERS = ("ucb-t", "lucb-t", "ucb-t-wide", "lucb-t-wide")
MOST_OPTIONS = 6  # that the planner reports
# By verdict.
ADVICE = {
    "unused": "Too few episodes for the bot to follow any of it. Run it again with more --rollouts.",
    "unchecked": "It is not known to help. Before you play by it, run it again with --checks 200.",
    "helps": "To play by it, name it in the setting `book`.",
    "no gain": "Do not play by it yet. Run it again with more --rollouts and --checks, which extends it.",
    "harms": "Do not play by it. More --rollouts extend it, and may mend it.",
}

EPILOG = f"""{SIDES_HELP}
or model:NAME, for any value of the setting opponent_model.

Against a fixed opponent, the first turns of every game are one tree MDP, which the paper's learners can learn. An
episode plays those turns once. Each state offers the planner's best few actions. The wide learners explore under every
observation at once. Raise --batch for more than four workers. An opponent given as model:NAME sees the true board.

--score evaluation is a depth-6 search of the true board after the book's turns. It is fast and steady, but does not
know that a careless opponent will miss a check. To find weaknesses of that kind use --score play, which plays on for up
to 150 turns.

Our side plays on a work budget: rollouts_per_turn, or else 300. A book is saved every ten seconds. It is extended only
with the same opponent, shape, scoring and settings, and by one command at a time. The files that those name are known
by name and content, so a book can be moved together with them. An episode that the opponent forfeits is left out, and
ten in a row end the run.

The bot follows the setting `book` while its own history is in the book and some action there has had book_visits
episodes. Otherwise it plans.

The learner's own estimate is too hopeful, since it picked the actions that happened to score best. So the verdict rests
on --checks fresh episodes of the book, and as many of the planner alone. Another --seed gives another check.

\b
The verdicts:
  helps      The whole interval of the gain is above zero.
  no gain    The interval holds zero. Raise --rollouts and --checks.
  harms      The whole interval is below zero.
  unchecked  --checks was 0.
  unused     No action has had book_visits episodes.

\b
Keys of --json:
  version, rollouts, states
                          The format (1), and the book's episodes and
                          states.
  followed                The states in which the bot follows the book.
  forfeited               The episodes that this run left out.
  mishaps, check_mishaps  The opponent's `forfeits`, `errors` and
                          `dead_engines`, in this run's learning and in the
                          checks.
  verdict, learner_value  The verdict, and the learner's estimate from 0 to
                          1.
  checks, value, bounds   The fresh episodes' number and mean, and
                          Hoeffding's 95% bounds.
  planner_value, gain, gain_interval
                          The planner alone on the same seeds, the
                          difference, and its 95% interval, found as a
                          match's is.
"""


def _verdict(figures: dict[str, Any]) -> str:
    if not figures["followed"]:
        return "unused"
    if "gain_interval" not in figures:
        return "unchecked"
    least, most = figures["gain_interval"]
    return "helps" if least > 0 else "harms" if most < 0 else "no gain"


def _report(figures: dict[str, Any], out: Path) -> str:
    from matches.arena.incidents import Incidents

    lines = [
        f"{out} has had {figures['rollouts']} episodes. Of its {figures['states']} states the bot follows"
        f" {figures['followed']}."
    ]
    for key, where in (("mishaps", "this run's learning"), ("check_mishaps", "the fresh episodes")):
        if any(incidents := Incidents(**figures.get(key, {}))):
            lines.append(f"In {where} the opponent had {incidents}. A forfeited episode is left out.")
    if "value" in figures:
        (lower, upper), (least, most) = figures["bounds"], figures["gain_interval"]
        verdict = {"helps": "The book helps", "harms": "The book does harm"}.get(figures["verdict"], "No gain is shown")
        lines += [
            f"In {figures['checks']} fresh episodes its value is {figures['value']:.3f}, within"
            f" [{lower:.3f}, {upper:.3f}] at 95%; the planner's alone is {figures['planner_value']:.3f}.",
            f"{verdict}: {figures['gain']:+.3f} [{least:+.3f}, {most:+.3f}].",
        ]
    return "\n".join([*lines, ADVICE[figures["verdict"]]])


@click.command(epilog=EPILOG)
@click.option("--opponent", required=True, metavar="SIDE", help="Whom to learn against.")
@click.option(
    "--rollouts",
    type=click.IntRange(1, 10**9),
    default=3000,
    help="Episodes to learn from, in all. More extend a book.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The book's file.")
@click.option("--turns", type=click.IntRange(1, 8), default=2, help="How many of our turns the book covers.")
@click.option("--senses", type=click.IntRange(1, MOST_OPTIONS), default=2, help="Senses offered in each state.")
@click.option("--moves", type=click.IntRange(1, MOST_OPTIONS), default=4, help="Moves offered in each state.")
@click.option(
    "--score",
    type=click.Choice(["evaluation", "play"]),
    default="evaluation",
    help="Score an episode by a search of the true board, or by playing the game out.",
)
@click.option("--learner", type=click.Choice(LEARNERS), default="ucb-t-wide", help="Picks the policies to try.")
@click.option("--batch", type=click.IntRange(1, 10_000), default=4, help="Episodes for each policy; they run at once.")
@click.option("--checks", type=click.IntRange(0, 10**6), default=200, help="Fresh episodes that measure the book.")
@click.option("--seed", default=0, help="Decides every episode's seeds.")
@force_option
@executor_options
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(opponent: str, rollouts: int, out: Path, force: bool, as_json: bool, **options: Any) -> None:
    """Learn the first turns, for both colours, against one opponent.

    Our own settings come from BARRELEYE_CONFIG. The same command resumes.
    """
    if options["checks"] == 1:
        raise click.BadParameter("give 0, or at least 2.", param_hint="--checks")
    with plain_errors("Stopped. The same command resumes the book."), tempfile.TemporaryDirectory() as scratch:
        from matches.arena.sides import parse_side
        from matches.arena.workers.executor import Executor
        from matches.support.user_settings import user_settings
        from matches.training.book.explorer import Shape
        from matches.training.book.growth import GrowingBook
        from matches.training.book.learning import Setup, check_policy, followed_policy, learn_book
        from matches.training.book.preparation import BOOK, apart_from, book_to_extend, load_opponent_side

        settings, shape = user_settings(), Shape(*(options[name] for name in Shape._fields))
        theirs = load_opponent_side(opponent, Path(scratch))
        settings = settings.against(theirs.told_name)
        out.parent.mkdir(parents=True, exist_ok=True)
        with claimed(out, BOOK, force) as output, Executor(options["workers"], options["scheduler"]).open() as workers:
            ours, theirs = (apart_from(output.path, side) for side in (parse_side("barreleye"), theirs))
            setup = Setup(ours, theirs, shape, options["score"], options["seed"])
            growing = GrowingBook(book_to_extend(out, setup, settings, force), options["learner"])
            incidents = learn_book(setup, workers, growing, rollouts, options["batch"], output)
            book = growing.book()
            policy = followed_policy(book, settings.book_visits)
            checked = check_policy(setup, workers, policy, options["checks"]) if options["checks"] else {}
    sizes = {"rollouts": book.rollouts, "states": len(book.states), "followed": len(policy)}
    wrong = {"forfeited": incidents.forfeits, "mishaps": incidents._asdict()}
    figures = {"version": REPORT_VERSION, **sizes, **wrong, "learner_value": round(growing.value, 4), **checked}
    figures["verdict"] = _verdict(figures)
    click.echo(json.dumps(figures) if as_json else _report(figures, out))
