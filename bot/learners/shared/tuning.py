"""The parameters of the learners."""

from bot.learners.episodic.learner import DEFAULT_CONSTANT
from tree_builder.tuning import Group, number


class LearnerTuning(Group):
    long_budget: int = number(4000, 1000, 16_000, "The rollouts above which a budget counts as long.", log=True)
    # The widths are tuned on short budgets, and understate how far the deepest searches still move a value.
    widest_bounds: float = number(8.0, 1, 16, "The multiple of the widths at which learning stops.", log=True)

    reply_loss_spread: float = number(0.08, 0.02, 0.3, "How large a reply's loss may be before it is solved.", log=True)

    rollouts_before_expanding: int = number(80, 0, 1000, "Until then, no leader is worth expanding.")

    episodic_width: float = number(DEFAULT_CONSTANT, 0.01, 1, "Scales the bounds of `ucb-t` and `lucb-t`.", log=True)
    episodes_per_rollout: int = number(3, 1, 100, "The most episodes of those for each rollout of a budget.", log=True)

    # Passes over the tree must stay a small cost beside the searches between them.
    smallest_batch: int = number(6, 1, 40, "The least that a batch of searches is worth, in rollouts.", log=True)
    members_per_rollout: int = number(
        2000, 300, 15_000, "A batch grows by a rollout for so many boards in the tree's states.", log=True
    )


LEARNER_TUNING = LearnerTuning()
