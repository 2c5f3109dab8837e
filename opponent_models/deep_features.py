"""The features of a move that cost too much for any but our likeliest board: a deeper score, and their plan's view."""

from typing import NamedTuple

import numpy as np

# Band edges: centipawns behind the best move, finely and coarsely, and chances.
SHORTFALLS = np.array([1, 10, 20, 35, 50, 70, 100, 140, 200, 300, 450, 700, 1100, 5000])
ROUGH_SHORTFALLS = np.array([1, 35, 100, 300, 5000])
CHANCES = np.array([1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6])
UNSEEN = np.array([0.1, 0.35, 0.65, 0.9])
PLACES = 8
_FINE, _ROUGH, _CHANCE, _UNSEEN = (len(edges) + 1 for edges in (SHORTFALLS, ROUGH_SHORTFALLS, CHANCES, UNSEEN))
DEEP_SHAPES = {
    "deep shortfall": (_FINE,),
    "deep shortfall, quick shortfall": (_ROUGH, _ROUGH),
    "place by deep score": (PLACES,),
    "chance under the plan": (_CHANCE,),
    "chance under the plan, deep shortfall": (_CHANCE, _ROUGH),
    "chance that the last move went unseen, deep shortfall": (_UNSEEN, _ROUGH),
}


class DeepFacts(NamedTuple):
    """What deeper work found on one board, with an element for each of its choices."""

    scores: np.ndarray  # from a search
    chances: np.ndarray  # under the mover's planned policy
    unseen: float  # the chance that the mover does not know of the other side's last move


def describe_deeply(quick_scores: np.ndarray, facts: DeepFacts) -> np.ndarray:
    """(moves, DEEP_SHAPES), each numbered within its family."""
    scores = facts.scores
    fine = np.digitize(scores.max() - scores, SHORTFALLS)
    deep, quick = np.digitize([scores.max() - scores, quick_scores.max() - quick_scores], ROUGH_SHORTFALLS)
    place = np.minimum((scores > scores[:, np.newaxis]).sum(axis=1), PLACES - 1)
    chance, unseen = np.digitize(facts.chances, CHANCES), np.digitize(facts.unseen, UNSEEN)
    return np.column_stack([fine, deep * _ROUGH + quick, place, chance, chance * _ROUGH + deep, unseen * _ROUGH + deep])
