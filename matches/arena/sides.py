"""Turns what the user typed, `[NAME=]BOT[:SETTINGS]`, into a Side that is known to load.

Before the first game, every side is loaded in a throwaway process and given a `handle_game_start` that no game follows.
These are refused then:
- A bot that fails to load, bad settings, or a missing Stockfish.
- A bot whose callbacks take the wrong arguments, or that can start a game with neither colour against any opponent.
- A file named after a module that it needs, such as a `bot.py` that imports `bot.toolkit`.

That trial also decides what a host does before it forks. If the constructor takes over 0.1 s of processor time and
leaves no thread, process or open file, the host makes one Player, so that compiled code is ready. If the import starts
a thread or a process, leaves a file open or registers with `atexit`, the bot is loaded anew in each game, since forks
would lose or share those.
"""

import dataclasses
import itertools
import os
import re
import sysconfig
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import chess
import click

from matches.arena.hosts import FIT_VARIABLE, LOADING_SECONDS, SETTINGS_VARIABLE, Preload, Side, SideError, close_hosts
from matches.arena.results import Rules
from matches.arena.revisions import export_revision
from matches.arena.seat import Fault, Seat, seated
from matches.support.identity import (
    PLAYING_PACKAGES,
    PROJECT_ROOT,
    Input,
    digest,
    input_at,
    named_inputs,
    package_files,
    sources_of,
)
from matches.support.stockfish import STOCKFISH_VARIABLE, StockfishMissingError, find_stockfish
from matches.support.text import printable

MAX_SETTINGS_BYTES = 1 << 20
BUILT_IN = {
    "barreleye": str(PROJECT_ROOT / "bot"),
    "random": "reconchess.bots.random_bot",
    "attacker": "reconchess.bots.attacker_bot",
    "trout": "reconchess.bots.trout_bot",
    "oracle": "matches.sparring.oracle",
    "raider": "matches.sparring.raider",
    "skulker": "matches.sparring.skulker",
    "trickster": "matches.sparring.trickster",
}
STAND_IN = "matches.sparring.stand_in"
NEED_STOCKFISH = {BUILT_IN["trout"], BUILT_IN["oracle"]}
SLOW_CONSTRUCTOR_SECONDS = 0.1
BOT_PATTERN = re.compile(r"(?P<bot>[^:]+)(?::(?P<settings>.+))?")
OWN_PACKAGES = (*PLAYING_PACKAGES, "matches")
TRIAL_OPPONENT = "Barreleye"


def _typed_path(text: str | Path | None) -> Path | None:
    return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111, as ~nobody would raise


def _existing(text: str) -> Path | None:
    path = _typed_path(text)
    return path if path and os.path.exists(path) else None  # noqa: PTH110, as a name that is too long would raise


def _source(bot: str) -> str:
    if bot in BUILT_IN:
        return BUILT_IN[bot]
    if path := _existing(bot):
        return str(path.absolute())
    if bot.startswith("barreleye@"):
        return str(export_revision(bot.partition("@")[2]) / "bot")
    if bot.endswith(".py") or not all(part.isidentifier() for part in bot.split(".")):
        raise SideError(f"there is no file {bot}")
    return bot


def environment_for(source: str, settings: Path | None) -> dict[str, str]:
    environment = {SETTINGS_VARIABLE: str(settings.absolute())} if settings else {}
    if source.startswith("matches."):
        # The sparring bots come from this copy of Barreleye, whichever copy is installed.
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PROJECT_ROOT), os.environ.get("PYTHONPATH")]))
    try:
        environment[STOCKFISH_VARIABLE] = find_stockfish()
    except StockfishMissingError:
        if source in NEED_STOCKFISH:
            raise
    return environment


def _settings_text(settings: Path) -> str:
    if not settings.is_file():
        raise SideError(f"there is no settings file {settings}")
    if settings.stat().st_size > MAX_SETTINGS_BYTES:
        raise SideError(f"the settings file {settings} is over {MAX_SETTINGS_BYTES:,} bytes")
    return settings.read_text(encoding="utf-8-sig", errors="replace")


def described_by(side: Side, settings: Path) -> Side:
    """The side, identified by this settings file and by the files that it names."""
    text = _settings_text(settings)
    inputs = (*side.inputs, *named_inputs(text, settings.parent))
    return dataclasses.replace(side, settings_text=text, settings_file=input_at("settings", settings), inputs=inputs)


