"""OpenSpiel's games behind the `Game` interface."""

import importlib
import random
from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any

from tree_builder.games.game import Game
from tree_builder.games.referee import Referee

SEED = "rng_seed"  # the parameter of a game that deals for itself


def openspiel_game(name: str) -> Game:
    """Loads a game by its OpenSpiel name, with any parameters: `leduc_poker(suit_isomorphism=True)`."""
    try:
        import pyspiel
    except ImportError:
        raise ValueError(
            "OpenSpiel games need an extra: use uv run --extra openspiel, or pip install '.[openspiel]'"
        ) from None
    # The games that are written in Python register on import. One may be named inside a wrapper.
    importlib.import_module("open_spiel.python.games")
    if name.partition("(")[0] not in pyspiel.registered_names():
        raise ValueError(f"OpenSpiel has no game named {name!r}")
    try:
        game = pyspiel.load_game(name)
    except (pyspiel.SpielError, IndexError, ValueError) as error:
        raise ValueError(f"OpenSpiel cannot load {name!r}: {error}") from None

    kind = game.get_type()
    if game.num_players() == 2 and kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        wrapped = f"turn_based_simultaneous_game(game={name if '(' in name else f'{name}()'})"
        raise ValueError(f"{name} is not a turn-based game, since its players move at once; try 'openspiel:{wrapped}'")
    if game.num_players() != 2 or kind.dynamics != pyspiel.GameType.Dynamics.SEQUENTIAL:
        raise ValueError(f"{name} is not a turn-based game of two players")
    if kind.provides_information_state_string:
        observe = methodcaller("information_state_string")
    elif kind.information == pyspiel.GameType.Information.PERFECT_INFORMATION:
        observe = methodcaller("history_str")
    elif kind.provides_observation_string:
        observe = methodcaller("observation_string")
    else:
        raise ValueError(f"{name} does not say what its players observe")
    payoff_range = game.min_utility(), game.max_utility()
    if kind.chance_mode != pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        return Game(partial(_play, lambda: game, observe), payoff_range)

    # Such a game deals from a generator of its own, whose state would outlast a run. So each episode gets a new game.
    seedable = {each.short_name for each in pyspiel.registered_games() if SEED in each.parameter_specification}
    parameters = pyspiel.game_parameters_from_string(name)

    def new_game() -> Any:
        seeded = _with_new_seeds(parameters, seedable)
        return pyspiel.load_game(seeded.pop("name"), seeded)

    return Game(partial(_play, new_game, observe), payoff_range, enumerable=False)


def _with_new_seeds(parameters: dict[str, Any], seedable: set[str]) -> dict[str, Any]:
    """For the game and any that it wraps. They come from Python's global generator, which a sampled run seeds."""
    inner = {key: _with_new_seeds(value, seedable) for key, value in parameters.items() if isinstance(value, dict)}
    return parameters | inner | ({SEED: random.getrandbits(30)} if parameters.get("name") in seedable else {})


def _play(get_game: Callable[[], Any], observe: Any, referee: Referee) -> list[float]:
    state = get_game().new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(referee.chance(dict(state.chance_outcomes())))
        else:
            state.apply_action(referee.choose(observe(state), state.legal_actions(), state.current_player()))
    return state.returns()
