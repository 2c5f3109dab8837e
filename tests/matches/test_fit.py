import json

import chess
import numpy as np
import pytest
from click.testing import CliRunner

from bot import Barreleye
from bot.parts import assemble
from bot.settings import SettingsError, load_settings
from matches.cli import main
from opponent_models.fitted import load_model, move_probabilities
from opponent_models.traits import TRAITS, describe_moves
from tests.support import SeededRandom, play, quick_settings
from tree_builder.rules.convert import pack_boards, unpack_move
from tree_builder.rules.move_lists import list_choices


class KnightLover(SeededRandom):
    def handle_game_start(self, color, board, opponent_name):
        self.chance.random()

    def choose_move(self, move_actions, seconds_left):
        jumps = [move for move in move_actions if chess.BB_KNIGHT_ATTACKS[move.from_square] >> move.to_square & 1]
        return self.chance.choice(jumps or move_actions)


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    for seed in range(20):
        play(KnightLover(seed), SeededRandom(seed), full_turn_limit=12)[2].save(folder / f"{seed}.json")
    return folder


def fit(*arguments):
    return CliRunner().invoke(main, ["fit", *map(str, arguments)])


def test_a_rivals_habit_is_learned_and_the_file_is_named_in_the_settings(games, tmp_path):
    result = fit(games, "--player", " knightlover", "--out", tmp_path / "rival.npz", "--json")
    figures = json.loads(result.stdout)
    assert figures["games"] + len(figures["held_out"]) == 20
    assert figures["held_out_bits"]["fitted"] < figures["held_out_bits"]["shipped"] - 0.5

    (tmp_path / "settings.toml").write_text('opponent_model = "rival.npz"')
    settings = load_settings(tmp_path / "settings.toml")
    boards = pack_boards([chess.Board()])
    choices = list_choices(boards)
    chances = assemble(settings, chess.Board(), chess.BLACK, 0).opponent.joint(boards, choices).sum(axis=1)
    assert unpack_move(choices.moves[np.argmax(chances)]).from_square in (chess.B1, chess.G1)
    bot = Barreleye(quick_settings(opponent_model=settings.opponent_model))
    assert play(KnightLover(), bot, full_turn_limit=3)[2].num_turns() >= 4


def test_a_game_stays_held_out_whatever_joins_it(games, tmp_path):
    def held_out(*paths):
        return set(json.loads(fit(*paths, "--hold-out", 0.5, "--out", tmp_path / "m.npz", "--json").stdout)["held_out"])

    some = [games / f"{seed}.json" for seed in range(10)]
    assert held_out(*some) == held_out(games) & set(map(str, some)) != set()


def test_a_bad_file_is_named_and_the_rest_are_fitted(games, tmp_path):
    (tmp_path / "bad.json").write_text("{")
    result = fit(games, tmp_path / "bad.json", "--out", tmp_path / "model.npz")
    assert result.exit_code == 1
    assert "bad.json: not JSON" in result.stderr
    assert not np.array_equal(load_model(tmp_path / "model.npz").weights, load_model().weights)


def test_an_unknown_player_is_refused_with_the_names_that_exist(games, tmp_path):
    result = fit(games, "--player", "Nobody", "--out", tmp_path / "model.npz")
    assert result.exit_code == 1
    assert "'Nobody'" in result.stderr and "'KnightLover'" in result.stderr
    assert not (tmp_path / "model.npz").exists()


def test_a_model_of_version_1_gives_the_odds_that_it_gave(tmp_path):
    weights = np.random.default_rng(0).normal(size=6706).astype(np.float32)
    np.savez(tmp_path / "old.npz", version=1, weights=weights)
    boards = pack_boards([chess.Board()])
    choices = list_choices(boards)
    traits = describe_moves(boards, choices, np.arange(len(choices.moves)))
    odds = np.exp(weights[traits[:, :26]].sum(axis=1))
    chances = move_probabilities(load_model(tmp_path / "old.npz"), traits, choices.offsets)
    assert chances == pytest.approx(odds / odds.sum(), rel=1e-4)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"version": 3}, "format version 3"),
        ({"version": 2, "weights": np.zeros(TRAITS, np.float32)}, "damaged"),
        ({"version": 1, "weights": np.zeros(3, np.float32)}, "damaged"),
        ({"version": 1, "weights": np.full(6706, np.nan, np.float32)}, "damaged"),
        ({"version": 1}, "damaged"),
    ],
)
def test_an_unusable_model_file_is_refused_by_name(tmp_path, arrays, cause):
    np.savez(tmp_path / "rival.npz", **arrays)
    (tmp_path / "settings.toml").write_text('opponent_model = "rival.npz"')
    with pytest.raises(SettingsError, match=rf"rival\.npz .*{cause}"):
        load_settings(tmp_path / "settings.toml")
