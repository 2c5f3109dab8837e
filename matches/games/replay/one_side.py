"""A game as one side saw it: taken from the plies, or from a decision record that has no history."""

from collections.abc import Sequence
from typing import NamedTuple

import chess

from bot.records import GameRecord, MoveOutcome, Observations
from matches.games.replay.plies import Ply, PlyMove, SenseResult, check_request, starting_board, window_of


class SeenTurn(NamedTuple):
    ply: int  # counts the plies of both sides
    lost: int | None  # the square on which the opponent had just captured
    sense: int | None
    sense_result: SenseResult  # it may lack our own pieces; empty if the game ended before it came
    move: PlyMove | None


class Side(NamedTuple):
    start: chess.Board
    color: chess.Color
    turns: list[SeenTurn]


def side_of(plies: Sequence[Ply], color: chess.Color) -> Side:
    lost = [None, *(ply.move.capture_square if ply.move else None for ply in plies)]
    turns = [
        SeenTurn(number, lost[number], ply.sense, ply.sense_result, ply.move)
        for number, ply in enumerate(plies)
        if ply.board.turn == color
    ]
    return Side(plies[0].board if plies else chess.Board(), color, turns)


def _square(name: str | None) -> int | None:
    return None if name is None else chess.parse_square(name)


def _checked_sense(sense: int | None, seen: dict[str, str], board: chess.Board) -> SenseResult:
    pieces = {chess.parse_square(name): chess.Piece.from_symbol(symbol) for name, symbol in seen.items()}
    for square, piece in pieces.items():
        stranded = piece.piece_type == chess.PAWN and chess.BB_SQUARES[square] & chess.BB_BACKRANKS
        if stranded or piece.color == board.turn or board.piece_at(square) or square not in window_of(sense):
            raise ValueError(f"the sense cannot have shown {piece} on {chess.square_name(square)}")
    return [(square, pieces.get(square)) for square in window_of(sense)]


def _checked_move(outcome: MoveOutcome, board: chess.Board) -> PlyMove:
    requested, taken = (chess.Move.from_uci(uci or "0000") or None for uci in (outcome.requested, outcome.taken))
    check_request(board, requested, taken)
    capture = _square(outcome.capture)
    if capture is not None and not (taken and capture in (taken.to_square, _passed_square(board, taken))):
        raise ValueError("the capture square does not fit the move")
    return PlyMove(requested, taken, capture)


def _passed_square(board: chess.Board, taken: chess.Move) -> int | None:
    """Where the pawn would stand that this move takes en passant."""
    passing = board.piece_type_at(taken.from_square) == chess.PAWN and taken.to_square // 8 == (5 if board.turn else 2)
    return taken.to_square ^ 8 if passing else None


def _checked_turn(ply: int, observed: Observations, own: chess.Board) -> SeenTurn:
    """Checks a turn's observations, and plays the turn on `own`, a board of our pieces with us to move."""
    lost, sense = _square(observed.lost), _square(observed.sense)
    if lost is not None:
        if own.piece_type_at(lost) in (None, chess.KING):
            raise ValueError(f"no piece can have been lost on {observed.lost}")
        own.remove_piece_at(lost)
    seen = [] if observed.seen is None else _checked_sense(sense, observed.seen, own)
    move = _checked_move(observed.move, own) if observed.move else None
    if move and move.taken:
        own.push(move.taken)
        own.push(chess.Move.null())
        own.clear_stack()
    return SeenTurn(ply, lost, sense, seen, move)


def recorded_side(record: GameRecord) -> Side | None:
    """The game as a record's bot saw it, or None for version 1. Raises ValueError for impossible observations."""
    if record.start is None:
        return None
    side = Side(starting_board(record.start), record.color == "white", [])
    own = side.start.transform(lambda squares: squares & side.start.occupied_co[side.color])
    own.turn, own.ep_square = side.color, None
    for number, turn in enumerate(record.turns):
        try:
            if not turn.observed or (side.turns and not side.turns[-1].move):
                raise ValueError("observations are missing")
            side.turns.append(_checked_turn(2 * number + (not side.color), turn.observed, own))
        except ValueError as error:
            raise ValueError(f"turn {number + 1} of the decision record: {error}") from None
    return side
