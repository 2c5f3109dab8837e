"""A game seen from one seat against one opponent, with its exact answers where it can be enumerated."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tree_builder.games import Game
from tree_builder.games.best_response import optimal_value
from tree_builder.games.catalogue import GAMES, OPENSPIEL_PREFIX, load_game
from tree_builder.games.enumeration import NotEnumerableError, Unfolded
from tree_builder.games.equilibrium import equilibrium, exploitability
from tree_builder.games.exact import Solved, solve
from tree_builder.games.game import accepts
from tree_builder.games.graph import Environment, seat_environment
from tree_builder.games.own import is_reference, own_strategy
from tree_builder.games.referee import View, check_seat
from tree_builder.games.strategy import Strategy, edge_chances
from tree_builder.games.tic_tac_toe import BlindTicTacToe

OPPONENTS = ("uniform", "equilibrium")
# A graph of more nodes than this is not unfolded into its whole tree.
MOST_NODES_UNFOLDED = 20_000


@dataclass(frozen=True)
class Problem:
    game: Game | BlindTicTacToe
    seat: int
    environment: Environment | None  # None if the game can only be sampled
    optimal_value: float | None
    exploitability: float | None  # of the equilibrium opponent
    view: Callable[[int], View] | None = None  # by the environment's view numbers
    opponent: Strategy | None = None  # if it is the user's own
    why_sampled: str | None = None  # if there is no environment
    listed_name: str | None = None  # of a sampled game from the catalogue

    def rules_for_a_run(self) -> Game:
        """The game to sample from. An OpenSpiel game can keep what it drew in an earlier run, so it is loaded again."""
        game = load_game(self.listed_name) if self.listed_name else self.game
        assert isinstance(game, Game)
        return game

    @functools.cached_property
    def solved(self) -> Solved | None:
        """The whole tree with its true values, if it is small."""
        if self.environment is None or len(self.environment.nodes) > MOST_NODES_UNFOLDED:
            return None
        return solve(self.environment)


def pose(game: str | Game, seat: int, opponent: str | Strategy) -> Problem:
    check_seat(seat)
    if not isinstance(game, str | Game):
        raise ValueError(f"a game is a name or a Game(rules, payoff_range), not {game!r}")
    strategy, in_equilibrium = _strategy(opponent), opponent == "equilibrium"
    # A user's rules may change between calls, so only the catalogue's games are remembered.
    rules, unfolded, probabilities = (_remembered if _is_listed(game) else _prepare)(game, in_equilibrium)
    if isinstance(unfolded, str):
        name = str(game) if _is_listed(game) else None
        return Problem(rules, seat, None, None, None, opponent=strategy, why_sampled=unfolded, listed_name=name)
    graph = unfolded.graph
    acts, opponent_acts = np.isin([seat, 1 - seat], graph.nodes["player"])
    if opponent_acts and not acts:
        raise ValueError(f"seat {seat} never chooses in this game, so the learner belongs in seat {1 - seat}")
    if strategy is not None:
        if not opponent_acts:
            raise ValueError(f"the opponent would never be asked: the rules never pass seat={1 - seat} to choose")
        probabilities = edge_chances(unfolded, 1 - seat, strategy)
    environment = seat_environment(graph, int(seat), probabilities)
    payoffs, (low, high) = environment.payoffs[graph.nodes["edge_count"] == 0], rules.payoff_range
    if not low <= payoffs.min() <= payoffs.max() <= high:
        found = f"seat {seat}'s payoffs run from {payoffs.min() + 0.0} to {payoffs.max() + 0.0}"
        raise ValueError(f"{found}, outside payoff_range, {low} to {high}")
    measured = exploitability(graph, probabilities) if in_equilibrium else None
    return Problem(rules, seat, environment, optimal_value(environment), measured, unfolded.view, strategy)


def _strategy(opponent: str | Strategy) -> Strategy | None:
    if callable(opponent):
        if not accepts(opponent, 2):
            raise ValueError(f"{opponent!r} is not a function of a history and the actions there")
        return opponent
    if opponent in OPPONENTS:
        return None
    if isinstance(opponent, str) and is_reference(opponent):
        return own_strategy(opponent)
    choices = f"{', '.join(OPPONENTS)} or your own function, by name as MODULE:NAME"
    raise ValueError(f"there is no opponent named {opponent!r}: choose from {choices}")


def _is_listed(game: str | Game) -> bool:
    return isinstance(game, str) and (game in GAMES or game.startswith(OPENSPIEL_PREFIX))


def _prepare(game: str | Game, in_equilibrium: bool) -> tuple[Game | BlindTicTacToe, Unfolded | str, np.ndarray]:
    """The rules, their graph or the reason why they have none, and the probabilities of its edges."""
    rules = load_game(game) if isinstance(game, str) else game
    try:
        unfolded = rules.unfold(trusted=_is_listed(game))
    except NotEnumerableError as reason:
        if in_equilibrium:
            raise ValueError(
                f"this game cannot be enumerated ({reason}), so its only opponent is uniform, or one of your own"
            ) from None
        return rules, str(reason), np.zeros(0)
    return rules, unfolded, equilibrium(unfolded.graph) if in_equilibrium else unfolded.graph.probabilities


_remembered = functools.lru_cache(maxsize=8)(_prepare)
