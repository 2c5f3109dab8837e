"""What is done once, before any game and off the clock, for every opponent that the settings name."""

from typing import TYPE_CHECKING

import chess

from bot.book.file import load_book
from bot.chooser import Chooser
from bot.names import folded
from bot.settings import Settings, game_seed
from bot.warm_up import warm_up
from tree_builder.rules.start import check_start

if TYPE_CHECKING:
    from bot.rivals import RivalFile


def rival_file(settings: Settings, opponent_name: str | None) -> "RivalFile | None":
    if not (settings.rivals_dir and folded(opponent_name)):
        return None
    from bot.rivals import RivalFile  # It loads scipy, which no other game needs.

    return RivalFile(settings.rivals_dir, str(opponent_name), settings)


class Preparation:
    """Reads the books, and compiles or loads the kernels."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._seed = settings, game_seed(settings)
        variants = [settings, *map(settings.against, settings.opponents)]
        self._books = {path: load_book(path).states for path in {each.book for each in variants} if path}
        for each in variants:
            warm_up(each.learner, each.horizon)

    def start_game(self, color: chess.Color, board: chess.Board, opponent_name: str | None) -> Chooser:
        """Raises ValueError for a board from which no game can start."""
        check_start(board)
        settings = self._settings.against(opponent_name)
        seed = self._seed if settings.seed is None else settings.seed
        book, rival = self._books[settings.book] if settings.book else {}, rival_file(settings, opponent_name)
        return Chooser(settings, board, color, seed, book, rival.fit() if rival else None)
