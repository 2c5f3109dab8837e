"""The boards that can follow from a move that was not seen: the one way to step a set of boards through one."""

from typing import NamedTuple

import numpy as np

from tree_builder.belief.candidates import Candidates, select
from tree_builder.belief.pool import (
    Pool,
    contents,
    find_or_add,
    first_slot,
    is_full,
    new_pool,
    prefetch_duplicate,
    with_room,
)
from tree_builder.belief.tuning import BELIEF_TUNING, BeliefTuning
from tree_builder.deadline import NEVER, Deadline
from tree_builder.kernels import inline, int64, kernel, prefetch
from tree_builder.opponent import MoveChances
from tree_builder.rules.bitboards import NO_SQUARE, Mask, Square, bit, count
from tree_builder.rules.board import KING, Board, attackers, board_key, occupied
from tree_builder.rules.move_lists import MAX_MOVES, Choices, list_choices
from tree_builder.rules.moves import PASS, Move, capture_square, captures_king, from_square, play, to_square
from tree_builder.rules.senses import NOTHING_SEEN, Sighting, contradictions

FIRST_BATCH, LARGEST_MODELLED_BATCH, LARGEST_BATCH = 16, 256, 4096
MOVES_ALLOWED_FOR = 40
# In place of a capture square: the notice is still to come.
ANY_NOTICE = -2


class Limits(NamedTuple):
    boards: int  # in the result
    modelled: int  # of the likeliest boards, how many the opponent model is asked about
    tuning: BeliefTuning = BELIEF_TUNING


class Expansion(NamedTuple):
    candidates: Candidates  # not normalised, and possibly none
    complete: bool  # no board was dropped


@kernel
def _may_explain(boards: np.ndarray, captured: Square, sighting: Sighting) -> np.ndarray:
    """False for boards from which no move can give that capture and that sighting."""
    may = np.empty(len(boards), np.bool_)
    for index in range(len(boards)):
        board = boards[index]
        # A move changes two squares, and castling up to three of one window.
        may[index] = count(contradictions(board, board.turn, sighting)) <= (3 if board.castling else 2)
        if captured >= 0 and board.en_passant == NO_SQUARE:
            may[index] &= bool(attackers(board, captured, occupied(board)) & board.colors[board.turn])
    return may


@inline
def _changes_exactly(board: Board, move: Move, window: Mask, squares: Mask) -> bool:
    """False if the squares that the move changes within the window cannot be `squares`. Castling always may."""
    if move == PASS:
        return not squares
    origin, target = bit(from_square(move)), bit(to_square(move))
    return (origin | target) & window == squares or bool(board.castling and origin & board.pieces[KING])


@kernel
def _add_children(
    pool: Pool,
    parents: Candidates,
    start: int,
    choices: Choices,
    by_type: np.ndarray,
    captured: Square,
    seen: Sighting,
) -> int:
    """Adds the children of the parents from `start` on, until the pool is full; returns the first parent left.

    `by_type` is (moves, types), or (moves, 1) when all types move alike.
    """
    held, types, last = pool.held, parents.types.shape[1], by_type.shape[1] - 1
    keys, sources, chances = np.empty(MAX_MOVES, np.uint64), np.empty(MAX_MOVES, np.int64), np.empty(MAX_MOVES)
    for index in range(start, len(parents.weights)):
        if is_full(pool):
            return index
        # All children are made before any is looked up, so that their slots load from memory side by side.
        parent, weight, end, children = parents.boards[index], parents.weights[index], pool.tally[0].length, 0
        wrong = contradictions(parent, parent.turn, seen)
        for choice in range(choices.offsets[index], choices.offsets[index + 1]):
            move, chance = int64(choices.moves[choice]), 0.0
            if not _changes_exactly(parent, move, seen.window, wrong):
                continue
            for kind in range(last + 1):
                chance += by_type[choice, kind] * (parents.types[index, kind] if last else 1.0)
            unannounced = captured != ANY_NOTICE and capture_square(parent, move) != captured
            if weight * chance <= pool.tally[0].floor or unannounced or captures_king(parent, move):
                continue
            held.boards[end + children] = parent
            child = held.boards[end + children]
            play(child, move)
            if not contradictions(child, parent.turn, seen):
                keys[children], sources[children], chances[children] = board_key(child), choice, chance
                prefetch(pool.slots, first_slot(pool, keys[children]))
                children += 1

        for number in range(children):
            prefetch_duplicate(pool, keys[number])
        for number in range(children):
            place = find_or_add(pool, end + number, keys[number])
            held.weights[place] += weight * chances[number]
            for kind in range(types):
                chance = by_type[sources[number], min(kind, last)]
                held.types[place, kind] += weight * parents.types[index, kind] * chance
    return len(parents.weights)


