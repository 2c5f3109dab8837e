"""The parameters of the opponent model that `barreleye fit` does not set."""

from tree_builder.tuning import Group, number, switch


class ModelTuning(Group):
    # The mixture of move models. Priors are counted in moves, so the evidence of a few turns outweighs them.
    fitted_prior: float = number(2.9, 0.5, 15, "The prior of the fitted and deceptive models together.", log=True)
    uniform_prior: float = number(0.5, 0, 2, "The prior of the uniform model, in moves.")
    attacker_prior: float = number(0.5, 0, 2, "The prior of the attacker model, in moves.")
    passive_prior: float = number(0.1, 0, 1, "The prior of the passive model, in moves.")
    deceptive_share: float = number(0.5, 0, 0.9, "The part of `fitted_prior` that goes to the deceptive model.")
    mixture_learning_rate: float = number(1.0, 0, 3, "How many times a move counts as evidence for a move model.")

    # The features of the fitted move model.
    deep_features: bool = switch("On the likeliest boards, describe replies by a search and by their solved turn.")
    deep_feature_depth: int = number(3, 1, 5, "The depth of that search.")
    opening_features: bool = switch("Describe opening moves by the very position in which they are played.")
    last_move_features: bool = switch("Describe moves by how they follow each side's last move.")

    # The deceptive model. Its numbers are fitted to Barreleye's own moves.
    solve_their_tricks: bool = switch("Work out what each of their moves would win unseen against our belief.")
    deceptive_optimism: float = number(2.0, 0.5, 5, "They expect this many times the usual loss of a reply.", log=True)
    deceptive_prior_power: float = number(0.7, 0.2, 1.2, "A move's odds are this power of its prior chance.")
    deceptive_temperature: float = number(
        0.033, 0.01, 0.12, "The shortfall in value that divides a move's odds by e.", log=True
    )
    deceptive_largest_shortfall: float = number(0.2, 0.05, 0.6, "No shortfall counts for more.", log=True)
    own_deceptive_share: float = number(0.5, 0, 1, "How often our later turns are taken to prefer unseen moves.")

    # Their solved turn.
    solved_boards: int = number(6, 1, 13, "The most boards of ours on which their turn is solved before we sense.")
    least_solved_weight: float = number(0.04, 0.005, 0.3, "Only the likeliest board may weigh less.", log=True)
    own_belief_size: int = number(12, 1, 48, "The other boards that they expect us to hold possible.", log=True)
    opponent_belief_size: int = number(12, 0, 48, "The false placements of our pieces that they hold possible.")
    expected_random_share: float = number(0.1, 0.01, 0.5, "The share of random moves that a side expects.", log=True)
    boards_after_quiet_move: int = number(48, 6, 200, "The boards drawn for their tree after a quiet move.", log=True)
    boards_after_capture: int = number(6, 1, 48, "The boards drawn for their tree after a capture.", log=True)
    reply_temperature: float = number(0.01, 0.002, 0.06, "Of the softmax by which they reply.", log=True)
    trusting_danger_share: float = number(0.09, 0, 0.4, "The `danger_share` of an opponent that trusts its belief.")
    cautious_opponent: bool = switch("Solve their turn also for an opponent that distrusts its belief.")
    cautious_flattening: float = number(0.25, 0.05, 1, "The `flattening` of that opponent.")
    cautious_danger_share: float = number(0.3, 0, 0.5, "The `danger_share` of that opponent.")

    # Opponent types. Each has a sensing policy, and a trust: how much of each predicted loss is really lost.
    sensing_sharpness: float = number(1.0, 0, 2, "Multiplies the log-odds of every type's senses.")
    fitted_trust: bool = switch("Scale each predicted loss by a type's trust, and do not take their plain mean.")
    trust_after_checks: bool = switch("Trust the predicted losses differently after a check.")
    type_learning_rate: float = number(1.0, 0, 2, "How many times a reply counts as evidence for an opponent type.")
    least_stake: float = number(0.3, 0.05, 0.8, "A smaller threat is mostly noise, and is less evidence.", log=True)
    planner_type_prior: float = number(0.3, 0, 0.55, "The prior share of the type that plans as we do.")
    watchful_type_prior: float = number(0.1, 0, 0.25, "The prior share of the type that sees nearly every trick.")
    careless_type_prior: float = number(0.05, 0, 0.15, "The prior share of the type that senses at random.")
    planner_sense_temperature: float = number(0.004, 0.001, 0.02, "Of the planning types' senses.", log=True)
    planner_information_value: float = number(0.02, 0, 0.06, "What a bit is worth to the planning types.")
    planner_prior_trust: float = number(0.2, 0, 1, "The planning types' trust in the move models' loss.")
    planner_plan_trust: float = number(0.62, 0, 1.2, "The planner type's trust in the loss of its solved turn.")
    watchful_plan_trust: float = number(0.05, 0, 0.5, "The watchful type's trust in the loss of its solved turn.")
    careless_prior_trust: float = number(0.7, 0, 1, "The careless type's trust in the move models' loss.")
    careless_plan_trust: float = number(0.3, 0, 1, "The careless type's trust in the loss of a cautious turn.")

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
