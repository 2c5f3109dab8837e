"""Opponent models by name."""

import difflib
import pkgutil
from collections.abc import Callable
from pathlib import Path

from opponent_models.attacker import Attacker
from opponent_models.fitted import Fitted
from opponent_models.mixture import Mixture, ModelError, alone
from opponent_models.model_file import Fit, load_fit, shipped_fit
from opponent_models.passive import Passive
from opponent_models.planning.lookahead import Lookahead
from opponent_models.planning.minds import MindMixture
from opponent_models.planning.mirror import Mirror
from opponent_models.planning.opponent import PlanningOpponent
from opponent_models.planning.reply import Replier
from opponent_models.planning.solver import Solver
from opponent_models.planning.study import Student
from opponent_models.softmax import Softmax
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from opponent_models.uniform import Uniform
from opponent_models.unplanned import UnplannedOpponent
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


def planning_opponent(
    fit: Fit, evaluator: Evaluator, mixed: bool, defence: bool, foreseen: int, tuning: ModelTuning = MODEL_TUNING
) -> PlanningOpponent:
    """Before its first move. Unless `mixed`, the fit stands alone. Its turn is worked out on `foreseen` boards."""
    fitted = Fitted(evaluator, fit.moves, tuning)
    models = {"fitted": fitted, **(_plain_models(tuning) if mixed else {})}
    priors = {
        "fitted": tuning.fitted_prior,
        "uniform": tuning.uniform_prior,
        "attacker": tuning.attacker_prior,
        "passive": tuning.passive_prior,
    }
    if mixed and defence and tuning.deceptive_share:
        models["sly"], priors["sly"] = fitted, tuning.deceptive_share * priors["fitted"]
        priors["fitted"] -= priors["sly"]
    minds, usual = MindMixture(fit.minds, tuning), habits(evaluator, tuning)
    return PlanningOpponent(
        Replier(evaluator, fitted, minds, foreseen, tuning),
        Lookahead(evaluator, usual, tuning),
        Mixture(models, priors, tuning.mixture_learning_rate),
        Solver(Student(evaluator, usual, minds.minds, tuning), Mirror(), minds.priors),
    )


def load_opponent(
    name: str,
    evaluator: Evaluator,
    temperature: float,
    defence: bool = False,
    foreseen: int = MODEL_TUNING.solved_boards,
    tuning: ModelTuning = MODEL_TUNING,
) -> Opponent:
    """An opponent before its first move. A single model is a mixture of one; a file stands in for the shipped fit."""
    if name in (MIXTURE, "fitted") or is_model_file(name):
        return planning_opponent(fit_named(name), evaluator, name != "fitted", defence, foreseen, tuning)
    simple = _plain_models(tuning) | {"softmax": Softmax(evaluator, temperature, tuning)}
    moves = alone(name, simple.get(name) or _user_class(name)())
    return UnplannedOpponent(moves, Lookahead(evaluator, habits(evaluator, tuning), tuning))
