import json

import chess
import numpy as np
import pytest
from click.testing import CliRunner

from bot import Barreleye
from bot.parts import assemble, make_evaluator
from bot.settings import SettingsError, load_settings
from matches.cli import main
from matches.games.calibration import Reply, calibration
from matches.games.replay.one_side import side_of
from matches.games.replay.reading import read_game
from matches.sparring.tilt import UNFITTED, tilt_in
from matches.training.opponent import watched_parts
from matches.training.opponent.move_model import without_deep_features
from matches.training.opponent.stand_in_tilt import fit_tilt
from matches.training.opponent.type_model import fit_losses, fit_types
from opponent_models.features import FEATURES, describe_moves
from opponent_models.fitted import move_probabilities
from opponent_models.fitting.evidence import Decisions
from opponent_models.fitting.watching import Sensing, Turn, watch, watch_unsolved
from opponent_models.model_file import blank_fit, load_fit, open_fit, save_fit, shipped_fit
from opponent_models.planning.sense_features import SENSE_FEATURES, SENSES
from opponent_models.player_types import blank_types
from opponent_models.style import PRIOR, SHORTFALL, STYLE_FEATURES, Moves
from tests.support import SeededRandom, play, quick_settings
from tree_builder.opponent import mean_chances
from tree_builder.rules.convert import pack_boards, unpack_move
from tree_builder.rules.move_lists import list_choices


class KnightLover(SeededRandom):
    def handle_game_start(self, color, board, opponent_name):
        self.chance.random()

    def choose_sense(self, sense_actions, move_actions, seconds_left):
        return chess.H6

    def choose_move(self, move_actions, seconds_left):
        jumps = [move for move in move_actions if chess.BB_KNIGHT_ATTACKS[move.from_square] >> move.to_square & 1]
        return self.chance.choice(jumps or move_actions)


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    for seed in range(12):
        play(KnightLover(seed), SeededRandom(seed), full_turn_limit=8)[2].save(folder / f"{seed}.json")
    return folder


def fit(*arguments):
    return CliRunner().invoke(main, ["fit", *map(str, arguments)])


def test_a_rivals_habit_is_learned_and_the_file_is_named_in_the_settings(games, tmp_path):
    result = fit(games, "--player", " knightlover", "--out", tmp_path / "rival.npz", "--json")
    figures = json.loads(result.stdout)
    assert figures["games"] + len(figures["held_out"]) == 12
    assert figures["held_out_bits"]["fitted"] < figures["held_out_bits"]["shipped"] - 0.5
    assert (
        figures["held_out_sense_bits"]["fitted"] < min(figures["held_out_sense_bits"]["shipped"], np.log2(SENSES)) - 1
    )

    assert not np.array_equal(tilt_in(open_fit(tmp_path / "rival.npz")).move_tilt, UNFITTED.move_tilt)
    loss = figures["held_out_reply_loss"]
    assert loss["fitted"] == pytest.approx(loss["real"], rel=0.5)

    on_moves, on_senses = (
        figures[key]["shipped"] - figures[key]["fitted"] for key in ("held_out_bits", "held_out_sense_bits")
    )
    # The first sense of a game tells nothing, and is left out.
    senses = 1 - len(figures["held_out"]) / figures["held_out_moves"]
    assert figures["comparison"]["bits_saved"] == pytest.approx(on_moves + senses * on_senses, 1e-3)

    (tmp_path / "settings.toml").write_text('opponent_model = "rival.npz"')
    settings = load_settings(tmp_path / "settings.toml")
    boards = pack_boards([chess.Board()])
    choices = list_choices(boards)
    chances = mean_chances(assemble(settings, chess.Board(), chess.BLACK, 0).opponent.moves, boards, choices)
    assert unpack_move(choices.moves[np.argmax(chances)]).from_square in (chess.B1, chess.G1)
    bot = Barreleye(quick_settings(opponent_model=settings.opponent_model))
    assert play(KnightLover(), bot, full_turn_limit=3)[2].num_turns() >= 4


def test_a_stand_in_heeds_the_search_only_if_its_rival_did(games, tmp_path):
    play(Barreleye(quick_settings()), SeededRandom(0), full_turn_limit=16)[2].save(tmp_path / "sound.json")

    def weight_of_the_shortfall(*paths):
        sides = [side_of(read_game(path).plies, chess.WHITE) for path in paths]
        return fit_tilt(blank_fit(), sides).move_tilt[-3:].sum()

    blind = weight_of_the_shortfall(games / "0.json", games / "1.json")
    assert weight_of_the_shortfall(tmp_path / "sound.json") < -1.5 < blind


def figures_of(*arguments):
    return json.loads(fit(*arguments, "--json", "--force").stdout)


