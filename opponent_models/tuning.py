"""The parameters of the opponent model that `barreleye fit` does not set."""

from tree_builder.tuning import Group, number, switch


class ModelTuning(Group):
    type_memory: float = number(0.97, 0, 1, "The chance that a player keeps its type from one move to the next.")

    # The features of the prior policy.
    deep_feature_depth: int = number(3, 0, 5, "Of the search that describes their replies on the likeliest boards.")
    opening_features: bool = switch("Describe opening moves by the very position in which they are played.")
    last_move_features: bool = switch("Describe moves by how they follow each side's last move.")

    # The size of their solved turn.
    own_belief_size: int = number(12, 1, 48, "The other boards that they expect us to hold possible.", log=True)
    opponent_belief_size: int = number(8, 0, 48, "The false placements of our pieces that they hold possible.")
    believed_boards: int = number(4, 0, 12, "Of those, the likeliest on which their move is judged too.")
    boards_after_quiet_move: int = number(24, 6, 200, "The boards drawn for their table after a quiet move.", log=True)
    boards_after_capture: int = number(6, 1, 48, "The boards drawn for their table after a capture.", log=True)

    # What the side that answers expects. A deceptive mover counts on the expected loss of the reply.
    expected_random_share: float = number(0.1, 0.01, 0.5, "The share of random moves that it expects.", log=True)
    expected_deceptive_share: float = number(0.25, 0, 1, "The share of deceptive moves that a wary player expects.")
    deceptive_prior_power: float = number(0.7, 0.2, 1.2, "A deceptive move's odds are this power of its prior chance.")
    deceptive_temperature: float = number(
        0.033, 0.01, 0.12, "The shortfall in value that divides a deceptive move's odds by e.", log=True
    )

    # Its plan.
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
