import random

import chess
import psutil
import pytest
import reconchess
from reconchess.bots.random_bot import RandomBot

from matches.sparring import engine
from matches.sparring.oracle import Oracle
from matches.support.stockfish import STOCKFISH_VARIABLE, StockfishMissingError

FREE_QUEEN = "k7/8/8/3q4/8/2N5/7P/K7 w - - 0 1"


def started(fen=chess.STARTING_FEN):
    """The game, the oracle, and a function that lists the processes started since."""
    random.seed(0)
    earlier = set(psutil.Process().children())
    game, oracle = reconchess.LocalGame(), Oracle()
    game.board = chess.Board(fen)
    oracle.handle_game_start(chess.WHITE, game.board.copy(), "opponent")
    game.start()
    return game, oracle, lambda: set(psutil.Process().children()) - earlier


def test_restarts_an_engine_that_was_killed_and_leaves_none_behind(stockfish, caplog):
    game, oracle, engines = started()
    opponent, (first,) = RandomBot(), engines()
    first.kill()
    for player in (oracle, opponent, oracle):
        reconchess.play_turn(game, player)
    (second,) = engines()
    assert second != first
    assert len(caplog.records) == 1
    oracle.handle_game_end(None, None, None)
    assert not engines()


@pytest.mark.parametrize(
    "on_go",
    ["kill -SEGV $$", ":", "echo bestmove a1h8", "echo 'bestmove (none)'"],
    ids=["crashes", "hangs", "moves illegally", "has no move"],
)
def test_plays_sensibly_when_the_engine_always_fails(on_go, tmp_path, monkeypatch, caplog):
    program = tmp_path / "stockfish"
    answer = f"case $word in isready) echo readyok;; go) {on_go};; esac"
    program.write_text(f"#!/bin/sh\nulimit -c 0\nwhile read word rest; do {answer}; done\n")
    program.chmod(0o755)
    monkeypatch.setenv(STOCKFISH_VARIABLE, str(program))
    monkeypatch.setattr(engine, "ANSWER_SECONDS", 0.2)
    game, oracle, engines = started(FREE_QUEEN)
    reconchess.play_turn(game, oracle)
    assert game.board.peek() == chess.Move.from_uci("c3d5")
    assert "playing on" in caplog.text
    assert not engines()


def test_logs_an_error_and_plays_when_the_engine_cannot_start(tmp_path, monkeypatch, caplog):
    program = tmp_path / "stockfish"
    program.write_text("not a program")
    program.chmod(0o755)
    monkeypatch.setenv(STOCKFISH_VARIABLE, str(program))
    game, oracle, _ = started(FREE_QUEEN)
    reconchess.play_turn(game, oracle)
    assert game.board.peek() == chess.Move.from_uci("c3d5")
    assert [record.levelname for record in caplog.records] == ["ERROR"]


def test_needs_stockfish(tmp_path, monkeypatch):
    monkeypatch.setenv(STOCKFISH_VARIABLE, str(tmp_path / "absent"))
    with pytest.raises(StockfishMissingError):
        Oracle()
