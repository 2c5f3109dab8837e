import chess
import numpy as np
import pytest

from bot.budget import Budget
from bot.parts import assemble, make_evaluator
from bot.settings import Settings
from opponent_models.catalogue import load_opponent, turn_solver
from opponent_models.model_file import shipped_fit
from opponent_models.planning.answer_table import AnswerTable
from opponent_models.planning.opponent_belief import OpponentBelief
from opponent_models.tuning import ModelTuning
from tests.support import candidates_of, of_types, quick_settings
from tree_builder.belief.observations import played
from tree_builder.deadline import NEVER, Deadline
from tree_builder.opponent import mean_chances
from tree_builder.rules.convert import pack_boards, pack_move, unpack_board, unpack_move
from tree_builder.rules.keys import sense_labels
from tree_builder.rules.move_lists import list_choices
from tree_builder.turns.builder import Preferences, TurnTree

EVALUATOR = make_evaluator(Settings())
TYPES = shipped_fit().types
# Black's king has room and its pawns are defended. Each of White's pieces has one safe check.
KNIGHT_CHECK, ROOK_CHECK = "g4f6", "a1a8"
KNIGHT_ONLY = "4k3/1pp1p1p1/1p1p4/6pp/6N1/8/5PPP/6K1 w - -"
ROOK_ONLY = "4k3/1pp1p1p1/1p1p4/6pp/8/8/5PPP/R5K1 w - -"
BOTH = "4k3/1pp1p1p1/1p1p4/6pp/6N1/8/5PPP/R5K1 w - -"
# After c6, Nc5 hangs the knight, and threatens mate far from where Black would look for the rook's check.
BEFORE_THE_TRICK = chess.Board("4k1nr/1pp1pppp/3p4/8/4N3/8/1PP2PPP/R5K1 b - -")
TRICK_BOARD, TRICK = "4k1nr/1p2pppp/2pp4/8/4N3/8/1PP2PPP/R5K1 w - -", "e4c5"
# The check on h2 gives the bishop away to anyone who looks there, and one who expects plain chess has no reason to.
SACRIFICE_BOARD, SACRIFICE = "r2qr1k1/1p3ppp/p1nb2b1/8/3PB3/P2Q1N1P/1B3PP1/1R2R1K1 b - -", "d6h2"


def code(uci):
    return pack_move(chess.Move.from_uci(uci))


def solved(fen):
    """For an opponent who knows the board before the move: by move, the reply's loss and the chance of no sight."""
    turn = turn_solver(EVALUATOR, TYPES).solve(pack_boards([chess.Board(fen)]), np.ones(1), TYPES.priors, NEVER)
    return {move: (turn.hoped[row], turn.unseen[row]) for row, move in enumerate(turn.moves.tolist())}


def after(fen, *moves):
    board = chess.Board(fen)
    for move in moves:
        board.push(chess.Move.from_uci(move))
    return board


def play(forecast, board, move):
    """The opponent after we have made that move."""
    return forecast.observe(candidates_of([board.fen()], types=len(TYPES.priors)), code(move))


def first_forecast(defence=False, **tuning):
    return load_opponent("mixture", EVALUATOR, 55.0, defence, tuning=ModelTuning(**tuning)).foresee(NEVER)


def belief_after(opponent, deadline):
    return (
        opponent.foresee(deadline)
        .observe(candidates_of([chess.STARTING_FEN], types=len(TYPES.priors)), 0)
        .solver.belief
    )


def chance_of(move, forecast, board):
    choices = list_choices(boards := pack_boards([board]))
    return mean_chances(forecast.last_move, boards, choices)[choices.moves == code(move)].item()


def test_a_plan_loses_what_a_slow_obvious_player_loses():
    before = pack_boards([chess.Board(BOTH)])
    boards = played(before, list_choices(before).moves)
    weights = np.random.default_rng(0).random(len(boards))
    plan = AnswerTable(EVALUATOR, boards, weights, np.arange(len(boards)), 1, 0.02, NEVER).plan
    turn = TurnTree(EVALUATOR, Preferences(0, 0), np.random.default_rng(0))
    turn.rows_of(boards)
    values = turn.table.cells["value"][: turn.table.used[0]["cells"]].reshape(len(boards), -1)
    for sense, labels in enumerate(sense_labels(boards, int(chess.WHITE)).T):
        for truth, own in enumerate(values):
            alike = labels == labels[truth]
            odds = np.exp(np.average(values[alike], axis=0, weights=weights[alike]) / 0.02)
            assert plan.losses[sense, truth] == pytest.approx(1 - odds @ own / odds.sum() / own.max(), abs=1e-6)


def test_a_lone_threat_that_they_are_sure_to_sense_wins_nothing():
    assert solved(KNIGHT_ONLY)[code(KNIGHT_CHECK)][0] < 0.05


def test_two_threats_that_one_sense_cannot_cover_are_worth_more_than_either():
    alone = [solved(KNIGHT_ONLY)[code(KNIGHT_CHECK)][0], solved(ROOK_ONLY)[code(ROOK_CHECK)][0]]
    both = solved(BOTH)
    assert max(both[code(KNIGHT_CHECK)][0], both[code(ROOK_CHECK)][0]) > max(alone) + 0.2


