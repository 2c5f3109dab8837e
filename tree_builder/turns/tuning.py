"""The parameters by which a tree's boards are drawn."""

from tree_builder.tuning import Group, number


class TreeTuning(Group):
    check_oversampling: float = number(
        4.0, 1, 20, "A board with our king in check is drawn as if this much likelier, and weighted back.", log=True
    )
    expansion_parents: int = number(12, 2, 48, "The boards of a state on which a move is expanded.", log=True)
    expansion_boards: int = number(48, 12, 400, "The boards of the turn that an expansion adds.", log=True)


TREE_TUNING = TreeTuning()
