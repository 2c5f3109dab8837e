import json

import chess
import pytest

from matches.arena.adjudication import agreed_winner
from matches.arena.folder import FolderError, MatchFolder, claimed_folder
from matches.arena.game import GamePlan, play_game
from matches.arena.hosts import Side, close_hosts
from matches.arena.results import Rules
from matches.games.replay.reading import read_game
from tests.matches.arena.scripted_bots import KNIGHT_RUSH, write_bot


@pytest.mark.parametrize(
    ("chances", "winner"),
    [
        ([0.95, 0.05], chess.WHITE),
        ([0.5, 0.9, 0.1], chess.BLACK),
        ([0.02, 0.99], chess.BLACK),
        ([], None),
        ([0.99], None),
        ([0.95, 0.95], None),
        ([0.05, 0.05], None),
        ([0.95, 0.11], None),
        ([0.95, None], None),
        ([0.95, 0.05, 0.5], None),
    ],
)
def test_both_sides_must_name_the_same_winner(chances, winner):
    assert agreed_winner(chances) is winner


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")

    def play(white, black, adjudicate=True):
        sides = [
            Side(name, write_bot(folder / f"{name}.py", choose_move=code), (("PYTHONDONTWRITEBYTECODE", "1"),))
            for name, code in (("white", white), ("black", black))
        ]
        return play_game(GamePlan(*sides, 1, 2, Rules(turn_limit=4, adjudicate=adjudicate)))

    yield play
    close_hosts()


def test_an_agreed_game_stops_and_is_no_forfeit(play, tmp_path):
    game = play("self.winning_chance = 0.03", "self.winning_chance = numpy.float32(1)")
    assert (game.result.winner, game.result.reason, game.result.forfeit) == ("black", "adjudicated", None)
    (tmp_path / "game.json").write_text(game.history_json)
    read = read_game(tmp_path / "game.json")
    assert (read.winner, read.win_reason, len(read.plies)) == (chess.BLACK, "RESIGN", 2)


@pytest.mark.parametrize("black", ["pass", "self.winning_chance = 'high'", "self.winning_chance = -3"])
def test_a_bot_without_a_chance_is_played_out(play, black):
    game = play("self.winning_chance = 1", black)
    assert (game.result.reason, [ply.chance for ply in game.plies]) == ("turn limit", [1, None] * 4)


def test_a_king_that_is_taken_outranks_what_the_sides_think(play):
    white = f"self.winning_chance = 0 if getattr(self, 'turn', 0) == 2 else 0.5\n{KNIGHT_RUSH}"
    result = play(white, "self.winning_chance = 1").result
    assert (result.winner, result.reason) == ("white", "king capture")


def test_a_game_that_is_played_out_keeps_each_plys_chance_and_processor_time(play):
    work = "end = time.process_time() + 0.02\nwhile time.process_time() < end: pass\nself.winning_chance = 1"
    game = play(work, "time.sleep(0.05); self.winning_chance = 0", adjudicate=False)
    assert [ply.chance for ply in game.plies] == [1, 0] * 4
    assert [ply.processor_seconds >= 0.02 for ply in game.plies] == [True, False] * 4
    spent = sum(ply.processor_seconds for ply in game.plies[::2])
    assert game.result.white.processor_seconds == pytest.approx(spent, abs=1e-3)


def test_a_match_from_before_adjudication_was_played_out(tmp_path):
    (tmp_path / "match.json").write_text(json.dumps({"version": 1, "seed": 0}))
    adjudicated = claimed_folder(MatchFolder(tmp_path), {"seed": 0, "adjudicate": True})
    with pytest.raises(FolderError, match="adjudicate: False there, True here"), adjudicated:
        pass
    with claimed_folder(MatchFolder(tmp_path), {"seed": 0, "adjudicate": False}) as folder:
        assert folder.results() == {}
