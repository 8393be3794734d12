"""Solve a strongly connected subchain by accelerated sweeps, and prove the answer.

A small residual proves nothing by itself: on a stiff chain it goes with errors near 1. But the sweep's matrix G has no
negative entry. So take any u > 0 whose margin u - G u is positive. If a sweep changes no entry of x by more than
r times the margin there, then no entry is wrong by more than r times u there.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from triggerlab.markov.bicgstab import bicgstab
from triggerlab.markov.gauss_seidel import GaussSeidelSweep
from triggerlab.markov.subchains import MethodFailedError, MethodFor
from triggerlab.markov.transitions import Transitions

_AIM = 3e-10  # for the bound on every entry's relative error
_WORST = 1e-9  # accepted when rounding keeps the bound above the aim
_ROUNDING = 2 * float(np.finfo(float).eps)  # of one entry in one sweep
_TOLERANCE = 2e-12
_NEGLIGIBLE = 1e-280
_MOST_SWEEPS = 1500  # for one solution
_WORTH_A_THREAD = 200_000  # transitions


class Iteration:
    """A `Method` that raises `MethodFailedError` unless it proves its answer, or after `budget` sweeps in all."""

    def __init__(self, subchain: Transitions, method_for: MethodFor, *, budget: float = np.inf) -> None:
        self._region, self._method_for, self._budget = subchain, method_for, budget
        self._sweeps: dict[bool, GaussSeidelSweep] = {}

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        if vector.min() < 0:
            gain, loss = (self.solve(np.maximum(part, 0), forward=forward) for part in (vector, -vector))
            return gain - loss
        if not vector.any():
            return vector.copy()
        gains, attempt, supersolution = np.append(vector, 0), self._attempt(forward), None
        with ThreadPoolExecutor(1) as spare_core:
            # A supersolution for entries of one size often serves, and need not wait for the solution.
            if len(self._region.chances) > _WORTH_A_THREAD and not forward and attempt.sweep.can_be_shared:
                supersolution = spare_core.submit(self._attempt(forward).supersolution, np.ones(len(gains)))
            values, scale = attempt.estimate(gains)
        solution = attempt.proven(gains, values, scale, supersolution.result() if supersolution else None)
        self._budget -= attempt.sweeps
        return solution[:-1]

    def estimate(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        """A solution without proof, to guide a choice."""
        return self._attempt(forward).estimate(np.append(vector, 0))[0][:-1]

    def _attempt(self, forward: bool) -> "_Attempt":
        if forward not in self._sweeps:
            self._sweeps[forward] = GaussSeidelSweep(self._region, self._method_for, forward=forward)
        return _Attempt(self._sweeps[forward], min(self._budget, _MOST_SWEEPS))


class _Supersolution(NamedTuple):
    vector: np.ndarray
    margin: np.ndarray

    def bound(self, residual: np.ndarray, size: np.ndarray) -> float:
        """The largest relative error that this residual allows."""
        return float(((abs(residual) + _ROUNDING * size)[:-1] / self.margin).max() * (self.vector / size[:-1]).max())


class _Attempt:
    def __init__(self, sweep: GaussSeidelSweep, budget: float) -> None:
        self.sweep, self.sweeps, self._budget = sweep, 0, budget
        self._no_gains = np.zeros(len(sweep.holding))

    def estimate(self, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A solution that is good in its large entries, and the scale that it was solved on."""
        first = self._swept(np.zeros(len(gains)), gains)
        units = np.maximum(self.sweep.holding, 1) if self.sweep.forward else np.ones(len(first))
        scale = units * max((first / units).max(), _NEGLIGIBLE)
        values = bicgstab(self._equations(units), first / scale, _TOLERANCE, relative=True)
        return np.maximum(values, 0) * scale, scale * abs(values).max()

    def proven(
        self, gains: np.ndarray, values: np.ndarray, scale: np.ndarray, supersolution: _Supersolution | None
    ) -> np.ndarray:
        """Refine an estimate until the bound holds for every entry, however small."""
        last_bound = np.inf
        while True:
            residual, size = self._swept(values.copy(), gains) - values, np.maximum(values, _NEGLIGIBLE)
            change, tolerance = (abs(residual) / size).max(), _TOLERANCE
            if change < _WORST:
                if supersolution is None or (last_bound == np.inf and supersolution.bound(residual, size) > _AIM):
                    supersolution = self.supersolution(size)
                bound = supersolution.bound(residual, size)
                stalled = change < 2 * _ROUNDING or bound > last_bound / 2
                if bound <= (_WORST if stalled else _AIM):
                    return values
                if stalled:
                    raise MethodFailedError
                last_bound, tolerance = bound, max(change * _AIM / bound / 8, _ROUNDING / 2)
            # Entries that drowned in the last round's tolerance get a finer scale, until all are resolved.
            scale = np.maximum(size, scale * 100 * _TOLERANCE)
            values = np.maximum(values + scale * bicgstab(self._equations(scale), residual / scale, tolerance), 0)

    def supersolution(self, size: np.ndarray) -> _Supersolution:
        """One whose margin is near `size`: that times the sweeps that it takes to leave the subchain."""
        times = bicgstab(self._equations(size), np.append(np.ones(len(size) - 1), 0), 0.5)
        vector = np.maximum(times, 0) * size
        margin = (vector * (1 - _ROUNDING) - self._swept(vector.copy(), self._no_gains))[:-1]
        if not margin.min() > 0:
            raise MethodFailedError
        return _Supersolution(vector[:-1], margin)

    def _equations(self, units: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """x -> x - G x, with each entry in its own unit."""
        uniform = units.min() == units.max()

        def apply(vector: np.ndarray) -> np.ndarray:
            swept = self._swept(vector.copy() if uniform else vector * units, self._no_gains)
            return np.subtract(vector, swept if uniform else swept / units, out=swept)

        return apply

    def _swept(self, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
        self.sweeps += 1
        if self.sweeps > self._budget:
            raise MethodFailedError
        return self.sweep(values, gains)
