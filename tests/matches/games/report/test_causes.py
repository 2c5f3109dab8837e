import chess
import pytest

from bot.records import BeliefRecord, ChoiceRecord, GameRecord, LikelyBoard, OptionRecord, TurnRecord
from bot.settings import Settings
from matches.games.replay.reading import read_game
from matches.games.report.causes import Cause, cause_of
from matches.games.report.decisive import decisive_move
from matches.games.report.evidence import gather
from tests.scripted_games import saved, scripted

# Black loses every game here.
RAID = "b1a3 h2/a7a6 a3b5 h2/h7h6 b5d6 h2/h6h5 d6e8"
GAMBLE = "d2d4 d3/e7e6 a2a3 b3/d8e7 h2h3 g3/e7b4 b4/a3b4 b4/f7f6 e2e3 e3/a7a6 d1h5 b2/a6a5 h5e8"


def evidence_of(folder, script, max_boards=300, choice=None, turn=1):
    game = read_game(saved(folder, game=scripted(script)) / "game.json")
    if choice:
        turns = [TurnRecord(mixture={}, sense=choice, move=choice)] * turn
        game = game._replace(record=GameRecord(color="black", opponent="Ada", settings={}, turns=turns))
    return gather(game, chess.BLACK, Settings(), max_boards)


def choice_of(complete=False, fens=(), boards=1000, unseen_worth=None):
    likeliest = [LikelyBoard(fen=fen, weight=1 / len(fens)) for fen in fens]
    belief = BeliefRecord(boards=boards, entropy=1, complete=complete, likeliest=likeliest)
    option = OptionRecord(action="pass", value=0.5, lower=0, upper=1, rollouts=1, unseen_worth=unseen_worth)
    return ChoiceRecord(belief=belief, options=[option], stop="time", rollouts=1, seconds=1, seconds_left=9)


@pytest.mark.parametrize(
    ("values", "place", "fall"),
    [
        pytest.param([0.5, 0.2, 0.2, 0.0], 1, 0.3, id="the blunder, not the capture of the king"),
        pytest.param([0.5, 0.1, 0.5, 0.45, 0.0], 4, 0.45, id="not a blunder that was made up"),
        pytest.param([0.95, 0.55, 0.3, 0.2, 0.0], 2, 0.25, id="not the loss of a large lead"),
        pytest.param([0.45, 0.3, 0.24, 0.0], 1, 0.15, id="no move of a game already lost"),
    ],
)
def test_the_decisive_move_lost_most_for_good(values, place, fall):
    unchanged_by_replies = [0.5, *(value for value in values for _ in range(2))][:-1]
    assert decisive_move(unchanged_by_replies) == (place, pytest.approx(fall))


def test_an_error_that_the_reply_let_pass_lost_nothing_and_a_gift_made_nothing_up():
    assert decisive_move([0.5, 0.3, 0.5, 0.2, 0.2, 0.0]) == (1, pytest.approx(0.3))
    assert decisive_move([0.5, 0.2, 0.2, 0.2, 1.0, 0.0]) == (0, pytest.approx(0.3))


@pytest.mark.parametrize(
    ("script", "turn", "cause"),
    [
        ("e2e3 a2/f7f6 d1h5 a2/a7a6 h5e8", 2, Cause.UNSEEN_CHECK),
        ("e2e3 a2/a7a6 d1h5 a2/f7f6 h5e8", 2, Cause.INTO_CHECK),
        ("c2c3 g2/h7h6 d1c2 f2/f7f6 c2g6 g5/a7a6 g6e8", 2, Cause.UNSEEN_MATE),
        ("h2h3 a2/d7d6 a2a3 d2/c8g4 h3g4 g4/f7f6 e2e3 a6/d6d5 f1b5 g2/h7h6 b5e8", 2, Cause.UNSEEN_MOVE),
        ("e2e4 e3/e7e5 g1f3 f3/d8g5 f3g5 g5/f7f6 d1h5 b2/a7a6 h5e8", 2, Cause.OUTPLAYED),
        (GAMBLE, 3, Cause.GAMBLE_SEEN),
    ],
)
def test_a_history_alone_gives_the_turn_and_the_cause(tmp_path, script, turn, cause):
    evidence = evidence_of(tmp_path, script)
    assert (evidence.turn, cause_of(evidence)) == (turn, cause)


def test_a_record_overrules_the_recomputed_belief(tmp_path):
    def cause(max_boards, **belief):
        return cause_of(evidence_of(tmp_path, RAID, max_boards, belief and choice_of(**belief), turn=3))

    assert cause(1) == Cause.DROPPED
    assert cause(1, complete=True) == Cause.UNSEEN_CHECK
    assert cause(300, boards=1, fens=[chess.STARTING_FEN]) == Cause.DROPPED


def test_a_record_says_whether_a_threat_was_a_gamble(tmp_path):
    evidence = evidence_of(tmp_path, GAMBLE, choice=choice_of(unseen_worth=0.0), turn=3)
    assert cause_of(evidence) == Cause.OUTPLAYED
    assert cause_of(evidence._replace(choice=choice_of(unseen_worth=0.1))) == Cause.GAMBLE_SEEN
    assert cause_of(evidence._replace(choice=None, move_found=False)) == Cause.OUTPLAYED
    assert cause_of(evidence._replace(lasting_fall=0.01, truth=0.1)) == Cause.OUTPLAYED_IN_DOUBT
