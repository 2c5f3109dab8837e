"""Follows one side of a game, keeping every board that its observations allow."""

from collections import deque
from functools import partial
from typing import NamedTuple

import chess
import numpy as np

from tree_builder.belief.candidates import Candidates, most_likely, normalised
from tree_builder.belief.expansion import Expansion, Limits, expand
from tree_builder.belief.hindsight import CHILDREN_PER_BOARD, retrace
from tree_builder.belief.observations import MoveResult, Turn, after_sense, giving, played
from tree_builder.belief.quiet_plies import QuietPlies
from tree_builder.belief.repair import Repair, force_capture, force_move, force_sighting, repaired
from tree_builder.deadline import NEVER, Deadline
from tree_builder.opponent import MoveChances
from tree_builder.rules.bitboards import NO_SQUARE, Square
from tree_builder.rules.convert import pack_boards
from tree_builder.rules.senses import NOTHING_SEEN, Sighting

BOARDS_REMEMBERED = 10_000
# Every board that is kept costs later phases of the turn some time too, so a near deadline lowers the size cap.
BOARDS_PER_SECOND = 3_000_000


class Memory(NamedTuple):
    before: Candidates  # the likeliest boards before the opponent's move
    complete: bool  # they are all the boards that were possible
    turn: Turn


class Belief:
    """Call `opponent_moved`, `sensed` and `moved` in that order for each of our turns.

    After the first two, `candidates` is never empty and its weights sum to 1. Each board keeps the chances of so
    many `types` of opponent, which are those of the model that every turn is given.
    """

    def __init__(
        self, board: chess.Board, color: chess.Color, types: int, limits: Limits, random: np.random.Generator
    ) -> None:
        self.candidates = Candidates(pack_boards([board]), np.ones(1), np.zeros((1, types), np.float32))
        self.complete = True  # no board has been dropped, so the true one is among the candidates
        self.rebuilds = 0
        self.quiet_plies = QuietPlies(board, color)
        self._color, self._limits, self._random = int(color), limits, random
        self.tuning, self._turn = limits.tuning, Turn(NO_SQUARE)
        self._memories: deque[Memory] = deque(maxlen=self.tuning.retrace_turns)
        self._cut_short: Expansion | None = None  # the parents of an expansion that dropped boards
        self._unexplained: MoveResult | None = None

    def opponent_moved(self, capture_square: Square, chances: MoveChances, deadline: Deadline = NEVER) -> None:
        """Expands the boards by their move, which has those `chances`. Does nothing at the start of White's game."""
        self._chances = chances
        if result := self._unexplained:
            self._unexplained = None
            self._rebuild(self.candidates, partial(force_move, self._turn.sighting, result), deadline)
        parents, self._turn = self.candidates, Turn(capture_square)
        if parents.boards[0]["turn"] == self._color:
            return
        complete = self.complete and len(parents.boards) <= BOARDS_REMEMBERED
        self._memories.append(Memory(most_likely(parents, BOARDS_REMEMBERED), complete, self._turn))

        expansion = self._expand(parents, capture_square, NOTHING_SEEN, deadline)
        self._cut_short = None if expansion.complete else Expansion(parents, self.complete)
        self.complete &= expansion.complete
        if len(expansion.candidates.boards):
            self.candidates = expansion.candidates
        else:
            self._rebuild(parents, partial(force_capture, capture_square), deadline)

    def sensed(self, sighting: Sighting, deadline: Deadline = NEVER) -> None:
        self._turn.sighting = sighting
        survivors = after_sense(self.candidates, 1 - self._color, sighting)
        if self._cut_short and sighting.window:
            # Far fewer boards fit the sense, so a second expansion may keep those that the first had to drop.
            parents, self.complete = self._cut_short
            again = self._expand(parents, self._turn.capture_square, sighting, deadline)
            self.complete &= again.complete
            if again.complete or len(again.candidates.boards) >= len(survivors.boards):
                survivors = again.candidates
        self._cut_short = None
        if len(survivors.boards):
            self.candidates = normalised(survivors)
        else:
            self._rebuild(self.candidates, partial(force_sighting, sighting), deadline)

    def moved(self, result: MoveResult) -> Candidates | None:
        """Returns the boards on which the move can have been made, if there are any."""
        self._turn.move = result
        fitting = giving(self.candidates, result)
        survivors = normalised(fitting) if len(fitting.boards) else None
        self.quiet_plies.note((survivors or self.candidates).boards)
        if survivors:
            self.candidates = survivors._replace(boards=played(survivors.boards, result.taken))
        else:
            # Most likely we took the king. If the game goes on after all, the next turn rebuilds.
            self._unexplained = result
        self.quiet_plies.note(self.candidates.boards)
        return survivors

    def _expand(self, parents: Candidates, captured: Square, sighting: Sighting, deadline: Deadline) -> Expansion:
        affordable = max(deadline.seconds_left() * BOARDS_PER_SECOND, self.tuning.fewest_boards_kept)
        limits = self._limits._replace(boards=int(min(self._limits.boards, affordable)))
        children, complete = expand(parents, captured, sighting, self._chances, limits, deadline)
        return Expansion(normalised(children), complete)

    def _rebuild(self, before: Candidates, repair: Repair, deadline: Deadline) -> None:
        """Finds boards again when none fits. `before` are the last that did, and `repair` makes one fit what came."""
        self.rebuilds += 1
        self.complete = False
        retraced = self._retrace(deadline.share(self.tuning.retrace_time_share))
        found = retraced or repaired(before, repair, self._random, deadline)
        self.candidates = normalised(most_likely(found, self._limits.boards))

    def _retrace(self, deadline: Deadline) -> Candidates | None:
        """Starts from the last turn known to hold the true board, or else from the oldest that is remembered."""
        memories = list(self._memories)
        if not memories:
            return None
        start = max((number for number, memory in enumerate(memories) if memory.complete), default=0)
        turns = [memory.turn for memory in memories[start:]]
        width = min(self._limits.boards // CHILDREN_PER_BOARD, self.tuning.wide_retrace)
        found = retrace(memories[start].before, turns, self._chances, self.tuning.narrow_retrace, deadline, self.tuning)
        if not found and width > self.tuning.narrow_retrace:
            found = retrace(memories[start].before, turns, self._chances, width, deadline, self.tuning)
        if not found:
            # These memories did not lead to the present, so a later search would fail on them too.
            self._memories.clear()
        return found
