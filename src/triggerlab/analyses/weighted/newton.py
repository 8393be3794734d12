"""Newton's method for MaxEnt weights, which stops only where the conditions of an optimum hold.

Those are that the next step is negligible, and that no weight at a limit would gain by leaving it. Neither is measured
in log-likelihood, where a rare input is lost beside a common one.

Nor can the weights themselves always serve as coordinates, since one rounding error on a common input may outweigh all
that a rare one has to say. The coordinates are then the penalties of some candidates, the most often expected first.
Each leaves the commoner candidates exactly as they are, so its derivatives are precise on its own scale.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from triggerlab.analyses.weighted.elimination import Basis, basis_of, in_blocks, without_rounding
from triggerlab.analyses.weighted.likelihood import covariance_sum, first_greatest
from triggerlab.analyses.weighted.objective import Objective, UnsettledError
from triggerlab.support.arrays import Array, Mask

_STEPS_IN_WEIGHTS = 8
_LEAST_INFORMATION = 1e-5  # for the weights to serve as coordinates, as a share of that under equal chances
_SETTLED, _ROUGHLY_SETTLED = 1e-8, 3e-5  # the last step, in penalties. It is still taken, and leaves about its square
_MOST_DOUBT = 1e-3  # in a penalty, from rounding
_FIRST_REACH = 10.0


class Quadratic(NamedTuple):
    """The objective near some weights, along the directions of a basis."""

    basis: Basis
    penalties: Array  # candidates x directions: how each changes, up to a constant for its input
    gradient: Array
    rounding: Array  # of the gradient
    information: Array  # with the prior's
    scales: Array  # the roots of its diagonal, as if no structure were hidden
    limit_of: Array  # for each direction, the limit that it leaves, or -1
    in_weights: bool = False
    is_rough: bool = False  # whether the information may be off by a tenth


class Ascent(NamedTuple):
    weights: Array
    optimal: bool
    quadratic: Quadratic


def newton_ascent(objective: Objective, start: Array, most_steps: int, *, for_errors: bool = True) -> Ascent:
    """An active-set method: it holds the limits that it runs into, and lets go of one when that would gain.

    The information is that before the last step, so the step must be smaller if it is wanted for standard errors.
    """
    weights, reach = objective.within_limits(start), _FIRST_REACH
    held, tried = objective.slack(weights) < 1e-12, np.zeros(len(objective.limits), bool)
    if_ample = _SETTLED if for_errors and not objective.likelihood.is_large else _ROUGHLY_SETTLED
    in_weights = not (objective.likelihood.hidden or objective.fixed)
    for steps in range(most_steps):
        quick = _in_weights(objective, weights, held, for_errors) if in_weights and steps < _STEPS_IN_WEIGHTS else None
        near, in_weights = quick or in_penalties(objective, weights, held), quick is not None
        step, settled = _step(near, reach), if_ample if in_weights else _SETTLED
        size = np.abs(near.penalties @ step if in_weights else step).max(initial=0)
        room, blocking = _room(objective, near, weights, step)
        length = room if size <= settled else _length(objective, near, weights, step, room)
        weights = weights + near.basis.directions @ (length * step)
        held = np.isin(np.arange(len(held)), [*near.limit_of, blocking if length == room < 1 else -1])
        weights = objective.within_limits(_at_bounds(objective, weights, held))
        if length == room < 1:
            continue
        if size > settled:
            reach = min(4 * reach, 1e15) if length == 1 and size > reach / 2 else max(length * reach, 1)
            tried &= size < 1e-3
            if not length:
                break
            continue
        if not len(leaving := _limits_to_leave(near, step, tried)):
            free = near.limit_of < 0
            doubt = near.rounding[free] / near.scales[free] ** 2
            return Ascent(weights, bool((doubt < _MOST_DOUBT).all()), near)
        held[leaving], tried[leaving] = False, True
    return Ascent(weights, False, near)


def _in_weights(objective: Objective, weights: Array, held: Mask, for_errors: bool) -> Quadratic | None:
    """The quickest coordinates, if there is ample information in every direction."""
    likelihood = objective.likelihood
    spread = likelihood.spread.diagonal() + objective.precision
    moving = np.flatnonzero(objective.used & (spread > 0))
    of_data = likelihood.information(weights) if for_errors else likelihood.rough_information(weights)
    information = (of_data + np.diag(objective.precision))[np.ix_(moving, moving)]
    scaled = information / np.sqrt(np.outer(spread[moving], spread[moving]))
    if not len(moving) or np.linalg.eigvalsh(scaled)[0] < _LEAST_INFORMATION:
        return None
    directions, limit_of = np.eye(len(weights))[:, moving], np.full(len(weights), -1)
    limit_of[objective.limits[held].argmax(axis=1)] = np.flatnonzero(held)
    return Quadratic(
        basis=Basis(directions, directions, moving),
        penalties=likelihood.violations if len(moving) == len(weights) else likelihood.violations[:, moving],
        gradient=-objective.loss_and_gradient(weights)[1][moving],
        rounding=np.zeros(len(moving)),
        information=information,
        scales=np.sqrt(information.diagonal()),
        limit_of=limit_of[moving],
        in_weights=True,
        is_rough=not for_errors,
    )


def in_penalties(objective: Objective, weights: Array, held: Mask) -> Quadratic:
    """The pivots are the limits that are held, and then the candidates and priors with the most information."""
    likelihood, limits = objective.likelihood, np.flatnonzero(held)
    logs = likelihood.logs(weights)
    chances, shares = np.exp(logs), likelihood.parsed(logs)[1]
    expected, observed = likelihood.expected(weights), likelihood.frequencies[likelihood.form_of] * shares
    likeliest = first_greatest(logs, likelihood.offsets)
    with_prior = objective.used & (objective.precision > 0)
    priors, precision = np.eye(len(weights))[with_prior], objective.precision[with_prior]

    rows = np.vstack([objective.limits[limits], priors, likelihood.violations - likelihood.violations[likeliest]])
    amounts = np.r_[np.ones(len(limits)), precision, np.maximum(expected, observed) if likelihood.hidden else expected]
    blocks = [np.arange(len(limits)), *in_blocks(len(limits) + np.argsort(-amounts[len(limits) :], kind="stable"))]
    basis = basis_of(rows, blocks, used=objective.used, importance=np.sqrt(amounts) + 1e-150)
    basis = basis.only(~basis.flat)
    by_prior, penalties = np.split(basis.changes(rows[len(limits) :]), [len(priors)])

    information = covariance_sum(penalties, chances, likelihood.input_of, likelihood.totals)
    information += (by_prior.T * precision) @ by_prior + likelihood.negligible * np.eye(len(information))
    scales = np.sqrt(information.diagonal())
    if likelihood.hidden:
        information -= covariance_sum(penalties, shares, likelihood.form_of, likelihood.frequencies)

    # The observed violations may cancel exactly, and then leave no rounding to hide the expected ones.
    sizes, terms = np.abs(penalties), np.abs(likelihood.violations) @ np.abs(weights)
    violated = without_rounding(observed @ penalties, observed @ sizes, 1e-14)
    doubts = 1e-15 * (10 + terms + terms[likeliest])
    rounding = (doubts * expected) @ sizes + (violated != 0) * (((doubts * (shares < 1) + 1e-14) * observed) @ sizes)
    rounding += 1e-15 * (precision * (np.abs(weights) + np.abs(objective.mu))[with_prior]) @ np.abs(by_prior)
    rounding += 1e-9 * scales**2 * likelihood.hidden  # it may be flat along a curve, which Newton's steps follow badly
    gradient = expected @ penalties - violated - (precision * (weights - objective.mu)[with_prior]) @ by_prior
    return Quadratic(
        basis=basis,
        penalties=penalties,
        gradient=np.where(np.abs(gradient) > rounding + likelihood.negligible, gradient, 0),
        rounding=rounding,
        information=information,
        scales=scales,
        limit_of=np.r_[limits, -1][np.minimum(basis.pivots, len(limits))],
    )


def _step(near: Quadratic, reach: float) -> Array:
    """Newton's, damped so that no coordinate goes much beyond `reach`, and so that it climbs even from a saddle."""
    free, step = near.limit_of < 0, np.zeros(len(near.gradient))
    if not near.gradient[free].any():
        return step
    damping = np.abs(near.gradient[free]) / reach
    scales = np.sqrt(near.scales[free] ** 2 + damping)
    curvature = (near.information[np.ix_(free, free)] + np.diag(damping)) / scales / scales[:, None]
    for ridge in 10.0 ** np.arange(-15, 4):
        try:
            factor = cho_factor(curvature + ridge * np.eye(len(scales)))
        except LinAlgError:
            continue
        step[free] = cho_solve(factor, near.gradient[free] / scales) / scales
        return step
    raise UnsettledError


