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
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from opponent_models.uniform import Uniform
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.opponent import Opponent, OpponentModel

MIXTURE = "mixture"
BUILT_IN = (MIXTURE, "softmax", "fitted", "uniform", "attacker", "passive")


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


def habits(evaluator: Evaluator, tuning: ModelTuning = MODEL_TUNING) -> Mixture:
    """What a bot is taken to expect of its opponent."""
    priors = {"fitted": 1 - tuning.expected_random_share, "uniform": tuning.expected_random_share}
    return Mixture({"fitted": Fitted(evaluator, shipped_fit().moves, tuning), "uniform": Uniform()}, priors)


def _plain_models(tuning: ModelTuning) -> dict[str, OpponentModel]:
    return {"uniform": Uniform(), "attacker": Attacker(tuning), "passive": Passive()}


def fitted_models(
    fit: Fit, evaluator: Evaluator, mixed: bool = True, defence: bool = False, tuning: ModelTuning = MODEL_TUNING
) -> Models:
    fitted = Fitted(evaluator, fit.moves, tuning)
    prior_policy = Fitted(evaluator, fit.moves, tuning)
    models = {"fitted": prior_policy, **(_plain_models(tuning) if mixed else {})}
    priors = {
        "fitted": tuning.fitted_prior,
        "uniform": tuning.uniform_prior,
        "attacker": tuning.attacker_prior,
        "passive": tuning.passive_prior,
    }
    sly = Sly(evaluator, fitted, tuning) if mixed and defence and tuning.deceptive_share else None
    if sly:
        models["sly"], priors["sly"] = prior_policy, tuning.deceptive_share * priors["fitted"]
        priors["fitted"] -= priors["sly"]
    informed = models | {"fitted": fitted} | ({"sly": sly} if sly else {})
    mixture, forecast = (Mixture(each, priors, tuning.mixture_learning_rate) for each in (models, informed))
    return Models(mixture, forecast, fitted, sly, habits(evaluator, tuning))


def load_opponent(
    name: str,
    evaluator: Evaluator,
    temperature: float,
    defence: bool = False,
    foreseen: int = MODEL_TUNING.solved_boards,
    tuning: ModelTuning = MODEL_TUNING,
) -> Opponent:
    """A fresh opponent for one game. A single model is a mixture of one; a file stands in for the shipped fit."""
    if name in (MIXTURE, "fitted") or is_model_file(name):
        fit = fit_named(name)
        models = fitted_models(fit, evaluator, name != "fitted", defence, tuning)
        return PlanningOpponent(evaluator, models, fit.minds, foreseen, tuning)
    simple = _plain_models(tuning) | {"softmax": Softmax(evaluator, temperature, tuning)}
    return Mixture({name: simple.get(name) or _user_class(name)()}, {name: 1.0})
