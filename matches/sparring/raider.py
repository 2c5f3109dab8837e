"""Plays soundly, then suddenly throws a piece at the king by moves that capture nothing and so go unannounced.

A raid starts about every tenth turn and has up to three moves. It aims at a check from outside the king's sense window,
even if that loses the piece.
"""

import chess
import numpy as np

from matches.sparring import tracker
from matches.sparring.tactics import KING_VALUE
from tree_builder.deadline import Deadline
from tree_builder.rules.moves import Move

RAID_CHANCE = 0.15  # on each quiet turn
RAID_TURNS = 3
QUIET_TURNS = 3  # at the start, and after each raid
# In centipawns. During a raid, material counts for a fraction and only the kings keep their worth.
CHECK_BONUS, PREPARATION_BONUS, NOISE = 600, 150, 12
MATERIAL_IN_RAID = 0.25


class Raider(tracker.Tracker):
    vigilance = 0.3

    def handle_game_start(self, color: chess.Color, board: chess.Board, opponent_name: str) -> None:
        super().handle_game_start(color, board, opponent_name)
        self._plan_raid()

    def _plan_raid(self) -> None:
        self._turns_to_raid = QUIET_TURNS + int(self.random.geometric(RAID_CHANCE))

    def pick_move(self, requests: np.ndarray, deadline: Deadline) -> Move:
        outcomes = self.expected_outcomes(requests)
        appeal = outcomes["score"] + NOISE * self.random.random(len(requests))
        self._turns_to_raid -= 1
        if self._turns_to_raid > 0:
            return requests[np.argmax(appeal)]

        attack = CHECK_BONUS * outcomes["hidden_check"] + PREPARATION_BONUS * outcomes["prepares_check"]
        choice = np.argmax(MATERIAL_IN_RAID * appeal + attack - KING_VALUE * outcomes["loses_king"])
        if outcomes["hidden_check"][choice] > 0.5 or self._turns_to_raid <= 1 - RAID_TURNS:
            self._plan_raid()
        return requests[choice]
