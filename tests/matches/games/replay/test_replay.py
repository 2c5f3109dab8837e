import json
import math
import zipfile

import chess
import pytest
from click.testing import CliRunner
from reconchess import GameHistoryEncoder, LocalGame

from matches.cli import main
from matches.games.replay import files, plies
from matches.games.replay.following import Tracking
from matches.games.replay.reading import GameFileError, GameFiles, read_game
from tests.scripted_games import zipped

MOVES = "e2e4 a7a6 e4e5 d7d5 e5d6 0000 f1a6 b7a6"


def scripted_game(moves=MOVES):
    """The JSON document of a game in which every move's target is sensed on the next turn."""
    game, sense = LocalGame(), None
    game.store_players("white bot", "black bot")
    game.start()
    for move in map(chess.Move.from_uci, moves.split()):
        game.sense(sense)
        game.move(move or None)
        game.end_turn()
        sense = move.to_square
    game.resign()
    game.end()
    return json.loads(json.dumps(game.get_game_history(), cls=GameHistoryEncoder))


def replay(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)])


@pytest.fixture
def write(tmp_path):
    def write(document, name="game.json"):
        (tmp_path / name).write_text(document if isinstance(document, str) else json.dumps(document), "utf-8")
        return tmp_path / name

    return write


def test_bits_are_the_mean_surprise_at_the_true_board(write, monkeypatch):
    monkeypatch.setenv("BARRELEYE_CONFIG", str(write('opponent_model = "uniform"', "uniform.toml")))
    document = scripted_game("e2e4 a7a6")
    document["senses"]["false"], document["sense_results"]["false"] = [None], [[]]
    result = replay(write(document), "--json")
    bits = pytest.approx((0 + math.log2(21)) / 2)
    figures = {"games": 1, "sides": 2, "models": {"uniform": 2}, "truth_lost": 0, "bits": bits}
    assert json.loads(result.stdout) == figures | {"unreadable": 0, "copies": 0, "without_history": 0, "skipped": 0}


def test_the_size_cap_of_the_settings_applies(write, monkeypatch):
    monkeypatch.setenv("BARRELEYE_CONFIG", str(write("max_boards = 1", "tiny.toml")))
    document = scripted_game("h2h4 a7a6")
    document["senses"]["false"], document["sense_results"]["false"] = [None], [[]]
    assert json.loads(replay(write(document), "--json").stdout)["truth_lost"] == 1


def without_result(document):
    return {key: value for key, value in document.items() if "name" not in key and "win" not in key}


def without_en_passant(document):
    fens = {
        side: [chess.Board(fen).board_fen() + " w - -" for fen in fens]
        for side, fens in document["fens_before_move"].items()
    }
    return document | {
        "fens_before_move": {side: own[:1] + fens[side][1:] for side, own in document["fens_before_move"].items()}
    }


@pytest.mark.parametrize(
    "form",
    [
        without_result,
        without_en_passant,
        lambda document: {"game_history": document},
        lambda document: document | {"winner_color": None, "win_reason": None},
        lambda document: "\ufeff" + json.dumps(document, indent=2).replace("\n", "\r\n"),
    ],
)
def test_every_form_of_a_game_gives_the_same_plies(write, form):
    clean = read_game(write(scripted_game())).plies
    assert clean[4].move.capture_square == chess.D5
    assert read_game(write(form(scripted_game()))).plies == clean


def test_a_game_may_end_after_a_sense_or_before_any_turn(write):
    document = scripted_game()
    for key in ("requested_moves", "taken_moves", "capture_squares", "fens_before_move", "fens_after_move"):
        document[key]["false"].pop()
    cut, empty = write(document), write(scripted_game(""), "empty.JSON")
    assert read_game(cut).plies[-1].move is None
    assert read_game(empty).plies == []
    assert json.loads(replay(cut.parent, "--json").stdout)["sides"] == 4


