"""Solve a strongly connected subchain by accelerated Gauss-Seidel sweeps, and prove the answer.

A small residual proves nothing by itself: on a stiff chain it goes with errors near 1. But the sweep's matrix G has no
negative entry. So take any u > 0 whose margin u - G u is positive (a supersolution). If a sweep changes no entry of x
by more than r times the margin there, then no entry is wrong by more than r times u there.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from triggerlab.markov.blocks import LARGEST_BLOCK
from triggerlab.markov.metastable import metastable_states
from triggerlab.markov.subchains import LEAST_RESOLVED, WORST_ERROR, MethodFailedError, MethodFor, by_sign, cut_out
from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.kernels import kernel
from triggerlab.support.progress import Estimate, measuring

_AIM = 3e-10  # for the bound on every entry's relative error; rounding may keep it as high as WORST_ERROR
_ROUNDING = 2 * float(np.finfo(float).eps)  # of one entry in one sweep
_TOLERANCE = 2e-12
_MOST_SWEEPS = 1500  # for one solution
_WORTH_A_THREAD = 200_000  # transitions
_SECONDS_A_TRANSITION = 3e-7  # in the hundred sweeps or so that a solution takes; only for the forecast

_TRANSITIONS_TO_SAMPLE = 4000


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
            solution = attempt.prove(gains, values, scale, early.result())
        else:
            values, scale = attempt.estimate(gains)
            solution = attempt.prove(gains, values, scale, None)
        self._budget -= attempt.sweeps
        return solution

    def _attempt(self, forward: bool) -> "_Attempt":
        if forward not in self._sweeps:
            self._sweeps[forward] = GaussSeidelSweep(self._subchain, self._method_for, forward=forward)
        return _Attempt(self._sweeps[forward], min(self._budget, _MOST_SWEEPS))


class RoughIteration(Iteration):
    """An `Iteration` that does not prove its answer, to guide a choice."""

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

    def __init__(self, sweep: "GaussSeidelSweep", budget: float) -> None:
        self.sweep = sweep
        self.sweeps = 0
        self._budget = budget
        self._no_gains = np.zeros(len(sweep.holding))

    def estimate(self, gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A solution that is good in its large entries, and the scale that it was solved on."""
        first = self._sweep_once(np.zeros(len(gains)), gains)
        units = np.maximum(self.sweep.holding, 1) if self.sweep.forward else np.ones(len(first))
        scale = units * max((first / units).max(), LEAST_RESOLVED)
        values = _bicgstab(self._equations(units), first / scale, _TOLERANCE, relative=True)
        return np.maximum(values, 0) * scale, scale * abs(values).max()

    def prove(
        self, gains: np.ndarray, values: np.ndarray, scale: np.ndarray, supersolution: _Supersolution | None
    ) -> np.ndarray:
        """Refine an estimate until the bound holds for every entry, however small."""
        last_bound = np.inf
        while True:
            residual = self._sweep_once(values.copy(), gains) - values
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
            correction = _bicgstab(self._equations(scale), residual / scale, tolerance)
            values = np.maximum(values + scale * correction, 0)

    def supersolution(self, size: np.ndarray) -> _Supersolution:
        """One whose margin is near `size`: that times the sweeps that it takes to leave the subchain."""
        inside = np.append(np.ones(len(size) - 1), 0)
        times = _bicgstab(self._equations(size), inside, 0.5)
        vector = np.maximum(times, 0) * size
        margin = vector * (1 - _ROUNDING) - self._sweep_once(vector.copy(), self._no_gains)
        if not margin[:-1].min() > 0:
            raise MethodFailedError
        return _Supersolution(vector[:-1], margin[:-1])

    def _equations(self, units: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """x -> x - G x, with each entry in its own unit."""
        uniform = units.min() == units.max()

        def apply(vector: np.ndarray) -> np.ndarray:
            if uniform:
                swept = self._sweep_once(vector.copy(), self._no_gains)
            else:
                swept = self._sweep_once(vector * units, self._no_gains)
                swept /= units
            return np.subtract(vector, swept, out=swept)

        return apply

    def _sweep_once(self, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
        self.sweeps += 1
        if self.sweeps > self._budget:
            raise MethodFailedError
        return self.sweep(values, gains)


# One Gauss-Seidel sweep over a subchain: each state in turn from its neighbours, then the metastable ones exactly.
#
# A sweep is x -> G x + c, where G has no negative entry and the solution is the fixed point. It never subtracts.


class GaussSeidelSweep:
    """Vectors have an entry for the outside too, which stays zero."""

    def __init__(self, subchain: Transitions, method_for: MethodFor, *, forward: bool) -> None:
        self.forward = forward
        self._transitions = subchain.reversed() if forward else subchain
        self._metastable, groups = metastable_states(subchain)
        clusters, _ = cut_out(subchain, self._metastable, groups)
        self._clusters = method_for(clusters) if len(self._metastable) else None
        _, self._around = cut_out(self._transitions, self._metastable, groups)
        self.holding = np.append(1 / subchain.leaving()[:-1], 0)  # the mean length of a stay
        self.can_be_shared = len(self._metastable) <= LARGEST_BLOCK  # among threads: larger solvers change as they work
        self._order = self._better_order()

    def __call__(self, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """Update the values in place."""
        offsets, destinations, chances = self._transitions
        sweep = _sweep.for_work(len(chances))
        sweep(offsets, destinations, chances, self.holding, self._order, gains, values)
        if self._clusters is not None:
            known = gains[self._metastable] + self._around @ values
            try:
                values[self._metastable] = self._clusters.solve(known, forward=self.forward)
            except TriggerlabError as overflow:  # the iteration has diverged
                raise MethodFailedError from overflow
        return values

    def _better_order(self) -> np.ndarray:
        """Up or down the ordinary states: whichever lets most of them use values from the same sweep."""
        ordinary = self.holding > 0
        ordinary[self._metastable] = False
        order = np.flatnonzero(ordinary).astype(np.uint32)
        offsets, destinations, chances = self._transitions
        sample = np.random.default_rng(0).integers(len(chances), size=_TRANSITIONS_TO_SAMPLE)
        rows = np.searchsorted(offsets, sample, side="right") - 1
        columns = destinations[sample]
        sources = columns if self.forward else rows
        shares = chances[sample] * self.holding[sources] * ordinary[rows] * ordinary[columns]
        mostly_from_lower = (shares * np.sign(rows - columns)).sum() >= 0
        return order if mostly_from_lower else order[::-1].copy()


@kernel
def _sweep(
    offsets: np.ndarray,
    destinations: np.ndarray,
    chances: np.ndarray,
    holding: np.ndarray,
    order: np.ndarray,
    gains: np.ndarray,
    values: np.ndarray,
) -> None:
    for state in order:
        total = gains[state]
        for entry in entries(offsets, state):
            total += chances[entry] * values[np.uint32(destinations[entry])]
        values[state] = total * holding[state]


# BiCGSTAB (van der Vorst 1992). Unlike SciPy's it judges the residual's largest entry, as error bounds need.


@np.errstate(all="ignore")
def _bicgstab(
    apply: Callable[[np.ndarray], np.ndarray], wanted: np.ndarray, tolerance: float, *, relative: bool = False
) -> np.ndarray:
    """Solve apply(x) = wanted, within a tolerance that may be `relative` to x. A breakdown ends it early.

    It has no limit of its own on the steps: `apply` must raise when the caller's budget is spent.
    """
    solution = np.zeros(len(wanted))
    residual = wanted.copy()
    direction = wanted.copy()
    shadow = np.random.default_rng(0).random(len(wanted))

    def finishes(step: float, along: np.ndarray, image: np.ndarray) -> bool:
        if not np.isfinite(step):
            return True
        allowed = tolerance * (solution.max() if relative else 1)
        return not _advance.for_work(len(wanted))(solution, residual, step, along, image, allowed)

    alignment = _dot(shadow, residual)
    while True:
        image = apply(direction)
        step = alignment / _dot(shadow, image)
        if finishes(step, direction, image):
            return solution
        smoothed = apply(residual)
        weight = _dot(smoothed, residual) / _dot(smoothed, smoothed)
        if finishes(weight, residual, smoothed):
            return solution
        alignment, previous = _dot(shadow, residual), alignment
        image *= weight
        direction -= image
        direction *= alignment / previous * step / weight
        direction += residual


def _dot(left: np.ndarray, right: np.ndarray) -> float:
    return np.einsum("i,i", left, right)  # waking BLAS's threads would cost more than the sum


@kernel
def _advance(
    solution: np.ndarray, residual: np.ndarray, step: float, along: np.ndarray, image: np.ndarray, allowed: float
) -> int:
    """Take a step, and count the entries of the residual that are still too large."""
    too_large = 0
    for entry in range(len(solution)):
        solution[entry] += step * along[entry]
    for entry in range(len(solution)):
        residual[entry] -= step * image[entry]
        too_large += abs(residual[entry]) > allowed
    return too_large
