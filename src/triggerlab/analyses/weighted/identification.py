"""What the data leave open about MaxEnt weights.

Some changes of the weights alter no probability, so that only combinations of them are identified. Combinations are
rows in reduced echelon form, where a weight that is identified alone has a row to itself.
"""

import numpy as np
from scipy.optimize import linprog, nnls

from triggerlab.analyses.weighted.elimination import echelon, without_rounding
from triggerlab.analyses.weighted.likelihood import Likelihood, first_greatest, group_means
from triggerlab.support.arrays import Array, Mask

_BEYOND_NOTICE = 1e10  # times what the search neglects: an expected frequency of 1e-30
_ROUNDING_OF_SHARES = 1e-5  # which are only as good as the fitted weights


def identified_near(likelihood: Likelihood, weights: Array) -> Array:
    """By the forms that are attested or might be. A form has the mean violations of its parses."""
    noticed = likelihood.attested | (likelihood.expected(weights) > _BEYOND_NOTICE * likelihood.negligible)
    if len(likelihood.frequencies) == len(noticed):
        return likelihood.combinations if noticed.all() else echelon(likelihood.violations, np.flatnonzero(noticed))
    shares = likelihood.parsed(likelihood.logs(weights))[1]
    means = group_means(likelihood.violations, shares, likelihood.form_of)
    sizes = group_means(
        np.abs(likelihood.violations), 1 / np.bincount(likelihood.form_of)[likelihood.form_of], likelihood.form_of
    )
    forms, candidates = np.unique(likelihood.form_of[noticed], return_index=True)
    baselines = likelihood.form_of[first_greatest(likelihood.attested, likelihood.offsets)][noticed][candidates]
    differences = without_rounding(means[forms] - means[baselines], sizes[forms] + sizes[baselines], 1e-7)
    return echelon(differences, rounding=_ROUNDING_OF_SHARES)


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
