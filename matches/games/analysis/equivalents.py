"""Finds the option that stands for what was played. The planner lists only one of several actions that are alike."""

from collections.abc import Callable

import numpy as np

from bot.decision import Decision
from matches.games.replay.one_side import SeenTurn
from tree_builder.belief.candidates import Candidates, most_likely
from tree_builder.belief.observations import results_of
from tree_builder.rules.convert import pack_move
from tree_builder.rules.senses import WINDOWS

BOARDS_COMPARED = 5000


def _split(boards: np.ndarray, sense: int | None) -> list[int]:
    """For each board, the first on which the sense shows the same."""
    theirs = boards["colors"][:, 1 - boards[0]["turn"]] & (0 if sense is None else WINDOWS[sense])
    sights = boards["pieces"] & theirs[:, np.newaxis]
    _, firsts, groups = np.unique(sights, axis=0, return_index=True, return_inverse=True)
    return firsts[groups.ravel()].tolist()


def _place(decision: Decision, played: int | None, effect: Callable[..., list[int]]) -> int | None:
    actions = [option.action for option in decision.options]
    if played is not None and played in actions:
        return actions.index(played)
    wanted = effect(played)
    return next((place for place, action in enumerate(actions) if effect(action) == wanted), None)


def place_of_sense(turn: SeenTurn, decision: Decision, candidates: Candidates) -> int | None:
    """The index of the option that is the turn's sense, or that tells the same boards apart."""
    boards = most_likely(candidates, BOARDS_COMPARED).boards
    return _place(decision, turn.sense, lambda sense: _split(boards, sense))


def place_of_move(turn: SeenTurn, decision: Decision, candidates: Candidates) -> int | None:
    """The index of the option that is the turn's request, or that comes to the same moves."""
    if not turn.move:
        return None
    boards, played = most_likely(candidates, BOARDS_COMPARED).boards, pack_move(turn.move.requested)
    return _place(decision, played, lambda request: sorted({result.taken for result in results_of(boards, request)}))
