"""How well a learner has done so far, in the game's payoffs. The game must have been enumerated."""

from matches.experiments.learners import AnyLearner
from matches.experiments.problem import Problem
from tree_builder.games.exact import action_gaps, policy_value


def value_gap(problem: Problem, player: AnyLearner) -> float:
    assert problem.optimal_value is not None and problem.environment is not None
    return max(problem.optimal_value - policy_value(problem.environment, *player.recommendation()), 0.0)


def regret(problem: Problem, player: AnyLearner) -> float:
    """The regret so far: from the true gaps of the actions played if the tree is solved, and else from payoffs."""
    assert problem.optimal_value is not None
    if problem.solved is None:
        return player.episodes * problem.optimal_value - player.total_payoff
    gaps = action_gaps(problem.solved, player.recommendation()[0])
    return float(gaps @ player.visits[: len(gaps)])
