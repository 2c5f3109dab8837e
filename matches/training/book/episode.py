"""An episode is the first turns of a real game, refereed as in a match, with a score for how they went."""

import contextlib
from typing import Literal, NamedTuple

import chess
import numpy as np

from bot.settings import Settings, load_settings
from matches.arena.game import DEAD_ENGINE_NOTICE, GamePlan, Referee
from matches.arena.hosts import Side
from matches.arena.incidents import Incidents
from matches.arena.results import Rules
from matches.arena.schedule import derived_seed
from matches.arena.seat import Fault, Seat, seated
from matches.support.identity import FOLDER_SETTINGS
from matches.training.book.explorer import Explorer, Shape, Step
from matches.training.book.seats import LocalSeat, ModelPlayer
from tree_builder.evaluation.search import search_boards
from tree_builder.evaluation.values import to_values
from tree_builder.rules.convert import pack_boards

MODEL_PREFIX = "model:"
# Unless the settings have a work budget of their own.
ROLLOUTS_PER_TURN = 300
EVALUATION_DEPTH, EVALUATION_NODES = 6, 1_000_000
LONGEST_GAME = 150  # turns; then a draw

Scoring = Literal["evaluation", "play"]


class Task(NamedTuple):
    policy: dict[str, str]  # the action, by state
    shape: Shape
    scoring: Scoring
    learning: bool
    color: chess.Color
    seed: int


class Episode(NamedTuple):
    steps: list[Step]
    score: float  # in [0, 1]
    failure: str | None = None  # if a side forfeited, which teaches nothing
    incidents: Incidents = Incidents()  # the opponent's


def _settings_of(side: Side) -> Settings:
    return load_settings(side.settings_path) if side.settings_path else Settings()


def episode_settings(settings: Settings, seed: int | None = None) -> Settings:
    """The user's settings on a work budget, without a book, a record, or a fallback to hide an error."""
    unused = {"book", "book_visits", *FOLDER_SETTINGS, "log_level", "seconds_per_turn"}
    budget = {"rollouts_per_turn": settings.rollouts_per_turn or ROLLOUTS_PER_TURN}
    defaults = {name: Settings.model_fields[name].default for name in unused}
    return settings.model_copy(update=defaults | budget | {"seed": seed, "fallback": False})


def _evaluation(explorer: Explorer, board: chess.Board) -> float:
    """The value of the true board, with us to move, by a search."""
    evaluator = explorer.evaluator()
    scores = search_boards(
        evaluator.search_memory, pack_boards([board]), np.array([EVALUATION_DEPTH]), EVALUATION_NODES
    )
    return float(to_values(scores, evaluator.value_scale)[0]) if len(scores) else 0.5


def play_episode(task: Task, ours: Side, theirs: Side) -> Episode:
    """A side whose name starts with MODEL_PREFIX stands for the opponent model in its settings."""
    our_seed, their_seed = derived_seed(task.seed, 0), derived_seed(task.seed, 1)
    explorer = Explorer(episode_settings(_settings_of(ours), our_seed), task.policy, task.shape, task.learning)
    with contextlib.ExitStack() as stack:
        opponent: Seat
        if theirs.name.startswith(MODEL_PREFIX):
            opponent = LocalSeat(ModelPlayer(_settings_of(theirs), lambda: arbiter.board, their_seed))
        else:
            opponent = stack.enter_context(seated(theirs, their_seed))
        step = 1 if task.color else -1
        (white, black), seats = (ours, theirs)[::step], (LocalSeat(explorer), opponent)[::step]
        referee = Referee(GamePlan(white, black, 0, 0, Rules(turn_limit=LONGEST_GAME)), *seats)
        arbiter, plies = referee.arbiter, 2 * task.shape.turns + (task.color == chess.BLACK)
        try:
            referee.start()
            while not arbiter.is_over() and (plies > 0 or task.scoring == "play"):
                referee.turn()
                plies -= 1
        except Fault as fault:
            return Episode([], 0.0, fault.detail.strip(), Incidents(forfeits=1))
    incidents = Incidents(0, opponent.errors, int(DEAD_ENGINE_NOTICE in opponent.log))
    if not arbiter.is_over():
        return Episode(explorer.steps, _evaluation(explorer, arbiter.board), None, incidents)
    winner = arbiter.get_winner_color()
    return Episode(explorer.steps, 0.5 if winner is None else float(winner == task.color), None, incidents)
