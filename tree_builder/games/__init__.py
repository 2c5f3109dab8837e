"""Small games for the episodic learners, and their exact solutions."""

from tree_builder.games.game import Game
from tree_builder.games.referee import Referee

__all__ = ["Game", "Referee"]
