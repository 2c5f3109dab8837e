"""Kuhn and Leduc poker. Each seat antes 1, and seat 0 opens every round of betting."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from tree_builder.games.game import Game
from tree_builder.games.referee import Referee


def kuhn_poker(cards: int) -> Game:
    """One card each and one round with a single bet of 1."""
    return Game(partial(_kuhn, cards=cards), (-2, 2))


def leduc_poker() -> Game:
    """Two cards of each of three ranks, a private card and then a public one. Suits are not told apart."""
    return Game(_leduc, (-13, 13))


def _kuhn(referee: Referee, cards: int) -> float:
    deck = Counter(range(cards))
    hands = [_deal(referee, deck), _deal(referee, deck)]
    stakes = [1, 1]
    if not _bet(referee, hands, stakes, size=1, most_raises=1):
        return _payoff(stakes, stakes)
    return _payoff(stakes, hands)


def _leduc(referee: Referee) -> float:
    deck = Counter(dict.fromkeys(range(3), 2))
    hands = [_deal(referee, deck), _deal(referee, deck)]
    stakes = [1, 1]
    if not _bet(referee, hands, stakes, size=2, most_raises=2):
        return _payoff(stakes, stakes)
    public = _deal(referee, deck)
    if not _bet(referee, [(hand, public) for hand in hands], stakes, size=4, most_raises=2):
        return _payoff(stakes, stakes)
    return _payoff(stakes, [hand + 3 * (hand == public) for hand in hands])


def _deal(referee: Referee, deck: Counter[int]) -> int:
    card = referee.chance(deck)
    deck[card] -= 1
    return card


def _bet(referee: Referee, cards_seen: Sequence[object], stakes: list[int], size: int, most_raises: int) -> bool:
    """Plays a round, adding to `stakes`. False if a seat folds: it is then the one with the lower stake."""
    played: list[str] = []
    while len(played) < 2 or played[-1] != "call":
        seat = len(played) % 2
        actions = ["fold"] * (stakes[0] != stakes[1]) + ["call"] + ["raise"] * (played.count("raise") < most_raises)
        action = referee.choose((cards_seen[seat], *stakes), actions, seat)
        if action == "fold":
            return False
        stakes[seat] = max(stakes) + size * (action == "raise")
        played.append(action)
    return True


def _payoff(stakes: Sequence[int], strengths: Sequence[int]) -> float:
    if strengths[0] == strengths[1]:
        return 0
    return stakes[1] if strengths[0] > strengths[1] else -stakes[0]
