"""Thinking on the opponent's time."""

import logging
import threading

from bot.budget import Budget
from bot.driver import Driver
from bot.parts import Parts
from tree_builder.deadline import Deadline

logger = logging.getLogger(__name__)

INTERRUPT_EVERY = 0.002


class Ponderer:
    """Expands the belief and learns the sense tree for the likeliest capture notice, which is usually none.

    The parts and the driver belong to its thread until `stop` returns. They keep what it did if the guess was right.
    """

    def __init__(self, parts: Parts, driver: Driver, seconds: float) -> None:
        self._driver = driver
        self._parts, self._stopped, self._limit = parts, threading.Event(), Deadline.after(seconds)
        self._thread = threading.Thread(target=self._think, name="ponder", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        while self._thread.is_alive():
            self._parts.evaluator.crew.interrupt()
            self._thread.join(INTERRUPT_EVERY)

    def _seconds_left(self) -> float:
        return 0.0 if self._stopped.is_set() else self._limit.seconds_left()

    def _think(self) -> None:
        deadline = Deadline(self._seconds_left)
        try:
            if candidates := self._driver.think_ahead(deadline):
                self._parts.planner.choose_sense(candidates, self._driver.forecast, Budget(deadline=deadline))
        except Exception:
            logger.exception("Pondering failed")
