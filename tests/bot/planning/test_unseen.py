import chess
import numpy as np
import pytest

from bot import Barreleye
from tests.support import SeededRandom, first_move, play, quick_settings
from tree_builder.rules.convert import unpack_move

# Two checks that one sense cannot cover.
TWO_CHECKS = "4k3/1pp1p1p1/1p1p4/6pp/6N1/8/5PPP/R5K1 w - -"


def move_decision(fen, **changes):
    return first_move(fen, 200, whim=0.0, **changes)


def test_a_decision_says_what_goes_unseen_and_where_they_will_look():
    decision = move_decision(TWO_CHECKS)
    [check] = [option for option in decision.options if str(unpack_move(option.action)) == "a1a8"]
    assert check.unseen > 0.3
    assert 0.005 < check.unseen_worth < check.value
    assert sum(decision.looks.values()) == pytest.approx(1, abs=0.1)


def test_a_model_of_moves_alone_is_expected_to_err_but_not_to_look():
    decision = move_decision(TWO_CHECKS, opponent_model="passive")
    assert (decision.looks, decision.options[0].unseen) == (None, None)
    assert decision.options[0].unseen_worth > 0.05


@pytest.mark.parametrize("changes", [{"model_trust": 0.0}, {"self_play_share": 0.0}], ids=str)
def test_without_solved_replies_nothing_is_said_to_go_unseen(changes):
    decision = move_decision(TWO_CHECKS, **changes)
    assert (decision.looks, decision.options[0].unseen, decision.options[0].unseen_worth) == (None, None, None)


class Shuffler(SeededRandom):
    def __init__(self, moves):
        super().__init__()
        self.moves = iter(moves.split())

    def choose_move(self, move_actions, seconds_left):
        return chess.Move.from_uci(next(self.moves))


def test_the_same_observations_give_the_same_actions_whatever_the_hidden_board():
    def game(moves):
        player = Barreleye(quick_settings(rollouts_per_turn=200))
        history = play(player, Shuffler(moves), full_turn_limit=3)[2]
        turns = list(history.turns(chess.WHITE))
        seen = [(history.sense_result(turn), history.move_result(turn)) for turn in turns]
        return seen, [(history.sense(turn), history.requested_move(turn)) for turn in turns]

    (seen, actions), (other_seen, other_actions) = game("h7h6 h8h7 h7h8"), game("h7h6 h6h5 h5h4")
    assert seen == other_seen
    assert actions == other_actions
    assert len(np.unique([sense for sense, _ in actions])) > 1
