"""Follows a game for somebody else's bot, and answers its questions."""

import copy
import functools
import os
from collections.abc import Sequence
from typing import Self

import chess
import numpy as np
from reconchess import GameHistory

from bot.budget import Budget, work_or_time
from bot.chooser import Chooser
from bot.decision import Decision, Option
from bot.driver import Driver
from bot.parts import assemble
from bot.preparation import Preparation
from bot.settings import Settings, load_settings
from bot.toolkit.arguments import (
    as_capture,
    as_color,
    as_history,
    as_move,
    as_sense_result,
    check_limit,
    check_seconds,
    require,
)
from bot.toolkit.drawing import Chances, draw
from bot.toolkit.knowledge import Knowledge
from bot.toolkit.ranking import RankedMove, RankedSense, ranked_moves, ranked_senses
from bot.toolkit.summaries import merged, piece_chances
from tree_builder.belief.candidates import Candidates, most_likely
from tree_builder.deadline import NEVER, Deadline
from tree_builder.rules.convert import unpack_board
from tree_builder.rules.moves import PASS


@functools.cache
def _warm_up_questions() -> None:
    """Compiles or loads the kernels that only a Tracker needs."""
    parts = assemble(Settings(), chess.Board(), chess.WHITE, seed=0)
    piece_chances(parts.belief.candidates.boards, parts.belief.candidates.weights, 0)
    knowledge = Knowledge.at_start(chess.Board(), chess.BLACK)
    knowledge.after_opponent_move(None).after_sense([]).after_move(None, None, None)
    ranked_moves(
        Decision([Option(PASS, 0.5, 0.0, 1.0, 0)], "book", 0),
        Driver(chess.Board(), chess.WHITE, parts.belief, parts.opponent),
    )


class _Game:
    """A game's chooser, what is certain of it, and the answers of this turn, which are worked out once."""

    def __init__(self, chooser: Chooser, knowledge: Knowledge) -> None:
        self.chooser, self.driver, self.knowledge = chooser, chooser.driver, knowledge
        self.moves_first = not self.driver.waiting
        self.start_turn()

    def start_turn(self) -> None:
        self.has_sensed = False
        self.senses: list[RankedSense] | None = None
        self.moves: list[RankedMove] | None = None
        self.spent = 0.0

    def whole_turn(self) -> Budget:
        settings = self.chooser.settings
        return work_or_time(settings.work_budget, Deadline.after(settings.seconds_per_turn))

    def limit(self, seconds: float | None) -> Deadline:
        """A caller's limit, which a work budget ignores."""
        return NEVER if seconds is None or self.chooser.settings.work_budget else Deadline.after(float(seconds))

    def candidates(self) -> Candidates:
        self.chooser.catch_up(self.whole_turn())
        return self.driver.belief.candidates


