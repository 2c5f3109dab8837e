"""Compiles or loads every kernel that a game can need, before the clock starts."""

import contextlib
import functools

import chess
import filelock

from bot.budget import Budget
from bot.driver import Driver
from bot.parts import assemble
from bot.settings import Settings
from tree_builder.belief.hindsight import retrace
from tree_builder.belief.observations import Turn
from tree_builder.compile_cache import cache_folder
from tree_builder.deadline import NEVER
from tree_builder.rules.bitboards import NO_SQUARE
from tree_builder.rules.convert import unpack_board
from tree_builder.rules.senses import WINDOWS

# Waiting for another process's compile is quicker than competing with it for the cores.
LONGEST_WAIT = 300
ROLLOUTS, ROLLOUTS_WITH_AN_EXPANSION = 110, 600
LONE_KING = "4k3/8/8/8/8/8/8/3QK3 w - -"


def _move_once(settings: Settings, board: chess.Board, rollouts: int) -> None:
    _, opponent, belief, planner = assemble(settings, board, board.turn, seed=0)
    planner.explained = 1
    planner.skip_sense(belief.candidates, opponent.foresee(NEVER))
    planner.choose_move(belief.candidates, Budget(rollouts))


def _rehearse(learner: str, horizon: int) -> None:
    """Plays turns that overflow the belief, choose among moves, retrace, and solve an ending."""
    settings = Settings.model_validate(
        {"learner": learner, "horizon": min(horizon, 2), "max_boards": 60, "fallback": False}
    )
    _, opponent, belief, planner = assemble(settings, chess.Board(), chess.BLACK, seed=0)
    driver = Driver(chess.Board(), chess.BLACK, belief, opponent)
    for _ in range(2):
        driver.opponent_moved(None)
        driver.moved(None, None, None)
    retrace(belief.candidates, [Turn(NO_SQUARE)], opponent.moves, 1, NEVER)
    driver.opponent_moved(None)
    sense = planner.choose_sense(driver.catch_up(), driver.forecast, Budget(ROLLOUTS)).action
    truth = unpack_board(belief.candidates.boards[0])
    window = chess.SquareSet(int(WINDOWS[sense]))
    driver.sensed([(square, truth.piece_at(square)) for square in window])
    planner.choose_move(driver.catch_up(), Budget(ROLLOUTS))
    _move_once(settings, chess.Board(LONE_KING), 1)
    if horizon > 1:
        _move_once(settings, chess.Board(), ROLLOUTS_WITH_AN_EXPANSION)


@functools.cache
def warm_up(learner: str, horizon: int) -> None:
    """Runs once in a process. Of several that start cold together, one compiles and the others load its work."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(cache_folder() / "compiling.lock", timeout=LONGEST_WAIT))
        _rehearse(learner, horizon)
