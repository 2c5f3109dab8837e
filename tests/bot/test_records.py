import json
import logging
import math
import multiprocessing
import re
from pathlib import Path

import chess
import numpy as np
import psutil
import pytest
from reconchess import GameHistory, LocalGame, play_local_game

from bot import Barreleye
from bot.planning.planner import Planner
from bot.recorder import Recorder
from matches.games.replay.one_side import recorded_side, side_of
from matches.games.replay.reading import read_game
from opponent_models.model_file import shipped_fit
from tests.support import SeededRandom, play, quick_settings
from tree_builder.version import VERSION

RELEASED_RECORD = Path(__file__).parents[1] / "released/4927932/record.json"


def test_a_record_holds_the_history_and_every_decision(tmp_path):
    player = Barreleye(quick_settings(record_dir=tmp_path / "records"))
    _, _, history = play(SeededRandom(), player, seconds_per_player=None, full_turn_limit=4)
    (path,) = (tmp_path / "records").iterdir()
    assert GameHistory.from_file(path) == history

    record = read_game(path).record
    assert (record.version, record.color, record.opponent) == (3, "black", "SeededRandom")
    assert record.release == VERSION
    for turn, decided in zip(history.turns(chess.BLACK), record.turns, strict=True):
        assert decided.sense.options[0].action == chess.square_name(history.sense(turn))
        assert decided.move.options[0].action == str(history.requested_move(turn) or "pass")
        assert decided.move.belief.boards <= decided.sense.belief.boards
        assert decided.move.seconds_left is None
        assert all(option.lower <= option.value <= option.upper for option in decided.move.options)
    first = record.turns[0]
    assert (first.sense.belief.boards, first.sense.stop) == (21, "rollouts")
    assert 2.5 < first.sense.belief.entropy < 4.4
    assert -math.log2(first.sense.belief.likeliest[0].weight) < first.sense.belief.entropy < math.log2(21)
    assert set(first.mixture) == {f"type {number}" for number in range(1, 7)}


class Refusing(LocalGame):
    """Like a server once the game is over, it answers Black's second move with an error."""

    def __init__(self, seconds):
        super().__init__()
        self.seconds, self.moves = seconds, 0

    def get_seconds_left(self):
        return self.seconds

    def is_over(self):
        return False

    def move(self, requested_move):
        self.moves += 1
        if self.moves == 4:
            raise ValueError("400")
        return super().move(requested_move)


def play_until_refused(player, seconds):
    with pytest.raises(ValueError, match="400"):
        play_local_game(SeededRandom(), player, Refusing(seconds))


def test_the_record_is_whole_and_up_to_date_without_any_end(tmp_path):
    player = Barreleye(quick_settings(record_dir=tmp_path))
    play_until_refused(player, 900)
    record, side = read_game(tmp_path)
    assert record.presumed_loss is None
    assert [(bool(turn.move), bool(seen.move)) for turn, seen in zip(record.turns, side.turns, strict=True)] == [
        (True, True),
        (True, False),
    ]


@pytest.mark.parametrize(("seconds", "cause"), [(0, "timeout"), (900, "abandonment")])
def test_a_game_that_breaks_off_in_a_forked_process_is_logged_as_lost(tmp_path, seconds, cause):
    def client():
        global kept
        logging.getLogger("bot").addHandler(logging.FileHandler(tmp_path / "log"))
        kept = Barreleye(quick_settings(record_dir=tmp_path, log_level="info"))
        play_until_refused(kept, seconds)

    Barreleye(quick_settings())
    process = multiprocessing.get_context("fork").Process(target=client)
    process.start()
    process.join()
    (path,) = tmp_path.glob("*.json")
    search = re.search(r"grep '(.+)'", (Path(__file__).parents[2] / "docs/ladder.md").read_text())[1]
    (line,) = (line for line in (tmp_path / "log").read_text().splitlines() if search in line)
    assert cause in line and line.endswith(str(path))
    assert read_game(path).record.presumed_loss == cause


def test_the_observations_on_record_are_those_of_the_history(tmp_path):
    fen = "r3k2r/pppq1ppp/8/3pp3/3PP3/8/PPPQ1PPP/R3K2R w KQkq -"
    play(SeededRandom(), Barreleye(quick_settings(record_dir=tmp_path)), fen, full_turn_limit=12)
    game = read_game(tmp_path)
    told = [
        turn._replace(sense_result=sorted((at, piece if piece and piece.color else None) for at, piece in seen))
        for turn in side_of(game.plies, chess.BLACK).turns
        for seen in [turn.sense_result]
    ]
    assert any(turn.move.capture_square for turn in told)
    assert recorded_side(game.record).turns == told


def test_a_late_turn_costs_no_more_writing_than_an_early_one(tmp_path):
    turn = read_game(RELEASED_RECORD).record.turns[5]
    recorder, written = Recorder(tmp_path, quick_settings(), chess.WHITE, chess.Board(), "them"), []
    for _ in range(100):
        before = psutil.Process().io_counters().write_chars
        recorder.add(turn)
        written.append(psutil.Process().io_counters().write_chars - before)
    assert 0 < written[-1] < 2 * written[2]
    stored = json.loads(recorder.path.read_text())["barreleye"]
    assert stored["turns"] == [turn.model_dump()] * 100


def test_what_goes_unseen_and_the_types_are_recorded(tmp_path, monkeypatch):
    def with_tricks(*arguments, choose=Planner.choose_move):
        decision = choose(*arguments)
        options = [option._replace(unseen=0.25, unseen_worth=np.float32(0.125)) for option in decision.options]
        return decision._replace(options=options, looks={chess.E2: 0.75, chess.G7: 0.25, chess.B2: 1e-9})

    monkeypatch.setattr(Planner, "choose_move", with_tricks)
    play(Barreleye(quick_settings(record_dir=tmp_path)), SeededRandom(), full_turn_limit=1)
    (turn,) = read_game(tmp_path).record.turns
    assert list(turn.mixture.values()) == pytest.approx(shipped_fit().types.priors, abs=0.001)
    assert sum(turn.mixture.values()) == pytest.approx(1, abs=0.001)
    assert turn.move.looks == {"e2": 0.75, "g7": 0.25}
    assert {(option.unseen, option.unseen_worth) for option in turn.move.options} == {(0.25, 0.125)}


def test_a_record_of_version_1_opens_whole():
    stored, game = json.loads(RELEASED_RECORD.read_text())["barreleye"], read_game(RELEASED_RECORD)
    assert (stored["version"], len(stored["turns"]), len(game.plies)) == (1, 26, 51)
    assert game.record.model_dump(exclude_unset=True) == stored


def test_each_game_has_its_own_file_inside_the_folder(tmp_path):
    hostile = type("../../a b/é", (SeededRandom,), {})
    for _ in range(2):
        play(Barreleye(quick_settings(record_dir=tmp_path)), hostile(), full_turn_limit=1)
    assert [read_game(path).record.opponent for path in tmp_path.iterdir()] == ["../../a b/é"] * 2


def test_a_full_disk_costs_one_warning(tmp_path, monkeypatch, caplog):
    def full(path):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("bot.recorder.replacing", full)
    history = play(Barreleye(quick_settings(record_dir=tmp_path)), SeededRandom(), full_turn_limit=3)[2]
    assert history.num_turns() == 6
    assert [(record.levelname, "No space left" in record.message) for record in caplog.records] == [("WARNING", True)]
