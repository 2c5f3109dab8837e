"""A job is one function call, and workers are whatever runs jobs."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

from matches.arena.hosts import Side

Key = TypeVar("Key")


class Job(NamedTuple):
    """The call `function(argument, *sides)`, in any process.

    The argument and the result are pickled, and name no file. Files travel only as part of a side.
    """

    function: Callable[..., Any]
    argument: Any
    sides: tuple[Side, ...] = ()


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many jobs can run at once."""

    def run(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Any]]:
        """Yields each job's result once, as it ends. A job is drawn only when a worker is free to start it."""