def test_a_capture_is_always_noticed():
    found = solved("4k3/3p4/4p3/8/8/7B/8/4K3 w - -")
    losses, unseen = found[code("h3e6")]
    assert unseen == 0
    assert losses < 0.02
    assert found[code("e1d1")][1] > 0


def test_their_belief_keeps_what_their_sense_cannot_rule_out_and_a_capture_narrows_it():
    belief = belief_after(play(first_forecast(), chess.Board(), "a2a3"), NEVER)
    truth = after(chess.STARTING_FEN, "a2a3", "g8f6")
    boards, weights = belief.beside(pack_boards([truth])[0])
    believed = [unpack_board(board) for board in boards]
    assert believed[0].board_fen() == truth.board_fen()
    assert len({board.board_fen() for board in believed}) == len(believed) > 5
    assert all(board.occupied_co[chess.BLACK] == truth.occupied_co[chess.BLACK] for board in believed)
    assert weights.sum() == pytest.approx(1)

    truth.remove_piece_at(chess.B1)
    narrowed = [unpack_board(board) for board in belief.beside(pack_boards([truth])[0])[0]]
    assert len(narrowed) == sum(board.piece_at(chess.B1) is not None for board in believed) < len(believed)
    assert not any(board.piece_at(chess.B1) for board in narrowed)


def test_their_belief_says_nothing_of_a_board_with_other_pieces_of_ours():
    belief = OpponentBelief(pack_boards([after(chess.STARTING_FEN, move) for move in ("e2e4", "d2d4")]), np.ones(2))
    assert len(belief.beside(pack_boards([after(chess.STARTING_FEN, "e2e4", "a7a6")])[0])[0]) == 2
    assert len(belief.beside(pack_boards([after(chess.STARTING_FEN, "c2c4", "a7a6")])[0])[0]) == 1


def test_a_lost_rook_takes_its_castling_right_from_every_placement():
    start = "4k3/8/8/8/8/8/P7/R3K2R w KQ -"
    belief = OpponentBelief(pack_boards([after(start, "a2a3"), after(start, "a2a4")]), np.ones(2))
    boards, _ = belief.beside(pack_boards([chess.Board("4k3/8/8/8/8/P7/8/R3K3 w Q -")])[0])
    assert [unpack_board(board).castling_xfen() for board in boards] == ["Q", "Q"]


def test_without_time_their_belief_gives_way():
    forecast, late = first_forecast(defence=True), Deadline(lambda: 0.0)
    assert forecast.outlook(pack_boards([chess.Board()])[0], late) is None
    nodes = int(EVALUATOR.search_memory["nodes"][0])
    belief = belief_after(play(forecast, chess.Board(), "a2a3"), late)
    assert EVALUATOR.search_memory["nodes"][0] == nodes
    assert len(belief.beside(pack_boards([after(chess.STARTING_FEN, "a2a3", "g8f6")])[0])[0]) == 1


def test_against_one_who_expects_a_trick_we_play_it_less():
    def times_played(kind):
        moves, own = [], {"trust": TYPES.trust[kind], "check_trust": TYPES.check_trust[kind]}
        for seed in range(4):
            _, opponent, belief, planner = assemble(quick_settings(), chess.Board(SACRIFICE_BOARD), chess.BLACK, seed)
            planner.skip_sense(belief.candidates, of_types(opponent, **own).foresee(NEVER))
            moves.append(str(unpack_move(planner.choose_move(belief.candidates, Budget(300)).action)))
        return moves.count(SACRIFICE)

    assert times_played(TYPES.trust.argmax()) > times_played(TYPES.trust.argmin())


def test_with_defence_the_belief_expects_the_moves_that_we_would_miss():
    without, defended = (
        chance_of(
            TRICK, play(first_forecast(defence), BEFORE_THE_TRICK, "c7c6").foresee(NEVER), chess.Board(TRICK_BOARD)
        )
        for defence in (False, True)
    )
    assert defended > 1.5 * without


def test_a_queen_that_hangs_only_because_they_missed_our_last_move_is_still_expected():
    # With our knight still on c3, Qa5 is an ordinary move.
    board = chess.Board("r2qk2r/pp2p1bp/3pp1p1/4n3/2P1P3/2N1P3/PP1QB1PP/R4RK1 w kq -")
    on_true_board, on_theirs = (
        chance_of(
            "d8a5", play(first_forecast(True, **tuning), board, "c3b5").foresee(NEVER), after(board.fen(), "c3b5")
        )
        for tuning in ({"believed_boards": 0}, {})
    )
    assert on_theirs > max(1.5 * on_true_board, 0.01)


@pytest.mark.parametrize("name", ["uniform", "attacker", "passive", "softmax"])
def test_a_simple_model_is_of_one_type(name):
    assert load_opponent(name, EVALUATOR, 55.0, defence=True).moves.shares == {name: 1}


def test_what_was_worked_out_for_their_last_reply_is_not_applied_to_their_next():
    # If both sides then pass, they face the very board that was worked out.
    choices, first = list_choices(boards := pack_boards([chess.Board(TRICK_BOARD)])), first_forecast(defence=True)
    fresh, forecast = first.later_moves.by_type(boards, choices), play(first, BEFORE_THE_TRICK, "c7c6").foresee(NEVER)
    assert forecast.last_move.by_type(boards, choices) != pytest.approx(fresh)
    assert forecast.later_moves.by_type(boards, choices) == pytest.approx(fresh)
