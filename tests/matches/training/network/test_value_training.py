import numpy as np
import pytest
from click.testing import CliRunner

from matches.cli import main
from matches.training.network import calibration, residual
from matches.training.network.gains import advice, gain_of
from matches.training.network.positions import make_positions
from matches.training.network.shard_file import Shard, save_shard
from tree_builder.evaluation.network import HIDDEN
from tree_builder.evaluation.odds import Calibration
from tree_builder.evaluation.weights import load_valuation


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(residual, "LABELS_PER_PART", 30)
    monkeypatch.setattr(calibration, "LONGEST_GAME", 2)
    command = ["train", "--value", "--workers", "1", "--labels", "30", "--games", "1", "--out", str(tmp_path / "first")]
    return lambda *options: CliRunner().invoke(main, [*command, *map(str, options)], catch_exceptions=False)


def test_a_value_is_trained_resumed_and_trained_again_from_the_result(train, tmp_path):
    first, shipped = tmp_path / "first", load_valuation()
    assert "Brier score" in train().stdout
    made = {path: path.stat().st_mtime_ns for path in first.glob("*-00*.npz")}
    assert "Wrote" in train("--games", 2).output
    assert len(made) == 2
    assert made == {path: path.stat().st_mtime_ns for path in made}
    assert (first / "games-00001.npz").exists()

    assert train("--start", first / "network.npz", "--out", tmp_path / "second").exit_code == 0
    results = [load_valuation(tmp_path / folder / "network.npz") for folder in ("first", "second")]
    assert all(result.chess == shipped.chess and result.calibration != shipped.calibration for result in results)
    assert (results[0].residual != results[1].residual).any()


def test_each_kind_of_training_builds_on_the_folders_network_or_keeps_it(train, tmp_path):
    (folder := tmp_path / "first").mkdir()
    boards = (positions := make_positions(1000, np.random.default_rng(0))).after_moves()
    white_leads = np.bitwise_count(boards["colors"]).astype(int) @ [-300, 300]
    positions.scores[:] = np.where(boards["turn"], white_leads, -white_leads)
    save_shard(Shard(positions, 1, 0, "any"), folder / "shard-00000.npz")
    path = folder / "network.npz"

    def train_chess(epochs):
        options = ["--positions", "1000", "--epochs", str(epochs), "--out", str(folder)]
        return CliRunner().invoke(main, ["train", *options], catch_exceptions=False).stdout

    printed = train_chess(40)
    assert "too little is held out" in printed and "setting `network`" not in printed
    chess = load_valuation(path).chess
    assert train("--games", 0).exit_code == 0
    fitted = load_valuation(path)
    assert fitted.chess == chess != load_valuation().chess and fitted.residual.any()
    assert train("--labels", 0).exit_code == 0
    assert (load_valuation(path).residual == fitted.residual).all()
    assert load_valuation(path).calibration != fitted.calibration

    whole, files = path.read_bytes(), sorted(folder.iterdir())
    assert [train(*options).exit_code for options in ((), ("--games", 0))] == [0, 0] and "Wrote" in train_chess(40)
    assert (path.read_bytes(), sorted(folder.iterdir())) == (whole, files)

    assert f"is kept as {folder / 'network-earlier-3.npz'}" in train_chess(2)
    assert (folder / "network-earlier-3.npz").read_bytes() == whole and load_valuation(path).chess != chess
    assert load_valuation(folder / "network-earlier-1.npz").chess == chess


def test_the_advice_to_try_a_network_needs_a_gain_and_no_loss():
    better, unclear, worse = (gain_of("It", [(mean + (-1) ** run, 1) for run in range(20)]) for mean in (1, 0.3, -1))
    assert "better. The gain in held-out squared error is +1 [+0.55, +1.4]" in str(better)
    assert "no gain is shown" in str(unclear) and "worse" in str(worse)
    cases = [[better], [better, unclear], [unclear], [better, worse], [gain_of("It", [(1, 1), (1.1, 1)])]]
    assert ["setting `network`" in advice(gains, "--games") for gains in cases] == [True, True, False, False, False]


def test_a_calibration_gains_only_on_a_start_that_was_wrong():
    values, points = games_decided_by(truth := Calibration(-0.4, 1.7))[0].values()
    games = [{"values": values[game:4000:20], "points": points[game:4000:20]} for game in range(20)]
    assert calibration.calibration_gain(games, Calibration(0.0, 1.0)).sign == 1
    assert calibration.calibration_gain(games, truth).sign < 1


def test_games_without_new_labels_test_the_calibration_of_the_start(train, tmp_path):
    printed = train("--labels", 0).stdout
    games = [dict(np.load(tmp_path / "first/games-00000.npz"))]
    assert f"own calibration scores {calibration.brier_score(games, load_valuation().calibration):.4f}" in printed
    rows = [line.split() for line in printed.splitlines() if line.startswith("0.")]
    assert sum(int(row[3]) for row in rows) == len(games[0]["values"])


def test_moves_fall_into_the_tenths_of_their_calibrated_value():
    games = [{"values": np.array([0, 5000, 5000, 6000, 10_000]), "points": np.array([0, 2, 1, 0, 2])}]
    assert calibration.by_tenths(games, Calibration(0.0, 4.0)).rows == [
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
    olds = (0 * weights, weights, np.roll(weights, 1))
    assert [residual.residual_gain(parts, old, weights).sign for old in olds] == [1, 0, 1]
    assert residual.residual_gain(parts, weights, -weights).sign == -1
    assert correlation > 0.99
    assert np.flatnonzero(weights).tolist() == [5]
    assert weights[5] > 0


def games_decided_by(truth):
    random = np.random.default_rng(0)
    values = random.uniform(0.02, 0.98, 40_000)
    return [
        {"values": values * calibration.VALUE_UNIT, "points": 2 * (random.random(len(values)) < truth.chance(values))}
    ]


@pytest.mark.parametrize("truth", [Calibration(-0.4, 1.7), Calibration(0.2, 0.7, 0.2)])
def test_calibration_recovers_the_curve_that_decided_the_games(truth):
    assert calibration.fit_calibration(games_decided_by(truth)) == pytest.approx(truth, abs=0.05)


def test_a_fitted_calibration_never_ranks_a_higher_value_lower():
    fit = calibration.fit_calibration(games_decided_by(Calibration(0.0, 1.0, -0.06)))
    assert (np.diff(fit.chance(np.linspace(0, 1, 101))) > 0).all()
