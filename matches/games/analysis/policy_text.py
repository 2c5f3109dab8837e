"""A policy as an indented tree, with its challenger and the number of policies."""

import math
from collections.abc import Iterator

import chess

from bot.decision import OUTCOMES_LISTED
from bot.policy import Explanation, LaterPolicy, Outcome, Policy
from matches.games.analysis.names import option_name

LATER_LISTED = 2
LARGEST_WRITTEN_OUT = 6  # as a power of ten


def _percent(chance: float) -> str:
    return f"{chance:4.0%}" if chance >= 0.005 else " <1%"


def _news(later: LaterPolicy, outcome: Outcome) -> str:
    board = chess.Board(outcome.fen)
    result = "fails" if later.taken == "pass" else f"becomes {option_name([board], later.taken)}"
    parts = [] if later.taken == outcome.move else [f"it {result}"]
    parts += [f"it captures on {later.capture}"] if later.capture else []
    return ", ".join([*parts, f"we lose a piece on {later.lost}" if later.lost else "we lose nothing"])


def _outcome_lines(policy: Policy, listed: int, indent: str) -> Iterator[str]:
    for outcome in policy.outcomes[:listed]:
        seen = " ".join(f"{symbol.upper()}{square}" for square, symbol in outcome.seen.items()) or "no piece"
        move = option_name([chess.Board(outcome.fen)], outcome.move)
        sight = f"{_percent(outcome.chance)} sees {seen}:" if policy.sense else "    "
        yield f"{indent}{sight} {move}, value {outcome.value:.3f}"
        for later in outcome.next[:LATER_LISTED]:
            yield f"{indent}     {_percent(later.chance)} {_news(later, outcome)}: sense {later.sense}"
            yield from _outcome_lines(later, LATER_LISTED, indent + " " * 10)
    if rest := policy.outcomes[listed:]:
        yield f"{indent}{_percent(sum(each.chance for each in rest))} sees something else ({len(rest)} more)"


def _count(log10: float) -> str:
    return f"{10**log10:,.0f}" if log10 < LARGEST_WRITTEN_OUT else f"10^{log10:.1f}"


def policy_lines(explanation: Explanation) -> Iterator[str]:
    policy, challenger, policies = explanation.policy, explanation.challenger, explanation.log10_policies
    yield f"The policy: sense {policy.sense}." if policy.sense else "The policy:"
    yield from _outcome_lines(policy, OUTCOMES_LISTED, "  ")
    if challenger:
        differs = "moves otherwise" if challenger.sense == policy.sense else f"senses {challenger.sense}"
        yield f"The challenger may be up to {max(challenger.advantage, 0):.3f} better. It {differs}:"
        yield from _outcome_lines(challenger, LATER_LISTED, "  ")
    share = explanation.informed_share
    informed = (
        f" A rollout informed {_count(policies + math.log10(share))} of them on average, or {share:.1%}."
        if share
        else ""
    )
    yield f"The tree has {_count(policies)} policies.{informed}"
