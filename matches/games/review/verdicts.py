"""What a player who saw the whole board would make of each ply."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import chess

from bot.settings import Settings
from matches.games.replay.reading import RecordedGame
from tree_builder.evaluation.search import search_board
from tree_builder.evaluation.searcher import new_searcher
from tree_builder.evaluation.values import to_value
from tree_builder.evaluation.weights import load_network
from tree_builder.rules.convert import pack_boards, unpack_move

DEPTH = 10
NODES_PER_BOARD, NODES_PER_GAME = 15_000, 6_000_000


class Verdict(NamedTuple):
    value: float  # for White
    best_move: chess.Move | None


def verdicts_on(boards: Sequence[chess.Board], settings: Settings) -> Iterator[Verdict]:
    searcher, nodes = new_searcher(load_network(settings.network))[0], NODES_PER_GAME // len(boards)
    for board in pack_boards(boards):
        value = to_value(search_board(searcher, board, DEPTH, min(nodes, NODES_PER_BOARD)), settings.value_scale)
        yield Verdict(round(value if board["turn"] else 1 - value, 3), unpack_move(searcher["best_move"]))


def verdicts(game: RecordedGame, settings: Settings) -> Iterator[Verdict]:
    """A verdict on the board before each ply, and one on the board at the end."""
    return verdicts_on([*(ply.board for ply in game.plies), game.plies[-1].board_after()], settings)
