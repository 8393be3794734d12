"""Solve a strongly connected region by accelerated sweeps, and prove the answer.

A small residual proves nothing by itself: on a stiff chain it goes with errors near 1. But the sweep's matrix G has no
negative entry. So if some u > 0 has u - G u >= m x and u <= T x, and a sweep changes no entry of x by more than r x,
then no entry is wrong by more than (r T / m) x. T is about the number of sweeps that it takes to leave the region.
"""

import numpy as np

from triggerlab.markov.krylov import bicgstab
from triggerlab.markov.moves import Moves
from triggerlab.markov.regions import MethodFor, UnsuitedError
from triggerlab.markov.sweeps import Sweep

_AIM = 1e-10  # for the bound on every entry's relative error
_WORST = 1e-9  # accepted when rounding keeps the bound above the aim
_ROUNDING = 2 * float(np.finfo(float).eps)  # of one entry in one sweep
_FIRST_TOLERANCE = 5e-13
_NEGLIGIBLE = 1e-280
_MOST_SWEEPS = 1500  # for one solution


class Iteration:
    """A `Method` that raises `UnsuitedError` unless it proves its answer, or after `budget` sweeps in all."""

    def __init__(self, region: Moves, method_for: MethodFor, *, budget: float = np.inf) -> None:
        self._region, self._method_for, self._budget = region, method_for, budget
        self._sweeps: dict[bool, Sweep] = {}

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        if vector.min() < 0:
            gain, loss = (self.solve(np.maximum(part, 0), forward=forward) for part in (vector, -vector))
            return gain - loss
        if not vector.any():
            return vector.copy()
        attempt = self._attempt(vector, forward)
        solution = attempt.proven()
        self._budget -= attempt.sweeps
        return solution[:-1]

    def estimate(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        """A solution without proof, to guide a choice."""
        return self._attempt(vector, forward).estimate()[0][:-1]

    def _attempt(self, vector: np.ndarray, forward: bool) -> "_Attempt":
        if forward not in self._sweeps:
            self._sweeps[forward] = Sweep(self._region, self._method_for, forward=forward)
        return _Attempt(self._sweeps[forward], np.append(vector, 0), forward, min(self._budget, _MOST_SWEEPS))


class _Attempt:
    def __init__(self, sweep: Sweep, gains: np.ndarray, forward: bool, budget: float) -> None:
        self._sweep, self._gains, self._forward, self._budget = sweep, gains, forward, budget
        self._no_gains = np.zeros(len(gains))
        self.sweeps = 0

    def estimate(self) -> tuple[np.ndarray, np.ndarray]:
        """A solution that is good in its large entries, and the scale that it was solved on."""
        first = self._swept(np.zeros(len(self._gains)), self._gains)
        scale = np.maximum(self._sweep.holding, 1) if self._forward else np.ones(len(first))
        scale *= max((first / scale).max(), _NEGLIGIBLE)
        values = self._krylov(first / scale, scale if self._forward else None, _FIRST_TOLERANCE, relative=True)
        return np.maximum(values, 0) * scale, scale * abs(values).max()

    def proven(self) -> np.ndarray:
        values, scale = self.estimate()
        magnification, last_change = np.inf, np.inf
        while True:
            residual, size = self._swept(values.copy(), self._gains) - values, np.maximum(values, _NEGLIGIBLE)
            change = (abs(residual) / size).max()
            if change < _WORST:
                if magnification == np.inf:
                    magnification = self._magnification(size)
                bound = (change + _ROUNDING) * magnification
                stalled = change < 2 * _ROUNDING or change > last_change / 2
                if bound <= (_WORST if stalled else _AIM):
                    return values
                if stalled:
                    raise UnsuitedError
                last_change = change
            # Entries that drowned in the last round's tolerance get a finer scale, until all are resolved.
            scale = np.maximum(size, scale * 100 * _FIRST_TOLERANCE)
            tolerance = _FIRST_TOLERANCE if magnification == np.inf else max(_AIM / magnification / 4, _ROUNDING / 2)
            values = np.maximum(values + scale * self._krylov(residual / scale, scale, tolerance), 0)

    def _magnification(self, size: np.ndarray) -> float:
        """T / m: how many times larger than the residual the error can be."""
        wanted = np.append(np.ones(len(size) - 1), 0)
        times = np.maximum(self._krylov(wanted, size, 0.4), 0)
        margin = (times - self._swept(times * size, self._no_gains) / size)[:-1].min()
        if not margin * _WORST > times.max() * _ROUNDING:
            raise UnsuitedError
        return float(times.max() / margin)

    def _krylov(
        self, wanted: np.ndarray, scale: np.ndarray | None, tolerance: float, *, relative: bool = False
    ) -> np.ndarray:
        """Solve x - G x = wanted, in units of `scale`."""

        def apply(vector: np.ndarray) -> np.ndarray:
            swept = self._swept(vector.copy() if scale is None else vector * scale, self._no_gains)
            if scale is not None:
                swept /= scale
            return np.subtract(vector, swept, out=swept)

        return bicgstab(apply, wanted, tolerance, relative=relative)

    def _swept(self, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
        self.sweeps += 1
        if self.sweeps > self._budget:
            raise UnsuitedError
        return self._sweep(values, gains)
