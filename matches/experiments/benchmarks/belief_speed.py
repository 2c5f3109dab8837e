"""The speed of the belief's expansion: against plain Python, and as it grows."""

import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial

import chess
import numpy as np
from reconchess.utilities import add_pawn_queen_promotion, capture_square_of_move, move_actions, revise_move

from bot.driver import Driver
from bot.parts import assemble
from bot.settings import Settings
from opponent_models.single import Single
from opponent_models.uniform import Uniform
from tree_builder.belief.candidates import Candidates, normalised, select
from tree_builder.belief.expansion import Limits, expand
from tree_builder.belief.observations import MoveResult, after_move
from tree_builder.deadline import NEVER
from tree_builder.rules.bitboards import NO_SQUARE
from tree_builder.rules.convert import pack_boards, unpack_board
from tree_builder.rules.last_moves import without_last_moves
from tree_builder.rules.moves import PASS
from tree_builder.rules.senses import NOTHING_SEEN

OPEN_GAME = "r1bq1rk1/ppp2ppp/2np1n2/2b1p3/2B1P3/2NP1N2/PPP2PPP/R1BQK2R w KQ - 0 7"
SENSED = chess.SquareSet(chess.BB_KING_ATTACKS[chess.E4] | chess.BB_E4)
COMPARED_BOARDS = 2_000
SCALING_BOARDS, SCALING_ROUNDS = (100_000, 1_000_000), 9


def _expand(parents: Candidates, limit: int) -> Candidates:
    opponent = Single("uniform", Uniform())
    return expand(parents, NO_SQUARE, NOTHING_SEEN, opponent, Limits(limit, len(parents.boards)), NEVER).candidates


def unseen_boards(size: int) -> Candidates:
    """That many of the boards that an opponent reaches while we pass and never sense, with it to move."""
    candidates = Candidates(pack_boards([chess.Board(OPEN_GAME)]), np.ones(1), np.zeros((1, 1), np.float32))
    while len(candidates.boards) < size:
        candidates = normalised(after_move(_expand(candidates, 2 * size), MoveResult(PASS, PASS, NO_SQUARE)))
    return select(candidates, np.sort(np.random.default_rng(0).permutation(len(candidates.boards))[:size]))


def plain_expansion(boards: list[chess.Board]) -> list[chess.Board]:
    """The distinct boards after a move that captures nothing, with python-chess and reconchess's utilities."""
    children = {}
    for board in boards:
        taken = {revise_move(board, add_pawn_queen_promotion(board, request)) for request in move_actions(board)}
        for move in taken | {None}:
            if capture_square_of_move(board, move) is None:
                child = board.copy(stack=False)
                child.push(move or chess.Move.null())
                pieces = (child.pawns, child.knights, child.bishops, child.rooks, child.queens, child.kings)
                en_passant = child.ep_square if child.has_pseudo_legal_en_passant() else None
                children[pieces, child.occupied_co[chess.WHITE], child.castling_rights, en_passant] = child
    return list(children.values())


def belief_speedup() -> float:
    parents = unseen_boards(COMPARED_BOARDS)
    boards, no_limit = [unpack_board(record) for record in parents.boards], 1_000_000
    started = time.process_time()
    expected = plain_expansion(boards)
    plain_seconds = time.process_time() - started

    found = without_last_moves(_expand(parents, no_limit).boards)
    if sorted(map(np.void.tobytes, found)) != sorted(map(np.void.tobytes, pack_boards(expected))):
        raise AssertionError("the belief's expansion and the plain one give different boards")
    seconds = timeit.repeat(lambda: _expand(parents, no_limit), timer=time.process_time, number=1, repeat=9)
    return plain_seconds / float(np.median(seconds))


def _bare_expansion(parents: Candidates) -> Callable[[], object]:
    """One expansion into a belief of the same size. It has no fixed cost, which would flatter the larger size."""
    return lambda: _expand(parents, len(parents.boards))


def _whole_update(parents: Candidates) -> Callable[[], object]:
    """The opponent's move, our sense and our pass, as in a game: by the default model, capped at the same size."""
    settings, truth = Settings(max_boards=len(parents.boards)), unpack_board(parents.boards[0])
    _, opponent, belief, _ = assemble(settings, truth, not truth.turn, seed=0)
    start = parents._replace(types=belief.candidates.types.repeat(len(parents.boards), axis=0))
    driver, seen = (
        Driver(truth, not truth.turn, belief, opponent),
        [(square, truth.piece_at(square)) for square in SENSED],
    )

    def update() -> None:
        belief.candidates = start
        driver.opponent_moved(None)
        driver.sensed(seen)
        driver.moved(None, None, None)

    return update


def _peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def _growth(small: Callable[[], object], large: Callable[[], object]) -> dict[str, float]:
    """Compares the two in time and memory. They take turns, so that a change in the machine's speed touches both."""
    small()
    memory = _peak_bytes(large) / _peak_bytes(small)
    seconds = partial(timeit.timeit, timer=time.process_time)
    rounds = np.array([(seconds(small, number=4) / 4, seconds(large, number=1)) for _ in range(SCALING_ROUNDS)])
    figures = {"seconds": np.median(rounds[:, 1]), "time": np.median(rounds[:, 1] / rounds[:, 0]), "memory": memory}
    return {name: round(float(figure), 2) for name, figure in figures.items()}


def belief_scaling() -> dict[str, dict[str, float]]:
    """The seconds at the larger size, and how many times the smaller's time and memory it takes."""
    beliefs = [unseen_boards(size) for size in SCALING_BOARDS]
    return {
        "update_scaling": _growth(*map(_whole_update, beliefs)),
        "expansion_scaling": _growth(*map(_bare_expansion, beliefs)),
    }
