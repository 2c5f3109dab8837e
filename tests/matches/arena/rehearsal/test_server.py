import pytest
import reconchess
import requests

from matches.arena.rehearsal.faults import Faults
from matches.arena.rehearsal.server import Ladder


@pytest.fixture
def ladder():
    with Ladder(Faults(), seed=0) as ladder, ladder.running():
        yield ladder


def get(ladder, path, **options):
    with requests.Session() as session:
        session.trust_env = False
        url = f"http://127.0.0.1:{ladder.server_address[1]}/api/{path}"
        return session.get(url, **{"auth": ladder.credentials, "timeout": 60, **options})


def test_it_listens_on_loopback_and_asks_for_its_credentials(ladder):
    assert ladder.socket.getsockname()[0] == "127.0.0.1"
    assert get(ladder, "version").json() == {"version": reconchess.__version__}
    assert get(ladder, "version", auth=("rehearsal", "guess")).status_code == 401


def test_an_unknown_game_gets_a_json_error(ladder):
    response = get(ladder, "games/7/color")
    assert response.status_code == 404 and "error" in response.json()


def test_5xx_replies_are_injected(ladder):
    ladder.faults = Faults(frozenset({"5xx"}), rate=0.4)
    statuses = [get(ladder, "version").status_code for _ in range(20)]
    assert 0 < sum(status >= 500 for status in statuses) == ladder.injected["5xx"] < 20


def test_connections_are_dropped_only_where_the_client_retries(ladder):
    ladder.faults = Faults(frozenset({"drop"}), rate=0.4)
    for path in ["invitations/1", "invitations/1/finish", "games/1/error_resign", "version"] * 5:
        get(ladder, path)
    assert not ladder.injected
    with pytest.raises(requests.ConnectionError):
        for _ in range(20):
            get(ladder, "games/1/color")
