"""The parameters of the belief."""

from tree_builder.tuning import Group, number


class BeliefTuning(Group):
    solving_time_share: float = number(0.6, 0.1, 0.9, "The most of the belief's time for solving their turn.")
    modelling_time_share: float = number(0.6, 0.1, 0.9, "The most of an expansion's time for the opponent model.")
    fewest_boards_kept: int = number(2000, 200, 20_000, "However near the deadline is.", log=True)

    # Finding a lost true board again, by a beam search over the last turns.
    retrace_turns: int = number(24, 0, 48, "The most turns that the search goes back.")
    retrace_time_share: float = number(0.7, 0.1, 0.9, "The most of the belief's time for the search.")
    narrow_retrace: int = number(1000, 100, 5000, "The width of the first search, in boards.", log=True)
    wide_retrace: int = number(10_000, 1000, 16_000, "The width of the second, if the first fails.", log=True)
    retrace_senses: int = number(12, 1, 24, "The later senses by which the search ranks a board.")
    retrace_change_rate: float = number(0.04, 0.005, 0.08, "The chance that a move changes a given square.", log=True)
    retrace_flattening: float = number(0.3, 0, 1, "The power of the weights there, since the models went astray.")


BELIEF_TUNING = BeliefTuning()
