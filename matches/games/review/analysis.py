"""Gathers all that the page shows of a game. The page's scripts are the only reader of this layout."""

from collections.abc import Sequence
from typing import Any

import chess

from bot.parts import board_limit
from bot.records import TurnRecord
from bot.settings import Settings
from matches.games.analysis.advice import advice_for, on_a_budget
from matches.games.replay.following import opponent_of
from matches.games.replay.one_side import SeenTurn, Side, side_of
from matches.games.replay.reading import OneSidedGame, RecordedGame
from matches.games.review.knowledge import views
from matches.games.review.turning_points import falls, king_lost, shocks, underweighted
from matches.games.review.verdicts import verdicts
from matches.support.progress import progress

# A long game gets a lower cap, so that the work for a whole game is bounded.
BOARDS_PER_TURN, BOARDS_PER_GAME = 20_000, 4_000_000
BOARDS_PER_MODELLED_BOARD = 100
ROLLOUTS_PER_TURN, ROLLOUTS_PER_GAME = 1000, 200_000

Plies = dict[int, dict[str, Any]]  # by number
BySide = dict[chess.Color, Settings]


class ReviewError(ValueError):
    """A game that is readable but cannot be reviewed."""


def capped(settings: Settings, plies: int, max_boards: int | None) -> Settings:
    cap = max_boards or min(BOARDS_PER_TURN, BOARDS_PER_GAME // plies, settings.max_boards)
    modelled = min(settings.modelled_boards, max(cap // BOARDS_PER_MODELLED_BOARD, 1))
    return settings.model_copy(update={"max_boards": cap, "modelled_boards": modelled})


def _uci(move: chess.Move | None) -> str | None:
    return move.uci() if move else None


def _describe(turn: SeenTurn) -> dict[str, Any]:
    move = turn.move and {
        "requested": _uci(turn.move.requested),
        "taken": _uci(turn.move.taken),
        "capture": turn.move.capture_square,
    }
    return {"lost": turn.lost, "sense": turn.sense, "move": move}


def _sides(game: RecordedGame | OneSidedGame) -> list[Side]:
    """The sides whose observations are known."""
    if isinstance(game, RecordedGame):
        return [side_of(game.plies, color) for color in chess.COLORS]
    return [game.side] if game.side else []


def _followed(sides: Sequence[Side], truths: Sequence[chess.Board], settings: BySide) -> Plies:
    plies = {turn.ply: _describe(turn) for side in sides for turn in side.turns}
    found = (view for side in sides for view in views(side, truths, settings[side.color]))
    total = 2 * len(plies) + len(truths)
    for view in progress(found, "Following", total=total, leave=False, unit=" beliefs", delay=1):
        plies[view.ply][view.stage] = view.snapshot
    return plies


def _whole_game(game: RecordedGame, settings: Settings, by_side: BySide) -> dict[str, Any]:
    truths, total = [ply.board for ply in game.plies], len(game.plies) + 1
    followed = _followed(_sides(game), truths, by_side)
    judged = list(progress(verdicts(game, settings), "Searching", total=total, leave=False, unit=" boards", delay=1))
    plies = [
        followed[number] | {"fen": truth.board_fen(), "best": _uci(judged[number].best_move)}
        for number, truth in enumerate(truths)
    ]
    values = [verdict.value for verdict in judged]
    sensed = [followed[number]["after"] for number in range(len(plies))]
    return {
        "names": {"white": game.white_name, "black": game.black_name},
        "winner": None if game.winner is None else chess.COLOR_NAMES[game.winner],
        "reason": game.win_reason,
        "plies": plies,
        "end": game.plies[-1].board_after().board_fen(),
        "values": values,
        "points": king_lost(game.plies) + underweighted(sensed) + falls(values),
    }


def _likeliest(turn: TurnRecord) -> str:
    return next((board.fen for board in (turn.move or turn.sense).belief.likeliest), "")


def _one_sided_game(game: OneSidedGame, settings: BySide) -> dict[str, Any]:
    """The opponent's plies are None, there is no `end`, and the bot's likeliest board stands in for the true one."""
    record = game.record
    followed = _followed(_sides(game), [], settings)
    plies: list[dict[str, Any] | None] = []
    for turn in record.turns:
        plies += [None] if plies or record.color == "black" else []
        plies.append(followed.get(len(plies), {}) | {"fen": _likeliest(turn)})
    names = {"white": record.opponent, "black": record.opponent, record.color: "Barreleye"}
    return {"names": names, "plies": plies, "values": [], "points": []}


def _add_advice(plies: list[dict[str, Any]], sides: Sequence[Side], settings: BySide, rollouts: int) -> None:
    found = (
        advice
        for side in sides
        for advice in advice_for(side, on_a_budget(settings[side.color], rollouts), range(1, len(side.turns) + 1))
    )
    total = sum(len(side.turns) for side in sides)
    for advice in progress(found, "Advising", total=total, leave=False, unit=" turns", delay=1):
        plies[advice.turn.ply]["advice"] = {"sense": advice.sense, "move": advice.move}


def analyse(
    game: RecordedGame | OneSidedGame,
    settings: Settings,
    max_boards: int | None = None,
    advise: bool = False,
    rollouts: int | None = None,
) -> dict[str, Any]:
    """The data of a review page. `max_boards` overrides the cap on the belief, and `rollouts` the advice's budget."""
    length = len(game.plies) if isinstance(game, RecordedGame) else 2 * len(game.record.turns)
    if not length:
        raise ReviewError("the game ended before its first turn, so there is nothing to review")
    if advise and not _sides(game):
        raise ReviewError("a decision record of version 1 with no history holds no observations to advise on")
    by_side = {color: capped(settings.against(opponent_of(game, color)), length, max_boards) for color in chess.COLORS}
    found = _whole_game(game, settings, by_side) if isinstance(game, RecordedGame) else _one_sided_game(game, by_side)
    found["points"] += shocks(game.record, length) if game.record else []
    if advise:
        found["rollouts"] = rollouts or min(ROLLOUTS_PER_TURN, ROLLOUTS_PER_GAME // length)
        _add_advice(found["plies"], _sides(game), by_side, found["rollouts"])
    return found | {"cap": min(map(board_limit, by_side.values())), "record": game.record}
