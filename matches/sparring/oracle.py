"""The method of JHU/APL's Oracle: sense for checks, and play what Stockfish plays on most of the boards.

Unlike the original, it lets a board vote against a move that loses the king there. If Stockfish crashes, is silent for
two seconds or answers nonsense, it warns and finishes the turn without it. It restarts the engine up to 20 times a
game, while it has 12.5 seconds on the clock.
"""

import contextlib
import logging

import chess
import numpy as np
import reconchess

from matches.sparring import tracker
from matches.sparring.engine import Engine, EngineError
from matches.support.stockfish import find_stockfish
from tree_builder.deadline import Deadline
from tree_builder.rules.convert import pack_move, unpack_board
from tree_builder.rules.moves import Move

logger = logging.getLogger(__name__)

VOTERS = 24
NODES_PER_TURN = 60_000
VETO = 3.0  # a board on which a move loses our king casts this many votes against it
TIE_BREAK = 1e-5  # votes per centipawn of the shallow search
# A start takes a fraction of a second, so on a short clock the engine stays down.
SECONDS_FOR_RESTART = 0.5
RESTARTS_PER_GAME = 20


class Oracle(tracker.Tracker):
    """A board on which the engine fails has no vote. With no vote at all, the shallow search moves."""

    vigilance = 10.0

    def __init__(self) -> None:
        super().__init__()
        self._engine = Engine(find_stockfish())

    def handle_game_start(self, color: chess.Color, board: chess.Board, opponent_name: str) -> None:
        super().handle_game_start(color, board, opponent_name)
        self._restarts = 0
        try:
            self._engine.start()
        except EngineError as error:
            logger.error("%s; playing without it", error)

    def handle_game_end(
        self, winner_color: bool | None, win_reason: reconchess.WinReason | None, game_history: reconchess.GameHistory
    ) -> None:
        self._engine.stop()

    def pick_move(self, requests: np.ndarray, deadline: Deadline) -> Move:
        self._revive_engine(deadline)
        boards, weights = self.sample(VOTERS)
        votes = np.zeros(len(requests))
        for place in np.argsort(-weights):
            if move := self._vote(unpack_board(boards[place]), NODES_PER_TURN // len(boards), deadline):
                votes[requests == pack_move(move)] += weights[place]
        outcomes = self.expected_outcomes(requests)
        return requests[np.argmax(votes - VETO * outcomes["loses_king"] + TIE_BREAK * outcomes["score"])]

    def _revive_engine(self, deadline: Deadline) -> None:
        affordable = deadline.seconds_left() >= SECONDS_FOR_RESTART and self._restarts < RESTARTS_PER_GAME
        if affordable and not self._engine.running:
            self._restarts += 1
            with contextlib.suppress(EngineError):
                self._engine.start(deadline.seconds_left())

    def _vote(self, board: chess.Board, nodes: int, deadline: Deadline) -> chess.Move | None:
        """Stockfish can crash on a king that may be taken, so it is not asked about one."""
        king = chess.msb(board.pieces_mask(chess.KING, not board.turn))
        if regicide := next(board.generate_pseudo_legal_moves(to_mask=chess.BB_SQUARES[king]), None):
            return regicide
        if deadline.passed() or not self._engine.running or not any(board.legal_moves):
            return None
        try:
            # An answer may come after the deadline: the engine is not given up for being a little late.
            return self._engine.best_move(board, nodes, deadline.seconds_left() + SECONDS_FOR_RESTART)
        except EngineError as error:
            logger.warning("%s; playing on", error)
            return None
