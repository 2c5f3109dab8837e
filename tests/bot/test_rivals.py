import json
import multiprocessing

import chess
import numpy as np
import pytest
from click.testing import CliRunner

from bot import Barreleye
from bot.parts import make_evaluator
from bot.rivals import RivalFile, _played
from matches.cli import main
from opponent_models.fitting.evidence import game_bits
from opponent_models.fitting.rival import after_game, stranger
from opponent_models.fitting.watching import watch
from opponent_models.model_file import shipped_fit
from tests.support import SeededRandom, play, quick_settings

EVALUATOR = make_evaluator(quick_settings())


class Lover(SeededRandom):
    """Of one kind of step, and of one square to sense."""

    def __init__(self, seed, steps=chess.BB_KNIGHT_ATTACKS, square=chess.G6):
        super().__init__(seed)
        self.steps, self.square = steps, square

    def choose_sense(self, sense_actions, move_actions, seconds_left):
        return self.square

    def choose_move(self, move_actions, seconds_left):
        liked = [move for move in move_actions if self.steps[move.from_square] >> move.to_square & 1]
        return self.chance.choice(liked or move_actions)


def history_of(player, seed):
    return play(player, SeededRandom(100 + seed), full_turn_limit=8)[2]


def watched(player, seed):
    return watch(_played(history_of(player, seed)), [chess.WHITE], shipped_fit(), EVALUATOR)[chess.WHITE]


def saved(rival, turns):
    return (game_bits(shipped_fit(), turns) - game_bits(rival.shifted(shipped_fit()), turns)) / len(turns)


def test_a_rival_is_learned_only_as_far_as_unseen_games_bear_out_and_followed_when_it_changes():
    rival, test = stranger(), watched(Lover(50), 50)
    assert saved(rival, test) == pytest.approx(0, abs=1e-5)
    rival = after_game(rival, shipped_fit(), watched(Lover(0), 0))
    assert rival.shares.max() < 0.1
    for seed in range(1, 6):
        rival = after_game(rival, shipped_fit(), watched(Lover(seed), seed))
    assert rival.shares.min() > 0.7 and saved(rival, test).min() > 0.5

    changed = [watched(Lover(seed, chess.BB_KING_ATTACKS, chess.B3), seed) for seed in range(10)]
    before = saved(rival, changed[-1])
    for turns in changed[:-1]:
        rival = after_game(rival, shipped_fit(), turns)
    assert before.sum() < 0 and (saved(rival, changed[-1]) > np.maximum(before, 0)).all()


def test_the_bot_learns_after_each_game_and_starts_the_next_with_it(tmp_path):
    bot = Barreleye(settings := quick_settings(rivals_dir=tmp_path / "rivals", rollouts_per_turn=1))
    for seed in range(3):
        play(Lover(seed), bot, full_turn_limit=5)
    assert len(RivalFile(settings.rivals_dir, "LOVER", settings).read().games) == 3

    def prior_shares(name):
        bot.handle_game_start(chess.BLACK, chess.Board(), name)
        return list(bot._chooser.parts.opponent.moves.shares.values())

    assert prior_shares("Lover") != prior_shares("another") == pytest.approx(shipped_fit().types.priors)


def test_a_game_that_the_file_has_had_is_not_watched_again(tmp_path, monkeypatch):
    file, game = RivalFile(tmp_path, "Lover", quick_settings()), _played(history_of(Lover(0), 0))
    assert file.learn(game, chess.WHITE)
    monkeypatch.delattr("bot.rivals.watch")
    assert not file.learn(game, chess.WHITE)


def test_any_name_has_a_file_of_its_own_in_the_folder(tmp_path):
    names = ["../up", "a/b", "a_b", "CON", "x" * 999, "x" * 998, "\0", "\udc80", "名前", "名"]
    paths = [RivalFile(tmp_path, name, quick_settings()).path for name in names]
    assert {path.parent for path in paths} == {tmp_path} and len({path.name.lower() for path in paths}) == len(names)
    assert all(path.name.isascii() and path.name.isprintable() and len(path.name) < 80 for path in paths)


@pytest.mark.parametrize("content", [b"", b"PK\3\4 cut off", None], ids=repr)
def test_a_damaged_file_costs_a_warning_and_is_kept(tmp_path, caplog, content):
    file = RivalFile(tmp_path, "Lover", settings := quick_settings(rivals_dir=tmp_path, rollouts_per_turn=1))
    np.savez(file.path, version=1, games=np.zeros(1, np.uint64), moves=np.zeros(3))
    file.path.write_bytes(content := file.path.read_bytes() if content is None else content)
    assert play(Lover(0), Barreleye(settings), full_turn_limit=3)[2].num_turns() == 6
    assert [record.levelname for record in caplog.records] == ["WARNING"] * 2
    assert [path.read_bytes() for path in tmp_path.glob("*.damaged-*")] == [content]
    assert len(file.read().games) == 1


def test_a_file_of_version_1_opens_with_the_shifts_of_its_two_plans_added_up(tmp_path):
    file, blank = RivalFile(tmp_path, "Lover", quick_settings()), stranger()
    moves, senses = (np.ones((2, own.shape[1] + more), np.float32) for own, more in zip(blank, (13, 8), strict=False))
    np.savez(file.path, version=1, games=np.ones(3, np.uint64), **blank._replace(moves=moves, senses=senses)._asdict())
    rival, games = file.read()
    assert (len(games), rival.moves.sum(), rival.senses.sum()) == (3, moves.size, senses.size)
    assert (rival.moves.shape, rival.senses.shape) == (blank.moves.shape, blank.senses.shape)


def test_the_file_of_a_later_version_is_left_alone(tmp_path, caplog):
    file = RivalFile(tmp_path, "Lover", quick_settings())
    np.savez(file.path, version=3)
    before = file.path.read_bytes()
    file.learn_from(history_of(Lover(0), 0), chess.WHITE)
    assert file.path.read_bytes() == before and "format version 3" in caplog.text


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_four_processes_share_a_folder_and_lose_no_game(tmp_path):
    file, histories = (
        RivalFile(tmp_path, "Lover", quick_settings()),
        [history_of(Lover(seed), seed) for seed in range(5)],
    )
    file.learn_from(histories[0], chess.WHITE)
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=file.learn_from, args=(history, chess.WHITE)) for history in histories[1:]]
    for step in ("start", "join"):
        for process in processes:
            getattr(process, step)()
    assert len(file.read().games) == 5


def test_fit_seeds_the_folder_once_and_scout_shows_it(tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "games", "--player", "lover"], catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "games").mkdir()
    for seed in range(4):
        history_of(Lover(seed), seed).save(f"games/{seed}.json")
    assert [json.loads(run("fit", "--rivals", "rivals", "--json").stdout)["learned"] for _ in range(2)] == [
        {"Lover": 4},
        {"Lover": 0},
    ]
    assert "takes no --out" in run("fit", "--rivals", "rivals", "--out", "model.npz").stderr
    assert json.loads(run("scout", "--json").stdout)["learned"] is None
    (tmp_path / "mine.toml").write_text('rivals_dir = "rivals"')
    monkeypatch.setenv("BARRELEYE_CONFIG", "mine.toml")
    learned = json.loads(run("scout", "--json").stdout)["learned"]
    assert learned["games"] == 4 and learned["senses"]["bits_saved"] > 0.5
    assert "After 4 games it is most like type" in run("scout").stdout
