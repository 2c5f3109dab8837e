import json

import filelock
import numpy as np
import pytest

from bot.settings import Settings
from matches.experiments.benchmarks.regret import ExactTurn
from matches.experiments.benchmarks.self_play import self_play
from matches.experiments.paper.checks import regret_growth
from matches.experiments.paper.comparisons import KUHN, curve, stopping
from matches.experiments.paper.jobs import Job
from matches.experiments.paper.rbc import turn_environment
from matches.experiments.reproduction import reproduce
from matches.support.outputs import OutputError
from tree_builder.games.best_response import optimal_value

GROWTH = [Job(regret_growth, {"seat": seat, "episodes": 1000, "seeds": 2}) for seat in (0, 1)]
STOPS = [
    Job(stopping, {"game": game, "width": width, "learner": "lucb-t", "epsilon": 3.0, "seeds": 2})
    for width in ("tuned", "proven")
    for game in KUHN
]


def test_results_are_drawn_and_summed_up(tmp_path):
    size = {"episodes": 1000, "seeds": 2, "tuning_seeds": 1}
    curves = [Job(curve, {"game": "kuhn_poker", "measure": m, "learner": "uct", **size}) for m in ("gap", "regret")]
    summary, *figures = reproduce(curves + STOPS, tmp_path)
    assert [figure.stem for figure in figures] == ["value-gap", "regret", "stopping-times"]
    assert all(figure.read_bytes().startswith(b"\x89PNG") for figure in figures)
    assert "| kuhn_poker_5 | proven | lucb-t |" in summary.read_text(encoding="utf-8")


def test_a_second_run_redoes_only_what_is_missing_or_damaged(tmp_path):
    reproduce(GROWTH, tmp_path)
    kept, damaged = sorted((tmp_path / "runs").glob("*.json"))
    inode, whole = kept.stat().st_ino, damaged.read_bytes()
    damaged.write_bytes(whole[:40])
    reproduce(GROWTH, tmp_path)
    assert (kept.stat().st_ino, damaged.read_bytes()) == (inode, whole)


def test_the_summary_and_the_figures_always_show_the_same_experiments(tmp_path):
    (tmp_path / "rbc.png").write_bytes(b"A user's own plot. Software\0Matplotlib")
    assert len(reproduce(GROWTH, tmp_path, other_experiments=[STOPS])) == 2
    summary, *figures = reproduce(STOPS, tmp_path, other_experiments=[GROWTH])
    assert len(figures) == 2 and "median regret" in summary.read_text(encoding="utf-8")
    reproduce(GROWTH, tmp_path)
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == ["rbc", "regret-growth"]


def test_a_result_in_a_newer_format_is_refused(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "regret_growth_0_1000_2.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(ValueError, match="format version 2"):
        reproduce(GROWTH, tmp_path)


def test_notes_in_the_summary_and_results_of_other_code_are_replaced_only_by_force(tmp_path):
    summary, _ = reproduce(GROWTH, tmp_path)
    written = summary.read_text(encoding="utf-8")
    summary.write_text(written[: written.index("<!--")], encoding="utf-8")  # as the first release wrote it
    reproduce(GROWTH, tmp_path)
    summary.write_text(f"My notes\n{written}", encoding="utf-8")
    with pytest.raises(OutputError, match=r"summary\.md has been edited"):
        reproduce(GROWTH, tmp_path)

    summary.unlink()
    run = tmp_path / "runs" / "regret_growth_0_1000_2.json"
    made = json.loads(run.read_text())
    run.write_text(json.dumps(made | {"code": "another"}))
    with pytest.raises(ValueError, match="different version"):
        reproduce(GROWTH, tmp_path)
    reproduce(GROWTH, tmp_path, force=True)
    assert json.loads(run.read_text()) == made


def test_a_folder_takes_one_run_at_a_time(tmp_path):
    with filelock.FileLock(tmp_path / "runs" / ".lock"), pytest.raises(OutputError, match="is running"):
        reproduce(GROWTH, tmp_path)


def test_a_turn_as_a_game_has_the_optimum_of_the_bots_tree():
    turns = self_play(Settings(), seed=0)
    parts = next(parts for parts in turns if len(parts.belief.candidates.boards) > 1)
    solved = ExactTurn(parts, Settings())
    assert optimal_value(turn_environment(solved, np.random.default_rng(0))) == pytest.approx(solved.optimum, abs=1e-5)
