import json

import chess
import pytest
from click.testing import CliRunner

from bot.settings import Settings
from matches.cli import main
from matches.experiments.benchmarks import belief_speed, chess_match, crowded, regret, search_speed
from matches.experiments.benchmarks.chess_match import TimedSearch
from tree_builder.evaluation.weights import load_network


@pytest.fixture(autouse=True)
def small_benchmarks(monkeypatch):
    monkeypatch.setattr(belief_speed, "COMPARED_BOARDS", 30)
    monkeypatch.setattr(belief_speed, "SCALING_BOARDS", (300, 3000))
    monkeypatch.setattr(search_speed, "POSITIONS", 1)
    monkeypatch.setattr(search_speed, "SIGNATURE_TURNS", 4)
    monkeypatch.setattr(crowded, "TURNS", 1)
    monkeypatch.setattr(chess_match, "LONGEST_GAME", 30)
    monkeypatch.setattr(regret, "FEWEST_BOARDS", 20)
    monkeypatch.setattr(regret, "MOST_BOARDS", 30)


@pytest.mark.usefixtures("stockfish")
def test_json_has_every_figure_and_nothing_else_on_stdout():
    result = CliRunner().invoke(main, ["bench", "--json", "--chess", "2", "--learner", "1", "--scaling"])
    figures = json.loads(result.stdout)
    assert figures.keys() >= {"belief_speedup", "search_vs_stockfish", "learner_loss"}
    assert figures["update_scaling"].keys() == figures["expansion_scaling"].keys() == {"seconds", "time", "memory"}
    assert figures["signature"] == search_speed.signature(Settings())
    results = figures["chess_results"]
    assert sum(results.values()) == 2
    assert figures["chess_score"] == (results["wins"] + results["draws"] / 2) / 2


def test_the_signature_changes_when_play_does():
    assert search_speed.signature(Settings()) != search_speed.signature(Settings(model_trust=0.0))
    assert search_speed.signature(Settings()) == search_speed.signature(Settings(seconds_per_turn=1.0))


def test_the_speedup_is_refused_if_the_boards_differ(monkeypatch):
    plain = belief_speed.plain_expansion
    monkeypatch.setattr(belief_speed, "plain_expansion", lambda boards: plain(boards)[1:])
    with pytest.raises(AssertionError, match="different boards"):
        belief_speed.belief_speedup()


def test_with_every_evaluation_allowed_the_learner_loses_nothing():
    settings = Settings(bound_width=1.0, tolerance=1e-5)
    turn = regret.ExactTurn(next(regret.uncertain_positions(settings)), settings)
    assert turn.learner_loss(settings, 10**6) < 2e-5 < turn.learner_loss(settings, 0)
    assert turn.learner_loss(Settings(learner="ucb-t"), 100) > turn.learner_loss(settings, 100)


def test_the_chess_player_does_not_castle_out_of_check():
    board = chess.Board("4r1k1/ppp2ppp/8/8/8/8/PPP2PPP/3QK2R w K -")
    assert TimedSearch(load_network()).choose(board, []) in board.legal_moves