def _stand_in(name: str, fit: Path, settings: Path | None) -> Side:
    if not os.path.isfile(fit):  # noqa: PTH113, since Path.is_file raises for a name that is too long
        raise SideError(f"there is no fitted file {fit}")
    environment = {SETTINGS_VARIABLE: "", FIT_VARIABLE: str(fit.absolute())} | environment_for(STAND_IN, settings)
    return Side(name, STAND_IN, tuple(environment.items()), inputs=(input_at("fitted file", fit),))


def _parts(text: str) -> tuple[str | None, str, str | None]:
    """Splits a side into NAME, BOT and SETTINGS. NAME precedes the first "=", unless that is part of a path."""
    if _existing(text):
        return None, text, None
    bot, _, settings = text.partition(":")
    name, is_named, rest = (part.strip() for part in text.partition("="))
    if not (is_named and name) or _existing(bot) or ("=" not in bot and (bot in BUILT_IN or _existing(settings))):
        name, rest = "", text
    if not (parts := BOT_PATTERN.fullmatch(rest)):
        raise SideError(f"{text!r} is not of the form [NAME=]BOT[:SETTINGS]")
    return unicodedata.normalize("NFC", name) or None, parts["bot"], parts["settings"]


def parse_side(text: str, default_settings: Path | None = None) -> Side:
    """Finds the bot and its settings file, and runs none of its code."""
    name, bot, given = _parts(text)
    if bot.lower().endswith(".npz") and (fit := _typed_path(bot)):
        # It inherits no settings: those are our own bot's, and may hold our model of this very player.
        settings = _typed_path(given)
        side = _stand_in(name or text, fit, settings)
    else:
        settings, source = _typed_path(given or default_settings or os.environ.get(SETTINGS_VARIABLE)), _source(bot)
        side = Side(name or text, source, tuple(environment_for(source, settings).items()))
    side = dataclasses.replace(side, told_name=name)
    return described_by(side, settings) if settings else side


def _is_barreleye(source: Path) -> bool:
    return source.stem == "bot" and all((source.parent / package).is_dir() for package in PLAYING_PACKAGES)


def _files_to_send(source: Path, own_files: list[Path]) -> tuple[Path, ...]:
    """The files that a worker needs to run the bot. Barreleye's own are left out, since every worker has them."""
    installed = [] if _is_barreleye(source) else package_files(PROJECT_ROOT, OWN_PACKAGES)
    files = {source, *own_files}.difference(installed)
    return tuple(sorted(file for file in files if file.is_file() and file.is_relative_to(source.parent)))


def _own_files(side: Side, imported: Iterable[str]) -> list[Path]:
    """The files that make the bot what it is: Barreleye's with their weights, or the modules that are no library."""
    if _is_barreleye(Path(side.source)):
        return package_files(Path(side.source).parent, PLAYING_PACKAGES)
    libraries = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    return [Path(file) for file in imported if not file.startswith(libraries) and Path(file).is_file()]


def _implied_inputs(side: Side, own_files: list[Path]) -> list[Input]:
    """What the bot's code reads unasked: the weights that ship beside Barreleye's modules, and Stockfish."""
    folders = {file.parent for file in own_files}
    weights = (file for file in package_files(PROJECT_ROOT, PLAYING_PACKAGES) if file.suffix == ".npz")
    inputs = [input_at(file.name, file) for file in weights if file.parent in folders and file not in own_files]
    engine = dict(side.environment).get(STOCKFISH_VARIABLE)
    asks_for_it = (STOCKFISH_VARIABLE.encode() in file.read_bytes() for file in own_files)
    if engine and (side.source in NEED_STOCKFISH or any(asks_for_it)):
        inputs.append(input_at("Stockfish", Path(engine)))
    return inputs


def _clash(source: Path, traceback: str) -> Path | None:
    """The bot's own module that a failed import found in place of a package of Barreleye's."""
    failed = re.search(r"^(?:Import|ModuleNotFound)Error: .*(?:named|from|module) '(\w+)", traceback, re.M)
    if not failed or failed[1] not in OWN_PACKAGES or not source.is_absolute() or _is_barreleye(source):
        return None
    return next(filter(Path.exists, (source.with_name(f"{failed[1]}{suffix}") for suffix in (".py", ""))), None)