def _room(objective: Objective, near: Quadratic, weights: Array, step: Array) -> tuple[float, int]:
    """How much of the step the limits allow, and which allows least."""
    rates = near.basis.changes(objective.limits) @ step
    slack = objective.slack(weights).clip(0)
    if not len(crossed := np.flatnonzero(slack + rates < 0)):
        return 1.0, -1
    shares = slack[crossed] / -rates[crossed]
    return float(shares.min()), int(crossed[shares.argmin()])


def _length(objective: Objective, near: Quadratic, weights: Array, step: Array, length: float) -> float:
    """As much of the step as gains a fair part of what its slope promises.

    The gain is not the difference of two log-likelihoods, in which a small one would be lost.
    """
    likelihood, changes, slope = objective.likelihood, near.penalties @ step, near.gradient @ step
    logs = likelihood.logs(weights)
    prior = objective.precision @ (near.basis.directions @ step) ** 2 / 2
    for _ in range(60):
        shortfall = _bend(length * changes, logs, likelihood.input_of, likelihood.totals)
        if likelihood.hidden:
            given_form = logs - likelihood.parsed(logs)[0][likelihood.form_of]
            shortfall -= _bend(length * changes, given_form, likelihood.form_of, likelihood.frequencies)
        if shortfall + length**2 * prior <= 0.9 * length * slope:
            return length
        length /= 2
    return 0.0


