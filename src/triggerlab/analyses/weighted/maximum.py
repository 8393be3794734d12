"""The weights that maximise a MaxEnt log-likelihood, less a Gaussian prior's sum of (w - mu)^2 / 2 sigma^2."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import Bounds, LinearConstraint, minimize, nnls

from triggerlab.analyses.weighted.likelihood import Likelihood
from triggerlab.grammars.rankings.fixed import FixedRankings
from triggerlab.support.arrays import Array, Mask, first_least
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.progress import tracked

_MOST_STEPS = 1_000
_STEPS_BETWEEN_HESSIANS = 8
_NEGLIGIBLE_GAIN = 1e-11  # in log-likelihood, for each observation. The step that promises no more is still taken
_RIDGE = 1e-12  # keeps a singular Hessian invertible


@dataclass(frozen=True, eq=False)
class Objective:
    likelihood: Likelihood
    mu: Array
    precision: Array  # 1 / sigma^2, or 0 for no prior
    least: float  # 0, or minus infinity
    fixed: FixedRankings  # each keeps the higher weight at least 1 above the lower
    used: Mask  # the other constraints are left out

    def without(self, constraint: int) -> "Objective":
        return replace(self, used=self.used & (np.arange(len(self.used)) != constraint))

    def loss_and_gradient(self, weights: Array) -> tuple[float, Array]:
        value, gradient = self.likelihood.value_and_gradient(weights)
        pull = np.where(self.used, self.precision * (weights - self.mu), 0)
        return pull @ (weights - self.mu) / 2 - value, pull - gradient

    @property
    def fixed_margins(self) -> Array:
        """A row for each two constraints whose order is fixed, directly or not."""
        higher, lower = np.nonzero(self.fixed.above & self.used & self.used[:, None])
        identity = np.eye(len(self.used))
        return identity[higher] - identity[lower]


class Maximum(NamedTuple):
    weights: Array
    starts: int = 1
    agreeing: int = 1  # how many of them led to as good a fit


def maximum(objective: Objective, restarts: int, seed: int) -> Maximum:
    """With hidden structure there may be local maxima, so the search starts from weights of 1 and then at random."""
    likelihood, width = objective.likelihood, len(objective.used)
    if not likelihood.hidden:
        return Maximum(ascend(objective, *_first_guess(objective)))
    random, close = np.random.default_rng(seed), 1e-6 * likelihood.totals.sum()
    found, losses = [], []
    for start in tracked(range(restarts + 1), restarts + 1, "Fitting"):
        found.append(ascend(objective, random.uniform(0, 10, width) if start else np.ones(width), likelihood.spread))
        losses.append(objective.loss_and_gradient(found[-1])[0])
        if losses[-1] <= close - likelihood.saturated:
            break
    return Maximum(found[first_least(losses)], len(losses), sum(loss <= min(losses) + close for loss in losses))


def _first_guess(objective: Objective) -> tuple[Array, Array]:
    """Weights and their information: from a sample of the inputs, with a mild prior, if there are many."""
    zeros, sample = np.zeros(len(objective.used)), objective.likelihood.sample
    if sample is None:
        return zeros, objective.likelihood.spread
    precision = objective.precision + 1e-4 * sample.spread.diagonal()
    weights = ascend(replace(objective, likelihood=sample, precision=precision), zeros, sample.spread)
    return weights, sample.information(weights)


def ascend(objective: Objective, start: Array, information: Array) -> Array:
    """Climb to the nearest maximum. `information` is that at the start, or near it."""
    start = np.where(objective.used, start, 0.0)
    if not objective.used.any():
        return start
    if objective.likelihood.hidden or objective.fixed:
        return _general_ascent(objective, start)
    return _newton_ascent(objective, start, information)


def _newton_ascent(objective: Objective, weights: Array, information: Array) -> Array:
    """Newton's method within the bounds. The Hessian costs most, so between times it is updated as in BFGS."""
    likelihood = objective.likelihood
    scales = likelihood.spread.diagonal()
    ridge = np.diag(objective.precision + _RIDGE * np.where(scales > 0, scales, 1))
    negligible = _NEGLIGIBLE_GAIN * likelihood.totals.sum()
    hessian, age = information + ridge, 1
    loss, gradient = objective.loss_and_gradient(weights)
    for _ in range(_MOST_STEPS):
        step = _bounded_step(objective, hessian, gradient, weights)
        promised = -gradient @ step
        if promised <= negligible:
            return np.maximum(weights + step, objective.least)
        while (trial := objective.loss_and_gradient(weights + step))[0] > loss + gradient @ step / 1e4:
            step /= 4
            if -gradient @ step <= negligible / 1e3:  # lost in rounding
                return weights
        change = trial[1] - gradient
        weights, (loss, gradient) = np.maximum(weights + step, objective.least), trial
        if age % _STEPS_BETWEEN_HESSIANS == 0 or change @ step <= 0:
            hessian = likelihood.information(weights) + ridge
        else:
            hessian = _bfgs_update(hessian, step, change)
        age += 1
    raise _unsettled()


