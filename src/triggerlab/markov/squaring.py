"""Many steps of a small chain, by repeated squaring of its matrix."""

import numpy as np

from triggerlab.markov.transitions import Transitions
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

ALWAYS_SQUARED = 64  # states
_SLOW_BELOW = 1e-290  # arithmetic on numbers much smaller than this is very slow, so large matrices drop them
_UNCHANGED = 1e-14  # relatively, in every entry
_MOST_ENTRIES = 2.5e8  # in all the powers together: 2 GB


class Powers:
    """The matrices of 1, 2, 4 ... steps, each made when it is first needed."""

    def __init__(self, transitions: Transitions) -> None:
        self._transitions = transitions
        self._powers: list[np.ndarray] = []
        self._converged = False
        is_small = transitions.size <= ALWAYS_SQUARED
        self._least_entry = 0.0 if is_small else _SLOW_BELOW
        # A step may lose an entry too small to keep for each state. Over this many steps, that is under 1e-12 in all.
        self.most_steps = 10**307 if is_small else 10**274

    def squarings_for(self, steps: int) -> int:
        """How many more squarings these steps may need."""
        return 0 if self._converged else max(steps.bit_length() - len(self._powers), 0)

    def apply(self, vector: np.ndarray, steps: int, *, forward: bool) -> np.ndarray:
        squarings = self.squarings_for(steps)
        for _ in tracked(range(squarings), squarings, "Following the chain"):
            self._add_power()
            if self._converged:
                break
        last = len(self._powers) - 1
        for bit in range(steps.bit_length()):
            if steps >> bit & 1:
                power = self._powers[min(bit, last)]
                vector = vector @ power if forward else power @ vector
        return vector

    def _add_power(self) -> None:
        if not self._powers:
            self._powers.append(self._transitions.as_dense() + np.diag(self._transitions.staying()))
            return
        power = self._powers[-1]
        if len(self._powers) * power.size > _MOST_ENTRIES:
            raise TooLargeError(
                f"This chain of {len(power):,} states has not settled after 2^{len(self._powers) - 1} steps, and "
                "cannot be followed further. Ask for fewer steps, or for the long run."
            )
        square = power @ power
        # Left alone, the rounding in a row's sum would double with each squaring.
        square /= square.sum(axis=1, keepdims=True)
        square[square < self._least_entry] = 0
        # An exit still in use doubles its entry, however rare it is, so it is never taken for convergence.
        self._converged = bool((abs(square - power) <= _UNCHANGED * power).all())
        self._powers.append(square)
