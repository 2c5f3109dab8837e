import chess
import pytest

from matches.support.notation import move_name

BOARD = "r3k3/1P3p2/8/3pP2Q/8/7p/7P/R3K1NR w KQq d6"
NAMES = {
    "g1f3": "Ng1-f3",
    "g1h3": "Ng1xh3",
    "e5d6": "e5xd6",
    "b7a8": "b7xa8Q",
    "e1c1": "O-O-O",
    "e5f6": "e5xf6 (failed)",
    "h2h3": "h2-h3 (failed)",
    "h5e8": "Qh5-e8 (became Qh5xf7)",
    "0000": "pass",
}


@pytest.mark.parametrize(("uci", "name"), NAMES.items())
def test_a_name_marks_captures_and_tells_what_came_of_the_request(uci, name):
    assert move_name(chess.Board(BOARD), chess.Move.from_uci(uci)) == name
