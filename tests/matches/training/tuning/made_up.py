"""Studies of made-up games, in which each value's worth is known."""

import numpy as np

from matches.arena.incidents import Incidents
from matches.arena.statistics import score_of
from matches.training.tuning.folder import Outcome, Study, defaults_of
from matches.training.tuning.model import Game
from matches.training.tuning.plan import Plan
from matches.training.tuning.search import Search
from matches.training.tuning.space import values_at

EVEN_MATCH = {"games": 10, "wins": 6, "draws": 0, "losses": 4, "score": 0.6, "score_interval": [0.3, 0.8]}
EVEN_MATCH |= dict.fromkeys(["forfeits", "errors", "dead_engines"], (0, 0))


def study_of(axes, opponents=("barreleye",), start=None, mechanisms=None):
    start, plan = start or {}, Plan(opponents=list(opponents)).model_dump()
    defaults = defaults_of([*start, *(axis.name for axis in axes)])
    return Study(
        plan=plan, ablate=bool(mechanisms), axes=axes, mechanisms=mechanisms or {}, start=start, defaults=defaults
    )


def play(study, games, elo, time=lambda values: 1.0, seed=0):
    """`elo(values, opponent)` is a side's strength, and an opponent that is not tuned has 0."""
    search, random = Search(study.axes, study.plan["opponents"], seed, study.ablate), np.random.default_rng(seed)
    for deal in map(search.deal, range(1, games + 1)):
        ours, theirs = (levels and values_at(study.axes, levels) for levels in (deal.ours, deal.theirs))
        lead = elo(ours, deal.opponent) - (elo(theirs, deal.opponent) if theirs else 0)
        log_time = np.log(time(ours) / (time(theirs) if theirs else 1)) + random.normal(0, 0.1)
        points = float(random.random() < score_of(lead))
        search.add([Game(deal.opponent, deal.is_white, deal.ours, deal.theirs, points, log_time)])
    return [Outcome(game, Incidents(), Incidents(), 1.0) for game in search.games]
