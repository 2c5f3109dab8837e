"""The figures of a fit on games that it has not seen, beside those of the shipped one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from matches.training.opponent.comparison import Saving, compare
from matches.training.opponent.move_model import without_insight
from matches.training.opponent.sense_table import sense_counts, table_bits
from matches.training.opponent.watched_parts import read_part
from opponent_models.fitting.rival import game_bits
from opponent_models.fitting.watching import Turn
from opponent_models.model_file import Fit, shipped_fit


def _unsolved(turn: Turn) -> Turn:
    moves = turn.moves._replace(hints=np.zeros_like(turn.moves.hints))
    return turn._replace(traits=without_insight(turn.traits), moves=moves)


def held_out_figures(fit: Fit, training: Sequence[Path], held_out: Sequence[Path]) -> dict[str, Any]:
    """`fit --json`'s, from the parts of watched games."""
    moves, seen, savings, bits = 0, sense_counts([]), [], np.zeros((4, 2))
    for path in training:
        for _, turns in read_part(path):
            moves, seen = moves + len(turns), seen + sense_counts(turns)
    unseen = sense_counts([])
    for path in held_out:
        for lot, turns in read_part(path):
            own, shipped, light = (
                game_bits(fit, turns),
                game_bits(shipped_fit(), turns),
                game_bits(fit, list(map(_unsolved, turns))),
            )
            bits += np.vstack([own, shipped, (np.log2([len(turn.traits) for turn in turns]).sum(), 0), light])
            savings.append(Saving._make([lot, *(shipped - own), len(turns)]))
            unseen += sense_counts(turns)
    held_out_moves, senses = sum(each.turns for each in savings), unseen.sum()
    on_moves = dict(
        zip(("fitted", "shipped", "uniform", "fitted_light"), bits[:, 0] / max(held_out_moves, 1), strict=True)
    )
    return {
        "moves": moves,
        "held_out_moves": held_out_moves,
        "held_out_bits": on_moves if held_out_moves else None,
        "held_out_sense_bits": {
            "fitted": bits[0, 1] / senses,
            "shipped": bits[1, 1] / senses,
            "table": table_bits(seen, unseen),
        }
        if senses
        else None,
        "comparison": compare(savings),
    }
