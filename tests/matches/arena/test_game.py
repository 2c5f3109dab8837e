import json
import time

import chess
import pytest
from reconchess import GameHistoryDecoder, WinReason

from matches.arena.clock import Arbiter
from matches.arena.game import GamePlan, play_game
from matches.arena.hosts import Side, close_hosts
from matches.arena.results import Rules
from tests.matches.arena.scripted_bots import KNIGHT_RUSH, START_ENGINE, marked_processes, write_bot

RANDOM = Side("random", "reconchess.bots.random_bot", preload="module")
COLORS = ["white", "black"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    yield tmp_path_factory.mktemp("bots")
    close_hosts()


@pytest.fixture
def play(folder):
    """Plays a scripted bot against a random one. The file is loaded anew in each game, so one host serves all."""

    def play(color="white", rules=None, **code):
        environment = (("PYTHONDONTWRITEBYTECODE", "1"), ("TEST_MARK", str(folder)))
        side = Side("scripted", write_bot(folder / "scripted.py", **code), environment)
        sides = (side, RANDOM) if color == "white" else (RANDOM, side)
        return play_game(GamePlan(*sides, 1, 2, Rules(**{"turn_limit": 3, **(rules or {})})))

    return play


def history_of(game):
    return json.loads(game.history_json, cls=GameHistoryDecoder)


def assert_forfeit(game, color, kind, evidence):
    assert (game.result.points(color), game.result.reason, game.result.forfeit.kind) == (0, kind, kind)
    assert evidence in game.result.forfeit.detail
    assert history_of(game).get_winner_color() == (color == "black")


@pytest.mark.parametrize("color", COLORS)
@pytest.mark.parametrize(
    "callback",
    [
        "__init__",
        "handle_game_start",
        "handle_opponent_move_result",
        "choose_sense",
        "handle_sense_result",
        "choose_move",
        "handle_move_result",
    ],
)
def test_an_exception_is_a_forfeit_with_its_traceback(play, color, callback):
    assert_forfeit(play(color, **{callback: "1 / 0"}), color, "crash", f"in {callback}\n    1 / 0")


@pytest.mark.parametrize(
    ("code", "evidence"),
    [
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(7)", "exit code 7"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "Segmentation fault"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "exit code -9"),
        ("input()", "EOFError"),
        ("os._exit(3) if os.fork() else time.sleep(600)", "exit code 3"),
    ],
)
def test_a_bot_that_exits_forfeits(play, code, evidence):
    assert_forfeit(play("black", choose_move=code), "black", "crash", evidence)


@pytest.mark.parametrize(
    ("callback", "action", "evidence"),
    [
        ("choose_sense", "64", "not a valid square"),
        ("choose_sense", "'e4'", "'e4'"),
        ("choose_sense", "2.5", "2.5"),
        ("choose_move", "'e7e5'", "'e7e5'"),
        ("choose_move", "object()", "<object"),
        ("choose_move", "chess.Move.null()", "not in move_actions"),
        ("choose_move", "chess.Move.from_uci('a8a1')", "a8a1"),
        ("choose_move", "chess.Move(99, -3)", "[99, -3"),
        ("choose_move", "chess.Move(None, None)", "[None, None"),
        ("choose_move", "chess.Move('e7', 'e5')", "choose_move returned"),
    ],
)
def test_nonsense_is_an_illegal_action(play, callback, action, evidence):
    assert_forfeit(play("black", **{callback: f"return {action}"}), "black", "illegal action", evidence)


def test_a_numpy_square_is_played_and_saved(play):
    history = history_of(play(choose_sense="return numpy.int64(9)"))
    assert history.sense(history.first_turn()) == 9


def test_a_hang_on_the_clock_is_a_timeout_that_shows_where(play):
    game = play(rules={"seconds": 0.5, "increment": 0}, choose_move="while True: pass")
    assert_forfeit(game, "white", "timeout", "in choose_move")
    assert history_of(game).get_win_reason() == WinReason.TIMEOUT


def test_a_hang_off_the_clock_is_a_forfeit(play):
    game = play("black", rules={"setup_seconds": 1.5}, handle_game_start="time.sleep(600)")
    assert_forfeit(game, "black", "hang", "in handle_game_start")


def test_a_turn_may_overdraw_by_the_increment_as_in_a_local_game(play):
    game = play(rules={"seconds": 0.2, "increment": 60, "turn_limit": 1}, choose_move="time.sleep(0.3)")
    assert game.result.forfeit is None
    assert game.result.white.seconds >= 0.3


def test_summer_time_costs_the_clock_nothing(monkeypatch):
    arbiter = Arbiter(900, 5)
    try:
        with monkeypatch.context() as patch:
            for zone, step in (("WINTER0", arbiter.start), ("SUMMER-1", arbiter.end_turn)):
                patch.setenv("TZ", zone)
                time.tzset()
                assert not arbiter.is_over()
                step()
    finally:
        time.tzset()
    assert 904 < arbiter.seconds_left_by_color[chess.WHITE] <= 905


def test_the_time_of_a_result_callback_is_off_the_next_seconds_left(play):
    game = play(
        rules={"seconds": 100, "turn_limit": 1},
        handle_sense_result="time.sleep(0.2)",
        choose_move="print(arguments[1])",
    )
    assert float(game.white_log) <= 99.8


def test_a_failure_after_the_end_is_counted_and_leaves_the_result(play):
    game = play(rules={"turn_limit": 4}, choose_move=KNIGHT_RUSH, handle_game_end="1 / 0")
    assert (game.result.winner, game.result.forfeit, game.result.white.errors) == ("white", None, 1)
    assert b"ZeroDivisionError" in game.white_log


def test_the_winner_by_forfeit_and_the_loser_both_hear_of_the_end(play):
    game = play(choose_move="1 / 0", handle_game_end="print(arguments[:2])")
    assert game.white_log == b"(False, <WinReason.RESIGN: 3>)\n"


def test_a_flood_of_output_keeps_its_start_and_its_end(play):
    game = play(__init__="print('first')", choose_move="print('x' * 5_000_000)", handle_game_end="os.write(2, b'last')")
    assert game.result.forfeit is None
    assert game.white_log.startswith(b"first") and game.white_log.endswith(b"last")
    assert len(game.white_log) < 70_000 and b"bytes left out" in game.white_log


def test_error_records_are_counted_for_their_side(play):
    game = play("black", choose_move="logging.getLogger('bot.x').error('fell back'); logging.warning('slow')")
    assert (game.result.white.errors, game.result.black.errors) == (0, 3)
    assert b"fell back" in game.black_log


def test_a_dead_engine_is_noted(play):
    result = play(choose_move="print('Stockfish Engine died')").result
    assert (result.white.engine_died, result.black.engine_died) == (True, False)


@pytest.mark.parametrize("ending", ["pass", "os._exit(1)"])
def test_an_engine_in_its_own_session_dies_with_the_game(play, folder, ending):
    game = play(__init__=f"print({START_ENGINE}.pid)", choose_move=ending)
    assert int(game.white_log) not in [process.pid for process in marked_processes(folder)]
    assert len(marked_processes(folder)) == 1  # The host, which waits for the next game.


def test_the_process_holds_none_of_barreleye(play):
    packages = "{'bot', 'matches', 'tree_builder', 'opponent_models'}"
    assert play(module=f"print({packages} & set(sys.modules))").white_log == b"set()\n"


def test_the_bot_gets_what_a_local_game_would_give(play):
    game = play(
        "black",
        rules={"turn_limit": 1},
        handle_game_start="print(arguments)",
        choose_sense="self.moves = arguments[1]; return 0",
        handle_sense_result="print(type(arguments[0][0]))",
        choose_move="print(arguments[0] is self.moves, len(self.moves))",
    )
    assert game.black_log.decode().splitlines() == [str((False, chess.Board(), "RandomBot")), str(tuple), "True 34"]


def test_each_game_starts_from_the_same_globals_and_its_own_seed(folder):
    source = write_bot(
        folder / "stateful.py",
        module="games = []; own = random.Random(); array = numpy.random.default_rng()",
        __init__="games.append(1); print(len(games), os.environ['BARRELEYE_SEED'])",
        handle_game_start="print(random.random(), numpy.random.random(), own.random(), array.random())",
    )
    side = Side("stateful", source, preload="module")
    first, again, other = (play_game(GamePlan(side, RANDOM, seed, 0, Rules(turn_limit=3))) for seed in (5, 5, 6))
    assert (first.white_log, first.history_json) == (again.white_log, again.history_json)
    assert first.white_log.startswith(b"1 5\n") and other.white_log.startswith(b"1 6\n")
    assert not set(first.white_log.split()[2:]) & set(other.white_log.split()[2:])
