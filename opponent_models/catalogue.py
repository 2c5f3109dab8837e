"""Opponent models by name."""

import difflib
import pkgutil
from collections.abc import Callable
from pathlib import Path

from opponent_models.attacker import Attacker
from opponent_models.fitted import Fitted
from opponent_models.model_file import Fit, load_fit, shipped_fit
from opponent_models.move_policy import MovePolicy
from opponent_models.passive import Passive
from opponent_models.planning.opponent import PlanningOpponent
from opponent_models.planning.opponent_belief import OpponentBelief
from opponent_models.planning.solved_turn import TurnSolver
from opponent_models.planning.solver import Solver
from opponent_models.player_types import Types
from opponent_models.single import ModelError, Single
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


def is_fitted(name: str) -> bool:
    """Whether the model of that name rests on a fit, and so also says how the opponent senses and plans."""
    return name in (MIXTURE, "fitted") or is_model_file(name)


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
    """The one in that file, or else the shipped one. Under the name `fitted`, its prior policy alone moves."""
    fit = load_fit(Path(name)) if is_model_file(name) else shipped_fit()
    return fit._replace(types=fit.types.without_style()) if name == "fitted" else fit


def turn_solver(evaluator: Evaluator, types: Types, tuning: ModelTuning = MODEL_TUNING) -> TurnSolver:
    """Whatever was fitted, each side is taken to expect the shipped prior policy of the other."""
    return TurnSolver(evaluator, Fitted(evaluator, shipped_fit().moves), types, tuning)


def move_policy(fit: Fit, evaluator: Evaluator, tuning: ModelTuning = MODEL_TUNING) -> MovePolicy:
    """How the fit's types move, with their shares as they are before the first move."""
    return MovePolicy(evaluator, Fitted(evaluator, fit.moves), fit.types, tuning.type_memory, fit.types.priors)


def load_opponent(
    name: str,
    evaluator: Evaluator,
    temperature: float,
    defence: bool = False,
    solves: bool = True,
    tuning: ModelTuning = MODEL_TUNING,
    fit: Fit | None = None,
) -> Opponent:
    """An opponent before its first move. With `solves`, its turn is solved before each move of its is weighed.

    `fit` replaces that of a fitted model.
    """
    if is_fitted(name):
        fit = fit or fit_named(name)
        solver = Solver(turn_solver(evaluator, fit.types, tuning), OpponentBelief(), fit.types.priors)
        return PlanningOpponent(move_policy(fit, evaluator, tuning), solver, solves, defence)
    simple: dict[str, OpponentModel] = {
        "uniform": Uniform(),
        "attacker": Attacker(tuning),
        "passive": Passive(),
        "softmax": Softmax(evaluator, temperature, tuning),
    }
    return UnplannedOpponent(Single(name, simple.get(name) or _user_class(name)()), evaluator)
