"""How a number that shapes play is declared: once, with its range, in the `tuning.py` of the package that reads it."""

import functools
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

Record: TypeAlias = Any  # a group of parameters, as a kernel takes it


@dataclass(frozen=True)
class Tunable:
    """Marks a field that `barreleye tune` may search: from `low` to `high`, or else among `choices`."""

    low: float = 0
    high: float = 0
    log: bool = False
    choices: tuple[Any, ...] = ()


class Group(BaseModel):
    """The parameters of one part of the bot. Values are fractions of a win unless a unit is named."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def number(default: float, low: float, high: float, description: str, log: bool = False) -> Any:
    """A field of a Group. With `log`, its range is searched by ratios and not by differences."""
    field: Any = Field(default=default, ge=low, le=high, description=description)
    field.metadata.append(Tunable(low, high, log))
    return field


def switch(description: str) -> Any:
    """A field of a Group that is true by default."""
    field: Any = Field(default=True, description=description)
    field.metadata.append(Tunable(choices=(True, False)))
    return field


@functools.cache
def record_type(group: type[Group]) -> np.dtype:
    return np.dtype([(name, field.annotation) for name, field in group.model_fields.items()], align=True)


def as_record(tuning: Group, group: type[Group]) -> Record:
    """The parameters of that group, for a kernel. The type is the same for all values, so none compiles anew."""
    return np.array([tuple(getattr(tuning, name) for name in group.model_fields)], record_type(group))[0]
