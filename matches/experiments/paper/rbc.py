"""The textbook learners and the bot's own on one-turn trees from self-play, at equal numbers of deep evaluations.

The turns have at least 200 possible boards, and a deep evaluation is a depth-4 search. The bot's own learner starts
from quiescence values, which are not counted as evaluations. Its curve goes flat where it stops, within its tolerance.
"""

import itertools

import numpy as np

from bot.learners.episodic import Learner
from bot.learners.episodic.driver import Driver
from bot.learners.episodic.learner import DEFAULT_DELTA, VARIANTS
from bot.settings import Settings
from matches.experiments.baselines.stepwise import StepwiseLearner
from matches.experiments.benchmarks.regret import ExactTurn, uncertain_positions
from matches.experiments.learners import KNOWN_LEARNERS
from matches.experiments.paper.jobs import Job, Row, tuned_constant
from tree_builder.games.best_response import optimal_value
from tree_builder.games.exact import policy_value
from tree_builder.games.graph import CHANCE, END, Environment, Graph, new_nodes, seat_environment
from tree_builder.mdp.tree import state_count

LEARNERS = ("ucb-t", "lucb-t", "ucb-t-wide", "uct", "random")
EVALUATIONS = [100, 300, 1_000, 3_000, 10_000, 30_000]


def rbc_jobs(quick: bool) -> list[Job]:
    return [Job(rbc_position, {"game": game}) for game in range(2 if quick else 8)]


def rbc_position(game: int) -> Row:
    """Losses, in fractions of a win, on the first uncertain turn of a self-play game.

    A textbook learner gets the constant that suits it best on this very position, in a run with another seed.
    """
    settings = Settings()
    [parts] = itertools.islice(uncertain_positions(settings, first_seed=10 * game), 1)
    solved = ExactTurn(parts, settings)
    environment = turn_environment(solved, np.random.default_rng(game))
    optimum = optimal_value(environment)

    def losses(name: str, constant: float | None, seed: int) -> list[float]:
        generator, constant = np.random.default_rng(seed), constant or KNOWN_LEARNERS[name].constant
        learner: Driver = (
            Learner(name, (0, 1), constant=constant)
            if name in VARIANTS
            else StepwiseLearner(name, (0, 1), None, DEFAULT_DELTA, constant, generator)
        )
        found = []
        for evaluations in EVALUATIONS:
            learner.run(environment, evaluations, generator)
            found.append(max(optimum - policy_value(environment, *learner.recommendation()), 0.0))
        return found

    def tuned_losses(name: str) -> list[float]:
        return losses(name, tuned_constant(name, lambda constant: sum(losses(name, constant, 1))), 0)

    runs = {name: tuned_losses(name) for name in LEARNERS}
    shared = settings.model_copy(update={"learner": "shared"})
    runs["shared"] = [solved.learner_loss(shared, evaluations) for evaluations in EVALUATIONS]
    return {"boards": len(solved.boards), "checkpoints": EVALUATIONS, "losses": runs}


def turn_environment(solved: ExactTurn, generator: np.random.Generator) -> Environment:
    """The turn as a game: chance draws a board, we sense and move, and the payoff is that cell's deep value.

    Nodes run: the draw, a sense node per board, a move node per sense and board, and an ending per cell.
    """
    turn, tree = solved.turn, solved.turn.tree
    boards, senses = len(solved.boards), int(tree.states["action_count"][solved.root])
    first_move_node, first_ending = 1 + boards, 1 + boards + senses * boards
    sense_children = np.zeros((boards, senses), np.int64)
    views: list[int] = []
    edge_counts: list[int] = []
    move_children = []
    for state in range(solved.root + 1, state_count(tree)):
        parent, first, count = tree.states[["parent", "first_action", "action_count"]][state].item()
        rows, columns = turn.members(state)["row"], generator.permutation(tree.actions["label"][first : first + count])
        sense = parent - tree.states["first_action"][solved.root]
        sense_children[rows, sense] = first_move_node + len(views) + np.arange(len(rows))
        views += [state] * len(rows)
        edge_counts += [count] * len(rows)
        move_children.append(first_ending + np.add.outer(turn.table.rows["start"][rows], columns).ravel())

    cells = len(solved.deep_values)
    nodes = new_nodes(
        np.array([CHANCE] + [0] * (first_ending - 1) + [END] * cells),
        np.array([solved.root] * first_move_node + views + [0] * cells),
        np.array([boards] + [senses] * boards + edge_counts + [0] * cells),
    )
    children = np.concatenate([1 + np.arange(boards), generator.permutation(sense_children, 1).ravel(), *move_children])
    probabilities, payoffs = np.zeros(len(children)), np.zeros((2, len(nodes)))
    probabilities[:boards], payoffs[0, first_ending:] = solved.weights, np.clip(solved.deep_values, 0, 1)
    return seat_environment(Graph(nodes, children.astype(np.int32), probabilities, payoffs), 0, probabilities)
