"""The parameters by which a turn is planned."""

from tree_builder.tuning import Group, number, switch


class PlannerTuning(Group):
    # Values and risk.
    residual_scale: float = number(1.0, 0, 2, "Multiplies the network's residual, its value for what goes unseen.")
    edge_over_weaker_types: float = number(
        450.0, 0, 800, "The Elo added to `rating_edge` against an opponent that is surely of a weak type."
    )
    exact_endings: bool = switch("Solve an ending of one or two officers against a lone king exactly.")

    # Known rewards.
    information_grows: bool = switch("A bit is worth more in a larger belief, in proportion to that belief's bits.")
    move_noise_decay: float = number(0.7, 0.4, 1, "What each turn leaves of `whim`.")
    least_move_noise: float = number(0.05, 0, 1, "The share of `whim` that lasts all game.")
    progress: bool = switch("Charge a leading side for repeating itself, and for nearing the draw by quiet moves.")
    repetition_cost: float = number(0.05, 0, 0.2, "For each repeat of a request, as a share of our lead.")
    patient_plies: int = number(50, 0, 90, "The plies without a capture or pawn move after which a lead fades.")

    # Effort.
    save_when_winning: bool = switch("Shrink a long budget with the square of what is left to lose.")
    comfortable_value: float = number(0.65, 0.5, 0.95, "The value above which it shrinks.")
    fewest_tree_boards: int = number(24, 6, 100, "The boards that a tree may have on any budget.", log=True)
    usual_requests: int = number(75, 50, 150, "With more requests than this, a tree has fewer boards.")
    crowding_power: float = number(3.0, 1, 5, "The power of that excess by which it has fewer.")
    cost_per_ply: float = number(1.75, 1.3, 2.3, "How many times as much a search counts for each ply more.")
    solving_cost: int = number(40, 10, 160, "What solving their replies on one board counts, in rollouts.", log=True)
    expansion_cost: int = number(60, 15, 240, "What expanding one move counts, in rollouts.", log=True)
    expansion_share: float = number(0.35, 0.05, 0.7, "The most of a budget for expansions.")
    expansion_spread: float = number(0.03, 0.005, 0.3, "How far an expansion may move a value.", log=True)
    least_solving_budget: int = number(
        100, 25, 400, "On a smaller work budget, their turn is not solved before we sense.", log=True
    )

    # The clock.
    turns_to_plan_for: int = number(28, 12, 60, "A turn takes the spare clock divided by this.", log=True)
    increment_share: float = number(0.8, 0.3, 1, "The share of the clock's gain in a turn that a turn may spend.")
    first_turn_seconds: float = number(0.6, 0.1, 5, "The most for the first turn, doubling with each.", log=True)
    belief_time_share: float = number(0.4, 0.2, 0.9, "The most of the time left that a belief's update may take.")
