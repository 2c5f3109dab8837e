"""The paper's learners, which know a tree MDP only by sampled episodes.

Each deterministic policy π is a bandit arm, and returns are scaled to [0, 1]. Each action keeps a count of the episodes
whose policy allowed it, reached or not, and n(π) is the least count among π's actions. The bounds on a policy are V̂(π)
± width(n(π)), where the width is one of two:

    tuned   sqrt(C ln(t/δ) / n) on returns in [−1, 1], with C = 0.1, as in the authors' code. V̂ multiplies the
            frequencies of the edges along each path, and an untried action is worth the middle of the range.
    proven  The paper's sqrt(8 ln(1/δₜ) / 3n), with the δₜ that widths.py derives. V̂ is the sum, over π's actions, of
            the returns that ended there divided by the action's count.

LUCB-T-Uniform uses the second kind of estimate with either width, from only the first n(π) samples of each action. The
wide variants are ours: under every observation, their optimistic policy takes that subtree's own action of highest
bound. Finding the arms without a pass over the tree (tournament.py and challenger.py) is ours too, and property tests
compare both arms with a listing of all policies.

In the bot (on_tree.py) they sample the default learner's tree, to the same `horizon`. A work budget there allows at
most three episodes for each rollout, by default.
"""

from bot.learners.episodic.learner import Learner

__all__ = ["Learner"]