class Tracker:
    """Barreleye's belief and planner, for one game at a time. Pass on what a reconchess Player is told, or inherit.

    Without `settings` it reads the file that BARRELEYE_CONFIG names. Making one takes seconds, so that no game waits
    for a kernel. A call that is out of turn raises RuntimeError, and a mistyped or impossible argument raises
    ValueError. Neither changes anything.

    It follows the settings' book and their tables for single opponents. It writes no record and adds nothing to
    `rivals_dir`, and an error in planning is raised.

    A ranking is worked out once a turn, and stops early when no rival can be better. Senses may take `sense_share` of
    `seconds_per_turn`, and moves the rest. `rollouts_per_turn` replaces both limits, and with `seed` makes the answers
    repeat. The belief is brought up to date by the first question after an observation, which may take up to 40% of
    the turn.

    An observation is impossible if it contradicts the rules, our own pieces, the number of opposing pieces or this
    turn's sense. While the game so far allows at most 2,000 boards and the belief has dropped none, it must also fit
    one of them. Past that, an observation that fits no board of the belief makes the Tracker rebuild it, as the bot
    does.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        require(isinstance(settings, Settings | None), "settings", "a bot.settings.Settings or None", settings)
        # The names are mangled, since a bot that inherits has attributes of its own.
        self.__preparation = Preparation(settings or load_settings())
        self.__current: _Game | None = None
        _warm_up_questions()

    @classmethod
    def from_game(
        cls, game: GameHistory | str | os.PathLike[str], color: chess.Color, turn: int, settings: Settings | None = None
    ) -> Self:
        """A Tracker just before that side's sense on that turn, counted from 1. It knows only what that side saw."""
        history, color = as_history(game), as_color(color)
        turns = list(history.turns(color))
        require(type(turn) is int and 1 <= turn <= len(turns), "turn", f"a number from 1 to {len(turns)}", turn)
        first, tracker = history.first_turn(), cls(settings)
        start = history.truth_board_before_move(first) if history.has_move(first) else chess.Board()
        tracker.handle_game_start(
            color, start, history.get_black_player_name() if color else history.get_white_player_name()
        )
        for each in turns[:turn]:
            lost = None if each == first else history.capture_square(each.previous)
            tracker.handle_opponent_move_result(lost is not None, lost)
            if each != turns[turn - 1]:
                tracker.handle_sense_result(history.sense_result(each))
                requested, taken, captured = history.move_result(each)
                tracker.handle_move_result(requested, taken, captured is not None, captured)
        return tracker

    def copy(self) -> Self:
        """A Tracker that goes on from here by itself. The two share a searcher, so use one thread at a time."""
        other = copy.copy(self)
        if game := self.__current:
            shared = game.chooser.parts.evaluator, game.chooser.settings, game.chooser.book
            other.__current = copy.deepcopy(game, {id(each): each for each in shared})
        return other

    def handle_game_start(self, color: chess.Color, board: chess.Board, opponent_name: str) -> None:
        color = as_color(color)
        is_standard = isinstance(board, chess.Board) and board.uci_variant == "chess" and not board.chess960
        require(is_standard, "board", "a chess.Board of standard chess", board)
        require(isinstance(opponent_name, str | None), "opponent_name", "a string", opponent_name)
        chooser = self.__preparation.start_game(color, board, opponent_name)
        self.__current = game = _Game(chooser, Knowledge.at_start(board, color))
        if game.moves_first:
            game.driver.opponent_moved(None)

    def handle_opponent_move_result(self, captured_my_piece: bool, capture_square: chess.Square | None) -> None:
        """Before a game's first move, this call may be left out."""
        game = self.__game()
        capture_square = as_capture("captured_my_piece", captured_my_piece, capture_square)
        if game.knowledge.has_won:
            raise RuntimeError("our last move took the king: call handle_game_start for the next game")
        if game.driver.waiting:
            game.knowledge = game.knowledge.after_opponent_move(capture_square)
            game.start_turn()
            game.driver.opponent_moved(capture_square)
        elif not game.moves_first or game.driver.turns or game.has_sensed:
            raise RuntimeError("it is not the opponent's turn: call handle_move_result first")
        elif capture_square is not None:
            raise ValueError("nothing can have been captured before the game's first move")

    def handle_sense_result(self, sense_result: Sequence[tuple[chess.Square, chess.Piece | None]]) -> None:
        game = self.__our_turn()
        if game.has_sensed:
            raise RuntimeError("a turn has one sense, before its move")
        pairs = as_sense_result(sense_result)
        game.knowledge = game.knowledge.after_sense(pairs)
        game.driver.sensed(pairs)
        game.has_sensed = True

    def handle_move_result(
        self,
        requested_move: chess.Move | None,
        taken_move: chess.Move | None,
        captured_opponent_piece: bool,
        capture_square: chess.Square | None,
    ) -> None:
        game = self.__our_turn()
        requested, taken = as_move("requested_move", requested_move), as_move("taken_move", taken_move)
        capture_square = as_capture("captured_opponent_piece", captured_opponent_piece, capture_square)
        knowledge = game.knowledge.after_move(requested, taken, capture_square)
        if not game.has_sensed:
            self.handle_sense_result([])
        game.candidates()
        game.driver.moved(requested, taken, capture_square)
        game.knowledge = knowledge.with_boards_of(game.driver.belief)

    def boards(self, limit: int) -> list[tuple[chess.Board, float]]:
        """The likeliest boards, likeliest first. The weights of all boards, not just of these, sum to 1."""
        check_limit(limit)
        game = self.__game()
        boards, weights, _ = most_likely(merged(game.candidates()) if game.driver.waiting else game.candidates(), limit)
        return [(unpack_board(boards[place]), float(weights[place])) for place in np.argsort(-weights, kind="stable")]

    def chances(self) -> Chances:
        """For every square, the chance of each piece that may stand there. What is missing from 1 is that of none."""
        boards, weights, _ = self.__game().candidates()
        found: Chances = {square: {} for square in chess.SQUARES}
        for color in chess.COLORS:
            chances = piece_chances(boards, weights, int(color))
            for place in np.flatnonzero(chances).tolist():
                found[place % 64][chess.Piece(place // 64 + 1, color)] = min(float(chances[place]), 1.0)
        return found

    def ranked_senses(self, seconds: float | None = None) -> list[RankedSense]:
        """Barreleye's sense, then its closest rivals. `seconds` shortens the time that the settings allow."""
        game = self.__our_turn()
        check_seconds(seconds)
        if game.senses is None:
            if game.has_sensed:
                raise RuntimeError("senses are ranked before handle_sense_result and ranked_moves")
            decision = game.chooser.sense(game.whole_turn(), game.chooser.from_book(), game.limit(seconds))
            game.senses, game.spent = ranked_senses(decision), decision.spent
        return list(game.senses)

    def ranked_moves(self, seconds: float | None = None) -> list[RankedMove]:
        """Barreleye's move after the sense that was made, if any, then its closest rivals."""
        game = self.__our_turn()
        check_seconds(seconds)
        if game.moves is None:
            settings = game.chooser.settings
            share = 1.0 if settings.work_budget or game.senses is None else 1 - settings.sense_share
            budget = game.whole_turn().share(share).within(game.limit(seconds)).less(game.spent)
            if not game.has_sensed:
                self.handle_sense_result([])
            game.moves = ranked_moves(game.chooser.move(budget, game.chooser.from_book()), game.driver)
        return list(game.moves)

    def _repr_svg_(self) -> str | None:
        """For a notebook: the likeliest board, tinted by the chance of an opposing piece."""
        return draw(self.boards(1)[0][0], self.chances(), self.__current.driver.color) if self.__current else None

    def __game(self) -> _Game:
        if not self.__current:
            raise RuntimeError("no game has begun: call handle_game_start first")
        return self.__current

    def __our_turn(self) -> _Game:
        if (game := self.__game()).driver.waiting:
            raise RuntimeError("it is the opponent's turn: call handle_opponent_move_result first")
        return game
