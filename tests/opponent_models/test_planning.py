import chess
import numpy as np
import pytest

from bot.parts import make_evaluator
from bot.settings import Settings
from opponent_models.catalogue import habits, load_opponent
from opponent_models.model_file import shipped_fit
from opponent_models.planning.evidence import Expectation, likelihoods
from opponent_models.planning.minds import MindMixture
from opponent_models.planning.mirror import Mirror
from opponent_models.planning.study import Student
from tests.support import candidates_of
from tree_builder.deadline import NEVER, Deadline
from tree_builder.rules.convert import pack_boards, pack_move, unpack_board
from tree_builder.rules.move_lists import list_choices

EVALUATOR = make_evaluator(Settings())
MIXTURE = MindMixture(shipped_fit().minds)
PLANNER = MIXTURE.names.index("planner")
# Black's king has room and its pawns are defended. Each of White's pieces has one safe check.
KNIGHT_CHECK, ROOK_CHECK = "g4f6", "a1a8"
KNIGHT_ONLY = "4k3/1pp1p1p1/1p1p4/6pp/6N1/8/5PPP/6K1 w - -"
ROOK_ONLY = "4k3/1pp1p1p1/1p1p4/6pp/8/8/5PPP/R5K1 w - -"
BOTH = "4k3/1pp1p1p1/1p1p4/6pp/6N1/8/5PPP/R5K1 w - -"


def code(uci):
    return pack_move(chess.Move.from_uci(uci))


def studied(fen, mind=PLANNER):
    """For an opponent of one mind who knows the board before the move: by move, the gain and the chance of no sight."""
    student, shares = Student(EVALUATOR, habits(EVALUATOR), MIXTURE.minds), np.eye(len(MIXTURE.names))[mind]
    study = student.study(pack_boards([chess.Board(fen)]), np.ones(1), shares, NEVER)
    return {move: (study.gains[row, mind, 0], study.unseen[row]) for row, move in enumerate(study.moves.tolist())}


def after(fen, *moves):
    board = chess.Board(fen)
    for move in moves:
        board.push(chess.Move.from_uci(move))
    return board


def play(forecast, board, move):
    """The opponent after we have made that move."""
    return forecast.observe(candidates_of([board.fen()], models=len(forecast.later_moves.names)), code(move))


def first_forecast(defence=False):
    return load_opponent("mixture", EVALUATOR, 55.0, defence).foresee(NEVER)


def test_a_lone_threat_that_they_are_sure_to_sense_wins_nothing():
    gain, unseen = studied(KNIGHT_ONLY)[code(KNIGHT_CHECK)]
    assert unseen < 0.02
    assert gain < 0.02


def test_two_threats_that_one_sense_cannot_cover_are_worth_more_than_either():
    alone = [studied(KNIGHT_ONLY)[code(KNIGHT_CHECK)][0], studied(ROOK_ONLY)[code(ROOK_CHECK)][0]]
    both = studied(BOTH)
    assert max(both[code(KNIGHT_CHECK)][0], both[code(ROOK_CHECK)][0]) > max(alone) + 0.2


@pytest.mark.parametrize("mind", range(len(MIXTURE.names)))
def test_a_capture_is_always_noticed(mind):
    found = studied("4k3/3p4/4p3/8/8/7B/8/4K3 w - -", mind)
    gain, unseen = found[code("h3e6")]
    assert unseen == 0
    assert gain < 0.02
    assert found[code("e1d1")][1] > 0


def test_the_mirror_keeps_what_their_sense_cannot_rule_out_and_a_capture_narrows_it():
    mirror = play(first_forecast(), chess.Board(), "a2a3").reply(NEVER).mirror
    truth = after(chess.STARTING_FEN, "a2a3", "g8f6")
    boards, weights = mirror.beside(pack_boards([truth])[0])
    believed = [unpack_board(board) for board in boards]
    assert believed[0].board_fen() == truth.board_fen()
    assert len({board.board_fen() for board in believed}) == len(believed) > 5
    assert all(board.occupied_co[chess.BLACK] == truth.occupied_co[chess.BLACK] for board in believed)
    assert weights.sum() == pytest.approx(1)

    truth.remove_piece_at(chess.B1)
    narrowed = [unpack_board(board) for board in mirror.beside(pack_boards([truth])[0])[0]]
    assert len(narrowed) == sum(board.piece_at(chess.B1) is not None for board in believed) < len(believed)
    assert not any(board.piece_at(chess.B1) for board in narrowed)


def test_a_mirror_says_nothing_of_a_board_with_other_pieces_of_ours():
    mirror = Mirror(pack_boards([after(chess.STARTING_FEN, move) for move in ("e2e4", "d2d4")]), np.ones(2))
    assert len(mirror.beside(pack_boards([after(chess.STARTING_FEN, "e2e4", "a7a6")])[0])[0]) == 2
    assert len(mirror.beside(pack_boards([after(chess.STARTING_FEN, "c2c4", "a7a6")])[0])[0]) == 1


def test_a_lost_rook_takes_its_castling_right_from_every_placement():
    start = "4k3/8/8/8/8/8/P7/R3K2R w KQ -"
    mirror = Mirror(pack_boards([after(start, "a2a3"), after(start, "a2a4")]), np.ones(2))
    boards, _ = mirror.beside(pack_boards([chess.Board("4k3/8/8/8/8/P7/8/R3K3 w Q -")])[0])
    assert [unpack_board(board).castling_xfen() for board in boards] == ["Q", "Q"]