def _refusal(side: Side, fault: Fault) -> str:
    if clash := _clash(Path(side.source), fault.detail):
        return (
            f"cannot load {side.name}: {clash} hides Barreleye's package `{clash.stem}`, which the bot imports. "
            f"Rename it, for example to my_{clash.name}"
        )
    if f"No module named '{side.source}'" in fault.detail:
        return f"{side.source} is not a file, a module or a built-in bot ({', '.join(BUILT_IN)})"
    for error in ("SettingsError", "ModelError"):
        if bad_file := re.search(rf"^[\w.]*{error}: (.*)", fault.detail, re.M | re.S):
            return f"{side.name}: {bad_file[1].strip()}"
    return f"cannot load {side.name}:\n{fault.detail.strip()}"


def _failure_to_start(seat: Seat, color: chess.Color, opponent_name: str, seconds: float) -> Fault | None:
    try:
        seat.call("try_start", color, opponent_name, seconds=seconds)
    except Fault as fault:
        return fault
    return None


def _check_starts(side: Side, opponent_names: Iterable[str], seconds: float) -> None:
    """Refuses a bot that can start none of its games. One that can start some forfeits the rest."""
    for name, color in itertools.product(opponent_names, chess.COLORS):
        with seated(side, seed=0) as seat:
            try:
                seat.call("construct", seconds=LOADING_SECONDS)
            except Fault as fault:
                raise SideError(_refusal(side, fault)) from None
            if not (failure := _failure_to_start(seat, color, name, seconds)):
                return
            detail = failure.detail
    raise SideError(f"{side.name} can start no game:\n{detail}")


def try_side(side: Side, setup_seconds: float) -> tuple[Side, bool]:
    """Loads the bot in a throwaway process, which fills any compile cache and shows how much a host may preload.

    Also tells whether it started a game there.
    """
    click.echo(f"Loading {printable(side.name)}", err=True)
    try:
        with seated(side, seed=0) as seat:
            imported = seat.call("try_import", seconds=LOADING_SECONDS)
            constructed = seat.call("try_constructor", seconds=LOADING_SECONDS)
            has_started = not _failure_to_start(seat, chess.WHITE, TRIAL_OPPONENT, setup_seconds)
    except Fault as fault:
        raise SideError(_refusal(side, fault)) from None
    own_files = _own_files(side, imported["files"])
    preload: Preload = "module"
    if not imported["forkable"] or set(map(Path, imported["exit_hooks"])).intersection(own_files):
        preload = "nothing"
    elif constructed["forkable"] and constructed["seconds"] > SLOW_CONSTRUCTOR_SECONDS:
        preload = "player"
    side = dataclasses.replace(
        side,
        preload=preload,
        told_name=side.told_name or constructed["name"],
        source_digest=digest([os.fsencode(Path(side.source).name), *sources_of(own_files)]),
        implied_inputs=tuple(_implied_inputs(side, own_files)),
        own_files=_files_to_send(Path(side.source), own_files),
    )
    return side, has_started


def load_sides(
    texts: Sequence[str], default_settings: Path | None = None, setup_seconds: float = Rules().setup_seconds
) -> list[Side]:
    """Loads and tests each side, and names them apart. Without `default_settings` they inherit BARRELEYE_CONFIG."""
    parsed = [parse_side(text, default_settings) for text in texts]
    try:
        trials = {text: try_side(side, setup_seconds) for text, side in dict(zip(texts, parsed, strict=True)).items()}
        tried = [trials[text][0] for text in texts]
        for index, side in enumerate(tried):
            if not trials[texts[index]][1]:
                names = sorted({other.told_name or other.name for other in tried[:index] + tried[index + 1 :]})
                _check_starts(side, names or [TRIAL_OPPONENT], setup_seconds)
    finally:
        close_hosts()
    sides: list[Side] = []
    for side in tried:
        copies = (side.name if copy == 1 else f"{side.name}#{copy}" for copy in range(1, len(parsed) + 1))
        name = next(name for name in copies if all(name != earlier.name for earlier in sides))
        sides.append(dataclasses.replace(side, name=name))
    return sides
