"""Reads a TOML file that a person typed into a model, and explains what is wrong with it."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

LARGEST_FILE = 64 * 1024

Model = TypeVar("Model", bound=BaseModel)


class SettingsError(ValueError):
    """A settings file that cannot be used. The message names the file and the cause."""


def nearest(name: str, valid: Iterable[str]) -> str:
    return difflib.get_close_matches(name.lower(), list(valid), n=1, cutoff=0)[0]


def _parts(model: type[BaseModel]) -> dict[str, type[BaseModel]]:
    """The keys whose tables are models of their own."""
    kinds = {name: field.annotation for name, field in model.model_fields.items()}
    return {name: kind for name, kind in kinds.items() if isinstance(kind, type) and issubclass(kind, BaseModel)}


def _explain(error: Any, model: type[BaseModel], tables: str | None = None) -> str:
    key, value = str(error["loc"][0]), error["input"]
    if key == tables:
        return _explain_in_table(error, model, key)
    parts = _parts(model)
    if key in parts:
        return _explain_in_part(error, model, parts[key])
    if error["type"] == "extra_forbidden":
        if isinstance(value, dict):
            headings = f"or under [{tables}.NAME]" if tables else "under no heading"
            return f"unknown table [{key}]: settings go at the top of the file, {headings}"
        for name, part in parts.items():
            if key in part.model_fields:
                return f"{key} belongs in the table [{name}]"
        return f"unknown key {key!r}; the nearest valid name is {nearest(key, model.model_fields)!r}"
    if key == "version" and error["type"] == "less_than_equal":
        return f"version = {value} is a newer format than this Barreleye reads ({error['ctx']['le']})"
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if error["type"] == "literal_error":
        valid = re.findall(r"'(.+?)'", error["ctx"]["expected"])
        reason += f"; the nearest is {nearest(str(value), valid)!r}"
    return f"bad value {value!r} for {key}: {reason}"


def _explain_in_part(error: Any, model: type[BaseModel], inner: type[BaseModel]) -> str:
    key, *within = error["loc"]
    if not within:
        return f"{key} should be a table: write [{key}], and its keys below it"
    if error["type"] == "extra_forbidden" and within[0] in model.model_fields:
        return f"{within[0]} does not belong in [{key}]: move it above that heading"
    return f"in [{key}]: {_explain(error | {'loc': within}, inner)}"


def _explain_in_table(error: Any, model: type[BaseModel], tables: str) -> str:
    heading, within = ".".join(error["loc"][:2]), error["loc"][2:]
    if not within:
        if error["type"] == "dict_type":
            return f"{heading} should be a table: write [{tables}.NAME], and that one's keys below it"
        return f"in [{heading}]: {error['msg'].removeprefix('Value error, ')}"
    if error["type"] == "extra_forbidden" and isinstance(error["input"], dict):
        quoted = f'{tables}."{error["loc"][1]}.{within[0]}"'
        return f"unknown table [{heading}.{within[0]}]: a name with a dot goes in quotes, as in [{quoted}]"
    return f"in [{heading}]: {_explain(error | {'loc': within}, model)}"


def parse_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
        values = tomllib.loads(text) if len(text) <= LARGEST_FILE else None
    except OSError as error:
        raise SettingsError(f"{path}: cannot read the settings file: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise SettingsError(f"{path}: nested too deeply to be a settings file") from None
    except ValueError as error:  # tomllib's own, or Python's for a number of thousands of digits
        raise SettingsError(f"{path}: not valid TOML: {error}") from None
    if values is None:
        raise SettingsError(f"{path}: larger than the {LARGEST_FILE // 1024} KB that a settings file may be")
    return values


def validated(path: Path, values: dict[str, Any], model: type[Model], tables: str | None = None) -> Model:
    """`values` are those of the file. The model's validators find its folder in their context, as `folder`.

    `tables` is a key that holds named tables, each with some of the model's own keys.
    """
    try:
        return model.model_validate(values, context={"folder": path.absolute().parent})
    except ValidationError as error:
        causes = (f"{path}: {_explain(detail, model, tables)}" for detail in error.errors())
        raise SettingsError("\n".join(causes)) from None