def test_without_time_the_mirror_gives_way():
    forecast, late = first_forecast(defence=True), Deadline(lambda: 0.0)
    assert forecast.sight.outlook(pack_boards([chess.Board()])[0], late) is None
    nodes = int(EVALUATOR.searchers["nodes"][0])
    mirror = play(forecast, chess.Board(), "a2a3").reply(late).mirror
    assert EVALUATOR.searchers["nodes"][0] == nodes
    assert len(mirror.beside(pack_boards([after(chess.STARTING_FEN, "a2a3", "g8f6")])[0])[0]) == 1


def test_a_rival_that_keeps_meeting_our_tricks_is_soon_expected_to():
    forecast, board = first_forecast(), chess.Board(BOTH)
    record = pack_boards([board])[0]

    def worth_of_the_trick():
        outlook = forecast.sight.outlook(record, NEVER)
        return outlook.gains[outlook.moves == code(KNIGHT_CHECK)].item()

    first = worth_of_the_trick()
    for _ in range(8):
        forecast = play(forecast, board, KNIGHT_CHECK).foresee(NEVER)
        # The board is set up again, so their reply to this move is not worked out.
        forecast = play(forecast, after(BOTH, KNIGHT_CHECK, "e7f6"), "g1f1").foresee(Deadline(lambda: 0.0))
    assert forecast.sight.minds["watchful"] > 0.3
    assert worth_of_the_trick() < 0.7 * first


def test_a_reply_of_which_nothing_was_learned_is_no_evidence():
    now = candidates_of([after(BOTH, move).fen() for move in ("g1f1", "g1h1", "h2h3")], [1, 2, 5])
    losses, predicted = np.array([0.5, 0.0, 0.1]), np.array([0.05, 0.3])
    expected = Expectation(now.boards, 0.5, losses, now.weights, np.zeros((2, 3)), predicted)
    assert likelihoods([expected], now) == pytest.approx([1, 1])
    missed = likelihoods([expected], now._replace(weights=np.array([1.0, 0, 0])))
    assert missed[0] < 1 < missed[1]


@pytest.mark.parametrize("losses", [[0.5, 0.0, 0.0], [0.1, 0.0, 0.05]])
def test_over_many_replies_the_mind_that_predicts_their_mean_loss_gains_most(losses):
    now = candidates_of([after(BOTH, move).fen() for move in ("g1f1", "g1h1", "h2h3")], [1, 1, 1])
    played, losses = np.array([0.1, 0.5, 0.4]), np.array(losses)
    predicted = played @ losses * np.array([0.5, 0.75, 1, 1.25, 1.5])
    expected = Expectation(now.boards, 0.5, losses, now.weights, np.zeros((5, 3)), predicted)
    by_reply = [likelihoods([expected], now._replace(weights=sure)) for sure in np.eye(3)]
    assert np.argmax(played @ np.log(by_reply)) == 2


def test_a_mind_may_be_trusted_to_miss_quiet_threats_and_no_check():
    trust = np.zeros_like(MIXTURE.minds.trust)
    trust[0] = 1
    student = Student(EVALUATOR, habits(EVALUATOR), MIXTURE.minds._replace(trust=trust))
    study = student.study(pack_boards([chess.Board(BOTH)]), np.ones(1), MIXTURE.priors, NEVER)
    check = study.row_of(code(KNIGHT_CHECK))
    assert study.gains[check].any() and not study.trusted_gains[check].any()
    assert study.trusted_gains.any()


def test_with_defence_the_belief_expects_the_moves_that_we_would_miss():
    # Nc5 hangs the knight, and threatens mate far from where we would look for the rook's check.
    before = chess.Board("4k1nr/1pp1pppp/3p4/8/4N3/8/1PP2PPP/R5K1 b - -")
    boards, chances = pack_boards([after(before.fen(), "c7c6")]), []
    for defence in (False, True):
        forecast, choices = play(first_forecast(defence), before, "c7c6").foresee(NEVER), list_choices(boards)
        chances.append(forecast.last_move.joint(boards, choices).sum(axis=1)[choices.moves == code("e4c5")].item())
    assert chances[1] > chances[0] + 0.2


@pytest.mark.parametrize("name", ["uniform", "attacker", "passive", "softmax"])
def test_a_plain_model_is_not_given_a_mind(name):
    opponent = load_opponent(name, EVALUATOR, 55.0, defence=True)
    assert opponent.foresee(NEVER).sight is None
    assert opponent.moves.names == (name,)


def test_what_was_worked_out_for_their_last_reply_is_not_applied_to_their_next():
    before = chess.Board("4k1nr/1pp1pppp/3p4/8/4N3/8/1PP2PPP/R5K1 b - -")
    # If both sides then pass, they face the very board that was worked out.
    boards = pack_boards([after(before.fen(), "c7c6")])
    first = first_forecast(defence=True)
    fresh, forecast = first.later_moves.joint(boards, list_choices(boards)), play(first, before, "c7c6").foresee(NEVER)
    assert forecast.last_move.joint(boards, list_choices(boards)) != pytest.approx(fresh)
    assert forecast.later_moves.joint(boards, list_choices(boards)) == pytest.approx(fresh)
