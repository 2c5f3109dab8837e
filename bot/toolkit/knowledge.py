"""What one side knows for certain, against which a Tracker checks what it is told."""

from dataclasses import dataclass, field, replace

import chess
import numpy as np
from reconchess.utilities import add_pawn_queen_promotion, move_actions

from bot.toolkit.arguments import SenseResult
from tree_builder.belief.belief import Belief
from tree_builder.belief.observations import played, results_of, to_move_result
from tree_builder.rules.convert import pack_boards
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.senses import agree_with, to_sighting

# Following the opponent's moves from this many boards takes some milliseconds.
MOST_BOARDS_FOLLOWED = 2_000


@dataclass(frozen=True)
class Knowledge:
    """Each observation gives new knowledge, or raises ValueError if it cannot be true. The belief cannot do that: it
    drops unlikely boards, and so takes a contradiction for its own mistake."""

    ours: chess.Board  # our pieces alone, with us to move
    opposing: int  # how many pieces the opponent has
    possible: np.ndarray | None  # BOARD records that are sure to include the true board, while they are few
    seen: dict[chess.Square, chess.Piece | None] = field(default_factory=dict)  # by this turn's sense
    has_won: bool = False  # we have certainly taken the king

    @classmethod
    def at_start(cls, board: chess.Board, color: chess.Color) -> "Knowledge":
        ours = board.transform(lambda mask: mask & board.occupied_co[color])
        ours.turn, ours.ep_square = color, None
        return cls(ours, board.occupied_co[not color].bit_count(), pack_boards([board]))

    def after_opponent_move(self, capture: chess.Square | None) -> "Knowledge":
        ours, possible = self.ours.copy(stack=False), self.possible
        if capture is not None:
            if not (lost := ours.remove_piece_at(capture)):
                raise ValueError(f"we have no piece on {chess.square_name(capture)} to lose")
            if lost.piece_type == chess.KING:
                raise ValueError(f"our king stands on {chess.square_name(capture)}, and no turn follows its capture")
        if possible is not None:
            choices = list_choices(possible)
            possible = played(np.repeat(possible, np.diff(choices.offsets)), choices.moves)
            possible = possible[possible["colors"][:, int(ours.turn)] == np.uint64(ours.occupied)]
            if capture is not None and not len(possible):
                raise ValueError(f"no opposing piece can have captured on {chess.square_name(capture)}")
        return Knowledge(ours, self.opposing, possible)

    def after_sense(self, result: SenseResult) -> "Knowledge":
        for square, piece in result:
            own = self.ours.piece_at(square)
            if own != (piece if piece and piece.color == self.ours.turn else None):
                shown = f"the sense shows {piece or 'nothing'} on {chess.square_name(square)}"
                raise ValueError(f"{shown}, where we have {own or 'no piece'}")
        sensed = replace(self, seen=dict(result))
        if not self._could_be_part(sensed._known_board()):
            raise ValueError(
                f"the sense cannot be true of an opponent that has {self.opposing} pieces, with one king among them"
                " and no pawn on the first or last rank"
            )
        if self.possible is None:
            return sensed
        them = not self.ours.turn
        possible = self.possible[agree_with(self.possible, int(them), to_sighting(result, them))]
        if not len(possible):
            raise ValueError("the sense fits none of the boards that the game so far allows")
        return replace(sensed, possible=possible)

    def after_move(self, requested: chess.Move | None, taken: chess.Move | None, capture: int | None) -> "Knowledge":
        if requested and add_pawn_queen_promotion(self.ours, requested) not in move_actions(self.ours):
            raise ValueError(f"{requested} cannot be requested: our pieces are {self.ours.board_fen()}")
        result = to_move_result(requested, taken, capture)
        boards = pack_boards(self._layouts(requested)) if self.possible is None else self.possible
        if result not in results_of(boards, result.requested):
            where = "no capture" if capture is None else f"a capture on {chess.square_name(capture)}"
            raise ValueError(
                f"on no board that the game so far allows does {requested or 'a pass'}"
                f" end as {taken or 'no move'} with {where}"
            )
        ours = self.ours.copy(stack=False)
        if taken:
            ours.push(taken)
            ours.turn, ours.ep_square = self.ours.turn, None
        if capture is None:
            return Knowledge(ours, self.opposing, None)
        kings = boards["pieces"][:, chess.KING - 1]
        victims = boards["colors"][:, int(not ours.turn)] & np.uint64(chess.BB_SQUARES[capture]) != 0
        has_won = bool(np.all(kings[victims] & np.uint64(chess.BB_SQUARES[capture])))
        return Knowledge(ours, self.opposing - 1, None, has_won=has_won)

    def with_boards_of(self, belief: Belief) -> "Knowledge":
        """After our move, takes over the boards of a belief that has played it and has never had to drop any."""
        boards = belief.candidates.boards
        is_whole = belief.complete and boards[0]["turn"] != self.ours.turn
        return replace(self, possible=boards.copy()) if is_whole and len(boards) <= MOST_BOARDS_FOLLOWED else self

    def _known_board(self) -> chess.Board:
        board = self.ours.copy(stack=False)
        for square, piece in self.seen.items():
            if piece and piece.color != board.turn:
                board.set_piece_at(square, piece)
        return board

    def _could_be_part(self, board: chess.Board) -> bool:
        """Whether the opposing pieces on it could be some of those that the opponent has."""
        theirs = board.occupied_co[not board.turn]
        return (
            (theirs & board.kings).bit_count() <= 1
            and (theirs & ~board.kings).bit_count() < self.opposing
            and not board.pawns & chess.BB_BACKRANKS
        )

    def _layouts(self, request: chess.Move | None) -> list[chess.Board]:
        """Partial boards on which a request has every result that it can have, since one unseen piece decides that."""
        known = self._known_board()
        layouts, them = [known], not known.turn
        if request is None:
            return layouts

        def adding(square: chess.Square, piece_type: chess.PieceType) -> chess.Board:
            board = known.copy(stack=False)
            if square not in self.seen and not board.piece_at(square):
                board.set_piece_at(square, chess.Piece(piece_type, them))
            return board

        origin, target = request.from_square, request.to_square
        # Castling on the queen's side can also be blocked beyond its target.
        for square in [*chess.SquareSet.between(origin, target), target, max(target - 1, 0)]:
            layouts += [adding(square, chess.KNIGHT), adding(square, chess.KING)]
        if chess.square_rank(target) == (5 if known.turn else 2) and not known.piece_at(target):
            board = adding(passer := target + (-8 if known.turn else 8), chess.PAWN)
            if board.piece_at(passer) == chess.Piece(chess.PAWN, them):
                board.ep_square = target
                layouts.append(board)
        return list(filter(self._could_be_part, layouts))
