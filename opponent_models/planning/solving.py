"""One side's turn, solved on quiescence values by our own tree builder and backup."""

import numpy as np

from opponent_models.planning.sense_traits import MERIT_TRAITS, PLACE_TRAITS, describe_by_merit, describe_by_place
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.mdp.backup import new_values
from tree_builder.mdp.policies import Policies
from tree_builder.mdp.soft import play_softly
from tree_builder.turns.builder import Preferences, TurnTree
from tree_builder.turns.sampling import Caution, cautious_weights, draw

# A turn is solved under two tempers: one that trusts its belief, and one that hardly weights boards and fears checks.
TEMPERS = 2
SENSE_TRAITS = TEMPERS * MERIT_TRAITS + PLACE_TRAITS
ROWS_BETWEEN_LOOKS_AT_THE_CLOCK = 16


class OutOfTimeError(Exception):
    """The deadline came before a turn was solved."""


def _tempers(tuning: ModelTuning) -> tuple[Caution, Caution]:
    trusting = Caution(1.0, tuning.trusting_danger_share)
    cautious = Caution(tuning.cautious_flattening, tuning.cautious_danger_share)
    return trusting, cautious if tuning.cautious_opponent else trusting


class SolvedTurn:
    """On the boards at the places `sure`, which become the first rows, and `size` drawn from the rest of the belief."""

    def __init__(
        self,
        belief: Candidates,
        sure: np.ndarray,
        size: int,
        evaluator: Evaluator,
        deadline: Deadline,
        tuning: ModelTuning = MODEL_TUNING,
    ) -> None:
        random, self._temperature = np.random.default_rng(0), tuning.reply_temperature
        tempered = np.array([cautious_weights(belief, temper) for temper in _tempers(tuning)])
        mean, rest = tempered.mean(axis=0), np.delete(np.arange(len(belief.boards)), sure)
        drawn, drawn_weights = draw(mean[rest], size, random)
        places = np.concatenate([sure, rest[drawn]])
        weights = tempered[:, places] * (np.concatenate([mean[sure], drawn_weights]) / mean[places])
        boards = belief.boards.take(places)

        self._turn = turn = TurnTree(evaluator, Preferences(per_bit=0, whim=0), random)
        for start in range(0, len(boards), ROWS_BETWEEN_LOOKS_AT_THE_CLOCK):
            if deadline.passed():
                raise OutOfTimeError
            turn.rows_of(boards[start : start + ROWS_BETWEEN_LOOKS_AT_THE_CLOCK])
        self._roots = [turn.add_sense_state(boards, np.ascontiguousarray(each), every_sense=True) for each in weights]
        cells = turn.table.cells[: turn.table.used[0]["cells"]]
        self._cell_values, self._values = cells["value"][cells["source"]].astype(np.float32), new_values(turn.tree)
        merits = []
        for root in self._roots:
            Policies(turn, root).best(self._cell_values, self._values)
            merits.append(describe_by_merit(turn.tree, turn.table, root, self._values, boards))
        self.sense_traits = np.hstack([*merits, describe_by_place(boards, weights[0] / weights[0].sum())])
        self._wanted = np.arange(len(boards)) < len(sure)
        self.requests = turn.requests[: turn.table.rows[0]["length"]]
        self.best = self._cell_values.reshape(len(boards), -1)[: len(sure)].max(axis=1)  # on each sure board

    def replies(self, looks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the mover does on the sure boards, when it senses by the chances `looks` and moves by a softmax.

        Returns (tempers, senses, boards): the share of its best value that it gives away after each sense; and
        (tempers, boards, requests): the chance of each taken move.
        """
        turn, wanted, heat = self._turn, self._wanted, self._temperature
        usage = np.zeros((TEMPERS, len(self._cell_values)))
        got = [
            play_softly(turn.tree, turn.table, root, self._values, heat, looks, wanted, each)[:, wanted]
            for root, each in zip(self._roots, usage, strict=True)
        ]
        return np.maximum(1 - np.array(got) / self.best, 0), usage.reshape(TEMPERS, len(wanted), -1)[:, wanted]
