"""Opponent models by name."""

import difflib
import pkgutil
from collections.abc import Callable
from pathlib import Path

from opponent_models.attacker import Attacker
from opponent_models.fitted import Fitted
from opponent_models.mixture import Mixture, ModelError
from opponent_models.model_file import Fit, load_fit, shipped_fit
from opponent_models.passive import Passive
from opponent_models.planning.opponent import Models, PlanningOpponent
from opponent_models.planning.sly import Sly
from opponent_models.softmax import Softmax
from opponent_models.uniform import Uniform
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.opponent import Opponent, OpponentModel

MIXTURE = "mixture"
# In moves: the evidence of a few turns outweighs them.
MIXTURE_PRIORS = {"fitted": 2.9, "uniform": 0.5, "attacker": 0.5, "passive": 0.1}
PLAIN: dict[str, Callable[[], OpponentModel]] = {"uniform": Uniform, "attacker": Attacker, "passive": Passive}
BUILT_IN = (MIXTURE, "softmax", *MIXTURE_PRIORS)
# With defence, `sly` takes this share of the prior of `fitted`.
SLY_SHARE = 0.5
HABITS_PRIORS = {"fitted": 0.9, "uniform": 0.1}
MOST_FORESEEN = 6


def is_model_file(name: str) -> bool:
    return name.lower().endswith(".npz")


def _user_class(name: str) -> Callable[[], OpponentModel]:
    if ":" not in name:
        nearest = difflib.get_close_matches(name.lower(), BUILT_IN, n=1, cutoff=0)[0]
        raise ModelError(
            f"no model is called {name!r}; the nearest is {nearest!r}, and your own is 'module:Class' or 'FILE.npz'"
        )
    try:
        found = pkgutil.resolve_name(name)
    except Exception as error:
        raise ModelError(f"{name!r} cannot be imported ({error}); is its folder on PYTHONPATH?") from error
    if not (isinstance(found, type) and callable(getattr(found, "probabilities", None))):
        raise ModelError(f"{name!r} is not a class with a method probabilities(boards, choices)")
    return found


def check_model_name(name: str) -> str:
    """Returns the name if `load_opponent` knows it; raises ModelError if not."""
    if is_model_file(name):
        load_fit(Path(name))
    elif name not in BUILT_IN:
        _user_class(name)
    return name


def fit_named(name: str) -> Fit:
    """The one in that file, or for any other name the shipped one."""
    return load_fit(Path(name)) if is_model_file(name) else shipped_fit()


def habits(evaluator: Evaluator) -> Mixture:
    """What a bot is taken to expect of its opponent."""
    return Mixture({"fitted": Fitted(evaluator, shipped_fit().moves), "uniform": Uniform()}, HABITS_PRIORS)


def fitted_models(fit: Fit, evaluator: Evaluator, mixed: bool = True, defence: bool = False) -> Models:
    fitted, priors = Fitted(evaluator, fit.moves), dict(MIXTURE_PRIORS) if mixed else {"fitted": 1.0}
    models: dict[str, OpponentModel] = {"fitted": fitted}
    sly = Sly(evaluator, fitted) if mixed and defence else None
    if mixed:
        models |= {name: make() for name, make in PLAIN.items()}
    if sly:
        models["sly"], priors["sly"] = sly, SLY_SHARE * priors["fitted"]
        priors["fitted"] -= priors["sly"]
    return Models(Mixture(models, priors), fitted, sly, habits(evaluator))


def load_opponent(
    name: str, evaluator: Evaluator, temperature: float, defence: bool = False, foreseen: int = MOST_FORESEEN
) -> Opponent:
    """A fresh opponent for one game. A single model is a mixture of one; a file stands in for the shipped fit."""
    if name in (MIXTURE, "fitted") or is_model_file(name):
        fit = fit_named(name)
        return PlanningOpponent(
            evaluator, fitted_models(fit, evaluator, name != "fitted", defence), fit.minds, foreseen
        )
    model = Softmax(evaluator, temperature) if name == "softmax" else (PLAIN.get(name) or _user_class(name))()
    return Mixture({name: model}, {name: 1.0})
