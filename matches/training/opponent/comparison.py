"""Whether a fit predicts held-out games better than the shipped one, and what to do with it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tomli_w
from scipy import special

from matches.arena.statistics import Z_95, ratio_interval
from matches.support.text import printable

VERDICTS = {
    "better": "It predicts better than the shipped model",
    "worse": "It predicts worse than the shipped model",
    "mixed": "It predicts senses better than the shipped model, but moves worse",
    "unproven": "No gain over the shipped model is shown",
}


class Saving(NamedTuple):
    """The bits by which the fit beat the shipped one, on one side of one game."""

    lot: float  # the same for games with the same moves, which are not independent
    on_moves: float
    on_senses: float
    turns: int


def compare(savings: Iterable[Saving]) -> dict[str, Any]:
    """The bits saved a turn, with Student's 95% interval, in which the unit is the game. That needs two games."""
    by_lot = defaultdict(list)
    for each in savings:
        by_lot[each.lot].append((each.on_moves, each.on_senses, each.turns))
    sums = [np.sum(sides, axis=0).tolist() for sides in by_lot.values()]
    figures = {"verdict": "unproven", "games": len(sums), "bits_saved": None, "interval": None}
    if len(sums) < 2:
        return figures
    saved, _, normal_high = ratio_interval([(moves + senses, turns) for moves, senses, turns in sums])
    reach = (normal_high - saved) / Z_95 * float(special.stdtrit(len(sums) - 1, 0.975))
    if saved > reach:
        figures["verdict"] = "better" if sum(moves for moves, _, _ in sums) >= 0 else "mixed"
    elif saved < -reach:
        figures["verdict"] = "worse"
    return figures | {"bits_saved": saved, "interval": [saved - reach, saved + reach]}


def verdict_text(comparison: dict[str, Any]) -> str:
    if comparison["interval"] is None:
        return f"{VERDICTS['unproven']}: that takes at least two different games held out."
    figures = (
        "{bits_saved:+.3f} bits saved a turn (95% interval {interval[0]:+.3f} to {interval[1]:+.3f}, {games} games)"
    )
    return f"{VERDICTS[comparison['verdict']]}: {figures.format_map(comparison)}."


def advice_text(comparison: dict[str, Any], out: Path, players: Sequence[str]) -> str:
    if comparison["verdict"] != "better":
        return "Keep to the shipped model. More games may give a better fit, or show a gain."
    setting = {"opponent_model": str(out)}
    lines = tomli_w.dumps({"opponents": dict.fromkeys(players, setting)} if players else setting).splitlines()
    return "\n".join(["Use it, with this in your settings:", *(f"    {printable(line)}" for line in lines if line)])
