import subprocess
import unicodedata
from pathlib import Path

import pytest

from matches.arena import revisions
from matches.arena.hosts import SideError
from matches.arena.sides import load_sides, parse_side
from matches.support.stockfish import StockfishMissingError
from tests.matches.arena.scripted_bots import START_ENGINE, write_bot

SLOW = "end = time.process_time() + 0.15\nwhile time.process_time() < end: pass"
THREAD = "threading.Thread(target=time.sleep, args=(600,)).start()"


def test_a_side_has_a_name_and_settings_however_they_were_saved(tmp_path):
    settings = tmp_path / "my settings.toml"
    settings.write_bytes(b"\xef\xbb\xbfseed = 1\r\n")
    side = parse_side(f"new=random:{settings}")
    assert (side.name, side.source, side.settings_text) == ("new", "reconchess.bots.random_bot", "seed = 1\n")
    assert dict(side.environment)["BARRELEYE_CONFIG"] == str(settings)


@pytest.mark.parametrize("name", ["LaSalle Bot", "Zoë (v2)", "O'Neil & Sons: mk/2", "机器人", "random", "a@b.c #1"])
def test_a_name_may_be_any_text(name):
    side = parse_side(f"{unicodedata.normalize('NFD', name)}=attacker")
    assert (side.name, side.told_name, side.source) == (name, name, "reconchess.bots.attacker_bot")


def test_an_equals_sign_in_a_path_makes_no_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = write_bot(tmp_path / "lr=1/mine.py")
    Path("depth=2.toml").write_text("")
    for text in ("lr=1/mine.py:depth=2.toml", "random:depth=2.toml", "some.module:depth=2.toml"):
        assert (parse_side(text).told_name, parse_side(text).settings_text) == (None, "")
    named = parse_side("my bot=lr=1/mine.py:depth=2.toml")
    assert (named.name, named.source) == ("my bot", source)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ({"handle_game_start": "open('./engine')"}, r"(?s)can start no game.*FileNotFoundError"),
        ({"handle_game_start": "assert arguments[2] == 'nobody'"}, "can start no game"),
        ({"__init__": "self.handle_game_start = lambda color, board: None"}, r"must take \(self, color, board, opp"),
        ({"__init__": "self.choose_move = lambda moves: None"}, "its choose_move must take"),
    ],
)
def test_a_bot_that_can_play_no_game_is_refused(tmp_path, code, message):
    with pytest.raises(SideError, match=message):
        load_sides([write_bot(tmp_path / "mine.py", **code), "random"])


def test_a_bot_that_can_start_some_of_its_games_is_accepted(tmp_path):
    choosy = write_bot(tmp_path / "mine.py", handle_game_start="assert arguments[::2] == (chess.BLACK, 'rival')")
    assert len(load_sides([choosy, "rival=random"])) == 2


@pytest.mark.parametrize(
    ("file", "module", "message"),
    [
        ("bot.py", "import bot.toolkit", r"bot\.py hides Barreleye's package `bot`.*Rename it"),
        ("bot.py", "from bot import Barreleye", "hides Barreleye's package `bot`"),
        ("mine.py", "from bot.toolkit import Tracker", r"bot\.py hides"),
        ("random.py", "", "Python's module `random`.*Rename it"),
    ],
)
def test_a_clash_of_module_names_is_named(tmp_path, file, module, message):
    (tmp_path / "bot.py").write_text("")
    with pytest.raises(SideError, match=message):
        load_sides([write_bot(tmp_path / file, module)])


def test_a_system_without_fork_is_told_so(monkeypatch):
    monkeypatch.delattr("os.fork")
    with pytest.raises(SideError, match="`fork`, which this system lacks"):
        load_sides(["random"])


