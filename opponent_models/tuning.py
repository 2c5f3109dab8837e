"""The parameters of the opponent model that `barreleye fit` does not set."""

from tree_builder.tuning import Group, number


class ModelTuning(Group):
    type_memory: float = number(0.97, 0, 1, "The chance that a player keeps its type from one move to the next.")
    deep_feature_depth: int = number(3, 0, 5, "Of the search that describes their replies on the likeliest board.")

    # The size of their solved turn.
    own_belief_size: int = number(12, 1, 48, "The other boards that they expect us to hold possible.", log=True)
    opponent_belief_size: int = number(8, 0, 48, "The false placements of our pieces that they hold possible.")
    believed_boards: int = number(4, 0, 12, "Of those, the likeliest on which their move is judged too.")
    boards_after_quiet_move: int = number(24, 6, 200, "The boards drawn for their table after a quiet move.", log=True)
    boards_after_capture: int = number(6, 1, 48, "The boards drawn for their table after a capture.", log=True)

    # The plan of the side that answers.
    expected_random_share: float = number(0.1, 0.01, 0.5, "The share of random moves that it expects.", log=True)
    reply_temperature: float = number(0.01, 0.002, 0.06, "Of the softmax by which it replies.", log=True)
    planner_sense_temperature: float = number(0.007, 0.001, 0.02, "Of the softmax by which a planner senses.", log=True)
    planner_information_value: float = number(0.02, 0, 0.06, "What a bit is worth to a planner.")

    # The simple models.
    softmax_largest_mistake: float = number(
        6.0, 2, 15, "In temperatures: a blind player makes huge mistakes about as often as ones of this size."
    )
    attacker_king_odds: float = number(2000.0, 100, 20_000, "The attacker model's odds of taking the king.", log=True)
    attacker_check_odds: float = number(60.0, 5, 500, "Its odds of a check.", log=True)
    attacker_threat_odds: float = number(8.0, 1, 60, "Its odds of a move that threatens a check.", log=True)
    attacker_approach_odds: float = number(2.0, 0.4, 10, "Its odds of a move towards the king.", log=True)
    attacker_idle_odds: float = number(0.4, 0.05, 2, "Its odds of any other move.", log=True)


MODEL_TUNING = ModelTuning()
