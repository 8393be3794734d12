"""Whether, how surely and how soon a chain reaches a goal."""

from contextlib import suppress

import numpy as np

from triggerlab.markov.extended import Extended, extended, in_floats, ratios
from triggerlab.markov.graph import marks_downstream
from triggerlab.markov.numbers import OutOfRangeError, converted, finite, zeros
from triggerlab.markov.solver import FAR_FROM_UNDERFLOW, LEAST_TRUSTED, UNDERFLOW_GAIN, Solver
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
        self._solver = solver
        self.goal = goal.copy()
        traps = solver.components.closed > goal
        marks = self.goal.view(np.uint8) * _GOAL | traps.view(np.uint8) * _TRAP
        ahead = marks_downstream(solver.transitions, solver.components, marks)
        self.possible = ahead != _TRAP
        self.certain = ahead == _GOAL
        self._at_risk = self.possible ^ self.certain

    @cached_property
    def probability(self) -> np.ndarray:
        """The chance of ever reaching the goal."""
        chance = self._plain_probability
        if is_exact(chance):
            return chance
        if self._underflow is not None and (self._underflow > np.maximum(chance, LEAST_TRUSTED)).any():
            with suppress(OutOfRangeError):  # then only the digits of tiny chances are lost
                chance = in_floats(self._extended_probability)
        return np.minimum(chance, 1)

    @cached_property
    def expected_steps(self) -> np.ndarray:
        """The mean steps to the goal among the paths that reach it: NaN (None among fractions) where none does."""
        # Each step counts with the chance that its path goes on to reach the goal.
        on_the_way = self.possible ^ self.goal
        chance = self.probability
        if not is_exact(chance) and self._has_underflowed():
            return self._extended_steps(on_the_way)
        try:
            weighted = self._solver.backward(on_the_way, chance, zeros(len(chance), chance))
        except OutOfRangeError:
            return self._extended_steps(on_the_way)
        undefined = np.full(len(chance), None if is_exact(chance) else np.nan)
        return np.divide(weighted, chance, out=undefined, where=self.possible)

    @cached_property
    def _plain_probability(self) -> np.ndarray:
        return self._solver.mean_at_exit(self._at_risk, converted(self.certain, self._solver.transitions.chances))

    @cached_property
    def _underflow(self) -> np.ndarray | None:
        """For each chance, a size above which underflow cannot have cost it digits. None if all are far above."""
        chance = self._plain_probability
        least = chance[self._at_risk].min(initial=1)
        if least > 1e-6 or least * self._solver.transitions.chances.min() > FAR_FROM_UNDERFLOW:
            return None
        try:
            return self._solver.backward(self._at_risk, np.full(len(chance), UNDERFLOW_GAIN), np.zeros(len(chance)))
        except OutOfRangeError:
            return np.where(self._at_risk, np.inf, 0)

    def _has_underflowed(self) -> bool:
        """Whether some chance, however small, may have lost digits. A mean time is divided by it."""
        if self._underflow is None:
            return False
        too_small = self._plain_probability < np.maximum(self._underflow, LEAST_TRUSTED)
        return bool(too_small[self._at_risk].any())

    @cached_property
    def _extended_probability(self) -> Extended:
        return self._solver.extended.backward(self._at_risk, extended(self.certain.astype(float)))

    def _extended_steps(self, on_the_way: np.ndarray) -> np.ndarray:
        chance = self._extended_probability
        gains = chance._replace(mantissas=chance.mantissas * on_the_way)
        steps = ratios(self._solver.extended.backward(on_the_way, gains), chance)
        finite(steps[self.possible])
        return steps