def test_an_existing_file_is_never_split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = write_bot(tmp_path / "depth=2:fast/mine.py")
    assert parse_side("depth=2:fast/mine.py").source == source


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not of the form"),
        ("missing.py", "no file missing.py"),
        ("random:missing.toml", "no settings file missing.toml"),
        ("random:~nobody-at-all/x.toml", "no settings file ~nobody"),
        ("barreleye@no-such-revision", "no-such-revision"),
        ("randum", "not a file, a module or a built-in bot"),
    ],
)
def test_a_mistyped_side_is_refused(text, message):
    with pytest.raises(SideError, match=message):
        load_sides([text])


def test_a_bot_that_needs_a_missing_stockfish_is_refused(monkeypatch):
    monkeypatch.setenv("STOCKFISH_EXECUTABLE", "/nowhere/stockfish")
    assert parse_side("random").name == "random"
    with pytest.raises(StockfishMissingError):
        parse_side("trout")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ({"module": "import no_such_library"}, "no_such_library"),
        ({"__init__": "open('./engine')"}, r"(?s)Traceback.*FileNotFoundError.*\./engine"),
        ({"__init__": "os._exit(3)"}, "the process ended"),
        ({"module": "class SettingsError(ValueError): pass", "__init__": "raise SettingsError('typo')"}, "py: typo$"),
    ],
)
def test_a_bot_that_cannot_load_is_refused(tmp_path, code, message):
    with pytest.raises(SideError, match=message):
        load_sides([write_bot(tmp_path / "mine.py", **code)])


@pytest.mark.parametrize(
    ("code", "preload"),
    [
        ({}, "module"),
        ({"__init__": SLOW}, "player"),
        ({"__init__": f"{SLOW}\n{START_ENGINE}"}, "module"),
        ({"module": THREAD}, "nothing"),
    ],
)
def test_a_host_preloads_only_what_is_slow_and_survives_a_fork(tmp_path, code, preload):
    assert load_sides([write_bot(tmp_path / "mine.py", **code)])[0].preload == preload


def test_a_change_to_a_helper_module_changes_the_side(tmp_path):
    source = write_bot(tmp_path / "mine.py", module="import my_helper")
    digests = set()
    for text in ("depth = 1", "depth = 20"):
        (tmp_path / "my_helper.py").write_text(text)
        digests.add(load_sides([source])[0].source_digest)
    assert len(digests) == 2


def test_the_engine_and_the_shipped_weights_are_part_of_a_side_that_uses_them(stockfish):
    described = {side.name: side.description()["files"] for side in load_sides(["trout", "raider", "random"])}
    assert (list(described["trout"]), described["random"]) == (["Stockfish"], {})
    assert "network.npz" in described["raider"]


def test_two_installed_bots_are_not_one_side_under_the_same_name():
    first, second = load_sides(["mine=random", "mine=attacker"])
    assert first.source_digest != second.source_digest


def test_a_revision_is_the_code_as_it_was_committed(tmp_path, monkeypatch):
    clone = tmp_path / "clone"
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for version in ("old", "new"):
        write_bot(clone / "bot/__init__.py", module=f"# {version}")
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", version]):
            subprocess.run([*git, *arguments], check=True)
    monkeypatch.setattr(revisions, "PROJECT_ROOT", clone)
    monkeypatch.setattr(revisions.platformdirs, "user_cache_path", lambda: tmp_path / "cache")
    (side,) = load_sides(["barreleye@HEAD~1"])
    assert "# old" in Path(side.source, "__init__.py").read_text()


def test_a_new_version_number_alone_does_not_make_another_bot(tmp_path):
    for package in ("bot", "tree_builder", "opponent_models"):
        (tmp_path / package).mkdir()
    write_bot(tmp_path / "bot/__init__.py")
    digests = []
    for name, version in (("version.py", "1.0"), ("version.py", "1.1"), ("rules.py", "1.1")):
        (tmp_path / "tree_builder" / name).write_text(f"VERSION = {version!r}")
        digests.append(load_sides([str(tmp_path / "bot")])[0].source_digest)
    assert digests[0] == digests[1] != digests[2]
