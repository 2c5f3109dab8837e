"""What watched turns tell of a player's type, and how well a fit predicts them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from opponent_models.fitted import Model, move_probabilities
from opponent_models.fitting.watching import Turn, Watched
from opponent_models.planning.sense_traits import SENSE_TRAITS
from opponent_models.player_types import Types
from opponent_models.style import STYLE_FEATURES, describe_style, softmax_by_board


class Decisions(NamedTuple):
    """Moves or senses. The options of each lie end to end, as in Choices."""

    features: np.ndarray  # float32, (options, features)
    offsets: np.ndarray  # (decisions + 1,)
    made: np.ndarray  # by decision, a place among all the options
    players: np.ndarray  # by decision, the number of the watched player

    def chances(self, weights: np.ndarray) -> np.ndarray:
        """(options, types), for float32 weights of shape (types, features)."""
        return softmax_by_board(self.features @ weights.T, self.offsets)

    def likelihoods(self, weights: np.ndarray) -> np.ndarray:
        """(decisions, types): the chance of what was done."""
        return self.chances(weights)[self.made].astype(np.float64)


def _joined(decisions: Sequence[tuple[np.ndarray, int, int]], width: int) -> Decisions:
    """From the features of each decision's options, the place of the one taken, and the player."""
    offsets = np.cumsum([0, *(len(features) for features, _, _ in decisions)])
    made, players = np.array([each[1:] for each in decisions], np.int64).reshape(-1, 2).T
    features = np.concatenate([np.empty((0, width), np.float32), *(features for features, _, _ in decisions)])
    return Decisions(features, offsets, offsets[:-1] + made, players)


def prior_chances(model: Model, turn: Turn) -> np.ndarray:
    return move_probabilities(model, turn.traits, turn.moves.offsets)


def moves_of(players: Sequence[Watched], models: Sequence[Model]) -> Decisions:
    """Each player has its own prior policy in `models`."""
    decisions = [
        (describe_style(prior_chances(model, turn), turn.moves), turn.taken, number)
        for number, (turns, model) in enumerate(zip(players, models, strict=True))
        for turn in turns
    ]
    return _joined(decisions, STYLE_FEATURES)


def senses_of(players: Sequence[Watched]) -> Decisions:
    decisions = [
        (turn.sensing.traits, turn.sensing.made, number)
        for number, turns in enumerate(players)
        for turn in turns
        if turn.sensing and turn.sensing.made is not None
    ]
    return _joined(decisions, SENSE_TRAITS)


def type_shares(types: Types, moves: Decisions, senses: Decisions, players: int) -> np.ndarray:
    """(players, types): the chance of each type, given all that the player did."""
    evidence = np.tile(np.log(types.priors, dtype=np.float64), (players, 1))
    for decisions, weights in ((moves, types.styles), (senses, types.senses)):
        np.add.at(evidence, decisions.players, np.log(decisions.likelihoods(weights)))
    return np.exp(evidence - np.logaddexp.reduce(evidence, axis=1, keepdims=True))


def shares_before(likelihoods: np.ndarray, next_shares: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """(decisions, types): the types' shares before each decision of one player, as a game would follow them."""
    shares, last = np.empty_like(likelihoods), np.zeros(likelihoods.shape[1])
    for before, chances in zip(shares, likelihoods, strict=True):
        before[:] = next_shares(last)
        last = before * chances / (before @ chances)
    return shares


def bits_of(likelihoods: np.ndarray, next_shares: Callable[[np.ndarray], np.ndarray]) -> float:
    """Of all the decisions of one player, each predicted from those before it."""
    return float(-np.log2((shares_before(likelihoods, next_shares) * likelihoods).sum(axis=1)).sum())


def sense_bits(types: Types, turns: Watched) -> float:
    """Of all the senses of one player, each predicted from those before it."""
    by_type = np.log2(senses_of([turns]).likelihoods(types.senses)).sum(axis=0)
    return float(-np.logaddexp2.reduce(by_type + np.log2(types.priors)))


def planned_losses(types: Types, turn: Turn) -> np.ndarray:
    """(types, LEVELS): the fraction of a win that each level's plan gives away, after that type's sense."""
    assert turn.sensing
    return turn.moves.values.max() * types.looks(turn.sensing.traits) @ turn.sensing.losses.T
