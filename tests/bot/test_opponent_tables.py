import re
from pathlib import Path

import chess
import pytest

from bot import Barreleye
from bot.book.file import Book, Entry, save_book
from bot.settings import Settings, SettingsError, load_settings
from matches.games.replay.following import truth_weights
from matches.games.replay.reading import read_game
from matches.support.user_settings import as_toml
from matches.training.book.explorer import Explorer, Shape
from opponent_models.model_file import blank_fit, save_fit
from tests.support import SeededRandom, play, quick_settings

MANUAL = re.findall(r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/settings.md").read_text(), re.S)
[EXAMPLE] = [text for text in MANUAL if "[opponents.trout]" in text]


@pytest.fixture
def config(tmp_path):
    save_fit(blank_fit(), tmp_path / "trout.npz")
    save_book(Book(recipe={}, states={"white,-": [Entry(action="g7", visits=99)]}), tmp_path / "trout-book.json")
    (tmp_path / "mine.toml").write_text('rollouts_per_turn = 20\nrecord_dir = "records"\n' + EXAMPLE)
    return tmp_path / "mine.toml"


def named(name):
    return type(name, (SeededRandom,), {})()


def test_a_table_applies_to_its_opponent_in_any_letter_case_and_to_no_other(config):
    player = Barreleye(load_settings(config))
    (config.parent / "trout-book.json").unlink()
    for name in ("TROUT", "raider", "Trout"):
        play(player, named(name), full_turn_limit=1)
        record = read_game(next(config.parent.glob(f"records/*-{name}-*"))).record
        is_trout = name != "raider"
        assert (record.turns[0].sense.stop == "book") == is_trout
        assert record.settings["opponent_model"] == (str(config.parent / "trout.npz") if is_trout else "mixture")
        assert (record.settings["seconds_per_turn"], record.settings["opponents"]) == (10, {})


def test_tables_survive_being_written_out_elsewhere(config, tmp_path_factory):
    settings, copy = load_settings(config), tmp_path_factory.mktemp("elsewhere") / "copy.toml"
    copy.write_text(as_toml(settings.model_dump(mode="json", exclude_unset=True)))
    assert load_settings(copy) == settings
    assert settings.against("rival 2.0").model_trust == 0.2 != settings.against(None).model_trust


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[opponents.trout]\nbook = "absent.json"', r"in \[opponents.trout\]: bad value 'absent.json' for book"),
        ('[opponents.trout]\nopponent_model = "mine.npz"', r"in \[opponents.trout\]: .* for opponent_model"),
        ("[opponents.trout]\nhorizon = 4", r"in \[opponents.trout\]: bad value 4 for horizon"),
        ("[opponents.trout]\nbok = 3", r"in \[opponents.trout\]: unknown key 'bok'; the nearest valid name is 'book'"),
        ("[opponents.trout]\nversion = 1", "version cannot be set for one opponent"),
        ("[opponents.trout.opponents.raider]", "opponents cannot be set for one opponent"),
        ("[opponents.trout]\n[opponents.Trout]", "'trout' and 'Trout' are the same opponent"),
        ("[opponents.rival.py]\nseed = 1", r'in quotes, as in \[opponents."rival.py"\]'),
        ("[opponents]\nseed = 1", r"opponents.seed should be a table"),
        ('opponents = ["trout"]', r"opponents should be a table"),
        ("[opponent.trout]", r"unknown table \[opponent\].*under \[opponents.NAME\]"),
    ],
)
def test_a_bad_table_is_refused_by_name_at_the_start(config, text, message):
    config.write_text(text)
    with pytest.raises(SettingsError, match=rf"mine\.toml: .*{message}"):
        load_settings(config)


def test_a_replay_follows_each_side_with_its_opponents_table(tmp_path):
    play(named("Ada"), named("Bob"), full_turn_limit=1)[2].save(tmp_path / "game.json")
    game = read_game(tmp_path)

    def weight(settings):
        return next(truth_weights(game, chess.BLACK, settings))

    uniform = {"opponent_model": "uniform"}
    assert weight(Settings(opponents={"ada": uniform})) == weight(Settings(**uniform)) != weight(Settings())
    assert weight(Settings(opponents={"bob": uniform})) == weight(Settings())


def test_a_books_rollout_takes_a_tables_model_and_writes_no_record(tmp_path):
    settings = quick_settings(opponents={"ada": {"record_dir": tmp_path, "opponent_model": "uniform"}})
    explorer = Explorer(settings, {}, Shape(1, 1, 1), learning=False)
    play(explorer, named("Ada"), full_turn_limit=1)
    assert explorer._chooser.parts.opponent.moves.shares == {"uniform": 1}
    assert not list(tmp_path.iterdir())


def test_a_table_is_found_however_an_accent_is_encoded():
    assert Settings(opponents={"Zo\u00eb": {"max_boards": 7}}).against("ZOE\u0308").max_boards == 7
