import re
import subprocess

import chess
import numpy as np
import pytest
from click.testing import CliRunner

from bot.settings import Settings
from matches.cli import main
from matches.support.stockfish import engine_name
from matches.training.network import shards
from matches.training.network.fitting import fit_network
from matches.training.network.positions import make_positions
from matches.training.network.shard_file import Shard, ShardError, load_shard, save_shard
from matches.training.network.stockfish_network import SEARCH_SCALE, export_network, score_by_network
from matches.training.network.teacher import MATE_SCORE, Teacher, TeacherError, fens
from tests.support import SeededRandom, play
from tree_builder.evaluation.network import HIDDEN, network_score, refresh
from tree_builder.rules.convert import pack_boards, unpack_board, unpack_move


def random_boards(games):
    histories = [play(SeededRandom(seed), SeededRandom(-seed - 1), full_turn_limit=50)[2] for seed in range(games)]
    return [history.truth_board_before_move(turn) for history in histories for turn in history.turns()]


def test_fens_are_those_of_python_chess():
    boards = [*random_boards(2), chess.Board("4k3/8/8/3pP3/8/8/8/4K3 w - d6")]
    assert [fen.decode().split() for fen in fens(pack_boards(boards))] == [
        board.epd(en_passant="xfen").split() for board in boards
    ]


def test_the_teacher_scores_for_the_side_to_move(stockfish):
    boards = map(
        chess.Board, ["6k1/5ppp/8/8/8/8/8/K3R3 w - -", "4R1k1/5ppp/8/8/8/8/8/K7 b - -", "4k3/8/8/8/8/8/8/KQ6 b - -"]
    )
    with Teacher(stockfish, depth=2) as teacher:
        scores, moves = teacher.label(pack_boards(boards))
    assert scores[:2].tolist() == [MATE_SCORE, -MATE_SCORE]
    assert scores[2] < -300
    assert [str(unpack_move(move)) for move in moves[:2]] == ["e1e8", "None"]


def test_positions_are_legal_chess_out_of_check_and_seeded():
    positions = make_positions(700, np.random.default_rng(3))
    assert positions.counts.sum() == len(positions.moves) == 700
    assert positions.counts.min() >= 1
    boards = list(map(unpack_board, positions.after_moves()))
    assert not any(board.is_check() or board.was_into_check() for board in boards)
    assert len({board.epd() for board in boards}) > 650
    assert (make_positions(700, np.random.default_rng(3)).moves == positions.moves).all()
    assert (positions.first(101).after_moves() == positions.after_moves()[:101]).all()


def test_stockfishs_network_scores_here_as_it_does_in_stockfish(stockfish):
    try:
        network = export_network(stockfish)
    except TeacherError as error:
        pytest.skip(str(error))
    positions = make_positions(3000, np.random.default_rng(0))
    score_by_network(network, positions)
    boards = positions.after_moves()[::30]
    questions = b"".join(b"position fen %s\neval\n" % fen for fen in fens(boards))
    printed = subprocess.run([stockfish], input=questions, capture_output=True, check=True).stdout
    for_white = np.array(re.findall(rb"NNUE evaluation +([-+][\d.]+)", printed), float)
    assert positions.scores[::30] / SEARCH_SCALE == pytest.approx(100 * for_white * (2 * boards["turn"] - 1), abs=1.5)


def disguised(stockfish, folder, edit):
    """Stockfish, with what it prints passed through sed."""
    path = folder / "disguised"
    path.write_text(f"#!/bin/sh\n'{stockfish}' | sed -u '{edit}'\n")
    path.chmod(0o755)
    return str(path)


def test_the_network_of_stockfish_15_is_not_taken_for_that_of_15_1(stockfish, tmp_path):
    with pytest.raises(TeacherError, match=r"needs Stockfish 15\.1, and .* is Stockfish 15;"):
        export_network(disguised(stockfish, tmp_path, "s/^id name .*/id name Stockfish 15/"))


def test_notes_between_a_score_and_its_move_are_passed_over(stockfish, tmp_path):
    boards, answers = make_positions(20, np.random.default_rng(0)).after_moves(), []
    for executable in (stockfish, disguised(stockfish, tmp_path, "s/^bestmove/info string a\\ninfo string b\\n&/")):
        with Teacher(executable, depth=2) as teacher:
            answers.append(np.array(teacher.label(boards)))
    assert (answers[0] == answers[1]).all()


