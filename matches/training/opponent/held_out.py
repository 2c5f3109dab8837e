"""The figures of a fit on games that it has not seen, beside those of the shipped one."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from matches.training.opponent.comparison import Saving, compare
from matches.training.opponent.move_model import without_deep_features
from matches.training.opponent.sense_table import sense_counts, table_bits
from matches.training.opponent.watched_parts import read_part
from opponent_models.fitting.evidence import expected_losses, game_bits
from opponent_models.fitting.watching import Turn
from opponent_models.model_file import Fit, shipped_fit


def _unsolved(turn: Turn) -> Turn:
    moves = turn.moves._replace(hints=np.zeros_like(turn.moves.hints))
    return turn._replace(features=without_deep_features(turn.features), moves=moves, sensing=None)


class _Means:
    """Running means by name, all over the same items."""

    def __init__(self) -> None:
        self.count, self._sums = 0, defaultdict[str, float](float)

    def add(self, count: int, **sums: float) -> None:
        self.count += count
        for name, total in sums.items():
            self._sums[name] += float(total)

    def figures(self) -> dict[str, float] | None:
        return {name: total / self.count for name, total in self._sums.items()} if self.count else None


def held_out_figures(fit: Fit, training: Sequence[Path], held_out: Sequence[Path]) -> dict[str, Any]:
    """The figures that `fit --json` prints, from the files of watched games."""
    fitted_moves, seen, unseen, savings = 0, sense_counts([]), sense_counts([]), []
    for _, turns in (player for path in training for player in read_part(path)):
        fitted_moves, seen = fitted_moves + len(turns), seen + sense_counts(turns)
    moves, senses, replies = _Means(), _Means(), _Means()
    for lot, turns in (player for path in held_out for player in read_part(path)):
        own, shipped, sensed = game_bits(fit, turns), game_bits(shipped_fit(), turns), sense_counts(turns)
        moves.add(
            len(turns),
            fitted=own[0],
            shipped=shipped[0],
            uniform=np.log2([len(turn.features) for turn in turns]).sum(),
            fitted_light=game_bits(fit, list(map(_unsolved, turns)))[0],
        )
        senses.add(int(sensed.sum()), fitted=own[1], shipped=shipped[1])
        expected = expected_losses(fit, turns)
        replies.add(
            len(expected),
            real=sum(turn.loss for turn, _ in expected),
            fitted=sum(loss for _, loss in expected),
            shipped=sum(loss for _, loss in expected_losses(shipped_fit(), turns)),
        )
        savings.append(Saving._make([lot, *(shipped - own), len(turns)]))
        unseen += sensed
    on_senses = senses.figures()
    return {
        "moves": fitted_moves,
        "held_out_moves": moves.count,
        "held_out_bits": moves.figures(),
        "held_out_sense_bits": on_senses and on_senses | {"table": table_bits(seen, unseen)},
        "held_out_reply_loss": replies.figures(),
        "comparison": compare(savings),
    }
