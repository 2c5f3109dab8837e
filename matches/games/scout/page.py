"""Lays out the figures of `scout` for a reader."""

from collections.abc import Iterator
from typing import Any

import chess

from matches.games.replay.scores import results_text, score_text
from matches.games.scout.endings import ENDINGS
from matches.games.scout.misses import CHANCES
from matches.games.scout.senses import HABITS
from matches.support.pages import Block, Heading, Heat, Share, Table
from matches.support.text import counted

COLORS = ("white", "black")
UNNAMED = "(no name)"
FIRST_MOVES_SHOWN, LINES_SHOWN, CENTRES_SHOWN, CLOCK_LOSSES_SHOWN = 5, 8, 4, 10
RESULTS = ("games", "wins", "draws", "losses")
RESULT_HEADS = ("Games", "Won", "Drawn", "Lost")


def _left_out(figures: dict[str, Any]) -> Iterator[Block]:
    counts = {"unreadable file": figures["unreadable"], "unfinished decision record": figures["without_history"]}
    if any(counts.values()):
        yield "Left out: " + ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def roster_page(figures: dict[str, Any]) -> tuple[str, list[Block]]:
    rows = [[player["name"] or UNNAMED, *(player[key] for key in RESULTS)] for player in figures["players"]]
    blocks = [*_left_out(figures), Table(["Player", *RESULT_HEADS], rows), "Name one with --player to see its habits."]
    return f"{counted(len(rows), 'player')} in {counted(figures['games'], 'game')}", blocks


def _commonest(head: str, lines: list[dict[str, Any]], shown: int) -> Table:
    rows = [[", ".join(line["moves"]), *(line[key] for key in RESULTS)] for line in lines[:shown]]
    if rest := lines[shown:]:
        rows.append([counted(len(rest), "other"), *(sum(line[key] for line in rest) for key in RESULTS)])
    return Table([head, *RESULT_HEADS], rows)


def _openings(figures: dict[str, Any]) -> Iterator[Block]:
    for color in COLORS:
        if (openings := figures["openings"][color])["lines"]:
            yield Heading(f"Openings as {color.title()}: {results_text(figures['by_color'][color])}")
            yield _commonest("First move", openings["first_moves"], FIRST_MOVES_SHOWN)
            yield _commonest("First three", openings["lines"], LINES_SHOWN)


def _stage_row(color: str, stage: dict[str, Any]) -> list[object]:
    (start, end), total = stage["turns"], sum(stage["centres"].values())
    commonest = list(stage["centres"].items())[:CENTRES_SHOWN]
    centres = ", ".join(f"{name} {Share(count, total)}" for name, count in commonest)
    return [color.title(), str(start) if start == end else f"{start}-{end}", total, centres]


def _senses(senses: dict[str, Any]) -> Iterator[Block]:
    yield Heading("Where and when it senses")
    for color in COLORS:
        if total := sum((centres := senses[color]["centres"]).values()):
            shares = [centres.get(name, 0) / total for name in chess.SQUARE_NAMES]
            yield Heat(f"Centres as {color.title()}, in % of turns", shares)
    rows = [_stage_row(color, stage) for color in COLORS for stage in senses[color]["stages"]]
    yield Table(["As", "Turns", "Senses", "Commonest centres"], rows)
    habits = senses["habits"].items()
    rows = [[HABITS[key], each["turns"], Share(each["times"], each["turns"])] for key, each in habits]
    yield Table(["Habit", "Turns", "Share"], rows)


def _misses(misses: dict[str, Any]) -> Iterator[Block]:
    yield Heading("What it misses")
    rows = [
        [CHANCES[key], each["turns"], each["missed"], Share(each["missed"], each["turns"]), each["missed_in_sight"]]
        for key, each in misses.items()
    ]
    yield Table(["Chance", "Turns", "Missed", "Share", "In sight"], rows, cards=True)
    yield "Loose: attacked and undefended. In sight: missed though a sense or capture had just shown the other piece."


def _losses(figures: dict[str, Any]) -> Iterator[Block]:
    yield Heading("How it loses")
    endings = {ENDINGS[key]: each for key, each in figures["endings"].items() if each["games"]}
    rows = [[name, each["games"], each["median_turn"], each["a_piece_down"]] for name, each in endings.items()]
    yield Table(["Ending", "Games", "Median turn", "A piece down"], rows) if rows else "It lost no game."
    yield Heading("Clock losses")
    on_time = figures["clock_losses"]
    more = f" The first {CLOCK_LOSSES_SHOWN}:" * (len(on_time) > CLOCK_LOSSES_SHOWN)
    yield f"It ran out of time in {len(on_time)} of {counted(figures['games'], 'game')}.{more}"
    if on_time:
        rows = [[each["game"], each["turn"], each["material_lead"]] for each in on_time[:CLOCK_LOSSES_SHOWN]]
        yield Table(["Game", "Turn", "Lead in pawns"], rows)


def _prediction(prediction: dict[str, Any]) -> Iterator[Block]:
    if any(prediction.values()):
        yield Heading("How well the shipped model predicts it")
    if moves := prediction["moves"]:
        yield (
            "A move costs {bits:.2f} bits, against {uniform_bits:.2f} at random."
            " The first guess is right on {first_guess:.0%} of {moves} moves."
        ).format_map(moves)
    if senses := prediction["senses"]:
        sample = f"{counted(senses['senses'], 'sense')} from {counted(senses['games'], 'game')}"
        yield "A sense costs {bits:.2f} bits, against {uniform_bits:.2f} at random, in a sample of {}.".format(
            sample, **senses
        )


def _own_prediction(own: dict[str, Any] | None) -> Iterator[str]:
    if own and own["moves"]:
        moves = f"a move costs {own['moves']['bits']:.2f} bits"
        senses = f", and a sense {own['senses']['bits']:.2f}" if own["senses"] else ""
        yield f"Under {own['model']}, which your settings give for it, {moves}{senses}."


def _learned(learned: dict[str, Any] | None) -> Iterator[Block]:
    if learned:
        yield Heading("What the bot has learned of it")
        yield f"After {counted(learned['games'], 'game')} it is most like type {learned['type']}."
        for kind in ("moves", "senses"):
            yield (
                "Of what was learned of its {}, {share:.0%} is used. In its latest games, before they were learned,"
                " that saved {bits_saved:.2f} bits on each."
            ).format(kind, **learned[kind])


def profile_page(figures: dict[str, Any]) -> tuple[str, list[Block]]:
    return f"{figures['player'] or UNNAMED} in {counted(figures['games'], 'game')}", [
        score_text(figures),
        *_left_out(figures),
        *_openings(figures),
        *_senses(figures["senses"]),
        *_misses(figures["misses"]),
        *_losses(figures),
        *_prediction(figures["prediction"]),
        *_own_prediction(figures["own_prediction"]),
        *_learned(figures["learned"]),
    ]
