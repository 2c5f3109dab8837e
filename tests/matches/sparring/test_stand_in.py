import chess
import numpy as np
import pytest
from reconchess import LocalGame, play_local_game
from reconchess.bots.random_bot import RandomBot

from bot.settings import Settings
from matches.sparring.imitation import request_chances
from matches.sparring.stand_in import StandIn
from opponent_models.model_file import blank_fit, save_fit
from opponent_models.planning.sense_traits import SENSES
from tree_builder.rules.convert import pack_boards, unpack_move
from tree_builder.turns.rows import useful_requests


class Liking:
    """Gives each named move so many times the chance of any other."""

    def __init__(self, **odds):
        self.odds = odds

    def probabilities(self, boards, choices):
        odds = np.array([self.odds.get(str(unpack_move(move)), 1.0) for move in choices.moves])
        return odds / np.repeat(np.add.reduceat(odds, choices.offsets[:-1]), np.diff(choices.offsets))


def chances(model, belief):
    boards = pack_boards([chess.Board(f"{placement} w - - 0 1") for placement in belief])
    requests = useful_requests(boards[0])
    found = request_chances(model, boards, np.array(list(belief.values())), requests)
    return {str(unpack_move(request)): chance for request, chance in zip(requests, found, strict=True)}


def test_on_a_known_board_a_taken_move_has_the_models_chance_however_many_requests_make_it():
    found = chances(Liking(a1a3=10), {"4k3/8/8/8/8/p7/8/R3K3": 1.0})
    # Besides the capture: the pass, four moves of the rook and five of the king.
    assert sum(found[f"a1a{rank}"] for rank in range(3, 9)) == pytest.approx(10 / 20)


def test_a_king_is_taken_if_it_is_known_and_only_then():
    exposed, hidden = "k7/8/8/8/8/8/8/R3K3", "1k6/8/8/8/8/8/8/R3K3"
    assert chances(Liking(e1e2=1000), {exposed: 0.95, hidden: 0.05})["a1a8"] == pytest.approx(1)
    assert chances(Liking(e1e2=1000), {exposed: 0.1, hidden: 0.9})["a1a8"] < 0.01


def test_a_known_check_is_missed_only_by_a_player_that_mostly_ignores_checks():
    check = {"k3r3/8/8/8/8/8/7P/4K3": 1.0}
    assert chances(Liking(e1d1=20), check)["h2h3"] == 0
    assert chances(Liking(h2h3=20), check)["h2h3"] > 0.5


def test_it_keeps_one_type_for_a_game_and_a_seed_repeats(tmp_path):
    fit = blank_fit()
    fit.types.senses[:3, -SENSES], fit.types.senses[3:, -1] = 50, 50
    save_fit(fit, tmp_path / "corners.npz")

    def play(seed):
        player = StandIn(tmp_path / "corners.npz", Settings(seed=seed))
        passer = RandomBot()
        passer.choose_move = lambda *_: None
        history = play_local_game(player, passer, LocalGame(full_turn_limit=3))[2]
        turns = list(history.turns(chess.WHITE))
        return {history.sense(turn) for turn in turns}, [history.requested_move(turn) for turn in turns]

    games = [play(seed) for seed in range(5)]
    assert {tuple(senses) for senses, _ in games} == {(chess.B2,), (chess.G7,)}
    assert play(0) == games[0] != games[1]