def _rough_chances(choices: Choices, pass_rate: float | None) -> np.ndarray:
    """Every move alike, except that the pass has its own rate if one is known."""
    counts = np.diff(choices.offsets)
    if pass_rate is None:
        return np.repeat(1 / counts, counts)[:, np.newaxis]
    chances = np.repeat((1 - pass_rate) / np.maximum(counts - 1, 1), counts)
    chances[choices.offsets[:-1]] = pass_rate
    return chances[:, np.newaxis]


def expand(
    parents: Candidates, captured: Square, sighting: Sighting, opponent: MoveChances, limits: Limits, deadline: Deadline
) -> Expansion:
    """Plays every opponent move that fits the capture square and the sighting, and merges equal boards.

    Parents are taken likeliest first, so whatever the limits or the deadline cut off is the least likely.
    """
    order = np.flatnonzero(_may_explain(parents.boards, captured, sighting))
    order = order[np.argsort(-parents.weights[order])]
    pool = new_pool(MOVES_ALLOWED_FOR * len(order), limits.boards, parents.types.shape[1])
    modelling, pass_rate, done = deadline.share(limits.tuning.modelling_time_share), None, 0
    while done < len(order):
        if done and (deadline.passed() or parents.weights[order[done]] <= pool.tally[0]["floor"]):
            break
        modelled = done < limits.modelled and not (done and modelling.passed())
        size = min(max(done, FIRST_BATCH), LARGEST_BATCH)
        size = min(size, LARGEST_MODELLED_BATCH, limits.modelled - done) if modelled else size
        batch = select(parents, order[done : done + size])
        batch = batch._replace(types=opponent.next_shares(batch.types))
        choices, size = list_choices(batch.boards), len(batch.boards)
        by_type = opponent.by_type(batch.boards, choices) if modelled else _rough_chances(choices, pass_rate)
        if modelled:
            pass_rate = float((by_type[choices.offsets[:-1]] * batch.types).sum()) / size

        start = 0
        while (start := _add_children(pool, batch, start, choices, by_type, captured, sighting)) < size:
            pool = with_room(pool, limits.boards)
        done += size

    children = contents(pool, limits.boards)
    return Expansion(children, complete=done == len(order) and not pool.tally[0]["floor"])


def expand_all(parents: Candidates, opponent: MoveChances) -> Candidates:
    """The children of a few boards under every capture notice, not normalised. Those without a king are left out."""
    limits = Limits(boards=MAX_MOVES * len(parents.boards), modelled=len(parents.boards))
    return expand(parents, ANY_NOTICE, NOTHING_SEEN, opponent, limits, NEVER).candidates


def lost_square(parent: np.void, child: np.void) -> Square:
    """Where the move between them took a piece, or NO_SQUARE."""
    lost = int(parent["colors"][child["turn"]] ^ child["colors"][child["turn"]])
    return lost.bit_length() - 1 if lost else NO_SQUARE


def by_notice(children: np.ndarray) -> list[np.ndarray]:
    """The places of the children of some boards, grouped by the capture notice that the side to move gets."""
    if not len(children):
        return []
    standing = children["colors"][:, children[0]["turn"]]
    return [np.flatnonzero(standing == pieces) for pieces in np.unique(standing)]