def _bounded_step(objective: Objective, hessian: Array, gradient: Array, weights: Array) -> Array:
    """To the least of the loss's quadratic model, within the bounds: a non-negative least-squares problem."""
    used = objective.used
    scales = np.sqrt(np.abs(hessian.diagonal()[used]))
    factor = _cholesky(hessian[np.ix_(used, used)] / np.outer(scales, scales)).T
    target = -solve_triangular(factor, gradient[used] / scales, trans="T")
    step, now = np.zeros(len(weights)), weights[used] * scales
    step[used] = solve_triangular(factor, target) / scales
    if (weights + step < objective.least).any():
        step[used] = nnls(factor, target + factor @ now, maxiter=100 * len(now))[0] / scales - weights[used]
    return step


def _cholesky(matrix: Array) -> Array:
    """Of a matrix that is positive definite but for rounding."""
    least = np.linalg.eigvalsh(matrix)[0]
    return np.linalg.cholesky(matrix + max(0, _RIDGE - least) * np.eye(len(matrix)))


def _bfgs_update(hessian: Array, step: Array, change: Array) -> Array:
    """First scaled to the curvature just met, which falls everywhere at once as a grammar grows surer."""
    predicted = hessian @ step
    ratio = min(1.0, change @ step / (predicted @ step))
    unpredicted = hessian - np.outer(predicted, predicted) / (predicted @ step)
    return ratio * unpredicted + np.outer(change, change) / (change @ step)


def _general_ascent(objective: Objective, start: Array) -> Array:
    """SciPy's optimisers, on weights scaled by their constraints' spread and a loss for each observation."""
    total = objective.likelihood.totals.sum()
    scales = np.maximum(1, np.sqrt(objective.likelihood.spread.diagonal().clip(0) / total) / 10)

    def loss(scaled: Array) -> tuple[float, Array]:
        value, gradient = objective.loss_and_gradient(scaled / scales)
        return value / total, gradient / scales / total

    bounds = Bounds(np.where(objective.used, objective.least, 0), np.where(objective.used, np.inf, 0))
    if len(margins := objective.fixed_margins):
        method, constraints, options = "SLSQP", [LinearConstraint(margins / scales, lb=1)], {"ftol": 1e-14}
    else:
        method, constraints, options = "L-BFGS-B", [], {"ftol": 1e-14, "gtol": 1e-10}
    options["maxiter"] = 10 * _MOST_STEPS
    found = minimize(
        loss, start * scales, jac=True, method=method, bounds=bounds, constraints=constraints, options=options
    )
    weights = np.maximum(found.x / scales, objective.least)
    if found.nit >= options["maxiter"] or (margins @ weights < 1 - 1e-6).any():
        raise _unsettled()
    return weights


def _unsettled() -> TriggerlabError:
    return TriggerlabError("The weights did not settle. Give them a prior, such as --sigma 10.")
