"""Recorded games made from a script, for the tests of the commands that read them."""

import json
import zipfile

import chess
from reconchess import GameHistoryEncoder, LocalGame

CONDUCT = {"turns": 1, "seconds": 1, "errors": 0, "engine_died": False}


def scripted(script, white="Ada", black="Bob", start=chess.STARTING_FEN, reason=None):
    """The JSON document of a game. A ply is `MOVE` or `SENSE/MOVE`, and `-` passes.

    If both kings still stand, the side to move loses for the `reason` given, or else resigns.
    """
    game = LocalGame()
    game.board = chess.Board(start)
    game.store_players(white, black)
    game.start()
    for ply in script.split():
        sense, _, request = ply.rpartition("/")
        game.sense(chess.parse_square(sense) if sense else None)
        game.move(None if request == "-" else chess.Move.from_uci(request))
        game.end_turn()
    if not game.is_over():
        game.resign()
    game.end()
    document = json.loads(json.dumps(game.get_game_history(), cls=GameHistoryEncoder))
    return document | ({"win_reason": {"type": "WinReason", "value": reason}} if reason else {})


def saved(folder, **documents):
    folder.mkdir(parents=True, exist_ok=True)
    for name, document in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(document))
    return folder


def zipped(path, files, packing=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", packing) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def record_of(color, turns, seconds=3, **more):
    """The key that makes a history a decision record, or that alone is a record without a history."""
    belief = {"boards": 77, "entropy": 1, "complete": True, "likeliest": []}
    option = {"action": "pass", "value": 0.625, "lower": 0, "upper": 1, "rollouts": 1}
    choice = {"belief": belief, "options": [option], "stop": "time", "rollouts": 1, "seconds_left": 2}
    turn = {"mixture": {}, "sense": choice | {"seconds": seconds}, "move": choice | {"seconds": seconds}}
    record = {"version": 2, "color": color, "opponent": "Ada", "settings": {}, "turns": [turn] * turns}
    return {"barreleye": record | more}


def saved_match(folder, games, sides, reason="king capture", seconds=1, **description):
    """The folder of a match. `sides` holds what the description says of each, by name."""
    saved(folder, match={"version": 1, "sides": sides, "seed": 0, **description})
    for number, game in enumerate(games, 1):
        conduct, winner = CONDUCT | {"seconds": seconds}, "white" if game["winner_color"] else "black"
        result = {"winner": winner, "reason": reason, "forfeit": None, "white": conduct, "black": conduct}
        saved(folder / "games", **{f"{number:05}": game})
        saved(folder / "results", **{f"{number:05}": result})
    return folder
