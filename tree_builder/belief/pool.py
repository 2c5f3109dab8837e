"""Collects boards, merging duplicates and dropping the least likely when it is full."""

from typing import NamedTuple

import numpy as np

from tree_builder.belief.candidates import Candidates, empty_candidates, top_indices
from tree_builder.kernels import inline, int64, kernel, prefetch
from tree_builder.rules.bitboards import Mask
from tree_builder.rules.board import board_key, same_board
from tree_builder.rules.move_lists import MAX_MOVES

# A pool holds this many times its limit between trims.
HEADROOM = 1.5
TALLY = np.dtype(
    [
        ("length", np.int64),
        ("floor", np.float64),  # the weight of the least likely board kept when others were dropped; 0 until then
    ]
)
# A slot is 0, or the upper half of a board's key above the board's place in the pool plus 1.
_PLACE = np.uint64(0xFFFF_FFFF)
_RUN = 64


class Pool(NamedTuple):
    held: Candidates  # the first `length` rows count, and their types are multiplied by their weight
    slots: np.ndarray  # uint64: a hash table with linear probing
    tally: np.ndarray  # TALLY, (1,)


def new_pool(expected: int, limit: int, types: int) -> Pool:
    """A pool with room for the `expected` number of boards, of which no more than `limit` will be kept."""
    capacity = min(expected, int(HEADROOM * limit)) + MAX_MOVES
    slots = np.zeros(2 * capacity, np.uint64)
    return Pool(empty_candidates(capacity, types), slots, np.zeros(1, TALLY))


@inline
def is_full(pool: Pool) -> bool:
    """Whether the boards that follow from one more board might not fit."""
    return pool.tally[0].length + MAX_MOVES > len(pool.held.weights)


@inline
def first_slot(pool: Pool, key: Mask) -> int:
    return int64((key & _PLACE) * np.uint64(len(pool.slots)) >> np.uint64(32))


@inline
def _next_slot(pool: Pool, slot: int) -> int:
    return slot + 1 if slot + 1 < len(pool.slots) else 0


@inline
def _entry(key: Mask, place: int) -> Mask:
    return key & ~_PLACE | np.uint64(place + 1)


@inline
def prefetch_duplicate(pool: Pool, key: Mask) -> None:
    """Starts loading the board that seems to have this key already, if there is one."""
    slot = first_slot(pool, key)
    while pool.slots[slot] and (pool.slots[slot] ^ key) & ~_PLACE:
        slot = _next_slot(pool, slot)
    if pool.slots[slot]:
        place = int64(pool.slots[slot] & _PLACE) - 1
        # A board spans two cache lines, and the second is where the next board starts.
        prefetch(pool.held.boards, place)
        prefetch(pool.held.boards, place + 1)
        prefetch(pool.held.weights, place)
        prefetch(pool.held.types, place * pool.held.types.shape[1])


@inline
def find_or_add(pool: Pool, source: int, key: Mask) -> int:
    """The place of the board that lies at `source`, at or beyond the pool's end.

    A new board is moved to the end, with no weight yet.
    """
    boards, slot = pool.held.boards, first_slot(pool, key)
    while pool.slots[slot]:
        place = int64(pool.slots[slot] & _PLACE) - 1
        if not (pool.slots[slot] ^ key) & ~_PLACE and same_board(boards[place], boards[source]):
            return place
        slot = _next_slot(pool, slot)
    place = pool.tally[0].length
    pool.tally[0].length += 1
    pool.slots[slot] = _entry(key, place)
    boards[place] = boards[source]
    pool.held.weights[place] = 0.0
    for kind in range(pool.held.types.shape[1]):
        pool.held.types[place, kind] = 0.0
    return place


@kernel
def _close_up(pool: Pool, places: np.ndarray) -> None:
    """Keeps only the boards at `places`, which ascend. The slots are then out of date."""
    held = pool.held
    pool.tally[0].length = len(places)
    for place, source in enumerate(places):
        held.boards[place], held.weights[place] = held.boards[source], held.weights[source]
        for kind in range(held.types.shape[1]):
            held.types[place, kind] = held.types[source, kind]


@kernel
def _index(pool: Pool) -> None:
    """Fills the slots anew, a run of boards at a time so that their slots load from memory side by side."""
    pool.slots[:] = 0
    keys, length = np.empty(_RUN, np.uint64), pool.tally[0].length
    for start in range(0, length, _RUN):
        size = min(_RUN, length - start)
        for number in range(size):
            keys[number] = board_key(pool.held.boards[start + number])
            prefetch(pool.slots, first_slot(pool, keys[number]))
        for number in range(size):
            slot = first_slot(pool, keys[number])
            while pool.slots[slot]:
                slot = _next_slot(pool, slot)
            pool.slots[slot] = _entry(keys[number], start + number)


def _trim(pool: Pool, limit: int) -> None:
    weights = pool.held.weights[: pool.tally[0]["length"]]
    if len(weights) > limit:
        places = top_indices(weights, limit)
        pool.tally[0]["floor"] = weights[places].min()
        _close_up(pool, places)


def with_room(pool: Pool, limit: int) -> Pool:
    """A full pool, grown; or, at its largest, cut to its `limit` likeliest boards."""
    length = int(pool.tally[0]["length"])
    if length > int(HEADROOM * limit):
        _trim(pool, limit)
        _index(pool)
        return pool
    larger = new_pool(2 * length, limit, pool.held.types.shape[1])
    for new, old in zip(larger.held, pool.held, strict=True):
        new[:length] = old[:length]
    larger.tally[0]["length"] = length
    _index(larger)
    return larger


def contents(pool: Pool, limit: int) -> Candidates:
    """The `limit` likeliest boards. They share the pool's memory, so it can take no more."""
    _trim(pool, limit)
    boards, weights, types = (array[: pool.tally[0]["length"]] for array in pool.held)
    types /= weights[:, np.newaxis]
    return Candidates(boards, weights, types)
