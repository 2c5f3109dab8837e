"""Barreleye with all of its attack and none of its defence: it plays for the moves that will not be seen."""

from bot.player import Barreleye
from bot.settings import load_settings

# Named here so that it stays the same opponent when the defaults change.
TRICKS = {
    "defence": False,
    "opponent_model": "mixture",
    "model_trust": 0.4,
    "self_play_share": 0.3,
    "rating_edge": 0.0,
    "horizon": 1,
    "value_scale": 600.0,
    "information_value": 0.01,
}


class Trickster(Barreleye):
    """Its other settings, such as its time, are Barreleye's."""

    def __init__(self) -> None:
        super().__init__(load_settings().model_copy(update=TRICKS))


def get_player() -> type[Trickster]:
    return Trickster
