"""Follows one side of a recorded game with the belief, as the bot would have."""

import contextlib
import math
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import chess
import click
import numpy as np

from bot.driver import Driver
from bot.parts import assemble
from bot.settings import Settings
from matches.games.replay.one_side import SeenTurn, Side, side_of
from matches.games.replay.reading import OneSidedGame, RecordedGame
from tree_builder.belief.belief import Belief
from tree_builder.belief.candidates import Candidates
from tree_builder.kernels import kernel
from tree_builder.rules.board import same_board
from tree_builder.rules.convert import pack_boards


class FollowingError(click.ClickException):
    """The belief could not go on. The likely cause is a user's opponent model."""


class Moment(NamedTuple):
    """The belief just before or just after a sense. It changes when the next moment is asked for."""

    turn: SeenTurn
    sensed: bool
    belief: Belief


def moments(side: Side, driver: Driver) -> Iterator[Moment]:
    """Leads a new driver through the side's turns."""
    for turn in side.turns:
        driver.opponent_moved(turn.lost)
        driver.catch_up()
        yield Moment(turn, False, driver.belief)
        driver.sensed(turn.sense_result)
        driver.catch_up()
        yield Moment(turn, True, driver.belief)
        if turn.move:
            driver.moved(*turn.move)


@contextlib.contextmanager
def without_fallback(settings: Settings) -> Iterator[Settings]:
    """Gives settings without the fallback, which would pass another model's figures off as this one's.

    An error inside the block becomes a FollowingError.
    """
    try:
        yield settings.model_copy(update={"fallback": False})
    except (Exception, SystemExit) as error:
        model, cause = settings.opponent_model, "".join(traceback.format_exception(error)).rstrip()
        raise FollowingError(f"cannot follow the game with the opponent model {model!r}:\n{cause}") from None


def follow(side: Side, settings: Settings) -> Iterator[Moment]:
    """Follows a side's turns with a cap on size and none on time, so that the machine's load changes nothing."""
    with without_fallback(settings) as strict:
        _, opponent, belief, _ = assemble(strict, side.start, side.color, settings.seed or 0)
        yield from moments(side, Driver(side.start, side.color, belief, opponent))


def opponent_of(game: RecordedGame | OneSidedGame, color: chess.Color) -> str | None:
    """The name that the side was told, which a decision record holds exactly."""
    if game.record and game.record.color == chess.COLOR_NAMES[color]:
        return game.record.opponent
    return (game.black_name if color else game.white_name) if isinstance(game, RecordedGame) else None


@kernel
def _weight_of(boards: np.ndarray, weights: np.ndarray, wanted: np.ndarray) -> float:
    total = 0.0
    for index in range(len(boards)):
        if same_board(boards[index], wanted[0]):
            total += weights[index]
    return total


def weight_of(board: chess.Board, candidates: Candidates) -> float:
    """The weight of a board among the candidates, or 0 if it is not one of them."""
    return _weight_of(candidates.boards, candidates.weights, pack_boards([board]))


@dataclass
class Tracking:
    """How well the belief kept the true board, judged after each sense."""

    sides: int = 0
    sides_lost: int = 0  # that ever lost it
    turns: int = 0
    turns_held: int = 0
    total_bits: float = 0.0
    losses: int = 0
    turns_to_recover: list[int] = field(default_factory=list)  # for each loss that ended

    @property
    def bits(self) -> float | None:
        return self.total_bits / self.turns_held if self.turns_held else None

    def add_side(self, weights: list[float]) -> None:
        """`weights` has the true board's weight on each turn."""
        self.sides += 1
        self.sides_lost += not all(weights)
        self.turns += len(weights)
        missed = 0
        for weight in weights:
            if weight:
                self.turns_held += 1
                self.total_bits += abs(math.log2(weight))
                self.turns_to_recover += [missed] if missed else []
            self.losses += not weight and not missed
            missed = 0 if weight else missed + 1


def truth_weights(game: RecordedGame, color: chess.Color, settings: Settings) -> Iterator[float]:
    for moment in follow(side_of(game.plies, color), settings.against(opponent_of(game, color))):
        if moment.sensed:
            yield weight_of(game.plies[moment.turn.ply].board, moment.belief.candidates)
