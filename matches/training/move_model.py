"""Fits the weights of the fitted opponent model to the moves of recorded games."""

import hashlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from tqdm import tqdm

from bot.parts import make_evaluator
from bot.settings import Settings
from matches.replay.reading import GameFiles, RecordedGame
from opponent_models.fitted import UNIT_SIGNS, UNITS, Model, blank_model, log_odds, move_probabilities
from opponent_models.traits import GENERAL_FAMILIES, GENERAL_TRAITS, TRAITS, describe_moves
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.kernels import kernel
from tree_builder.rules.convert import pack_line, pack_move
from tree_builder.rules.move_lists import list_choices

# One endless game must not outweigh the rest.
PLIES_PER_GAME = 200
NAMES_LISTED = 30
STEPS, BATCHES, MOMENTUM, VARIANCE_MEMORY, FIRST_NUDGE = 400, 30, 0.9, 0.99, 0.05
RATES = (0.03, 0.015)  # for each array of a Model
# A weight is held to its starting value as by a normal prior of this precision.
STIFFNESS, OPENING_STIFFNESS, HIDDEN_STIFFNESS = 10.0, 3.0, 50.0


class Examples(NamedTuple):
    """Boards end to end, as in Choices."""

    traits: np.ndarray  # (moves, FAMILIES)
    counts: np.ndarray  # (boards,): the moves of each
    taken: np.ndarray  # bool, (moves,): one on each board

    @property
    def offsets(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.counts)])


def joined(examples: dict[Path, Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*examples.values(), strict=True)))


def is_held_out(game: RecordedGame, share: float) -> bool:
    """Decided by the moves, so a game stays on its side whatever its file is called and whichever games join it."""
    moves = repr([pack_move(ply.move.taken) for ply in game.plies if ply.move])
    return int.from_bytes(hashlib.sha256(moves.encode()).digest()[:4]) < share * 2**32


def _folded(name: str | None) -> str:
    return (name or "").strip().casefold()


def examples_of(game: RecordedGame, players: Collection[str], evaluator: Evaluator) -> Examples | None:
    """The moves of the named players, or of both if none is named. `players` are case-folded."""
    wanted = [not players or _folded(name) in players for name in (game.black_name, game.white_name)]
    moves = [ply.move.taken for ply in game.plies[:PLIES_PER_GAME] if ply.move]
    plies = [number for number in range(len(moves)) if wanted[game.plies[number].board.turn]]
    if not plies:
        return None
    boards = pack_line(game.plies[0].board, moves).take(plies)
    choices = list_choices(boards)
    counts = np.diff(choices.offsets)
    taken = choices.moves == np.repeat([pack_move(moves[number]) for number in plies], counts)
    return Examples(describe_moves(boards, choices, evaluator.quick_scores(boards, choices)), counts, taken)


def split_examples(
    files: GameFiles, players: Sequence[str], share: float, settings: Settings
) -> tuple[dict[Path, Examples], dict[Path, Examples]]:
    """By file: the examples to fit, and those held out."""
    evaluator = make_evaluator(settings)
    training: dict[Path, Examples] = {}
    held_out: dict[Path, Examples] = {}
    wanted, names = set(map(_folded, players)), set()
    for path, game in files:
        names |= {game.white_name, game.black_name}
        if examples := examples_of(game, wanted, evaluator):
            (held_out if is_held_out(game, share) else training)[path] = examples
    if missing := [player for player in players if _folded(player) not in map(_folded, names)]:
        known = ", ".join(map(repr, sorted(filter(None, names))[:NAMES_LISTED])) or "none"
        raise click.ClickException(f"no game has a player called {missing[0]!r}; their names include {known}")
    if not training:
        hint = "; every game was held out, so give more games or --hold-out 0" if held_out else ""
        raise click.ClickException(f"there are no moves to fit{hint}")
    return training, held_out


def bits_per_move(model: Model, examples: Examples) -> float:
    return float(-np.log2(move_probabilities(model, examples.traits, examples.offsets)[examples.taken]).mean())


@kernel
def _add_slopes(model: Model, traits: np.ndarray, errors: np.ndarray, slopes: Model) -> None:
    """`errors` is each move's probability, less 1 if it was taken."""
    units = np.empty(UNITS, np.float32)
    for move in range(len(traits)):
        log_odds(model, traits, move, units)
        for unit in range(UNITS):
            units[unit] = np.float32(errors[move]) * UNIT_SIGNS[unit] * np.float32(units[unit] > 0)
        for family in range(traits.shape[1]):
            slopes.weights[traits[move, family]] += errors[move]
        for family in range(GENERAL_FAMILIES):
            trait = np.uint64(traits[move, family])
            for unit in range(UNITS):
                slopes.hidden[trait, unit] += units[unit]


def _batches(examples: Examples, random: np.random.Generator) -> list[Examples]:
    batch_of_board = random.integers(BATCHES, size=len(examples.counts))
    batch_of_move = np.repeat(batch_of_board, examples.counts)
    chosen = ((batch_of_move == batch, batch_of_board == batch) for batch in range(BATCHES))
    return [
        Examples(examples.traits[moves], examples.counts[boards], examples.taken[moves]) for moves, boards in chosen
    ]


def fit_moves(examples: Examples, start: Model) -> Model:
    """The likeliest model, by Adam. Traits that the games hardly show stay near `start`."""
    random, model = np.random.default_rng(0), Model(*map(np.copy, start))
    # Equal units would never part.
    shown = np.unique(examples.traits[:, :GENERAL_FAMILIES])
    model.hidden[shown] += random.normal(0, FIRST_NUDGE, (len(shown), UNITS))
    stiffness = (np.where(np.arange(TRAITS) < GENERAL_TRAITS, STIFFNESS, OPENING_STIFFNESS), HIDDEN_STIFFNESS)
    means, variances, batches = blank_model(), blank_model(), _batches(examples, random)
    for step in tqdm(range(1, STEPS + 1), "Fitting", unit=" steps", delay=1):
        batch, slopes = batches[step % BATCHES], blank_model()
        _add_slopes(model, batch.traits, move_probabilities(model, batch.traits, batch.offsets) - batch.taken, slopes)
        for part, (weights, slope, mean, variance) in enumerate(zip(model, slopes, means, variances, strict=True)):
            slope += stiffness[part] / BATCHES * (weights - start[part])
            mean += (1 - MOMENTUM) * (slope - mean)
            variance += (1 - VARIANCE_MEMORY) * (slope**2 - variance)
            spread = np.sqrt(variance / (1 - VARIANCE_MEMORY**step)) + 1e-4
            weights -= RATES[part] * (1 - step / STEPS) / (1 - MOMENTUM**step) * mean / spread
    return model
