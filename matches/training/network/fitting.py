"""Fits the network to scored positions with Adam, in floating point, and rounds it for play.

The inputs are sparse and the network is tiny, so a plain kernel is faster here than a training library on a CPU.
"""

from typing import NamedTuple

import numpy as np

from matches.support.progress import progress
from matches.training.network.gains import Gain, gain_of, runs_of
from matches.training.network.positions import Positions
from tree_builder.evaluation.network import (
    CENTIPAWNS_PER_OUTPUT,
    FEATURES,
    HIDDEN,
    HIDDEN_UNIT,
    NETWORK,
    OUTPUT_UNIT,
    PHASES,
    feature,
    orientation,
    phase,
)
from tree_builder.evaluation.weights import load_valuation
from tree_builder.kernels import aligned_zeros, inline, int64, kernel
from tree_builder.rules.bitboards import EMPTY, lowest, without_lowest
from tree_builder.rules.board import Board
from tree_builder.rules.moves import play

BATCH = 8192  # positions
PEAK_RATE, FINAL_RATE = 2e-3, 1e-5
WEIGHT_DECAY = 0.02
MOMENTUM, VARIANCE_MEMORY = 0.9, 0.999
WEIGHT_LIMIT = 127 / OUTPUT_UNIT
HELD_OUT_SHARE = 0.01
# The loss compares sigmoid(centipawns / this), so an error counts most in a level position.
SIGMOID_CENTIPAWNS = 240
SHARPNESS = CENTIPAWNS_PER_OUTPUT / SIGMOID_CENTIPAWNS
SHAPES = ((FEATURES, HIDDEN), (HIDDEN,), (PHASES, 2, HIDDEN), (PHASES,))
UNITS = (HIDDEN_UNIT, HIDDEN_UNIT, OUTPUT_UNIT, HIDDEN_UNIT * OUTPUT_UNIT)


class Weights(NamedTuple):
    """float32 views, shaped as the fields of NETWORK, into one flat array."""

    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray


class Batch(NamedTuple):
    """A batch of families from a `Positions`. A family is a board and the positions that some of its moves make."""

    boards: np.ndarray
    starts: np.ndarray  # by board: where its moves and scores begin
    counts: np.ndarray
    moves: np.ndarray
    scores: np.ndarray
    memory: np.ndarray  # float32, (3, 2, HIDDEN): for the kernel to work in


def _new_weights() -> tuple[np.ndarray, Weights]:
    ends = np.cumsum([np.prod(shape) for shape in SHAPES])
    flat = aligned_zeros(int(ends[-1]), np.dtype(np.float32))
    return flat, Weights(*(part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), SHAPES, strict=True)))


@inline
def _list_changes(before: Board, after: Board, viewer: int, afresh: bool, changes: np.ndarray) -> int:
    """Fills `changes` with the features in which one side's views of two boards differ. A lost one is inverted."""
    old_flip, flip, length = orientation(before, viewer), orientation(after, viewer), 0
    for color in range(2):
        for piece in range(6):
            lost = EMPTY if afresh else before.pieces[piece] & before.colors[color]
            gained = after.pieces[piece] & after.colors[color]
            if flip == old_flip:
                lost, gained = lost & ~gained, gained & ~lost
            while gained:
                changes[length] = feature(color ^ viewer, piece, lowest(gained) ^ flip)
                gained, length = without_lowest(gained), length + 1
            while lost:
                changes[length] = ~feature(color ^ viewer, piece, lowest(lost) ^ old_flip)
                lost, length = without_lowest(lost), length + 1
    return length


@inline
def _add_row(total: np.ndarray, row: np.ndarray, factor: float) -> None:
    for unit in range(HIDDEN):
        total[unit] += np.float32(factor) * row[unit]


@inline
def _gather(start: np.ndarray, rows: np.ndarray, changes: np.ndarray, sums: np.ndarray) -> None:
    for unit in range(HIDDEN):
        sums[unit] = start[unit]
    for change in changes:
        _add_row(sums, rows[max(change, ~change)], 1.0 if change >= 0 else -1.0)


@inline
def _scatter(slopes: np.ndarray, changes: np.ndarray, start: np.ndarray, rows: np.ndarray) -> None:
    """The gradient of `_gather`."""
    _add_row(start, slopes, 1.0)
    for change in changes:
        _add_row(rows[max(change, ~change)], slopes, 1.0 if change >= 0 else -1.0)


@inline
def _squashed(output: float) -> float:
    return 1.0 / (1.0 + np.exp(-output))


@inline
def _learn_output(weights: Weights, board: Board, score: int, hidden: np.ndarray, gradient: Weights) -> float:
    """Returns the squared error after a sigmoid. `hidden` has the sums by viewer, and is left with their slopes."""
    stage, zero, one = phase(board), np.float32(0), np.float32(1)
    output = weights.output_bias[stage]
    for half in range(2):
        sums, outputs = hidden[board.turn ^ half], weights.output_weights[stage, half]
        for unit in range(HIDDEN):
            sums[unit] = min(max(sums[unit], zero), one)
            output += sums[unit] * sums[unit] * outputs[unit]
    predicted = _squashed(SHARPNESS * output)
    error = predicted - _squashed(score / SIGMOID_CENTIPAWNS)
    slope = np.float32(2 * SHARPNESS * error * predicted * (1 - predicted) / BATCH)
    gradient.output_bias[stage] += slope
    for half in range(2):
        sums, outputs = hidden[board.turn ^ half], weights.output_weights[stage, half]
        output_gradient = gradient.output_weights[stage, half]
        for unit in range(HIDDEN):
            output_gradient[unit] += slope * sums[unit] * sums[unit]
            sums[unit] *= (slope + slope) * outputs[unit] * np.float32(sums[unit] < one)
    return error * error