def test_the_rounded_network_has_learned_what_it_was_shown():
    positions = make_positions(1500, np.random.default_rng(0))
    packed = positions.after_moves()
    boards = map(unpack_board, packed)
    leads = np.array(
        [80 * (2 * board.occupied_co[board.turn].bit_count() - board.occupied.bit_count()) for board in boards]
    )
    network, *_ = fit_network(positions._replace(scores=leads.astype(np.int16)), 150, np.random.default_rng(0))
    scores, sums = [], np.zeros((2, HIDDEN), np.int16)
    for board in packed:
        for viewer in (0, 1):
            refresh(network[0], board, viewer, sums[viewer])
        scores.append(network_score(network[0], board, sums))
    assert np.abs(scores - leads).mean() < 0.25 * np.abs(leads).mean()


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_POSITIONS", 1000)
    command = ["train", "--out", str(tmp_path), "--epochs", "1", "--workers", "1"]
    return lambda *options: CliRunner().invoke(main, [*command, *options], catch_exceptions=False)


def rewrite(path, **changes):
    with np.load(path) as shard:
        arrays = {name: array for name, array in (dict(shard) | changes).items() if array is not None}
    np.savez(path, **arrays)


def test_shards_of_two_engines_do_not_mix(train, stockfish, tmp_path):
    first = tmp_path / "shard-00000.npz"
    assert train("--positions", "1000").exit_code == 0
    made = load_shard(first)
    assert made.engine == engine_name(stockfish)
    rewrite(first, engine="Stockfish 9")
    assert "was scored by Stockfish 9, and this is Stockfish" in train("--positions", "1100").stderr

    rewrite(first, version=2, engine=None, scores=made.positions.scores * 7 // 8)
    assert train("--positions", "1000").exit_code == 0
    assert "was scored by another engine" in train("--positions", "1100").stderr
    assert train("--positions", "1100", "--force").exit_code == 0
    assert (load_shard(first).positions.scores == made.positions.scores).all()

    rewrite(first, version=2, engine=None)
    assert train("--positions", "1200").exit_code == 0
    assert load_shard(first).engine is None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"moves": None}, "lacks moves"),
        ({"scores": np.zeros(3, np.int16)}, "lacks scores of shape"),
        ({"scores": np.full(40, 0.5)}, "whole numbers"),
        ({"moves": np.full(40, 7 << 12)}, "cannot be played"),
        ({"moves": np.full(40, 9 | 9 << 6)}, "cannot be played"),
        ({"padding": np.zeros(65 << 20, np.uint8)}, "more than the 64 MB"),
        ({"version": 4}, "format version 4"),
    ],
)
def test_a_shard_that_would_mislead_the_fit_is_refused(tmp_path, changes, message):
    save_shard(Shard(make_positions(40, np.random.default_rng(0)), 1, 0, "any"), path := tmp_path / "shard.npz")
    rewrite(path, **changes)
    with pytest.raises(ShardError, match=message):
        load_shard(path)


def test_train_spares_a_file_that_is_no_network(train, tmp_path):
    (tmp_path / "network.npz").write_text("mine")
    assert "is not a network" in train("--positions", "1000").stderr
    assert (tmp_path / "network.npz").read_text() == "mine"


@pytest.mark.usefixtures("stockfish")
def test_train_resumes_and_refuses_other_data(train, tmp_path):
    assert train("--positions", "1000").exit_code == 0
    made = (tmp_path / "shard-00000.npz").stat().st_mtime_ns
    assert train("--positions", "1500").exit_code == 0
    assert (tmp_path / "shard-00000.npz").stat().st_mtime_ns == made
    assert len(shards.read_shards(tmp_path, shards.Recipe(1500, 1, 0)).scores.nonzero()[0]) > 1300
    assert Settings(network=tmp_path / "network.npz").network

    assert "was made with --depth 1 --seed 0" in train("--positions", "1000", "--seed", "5").stderr
    (tmp_path / "shard-00000.npz").write_bytes(b"PK")
    result = train("--positions", "1000")
    assert result.exit_code == 1
    assert "shard-00000.npz is damaged" in result.stderr


def test_a_shard_of_version_1_is_read_whole(tmp_path):
    boards = pack_boards(random_boards(1))
    scores = np.arange(len(boards), dtype=np.int16)
    fields = {field: boards[field] for field in ("pieces", "colors", "turn")}
    np.savez(tmp_path / "shard-00000.npz", version=1, depth=1, seed=0, scores=scores, **fields)
    positions = shards.read_shards(tmp_path, shards.Recipe(len(boards), 1, 0))
    assert (positions.scores == scores).all()
    assert all((positions.after_moves()[field] == stored).all() for field, stored in fields.items())


def test_a_wrong_stockfish_path_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("STOCKFISH_EXECUTABLE", str(tmp_path / "absent"))
    result = CliRunner().invoke(main, ["train", "--out", str(tmp_path)])
    assert result.exit_code == 1
    assert "STOCKFISH_EXECUTABLE is" in result.stderr
