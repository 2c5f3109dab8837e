"""What one side could know on every ply of a game, reduced to what the page draws."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypedDict

import chess
import numpy as np

from bot.settings import Settings
from bot.toolkit.summaries import merged, piece_chances
from matches.games.replay.following import follow, weight_of
from matches.games.replay.one_side import Side
from matches.games.replay.plies import PlyMove
from tree_builder.belief.candidates import Candidates, entropy, normalised
from tree_builder.belief.observations import after_move, to_move_result
from tree_builder.rules.convert import pack_boards

# The mover's belief before and after its sense, and the other side's while it waits.
Stage = Literal["before", "after", "waiting"]


class Snapshot(TypedDict):
    boards: int
    entropy: float  # bits
    complete: bool  # no board has ever been dropped
    truth: float | None  # the true board's weight; 0 if it is not held, and None if it is unknown
    top_weight: float  # the likeliest board's weight
    heat: list[int]  # of the opposing pieces: pairs of 64 * piece type + square, and its chance in thousandths


class View(NamedTuple):
    ply: int
    stage: Stage
    snapshot: Snapshot


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")


def _snapshot(candidates: Candidates, complete: bool, truth: chess.Board | None, viewer: chess.Color) -> Snapshot:
    boards, weights, _ = candidates
    thousandths = np.rint(1000 * piece_chances(boards, weights, int(not viewer))).astype(int)
    places = np.flatnonzero(thousandths)
    return Snapshot(
        boards=len(boards),
        entropy=_rounded(entropy(weights)),
        complete=complete,
        truth=None if truth is None else _rounded(weight_of(truth, candidates)),
        top_weight=_rounded(weights.max()),
        heat=np.column_stack([places, thousandths[places]]).ravel().tolist(),
    )


def _after_own_move(candidates: Candidates, move: PlyMove) -> Candidates:
    survivors = after_move(candidates, to_move_result(*move))
    return normalised(survivors if move.capture_square is None else merged(survivors))


def views(side: Side, truths: Sequence[chess.Board], settings: Settings) -> Iterator[View]:
    """`truths` has the board before each ply, or none if they are unknown. Then there are no waiting views.

    Nor is there one after a move whose result fits none of the boards held.
    """
    color = side.color
    if truths and color == chess.BLACK:
        start = Candidates(pack_boards([side.start]), np.ones(1), np.zeros((1, 1), np.float32))
        yield View(0, "waiting", _snapshot(start, True, side.start, color))
    for turn, sensed, belief in follow(side, settings):
        snapshot = _snapshot(belief.candidates, belief.complete, truths[turn.ply] if truths else None, color)
        yield View(turn.ply, "after" if sensed else "before", snapshot)
        if sensed and turn.move and turn.ply + 1 < len(truths):
            moved = _after_own_move(belief.candidates, turn.move)
            if len(moved.boards):
                yield View(turn.ply + 1, "waiting", _snapshot(moved, belief.complete, truths[turn.ply + 1], color))
