"""A MaxEnt grammar fitted to attested frequencies, and what can be said of its weights."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from triggerlab.analyses.weighted.identification import (
    Recession,
    binding,
    identified_alone,
    identified_combinations,
    recession,
    smallest_equivalent,
    spread_of_forms,
)
from triggerlab.analyses.weighted.likelihood import Likelihood, log_probabilities
from triggerlab.analyses.weighted.maximum import Maximum, Objective, ascend, maximum
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.progress import tracked

RESTARTS = 10
_AT_BOUND = 1e-7


class Status(StrEnum):
    ESTIMATED = "estimated"
    AT_BOUND = "at bound"
    NOT_IDENTIFIED = "not identified"
    UNBOUNDED = "unbounded"


class Prior(NamedTuple):
    mu: Array
    sigma: Array  # infinite where a weight has no prior


class Omission(NamedTuple):
    """The fit without one constraint."""

    log_likelihood: float
    chi_square: float
    p: float | None


@dataclass(frozen=True, eq=False)
class MaxentFit:
    objective: Objective
    search: Maximum
    weights: Array  # one set among several, if they are not identified; where the search stopped, if unbounded
    recession: Recession | None

    @property
    def likelihood(self) -> Likelihood:
        return self.objective.likelihood

    @cached_property
    def log_likelihood(self) -> float:
        """Without the prior. If there is no finite optimum, it is the limit."""
        value, best = self.likelihood.value(self.weights), self.likelihood.saturated
        return best if self.recession and math.isclose(value, best, abs_tol=1e-8 * self.observations) else value

    @property
    def observations(self) -> float:
        return float(self.likelihood.totals.sum())

    @property
    def of_counts(self) -> bool:
        frequencies = self.likelihood.frequencies
        return bool(np.abs(frequencies - frequencies.round()).max() < 1e-9)

    @cached_property
    def free_weights(self) -> int:
        """How many independent ways the weights have of changing a probability."""
        return len(identified_combinations(self.likelihood.spread))

    @property
    def aic(self) -> float:
        return 2 * self.free_weights - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return self.free_weights * math.log(self.observations) - 2 * self.log_likelihood

    @cached_property
    def combinations(self) -> Array:
        """Combinations x constraints: what the data determine. With hidden structure, only near these weights."""
        kept = ~self.recession.vanishing if self.recession else np.ones(len(self.likelihood.candidates), bool)
        return identified_combinations(spread_of_forms(self.likelihood, self.weights, kept))

    @property
    def identified(self) -> Mask:
        """The weights that the data determine one by one."""
        return identified_alone(self.combinations)

    @cached_property
    def statuses(self) -> list[Status]:
        """A prior or the bounds may settle a weight that the data leave open."""
        unbounded = self.recession.direction != 0 if self.recession else np.zeros(len(self.weights), bool)
        conditions = {
            Status.UNBOUNDED: unbounded,
            Status.NOT_IDENTIFIED: ~self._settled,
            Status.AT_BOUND: self._at_bound,
        }
        return [
            next((status for status, holds in conditions.items() if holds[constraint]), Status.ESTIMATED)
            for constraint in range(len(self.weights))
        ]

    @property
    def standard_errors(self) -> Array:
        """NaN where none holds."""
        estimated = np.array([status is Status.ESTIMATED for status in self.statuses])
        estimated &= identified_alone(self._determined)
        return np.where(estimated, self.errors_of(np.eye(len(self.weights))), np.nan)

    def errors_of(self, combinations: Array) -> Array:
        """The standard errors of combinations that are identified."""
        variances = ((combinations @ self._covariance) * combinations).sum(axis=1)
        return np.sqrt(np.where(variances > 0, variances, np.nan))

    @cached_property
    def omissions(self) -> list[Omission]:
        """For each constraint, the likelihood-ratio test of leaving it out and fitting the others again."""
        needed = identified_alone(identified_combinations(self.likelihood.spread))
        tests_hold = self.of_counts and not self.objective.precision.any()
        omissions = []
        for constraint in tracked(range(len(self.weights)), len(self.weights), "Dropping constraints"):
            without = self._best_without(constraint)
            chi_square = 2 * (self.log_likelihood - without)
            if abs(chi_square) < 1e-8 * self.observations:
                without, chi_square = self.log_likelihood, 0.0
            p = float(chdtrc(1, chi_square)) if tests_hold and needed[constraint] and chi_square >= 0 else None
            omissions.append(Omission(without, chi_square, p))
        return omissions

    def _best_without(self, constraint: int) -> float:
        objective, likelihood = self.objective.without(constraint), self.likelihood
        if likelihood.hidden:
            fits = [ascend(objective, start, likelihood.spread) for start in (self.weights, np.ones(len(self.weights)))]
            return likelihood.value(min(fits, key=lambda weights: objective.loss_and_gradient(weights)[0]))
        if self.recession:  # the fitted weights are extreme, and a poor start
            return likelihood.value(ascend(objective, np.zeros(len(self.weights)), likelihood.spread))
        return likelihood.value(ascend(objective, self.weights, self._information))

    @cached_property
    def _information(self) -> Array:
        return self.likelihood.information(self.weights)

    @cached_property
    def _determined(self) -> Array:
        """The combinations that the data and the prior determine together."""
        with_prior = self.objective.precision > 0
        if not with_prior.any():
            return self.combinations
        rows = np.vstack([self.combinations, np.eye(len(self.weights))[with_prior]])
        return identified_combinations(rows.T @ rows)

    @property
    def _settled(self) -> Mask:
        """If A + B must be 0 and neither may be below 0, each is settled, though only their sum is determined."""
        rows, limits = self._determined, self._limits_reached
        if len(limits) and len(rows) < len(self.weights):
            rows = np.vstack([rows, limits[binding(rows, limits)]])
            rows /= np.abs(rows).max(axis=1, keepdims=True)
            rows = identified_combinations(rows.T @ rows)
        return identified_alone(rows)

    @cached_property
    def _covariance(self) -> Array:
        """The inverse of the information, within the combinations that are determined."""
        basis, information = self._determined, self._information + np.diag(self.objective.precision)
        reduced = basis @ information @ basis.T
        if not (self.of_counts and len(basis) and (reduced.diagonal() > 0).all()):
            return np.full(information.shape, np.nan)
        scales = np.outer(*[np.sqrt(reduced.diagonal())] * 2)
        if np.linalg.eigvalsh(reduced / scales)[0] < 1e-13:  # with hidden structure, a bound may hold it off a peak
            return np.full(information.shape, np.nan)
        return basis.T @ (np.linalg.inv(reduced / scales) / scales) @ basis

    @property
    def _at_bound(self) -> Mask:
        return np.count_nonzero(self._limits_reached, axis=0) > 0

    @cached_property
    def _limits_reached(self) -> Array:
        """A row for each weight that is at its least, and for each fixed ranking with no margin to spare."""
        margins = self.objective.fixed_margins
        at_least = np.eye(len(self.weights))[self.weights <= self.objective.least]
        return np.vstack([at_least, margins[margins @ self.weights < 1 + _AT_BOUND]])


def fit_maxent(
    tableaux: Tableaux,
    frequencies: Array,
    prior: Prior | None = None,
    *,
    negative: bool = False,
    restarts: int = RESTARTS,
    seed: int = 0,
) -> MaxentFit:
    """`frequencies` has one for each form. Weights are 0 or more, unless they may be `negative`."""
    width, likelihood = len(tableaux.constraints), Likelihood.of(tableaux, frequencies)
    objective = Objective(
        likelihood=likelihood,
        mu=np.zeros(width) if prior is None else prior.mu,
        precision=np.zeros(width) if prior is None else prior.sigma**-2.0,
        least=-math.inf if negative else 0.0,
        fixed=tableaux.fixed,
        used=np.ones(width, bool),
    )
    search = maximum(objective, restarts, seed)
    weights, combinations = search.weights, identified_combinations(likelihood.spread)
    if len(combinations) < width and prior is None and not tableaux.fixed:
        weights = smallest_equivalent(weights, combinations, objective.least)
    influence = np.abs(weights) * np.sqrt(likelihood.spread.diagonal().clip(0) / likelihood.totals.sum())
    weights = np.where((np.abs(weights) < _AT_BOUND) & (influence < _AT_BOUND), 0.0, weights)
    return MaxentFit(objective, search, weights, recession(objective, weights))


def predicted_shares(tableaux: Tableaux, weights: Array) -> Array:
    """Each candidate's probability, given its input."""
    return np.exp(log_probabilities(tableaux.violations @ weights, tableaux.offsets))
