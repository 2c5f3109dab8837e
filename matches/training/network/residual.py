"""Fits a residual on the network's hidden units to what the side to move can win unseen."""

from typing import NamedTuple

import numpy as np

from bot.settings import Settings
from matches.training.network.gains import Gain, gain_of, runs_of
from matches.training.network.positions import make_positions
from matches.training.network.value_parts import Arrays
from opponent_models.catalogue import turn_solver
from opponent_models.player_types import blank_types
from tree_builder.deadline import NEVER
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.network import (
    CENTIPAWNS_PER_OUTPUT,
    HIDDEN,
    HIDDEN_UNIT,
    OUTPUT_UNIT,
    network_score,
    refresh,
)
from tree_builder.evaluation.values import to_value
from tree_builder.files import array_of
from tree_builder.rules.move_lists import list_choices

LABELS_PER_PART = 1000
LABEL_UNIT = 10_000
# Neighbours in a walk are much alike, so only one position in this many is labelled.
THINNING = 5
STIFFNESS, HELD_OUT_SHARE = 10.0, 0.1
# A position's weight is halved at this score.
LOPSIDED_CENTIPAWNS = 400
# A label is one turn's gain, and what allows it lasts for about this many.
TURNS_THAT_IT_LASTS = 3.0
# The part of a naive reply's expected loss that the shipped residual counts on.
REALLY_LOST = 0.62


class Task(NamedTuple):
    network: np.ndarray
    seed: int
    number: int
    size: int


def make_labels(task: Task) -> Arrays:
    """With both sides taken to know the position: the share of the way to a win that the mover gets by going unseen.

    Moves count by the prior policy's chances. The best trick alone turns on tactics that the hidden units do not show.
    """
    turns, network = turn_solver(Evaluator(task.network, Settings().value_scale), blank_types(1)), task.network[0]
    random = np.random.default_rng([task.seed, task.number])
    boards = make_positions(THINNING * task.size, random).after_moves()[::THINNING].copy()
    units, scores, labels = np.zeros((len(boards), 2, HIDDEN), np.uint8), [], []
    sums = np.zeros((2, HIDDEN), np.int16)
    for place, board in enumerate(boards[:, np.newaxis]):
        solved = turns.solve(board, np.ones(1), np.ones(1), NEVER)
        to_win = turns.prior.probabilities(board, list_choices(board)) * (1 - solved.values)
        labels.append(round(LABEL_UNIT * REALLY_LOST * (to_win @ solved.hoped) / max(to_win.sum(), 1e-9)))
        for viewer in range(2):
            refresh(network, board[0], viewer, sums[viewer])
        units[place] = sums[[board[0]["turn"], 1 - board[0]["turn"]]].clip(0, HIDDEN_UNIT)
        scores.append(network_score(network, board[0], sums))
    return {"units": units, "scores": np.array(scores, np.int16), "labels": np.array(labels, np.int16)}


def check_labels(stored: Arrays) -> Arrays:
    rows = {name: array_of(stored, name, (LABELS_PER_PART,), np.int16) for name in ("scores", "labels")}
    return rows | {"units": array_of(stored, "units", (LABELS_PER_PART, 2, HIDDEN), np.uint8)}


def _inputs(units: np.ndarray) -> np.ndarray:
    """The hidden units as the output layer sees them, and a constant so large that the ridge leaves it free."""
    squares = np.square(units.reshape(len(units), -1) / np.float32(HIDDEN_UNIT))
    return np.column_stack([squares, np.full(len(units), STIFFNESS, np.float32)])


def _fitted_labels() -> int:
    """How many labels of each part are fitted. The rest are held out."""
    return round(LABELS_PER_PART * (1 - HELD_OUT_SHARE))


def fit_residual(parts: list[Arrays]) -> tuple[np.ndarray, float]:
    """By ridge regression. Returns the weights, and the correlation on the last labels of each part, held out.

    The residual is what the mover can win, less what the other side could if it were to move.
    """
    products, targets = STIFFNESS * np.eye(2 * HIDDEN + 1), np.zeros(2 * HIDDEN + 1)
    fitted = _fitted_labels()
    for part in parts:
        inputs, lopsided = _inputs(part["units"][:fitted]), part["scores"][:fitted] / np.float32(LOPSIDED_CENTIPAWNS)
        weighted = inputs.T / (1 + lopsided**2)
        products += weighted @ inputs
        targets += weighted @ (part["labels"][:fitted] / LABEL_UNIT)
    weights = np.linalg.solve(products, targets)
    held_out = np.hstack([[_inputs(part["units"][fitted:]) @ weights, part["labels"][fitted:]] for part in parts])

    centipawn = 2 * to_value(1, Settings().value_scale) - 1  # as a share of the way from even to a win
    outputs = TURNS_THAT_IT_LASTS * (weights[:HIDDEN] - weights[HIDDEN:-1]) / centipawn / CENTIPAWNS_PER_OUTPUT
    return np.round(OUTPUT_UNIT * outputs).astype(np.int16), float(np.corrcoef(held_out)[0, 1])


def _held_out_errors(parts: list[Arrays], residual: np.ndarray) -> np.ndarray:
    """The squared held-out errors of the best rising line from what the residual adds to a score to the label."""
    weights, fitted = np.concatenate([residual, -residual, [0]], dtype=np.float32), _fitted_labels()
    added = np.array([_inputs(part["units"]) @ weights for part in parts], float)
    labels = np.array([part["labels"] for part in parts]) / LABEL_UNIT
    added, labels = (each - each[:, :fitted].mean() for each in (added, labels))
    slope = max(np.sum((added * labels)[:, :fitted]), 0) / (np.sum(added[:, :fitted] ** 2) or 1)
    return ((labels - slope * added)[:, fitted:] ** 2).ravel()


def residual_gain(parts: list[Arrays], old: np.ndarray, new: np.ndarray) -> Gain:
    gains = _held_out_errors(parts, old) - _held_out_errors(parts, new)
    return gain_of("Its residual, against the start's", [(gains[run].sum(), len(run)) for run in runs_of(len(gains))])
