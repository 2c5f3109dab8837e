"""Calibrates each mind: how much of what the move models and its plans give away did real replies give away?"""

from collections.abc import Sequence

import numpy as np

from matches.training.watching import Reply
from opponent_models.planning.minds import KINDS_OF_MOVE, SOURCES, Minds

# A weight is held to its starting value as by a few replies to real threats.
STIFFNESS = 0.3
SWEEPS = 200


def fit_trust(games: Sequence[Sequence[Reply]], shares: Sequence[np.ndarray], start: Minds) -> Minds:
    """Least squares, with no weight below 0. A game counts for each mind by its share there."""
    minds = len(start.priors)
    products = np.tile(STIFFNESS * np.eye(SOURCES), (KINDS_OF_MOVE, minds, 1, 1))
    targets = STIFFNESS * start.trust.astype(np.float64)
    for replies, share in zip(games, shares, strict=True):
        for reply in replies:
            if reply.expectation:
                sources = reply.expectation.best * reply.expectation.sources[:minds]
                products[int(reply.to_check)] += np.einsum("m,ms,mt->mst", share, sources, sources)
                targets[int(reply.to_check)] += share[:, np.newaxis] * sources * reply.given
    trust = start.trust.copy()
    for source in list(range(SOURCES)) * SWEEPS:
        slope = targets[..., source] - (products[..., source] * trust).sum(axis=-1)
        trust[..., source] = np.maximum(trust[..., source] + slope / products[..., source, source], 0)
    return start._replace(trust=trust)
