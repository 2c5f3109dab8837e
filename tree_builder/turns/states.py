"""Adds the states of one turn to a tree: a sense state, and under each sense a move state per thing seen."""

from typing import NamedTuple

import numpy as np

from tree_builder.kernels import int64, kernel
from tree_builder.mdp.table import Table
from tree_builder.mdp.tree import Tree, add_state
from tree_builder.rules.bitboards import scramble
from tree_builder.rules.senses import INNER_SQUARES, sense_label

_MIX = np.uint64(0x9E37_79B9_7F4A_7C15)


class Members(NamedTuple):
    """The boards that a state may be."""

    rows: np.ndarray  # int64
    weights: np.ndarray  # float64, in any unit


class Edge(NamedTuple):
    """Where a new state hangs."""

    parent: int  # an action, or NO_NODE
    label: int
    probability: float


class Partitions(NamedTuple):
    """How each sense worth making divides some boards."""

    senses: np.ndarray  # (senses,): the squares
    outcomes: np.ndarray  # (senses, boards): what the sense shows there, numbered from 0
    outcome_counts: np.ndarray  # (senses,)


@kernel
def _number_outcomes(boards: np.ndarray, sense: int, outcomes: np.ndarray) -> int:
    labels, known = np.empty(len(boards), np.int64), 0
    for index in range(len(boards)):
        labels[known] = sense_label(boards[index], 1 - boards[index].turn, sense)
        outcome = 0
        while labels[outcome] != labels[known]:
            outcome += 1
        outcomes[index] = outcome
        known += outcome == known
    return known


@kernel
def _refines(fine: np.ndarray, coarse: np.ndarray, implied: np.ndarray) -> bool:
    """Whether the outcome of one sense tells that of another. Outcomes are numbered in order of appearance."""
    known = 0
    for index in range(len(fine)):
        if fine[index] == known:
            implied[known] = coarse[index]
            known += 1
        elif implied[fine[index]] != coarse[index]:
            return False
    return True


@kernel
def _partition(
    boards: np.ndarray, outcomes: np.ndarray, counts: np.ndarray, needed: np.ndarray, keep_all: bool
) -> None:
    implied = np.empty(len(boards), np.int64)
    for sense in range(len(counts)):
        counts[sense] = _number_outcomes(boards, INNER_SQUARES[sense], outcomes[sense])
    for sense in range(0 if keep_all else len(counts)):
        for other in range(len(counts)):
            ahead = counts[other] > counts[sense] or (counts[other] == counts[sense] and other < sense)
            if ahead and _refines(outcomes[other], outcomes[sense], implied):
                needed[sense] = False
                break


def partition_boards(boards: np.ndarray, every_sense: bool = False) -> Partitions:
    """Leaves out a sense that another refines, unless asked not to: knowing more never makes the best policy worse."""
    senses = len(INNER_SQUARES)
    outcomes, counts, needed = (
        np.empty((senses, len(boards)), np.int64),
        np.empty(senses, np.int64),
        np.ones(senses, bool),
    )
    _partition(boards, outcomes, counts, needed, every_sense)
    return Partitions(INNER_SQUARES[needed], outcomes[needed], counts[needed])


@kernel
def add_move_state(tree: Tree, table: Table, edge: Edge, members: Members, rewards: np.ndarray) -> int:
    """Adds a state with an action per column, less those that take the same move as an earlier one on every board.

    An action's label is its column, and `rewards` holds a known reward for each column.
    """
    total, fingerprints = members.weights.sum(), np.zeros(len(rewards), np.uint64)
    start = table.used[0].members
    table.used[0].members += len(members.rows)
    for index, row in enumerate(members.rows):
        table.members[start + index].row = row
        table.members[start + index].probability = members.weights[index] / total
        for column in range(len(rewards)):
            source = table.cells[table.rows[row].start + column].source
            fingerprints[column] += scramble(np.uint64(source) * _MIX, _MIX)

    columns, distinct = np.empty(len(rewards), np.int64), 0
    for column in range(len(rewards)):
        repeats = 0
        for earlier in range(column):
            repeats += fingerprints[earlier] == fingerprints[column]
        columns[distinct] = column
        distinct += not repeats

    state = add_state(tree, edge.parent, edge.label, edge.probability, distinct)
    table.states[state].start, table.states[state].length = start, len(members.rows)
    for index in range(distinct):
        action = tree.actions[tree.states[state].first_action + index]
        action.label, action.reward = columns[index], rewards[columns[index]]
    return state


@kernel
def _add_outcomes(
    tree: Tree,
    table: Table,
    action: int,
    boards: np.ndarray,
    outcomes: np.ndarray,
    members: Members,
    rewards: np.ndarray,
) -> float:
    """Adds a move state for each outcome of the sense `action`; returns the bits that the sense is expected to tell."""
    rows, weights = np.empty(len(outcomes), np.int64), np.empty(len(outcomes))
    total, bits, outcome = members.weights.sum(), 0.0, 0
    for first in range(len(outcomes)):
        if outcomes[first] == outcome:
            length = 0
            for index in range(first, len(outcomes)):
                if outcomes[index] == outcome:
                    rows[length], weights[length] = members.rows[index], members.weights[index]
                    length += 1
            label = sense_label(boards[first], 1 - boards[first].turn, int64(tree.actions[action].label))
            edge = Edge(action, label, weights[:length].sum() / total)
            add_move_state(tree, table, edge, Members(rows[:length], weights[:length]), rewards)
            bits -= edge.probability * np.log2(edge.probability)
            outcome += 1
    return bits


@kernel
def add_sense_state(
    tree: Tree,
    table: Table,
    edge: Edge,
    boards: np.ndarray,
    partitions: Partitions,
    members: Members,
    rewards: np.ndarray,
) -> tuple[int, np.ndarray]:
    """Adds a state with an action per sense and all that follows them. Returns it, and the bits that each tells."""
    state = add_state(tree, edge.parent, edge.label, edge.probability, len(partitions.senses))
    bits = np.empty(len(partitions.senses))
    for index, sense in enumerate(partitions.senses):
        action = tree.states[state].first_action + index
        tree.actions[action].label = sense
        bits[index] = _add_outcomes(tree, table, action, boards, partitions.outcomes[index], members, rewards)
    return state, bits