def _bend(changes: Array, logs: Array, group_of: Array, totals: Array) -> float:
    """How far each group's log of summed odds rises above its tangent as the penalties change, times its total."""
    chances = np.exp(logs)
    rises = np.bincount(group_of, chances * changes)[group_of] - changes
    mild = np.minimum(rises, 30)
    terms = np.where(rises > 30, np.exp(np.minimum(logs + rises, 600)), chances * (np.expm1(mild) - mild))
    sums = np.log1p(np.bincount(group_of, terms))
    return math.inf if (sums[totals > 0] >= 600).any() else float(totals @ sums)


def _at_bounds(objective: Objective, weights: Array, held: Mask) -> Array:
    """With the weights that are held at 0 exactly there."""
    limits = objective.limits[held]
    return np.where(limits[(limits >= 0).all(axis=1)].any(axis=0), 0.0, weights)


def _limits_to_leave(near: Quadratic, step: Array, tried: Mask) -> Array:
    """The one that gains most. Failing that, any that seem not to matter, since they may gain if left together."""
    holding = near.limit_of >= 0
    limits, scales = near.limit_of[holding], near.scales[holding]
    gains = (near.gradient - near.information @ step)[holding] / scales
    if (clear := gains > _SETTLED * scales).any():
        return limits[[np.where(clear, gains, 0).argmax()]]
    return limits[(gains > -_SETTLED * scales) & ~tried[limits]]
