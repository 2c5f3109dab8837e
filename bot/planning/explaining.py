"""Reads the learner's policies off a tree, in chess terms."""

from collections.abc import Callable
from typing import NamedTuple

import chess
import numpy as np

from bot.book.history import action_name
from bot.learners.interface import Contender, PolicyLookup
from bot.policy import Challenger, Explanation, LaterPolicy, Outcome, Policy
from tree_builder.mdp.census import census
from tree_builder.mdp.tree import children
from tree_builder.rules.bitboards import NO_SQUARE, Square
from tree_builder.rules.convert import unpack_board
from tree_builder.rules.senses import WINDOWS
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.expansion import News

DIGITS = 4


def _name(square: Square) -> str | None:
    return None if square == NO_SQUARE else chess.square_name(square)


class Reader(NamedTuple):
    """Lists the `listed` likeliest of each set of outcomes. `as_chance` turns a value of the tree into one to show."""

    turn: TurnTree
    listed: int
    as_chance: Callable[[float], float]

    def explain(self, root: int, leader: PolicyLookup, contender: Contender | None) -> Explanation:
        policies, informed = census(self.turn, root)
        return Explanation(
            policy=self._policy(root, leader),
            challenger=contender and self._challenger(root, leader, contender),
            log10_policies=round(policies, DIGITS),
            informed_share=informed,
        )

    def _challenger(self, root: int, leader: PolicyLookup, contender: Contender) -> Challenger | None:
        def differing(state: int) -> tuple[int, float] | None:
            own, other = contender.choices(state), leader(state)
            return own if own and other and (own[0] != other[0] or not len(self.turn.members(state))) else None

        theirs, ours = contender.choices(root), leader(root)
        assert theirs and ours
        (own, _), (other, value) = theirs, ours
        policy = self._policy(root, contender.choices if own != other else differing)
        advantage = round(self.as_chance(value + contender.advantage) - self.as_chance(value), DIGITS)
        return (
            Challenger(sense=policy.sense, outcomes=policy.outcomes, advantage=advantage) if policy.outcomes else None
        )

    def _likeliest(self, action: int, choices: PolicyLookup) -> list[int]:
        states = children(self.turn.tree, action)
        states = states[np.argsort(-self.turn.tree.states["probability"][states], kind="stable")]
        return [state for state in states.tolist() if choices(state)][: self.listed]

    def _chance(self, state: int) -> float:
        return float(f"{self.turn.tree.states[state]['probability']:.{DIGITS}g}")

    def _policy(self, state: int, choices: PolicyLookup) -> Policy:
        if not (choice := choices(state)):
            return Policy(sense=None, outcomes=[])
        if len(self.turn.members(state)):
            return Policy(sense=None, outcomes=[self._outcome(state, NO_SQUARE, choices)])
        sense = int(self.turn.tree.actions[choice[0]]["label"])
        outcomes = [self._outcome(child, sense, choices) for child in self._likeliest(choice[0], choices)]
        return Policy(sense=_name(sense), outcomes=outcomes)

    def _outcome(self, state: int, sense: Square, choices: PolicyLookup) -> Outcome:
        members, choice = self.turn.members(state), choices(state)
        assert choice
        board = unpack_board(self.turn.boards[members["row"][members["probability"].argmax()]])
        window = 0 if sense == NO_SQUARE else int(WINDOWS[sense])
        seen = board.piece_map(mask=window & board.occupied_co[not board.turn])
        return Outcome(
            chance=self._chance(state) if window else 1.0,
            seen={chess.square_name(square): piece.symbol() for square, piece in sorted(seen.items())},
            fen=board.fen(en_passant="fen"),
            move=action_name(self.turn.request(choice[0]), is_sense=False),
            value=round(self.as_chance(choice[1]), DIGITS),
            next=[self._later(child, choices) for child in self._likeliest(choice[0], choices)],
        )

    def _later(self, state: int, choices: PolicyLookup) -> LaterPolicy:
        policy, news = self._policy(state, choices), News.of_label(int(self.turn.tree.states[state]["label"]))
        return LaterPolicy(
            sense=policy.sense,
            outcomes=policy.outcomes,
            chance=self._chance(state),
            taken=action_name(news.taken, is_sense=False),
            capture=_name(news.captured),
            lost=_name(news.lost),
        )
