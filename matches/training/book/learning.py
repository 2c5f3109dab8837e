"""Plays a book's episodes: first to learn the book, and then fresh ones to measure what it is worth."""

import functools
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import click
import numpy as np

from bot.book.advice import advise, radius
from bot.book.file import Book, save_book
from bot.book.history import action_name, is_sense_state
from matches.arena.hosts import Side
from matches.arena.incidents import Incidents, summed
from matches.arena.schedule import derived_seed
from matches.arena.statistics import estimate
from matches.arena.workers.jobs import Job, Workers
from matches.support.outputs import Output
from matches.support.progress import progress_bar
from matches.training.book.episode import Episode, Scoring, Task, play_episode
from matches.training.book.explorer import Shape
from matches.training.book.growth import GrowingBook

SECONDS_BETWEEN_SAVES = 10
MOST_FAILURES_IN_A_ROW = 10


class Setup(NamedTuple):
    """What all episodes of one run have in common."""

    ours: Side
    theirs: Side
    shape: Shape
    scoring: Scoring
    seed: int

    def episodes(self, workers: Workers, policy: dict[str, str], numbers: range, learning: bool) -> Iterator[Episode]:
        """Plays episodes, and yields them in order. Colours alternate, and no check shares a seed with learning."""

        def job(number: int) -> Job:
            seed = derived_seed(self.seed, learning, number)
            task = Task(policy, self.shape, self.scoring, learning, number % 2 == 0, seed)
            return Job(play_episode, task, (self.ours, self.theirs))

        early, due = {}, numbers.start
        for number, episode in workers.run((number, job(number)) for number in numbers):
            early[number] = episode
            while due in early:
                yield early.pop(due)
                due += 1


class FailureWatch:
    """An opponent that fails now and then costs those episodes. One that always fails ends the run."""

    def __init__(self) -> None:
        self.incidents, self._in_a_row = Incidents(), 0

    def note(self, episode: Episode) -> None:
        self.incidents = summed([self.incidents, episode.incidents])
        self._in_a_row = self._in_a_row + 1 if episode.failure else 0
        if self._in_a_row >= MOST_FAILURES_IN_A_ROW:
            raise click.ClickException(f"{self._in_a_row} episodes in a row were forfeited:\n{episode.failure}")


def learn_book(
    setup: Setup, workers: Workers, growing: GrowingBook, episodes: int, batch: int, out: Output
) -> Incidents:
    """Learns until the book has had `episodes`, saving it as it goes. Returns what went wrong in them."""
    watch, saved = FailureWatch(), time.monotonic()
    with progress_bar(max(episodes, growing.episodes), growing.episodes, "episodes") as bar:
        while growing.episodes < episodes:
            numbers = range(growing.episodes, min(growing.episodes + batch, episodes))
            try:
                played = list(setup.episodes(workers, growing.next_policy(), numbers, learning=True))
            except BaseException:
                if growing.episodes:
                    out.save(functools.partial(save_book, growing.book()))
                raise
            for episode in played:
                watch.note(episode)
                growing.learn(episode)
            if growing.episodes == episodes or time.monotonic() - saved > SECONDS_BETWEEN_SAVES:
                out.save(functools.partial(save_book, growing.book()))
                saved = time.monotonic()
            bar.set_postfix_str(f"estimate {growing.value:.3f}", refresh=False)
            bar.update(len(played))
    return watch.incidents


def followed_policy(book: Book, fewest_visits: int) -> dict[str, str]:
    """The states that the bot can reach while it follows the book, with its action in each."""
    policy, taken = {}, {""}
    for state in book.states:
        if state.rpartition(" ")[0] in taken and (advice := advise(book.states, state, fewest_visits)):
            policy[state] = action_name(advice.action, is_sense_state(state))
            taken.add(f"{state} {policy[state]}")
    return policy


def check_policy(setup: Setup, workers: Workers, policy: dict[str, str], episodes: int) -> dict[str, Any]:
    """Plays the policy, and the planner alone, on the same fresh seeds."""
    watch, scores = FailureWatch(), np.empty((2, episodes))
    with progress_bar(2 * episodes, unit="checks") as bar:
        for row, followed in zip(scores, (policy, {}), strict=True):
            for number, episode in enumerate(setup.episodes(workers, followed, range(episodes), learning=False)):
                watch.note(episode)
                row[number] = np.nan if episode.failure else episode.score
                bar.update()
    with_book, without = scores[:, ~np.isnan(scores).any(axis=0)]
    if len(with_book) < 2:
        raise click.ClickException("the book is saved, but too many of the episodes that check it were forfeited")
    value, margin = float(with_book.mean()), radius(len(with_book))
    # A seed is a pair, of which the book wins what it scores and what the planner does not. Rounding groups them.
    pairs = [[(1 + gain) / 2] * 2 for gain in (with_book - without).round(3).tolist()]
    _, low, high, _ = estimate(pairs)
    return {
        "checks": len(with_book),
        "value": round(value, 4),
        "bounds": [round(max(value - margin, 0), 4), round(min(value + margin, 1), 4)],
        "planner_value": round(float(without.mean()), 4),
        "gain": round(value - float(without.mean()), 4),
        "gain_interval": [round(2 * low - 1, 4), round(2 * high - 1, 4)],
        "check_mishaps": watch.incidents._asdict(),
    }
