"""The last resort when no board fits: moves opposing pieces about until the boards agree with this turn."""

from collections.abc import Callable

import chess
import numpy as np

from tree_builder.belief.candidates import Candidates, most_likely
from tree_builder.belief.observations import MoveResult
from tree_builder.deadline import Deadline
from tree_builder.rules.bitboards import NO_SQUARE, Square
from tree_builder.rules.board import BOARD
from tree_builder.rules.convert import pack_boards, unpack_board, unpack_move
from tree_builder.rules.moves import castling_path
from tree_builder.rules.senses import Sighting

FEWEST_REPAIRS, MOST_REPAIRS = 4, 120
# A square's content that is known to be some opposing piece other than the king.
ANY_PIECE = 0

Facts = dict[Square, chess.PieceType | None]  # the opponent's piece on a square, ANY_PIECE, or None for no piece
Repair = Callable[[chess.Board, np.random.Generator], None]  # changes the board


def _sighting_facts(sighting: Sighting) -> Facts:
    facts: Facts = dict.fromkeys(chess.scan_forward(int(sighting.window)))
    for piece_type, mask in zip(chess.PIECE_TYPES, sighting.pieces.tolist(), strict=True):
        facts |= dict.fromkeys(chess.scan_forward(mask), piece_type)
    return facts


def _move_facts(board: chess.Board, result: MoveResult) -> Facts:
    """What the result of our move shows of the board before it."""
    requested, taken = unpack_move(result.requested), unpack_move(result.taken)
    if requested is None:
        return {}
    origin, target = requested.from_square, requested.to_square
    if taken is None:
        if board.piece_type_at(origin) == chess.PAWN and (target - origin) % 8:
            return {target: None}
        return {next(chess.scan_forward(chess.between(origin, target)), target): ANY_PIECE}
    passed = castling_path(origin, target) if board.is_castling(taken) else chess.between(origin, taken.to_square)
    facts: Facts = dict.fromkeys([*chess.scan_forward(int(passed)), taken.to_square])
    if result.capture_square != NO_SQUARE:
        facts[result.capture_square] = ANY_PIECE if result.capture_square == taken.to_square else chess.PAWN
    elif taken.to_square != target:
        facts[target] = ANY_PIECE
    return facts


def _can_stand(piece_type: chess.PieceType, square: Square) -> bool:
    return piece_type != chess.PAWN or not chess.BB_SQUARES[square] & chess.BB_BACKRANKS


def _near(square: Square, others: list[Square], random: np.random.Generator) -> Square:
    odds = np.array([0.5 ** chess.square_distance(square, other) for other in others])
    return others[int(np.searchsorted(odds.cumsum(), random.random() * odds.sum()))]


def _impose(board: chess.Board, opponent: chess.Color, facts: Facts, random: np.random.Generator) -> None:
    """Makes the facts true of a board, keeping the number of opposing pieces, which is always known."""
    loose = {square: piece.piece_type for square, piece in board.piece_map().items() if piece.color == opponent}
    placed: dict[Square, chess.PieceType] = {}
    for square in loose:
        board.remove_piece_at(square)
    wanted = {square: piece_type for square, piece_type in facts.items() if piece_type is not None}
    for square, piece_type in wanted.items():
        if square in loose and piece_type in (loose[square], ANY_PIECE if loose[square] != chess.KING else None):
            placed[square] = loose.pop(square)
    for square in sorted(wanted.keys() - placed.keys(), key=lambda square: -wanted[square]):
        alike = [origin for origin, kind in loose.items() if kind == wanted[square]]
        spare = [origin for origin, kind in loose.items() if kind != chess.KING]
        sources = [origin for origin in alike if origin in facts] or alike or spare or list(loose)
        kind = loose.pop(_near(square, sources, random)) if sources else chess.QUEEN
        placed[square] = wanted[square] or (kind if _can_stand(kind, square) else chess.QUEEN)

    placed |= {square: kind for square, kind in loose.items() if square not in facts}
    for origin in loose.keys() & facts.keys():
        free = [square for square in chess.SquareSet(~board.occupied) if square not in facts and square not in placed]
        placed[_near(origin, [square for square in free if _can_stand(loose[origin], square)], random)] = loose[origin]
    for square, kind in placed.items():
        board.set_piece_at(square, chess.Piece(kind, opponent))
    board.ep_square = None


def force_capture(captured: Square, board: chess.Board, random: np.random.Generator) -> None:
    """Has the opponent capture on a square that it may not be able to reach."""
    board.remove_piece_at(captured)
    _impose(board, board.turn, {captured: ANY_PIECE}, random)
    board.turn = not board.turn


def force_sighting(sighting: Sighting, board: chess.Board, random: np.random.Generator) -> None:
    _impose(board, not board.turn, _sighting_facts(sighting), random)


def force_move(sighting: Sighting, result: MoveResult, board: chess.Board, random: np.random.Generator) -> None:
    """Makes our move give its result without contradicting the sense before it, and plays it."""
    facts = _sighting_facts(sighting)
    for square, kind in _move_facts(board, result).items():
        if kind != ANY_PIECE or not facts.get(square):
            facts[square] = kind
    _impose(board, not board.turn, facts, random)
    move = unpack_move(result.taken) or chess.Move.null()
    if result.capture_square not in (NO_SQUARE, move.to_square):
        board.ep_square = move.to_square
    board.push(move)


def repaired(before: Candidates, repair: Repair, random: np.random.Generator, deadline: Deadline) -> Candidates:
    """Equally weighted boards: the likeliest of `before`, each repaired once or, if they are few, several times."""
    best = most_likely(before, MOST_REPAIRS)
    sources = np.resize(np.argsort(-best.weights), MOST_REPAIRS)
    found: dict[bytes, int] = {}
    for attempt, source in enumerate(sources.tolist()):
        if attempt >= FEWEST_REPAIRS and deadline.passed():
            break
        board = unpack_board(best.boards[source])
        repair(board, random)
        found[pack_boards([board]).tobytes()] = source
    boards = np.frombuffer(b"".join(found), BOARD).copy()
    return Candidates(boards, np.ones(len(boards)), best.types[list(found.values())])