def spoiled(key, side, index, value):
    document = scripted_game()
    document[key][side][index] = value
    return document


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("", "not JSON"),
        ("[1]", "expected a JSON object"),
        ({"type": "GameHistory"}, "senses: Field required"),
        pytest.param("[" * 100_000, "nested deeper than the limit", id="deep"),
        (spoiled("senses", "true", 0, 64), "senses.true.0"),
        (spoiled("requested_moves", "true", 0, {"type": "Move", "value": "e2e9"}), "requested_moves.true.0"),
        (spoiled("requested_moves", "true", 0, {"type": "Move", "value": "e2h8"}), "ply 1: e2h8 is not a permitted"),
        (spoiled("fens_before_move", "true", 1, chess.STARTING_FEN), "ply 3: the board on record does not follow"),
        (spoiled("capture_squares", "true", 0, 9), "ply 1: the capture square"),
        (spoiled("sense_results", "true", 0, [[0, None]]), "ply 1: the sense result"),
        (spoiled("fens_before_move", "true", 0, "8/8/8/8/8/8/8/K7 w - -"), "starting board is impossible"),
        (scripted_game() | {"taken_moves": {"true": [], "false": []}}, "differ in length"),
        (scripted_game() | {"barreleye": {"version": 4}}, "version 4"),
        (spoiled("senses", "false", 0, chess.B2), "ply 2: the sense result does not fit the sense"),
        (spoiled("requested_moves", "true", 0, {"value": "e2e3"}), "ply 1: e2e4 cannot have been taken"),
        (scripted_game() | {"win_reason": {"value": "KING_CAPTURE"}}, "a king that the moves do not take"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(write, document, cause):
    with pytest.raises(GameFileError, match=rf"game\.json: .*{cause}"):
        read_game(write(document))


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(files.LARGEST_FILE_MB * 2**20 + 1)
    with pytest.raises(GameFileError, match=r"huge\.json: larger than"):
        read_game(tmp_path / "huge.json")


def test_the_other_files_go_on_after_a_bad_one(write):
    bad, good = write("{", "bad.json"), write(scripted_game())
    result = replay(bad, bad.with_name("absent.json"), good, "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout).items() >= {"games": 1, "unreadable": 2, "truth_lost": 0}.items()
    assert "bad.json: not JSON" in result.stderr
    assert "absent.json: No such file" in result.stderr


def test_losses_and_recoveries_are_counted():
    tracking = Tracking()
    tracking.add_side([1, 0, 0, 0.25, 0])
    tracking.add_side([0.5])
    assert (tracking.sides_lost, tracking.losses, tracking.turns_to_recover, tracking.bits) == (1, 2, [2], 1)


@pytest.mark.parametrize("side", ["true", "false"])
@pytest.mark.parametrize("key", [key for key, value in scripted_game().items() if "true" in str(value)[:8]])
def test_any_list_that_is_short_or_long_is_refused(write, key, side):
    for change in (lambda items: items[:-1], lambda items: items + items[-1:]):
        document = scripted_game()
        document[key][side] = change(document[key][side])
        with pytest.raises(GameFileError, match="differ in length"):
            read_game(write(document))


def test_senses_that_stop_before_the_moves_are_refused(write):
    document = scripted_game()
    for key in ("senses", "sense_results"):
        document[key] = {side: items[:2] for side, items in document[key].items()}
    with pytest.raises(GameFileError, match="differ in length"):
        read_game(write(document))


def test_a_game_past_the_limit_of_plies_is_refused(write, monkeypatch):
    monkeypatch.setattr(plies, "MOST_PLIES", 7)
    with pytest.raises(GameFileError, match="has 8 plies; the limit is 7"):
        read_game(write(scripted_game()))


FILES = {
    "match.json": json.dumps(scripted_game("e2e4")),
    "run/match.json": '{"version": 1}',
    "run/games/00001.json": json.dumps(scripted_game("e2e4 e7e5")),
    "run/results/00001.json": '{"winner": "white"}',
    "study/study.json": '{"version": 1}',
    "study/match-1/match.json": '{"version": 1}',
    "study/match-1/games/00001.json": json.dumps(scripted_game("e2e4 e7e5 d2d4")),
    "__MACOSX/._match.json": "\0",
    "notes.txt": "",
}


@pytest.mark.parametrize("name", ["all", "all.ZIP"])
def test_the_games_of_runs_are_found_in_folders_and_archives(tmp_path, name):
    zipfile.ZipFile(zipped(tmp_path / "all.ZIP", FILES)).extractall(tmp_path / "all")
    found = GameFiles([tmp_path / name, tmp_path / name / "run"])
    assert {path.relative_to(tmp_path / name).as_posix(): len(game.plies) for path, game in found} == {
        "match.json": 1,
        "run/games/00001.json": 2,
        "study/match-1/games/00001.json": 3,
    }
    assert not any(found.left_out.values())
    assert len(read_game(tmp_path / name / "run/games/00001.json").plies) == 2
    with pytest.raises(GameFileError, match=r"holds 3 games; name one, such as .*match\.json"):
        read_game(tmp_path / name)


def test_bad_archives_and_members_are_named_and_the_rest_go_on(tmp_path, write, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE_MB", 1)
    game = json.dumps(scripted_game("e2e4"))
    mixed = zipped(tmp_path / "mixed.zip", {"bent.json": game, "bomb.json": " " * 2**21, "good.json": game})
    content = mixed.read_bytes()
    mixed.write_bytes(content[:60] + bytes(20) + content[80:])
    result = replay(mixed, write("PK", "cut.zip"), mixed / "absent.json", "--json")
    assert (result.exit_code, json.loads(result.stdout)["games"]) == (1, 1)
    causes = ["bent.json: cannot be unpacked", "bomb.json: larger", "cut.zip: cannot be", "absent.json: there is no"]
    assert all(cause in line for cause, line in zip(causes, result.stderr.splitlines(), strict=True))


class Raising:
    def probabilities(self, boards, choices):
        raise ZeroDivisionError("planted")


class Unmakeable(Raising):
    def __init__(self):
        raise SystemExit("planted")


@pytest.mark.parametrize("model", ["Raising", "Unmakeable"])
@pytest.mark.parametrize("command", ["replay", "review"])
def test_a_failing_opponent_model_is_one_error_and_no_figures(write, monkeypatch, tmp_path, command, model):
    monkeypatch.setenv("BARRELEYE_CONFIG", str(write(f'opponent_model = "{__name__}:{model}"', "mine.toml")))
    others = [write(scripted_game(), "other.json")] if command == "replay" else ["--out", tmp_path / "page.html"]
    result = CliRunner().invoke(main, [command, *map(str, [write(scripted_game()), *others])])
    assert (result.exit_code, result.stdout, result.stderr.count("Traceback")) == (1, "", 1)
    assert f":{model}'" in result.stderr and result.stderr.endswith("planted\n")
    assert not (tmp_path / "page.html").exists()
