"""The turns of a tree after the first, which are added one expanded move at a time.

A move's cells assume that both sides see everything from then on. Below it we act blind, on shallow cells. So an
expanded move keeps its cells, and its known reward takes away what a player who saw everything would get below it.
The backup adds what the policy there really gets, which leaves the move's value less the cost of blindness.

A move that is not expanded is charged the mean cost of the expanded moves of its state, and every move is paid back
the mean cost of its turn. So it is neither favoured nor punished, and expansions only tell moves apart.
"""

from collections.abc import Callable

import numpy as np

from tree_builder.deadline import Deadline
from tree_builder.kernels import kernel
from tree_builder.mdp.backup import Values, back_up, new_values, value_below
from tree_builder.mdp.policies import edge_payoffs
from tree_builder.mdp.table import SharedTree, Table
from tree_builder.mdp.tree import NO_NODE, Tree, action_count, actions_of, children, grown, state_count

Grow = Callable[[int, Deadline], float | None]
"""Adds the next turn below a move. Returns the share of its weight that was not sampled, or None if time ran out."""

EXPANSION = np.dtype([("action", np.int64), ("full_sight", np.float64), ("exactness", np.float64)])


@kernel
def _full_sight(tree: Tree, table: Table, action: int) -> float:
    """What the turn below a move is worth to one who knows the row. Any one look's outcomes hold every row."""
    total, child = 0.0, tree.actions[action].first_child
    while child != NO_NODE:
        state = tree.actions[tree.states[child].first_action].first_child
        while state != NO_NODE:
            reach, span = tree.states[child].probability * tree.states[state].probability, table.states[state]
            for member in table.members[span.start : span.start + span.length]:
                row, best = table.rows[member.row], 0.0
                for cell in table.cells[row.start : row.start + row.length]:
                    best = max(best, table.cells[cell.source].value)
                total += reach * member.probability * best
            state = tree.states[state].next_sibling
        child = tree.states[child].next_sibling
    return total


@kernel
def _set_rewards(tree: Tree, expansions: np.ndarray, own_rewards: np.ndarray, of_state: np.ndarray) -> None:
    """Sets the rewards of one turn's expanded states. A cost gives way to its state's as far as it was sampled."""
    costs, sums, counts = np.empty(len(expansions)), np.zeros(state_count(tree)), np.zeros(state_count(tree))
    for index, each in enumerate(expansions):
        costs[index] = each.full_sight - value_below(tree, each.action, of_state)
        sums[tree.actions[each.action].state] += costs[index]
        counts[tree.actions[each.action].state] += 1
    mean = costs.mean()
    for state in range(len(counts)):
        if not counts[state]:
            continue
        for action in actions_of(tree, state):
            tree.actions[action].reward = own_rewards[action] + mean - sums[state] / counts[state]
    for index, each in enumerate(expansions):
        state = tree.actions[each.action].state
        doubted = (1 - each.exactness) * (costs[index] - sums[state] / counts[state])
        tree.actions[each.action].reward = own_rewards[each.action] + mean - each.full_sight + doubted


