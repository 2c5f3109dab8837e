"""Small games for the episodic learners, and their exact solutions.

A state is the history of a seat's observations and actions. So an observation, which is any hashable value, need hold
only what is new, and one history must always offer the same actions in the same order. The pair of payoffs of a game
with two seats may be a NumPy array. Rules that break this contract raise ValueError, which names the fault.

A game that draws its own chance, and not through the referee, is sampled and not enumerated:
- One of OpenSpiel's says so, as `negotiation` does. Each episode then gets a new `rng_seed`, in place of any that the
  name gives.
- Of a user's game every path is played again, in at least 1,000 episodes. It draws its own chance if one of them takes
  another course, or draws from `random`, NumPy or the system, even to no effect. The generators of `random` and NumPy
  are seeded for a run, and put back after it. One that the user makes needs a seed of its own for runs to repeat.

The equilibrium opponent comes from CFR+, computed on demand. An exact best response gains 0.00007 on it in Kuhn poker,
0.00004 with five cards, 0.00006 in Leduc and 0.155 in RBT, as a mean of both seats. So in RBT it is only a sound
player: it remembers which marks it has seen, but not when it saw a square empty. The best responses to it are worth
0.602 as X and −0.293 as O, and uniform play's exploitability is 0.885.
"""

from tree_builder.games.game import Game
from tree_builder.games.referee import Referee

__all__ = ["Game", "Referee"]
