"""The HTTP side of the ladder: reconchess's protocol on loopback, with the network's faults."""

import base64
import collections
import contextlib
import json
import random
import re
import secrets
import socketserver
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import wait
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

import reconchess
from reconchess import GameHistoryEncoder

from matches.arena.rehearsal.faults import CLIENT_SLEEP_SECONDS, Faults
from matches.arena.rehearsal.remote import RemoteSeat, Reply, Request

MAX_BODY_BYTES = 1 << 16
SERVER_ERRORS = [HTTPStatus.INTERNAL_SERVER_ERROR, HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE]
GAME_PATH = re.compile(r"/api/(?P<area>games|invitations)/(?P<number>[0-9]{1,9})(?:/(?P<endpoint>\w+))?")
FIXED_ANSWERS: dict[str, dict[str, Any]] = {
    "/api/version": {"version": reconchess.__version__},
    "/api/users/": {"usernames": []},
    "/api/users/me/max_games": {},
    "/api/users/me/ranked": {},
    "/api/users/me/version": {"version": 1},
}


class Ladder(socketserver.ThreadingTCPServer):
    """The mock ladder server. A game and its invitation have the same number."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, faults: Faults, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.credentials = ("rehearsal", secrets.token_hex(12))
        self.faults = faults
        self.generator = random.Random(seed)
        self.injected: collections.Counter[str] = collections.Counter()
        self._seats: dict[int, RemoteSeat] = {}
        self._accepted: set[int] = set()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()

    @contextlib.contextmanager
    def inviting(self, seat: RemoteSeat) -> Iterator[None]:
        self._seats[seat.number] = seat
        try:
            yield
        finally:
            del self._seats[seat.number]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def _ask(self, seat: RemoteSeat, request: Request) -> Reply:
        if request.endpoint == "accept":
            self._accepted.add(seat.number)
        if request.endpoint == "game_status" and not seat.is_serving and self.faults.draw_missed_poll(self.generator):
            seat.fault_seconds += CLIENT_SLEEP_SECONDS
            return HTTPStatus.OK, {"is_over": False, "is_my_turn": False}
        seat.requests.put(request)
        while not wait([request.reply], timeout=1).done:
            if seat.number not in self._seats:
                return HTTPStatus.BAD_REQUEST, {"error": f"game {seat.number} is over"}
        return request.reply.result()

    def respond(self, path: str, body: bytes, port: int) -> Reply | None:
        """The reply to one request, or None to drop the connection."""
        route = GAME_PATH.fullmatch(path)
        seat = self._seats.get(int(route["number"])) if route else None
        # The client retries a lost connection only within a game, and not when it resigns.
        may_drop = bool(route and route["area"] == "games" and route["endpoint"] != "error_resign")
        delay, failure = self.faults.draw_delay(self.generator), self.faults.draw_failure(self.generator, may_drop)
        if seat:
            seat.fault_seconds += delay + (CLIENT_SLEEP_SECONDS if failure else 0)
        if delay:
            self.injected["delay"] += 1
            time.sleep(delay)
        if failure:
            self.injected[failure] += 1
            return None if failure == "drop" else (self.generator.choice(SERVER_ERRORS), {"error": "injected"})
        if route and seat:
            return self._ask(seat, Request(route["endpoint"] or "accept", body, port))
        if path == "/api/invitations/":
            return HTTPStatus.OK, {"invitations": sorted(set(self._seats) - self._accepted)}
        if path in FIXED_ANSWERS:
            return HTTPStatus.OK, FIXED_ANSWERS[path]
        return HTTPStatus.NOT_FOUND, {"error": "no such game or endpoint"}


class Handler(BaseHTTPRequestHandler):
    server: Ladder
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def _reply(self) -> Reply | None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.close_connection = True
            return HTTPStatus.BAD_REQUEST, {"error": f"a request holds at most {MAX_BODY_BYTES} bytes"}
        body = self.rfile.read(int(length))
        token = base64.b64encode(":".join(self.server.credentials).encode()).decode()
        if self.headers.get("Authorization") != f"Basic {token}":
            return HTTPStatus.UNAUTHORIZED, {"error": "wrong username or password"}
        return self.server.respond(self.path, body, self.client_address[1])

    def do_GET(self) -> None:
        reply = self._reply()
        if reply is None:
            self.close_connection = True
            return
        content = json.dumps(reply[1], cls=GameHistoryEncoder).encode()
        self.send_response(reply[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        """Keeps a line for every request off the terminal."""
