"""The parameters by which a tree's boards are drawn."""

from tree_builder.tuning import Group, number


class TreeTuning(Group):
    check_oversampling: float = number(
        3.0, 1, 10, "A board with our king in check is drawn as if this much likelier, and weighted back.", log=True
    )
    largest_check_boost: float = number(
        200.0, 10, 5000, "The most by which `danger_share` multiplies the weight of the checks.", log=True
    )
    least_check_share: float = number(0.4, 0, 1, "The part of `danger_share` that even the unlikeliest checks get.")
    check_flattening: float = number(
        0.3, 0, 1, "Checking squares divide `danger_share` by this power of their weights."
    )
    expansion_parents: int = number(12, 2, 48, "The boards of a state on which a move is expanded.", log=True)
    expansion_boards: int = number(48, 12, 400, "The boards of the turn that an expansion adds.", log=True)


TREE_TUNING = TreeTuning()
