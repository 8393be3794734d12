"""Whether, how surely and how soon a chain reaches a goal."""

import numpy as np

from triggerlab.markov.graph import marks_downstream
from triggerlab.markov.numbers import converted, zeros
from triggerlab.markov.solver import Solver
from triggerlab.support.arrays import is_exact
from triggerlab.support.caching import cached_property

_GOAL, _TRAP = np.uint8(1), np.uint8(2)


class Reach:
    """One entry for each source state. The numbers are computed when they are first read."""

    possible: np.ndarray
    """Whether any path leads to the goal, decided from the graph."""
    certain: np.ndarray
    """Whether the goal is reached with probability 1, decided from the graph."""

    def __init__(self, solver: Solver, goal: np.ndarray) -> None:
        """No move of the solver's chain may leave the goal."""
        self._solver, self.goal, self._chances = solver, goal.copy(), solver.transitions.chances
        marks = self.goal.view(np.uint8) * _GOAL | (solver.components.closed > goal).view(np.uint8) * _TRAP
        ahead = marks_downstream(solver.transitions, solver.components, marks)
        self.possible, self.certain = ahead != _TRAP, ahead == _GOAL

    @cached_property
    def probability(self) -> np.ndarray:
        """The chance of ever reaching the goal."""
        settled = converted(self.certain, self._chances)
        chance = self._solver.backward(self.possible ^ self.certain, zeros(len(settled), settled), settled)
        return chance if is_exact(chance) else np.minimum(chance, 1)

    @cached_property
    def expected_steps(self) -> np.ndarray:
        """The mean steps to the goal among the paths that reach it: NaN (None among fractions) where none does."""
        chance = self.probability
        # Each step counts with the chance that its path goes on to reach the goal.
        weighted = self._solver.backward(self.possible ^ self.goal, chance, zeros(len(chance), chance))
        undefined = np.full(len(chance), None if is_exact(chance) else np.nan)
        return np.divide(weighted, chance, out=undefined, where=chance > 0)