@kernel
def _add_gradient(weights: Weights, batch: Batch, gradient: Weights) -> float:
    """Adds the batch's gradient to `gradient`, and returns its mean loss.

    A family's positions share most features, so those are summed, and their slopes handed back, once.
    """
    shared, own, lengths = np.empty((2, 64), np.int64), np.empty((2, 128), np.int64), np.empty((2, 2), np.int64)
    base, base_slopes, hidden = batch.memory[0], batch.memory[1], batch.memory[2]
    children, loss = batch.boards[:1].copy(), 0.0
    for index, board in enumerate(batch.boards):
        for side in range(2):
            lengths[0, side] = _list_changes(board, board, side, True, shared[side])
            _gather(weights.hidden_bias, weights.hidden_weights, shared[side, : lengths[0, side]], base[side])
        base_slopes.fill(0)
        for place in range(batch.starts[index], batch.starts[index] + batch.counts[index]):
            children[0] = board
            play(children[0], int64(batch.moves[place]))
            for side in range(2):
                lengths[1, side] = _list_changes(board, children[0], side, False, own[side])
                _gather(base[side], weights.hidden_weights, own[side, : lengths[1, side]], hidden[side])
            loss += _learn_output(weights, children[0], int64(batch.scores[place]), hidden, gradient)
            for side in range(2):
                _scatter(hidden[side], own[side, : lengths[1, side]], base_slopes[side], gradient.hidden_weights)
        for side in range(2):
            _scatter(base_slopes[side], shared[side, : lengths[0, side]], gradient.hidden_bias, gradient.hidden_weights)
    return loss / batch.counts.sum()


@kernel
def _adam_step(flat: np.ndarray, gradient: np.ndarray, moments: np.ndarray, rate: float) -> None:
    """Steps along the gradient and clears it. The moments start at zero; the rate's warm-up makes up for that."""
    mean, variance, single = moments[0], moments[1], np.float32
    for index in range(len(flat)):
        slope = gradient[index] + single(1e-15)  # keeps unused weights' moments from becoming slow subnormal numbers
        mean[index] += single(1 - MOMENTUM) * (slope - mean[index])
        variance[index] += single(1 - VARIANCE_MEMORY) * (slope * slope - variance[index])
        step = mean[index] / (np.sqrt(variance[index]) + single(1e-9)) + single(WEIGHT_DECAY) * flat[index]
        flat[index] = min(max(flat[index] - single(rate) * step, single(-WEIGHT_LIMIT)), single(WEIGHT_LIMIT))
        gradient[index] = 0


def _rounded(weights: Weights) -> np.ndarray:
    network = np.zeros(1, NETWORK)
    for field, values, unit in zip(Weights._fields, weights, UNITS, strict=True):
        network[0][field] = np.round(values * unit)
    return network


def _unrounded(network: np.ndarray) -> Weights:
    weights = _new_weights()[1]
    for field, values, unit in zip(Weights._fields, weights, UNITS, strict=True):
        values[:] = network[0][field] / unit
    return weights


def fit_network(positions: Positions, epochs: int, random: np.random.Generator) -> tuple[np.ndarray, float, Gain]:
    """The network, and on the last positions, which are held out, its root mean squared error and its gain."""
    flat, weights = _new_weights()
    flat_gradient, gradient = _new_weights()
    flat[:] = random.normal(0, 0.04, len(flat))
    weights.hidden_bias[:] = 0.2
    moments = np.zeros((2, len(flat)), np.float32)

    starts, memory = positions.offsets, aligned_zeros(6 * HIDDEN, flat.dtype).reshape(3, 2, HIDDEN)

    def batch_of(families: np.ndarray) -> Batch:
        boards, counts = positions.boards.take(families), positions.counts[families]
        return Batch(boards, starts[families], counts, positions.moves, positions.scores, memory)

    training = len(positions.boards) - max(1, int(len(positions.boards) * HELD_OUT_SHARE))
    batches = max(1, starts[training] // BATCH)
    shares = np.linspace(0, 1, epochs * batches + 1)[1:]
    rates = iter(np.interp(shares, [0, 0.02, 1], [0, PEAK_RATE, FINAL_RATE]))
    with progress(label="Fitting", total=len(shares), unit=" batches") as bar:
        for _ in range(epochs):
            losses = []
            for families in np.array_split(random.permutation(training), batches):
                losses.append(_add_gradient(weights, batch_of(families), gradient))
                _adam_step(flat, flat_gradient, moments, next(rates))
                bar.update()
            bar.set_postfix(error=f"{np.sqrt(np.mean(losses)):.4f}")
    network = _rounded(weights)
    held_out = [batch_of(training + run) for run in runs_of(len(positions.boards) - training)]
    sizes = np.array([batch.counts.sum() for batch in held_out])
    old, new = (
        sizes * [_add_gradient(judged, batch, gradient) for batch in held_out]
        for judged in map(_unrounded, (load_valuation().chess, network))
    )
    gain = gain_of("Its chess, against the shipped network's", list(zip(old - new, sizes, strict=True)))
    return network, float(np.sqrt(new.sum() / sizes.sum())), gain
