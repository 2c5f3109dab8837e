"""Calibrates the bot's value as a chance of winning, on its games against itself."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import chess
import numpy as np
from reconchess import LocalGame, play_local_game
from scipy.optimize import minimize

from bot.budget import Budget
from bot.decision import Decision
from bot.player import Barreleye
from bot.settings import Settings
from matches.arena.schedule import derived_seed
from matches.support.pages import Table
from matches.training.network.gains import Gain, gain_of, runs_of
from matches.training.network.value_parts import Arrays
from tree_builder.evaluation.odds import UNCALIBRATED, Calibration, log_odds, logistic
from tree_builder.evaluation.weights import Valuation, save_valuation
from tree_builder.files import array_of

ROLLOUTS_PER_TURN, LONGEST_GAME = 200, 150
VALUE_UNIT = 10_000
# A few games cannot move the calibration far from none: it is held there as by a normal prior of this precision.
STIFFNESS = 20.0
LEAST_SLOPE = 0.1


class Task(NamedTuple):
    valuation: Valuation
    seed: int
    number: int
    longest: int  # in turns


class _Noting(Barreleye):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.values: list[float] = []

    def _plan_move(self, budget: Budget, permitted: list[chess.Move]) -> tuple[chess.Move | None, Decision | None]:
        move, decision = super()._plan_move(budget, permitted)
        if decision:
            self.values.append(decision.options[0].value)
        return move, decision


def play_self_play_game(task: Task) -> Arrays:
    """The value of every move that either side chose, and the half points that it went on to score."""
    with tempfile.TemporaryDirectory() as folder:
        save_valuation(task.valuation, path := Path(folder) / "network.npz")
        seeds = (derived_seed(task.seed, 2 * task.number + side) for side in range(2))
        white, black = (_Noting(Settings(network=path, rollouts_per_turn=ROLLOUTS_PER_TURN, seed=n)) for n in seeds)
        game = LocalGame(seconds_per_player=None, full_turn_limit=task.longest)
        winner = play_local_game(white, black, game)[0]
    points = 1 if winner is None else 2 * winner
    values = np.round(VALUE_UNIT * np.array(white.values + black.values)).astype(np.int16)
    return {"values": values, "points": np.repeat([points, 2 - points], [len(white.values), len(black.values)])}


def check_game(stored: Arrays) -> Arrays:
    shape = (np.size(stored.get("values", ())),)
    return {name: array_of(stored, name, shape, np.int16) for name in ("values", "points")}


def _pooled(games: list[Arrays]) -> tuple[np.ndarray, np.ndarray]:
    values, points = (np.concatenate([game[name] for game in games]) for name in ("values", "points"))
    return values.clip(1, VALUE_UNIT - 1) / VALUE_UNIT, points / 2


def _regress(values: np.ndarray, scores: np.ndarray, powers: list[int]) -> Calibration:
    inputs, prior = log_odds(values)[:, None] ** powers, np.array(UNCALIBRATED[: len(powers)])

    def loss(terms: np.ndarray) -> float:
        leads = inputs @ terms
        return float(np.sum(np.logaddexp(0, leads) - scores * leads) + STIFFNESS * np.sum((terms - prior) ** 2) / 2)

    def gradient(terms: np.ndarray) -> np.ndarray:
        return inputs.T @ (logistic(inputs @ terms) - scores) + STIFFNESS * (terms - prior)

    return Calibration(*minimize(loss, prior, jac=gradient).x.tolist())


def fit_calibration(games: list[Arrays]) -> Calibration:
    """Logistic regression of the results on the values' log-odds: a cubic, or a line if the cubic would turn back."""
    values, scores = _pooled(games)
    fit = _regress(values, scores, [0, 1, 3])
    if fit.bend < 0:
        fit = _regress(values, scores, [0, 1])
    return fit._replace(slope=max(fit.slope, LEAST_SLOPE))


def brier_score(games: list[Arrays], calibration: Calibration) -> float:
    values, scores = _pooled(games)
    return float(np.mean((calibration.chance(values) - scores) ** 2))


def calibration_gain(games: list[Arrays], old: Calibration) -> Gain:
    """Each run of games is judged by a calibration that was fitted to the others."""
    runs = []
    for run in runs_of(len(games)):
        held_out, others = games[run[0] : run[-1] + 1], games[: run[0]] + games[run[-1] + 1 :]
        if others and (moves := sum(len(game["values"]) for game in held_out)):
            runs.append((moves * (brier_score(held_out, old) - brier_score(held_out, fit_calibration(others))), moves))
    return gain_of("Its calibration, against the start's", runs)


def by_tenths(games: list[Arrays], calibration: Calibration) -> Table:
    """The moves in each tenth of the calibrated value: their mean value, and what their side went on to score."""
    values, scores = _pooled(games)
    chances, rows = calibration.chance(values), []
    tenths = np.minimum(10 * chances, 9).astype(int)
    for tenth in np.unique(tenths):
        inside = tenths == tenth
        means = (f"{each[inside].mean():.3f}" for each in (chances, scores))
        rows.append((f"{tenth / 10:.1f} to {(tenth + 1) / 10:.1f}", int(inside.sum()), *means))
    return Table(("Value in", "Moves", "Value", "Score"), rows)