def test_a_game_stays_held_out_whatever_joins_it(games, tmp_path):
    def held_out(count):
        paths = [games / f"{seed}.json" for seed in range(count)]
        return figures_of(*paths, "--player", "KnightLover", "--hold-out", 0.5, "--out", tmp_path / "model.npz")[
            "held_out"
        ]

    some = held_out(4)
    assert some == [path for path in held_out(6) if path[-6] < "4"] != []


def test_a_stopped_fit_resumes_and_workers_give_the_same(games, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    arguments = (games, "--player", "KnightLover", "--out", tmp_path / "model.npz")
    with monkeypatch.context() as patch:
        patch.setattr("matches.training.opponent.fit_run.FEWEST_FOR_WORKERS", 0)
        by_workers = figures_of(*arguments, "--workers", 2)
        patch.setattr("matches.training.opponent.fit_run.fit_opponent", interrupted)
        assert fit(*arguments, "--workers", 1).exit_code == 130
    first, *others = (tmp_path / ".model.npz.watched").glob("*.npz")
    first.write_bytes(b"cut off")
    watched = []
    monkeypatch.setattr(watched_parts, "watch", lambda *given: watched.append(given) or watch(*given))
    assert figures_of(*arguments) == by_workers
    assert others and 1 <= len(watched) <= watched_parts.GAMES_PER_PART
    assert [path.name for path in tmp_path.iterdir()] == ["model.npz"]


def test_beyond_a_sample_games_are_fitted_unsolved_and_still_teach_the_moves(games, tmp_path, monkeypatch):
    solved = []
    monkeypatch.setattr("matches.training.opponent.whole_model.TURNS_FOR_TYPES", 10)
    monkeypatch.setattr(watched_parts, "watch", lambda *given: solved.append(given) or watch(*given))
    figures = figures_of(games, "--player", "KnightLover", "--out", tmp_path / "model.npz")
    assert len(solved) == len(figures["held_out"]) + watched_parts.GAMES_PER_PART < 12
    assert figures["held_out_bits"]["fitted"] < figures["held_out_bits"]["shipped"] - 0.5


def test_an_unsolved_turn_is_a_solved_one_without_its_deep_features(games):
    arguments = read_game(games / "0.json").played, [chess.BLACK], shipped_fit(), make_evaluator(quick_settings())
    for solved, unsolved in zip(watch(*arguments)[chess.BLACK], watch_unsolved(*arguments)[chess.BLACK], strict=True):
        assert np.array_equal(without_deep_features(solved.features), unsolved.features)
        facts = [(turn.ply, turn.taken, turn.loss, turn.to_check, turn.could_win) for turn in (solved, unsolved)]
        assert facts[0] == facts[1]


def test_a_bad_file_is_named_and_the_rest_are_fitted(games, tmp_path):
    (tmp_path / "bad.json").write_text("{")
    result = fit(games / "0.json", "--hold-out", 0, tmp_path / "bad.json", "--out", tmp_path / "model.npz")
    assert result.exit_code == 1
    assert "bad.json: not JSON" in result.stderr
    assert "No gain over the shipped model is shown" in result.stdout and "Keep to the shipped" in result.stdout
    assert not np.array_equal(load_fit(tmp_path / "model.npz").moves.weights, shipped_fit().moves.weights)


def test_an_unknown_player_is_refused_with_the_names_that_exist(games, tmp_path):
    result = fit(games, "--player", "Nobody", "--out", tmp_path / "model.npz")
    assert result.exit_code == 1
    assert "'Nobody'" in result.stderr and "'KnightLover'" in result.stderr
    assert not (tmp_path / "model.npz").exists()


def test_a_file_of_another_kind_is_replaced_only_by_force(games, tmp_path):
    np.savez(out := tmp_path / "network.npz", version=2)
    arguments, before = (games / "0.json", "--hold-out", 0, "--out", out), out.read_bytes()
    assert "is not an opponent model" in fit(*arguments).stderr
    assert out.read_bytes() == before
    assert fit(*arguments, "--force").exit_code == 0
    assert load_fit(out).moves.weights.any()


def test_calibrate_finds_that_a_blind_player_gives_much_away_and_draws_it(games, tmp_path):
    options = ["--player", "KnightLover", "--out", str(tmp_path / "bins.png"), "--json"]
    result = CliRunner().invoke(main, ["calibrate", str(games), *options])
    figures = json.loads(result.stdout)["players"]["KnightLover"]
    assert sum(each["moves"] for each in figures["bins"]) == figures["moves"] > 50
    assert all(each["from"] <= each["predicted"] < each["to"] for each in figures["bins"])
    assert figures["correlation_by_habit"] > 0.2
    assert sum(each["moves"] * each["real"] for each in figures["bins"]) > 0.1 * figures["moves"]
    assert (tmp_path / "bins.png").read_bytes().startswith(b"\x89PNG")


def test_each_prediction_has_its_own_correlation_with_the_real_losses():
    figures = calibration([Reply(real / 2, real, 0.3 - real, False) for real in (0.0, 0.1, 0.3)])
    assert (figures["correlation"], figures["correlation_by_habit"]) == pytest.approx((1, -1))


def calibrate(games, *options):
    arguments = ["calibrate", str(games / "0.json"), "--player", "KnightLover", *map(str, options)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize("model", ["attacker", "fitted", "blank.npz"])
def test_calibrate_uses_and_names_the_model_that_the_settings_give_for_the_player(games, tmp_path, monkeypatch, model):
    def figures_under(heading):
        (config := tmp_path / "mine.toml").write_text(f'{heading}\nopponent_model = "{model}"')
        monkeypatch.setenv("BARRELEYE_CONFIG", str(config))
        return json.loads(calibrate(games, "--json").stdout)["players"]["KnightLover"]

    save_fit(blank_fit(), tmp_path / "blank.npz")
    shipped, for_all, own = map(figures_under, ("[opponents.other]", "", "[opponents.knightlover]"))
    assert own == for_all and own["bins"] != shipped["bins"]
    assert shipped["model"] == "mixture" and own["model"].endswith(model)
    assert f"under the model {own['model']}" in calibrate(games).stdout


@pytest.mark.parametrize(("name", "sign"), [("bins.SVG", b"<svg"), ("bins.pdf", b"%PDF")])
def test_calibrate_draws_in_the_format_of_the_name_and_knows_its_own_figure(games, tmp_path, name, sign):
    assert [calibrate(games, "--out", tmp_path / name).exit_code for _ in range(2)] == [0, 0]
    assert sign in (tmp_path / name).read_bytes()[:400]
    assert "must end in .png, .svg or .pdf" in calibrate(games, "--out", tmp_path / "bins.jpg").stderr


def with_second_plan(weights):
    """The rows of a prior policy as versions 3 to 5 had them, with each weight of the plan halved between the two."""
    before, plan, after = np.split(weights, [6768, 6781])
    return np.concatenate([before, plan / 2, plan / 2, after])


def test_a_model_of_version_5_opens_with_the_weights_of_its_two_plans_added_up(tmp_path):
    moves, types = shipped_fit()
    stored = types._asdict() | {name: with_second_plan(array) for name, array in moves._asdict().items()}
    for name, start, size in ("senses", 0, 8), ("styles", 4, 1), ("trust", 0, 1):
        before, plan, after = np.split(stored[name].reshape(len(types.priors), -1), [start, start + size], axis=1)
        stored[name] = np.hstack([before, plan / 2, plan / 2, after])
    np.savez(tmp_path / "old.npz", version=5, **stored)
    old = load_fit(tmp_path / "old.npz")
    assert all(map(np.array_equal, (*old.moves, *old.types), (*moves, *types)))


@pytest.mark.parametrize(("version", "shape"), [(3, (3, 3)), (4, (2, 3, 3))])
def test_the_ways_of_sensing_of_an_older_model_become_types_beside_the_shipped(tmp_path, version, shape):
    (moves, shipped), random = shipped_fit(), np.random.default_rng(0)
    trust, senses = random.random(shape, np.float32), random.random((3, SENSE_FEATURES + 8), np.float32)
    priors = np.array([0.5, 0.3, 0.2], np.float32)
    stored = {name: with_second_plan(array) for name, array in moves._asdict().items()}
    np.savez(tmp_path / "old.npz", version=version, **stored, trust=trust, senses=senses, priors=priors)
    old = load_fit(tmp_path / "old.npz")
    assert np.array_equal(old.moves.hidden, moves.hidden)
    assert np.array_equal(old.types.senses[:3], np.hstack([senses[:, :8] + senses[:, 8:16], senses[:, 16:]]))
    assert np.array_equal(old.types.senses[3:], shipped.senses)
    assert np.array_equal(old.types.trust[:3], trust.reshape(-1, 3)[:3, 1:].sum(axis=1))
    assert old.types.priors == pytest.approx([*0.55 * priors, *0.45 * shipped.priors])
    bot = Barreleye(quick_settings(opponent_model=str(tmp_path / "old.npz")))
    assert play(KnightLover(), bot, full_turn_limit=3)[2].num_turns() >= 4


def test_types_are_recovered_from_the_moves_that_they_made():
    random, players, turns, options = np.random.default_rng(0), 60, 40, 12
    styles = np.zeros((2, STYLE_FEATURES), np.float32)
    styles[:, PRIOR], styles[1, SHORTFALL] = (1.5, 0), -2
    kinds = (np.arange(players) % 3 == 0).repeat(turns)
    features = random.normal(size=(players * turns, options, STYLE_FEATURES)).astype(np.float32)
    worth = np.einsum("tof,tf->to", features, styles[kinds.astype(int)]) + random.gumbel(size=features.shape[:2])
    offsets = options * np.arange(len(features) + 1)
    made, movers = offsets[:-1] + worth.argmax(axis=1), np.arange(players).repeat(turns)
    moves = Decisions(features.reshape(-1, STYLE_FEATURES), offsets, made, movers)
    found = fit_types([[]] * players, moves, blank_types(2), lambda done: None)
    order = np.argsort(-found.priors)
    assert found.priors[order] == pytest.approx([2 / 3, 1 / 3], abs=0.02)
    assert found.styles[order] == pytest.approx(styles, abs=0.2)


def test_trust_is_what_each_type_really_lost_of_what_was_planned():
    def turn(planned, lost, to_check=False):
        sensing = Sensing(np.zeros((SENSES, SENSE_FEATURES), np.float32), np.full(SENSES, planned), 0)
        return Turn(1, None, Moves(np.array([1, 1 - lost]), None, None, None), 1, sensing, to_check, False)

    careless = [turn(0.4, 0.45), turn(0, 0.05), turn(0.4, 0.45, to_check=True)]
    careful = [turn(0.4, 0.2), turn(0, 0), turn(0.4, 0.05, to_check=True)]
    found = fit_losses([careless * 900, careful * 900], np.eye(2), blank_types(2))
    assert found.trust == pytest.approx([1, 0.5], abs=0.01)
    assert found.check_trust == pytest.approx([1, 0.25], abs=0.01)
    assert found.slips == pytest.approx([0.05, 0], abs=0.005)
    assert found.weakness == pytest.approx([1, 0], abs=0.05)


def test_a_model_of_version_2_keeps_every_weight_and_senses_as_the_shipped_one(tmp_path):
    random = np.random.default_rng(0)
    weights, hidden = random.normal(size=6706 + 3 * 32769), random.normal(size=(6706, 32))
    np.savez(tmp_path / "old.npz", version=2, weights=weights.astype(np.float32), hidden=hidden.astype(np.float32))
    fit, boards = load_fit(tmp_path / "old.npz"), pack_boards([chess.Board()])
    choices = list_choices(boards)
    features = describe_moves(boards, choices, np.arange(len(choices.moves)))
    general, opening = features[:, :26], features[:, -3:] - (FEATURES - len(weights))
    units = np.maximum(hidden[general].sum(axis=1), 0) @ np.resize([0.7, -0.7], 32)
    odds = np.exp(weights[general].sum(axis=1) + weights[opening].sum(axis=1) + units)
    assert move_probabilities(fit.moves, features, choices.offsets) == pytest.approx(odds / odds.sum(), abs=1e-4)
    assert fit.types is shipped_fit().types


def test_a_model_of_version_1_gives_the_odds_that_it_gave(tmp_path):
    weights = np.random.default_rng(0).normal(size=6706).astype(np.float32)
    np.savez(tmp_path / "old.npz", version=1, weights=weights)
    boards = pack_boards([chess.Board()])
    choices = list_choices(boards)
    features = describe_moves(boards, choices, np.arange(len(choices.moves)))
    odds = np.exp(weights[features[:, :26]].sum(axis=1))
    chances = move_probabilities(load_fit(tmp_path / "old.npz").moves, features, choices.offsets)
    assert chances == pytest.approx(odds / odds.sum(), rel=1e-4)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"version": 7}, "format version 7"),
        ({"version": 3, **blank_fit().moves._asdict()}, "damaged"),
        (
            {
                "version": 5,
                **blank_fit().moves._asdict(),
                **blank_fit().types._asdict(),
                "priors": np.ones(6, np.float32),
            },
            "damaged",
        ),
        ({"version": 2, "weights": np.zeros(FEATURES, np.float32)}, "damaged"),
        ({"version": 1, "weights": np.zeros(3, np.float32)}, "damaged"),
        ({"version": 1, "weights": np.full(6706, np.nan, np.float32)}, "damaged"),
        ({"version": 1}, "damaged"),
    ],
)
def test_an_unusable_model_file_is_refused_by_name(tmp_path, arrays, cause):
    np.savez(tmp_path / "rival.npz", **arrays)
    (tmp_path / "settings.toml").write_text('opponent_model = "rival.npz"')
    with pytest.raises(SettingsError, match=rf"rival\.npz .*{cause}"):
        load_settings(tmp_path / "settings.toml")
