"""Solve a strongly connected subchain by accelerated Gauss-Seidel sweeps, and prove the answer.

A small residual proves nothing by itself: on a stiff chain it goes with errors near 1. But the sweep's matrix G has no
negative entry. So take any u > 0 whose margin u - G u is positive (a supersolution). If a sweep changes no entry of x
by more than r times the margin there, then no entry is wrong by more than r times u there.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from triggerlab.markov.bicgstab import bicgstab
from triggerlab.markov.gauss_seidel import GaussSeidelSweep
from triggerlab.markov.subchains import LEAST_RESOLVED, WORST_ERROR, MethodFailedError, MethodFor, by_sign
from triggerlab.markov.transitions import Transitions
from triggerlab.support.progress import Estimate, measuring

_AIM = 3e-10  # for the bound on every entry's relative error; rounding may keep it as high as WORST_ERROR
_ROUNDING = 2 * float(np.finfo(float).eps)  # of one entry in one sweep
_TOLERANCE = 2e-12
_MOST_SWEEPS = 1500  # for one solution
_WORTH_A_THREAD = 200_000  # transitions
_SECONDS_A_TRANSITION = 3e-7  # in the hundred sweeps or so that a solution takes; only for the forecast


class Iteration:
    """A `Method` that raises `MethodFailedError` unless it proves its answer, or after `budget` sweeps in all."""

    def __init__(self, subchain: Transitions, method_for: MethodFor, *, budget: float = np.inf) -> None:
        self._subchain = subchain
        self._method_for = method_for
        self._budget = budget
        self._sweeps: dict[bool, GaussSeidelSweep] = {}

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        forecast = Estimate(len(self._subchain.chances) * _SECONDS_A_TRANSITION)
        with measuring("Solving the chain", forecast=lambda: forecast):
            return by_sign(lambda part: self._solve(np.append(part, 0), forward)[:-1], vector)

    def _solve(self, gains: np.ndarray, forward: bool) -> np.ndarray:
        attempt = self._attempt(forward)
        is_large = len(self._subchain.chances) > _WORTH_A_THREAD
        if is_large and not forward and attempt.sweep.can_be_shared:
            # A supersolution for entries of one size often serves, and need not wait for the solution.
            with ThreadPoolExecutor(1) as spare_core:
                early = spare_core.submit(self._attempt(forward).supersolution, np.ones(len(gains)))
                values, scale = attempt.estimate(gains)
            solution = attempt.proven(gains, values, scale, early.result())
        else:
            values, scale = attempt.estimate(gains)
            solution = attempt.proven(gains, values, scale, None)
        self._budget -= attempt.sweeps
        return solution

    def _attempt(self, forward: bool) -> "_Attempt":
        if forward not in self._sweeps:
            self._sweeps[forward] = GaussSeidelSweep(self._subchain, self._method_for, forward=forward)
        return _Attempt(self._sweeps[forward], min(self._budget, _MOST_SWEEPS))


class RoughIteration(Iteration):
    """The same without proof, to guide a choice."""

    def _solve(self, gains: np.ndarray, forward: bool) -> np.ndarray:
        return self._attempt(forward).estimate(gains)[0]


class _Supersolution(NamedTuple):
    vector: np.ndarray
    margin: np.ndarray

    def bound(self, residual: np.ndarray, size: np.ndarray) -> float:
        """The largest relative error that this residual allows."""
        change = abs(residual) + _ROUNDING * size
        margins = (change[:-1] / self.margin).max()
        return float(margins * (self.vector / size[:-1]).max())


class _Attempt:
    """One solution. Every loop here sweeps, and so ends when the budget of sweeps does."""

    def __init__(self, sweep: GaussSeidelSweep, budget: float) -> None:
        self.sweep = sweep
        self.sweeps = 0
        self._budget = budget
        self._no_gains = np.zeros(len(sweep.holding))

    def estimate(self, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A solution that is good in its large entries, and the scale that it was solved on."""
        first = self._swept(np.zeros(len(gains)), gains)
        units = np.maximum(self.sweep.holding, 1) if self.sweep.forward else np.ones(len(first))
        scale = units * max((first / units).max(), LEAST_RESOLVED)
        values = bicgstab(self._equations(units), first / scale, _TOLERANCE, relative=True)
        return np.maximum(values, 0) * scale, scale * abs(values).max()

    def proven(
        self, gains: np.ndarray, values: np.ndarray, scale: np.ndarray, supersolution: _Supersolution | None
    ) -> np.ndarray:
        """Refine an estimate until the bound holds for every entry, however small."""
        last_bound = np.inf
        while True:
            residual = self._swept(values.copy(), gains) - values
            size = np.maximum(values, LEAST_RESOLVED)
            change = (abs(residual) / size).max()
            tolerance = _TOLERANCE
            if change < WORST_ERROR:
                is_first_proof = last_bound == np.inf
                if supersolution is None or (is_first_proof and supersolution.bound(residual, size) > _AIM):
                    supersolution = self.supersolution(size)
                bound = supersolution.bound(residual, size)
                stalled = change < 2 * _ROUNDING or bound > last_bound / 2
                if bound <= (WORST_ERROR if stalled else _AIM):
                    return values
                if stalled:
                    raise MethodFailedError
                last_bound = bound
                tolerance = max(change * _AIM / bound / 8, _ROUNDING / 2)
            # Entries that drowned in the last round's tolerance get a finer scale, until all are resolved.
            scale = np.maximum(size, scale * 100 * _TOLERANCE)
            correction = bicgstab(self._equations(scale), residual / scale, tolerance)
            values = np.maximum(values + scale * correction, 0)

    def supersolution(self, size: np.ndarray) -> _Supersolution:
        """One whose margin is near `size`: that times the sweeps that it takes to leave the subchain."""
        inside = np.append(np.ones(len(size) - 1), 0)
        times = bicgstab(self._equations(size), inside, 0.5)
        vector = np.maximum(times, 0) * size
        margin = vector * (1 - _ROUNDING) - self._swept(vector.copy(), self._no_gains)
        if not margin[:-1].min() > 0:
            raise MethodFailedError
        return _Supersolution(vector[:-1], margin[:-1])

    def _equations(self, units: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """x -> x - G x, with each entry in its own unit."""
        uniform = units.min() == units.max()

        def apply(vector: np.ndarray) -> np.ndarray:
            if uniform:
                swept = self._swept(vector.copy(), self._no_gains)
            else:
                swept = self._swept(vector * units, self._no_gains)
                swept /= units
            return np.subtract(vector, swept, out=swept)

        return apply

    def _swept(self, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
        self.sweeps += 1
        if self.sweeps > self._budget:
            raise MethodFailedError
        return self.sweep(values, gains)
