"""Turns a game and a turn, or a FEN, into the side whose last turn is to be analysed."""

from typing import NamedTuple

import chess

from matches.games.replay.following import opponent_of
from matches.games.replay.one_side import SeenTurn, Side, side_of
from matches.games.replay.reading import OneSidedGame, RecordedGame
from tree_builder.rules.start import check_start

LONGEST_FEN = 200


class QuestionError(ValueError):
    """There is no such turn or board."""


class Question(NamedTuple):
    side: Side  # with no turn after the one in question
    opponent: str | None
    was_played: bool


def observed_side(game: RecordedGame | OneSidedGame, color: chess.Color) -> Side:
    if isinstance(game, RecordedGame):
        return side_of(game.plies, color)
    if not game.side:
        raise QuestionError("this decision record has version 1 and no history, so it holds no observations")
    if game.side.color != color:
        raise QuestionError(f"this decision record has no history, and holds only {game.record.color}'s observations")
    return game.side


def about_a_game(game: RecordedGame | OneSidedGame, color: chess.Color, turn: int) -> Question:
    side = observed_side(game, color)
    if turn > len(side.turns):
        raise QuestionError(f"there is no turn {turn}: {chess.COLOR_NAMES[color]} had {len(side.turns)}")
    return Question(side._replace(turns=side.turns[:turn]), opponent_of(game, color), True)


def about_a_board(fen: str) -> Question:
    """The first turn of a game that starts there, for the side to move."""
    try:
        if len(fen) > LONGEST_FEN:
            raise ValueError(f"a FEN has at most {LONGEST_FEN} characters")
        board = chess.Board(fen.strip())
        check_start(board)
    except ValueError as error:
        raise QuestionError(str(error)) from None
    return Question(Side(board, board.turn, [SeenTurn(0, None, None, [], None)]), None, False)
