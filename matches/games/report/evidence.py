"""What the loser could know on the turn that decided a game, and what its move came to."""

from collections import Counter
from typing import NamedTuple

import chess
import numpy as np

from bot.records import ChoiceRecord
from bot.settings import Settings
from matches.games.replay.following import follow, opponent_of, weight_of
from matches.games.replay.one_side import side_of
from matches.games.replay.plies import Ply, squares_shown
from matches.games.replay.positions import after_request, checkers, material_lead
from matches.games.replay.reading import RecordedGame
from matches.games.report.decisive import decisive_move
from matches.games.review.analysis import capped
from matches.games.review.verdicts import DEPTH, NODES_PER_BOARD, verdicts
from matches.support.notation import move_name
from tree_builder.belief.candidates import Candidates
from tree_builder.evaluation.search import search_board
from tree_builder.evaluation.searcher import new_searcher
from tree_builder.evaluation.values import to_value
from tree_builder.evaluation.weights import load_network
from tree_builder.rules.convert import pack_boards, unpack_board

BOARDS_DRAWN = 40
TURNS_TO_LOSE_MATERIAL, TURNS_TO_FIND_A_MOVE = 8, 2


class Evidence(NamedTuple):
    """The facts from which a cause is chosen. Values are the loser's, on the true board."""

    turn: int  # from 1
    move: str  # as requested
    reply: str | None  # the opponent's best answer, if the game went on
    value_before: float
    value_after: float
    lasting_fall: float
    value_if_unanswered: float  # had the opponent passed
    truth: float  # the true board's weight in the belief, after the sense
    danger: float  # the weight of the boards on which the move is about as bad as it was
    was_in_check: bool
    left_in_check: bool
    attacker_shown: bool  # a piece that attacks the king after the move had just been sensed, or had captured
    move_found: bool  # it took nothing, and the opponent soon sensed the piece or took it
    material_lost: int  # in pawns, over the next few turns
    choice: ChoiceRecord | None  # from the loser's decision record
    recorded_truth: float | None  # the true board's weight there; 0 if surely dropped, None if it does not tell


class Judge:
    """Values boards for one side, as the review does."""

    def __init__(self, settings: Settings, color: chess.Color) -> None:
        self._searcher = new_searcher(load_network(settings.network))[0]
        self._scale, self._color = settings.value_scale, color

    def value(self, board: chess.Board) -> float:
        value = to_value(search_board(self._searcher, pack_boards([board])[0], DEPTH, NODES_PER_BOARD), self._scale)
        return value if board.turn == self._color else 1 - value


def _belief_on(game: RecordedGame, number: int, settings: Settings) -> Candidates:
    """The mover's belief after the sense of that ply."""
    for turn, sensed, belief in follow(side_of(game.plies, game.plies[number].board.turn), settings):
        if sensed and turn.ply == number:
            return belief.candidates
    raise IndexError(number)


def _danger(belief: Candidates, ply: Ply, judge: Judge, bad: float) -> float:
    """The weight of the boards on which the move leaves a value of at most `bad`, from evenly spaced draws."""
    totals = np.cumsum(belief.weights)
    drawn = Counter(np.searchsorted(totals, totals[-1] * (np.arange(BOARDS_DRAWN) + 0.5) / BOARDS_DRAWN).tolist())
    requested, true_pieces, count = ply.move.requested if ply.move else None, ply.board.board_fen(), 0
    for place, times in drawn.items():
        board = unpack_board(belief.boards[place])
        count += times * (board.board_fen() == true_pieces or judge.value(after_request(board, requested)) <= bad)
    return count / BOARDS_DRAWN


def _material_lost(plies: list[Ply], number: int) -> int:
    """The material, in pawns, lost in the next turns. It is counted after its own moves so that exchanges are over."""
    color = plies[number].board.turn
    before = plies[number - 1].board if number else plies[0].board
    later = plies[number : number + 2 * TURNS_TO_LOSE_MATERIAL + 1 : 2]
    return max(material_lead(before, color) - material_lead(later[-1].board_after(), color), 0)


def _move_found(plies: list[Ply], number: int) -> bool:
    move = plies[number].move
    if not move or not move.taken or move.capture_square is not None:
        return False
    looks = plies[number + 1 : number + 2 * TURNS_TO_FIND_A_MOVE : 2]
    piece, square = plies[number].board_after().piece_at(move.taken.to_square), move.taken.to_square
    return any(
        (square, piece) in look.sense_result or (look.move and look.move.capture_square == square) for look in looks
    )


def _recorded_choice(game: RecordedGame, color: chess.Color, turn: int) -> ChoiceRecord | None:
    is_own = game.record and game.record.color == chess.COLOR_NAMES[color]
    return game.record.turns[turn].move if game.record and is_own and turn < len(game.record.turns) else None


def _recorded_truth(choice: ChoiceRecord, board: chess.Board) -> float | None:
    listed = choice.belief.likeliest
    weight = sum(each.weight for each in listed if each.fen.split()[:1] == [board.board_fen()])
    return weight if weight or len(listed) >= choice.belief.boards else None


def gather(game: RecordedGame, color: chess.Color, settings: Settings, max_boards: int | None) -> Evidence:
    """The evidence on a loser that made at least one move. The belief and the values are those of the review page."""
    plies, judge = game.plies, Judge(settings, color)
    judged = list(verdicts(game, settings))
    values = [verdict.value if color else 1 - verdict.value for verdict in judged]
    own = [number for number in range(not color, len(plies), 2) if plies[number].move]
    place, fall = decisive_move(values[own[0] : own[-1] + 2])
    number = own[place]
    ply, after, choice = plies[number], plies[number].board_after(), _recorded_choice(game, color, place)
    belief = _belief_on(game, number, capped(settings.against(opponent_of(game, color)), len(plies), max_boards))
    return Evidence(
        turn=place + 1,
        move=move_name(ply.board, ply.move.requested if ply.move else None),
        reply=move_name(after, reply) if (reply := judged[number + 1].best_move) else None,
        value_before=values[number],
        value_after=values[number + 1],
        lasting_fall=fall,
        value_if_unanswered=judge.value(after_request(after, None)),
        truth=weight_of(ply.board, belief),
        danger=_danger(belief, ply, judge, values[number + 1] + fall / 2),
        was_in_check=bool(checkers(ply.board, color)),
        left_in_check=bool(checkers(after, color)),
        attacker_shown=bool(checkers(after, color) & squares_shown(plies, number)),
        move_found=_move_found(plies, number),
        material_lost=_material_lost(plies, number),
        choice=choice,
        recorded_truth=_recorded_truth(choice, ply.board) if choice else None,
    )
