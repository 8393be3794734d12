"""What the data leave open about MaxEnt weights.

Some changes of the weights alter no probability, so that only combinations of them are identified. Others raise the
likelihood for ever, by driving unattested candidates towards probability 0, so that there is no finite optimum.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog, nnls

from triggerlab.analyses.weighted.likelihood import Likelihood, covariance_sum, group_means
from triggerlab.analyses.weighted.maximum import Objective
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError

_FLAT = 1e-10  # an eigenvalue of a correlation matrix that is 0 but for rounding
_ZERO = 1e-7
_UNLIKELY = np.log(1e-5)  # a candidate that is on its way to 0 has less than this when the search stops
_ROWS_A_ROUND = 200


class Recession(NamedTuple):
    """Along `direction` the likelihood rises for ever, as the `vanishing` candidates lose their probability."""

    direction: Array
    vanishing: Mask


def identified_combinations(spread: Array) -> Array:
    """Combinations x constraints, in reduced echelon form: a weight that is identified alone has a row to itself."""
    scales = np.sqrt(spread.diagonal().clip(0))
    varies = scales > 0
    if not varies.any():
        return np.zeros((0, len(spread)))
    values, vectors = np.linalg.eigh(spread[np.ix_(varies, varies)] / np.outer(scales[varies], scales[varies]))
    rows = np.zeros(((values > _FLAT).sum(), len(spread)))
    rows[:, varies] = vectors[:, values > _FLAT].T
    rows = _echelon(rows) * scales
    return rows / np.array([row[row.nonzero()[0][0]] for row in rows])[:, None]


def _echelon(rows: Array) -> Array:
    done = 0
    for column in range(rows.shape[1]):
        if done == len(rows) or np.abs(rows[done:, column]).max() < 1e-5:
            continue
        pivot = done + int(np.abs(rows[done:, column]).argmax())
        rows[[done, pivot]] = rows[[pivot, done]]
        rows[done] /= rows[done, column]
        others = np.arange(len(rows)) != done
        rows[others] -= np.outer(rows[others, column], rows[done])
        done += 1
    return np.where(np.abs(rows) < _ZERO, 0, rows)


def identified_alone(combinations: Array) -> Mask:
    return combinations[(combinations != 0).sum(axis=1) == 1].any(axis=0)


def binding(determined: Array, limits: Array) -> Mask:
    """Of the limits that the weights have reached, those that they cannot leave without changing what is determined.

    A change d of the weights leaves limit k if limits[k] . d > 0. Changes add up, so one leaves all that can be left.
    """
    count, width = limits.shape
    found = linprog(
        c=np.r_[np.zeros(width), -np.ones(count)],
        A_ub=np.hstack([-limits, np.eye(count)]),
        b_ub=np.zeros(count),
        A_eq=np.hstack([determined, np.zeros((len(determined), count))]),
        b_eq=np.zeros(len(determined)),
        bounds=[(None, None)] * width + [(0, 1)] * count,
    )
    return found.x[width:] < 0.5 if found.success else np.zeros(count, bool)


def spread_of_forms(likelihood: Likelihood, weights: Array, kept: Mask) -> Array:
    """Like `Likelihood.spread`, among the forms of some candidates. A form has the mean violations of its parses."""
    if kept.all() and not likelihood.hidden:
        return likelihood.spread
    _, shares = likelihood.parsed(likelihood.logs(weights))
    forms, form_of = np.unique(likelihood.form_of[kept], return_inverse=True)
    shares = np.maximum(shares[kept], 1e-300)
    means = group_means(likelihood.violations[kept], shares / np.bincount(form_of, shares)[form_of], form_of)
    return _spread_within(means, likelihood.input_of_form[forms])


def _spread_within(rows: Array, input_of: Array) -> Array:
    _, first, group_of, sizes = np.unique(input_of, return_index=True, return_inverse=True, return_counts=True)
    differences = rows - rows[first][group_of]
    differences[np.abs(differences) < 1e-12 * np.abs(rows)] = 0
    return covariance_sum(differences, 1 / sizes[group_of], group_of, np.ones(len(sizes)))


def smallest_equivalent(weights: Array, combinations: Array, least: float) -> Array:
    """Of the weights that give the combinations these values, those with the least sum of squares."""
    if not len(combinations):
        return np.zeros(len(weights))
    basis = np.linalg.qr(combinations.T)[0].T
    smallest = basis.T @ basis @ weights
    if (smallest >= least).all():
        return smallest
    strictness = 1e6
    system = np.vstack([strictness * basis, np.eye(len(weights))])
    return nnls(system, np.r_[strictness * basis @ weights, np.zeros(len(weights))], maxiter=100 * len(weights))[0]


def recession(objective: Objective, weights: Array) -> Recession | None:
    """Proved by linear programming, among the candidates that the fitted weights make unlikely."""
    likelihood = objective.likelihood
    if objective.precision.all():
        return None
    logs = likelihood.logs(weights)
    _, share_of_form = likelihood.parsed(logs)
    needed = (likelihood.frequencies[likelihood.form_of] > 0) & (share_of_form > np.exp(_UNLIKELY))
    suspect = (logs < _UNLIKELY) & ~needed
    if not suspect.any():
        return None
    kept = np.flatnonzero(~suspect)
    level = identified_combinations(_spread_of_some(likelihood, kept))
    if len(level) == len(identified_combinations(likelihood.spread)):
        return None
    baselines = kept[kept.searchsorted(likelihood.offsets[:-1])][likelihood.input_of]
    margins = likelihood.violations[suspect] - likelihood.violations[baselines[suspect]]
    directions = _Directions(objective, level, margins)
    separable = directions.separable()
    if not separable.any():
        return None
    direction = directions.least(separable)
    if likelihood.value(weights + direction) < likelihood.value(weights) - 1e-9 * likelihood.totals.sum():
        return None  # it would do away with a parse that is of some use
    vanishing = suspect.copy()
    vanishing[suspect] = separable
    return Recession(direction, vanishing)


def _spread_of_some(likelihood: Likelihood, kept: Array) -> Array:
    """A sample of a large file usually spans as much as the whole, and then the rest can add nothing."""
    sample = kept[: 100 * likelihood.violations.shape[1]]
    spread = _spread_within(likelihood.violations[sample], likelihood.input_of[sample])
    if len(identified_combinations(spread)) == len(spread):
        return spread
    return _spread_within(likelihood.violations[kept], likelihood.input_of[kept])


class _Directions:
    """Changes of the weights that keep the likely candidates `level`, and favour no suspect over them.

    A direction is written as its rises and then its falls, each 0 or more, in units of its constraint's largest margin.
    """

    def __init__(self, objective: Objective, level: Array, margins: Array) -> None:
        self._units = 1 / np.maximum(np.abs(margins).max(axis=0), 1)
        self._margins, self._level = margins * self._units, level * self._units
        self._fixed = objective.fixed_margins * self._units
        may_rise = objective.precision == 0
        self._may_move = np.r_[may_rise, may_rise & (objective.least < 0)]

    def separable(self) -> Mask:
        """The suspects that some direction penalises. Directions add up, so one does it to them all."""
        separable = np.zeros(len(self._margins), bool)
        while not separable.all():
            gain = self._margins[~separable].mean(axis=0)
            direction = self._solve(np.r_[-gain, gain], np.zeros(len(separable)), most=1)
            penalised = self._margins @ direction > 1e-6
            if not (penalised & ~separable).any():
                break
            separable |= penalised
        return separable

    def least(self, separable: Mask) -> Array:
        direction = self._solve(np.ones(len(self._may_move)), separable.astype(float), most=np.inf)
        return np.where(np.abs(direction) > _ZERO, direction * self._units, 0)

    def _solve(self, costs: Array, wanted: Array, most: float) -> Array:
        """The rows that matter are few, so they are added only as they are broken."""
        bounds = np.column_stack([np.zeros(len(costs)), np.where(self._may_move, most, 0)])
        level, rows = np.hstack([self._level, -self._level]), np.zeros(0, int)
        while True:
            above = np.vstack([self._margins[rows], self._fixed])
            floors = np.r_[wanted[rows], np.zeros(len(self._fixed))]
            found = linprog(costs, np.hstack([-above, above]), -floors, level, np.zeros(len(level)), bounds)
            if not found.success:
                raise TriggerlabError("Cannot tell whether the weights have a finite optimum. Try --sigma 10.")
            direction = np.subtract(*found.x.reshape(2, -1))
            shortfall = wanted - self._margins @ direction
            shortfall[rows] = 0
            if shortfall.max() <= _ZERO:
                return direction
            rows = np.union1d(rows, np.argsort(-shortfall, kind="stable")[:_ROWS_A_ROUND])
