"""The parameters of the search and of its values. Margins are in centipawns, and depths in plies."""

from tree_builder.tuning import Group, number


class SearchTuning(Group):
    # Values. The opponent model is fitted to the default curve, so these change only our own tree.
    material_ceiling: float = number(0.9, 0.7, 0.97, "The share of the way to a sure win that material can go.")
    loss_per_ply: float = number(
        0.008, 0.001, 0.03, "The share of that way lost by each ply of a forced win.", log=True
    )

    # Quiescence.
    quiescence_nodes: int = number(2400, 300, 8000, "The quiescence nodes for all the moves of one board.", log=True)
    quiescence_greed: int = number(4, 1, 12, "One move may take this many times an even share of them.")
    delta_margin: int = number(300, 0, 600, "A capture is skipped if twice its material and this fall short.")

    # Pruning.
    reverse_futility_depth: int = number(7, 0, 12, "The greatest depth at which a large lead ends a search.")
    reverse_futility_margin: int = number(65, 25, 200, "The lead that does so, for each ply of depth.")
    null_move_depth: int = number(2, 1, 6, "The least depth at which a pass is tried first.")
    null_move_reduction: int = number(3, 1, 5, "How much less deeply the pass is searched, at least.")
    null_move_depth_divisor: int = number(3, 2, 8, "It is searched a ply less for so many plies of depth.")
    null_move_margin: int = number(160, 60, 400, "And a ply less for each such lead over beta.")
    null_move_most_margins: int = number(3, 0, 6, "The most plies that such a lead takes off.")
    futility_depth: int = number(6, 0, 12, "The greatest depth at which quiet moves are skipped far below alpha.")
    futility_base: int = number(70, 0, 250, "How far below, at a depth of 0.")
    futility_margin: int = number(70, 25, 200, "How much further for each ply of depth.")
    late_moves_base: int = number(4, 1, 12, "The moves that are tried before late quiet ones may be skipped.")
    exchange_depth: int = number(7, 0, 12, "The greatest depth at which a move that loses its exchange is skipped.")
    quiet_exchange_margin: int = number(50, 10, 150, "The loss that skips a quiet move, for each ply of depth.")
    capture_exchange_margin: int = number(100, 30, 250, "The loss that skips a capture, for each ply of depth.")

    # Reductions.
    unguided_depth: int = number(4, 2, 10, "From this depth, a board with no move in the table gets a ply less.")
    reduction_depth: int = number(3, 2, 6, "The least depth at which late moves are reduced.")
    reduction_base: float = number(0.8, 0, 1.6, "A late move's reduction is this, plus the next term.")
    reduction_divisor: float = number(2.3, 1.4, 4, "Divides the product of the logarithms of its depth and place.")
    history_per_ply: int = number(9000, 3000, 30_000, "The history that takes a ply off a reduction.", log=True)

    # Ordering and windows.
    history_bonus: int = number(300, 50, 1000, "What a cutoff adds to a history, for each ply of depth.", log=True)
    largest_history_bonus: int = number(2200, 500, 6000, "The most that it adds.", log=True)
    aspiration_depth: int = number(4, 2, 8, "The least depth that is searched in a narrow window first.")
    aspiration_window: int = number(25, 8, 100, "Half the width of that window.", log=True)


SEARCH_TUNING = SearchTuning()
