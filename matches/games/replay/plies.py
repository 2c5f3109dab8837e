"""Checks that the lists of a history make a legal game, and turns them into plies with their true boards."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import chess
from reconchess.utilities import add_pawn_queen_promotion, capture_square_of_move, move_actions, revise_move

from matches.games.replay.schema import MOST_PLIES, History
from tree_builder.rules.senses import WINDOWS
from tree_builder.rules.start import check_start

SenseResult = list[tuple[int, chess.Piece | None]]


class PlyMove(NamedTuple):
    requested: chess.Move | None
    taken: chess.Move | None
    capture_square: int | None


class Ply(NamedTuple):
    board: chess.Board  # the truth before the move; its `turn` is the player
    sense: int | None
    sense_result: SenseResult
    move: PlyMove | None  # None if the game ended between sense and move

    def board_after(self) -> chess.Board:
        board = self.board.copy()
        if self.move:
            board.push(self.move.taken or chess.Move.null())
            board.clear_stack()
        return board


def starting_board(fen: str) -> chess.Board:
    board = chess.Board(fen)
    board.turn = chess.WHITE
    check_start(board)
    return board


def check_length(plies: int) -> None:
    if plies > MOST_PLIES:
        raise ValueError(f"the game has {plies:,} plies; the limit is {MOST_PLIES:,}")


def window_of(sense: int | None) -> chess.SquareSet:
    return chess.SquareSet(0 if sense is None else int(WINDOWS[sense]))


def squares_shown(plies: Sequence[Ply], number: int) -> chess.SquareSet:
    """Where the mover of that ply has just seen the truth: in its sense, and where it has just lost a piece."""
    previous = plies[number - 1].move if number else None
    lost = [previous.capture_square] if previous and previous.capture_square is not None else []
    return window_of(plies[number].sense) | lost


def check_request(board: chess.Board, requested: chess.Move | None, taken: chess.Move | None) -> None:
    """Checks a request and the move taken, as far as the mover's own pieces can tell. Raises ValueError."""
    # Most moves are plain ones on the true board, which is much sooner seen than all requests are listed.
    unusual = [move for move in (requested, taken) if move and not _is_plain(board, move)]
    permitted = move_actions(board) if unusual else []
    for move in unusual:
        if add_pawn_queen_promotion(board, move) not in permitted:
            raise ValueError(f"{move} is not a permitted move")
    if taken and not (requested and _is_part_of(taken, requested)):
        raise ValueError(f"{taken} cannot have been taken")


def _is_plain(board: chess.Board, move: chess.Move) -> bool:
    return board.is_pseudo_legal(move) and not board.is_castling(move)


def _is_part_of(taken: chess.Move, requested: chess.Move) -> bool:
    path = chess.between(requested.from_square, requested.to_square) | chess.BB_SQUARES[requested.to_square]
    return taken.from_square == requested.from_square and bool(path & chess.BB_SQUARES[taken.to_square])


def _agree(lengths: Iterable[tuple[int, int]], plies: int) -> bool:
    return all(each == ((plies + 1) // 2, plies // 2) for each in lengths)


def count_plies(history: History) -> int:
    """The number of plies. Raises ValueError unless the sides alternate and only the last ply lacks its move."""
    of_moves = (history.requested_moves, history.taken_moves, history.capture_squares, history.fens_before_move)
    sense_lengths = [history.senses.lengths, history.sense_results.lengths]
    move_lengths = [each.lengths for each in (*of_moves, history.fens_after_move) if each]
    plies = sum(history.senses.lengths)
    if not (_agree(sense_lengths, plies) and (_agree(move_lengths, plies) or _agree(move_lengths, plies - 1))):
        raise ValueError("the lists of senses, moves and boards differ in length")
    check_length(plies)
    return plies


def _checked_move(history: History, board: chess.Board, number: int) -> PlyMove:
    color = board.turn
    requested, taken = history.requested_moves.of(color)[number], history.taken_moves.of(color)[number]
    captured, fen = history.capture_squares.of(color)[number], history.fens_before_move.of(color)[number]
    if fen.split()[:1] != [board.board_fen()]:
        raise ValueError("the board on record does not follow from the moves")
    check_request(board, requested, taken)
    if taken and revise_move(board, taken) != taken:
        raise ValueError(f"{taken} cannot have been taken")
    if captured != capture_square_of_move(board, taken or None):
        raise ValueError("the capture square does not fit the move")
    return PlyMove(requested or None, taken or None, captured)


def _checked_ply(history: History, board: chess.Board, number: int) -> Ply:
    """`number` counts the turns of the side to move."""
    if board.kings.bit_count() < 2:
        raise ValueError("the game goes on after its end")
    sense, seen = history.senses.of(board.turn)[number], history.sense_results.of(board.turn)[number]
    if dict(seen) != {square: board.piece_at(square) for square in window_of(sense)} or len(dict(seen)) < len(seen):
        raise ValueError("the sense result does not fit the sense and the board")
    moved = number < len(history.requested_moves.of(board.turn))
    return Ply(board, sense, seen, _checked_move(history, board, number) if moved else None)


def checked_plies(history: History) -> list[Ply]:
    """The plies, or ValueError with the cause. Boards come from the moves, as older FENs omit en passant squares."""
    length, plies = count_plies(history), []
    board = starting_board(next(iter(history.fens_before_move.white), chess.STARTING_FEN))
    for number in range(length):
        try:
            plies.append(_checked_ply(history, board, number // 2))
        except ValueError as error:
            raise ValueError(f"ply {number + 1}: {error}") from None
        board = plies[-1].board_after()
    standing = [color for color in chess.COLORS if board.king(color) is not None]
    if history.win_reason == "KING_CAPTURE" and standing != [history.winner_color]:
        raise ValueError("the result is the capture of a king that the moves do not take")
    return plies
