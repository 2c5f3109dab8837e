import chess
import pytest
from reconchess import WinReason

from bot import Barreleye
from bot.levels import FULL_STRENGTH, LEVELS
from bot.parts import belief_limits
from bot.settings import Settings, SettingsError, load_settings
from tests.support import SeededRandom, first_move, play
from tree_builder.rules.convert import unpack_move


def test_each_level_has_at_least_the_means_of_the_one_below():
    assert list(LEVELS) == list(range(1, FULL_STRENGTH))
    for lower, higher in zip(LEVELS.values(), list(LEVELS.values())[1:], strict=False):
        assert lower != higher
        assert lower.rollouts <= higher.rollouts and lower.boards <= higher.boards and lower.noise >= higher.noise


def test_a_level_only_ever_lowers_a_budget_or_a_cap():
    assert Settings().work_budget is None
    budgets = [Settings(level=8, rollouts_per_turn=each).work_budget for each in (None, 3, 10_000)]
    assert budgets == [LEVELS[8].rollouts, 3, LEVELS[8].rollouts]
    assert [belief_limits(Settings(level=8, max_boards=each)).boards for each in (7, 10**5)] == [7, LEVELS[8].boards]


def test_a_lower_level_plays_the_same_game_whatever_time_it_is_given():
    def actions(seconds):
        player = Barreleye(Settings(level=6, seed=3, fallback=False, seconds_per_turn=seconds))
        history = play(player, SeededRandom(1), full_turn_limit=8)[2]
        return [(history.sense(turn), history.requested_move(turn)) for turn in history.turns(chess.WHITE)]

    assert actions(1e-6) == actions(30.0)


@pytest.mark.parametrize("seed", range(5))
def test_the_lowest_level_takes_a_king_that_it_knows_of(seed):
    assert str(unpack_move(first_move("4k3/8/8/8/8/8/PPPP1PPP/K3R3 w - -", 5, seed, level=1).action)) == "e1e8"


def test_a_low_level_misses_a_free_pawn_that_full_strength_takes():
    def takes(level):
        moves = (
            first_move("6k1/5ppp/8/3p4/8/2N5/5PPP/6K1 w - -", 5, seed, level=level, whim=0.0).action
            for seed in range(8)
        )
        return [str(unpack_move(move)) for move in moves].count("c3d5")

    assert takes(1) < takes(FULL_STRENGTH) == 8


def test_a_middling_level_beats_a_random_mover():
    player = Barreleye(Settings(level=5, seed=1, fallback=False))
    assert play(player, SeededRandom(1))[:2] == (chess.WHITE, WinReason.KING_CAPTURE)


@pytest.mark.parametrize("level", ["0", "11", "2.5", '"easy"'])
def test_a_level_that_does_not_exist_is_refused(tmp_path, level):
    (tmp_path / "mine.toml").write_text(f"level = {level}")
    with pytest.raises(SettingsError, match="for level"):
        load_settings(tmp_path / "mine.toml")
