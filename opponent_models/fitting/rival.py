"""What the games so far have taught about one rival, as a shift from a fit. It is updated one game at a time.

A new game is first a test: it is predicted under several shares of the shift, from none to all. Only then is it learned
from. The bot plays with the share that predicted best, so it relies on the shift only as far as unseen games bear it
out, and less again when the rival changes.

The shift is of the prior policy's weights, the senses, the types' shares and their trust. Old tests fade by 15% a game.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from opponent_models.features import FEATURES, GENERAL_FEATURES
from opponent_models.fitting.evidence import (
    Decisions,
    move_bits,
    moves_of,
    sense_bits,
    senses_of,
    trusted_losses,
    type_shares,
)
from opponent_models.fitting.watching import Watched
from opponent_models.model_file import Fit
from opponent_models.planning.sense_features import SENSE_FEATURES
from opponent_models.player_types import MOST_TYPES
from opponent_models.style import PRIOR, softmax_by_board

SHARES = np.linspace(0, 1, 5)
# The prior of each share. A game's decisions are correlated, so a bit saved counts as less than one of evidence.
SHARE_PRIORS, EVIDENCE_PER_BIT = np.array([0.9, 0.025, 0.025, 0.025, 0.025]), 0.5
# The factors by which each new game discounts the earlier tests, and the precision of the shift.
TEST_MEMORY, SHIFT_MEMORY = 0.85, 0.97
# A weight is held as by a normal prior of this precision, and the trust as by a few replies to real threats.
MOVE_STIFFNESS, SENSE_STIFFNESS, TRUST_STIFFNESS = (
    np.where(np.arange(FEATURES) < GENERAL_FEATURES, 100.0, 2.0),
    10.0,
    0.3,
)
MOST_OWN_PRIOR = 0.9  # the rest of the types' prior shares stays with the fit's
STEPS = 30


class Rival(NamedTuple):
    """All that is remembered of one rival, as float32. In every sum over games, the older ones are discounted."""

    moves: np.ndarray  # (2, FEATURES): the shift of each weight of the prior policy, and its precision
    senses: np.ndarray  # (2, SENSE_FEATURES): the same, for the senses of all types
    types: np.ndarray  # (MOST_TYPES,): the games in which it played like each type
    losses: np.ndarray  # (2,): Σ predicted × real loss of its replies, and Σ predicted², for a regression
    saved: np.ndarray  # (2, SHARES): the bits that each share of the shift saved, on moves and on senses
    tested: np.ndarray  # (2,): the number of those moves, and of those senses

    @property
    def shares(self) -> np.ndarray:
        """(2,): how much of the shift of the moves, and of the senses, the tests bear out."""
        odds = SHARE_PRIORS * np.exp2(EVIDENCE_PER_BIT * (self.saved - self.saved.max(axis=1, keepdims=True)))
        return odds @ SHARES / odds.sum(axis=1)

    def shifted(self, fit: Fit, shares: np.ndarray | None = None) -> Fit:
        """`fit` with these shares of the shift of the moves and of the senses; by default, those borne out."""
        (on_moves, on_senses), types = map(float, self.shares if shares is None else shares), fit.types
        own = self.types[: len(types.priors)]
        priors = types.priors + MOST_OWN_PRIOR * on_moves * (own / own.sum() - types.priors if own.any() else 0)
        real, predicted = self.losses + TRUST_STIFFNESS
        trust = types.trust * (1 + on_moves * (max(float(real / predicted), 0) - 1))
        return Fit(
            fit.moves._replace(weights=fit.moves.weights + on_moves * self.moves[0]),
            types._replace(priors=priors, senses=types.senses + on_senses * self.senses[0], trust=trust),
        )


def stranger() -> Rival:
    """A rival of whom nothing is known."""
    shapes = (2, FEATURES), (2, SENSE_FEATURES), MOST_TYPES, 2, (2, len(SHARES)), 2
    return Rival(*(np.zeros(shape, np.float32) for shape in shapes))


def _posterior(
    known: np.ndarray, features: sparse.csr_array, made: Decisions, chances: np.ndarray, stiffness: np.ndarray | float
) -> np.ndarray:
    """Updates a shift and its precision, `known`, by some decisions: a Laplace approximation with no covariances.

    `features` and `chances` are by option, and the chances are those under the known shift.
    """
    known, used = known * np.array([[1], [SHIFT_MEMORY]], np.float32), np.unique(features.indices)
    if not len(used):
        return known
    features, precision, start = features[:, used], (stiffness + known[1])[used], np.log(chances)

    def moved(step: np.ndarray) -> np.ndarray:
        return softmax_by_board((start + features @ step).astype(np.float32)[:, np.newaxis].copy(), made.offsets)[:, 0]

    def cost(step: np.ndarray) -> tuple[float, np.ndarray]:
        errors = moved(step).astype(np.float64)
        misfit = precision @ step**2 / 2 - np.log(errors[made.made]).sum()
        errors[made.made] -= 1
        return misfit, precision * step + errors @ features

    step = optimize.minimize(cost, np.zeros(len(used)), jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    means = sparse.csr_array((chances := moved(step), np.arange(len(chances)), made.offsets)) @ features
    known[:, used] += [step, np.maximum(chances @ features.power(2) - means.power(2).sum(axis=0), 0)]
    return known


def after_game(rival: Rival, fit: Fit, turns: Watched) -> Rival:
    """The rival once it has been tested on one more game, and has then learned from it. `turns` are its own."""
    senses, bits = senses_of([turns]), np.empty((2, len(SHARES)))
    for column, share in enumerate(SHARES):
        shifted = rival.shifted(fit, np.full(2, share))
        moves = moves_of([turns], [shifted.moves])
        bits[:, column] = move_bits(shifted, moves), sense_bits(shifted.types, senses)
    # The last share is the whole shift, from which the learning goes on.
    types = shifted.types
    # A game shows us their moves and not their senses, so the moves alone choose the type that is played against.
    [shares] = type_shares(types, moves, senses_of([]), 1)
    style, sensing = types.styles[[shares.argmax()]], types.senses[[shares.argmax()]]

    active = np.concatenate([turn.features for turn in turns])
    one_hot = np.full(active.size, style[0, PRIOR]), active.ravel(), active.shape[1] * np.arange(len(active) + 1)
    move_features = sparse.csr_array(one_hot, shape=(len(active), FEATURES))
    losses, unshifted_trust = np.zeros(2), types._replace(trust=fit.types.trust)
    for turn in turns:
        if turn.is_reply:
            predicted = trusted_losses(unshifted_trust, turn) @ shares
            losses += predicted * np.array([turn.loss - shares @ types.slips, predicted])
    learned = Rival(
        moves=_posterior(rival.moves, move_features, moves, moves.chances(style)[:, 0], MOVE_STIFFNESS),
        senses=_posterior(
            rival.senses, sparse.csr_array(senses.features), senses, senses.chances(sensing)[:, 0], SENSE_STIFFNESS
        ),
        types=TEST_MEMORY * rival.types + np.pad(shares, (0, MOST_TYPES - len(shares))),
        losses=SHIFT_MEMORY * rival.losses + losses,
        saved=TEST_MEMORY * rival.saved + bits[:, :1] - bits,
        tested=TEST_MEMORY * rival.tested + [len(moves.made), len(senses.made)],
    )
    return Rival(*(array.astype(np.float32) for array in learned))
