"""Fits types of player to watched games, by likelihood. A player is taken to keep one type for a whole game."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize, nnls

from opponent_models.fitting.evidence import Decisions, planned_losses, senses_of, type_shares
from opponent_models.fitting.watching import Watched
from opponent_models.player_types import Types

ROUNDS, STEPS_PER_ROUND, FIRST_NUDGE = 10, 10, 0.05
# A weight is held to its starting value as by a normal prior of this precision, and the priors as by so many games.
STIFFNESS, PRIOR_GAMES = 3.0, 3.0
# A trust is held as by a few replies to real threats.
TRUST_STIFFNESS = 0.3


def fit_softmax(
    decisions: Decisions, weights: np.ndarray, start: np.ndarray, shares: np.ndarray, steps: int = STEPS_PER_ROUND
) -> np.ndarray:
    """Improves `weights`, of shape (types, features), by L-BFGS on the log loss with an L2 pull towards `start`.

    `shares` is (players, types): how much each player's decisions count for each type.
    """
    if not len(decisions.made):
        return weights
    by_decision = shares[decisions.players].astype(np.float32)
    by_option = by_decision.repeat(np.diff(decisions.offsets), axis=0)
    made = by_decision.T @ decisions.features[decisions.made]

    def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
        drift = (tried := flat.reshape(weights.shape)) - start
        chances = decisions.chances(tried.astype(np.float32))
        fit = (by_decision * np.log(chances[decisions.made])).sum(dtype=np.float64)
        slope = (by_option * chances).T @ decisions.features - made + STIFFNESS * drift
        return STIFFNESS / 2 * (drift**2).sum() - fit, slope.ravel()

    found = minimize(cost, weights.ravel().astype(np.float64), jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return found.x.reshape(weights.shape).astype(np.float32)


def _least_squares(sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The non-negative coefficients of a weighted regression of `targets` on `sources`, shrunk towards `start`."""
    roots = np.sqrt(np.concatenate([weights, np.full(len(start), TRUST_STIFFNESS)]))
    return nnls(roots[:, np.newaxis] * np.vstack([sources, np.eye(len(start))]), roots * np.append(targets, start))[0]


def fit_losses(players: Sequence[Watched], shares: np.ndarray, types: Types) -> Types:
    """Fits each type's trusts and slips, by regressing its replies' real losses on those of the planned replies."""
    numbered = [(number, turn) for number, turns in enumerate(players) for turn in turns]
    replies = [(number, turn) for number, turn in numbered if turn.is_reply]
    planned = np.array([planned_losses(types, turn) for _, turn in replies]).reshape(-1, *types.trust.shape)
    lost, checks = np.array([(turn.loss, turn.to_check) for _, turn in replies]).reshape(-1, 2).T
    types = Types(*map(np.copy, types))
    for kind, weights in enumerate(shares[[number for number, _ in replies]].T):
        sources = np.column_stack([planned[:, kind], np.ones(len(lost))])
        start = np.array([types.trust[kind], types.slips[kind]])
        types.trust[kind], types.slips[kind] = _least_squares(sources, lost, weights * (1 - checks), start)
        trusted, beyond = planned[:, [kind]] * types.trust[kind], lost - types.slips[kind]
        [types.check_trust[kind]] = _least_squares(trusted, beyond, weights * checks, types.check_trust[[kind]])
    return types


def fit_types(players: Sequence[Watched], moves: Decisions, start: Types, advance: Callable[[float], object]) -> Types:
    """Fits the types by expectation-maximisation. What the games hardly show stays near `start`."""
    senses, random = senses_of(players), np.random.default_rng(0)
    # Noise breaks the symmetry of equal types.
    types = start._replace(styles=start.styles + random.normal(0, FIRST_NUDGE, start.styles.shape).astype(np.float32))
    for _ in range(ROUNDS):
        advance(1 / ROUNDS)
        shares = type_shares(types, moves, senses, len(players))
        priors = shares.sum(axis=0) + PRIOR_GAMES * start.priors
        types = types._replace(
            priors=(priors / priors.sum()).astype(np.float32),
            senses=fit_softmax(senses, types.senses, start.senses, shares),
            styles=fit_softmax(moves, types.styles, start.styles, shares),
        )
    return fit_losses(players, shares, types)
