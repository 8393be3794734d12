"""Quick ways to come near the best MaxEnt weights. They judge by the total log-likelihood, and promise nothing."""

from dataclasses import replace

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, minimize, nnls

from triggerlab.analyses.weighted.objective import Objective
from triggerlab.support.arrays import Array

_MOST_STEPS = 100
_STEPS_BETWEEN_HESSIANS = 8
_NEGLIGIBLE_GAIN = 1e-11  # in log-likelihood, for each observation
_FAINT_PRIOR = 1e-9  # so that a weight which only rare inputs bear on does not wander far
_RIDGE = 1e-12  # keeps a singular Hessian invertible


def concave_guess(objective: Objective) -> Array:
    """From weights of 0. If there are many inputs, a sample of them with a mild prior leads the way."""
    zeros, sample = np.zeros(len(objective.used)), objective.likelihood.sample
    if sample is None:
        return quasi_newton_guess(objective, zeros, objective.likelihood.spread)
    precision = objective.precision + 1e-4 * sample.spread.diagonal()
    weights = quasi_newton_guess(replace(objective, likelihood=sample, precision=precision), zeros, sample.spread)
    return quasi_newton_guess(objective, weights, sample.information(weights))


def quasi_newton_guess(objective: Objective, weights: Array, information: Array) -> Array:
    """Within the bounds of 0. The Hessian costs most, so between times it is updated as in BFGS.

    `information` is that at the start, or near it.
    """
    likelihood, weights = objective.likelihood, np.where(objective.used, weights, 0.0)
    scales = likelihood.spread.diagonal()
    objective = replace(objective, precision=objective.precision + _FAINT_PRIOR * np.where(scales > 0, scales, 1))
    ridge = np.diag(objective.precision)
    negligible = _NEGLIGIBLE_GAIN * likelihood.totals.sum()
    hessian = information + ridge
    loss, gradient = objective.loss_and_gradient(weights)
    for age in range(1, _MOST_STEPS if objective.used.any() else 0):
        try:
            step = _bounded_step(objective, hessian, gradient, weights)
        except (np.linalg.LinAlgError, RuntimeError):  # rounding has spoiled the Hessian
            return weights
        if -gradient @ step <= negligible:
            return np.maximum(weights + step, objective.least) if np.abs(step).max() < 1e-2 else weights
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
    return weights


def _bounded_step(objective: Objective, hessian: Array, gradient: Array, weights: Array) -> Array:
    """To the least of the loss's quadratic model, within the bounds: a non-negative least-squares problem."""
    used = objective.used
    scales = np.sqrt(np.abs(hessian.diagonal()[used])) + 1e-150
    factor = _cholesky(hessian[used][:, used] / scales / scales[:, None]).T
    target = -np.linalg.solve(factor.T, gradient[used] / scales)
    step, now = np.zeros(len(weights)), weights[used] * scales
    step[used] = np.linalg.solve(factor, target) / scales
    if (weights + step < objective.least).any():
        step[used] = nnls(factor, target + factor @ now, maxiter=100 * len(now))[0] / scales - weights[used]
    return step


def _cholesky(matrix: Array) -> Array:
    """Of a matrix that is positive definite but for rounding."""
    try:
        return np.linalg.cholesky(matrix + _RIDGE * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        return np.linalg.cholesky(matrix + (_RIDGE - np.linalg.eigvalsh(matrix)[0]) * np.eye(len(matrix)))


def _bfgs_update(hessian: Array, step: Array, change: Array) -> Array:
    """First scaled to the curvature just met, which falls everywhere at once as a grammar grows surer."""
    predicted = hessian @ step
    ratio = min(1.0, change @ step / (predicted @ step))
    unpredicted = hessian - np.outer(predicted, predicted) / (predicted @ step)
    return ratio * unpredicted + np.outer(change, change) / (change @ step)


def general_guess(objective: Objective, start: Array) -> Array:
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
    start = objective.within_limits(start) * scales
    found = minimize(loss, start, jac=True, method=method, bounds=bounds, constraints=constraints, options=options)
    return objective.within_limits(found.x / scales)
