"""What the opponent does: the fitted model, and a few simple ones. The names here are for writing a model."""

from tree_builder.opponent import OpponentModel
from tree_builder.rules.convert import unpack_board, unpack_move

__all__ = ["OpponentModel", "unpack_board", "unpack_move"]
