"""All that `barreleye tune` can reach, by flat names: the parameters that shape play, and the mechanisms."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bot.settings import Settings
from bot.tuning import Tuning
from tree_builder.tuning import Tunable


class Parameter(NamedTuple):
    """A number from `low` to `high`, which is whole if the default is, or else one of `choices`."""

    default: Any
    description: str
    low: float
    high: float
    log: bool  # the range is searched by ratios
    choices: tuple[Any, ...]
    is_setting: bool  # a key at the top of a settings file, and not in its table [tuning]


class Mechanism(NamedTuple):
    """A hand-set part of the bot. It is switched off by giving its parameter the value `off`."""

    description: str
    parameter: str
    off: Any


PARAMETERS: dict[str, Parameter] = {
    name: Parameter(
        field.default, field.description or "", mark.low, mark.high, mark.log, mark.choices, model is Settings
    )
    for model in (Settings, Tuning)
    for name, field in model.model_fields.items()
    for mark in field.metadata
    if isinstance(mark, Tunable)
}

_OPPONENT_MODEL = {
    "defence": Mechanism("Expecting the moves that we would miss", "defence", False),
    "their_board": Mechanism("Their move is judged on the boards that they believe in", "believed_boards", 0),
    "deep_features": Mechanism("Move features from a search and from their solved turn", "deep_feature_depth", 0),
    "opponent_belief": Mechanism("Their doubt about our pieces lasts from turn to turn", "opponent_belief_size", 0),
    "type_adaptation": Mechanism("The opponent types' shares follow the evidence", "type_memory", 0.0),
}
_PLANNER = {
    "reply_loss": Mechanism("Counting on what their planned sense and reply lose", "self_play_share", 0.0),
    "residual": Mechanism("The network's value for what goes unseen", "residual_scale", 0.0),
    "danger_share": Mechanism("A least weight for checks, against a weaker type", "danger_share", 0.0),
    "check_oversampling": Mechanism("Boards with our king in check are drawn more often", "check_oversampling", 1.0),
    "move_noise": Mechanism("Noise in the choice of a move", "whim", 0.0),
    "information_value": Mechanism("A reward for the bits that a sense tells", "information_value", 0.0),
    "information_grows": Mechanism("That reward grows with the belief", "information_grows", False),
    "rating_edge": Mechanism("Risking less, as the stronger player", "rating_edge", 0.0),
    "edge_over_weaker_types": Mechanism("Risking less against one who does not plan", "edge_over_weaker_types", 0.0),
    "exact_endings": Mechanism("Exact wins against a lone king", "exact_endings", False),
    "progress": Mechanism("A lead fades towards the draw, and repeating costs", "progress", False),
    "save_when_winning": Mechanism("Spending less of a long budget when nearly won", "save_when_winning", False),
}
_LEARNER = {
    "guided_search": Mechanism("Bounds steer the searches, which are not spread evenly", "learner", "even"),
    "bound_decay": Mechanism("A bound narrows with each deeper search", "bound_decay", 1.0),
}
MECHANISMS: dict[str, Mechanism] = _OPPONENT_MODEL | _PLANNER | _LEARNER


def as_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """The contents of a settings file. Internal parameters go into its table `tuning`, and other keys stay on top."""
    tuning = {name: value for name, value in values.items() if name in Tuning.model_fields}
    settings = {name: value for name, value in values.items() if name not in tuning}
    return settings | {"tuning": settings.get("tuning", {}) | tuning} if tuning else settings


def value_of(settings: Settings, name: str) -> Any:
    return getattr(settings if PARAMETERS[name].is_setting else settings.tuning, name)
