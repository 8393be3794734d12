"""Whether, how surely and how soon a chain reaches a goal."""

from contextlib import suppress

import numpy as np

from triggerlab.markov.evolution import Evolution
from triggerlab.markov.graph import Components, marks_downstream, reachable
from triggerlab.markov.numbers import Extended, OutOfRangeError, extended, finite, in_floats, in_kind_of, ratios, zeros
from triggerlab.markov.solver import FAR_FROM_UNDERFLOW, LEAST_TRUSTED, UNDERFLOW_GAIN, Solver
from triggerlab.markov.transitions import Transitions
from triggerlab.support.arrays import is_exact
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TooLargeError

_GOAL, _TRAP = np.uint8(1), np.uint8(2)

_TIE = 1e-14  # chances this close, relatively, are equal but for rounding
_SHARE_OF_ERROR = 1e-3  # of the chance to spare, that an approximate evolution may be off by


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
        return self._solver.mean_at_exit(self._at_risk, in_kind_of(self.certain, self._solver.transitions.chances))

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


def steps_to_confidence(
    transitions: Transitions, components: Components, reach: Reach, confidence: float, start: np.ndarray | None
) -> int | None:
    """The fewest steps in which the goal is reached with this chance, or None if no number is enough.

    No move may leave the goal. Without a start, the chance must hold from every state.
    """
    chance = reach.probability.astype(float)
    sources = np.full(transitions.size, True) if start is None else start > 0
    doubt = 0 if reach.certain[sources].all() else _TIE * confidence
    never = 1 - chance if start is None else start @ (1 - chance)
    spare = (1 - confidence) - never  # which arrivals that are still to come may use up
    if np.min(spare) < -doubt or (confidence == 1 and doubt):
        return None
    on_the_way = reach.possible & ~reach.goal
    nothing_to_spare = sources & (spare <= doubt)
    in_a_cycle = (np.diff(components.bounds) > 1)[components.label]
    can_linger = (transitions.staying() > 0) | in_a_cycle
    if confidence and (reachable(transitions, nothing_to_spare) & on_the_way & can_linger).any():
        return None  # the chance only tends to the confidence
    to_come = Evolution(transitions, chance * on_the_way, forward=False, limit=np.zeros_like)
    allowed = np.maximum(spare, 0) * (1 + _TIE)

    def enough(steps: int) -> bool:
        late = to_come.at(steps)
        return bool(np.all((late if start is None else start @ late) <= allowed))

    if not confidence or enough(0):
        return 0
    most = 1
    while not enough(most):  # this ends: past 1e307 steps, `at` gives the limit of zero or refuses
        most *= 2
    too_few = most // 2
    while most - too_few > 1:
        middle = (too_few + most) // 2
        if enough(middle):
            most = middle
        else:
            too_few = middle
    at_stake = allowed if start is not None else allowed[on_the_way].min()
    if to_come.error > _SHARE_OF_ERROR * at_stake:
        raise TooLargeError(
            f"A confidence of {confidence:.15g} is too close to the chance of ever succeeding to be found on a chain "
            "this large and slow. Ask for a lower one."
        )
    return most
