import chess
import numpy as np
import pytest
from reconchess import LocalGame, play_local_game
from reconchess.bots.random_bot import RandomBot

from bot.settings import Settings
from matches.sparring.imitation import imitation_features
from matches.sparring.stand_in import StandIn
from matches.sparring.tilt import UNFITTED
from opponent_models.model_file import blank_fit, save_fit
from opponent_models.single import ModelError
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
    found = np.exp(imitation_features(model, boards, np.array(list(belief.values())), requests)[:, 0])
    return {str(unpack_move(request)): chance for request, chance in zip(requests, found, strict=True)}


def test_on_a_known_board_a_taken_move_has_the_models_chance_however_many_requests_make_it():
    found = chances(Liking(a1a3=10), {"4k3/8/8/8/8/p7/8/R3K3": 1.0})
    # Besides the capture: the pass, four moves of the rook and five of the king.
    assert sum(found[f"a1a{rank}"] for rank in range(3, 9)) == pytest.approx(10 / 20)


def moves_of_a_stand_in(folder, placement, **tilt):
    """Its moves in five games from a known board, with a prior policy that moves at random."""
    save_fit(blank_fit(), folder / "blank.npz", **tilt)
    moves = []
    for seed in range(5):
        player = StandIn(folder / "blank.npz", Settings(seed=seed))
        player.handle_game_start(chess.WHITE, chess.Board(f"{placement} w - - 0 1"), "")
        moves.append(str(player.choose_move([], np.inf)))
    return moves


def test_the_chances_for_both_kings_are_means_over_the_belief():
    boards = pack_boards([chess.Board(f"{top}/8/8/8/8/8/8/R3K3 w - -") for top in ("k7", "1k2r3")])
    requests = useful_requests(boards[0])
    found = imitation_features(Liking(), boards, np.array([0.25, 0.75]), requests)
    by_request = dict(zip(map(str, map(unpack_move, requests)), found[:, 1:].tolist(), strict=True))
    assert by_request["a1a8"] == [0.25, 0.25] and by_request["e1d1"] == [0, 1]


def test_a_file_without_a_tilt_parries_a_known_check(tmp_path):
    assert set(moves_of_a_stand_in(tmp_path, "k3r3/8/8/8/8/8/7P/4K3")) <= {"e1d1", "e1d2", "e1f1", "e1f2"}


def test_it_follows_the_search_as_far_as_its_tilt_says(tmp_path):
    loose_queen, searching = "4k3/pppp4/8/8/3q4/8/4NPPP/4K3", np.array([1, 0, 0, 0, -20, -20, 0], np.float32)
    assert set(moves_of_a_stand_in(tmp_path, loose_queen, move_tilt=searching)) == {"e2d4"}
    assert len(set(moves_of_a_stand_in(tmp_path, loose_queen))) > 1


def test_a_tilt_of_the_wrong_shape_is_refused(tmp_path):
    save_fit(blank_fit(), tmp_path / "bad.npz", move_tilt=UNFITTED.move_tilt[1:])
    with pytest.raises(ModelError, match=r"bad\.npz is damaged"):
        StandIn(tmp_path / "bad.npz")


def test_it_senses_by_the_fit_and_a_seed_repeats(tmp_path):
    fit = blank_fit()
    fit.types.senses[:, -1] = 50
    save_fit(fit, tmp_path / "corner.npz")

    def play(seed):
        player = StandIn(tmp_path / "corner.npz", Settings(seed=seed))
        passer = RandomBot()
        passer.choose_move = lambda *_: None
        history = play_local_game(player, passer, LocalGame(full_turn_limit=3))[2]
        turns = list(history.turns(chess.WHITE))
        return {history.sense(turn) for turn in turns}, [history.requested_move(turn) for turn in turns]

    assert (first := play(0)) == play(0) != play(1)
    assert first[0] == {chess.G7}
