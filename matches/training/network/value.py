"""Fits a value for RBC to a chess network: a residual for what goes unseen, and a calibration by self-play."""

import math
from pathlib import Path
from typing import NamedTuple

from matches.arena.workers.executor import Executor
from matches.support.identity import PLAYING_PACKAGES, code_digest, digest
from matches.support.pages import as_text
from matches.training.network import calibration, residual
from matches.training.network.gains import Gain
from matches.training.network.value_parts import Work, gather
from tree_builder.evaluation.odds import UNCALIBRATED
from tree_builder.evaluation.weights import Valuation


class Recipe(NamedTuple):
    start: Valuation
    labels: int
    games: int
    seed: int


def _maker(valuation: Valuation, seed: int) -> str:
    return digest([valuation.network.tobytes(), str(seed).encode(), code_digest(PLAYING_PACKAGES).encode()])


def train_value(
    folder: Path, recipe: Recipe, executor: Executor, force: bool
) -> tuple[Valuation, list[str], list[Gain]]:
    """The result, and what is known of its fit. The start's own residual shapes the labels, and is then replaced."""
    valuation, seed, findings, gains = recipe.start, recipe.seed, [], []
    if recipe.labels:
        work = Work("labels", residual.make_labels, residual.check_labels, _maker(valuation, seed))
        network, parts = valuation.network, math.ceil(recipe.labels / residual.LABELS_PER_PART)
        samples = [residual.Task(network, seed, part, residual.LABELS_PER_PART) for part in range(parts)]
        labels = gather(folder, work, samples, executor, force)
        weights, correlation = residual.fit_residual(labels)
        valuation = valuation._replace(residual=weights)
        findings.append(f"The residual's correlation with held-out labels is {correlation:.2f}.")
        gains.append(residual.residual_gain(labels, recipe.start.residual, weights))
    if recipe.games:
        valuation = valuation._replace(calibration=UNCALIBRATED)
        work = Work("games", calibration.play_self_play_game, calibration.check_game, _maker(valuation, seed))
        pairings = [calibration.Task(valuation, seed, game, calibration.LONGEST_GAME) for game in range(recipe.games)]
        games = gather(folder, work, pairings, executor, force)
        valuation = valuation._replace(calibration=calibration.fit_calibration(games))
        before, after = (calibration.brier_score(games, each) for each in (UNCALIBRATED, valuation.calibration))
        findings.append(f"Calibration takes the Brier score of its games from {before:.4f} to {after:.4f}.")
        gains.append(calibration.calibration_gain(games, recipe.start.calibration))
        if not recipe.labels:  # so the start itself played these games, and they test its calibration
            tested = recipe.start.calibration
            title = f"The start's own calibration scores {calibration.brier_score(games, tested):.4f} on them:"
            findings.append(as_text(title, [calibration.by_tenths(games, tested)]))
    return valuation, findings, gains