class LaterTurns:
    """One tree's later turns, up to `horizon` in all and about `most_actions` more actions. Turns count from 0.

    Their cells are taken at the values that they have when they are added. `spread` is how far an expansion may move
    the value of a move.
    """

    def __init__(self, shared: SharedTree, grow: Grow, horizon: int, spread: float, most_actions: int) -> None:
        self._shared, self._grow, self._spread, self._room = shared, grow, spread, most_actions
        self.horizon = horizon
        self._expansions = [np.zeros(0, EXPANSION) for _ in range(horizon - 1)]  # by turn
        # The hopeful values are those if every move that can still be expanded were to gain the spread.
        self.values, self._hopeful = new_values(shared.tree), new_values(shared.tree)
        self._payoffs, self._hopeful_payoffs, self._own_rewards = np.zeros((3, 1))  # by action
        self._turns = np.zeros(1, np.int8)  # by state
        self._doubts: dict[int, float] = {}  # by expanded move
        self._rescaled: set[int] = set()  # the states that have one

    def turn_of(self, state: int) -> int:
        return int(self._turns[state]) if state < len(self._turns) else 0

    def is_open(self, move: int) -> bool:
        """Whether it can be expanded."""
        turn = self.turn_of(self._shared.tree.actions[move]["state"])
        return self._room > 0 and turn < self.horizon - 1 and move not in self._doubts

    def doubts(self, actions: int) -> np.ndarray:
        """For the first turn's moves, among so many actions: how far more expansions may move the value."""
        doubts = np.full(actions, self._spread * (self._room > 0))
        for move in self._expansions[0]["action"].tolist() if self._room > 0 else ():
            doubts[move] = self._doubts[move]
        return doubts

    def most_doubtful(self, move: int) -> int:
        """A move with some doubt if it is open, or else the open move below it from which most of that comes."""
        tree, hopeful = self._shared.tree, self._hopeful
        while not self.is_open(move) or not self._shared.table.states["length"][tree.actions[move]["state"]]:
            states = children(tree, move)
            hopes = tree.states["probability"][states] * (hopeful.of_state[states] - self.values.of_state[states])
            move = int(hopeful.policy[states[hopes.argmax()]])
        return move

    def expand(self, move: int, deadline: Deadline) -> bool:
        """False if the deadline came first."""
        first_state, first_action = state_count(self._shared.tree), action_count(self._shared.tree)
        if (exactness := self._grow(move, deadline)) is None:
            return False
        tree, table, state = self._shared.tree, self._shared.table, int(self._shared.tree.actions[move]["state"])
        turn, added = self.turn_of(state), np.arange(first_state, state_count(tree), dtype=np.int32)
        self._cover(tree)
        self._room -= action_count(tree) - first_action
        self._turns[added], self._doubts[move] = turn + 1, 0.0
        if state not in self._rescaled:
            first, count = tree.states[state][["first_action", "action_count"]].item()
            self._own_rewards[first : first + count] = tree.actions["reward"][first : first + count]
            self._rescaled.add(state)
        record = np.array([(move, _full_sight(tree, table, move), exactness)], EXPANSION)
        self._expansions[turn] = np.concatenate([self._expansions[turn], record])

        cells, actions = table.cells[: table.used[0]["cells"]], slice(first_action, action_count(tree))
        edge_payoffs(tree, table, added, cells["value"].astype(np.float32)[cells["source"]], self._payoffs)
        are_open = (table.states["length"][tree.actions["state"][actions]] > 0) & (turn + 2 < self.horizon)
        self._hopeful_payoffs[actions] = self._payoffs[actions] + self._spread * are_open
        self._hopeful_payoffs[move] = self._payoffs[move]
        self._back_up(added, turn, [move])
        for above in range(turn - 1, -1, -1):
            states = np.flatnonzero(self._turns == above + 1).astype(np.int32)
            self._back_up(states, above, self._expansions[above]["action"].tolist())
        return True

    def _back_up(self, states: np.ndarray, turn: int, moves: list[int]) -> None:
        """The states below those moves of that turn."""
        tree = self._shared.tree
        back_up(tree, states, self._payoffs, self.values)
        back_up(tree, states, self._hopeful_payoffs, self._hopeful)
        _set_rewards(tree, self._expansions[turn], self._own_rewards, self.values.of_state)
        for move in moves:
            hopeful, plain = (value_below(tree, move, each.of_state) for each in (self._hopeful, self.values))
            self._doubts[move] = hopeful - plain

    def _cover(self, tree: Tree) -> None:
        states, actions = state_count(tree), action_count(tree)
        self.values, self._hopeful = (
            Values(grown(of_state, states), grown(of_action, actions), grown(policy, states))
            for of_state, of_action, policy in (self.values, self._hopeful)
        )
        self._payoffs, self._hopeful_payoffs, self._own_rewards = (
            grown(each, actions) for each in (self._payoffs, self._hopeful_payoffs, self._own_rewards)
        )
        self._turns = grown(self._turns, states)
