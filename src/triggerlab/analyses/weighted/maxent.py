"""A MaxEnt grammar fitted to attested frequencies, and what can be said of its weights."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from triggerlab.analyses.weighted.elimination import echelon, without_rounding
from triggerlab.analyses.weighted.first_guess import quasi_newton_guess
from triggerlab.analyses.weighted.identification import binding, identified_alone, identified_near, smallest_equivalent
from triggerlab.analyses.weighted.likelihood import Likelihood, first_greatest, log_probabilities
from triggerlab.analyses.weighted.maximum import Maximum, Optimum, best_from, concave_optimum, maximum, optimum_from
from triggerlab.analyses.weighted.newton import Quadratic, in_penalties
from triggerlab.analyses.weighted.objective import Objective, UnsettledError
from triggerlab.analyses.weighted.recession import Recession, recession, with_least_direction
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError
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

    log_likelihood: float | None = None  # none if it cannot be found reliably
    chi_square: float | None = None
    p: float | None = None


@dataclass(frozen=True, eq=False)
class MaxentFit:
    objective: Objective
    search: Maximum

    @property
    def optimum(self) -> Optimum:
        return self.search.optimum

    @property
    def likelihood(self) -> Likelihood:
        return self.objective.likelihood

    @cached_property
    def recession(self) -> Recession | None:
        """Why there is no finite optimum, if there is none."""
        return self.optimum.recession and with_least_direction(self.objective, self.optimum.recession)

    @cached_property
    def weights(self) -> Array:
        """One set among several, if they are not identified. Unbounded ones are large enough to fit as the limit."""
        weights, likelihood = self.optimum.weights, self.likelihood
        influence = np.abs(weights) * np.sqrt(likelihood.spread.diagonal().clip(0) / self.observations)
        weights = np.where((np.abs(weights) < 1e-9) & (influence < 1e-9), 0.0, weights)
        if not self.recession:
            return weights
        direction, vanishing = self.recession
        penalties = likelihood.violations @ weights
        likeliest = first_greatest(np.where(vanishing, -np.inf, -penalties), likelihood.offsets)
        behind = (likelihood.violations - likelihood.violations[likeliest])[vanishing]
        far_enough = 25 + math.log(self.observations / likelihood.least_frequency)
        return weights + direction * ((far_enough - behind @ weights) / (behind @ direction)).max(initial=0)

    @property
    def log_likelihood(self) -> float:
        """Without the prior. If there is no finite optimum, it is the limit."""
        return self.optimum.log_likelihood

    def predicted(self, tableaux: Tableaux) -> Array:
        """Each candidate's probability, given its input, in the tableaux that were fitted."""
        shares, rest = np.exp(self.logs(tableaux)), self.optimum.objective.likelihood
        shares[self.likelihood.candidates] = 0
        shares[rest.candidates] = np.exp(rest.logs(self.optimum.weights))
        return shares

    def logs(self, tableaux: Tableaux | Likelihood) -> Array:
        """Each candidate's log probability, in any tableaux with these constraints. Unbounded weights give a limit."""
        violations, offsets = tableaux.violations, tableaux.offsets
        if not self.recession:
            return log_probabilities(violations @ self.weights, offsets)
        direction = self.recession.direction
        lags = violations @ direction
        while True:  # under a deep ranking, a lag shows only beside a candidate that ties on the higher constraints
            margins = violations - violations[first_greatest(-lags, offsets)]
            lags = without_rounding(margins @ direction, np.abs(margins) @ np.abs(direction), 1e-9)
            if (lags >= 0).all():
                return log_probabilities(np.where(lags > 0, np.inf, margins @ self.optimum.weights), offsets)

    def leaves_open(self, tableaux: Tableaux | Likelihood) -> Mask:
        """The inputs whose candidates differ in some way that the fit does not settle, or leaves unbounded."""
        known, offsets = self._known, tableaux.offsets
        if len(known) == len(self.weights):
            return np.zeros(len(offsets) - 1, bool)
        margins = tableaux.violations - tableaux.violations[offsets[tableaux.input_of]]
        parts = margins[:, (known != 0).argmax(axis=1)]
        rest = without_rounding(margins - parts @ known, np.abs(margins) + np.abs(parts) @ np.abs(known), 1e-5)
        return np.bincount(tableaux.input_of, rest.any(axis=1)) > 0

    def fit_again(self, objective: Objective, restarts: int, seed: int, shift: Array | float = 0) -> "MaxentFit":
        """Under another prior, or to part of the data. The weights are expected to move by about `shift`.

        It starts from here only if the optimum is unique, so that nothing stays of data that were left out.
        """
        likelihood = objective.likelihood
        is_unique = objective.precision.all() or likelihood.has_distinct_constraints
        is_simple = is_unique and not (self.likelihood.hidden or objective.fixed or self.recession)
        if is_simple and not recession(objective, likelihood.attested):
            information = self._information * likelihood.totals.sum() / self.observations
            guess = quasi_newton_guess(objective, objective.within_limits(self.weights + shift), information)
            with suppress(UnsettledError):
                return MaxentFit(objective, Maximum(optimum_from(objective, guess, None, for_errors=False)))
        return _fit(objective, restarts, seed)

    def under(self, prior: Prior | None, restarts: int, seed: int) -> "MaxentFit":
        """The fit to the same data under another prior."""
        mu, precision = _mu_and_precision(prior, len(self.weights))
        return self.fit_again(replace(self.objective, mu=mu, precision=precision), restarts, seed)

    @property
    def observations(self) -> float:
        return float(self.likelihood.totals.sum())

    @property
    def of_counts(self) -> bool:
        frequencies = self.likelihood.frequencies
        return bool(np.abs(frequencies - frequencies.round()).max() < 1e-9 and self.likelihood.least_frequency > 0.5)

    @property
    def free_weights(self) -> int:
        """How many independent ways the weights have of changing a probability."""
        return len(self.likelihood.combinations)

    @property
    def aic(self) -> float:
        return 2 * self.free_weights - 2 * self.log_likelihood

    @property
    def aicc(self) -> float:
        """AIC corrected for a small sample. NaN if the sample is too small even for that."""
        free, spare = self.free_weights, self.observations - self.free_weights - 1
        return self.aic + 2 * free * (free + 1) / spare if spare > 0 else math.nan

    @property
    def bic(self) -> float:
        return self.free_weights * math.log(self.observations) - 2 * self.log_likelihood

    @cached_property
    def without_prior(self) -> "MaxentFit | None":
        """What the data alone say, if that can be found."""
        if not self.objective.precision.any():
            return self
        objective = replace(self.objective, precision=np.zeros(len(self.weights)))
        optimum = _optimum_near(objective, self.weights)
        return MaxentFit(objective, Maximum(optimum)) if optimum else None

    @cached_property
    def combinations(self) -> Array:
        """Combinations x constraints: those that matter near these weights, to the candidates that do not vanish."""
        return identified_near(self.optimum.objective.likelihood, self.optimum.weights)

    @property
    def identified(self) -> Mask:
        """The weights that matter one by one."""
        return identified_alone(self.combinations)

    @cached_property
    def statuses(self) -> list[Status]:
        """A prior or the bounds may settle a weight that the data leave open."""
        unbounded = self.recession.direction != 0 if self.recession else np.zeros(len(self.weights), bool)
        conditions = {
            Status.UNBOUNDED: unbounded,
            Status.NOT_IDENTIFIED: ~identified_alone(self._known),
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
        """The standard errors of combinations that are identified, from a generalised inverse of the information."""
        near = self._quadratic
        values, vectors = np.linalg.eigh(near.information / near.scales / near.scales[:, None])
        if not self.of_counts or (values < -1e-6).any():  # with hidden structure, a bound may hold it off a peak
            return np.full(len(combinations), np.nan)
        informative = values > (1e-7 if self.likelihood.hidden else 1e-13)
        parts = (near.basis.changes(combinations) / near.scales @ vectors) ** 2
        variances = parts[:, informative] @ (1 / values[informative])
        holds = (variances > 0) & (parts[:, ~informative].sum(axis=1) <= 1e-8 * parts.sum(axis=1))
        return np.sqrt(np.where(holds, variances, np.nan))

    @cached_property
    def omissions(self) -> list[Omission]:
        """For each constraint, the likelihood-ratio test of leaving it out and fitting the others again."""
        constraints = tracked(range(len(self.weights)), len(self.weights), "Dropping constraints")
        return [self._omission(constraint) for constraint in constraints]

    def _omission(self, constraint: int) -> Omission:
        best = self._best_without(constraint)
        if best is None:
            return Omission()
        without, chi_square = best.log_likelihood, 2 * (self.log_likelihood - best.log_likelihood)
        if abs(chi_square) < 1e-14 * (self.observations + abs(without)) + 1e-9 * self.likelihood.least_frequency:
            without, chi_square = self.log_likelihood, 0.0
        is_needed = identified_alone(self.likelihood.combinations)[constraint]
        test_holds = self.of_counts and not self.objective.precision.any() and is_needed and chi_square >= 0
        return Omission(without, chi_square, float(chdtrc(1, chi_square)) if test_holds else None)

    def _best_without(self, constraint: int) -> Optimum | None:
        objective = self.objective.without(constraint)
        if not (self.weights[constraint] or objective.fixed):
            return self.optimum
        if self.recession or objective.fixed or self.likelihood.hidden:
            return _optimum_near(objective, self.weights)
        try:  # with a constraint fewer, there is still a finite optimum
            guess = quasi_newton_guess(objective, self.weights, self._information)
            return optimum_from(objective, guess, None, for_errors=False)
        except UnsettledError:
            return None

    @cached_property
    def _information(self) -> Array:
        return self.likelihood.rough_information(self.weights)

    @cached_property
    def _quadratic(self) -> Quadratic:
        """With no limit held."""
        optimum = self.optimum
        if optimum.quadratic.in_weights and not optimum.quadratic.is_rough:
            return optimum.quadratic
        return in_penalties(optimum.objective, optimum.weights, np.zeros(len(self.objective.limits), bool))

    @cached_property
    def _determined(self) -> Array:
        """The combinations that the data and the prior determine together."""
        with_prior = self.objective.precision > 0
        if with_prior.all():
            return np.eye(len(with_prior))
        return echelon(np.vstack([np.eye(len(with_prior))[with_prior], self.combinations]))

    @cached_property
    def _known(self) -> Array:
        """With what the limits settle: if A + B must be 0 and neither may be below 0, then each is 0."""
        if len(self._determined) == len(self.weights):
            return self._determined
        return echelon(np.vstack([self._limits_reached, self._determined]))

    @property
    def _at_bound(self) -> Mask:
        return np.count_nonzero(self._limits_reached, axis=0) > 0

    @cached_property
    def _limits_reached(self) -> Array:
        """A row for each weight that must stay at its least, and for each fixed ranking with no margin to spare."""
        limits = self.objective.limits
        reached = limits[self.objective.slack(self.weights) <= _AT_BOUND * (limits < 0).any(axis=1)]
        if len(reached) and len(self._determined) < len(self.weights):
            return reached[binding(self._determined, reached)]
        return reached


def _optimum_near(objective: Objective, weights: Array) -> Optimum | None:
    """Of an objective that differs a little from the one that gave the weights. None if it cannot be found."""
    try:
        if objective.likelihood.hidden:
            return best_from(objective, [weights, np.ones(len(weights))]).optimum
        return concave_optimum(objective)
    except (UnsettledError, TooLargeError):
        return None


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
    mu, precision = _mu_and_precision(prior, width)
    objective = Objective(
        likelihood=likelihood,
        mu=mu,
        precision=precision,
        least=-math.inf if negative else 0.0,
        fixed=tableaux.fixed,
        used=np.ones(width, bool),
    )
    return _fit(objective, restarts, seed)


def _mu_and_precision(prior: Prior | None, width: int) -> tuple[Array, Array]:
    return (np.zeros(width), np.zeros(width)) if prior is None else (prior.mu, prior.sigma**-2.0)


def _fit(objective: Objective, restarts: int, seed: int) -> MaxentFit:
    search = maximum(objective, restarts, seed)
    if not (objective.precision.any() or objective.fixed):
        search = search._replace(optimum=_smallest(search.optimum))
    return MaxentFit(objective, search)


def _smallest(optimum: Optimum) -> Optimum:
    """Of the optima that give the same probabilities, the one with the least weights."""
    objective, combinations = optimum.objective, optimum.objective.likelihood.combinations
    if len(combinations) == len(optimum.weights):
        return optimum
    try:
        smallest = smallest_equivalent(optimum.weights, combinations, objective.least)
        return optimum_from(objective, smallest, optimum.recession)
    except UnsettledError:
        return optimum


def predicted_shares(tableaux: Tableaux, weights: Array) -> Array:
    """Each candidate's probability, given its input."""
    return np.exp(log_probabilities(tableaux.violations @ weights, tableaux.offsets))
