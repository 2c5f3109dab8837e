"""Fits a stand-in's tilt by likelihood, to the choices that the rival made with the knowledge that it had.

At the likeliest weights, each feature has the same mean under the stand-in as in the rival's choices. One is the
shortfall in searched value, so the stand-in gives away as much as the rival did: a weak rival gets a weak stand-in.
"""

from collections.abc import Iterable

import numpy as np
from scipy import optimize

from bot.settings import Settings
from matches.games.replay.one_side import Side
from matches.sparring.tilt import UNFITTED, Tilt
from matches.sparring.viewpoint import SHORTFALL, Viewpoint
from matches.training.opponent.type_model import fit_softmax
from opponent_models.fitting.evidence import Decisions, join_decisions
from opponent_models.fitting.watching import inner_place
from opponent_models.model_file import Fit
from tree_builder.rules.convert import pack_move

# The tilt has two dozen weights, and a turn costs as much as watching two.
TURNS_FOR_TILT, TURNS_PER_GAME = 400, 50
STEPS, LOWEST_TEMPERATURE = 100, 0.5
# What a move of an equal seems to lose, as a fraction of a win. It is mostly the error of the values that judge it.
SLIPS_OF_AN_EQUAL = 0.014


def decisions_of(fit: Fit, sides: Iterable[Side]) -> tuple[Decisions, Decisions]:
    """The senses and the requests in the first turns of each side, as a stand-in would have seen them."""
    senses, moves = [], []
    for side in sides:
        viewpoint = Viewpoint(fit, Settings(), side.start, side.color, seed=0)
        for turn in side.turns[:TURNS_PER_GAME]:
            if not turn.move:
                break
            viewpoint.driver.opponent_moved(turn.lost)
            if turn.ply and (place := inner_place(turn.sense)) is not None:
                senses.append((viewpoint.senses().astype(np.float32), place, 0))
            viewpoint.driver.sensed(turn.sense_result)
            requests, features = viewpoint.requests()
            # A request that is not listed does what a shorter one does.
            places = [place for move in turn.move[:2] for place in np.flatnonzero(requests == pack_move(move))]
            moves += [(features.astype(np.float32), int(place), 0) for place in places[:1]]
            viewpoint.driver.moved(*turn.move)
    return join_decisions(senses, len(UNFITTED.sense_tilt)), join_decisions(moves, len(UNFITTED.move_tilt))


def _temperature(moves: Decisions, weights: np.ndarray) -> float:
    """The temperature at which the stand-in gives away what the rival did, less what an equal seems to.

    Part of any player's shortfall is our own misjudgement of good moves. If the stand-in copied that part as noise, it
    would lose for real what the rival did not.
    """
    shortfalls = moves.features[:, SHORTFALL]

    def excess(temperature: float) -> float:
        expected = shortfalls @ moves.chances(weights[np.newaxis] / np.float32(temperature))[:, 0]
        return expected - shortfalls[moves.made].sum() + SLIPS_OF_AN_EQUAL * len(moves.made)

    return optimize.minimize_scalar(lambda each: excess(each) ** 2, bounds=(LOWEST_TEMPERATURE, 1)).x


def fit_tilt(fit: Fit, sides: Iterable[Side]) -> Tilt:
    """`fit` should not have seen these games, or the stand-in will follow it too closely."""
    senses, moves = decisions_of(fit, sides)
    on_senses, on_moves = (
        fit_softmax(decisions, start[np.newaxis], start[np.newaxis], np.ones((1, 1)), STEPS)[0]
        for decisions, start in zip((senses, moves), UNFITTED, strict=True)
    )
    temperature = np.float32(_temperature(moves, on_moves))
    return Tilt(on_senses / temperature, on_moves / temperature)
