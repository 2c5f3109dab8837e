import json
import shutil

import chess
import pytest
from click.testing import CliRunner

from bot.settings import Settings
from matches.cli import main
from matches.games.replay.reading import GameFiles
from matches.games.report.played import PlayedSettings
from matches.support.identity import file_digest
from opponent_models.model_file import blank_fit, save_fit
from tests.scripted_games import record_of, saved, saved_match, scripted

RAID = "e2e3 a2/f7f6 d1h5 a2/a7a6 h5e8"


def match_with(folder, settings, **more):
    sides = {"Ada": {"told name": "AdaBot"}, "Bob": {"settings": settings, **more}}
    return saved_match(folder, [scripted(RAID)], sides)


def played(path, **own):
    return PlayedSettings(Settings(**own)).of(GameFiles([path]).games[0], chess.BLACK)


def loss_in(path):
    result = CliRunner().invoke(main, ["report", str(path), "--player", "Bob", "--json"], catch_exceptions=False)
    return json.loads(result.stdout)["lost_games"][0]


def test_the_cause_rests_on_the_settings_that_played(tmp_path):
    usual, capped = (loss_in(match_with(tmp_path / str(cap), f"max_boards = {cap}")) for cap in (5000, 1))
    assert (usual["cause"], capped["cause"], capped["settings"]) == ("unseen check", "true board dropped", "match")


def test_a_side_without_a_settings_file_played_on_the_defaults(tmp_path):
    assert played(match_with(tmp_path, None), max_boards=7) == (Settings(), "match")


def test_the_table_for_the_name_that_it_was_told_applies(tmp_path):
    text = "max_boards = 1\n[opponents.ada]\nmax_boards = 2\n[opponents.adabot]\nmax_boards = 3"
    assert played(match_with(tmp_path, text)).settings.max_boards == 3


def test_a_record_gives_its_own_and_other_games_take_the_users(tmp_path):
    stored = {"max_boards": 9, "book": "gone.book", "a key of another release": 1}
    record = saved(tmp_path / "record", game=scripted(RAID) | record_of("black", 2, settings=stored))
    assert played(record, max_boards=7) == (Settings(max_boards=9), "record")
    assert played(saved(tmp_path / "plain", game=scripted(RAID)), max_boards=7) == (Settings(max_boards=7), "config")


def test_a_model_is_found_beside_the_match_and_known_by_its_digest(tmp_path, capsys):
    save_fit(blank_fit(), model := tmp_path / "ada.npz")
    match = match_with(
        tmp_path / "run", 'opponent_model = "ada.npz"', files={"opponent_model ada.npz": file_digest(model)}
    )
    assert played(match).settings.opponent_model == str(model)
    moved = str(shutil.move(model, tmp_path / "moved.npz"))
    model.write_text("another file")
    assert played(match, opponent_model=moved).settings.opponent_model == moved
    assert "instead" not in capsys.readouterr().err
    assert played(match).settings.opponent_model == "mixture"
    assert "'ada.npz' played, but that file is gone or has changed. Using mixture" in capsys.readouterr().err


def test_code_that_a_game_names_is_not_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "planted.py").write_text("print('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    assert played(match_with(tmp_path / "run", 'opponent_model = "planted:Model"')).settings == Settings()
    printed = capsys.readouterr()
    assert not printed.out and "code is run only if" in printed.err


@pytest.mark.parametrize("text", ["not toml", "opponents = 1", "opponents.adabot = 1"])
def test_another_bots_settings_file_gives_way_to_the_users(tmp_path, text):
    assert played(match_with(tmp_path, text), max_boards=7) == (Settings(max_boards=7), "config")
