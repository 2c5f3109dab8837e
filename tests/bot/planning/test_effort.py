import pytest

from bot.budget import Budget
from bot.planning.effort import worth_spending
from bot.settings import Settings


def test_a_won_game_spares_only_what_lies_beyond_a_long_budget():
    even, ahead, won = (worth_spending(Settings(), Budget(100_000), value).rollouts for value in (0.5, 0.8, 0.999))
    assert 100_000 == even > ahead > won == pytest.approx(Settings().tuning.long_budget, abs=1)
    assert worth_spending(Settings(), Budget(2000), 0.999).rollouts == 2000
