"""Chance that a user's code draws for itself and not through the referee: noticing it, and seeding it."""

import contextlib
import functools
import gc
import hashlib
import itertools
import json
import os
import random
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

_KINDS: tuple[type, ...] = (random.Random, np.random.RandomState, np.random.BitGenerator)


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return random.Random.getstate(generator)
    return generator.get_state(legacy=False) if isinstance(generator, np.random.RandomState) else generator.state


def _digest(state: Any) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(state, default=np.ndarray.tolist).encode()).digest(), "big")


class Generators:
    """Every random generator of Python's or NumPy's that exists now, with its present state."""

    def __init__(self) -> None:
        kinds = list(_KINDS)
        for kind in kinds:
            kinds += kind.__subclasses__()
        everything = gc.get_objects()
        found = itertools.compress(everything, map(set(kinds).__contains__, map(type, everything)))
        self._states = [(generator, _state(generator)) for generator in found]

    def have_drawn(self) -> bool:
        return any(_digest(_state(generator)) != _digest(state) for generator, state in self._states)

    def restore(self) -> None:
        for generator, state in self._states:
            if isinstance(generator, random.Random):
                random.Random.setstate(generator, state)
            elif isinstance(generator, np.random.RandomState):
                generator.set_state(state)
            else:
                generator.state = state

    def seed(self, seed: int) -> None:
        """The two global generators follow `seed` alone. Any other also follows its state, so that two stay apart."""
        for generator, state in self._states:
            if isinstance(generator, random.Random):
                random.Random.seed(generator, _digest([seed, state]))
            elif isinstance(generator, np.random.BitGenerator):
                generator.state = type(generator)(_digest([seed, state])).state
        random.seed(_digest([seed, "random"]))
        np.random.seed(_digest([seed, "numpy"]) % 2**32)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Within the block, `seed` decides what the generators that already exist draw. After it, they are as before."""
    generators = Generators()
    try:
        generators.seed(int(seed))
        yield
    finally:
        generators.restore()


def draws_chance(work: Callable[[], object]) -> bool:
    """Does the work, and says whether it drew from a generator or from the system, as an unseeded new generator does.

    This finds a draw even if it changes the outcome too rarely for repeating the work to show it.
    """
    generators, drew_from_system = Generators(), False
    urandom, seeding = os.urandom, random.Random.seed.__code__

    def watch(frame: FrameType, event: str, function: object) -> None:
        nonlocal drew_from_system
        if function is urandom or (frame.f_code is seeding and event == "call" and frame.f_locals["a"] is None):
            drew_from_system = True

    # cProfile's profiler is not a function, and has to be started again by its own method.
    profiler = sys.getprofile()
    resume = getattr(profiler, "enable", functools.partial(sys.setprofile, profiler))
    sys.setprofile(watch)
    try:
        work()
    finally:
        resume()
    return drew_from_system or generators.have_drawn()
