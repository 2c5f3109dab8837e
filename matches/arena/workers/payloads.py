"""A payload is a side packed with the files that it needs, for a worker that shares no disk with the caller.

It holds up to 100 MB: a bot's file, the modules that it imports from its own folder, its settings file, and the
network, book and fitted model that this names. The worker must already have any libraries and data files, a bot that is
named as a module, an opponent model named as `module:Class`, and Stockfish. Games, logs, decision records and training
data come back to the caller.
"""

import dataclasses
import threading
from pathlib import Path
from typing import Any, NamedTuple

import click

from bot.settings import Settings, SettingsError, load_settings
from matches.arena.hosts import FIT_VARIABLE, SETTINGS_VARIABLE, Side, SideError
from matches.arena.sides import BUILT_IN, environment_for
from matches.support.identity import digest, file_digest, module_file
from matches.support.user_settings import as_toml
from opponent_models.catalogue import is_model_file
from tree_builder.files import replacing

Files = dict[str, bytes]  # by relative path

SETTINGS_FILE, FIT_FILE, RECORDS_FOLDER = "settings.toml", "fit.npz", "records"
LARGEST_PAYLOAD_MB = 100
_unpacking = threading.Lock()


class Payload(NamedTuple):
    side: Side
    source: str  # a built-in name, a module, or a path within `code`
    code: Files
    module_digest: str | None  # of a module that the worker must have installed
    settings: Files  # for the host; none, or SETTINGS_FILE and the files that it names
    game_settings: Files  # likewise, for one game; none if the host's will do
    fit: Files  # of a stand-in; none, or FIT_FILE
    record_dirs: dict[str, Path]  # on the caller's machine, by the name of the worker's folder


def _relocate(table: dict[str, Any], settings: Settings, files: Files, record_dirs: dict[str, Path]) -> None:
    """Renames the paths in one table of a settings file, and adds what they named to `files` and `record_dirs`."""
    if settings.rivals_dir:
        raise click.ClickException("workers on a cluster cannot share a rivals_dir: unset it, or leave out --scheduler")
    named = {"network": settings.network, "book": settings.book}
    if is_model_file(settings.opponent_model):
        named["opponent_model"] = Path(settings.opponent_model)
    for key, file in named.items():
        if file and key in table:
            content = file.read_bytes()
            table[key] = f"{key}-{digest([content])}{file.suffix}"
            files[table[key]] = content
    if settings.record_dir and "record_dir" in table:
        table["record_dir"] = f"{RECORDS_FOLDER}-{len(record_dirs)}"
        record_dirs[table["record_dir"]] = settings.record_dir


def _pack_settings(path: str | None) -> tuple[Files, dict[str, Path]]:
    """Packs a settings file. Barreleye's comes with the files that it names, and another bot's goes as it is."""
    if not path:
        return {}, {}
    try:
        settings = load_settings(path)
    except SettingsError:
        return {SETTINGS_FILE: Path(path).read_bytes()}, {}
    values = settings.model_dump(mode="json", exclude_unset=True)
    files: Files = {}
    record_dirs: dict[str, Path] = {}
    _relocate(values, settings, files, record_dirs)
    for name, table in values.get("opponents", {}).items():
        _relocate(table, settings.against(name), files, record_dirs)
    return files | {SETTINGS_FILE: as_toml(values).encode()}, record_dirs


def pack(side: Side) -> Payload:
    built_in = next((name for name, source in BUILT_IN.items() if source == side.source), None)
    source, code, module_digest = built_in or side.source, {}, None
    if not built_in and Path(side.source).is_absolute():
        source, folder = Path(side.source).name, Path(side.source).parent
        code = {str(file.relative_to(folder)): file.read_bytes() for file in side.own_files}
    elif not built_in:
        module_digest = file_digest(module_file(source))
    settings, _ = _pack_settings(dict(side.environment).get(SETTINGS_VARIABLE))
    game_settings, record_dirs = _pack_settings(side.settings_path)
    if game_settings == settings and not record_dirs:
        game_settings = {}
    fit = {FIT_FILE: Path(path).read_bytes()} if (path := dict(side.environment).get(FIT_VARIABLE)) else {}
    size = sum(len(content) for files in (code, settings, game_settings, fit) for content in files.values())
    if size > LARGEST_PAYLOAD_MB * 2**20:
        raise SideError(f"the files of {side.name} are over the {LARGEST_PAYLOAD_MB} MB that a worker is sent")
    return Payload(side, source, code, module_digest, settings, game_settings, fit, record_dirs)


def _written(files: Files, parent: Path) -> Path:
    """Writes the files to a folder that is named by their digest, so that the same side keeps the same host."""
    folder = parent / digest(f"{name} {len(content)}".encode() + content for name, content in files.items())
    with _unpacking:
        if not folder.exists():
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with replacing(folder / name) as file:
                    file.write(content)
    return folder


def unpack(payload: Payload, run_folder: Path, job_folder: Path) -> Side:
    """The side as this machine runs it. Its decision records will lie somewhere under `job_folder`."""
    source = BUILT_IN.get(payload.source, payload.source)
    if payload.code:
        source = str(_written(payload.code, run_folder) / payload.source)
    elif payload.module_digest and payload.module_digest != file_digest(module_file(source)):
        raise SideError(f"a worker lacks the module {source}, or has a different version of it")
    settings = _written(payload.settings, run_folder) / SETTINGS_FILE if payload.settings else None
    # The empty value hides whatever the worker itself was started with.
    environment = {SETTINGS_VARIABLE: ""} | environment_for(source, settings)
    if payload.fit:
        environment[FIT_VARIABLE] = str(_written(payload.fit, run_folder) / FIT_FILE)
    game_settings = str(_written(payload.game_settings, job_folder) / SETTINGS_FILE) if payload.game_settings else None
    return dataclasses.replace(
        payload.side, source=source, environment=tuple(environment.items()), game_settings=game_settings
    )
