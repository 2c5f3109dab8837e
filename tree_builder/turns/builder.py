"""The tree of one turn, and what its rows and columns mean in chess."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tree_builder.belief.observations import played
from tree_builder.belief.quiet_plies import QUIET_LIMIT, QuietPlies
from tree_builder.evaluation.endings import Endings
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.odds import with_odds
from tree_builder.evaluation.searcher import UNBOUNDED
from tree_builder.mdp.policies import rows_met
from tree_builder.mdp.table import EXACT, SharedTree
from tree_builder.mdp.tree import NO_NODE, children, grown, subtree
from tree_builder.rules.board import BOARD
from tree_builder.rules.keys import board_keys
from tree_builder.rules.moves import MOVE, Move
from tree_builder.turns.outcomes import NO_WIN, OUTCOME, judge
from tree_builder.turns.rows import NewRows, append_rows, find_sources, score_requests, useful_requests
from tree_builder.turns.states import Edge, Members, add_move_state, add_sense_state, partition_boards
from tree_builder.turns.sure_wins import plies_to_win

NEW_ROOT = Edge(NO_NODE, 0, 1.0)
KnownScores = dict[int, np.ndarray]
"""By the key of a board, (2, columns): the score and the step of each of its cells."""


class Preferences(NamedTuple):
    """Known rewards, as fractions of a win, and what a value is worth against this opponent."""

    per_bit: float  # for what a sense tells, which pays beyond the horizon
    move_noise: float  # the most by which a request is randomly disliked, so that near ties fall differently each game
    costs: Callable[[np.void, np.ndarray], np.ndarray] | None = None  # of a board's requests
    odds: float = 1.0  # of our winning an even position; every cell's odds are multiplied by it
    quiet_plies: QuietPlies | None = None  # without it, the draw is taken to be far off
    patience: int = QUIET_LIMIT // 2  # the quiet plies after which a lead starts to fade
    endings: Endings | None = None  # if it has solved the ending of the first turn


class Columns(NamedTuple):
    """What all boards with the same own pieces have in common."""

    requests: np.ndarray
    rewards: np.ndarray
    rows: dict[int, int]  # by the key of a board


class TurnTree(SharedTree):
    """Sense states and move states alternate. A sense's label is its square, and a move's is its column.

    A board among the `known_scores` of an earlier tree is not searched again.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        preferences: Preferences,
        random: np.random.Generator,
        known_scores: KnownScores | None = None,
    ) -> None:
        super().__init__()
        self._known_scores, self._scores = known_scores or {}, np.zeros(1, np.int64)  # the scores are by cell
        self.boards = np.zeros(1, BOARD)  # by row
        self.requests = np.zeros(1, MOVE)  # by cell
        self.outcomes = np.zeros(1, OUTCOME)  # by cell
        self._evaluator, self._preferences, self.random = evaluator, preferences, random
        self.odds = preferences.odds
        self._columns: dict[bytes, Columns] = {}

    def add_sense_state(self, boards: np.ndarray, weights: np.ndarray) -> int:
        """Adds a whole turn on boards that agree on our own pieces, and returns its root."""
        rows, rewards = self.rows_of(boards)
        state, bits = self._add_turn(NEW_ROOT, boards, Members(rows, weights), rewards)
        first, liking = int(self.tree.states[state]["first_action"]), self._preferences.per_bit * bits
        self.tree.actions["reward"][first : first + len(bits)] = liking - liking.max()
        return state

    def add_later_turn(self, edge: Edge, boards: np.ndarray, weights: np.ndarray) -> None:
        """As `add_sense_state`, below a move, and with no known rewards: those would pass for a cost of blindness."""
        rows, rewards = self.rows_of(boards)
        self._add_turn(edge, boards, Members(rows, weights), np.zeros_like(rewards))

    def _add_turn(
        self, edge: Edge, boards: np.ndarray, members: Members, rewards: np.ndarray
    ) -> tuple[int, np.ndarray]:
        partitions = partition_boards(boards)
        senses, states = len(partitions.senses), int(partitions.outcome_counts.sum())
        self.reserve(states=1 + states, actions=senses + states * len(rewards), members=senses * len(boards))
        return add_sense_state(self.tree, self.table, edge, boards, partitions, members, rewards)

    def below(self, move: int) -> KnownScores:
        """What is known of the boards in the turns below a move."""
        if not (orders := [subtree(self.tree, state) for state in children(self.tree, move).tolist()]):
            return {}
        rows = rows_met(self.table, np.concatenate(orders))
        spans = zip(board_keys(self.boards.take(rows)).tolist(), self.table.rows[rows].tolist(), strict=True)
        steps = self.table.cells["step"] % EXACT
        return {
            key: np.array([self._scores[start : start + size], steps[start : start + size]])
            for key, (start, size) in spans
        }

    def add_move_state(self, boards: np.ndarray, weights: np.ndarray) -> int:
        """Adds a root at which the sense is past. Boards that the table already holds keep their values."""
        rows, rewards = self.rows_of(boards)
        self.reserve(states=1, actions=len(rewards), members=len(rows))
        return add_move_state(self.tree, self.table, NEW_ROOT, Members(rows, weights), rewards)

    def request(self, action: int) -> Move:
        """The move that an action of a move state requests."""
        row = self.members(self.tree.actions[action]["state"])[0]["row"]
        return int(self.requests[self.table.rows[row]["start"] + self.tree.actions[action]["label"]])

    def judge(self, cells: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Notes what a search found for these cells, and returns their values."""
        self._scores[cells] = scores
        scale, tuning = self._evaluator.value_scale, self._evaluator.search_memory[0]["tuning"]
        return with_odds(judge(scores, cells, self.outcomes, scale, self._preferences.patience, tuning), self.odds)

    def fastest_wins(self, state: int) -> list[int]:
        """The actions that start the fastest policies which win by force on every board. Mostly there are none."""
        plies = plies_to_win(self.tree, self.table, self.outcomes, state)
        places = np.flatnonzero((plies == plies.min()) & (plies < NO_WIN))
        return (self.tree.states[state]["first_action"] + places).tolist()

    def _columns_of(self, board: np.void) -> Columns:
        key = (board["pieces"] & board["colors"][board["turn"]]).tobytes() + bytes(
            [board["castling"] >> 2 * board["turn"] & 3]
        )
        if key not in self._columns:
            requests = useful_requests(board)
            rewards = -self._preferences.move_noise * self.random.random(len(requests))
            if self._preferences.costs:
                rewards -= self._preferences.costs(board, requests)
            self._columns[key] = Columns(requests, rewards, {})
        return self._columns[key]

    def rows_of(self, boards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row of each board, made if need be, and the rewards of their columns."""
        requests, rewards, known = self._columns_of(boards[0])
        keys, first_row = board_keys(boards).tolist(), int(self.table.used[0]["rows"])
        new = {key: index for index, key in enumerate(keys) if key not in known}
        known.update(zip(new, itertools.count(first_row)))
        self._add_rows(boards.take(np.fromiter(new.values(), np.int64)), list(new), requests)
        return np.array([known[key] for key in keys]), rewards

    def _add_rows(self, boards: np.ndarray, keys: list[int], requests: np.ndarray) -> None:
        used, endings, quiet_plies = self.table.used[0], self._preferences.endings, self._preferences.quiet_plies
        rows = slice(used["rows"], used["rows"] + len(boards))
        cells = slice(used["cells"], used["cells"] + len(boards) * len(requests))
        self.reserve(cells=len(boards) * len(requests), rows=len(boards))
        self.boards, self.requests = grown(self.boards, rows.stop), grown(self.requests, cells.stop)
        self.outcomes, self._scores = grown(self.outcomes, cells.stop), grown(self._scores, cells.stop)
        self.boards[rows], self.requests[cells] = boards, np.tile(requests, len(boards))

        quiet = quiet_plies.bounds(boards) if quiet_plies else np.zeros((len(boards), 2), np.int64)
        sources, scores = find_sources(boards, requests), np.empty((len(boards), len(requests)), np.int64)
        inherited = {place: self._known_scores[key] for place, key in enumerate(keys) if key in self._known_scores}
        fresh = np.delete(np.arange(len(boards)), list(inherited))
        scores[fresh] = score_requests(self._evaluator.search_memory, boards.take(fresh), requests, sources[fresh])
        for place, found in inherited.items():
            scores[place] = found[0]
        new = NewRows(boards, np.ascontiguousarray(quiet), sources, scores)
        append_rows(self.table, new, requests, self.outcomes)
        steps = self.table.cells["step"][cells].reshape(scores.shape)
        for place, found in inherited.items():
            np.maximum(steps[place], found[1], out=steps[place])

        places = np.arange(cells.start, cells.stop)
        if endings and len(boards) and endings.covers(boards[0]):
            self._take_exact_wins(endings, places, scores.ravel())
        self.table.cells["value"][cells] = self.judge(places, scores.ravel())

    def _take_exact_wins(self, endings: Endings, cells: np.ndarray, scores: np.ndarray) -> None:
        """Replaces the scores of the cells that win before the draw."""
        records = self.table.cells[cells]
        plies = endings.plies_to_win(played(self.boards[records["row"]], self.requests[records["source"]]))
        wins = (plies > 0) & (self.outcomes["fewest_quiet"][cells] + plies <= QUIET_LIMIT)
        scores[wins], self.table.cells["step"][cells[wins]] = UNBOUNDED - plies[wins], EXACT
