import pytest

from bot.budget import LONG_BUDGET, Budget
from bot.planning.effort import worth_spending


def test_a_won_game_spares_only_what_lies_beyond_a_long_budget():
    even, ahead, won = (worth_spending(Budget(100_000), value).rollouts for value in (0.5, 0.8, 0.999))
    assert 100_000 == even > ahead > won == pytest.approx(LONG_BUDGET, abs=1)
    assert worth_spending(Budget(2000), 0.999).rollouts == 2000
