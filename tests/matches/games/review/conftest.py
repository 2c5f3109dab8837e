import functools
import json
import random
import uuid

import chess
import pytest
import reconchess
from click.testing import CliRunner
from reconchess.bots.attacker_bot import AttackerBot

from bot import Barreleye
from bot.settings import Settings
from matches.commands.review import command

# Sense and request, ply by ply. White's capture on turn 2 fails, its queen is stopped on f7 on turn 4, and Black
# never looks at that corner.
SCRIPT = ["e7 e2e4", "b2 a7a6", "- e4d5", "e3 -", "b7 d1h5", "b2 h7h6", "b7 h5e8", "b2 a6a5", "e7 f7e8"]


def save_game(script, path):
    game = reconchess.LocalGame()
    game.store_players("Ada", "Bob")
    game.start()
    for sense, request in map(str.split, script):
        game.sense(None if sense == "-" else chess.parse_square(sense))
        game.move(None if request == "-" else chess.Move.from_uci(request))
        game.end_turn()
    if not game.is_over():
        game.resign()
    game.end()
    game.get_game_history().save(path)
    return path


@pytest.fixture(scope="session")
def scripted(tmp_path_factory):
    return save_game(SCRIPT, tmp_path_factory.mktemp("scripted") / "game.json")


@pytest.fixture
def resigned(tmp_path):
    """White's first try at taking en passant comes too soon. After the second, Black resigns."""
    return save_game(["- e2e4", "- a7a6", "- e4e5", "- a6a5", "- e5d6", "- d7d5", "- e5d6"], tmp_path / "game.json")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A decision record of Barreleye as Black."""
    folder = tmp_path_factory.mktemp("records")
    random.seed(0)
    bot = Barreleye(Settings(rollouts_per_turn=40, seed=0, record_dir=folder))
    reconchess.play_local_game(AttackerBot(), bot, reconchess.LocalGame(full_turn_limit=4))
    return next(folder.glob("*.json"))


@pytest.fixture(scope="session")
def two_turns_deep(tmp_path_factory):
    """A decision record whose policies go past their first turn."""
    folder = tmp_path_factory.mktemp("deep-records")
    random.seed(0)
    tuning = {"rollouts_before_expanding": 0, "expansion_cost": 15}
    bot = Barreleye(Settings(rollouts_per_turn=1500, horizon=2, seed=0, record_dir=folder, tuning=tuning))
    reconchess.play_local_game(AttackerBot(), bot, reconchess.LocalGame(full_turn_limit=1))
    return next(folder.glob("*.json"))


@pytest.fixture(scope="session")
def timed_out(recorded, tmp_path_factory):
    """That record, had the last move come too late."""
    record = json.loads(recorded.read_text())["barreleye"] | {"presumed_loss": "timeout"}
    record["turns"][-1]["observed"]["move"] = None
    path = tmp_path_factory.mktemp("timed-out") / "record.json"
    path.write_text(json.dumps({"barreleye": record}))
    return path


@pytest.fixture(scope="session")
def crowded(recorded, tmp_path_factory):
    """That record, with long names and made-up figures in every column."""
    document = json.loads(recorded.read_text()) | {"white_name": "a_long_name_" * 5}
    for turn in document["barreleye"]["turns"]:
        turn["minds"] = {"plans_as_we_do_but_deeper": 0.75, "blind": 0.25}
        turn["move"]["looks"] = {"e6": 0.5, "d7": 0.3, "b2": 0.2}
        for place, option in enumerate(turn["move"]["options"]):
            option.update(unseen=1 / (place + 1), unseen_worth=0.05 - 0.02 * place, rollouts=123_456)
    path = tmp_path_factory.mktemp("crowded") / "record.json"
    path.write_text(json.dumps(document))
    return path


@pytest.fixture
def edited(tmp_path):
    """Copies a game file, with a function applied to its JSON."""

    def copy(path, edit):
        document = json.loads(path.read_text())
        edit(document)
        (tmp_path / "edited.json").write_text(json.dumps(document))
        return tmp_path / "edited.json"

    return copy


@pytest.fixture
def review(tmp_path):
    def run(game, *options, out=tmp_path / "page.html"):
        return CliRunner().invoke(command, [str(game), "--out", str(out), *options], catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def page_of(tmp_path_factory):
    """The address of a game's page, which is written once."""

    @functools.cache
    def address(game, *options):
        out = tmp_path_factory.mktemp("page") / "page.html"
        assert CliRunner().invoke(command, [str(game), "--out", str(out), *options]).exit_code == 0
        return out.as_uri()

    return address


@functools.cache
def tab_of(browser):
    """One page for many tests, since a new one is slow, and what it has logged or asked for beyond its own file."""
    page, troubles = browser.new_page(has_touch=browser.browser_type.name == "chromium"), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: "/page.html?" in request.url or troubles.append(request.url))
    return page, troubles


@pytest.fixture
def show(browser, page_of):
    """Loads a game's page afresh. Any trouble fails the test."""
    page, troubles = tab_of(browser)
    troubles.clear()

    def open_page(game, *options, at="", size=(1440, 1100)):
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.mouse.move(0, 0)
        page.goto(f"{page_of(game, *options)}?{uuid.uuid4()}{at}")
        return page

    yield open_page
    assert not troubles
