"""What watched turns tell of a player's type, and how well a fit predicts them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from opponent_models.fitted import Model, move_probabilities
from opponent_models.fitting.watching import Turn, Watched
from opponent_models.model_file import Fit
from opponent_models.move_policy import next_shares
from opponent_models.planning.sense_features import SENSE_FEATURES
from opponent_models.player_types import Types
from opponent_models.style import STYLE_FEATURES, describe_style, softmax_by_board
from opponent_models.tuning import MODEL_TUNING, ModelTuning


class Decisions(NamedTuple):
    """Many choices of a move, or many of a sense. The options of all lie end to end, as in Choices."""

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


def join_decisions(decisions: Sequence[tuple[np.ndarray, int, int]], width: int) -> Decisions:
    """Each decision is given as its options' features, the place of the option taken, and the player's number."""
    offsets = np.cumsum([0, *(len(features) for features, _, _ in decisions)])
    made, players = np.array([each[1:] for each in decisions], np.int64).reshape(-1, 2).T
    features = np.concatenate([np.empty((0, width), np.float32), *(features for features, _, _ in decisions)])
    return Decisions(features, offsets, offsets[:-1] + made, players)


def prior_chances(model: Model, turn: Turn) -> np.ndarray:
    return move_probabilities(model, turn.features, turn.moves.offsets)


def moves_of(players: Sequence[Watched], models: Sequence[Model]) -> Decisions:
    """The players' moves, with the features that a type's style weights. `models` has a prior policy for each."""
    decisions = [
        (describe_style(prior_chances(model, turn), turn.moves), turn.taken, number)
        for number, (turns, model) in enumerate(zip(players, models, strict=True))
        for turn in turns
    ]
    return join_decisions(decisions, STYLE_FEATURES)


def senses_of(players: Sequence[Watched]) -> Decisions:
    decisions = [
        (turn.sensing.features, turn.sensing.made, number)
        for number, turns in enumerate(players)
        for turn in turns
        if turn.sensing and turn.sensing.made is not None
    ]
    return join_decisions(decisions, SENSE_FEATURES)


def type_shares(types: Types, moves: Decisions, senses: Decisions, players: int) -> np.ndarray:
    """(players, types): the chance of each type, given all that the player did."""
    evidence = np.tile(np.log(types.priors, dtype=np.float64), (players, 1))
    for decisions, weights in ((moves, types.styles), (senses, types.senses)):
        np.add.at(evidence, decisions.players, np.log(decisions.likelihoods(weights)))
    return np.exp(evidence - np.logaddexp.reduce(evidence, axis=1, keepdims=True))


def shares_before(likelihoods: np.ndarray, carry_over: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """(decisions, types): the types' shares before each decision of one player, as a game would follow them.

    `carry_over` turns the shares after one decision into those before the next.
    """
    shares, last = np.empty_like(likelihoods), np.zeros(likelihoods.shape[1])
    for before, chances in zip(shares, likelihoods, strict=True):
        before[:] = carry_over(last)
        last = before * chances / (before @ chances)
    return shares


def _follow_types(fit: Fit, likelihoods: np.ndarray, tuning: ModelTuning = MODEL_TUNING) -> np.ndarray:
    return shares_before(likelihoods, lambda last: next_shares(last, fit.types.priors, tuning.type_memory))


def move_bits(fit: Fit, moves: Decisions) -> float:
    """The log loss, in bits, of all the moves of one player. Each is predicted from those before it."""
    likelihoods = moves.likelihoods(fit.types.styles)
    return float(-np.log2((_follow_types(fit, likelihoods) * likelihoods).sum(axis=1)).sum())


def sense_bits(types: Types, senses: Decisions) -> float:
    """The log loss, in bits, of all the senses of one player. Each is predicted from those before it."""
    by_type = np.log2(senses.likelihoods(types.senses)).sum(axis=0)
    return float(-np.logaddexp2.reduce(by_type + np.log2(types.priors)))


def game_bits(fit: Fit, turns: Watched) -> np.ndarray:
    """(2,): the log loss of one player's moves in one game, and that of its senses."""
    return np.array([move_bits(fit, moves_of([turns], [fit.moves])), sense_bits(fit.types, senses_of([turns]))])


def planned_losses(types: Types, turn: Turn) -> np.ndarray:
    """By type: the fraction of a win that the planned reply gives away, after that type's sense."""
    assert turn.sensing
    return turn.moves.values.max() * types.looks(turn.sensing.features) @ turn.sensing.losses


def trusted_losses(types: Types, turn: Turn) -> np.ndarray:
    """By type: the fraction of a win that its own reply is expected to give away, beside its slips."""
    return types.losses(planned_losses(types, turn)[np.newaxis], np.array([turn.to_check]))[0]


def expected_losses(fit: Fit, turns: Watched, tuning: ModelTuning = MODEL_TUNING) -> list[tuple[Turn, float]]:
    """One player's replies, each with the loss that the fit expects of it, given the player's moves before it."""
    types = fit.types
    followed = _follow_types(fit, moves_of([turns], [fit.moves]).likelihoods(types.styles), tuning)
    replies = ((turn, shares) for turn, shares in zip(turns, followed, strict=True) if turn.is_reply)
    return [(turn, float(shares @ (trusted_losses(types, turn) + types.slips))) for turn, shares in replies]
