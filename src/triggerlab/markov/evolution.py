"""A vector after any number of steps: a distribution going forward, or a value for each state going backward.

Few steps are taken one by one. Many are taken by squaring the matrix if it is small, and in leaps if it is not.
"""

from collections.abc import Callable

import numpy as np

from triggerlab.markov.krylov import Propagator, propagator
from triggerlab.markov.numbers import check_fraction_work, runner
from triggerlab.markov.subchains import MethodFailedError
from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.arrays import is_exact
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import kernel

_ALWAYS_SQUARED = 64
_LARGEST_SQUARED = 1500
_MOST_STEPS = 1_000_000  # one by one, so that rounding stays under 1e-10
_MOST_WORK = 2e10  # transitions followed one by one
_STEPS_BEFORE_KRYLOV = 2048
_WORK_OF_KRYLOV = 1e9
_SETTLED = 1e-10
_NEGLIGIBLE = 1e-290  # arithmetic on numbers much smaller than this is very slow


class Evolution:
    """`at` may be asked in increasing order, or as in a bisection. `limit` gives a vector's long-run average."""

    def __init__(
        self, transitions: Transitions, vector: np.ndarray, *, forward: bool, limit: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._transitions, self._first, self._forward, self._limit_of = transitions, vector, forward, limit
        self._stay, self._work = transitions.staying(), len(transitions.chances) + transitions.size
        self._known = {0: vector}
        self._powers: list[np.ndarray] = []
        self._propagators: list[Propagator] = []
        self._can_propagate = True
        self._settled_at = np.inf

    def at(self, steps: int) -> np.ndarray:
        begun = max(known for known in self._known if known <= steps)
        self._known = {begun: self._known[begun], steps: self._advanced(self._known[begun], begun, steps)}
        if is_exact(self._first):
            return self._known[steps]
        least, most = (0, 1) if self._forward else (self._first.min(), self._first.max())
        return np.clip(self._known[steps], least, most)

    def _advanced(self, vector: np.ndarray, begun: int, end: int) -> np.ndarray:
        size, steps = len(vector), end - begun
        if is_exact(vector):
            check_fraction_work(self._transitions.chances, 2.0 * self._work * end, float(end), f"Step {end:,}")
            return self._stepped(vector, steps)
        if size <= _LARGEST_SQUARED:
            squarings = max(steps.bit_length() - len(self._powers), 0)
            dearer = steps * self._work > squarings * size**3 / 20 + steps.bit_length() * size**2
            square = size <= _ALWAYS_SQUARED or dearer or steps > _MOST_STEPS
            return self._squared(vector, steps) if square else self._stepped(vector, steps)
        if self._can_propagate and end > max(8 * _STEPS_BEFORE_KRYLOV, _WORK_OF_KRYLOV / self._work):
            try:
                return self._propagated(end)
            except MethodFailedError:
                self._can_propagate = False
        return self._stepped_until_settled(vector, begun, end)

    def _stepped(self, vector: np.ndarray, steps: int) -> np.ndarray:
        offsets, destinations, chances = self._transitions
        step = runner(_step, vector, steps * self._work)
        return step(offsets, destinations, chances, self._stay, vector.copy(), steps, self._forward)

    def _stepped_until_settled(self, vector: np.ndarray, begun: int, end: int) -> np.ndarray:
        most = int(min(_MOST_STEPS, _MOST_WORK / self._work))
        # A job that is too long unless the chain settles gets only a short trial.
        last = end if end <= most else min(most, max(_STEPS_BEFORE_KRYLOV, most // 20))
        while begun < last and begun < self._settled_at:
            steps = min(last - begun, max(begun, 64))
            vector, begun = self._stepped(vector, steps), begun + steps
            if (end - begun) * self._work > _WORK_OF_KRYLOV / 4:
                self._note_if_settled(vector, begun)
        if begun < end < self._settled_at:
            raise TooLargeError(
                f"This chain of {len(vector):,} states has not settled, and cannot be followed exactly for {end:,} "
                f"steps. Ask for at most {most:,}, or for the long run."
            )
        return vector if begun == end else self._limit

    def _squared(self, vector: np.ndarray, steps: int) -> np.ndarray:
        if not self._powers:
            self._powers.append(self._transitions.as_dense() + np.diag(self._stay))
        for bit in range(steps.bit_length()):
            if bit == len(self._powers):
                square = self._powers[-1] @ self._powers[-1]
                # Left alone, the rounding in a row's sum would double with each squaring.
                square /= square.sum(axis=1, keepdims=True)
                square[square < _NEGLIGIBLE] = 0
                self._powers.append(self._powers[-1] if np.array_equal(square, self._powers[-1]) else square)
            if steps >> bit & 1:
                vector = vector @ self._powers[bit] if self._forward else self._powers[bit] @ vector
        return vector

    def _propagated(self, steps: int) -> np.ndarray:
        while steps < self._settled_at and not (self._propagators and steps <= self._propagators[-1].end):
            begun = self._propagators[-1].end if self._propagators else _STEPS_BEFORE_KRYLOV
            vector = (
                self._propagators[-1].at(begun)
                if self._propagators
                else self._stepped_until_settled(self._first, 0, begun)
            )
            self._note_if_settled(vector, begun)
            if begun < self._settled_at:
                self._propagators.append(
                    propagator(self._transitions, vector, begun, norm=self._norm, forward=self._forward)
                )
        if steps >= self._settled_at:
            return self._limit
        return next(each for each in self._propagators if steps <= each.end).at(steps)

    def _note_if_settled(self, vector: np.ndarray, steps: int) -> None:
        """No step takes a vector farther from its limit, so one that is there stays there."""
        if self._norm(vector - self._limit) <= _SETTLED:
            self._settled_at = min(self._settled_at, steps)

    def _norm(self, vector: np.ndarray) -> float:
        """The norm that no step increases, as a share of the first vector's."""
        measure = np.sum if self._forward else np.max
        return float(measure(abs(vector)) / (measure(abs(self._first)) or 1))

    @cached_property
    def _limit(self) -> np.ndarray:
        return self._limit_of(self._first)


@kernel
def _step(
    offsets: np.ndarray,
    destinations: np.ndarray,
    chances: np.ndarray,
    stay: np.ndarray,
    vector: np.ndarray,
    steps: int,
    forward: bool,
) -> np.ndarray:
    spare = vector.copy()
    for _ in range(steps):
        for state in range(len(stay)):
            spare[state] = stay[state] * vector[state]
        for state in range(len(stay)):
            share = vector[state]
            if not forward:
                total = spare[state]
                for entry in entries(offsets, state):
                    total += chances[entry] * vector[np.uint32(destinations[entry])]
                spare[state] = total
            elif share:
                for entry in entries(offsets, state):
                    spare[np.uint32(destinations[entry])] += share * chances[entry]
        vector[:] = spare
    return vector
