import numpy as np
import pytest
from click.testing import CliRunner

from matches.cli import main
from matches.training import chances, residual
from tree_builder.evaluation.network import HIDDEN
from tree_builder.evaluation.odds import Calibration
from tree_builder.evaluation.weights import load_valuation


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(residual, "LABELS_PER_PART", 30)
    monkeypatch.setattr(chances, "LONGEST_GAME", 2)
    command = ["train", "--value", "--workers", "1", "--labels", "30", "--games", "1", "--out", str(tmp_path / "first")]
    return lambda *options: CliRunner().invoke(main, [*command, *map(str, options)], catch_exceptions=False)


def test_a_value_is_trained_resumed_and_trained_again_from_the_result(train, tmp_path):
    first, shipped = tmp_path / "first", load_valuation()
    assert "Brier score" in train().stdout
    made = {path: path.stat().st_mtime_ns for path in first.glob("*-*.npz")}
    assert "Wrote" in train("--games", 2).output
    assert len(made) == 2
    assert made == {path: path.stat().st_mtime_ns for path in made}
    assert (first / "games-00001.npz").exists()

    assert train("--start", first / "network.npz", "--out", tmp_path / "second").exit_code == 0
    results = [load_valuation(tmp_path / folder / "network.npz") for folder in ("first", "second")]
    assert all(result.chess == shipped.chess and result.calibration != shipped.calibration for result in results)
    assert (results[0].residual != results[1].residual).any()


def test_games_without_new_labels_test_the_calibration_of_the_start(train, tmp_path):
    printed = train("--labels", 0).stdout
    games = [dict(np.load(tmp_path / "first/games-00000.npz"))]
    assert f"own calibration scores {chances.brier_score(games, load_valuation().calibration):.4f}" in printed
    rows = [line.split() for line in printed.splitlines() if line.startswith("0.")]
    assert sum(int(row[3]) for row in rows) == len(games[0]["values"])


def test_moves_fall_into_the_tenths_of_their_calibrated_value():
    games = [{"values": np.array([0, 5000, 5000, 6000, 10_000]), "points": np.array([0, 2, 1, 0, 2])}]
    assert chances.by_tenths(games, Calibration(0.0, 4.0)).rows == [
        ("0.0 to 0.1", 1, "0.000", "0.000"),
        ("0.5 to 0.6", 2, "0.500", "0.750"),
        ("0.8 to 0.9", 1, "0.835", "0.000"),
        ("0.9 to 1.0", 1, "1.000", "1.000"),
    ]


def test_work_of_another_run_or_damaged_is_replaced_only_by_force(train, tmp_path):
    assert train("--games", 0).exit_code == 0
    assert "labels-00000.npz was made with another" in train("--games", 0, "--seed", 1).stderr
    (tmp_path / "first/labels-00000.npz").write_bytes(b"PK")
    assert "labels-00000.npz is damaged" in train("--games", 0).stderr
    assert train("--games", 0, "--force").exit_code == 0
    assert "give each round its own --out" in train("--start", tmp_path / "first/network.npz").stderr


def test_options_of_the_other_kind_of_training_are_refused(train):
    assert "--depth does not go with --value" in train("--depth", 2).stderr
    assert "nothing to fit" in train("--labels", 0, "--games", 0).stderr
    assert "--games needs --value" in CliRunner().invoke(main, ["train", "--games", "3"]).stderr


def test_the_residual_finds_the_unit_that_the_labels_follow():
    random = np.random.default_rng(0)
    units = np.zeros((3, residual.LABELS_PER_PART, 2, HIDDEN), np.uint8)
    units[..., :8] = random.integers(0, 256, units[..., :8].shape)
    labels = 300 * (units[:, :, 0, 5] / 255) ** 2 + 100
    parts = [{"units": u, "labels": each, "scores": np.zeros(len(u))} for u, each in zip(units, labels, strict=True)]
    weights, correlation = residual.fit_residual(parts)
    assert correlation > 0.99
    assert np.flatnonzero(weights).tolist() == [5]
    assert weights[5] > 0


def games_decided_by(truth):
    random = np.random.default_rng(0)
    values = random.uniform(0.02, 0.98, 40_000)
    return [{"values": values * chances.VALUE_UNIT, "points": 2 * (random.random(len(values)) < truth.chance(values))}]


@pytest.mark.parametrize("truth", [Calibration(-0.4, 1.7), Calibration(0.2, 0.7, 0.2)])
def test_calibration_recovers_the_curve_that_decided_the_games(truth):
    assert chances.fit_calibration(games_decided_by(truth)) == pytest.approx(truth, abs=0.05)


def test_a_fitted_calibration_never_ranks_a_higher_value_lower():
    fit = chances.fit_calibration(games_decided_by(Calibration(0.0, 1.0, -0.06)))
    assert (np.diff(fit.chance(np.linspace(0, 1, 101))) > 0).all()
