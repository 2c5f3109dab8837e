"""Confidence widths on returns in [0, 1]. Each is a scale, which grows with time, times `rarity` of a count."""

import math

from bot.learners.episodic.lean import inline

# Stands for the infinite rarity of a count of zero. Being finite, it lets two such policies be ranked by value.
NEVER_ALLOWED = 1e30


@inline
def rarity(count: int) -> float:
    return 1 / math.sqrt(count) if count > 0 else NEVER_ALLOWED


@inline
def tuned_scale(constant: float, delta: float, episodes: int) -> float:
    """The paper's sqrt(C ln(t/δ)), halved because its C is for returns in [−1, 1]."""
    return math.sqrt(constant * math.log(max(episodes, 1) / delta)) / 2


@inline
def proven_scale(delta: float, episodes: int, states: int, actions: int, equal_samples: bool) -> float:
    """The paper's sqrt(8 ln(1/δₜ) / 3), with our schedule δₜ. After t episodes, with S states and N actions known,

        δₜ = δ / (2N(t + 1))^(S + 2),    or for LUCB-T-Uniform    δₜ = δ / ((10N)^(S + 2) (t + 1)²).

    Proof that it is valid. Write Λ = ln(1/δₜ), and β = sqrt(8Λ / 3m) for a policy of count m. Take β ≤ 1: otherwise
    both bounds are trivial, since the lower one starts from min(V̂, 1).

    1. One policy. Name actions by the order of their discovery, and fix a policy's actions and a count nₐ ≥ m for each.
       An episode that ends at a, as one of a's first nₐ samples, adds its return over nₐ to V̂. The episode that
       discovers a state is no sample of it, so these weights are settled before each episode. An episode adds at most
       1/m, and the variances sum to at most 1/m. By Freedman's inequality V̂ exceeds V(π) + β with probability at most
       exp(−3mβ²/8) = δₜ.
    2. The other side, and states not yet found. Let an episode that discovers a state pay 1 to the action above it.
       That estimate is optimistic about the unknown, and exceeds V̂ by at most S/m. A sum of non-negative terms falls
       short by more than sqrt(2Λ/m) with probability at most δₜ. As Λ ≥ 2.8 S, the two together are at most β. So V̂ +
       β bounds every policy that agrees with π on the known states.
    3. The leader's own unknown states. The same argument on discoveries alone bounds their probability by (S + Λ) /
       0.63m ≤ β². A policy could differ from the leader only there, so stopping also needs β² < ε.
    4. The union. A known state is either outside the policy or has one of N actions and t counts, which makes at most
       (N(t + 1))^S cases, each with three ways to fail. Summed over all t, N and S, that is at most 3 · 0.65 · 1.65 ·
       δ/4 < δ. LUCB-T-Uniform has one count for the whole policy, so (N + 1)^S cases for each m ≤ t.

    Nothing here depends on which policies were played, so LUCB-T-Wide has the same guarantee when it stops.
    """
    if equal_samples:
        union = (states + 2) * math.log(10 * actions) + 2 * math.log(episodes + 1)
    else:
        union = (states + 2) * math.log(2 * actions * (episodes + 1))
    return math.sqrt(8 * (union - math.log(delta)) / 3)
