"""The best MaxEnt weights: first which candidates vanish in the limit, and then the optimum among the others."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.rankings.hidden import ranking_or_conflict
from triggerlab.analyses.rankings.strata import wrong_winners
from triggerlab.analyses.weighted.first_guess import concave_guess, general_guess
from triggerlab.analyses.weighted.likelihood import Likelihood
from triggerlab.analyses.weighted.newton import Quadratic, newton_ascent
from triggerlab.analyses.weighted.objective import Objective, UnsettledError
from triggerlab.analyses.weighted.recession import Recession, recession
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

_MOST_STEPS = 1_000
_STEPS_A_ROUND, _MOST_ROUNDS = 25, 12  # with hidden structure, between looks for parses that are vanishing
_SAME_WEIGHTS = 1e-3
_SLIGHT_SHARES = (1e-5, 1e-1)  # of a form's probability, below which a parse may be vanishing


@dataclass(frozen=True, eq=False)
class Optimum:
    """Weights that have passed the checks of an optimum, among the candidates that do not vanish."""

    objective: Objective  # of those candidates
    weights: Array
    recession: Recession | None
    quadratic: Quadratic  # near the weights

    @cached_property
    def is_exact(self) -> bool:
        """Whether every frequency is matched, however rare its input."""
        return self.objective.likelihood.matches(self.weights)

    @cached_property
    def log_likelihood(self) -> float:
        if self.is_exact and not self.objective.precision.any():
            return self.objective.likelihood.saturated
        return self.objective.likelihood.value(self.weights)

    @property
    def loss(self) -> float:
        return self.objective.prior_loss(self.weights) - self.log_likelihood


class Maximum(NamedTuple):
    optimum: Optimum
    starts: int = 1
    agreeing: int = 1  # how many of them led to as good a fit


def maximum(objective: Objective, restarts: int, seed: int) -> Maximum:
    """With hidden structure there may be local maxima, so the search starts from weights of 1 and then at random."""
    if not objective.likelihood.hidden:
        return Maximum(concave_optimum(objective))
    random, width = np.random.default_rng(seed), len(objective.used)
    starts = [np.ones(width), *random.uniform(0, 10, (restarts, width))]
    return best_from(objective, tracked(starts, len(starts), "Fitting"))


def concave_optimum(objective: Objective) -> Optimum:
    found = recession(objective, objective.likelihood.attested)
    rest = objective.among(~found.vanishing) if found else objective
    return optimum_from(rest, concave_guess(rest), found)


def optimum_from(objective: Objective, start: Array, found: Recession | None, *, for_errors: bool = True) -> Optimum:
    """Where no more candidates can vanish."""
    weights, optimal, quadratic = newton_ascent(objective, start, _MOST_STEPS, for_errors=for_errors)
    if not optimal:
        raise UnsettledError
    return Optimum(objective, weights, found, quadratic)


# Hidden structure


def best_from(objective: Objective, starts: Iterable[Array]) -> Maximum:
    """The best of the local optima. A start that leads to none is passed over."""
    optima, count = list[Optimum](), 0
    for count, start in enumerate(starts, 1):
        guess = general_guess(objective, start)
        known = next((each for each in optima if np.abs(each.weights - guess).max() < _SAME_WEIGHTS), None)
        with suppress(UnsettledError):
            optima.append(known or _local_optimum(objective, guess))
        if objective.precision.any():
            continue
        if optima and optima[-1].is_exact:
            return Maximum(optima[-1], count)
        if count == 1 and (ranked := _limit_of_ranking(objective)):
            return Maximum(ranked)
    if not optima:
        raise UnsettledError
    best = min(optima, key=lambda optimum: optimum.loss)
    close = 1e-9 * abs(best.loss) + 1e-6 * objective.likelihood.least_frequency
    return Maximum(best, count, sum(optimum.loss <= best.loss + close for optimum in optima))


def _limit_of_ranking(objective: Objective) -> Optimum | None:
    """If each input has one attested form and a ranking gives them all, weights can come as near to that as we like."""
    likelihood = objective.likelihood
    attested = likelihood.frequencies > 0
    if attested.sum() > len(likelihood.totals):
        return None
    tableaux = Tableaux(
        constraints=("",) * len(objective.used),
        inputs=[""] * len(likelihood.totals),
        offsets=likelihood.offsets,
        candidates=[""] * len(likelihood.candidates),
        violations=likelihood.violations * objective.used + 0.0,  # adding 0 makes -0 plain 0
        forms=[""] * len(attested),
        form_of=likelihood.form_of,
        fixed_pairs=objective.fixed.pairs,
    )
    space, words = RankingSpace(name="the tableaux", tableaux=tableaux), list(range(len(likelihood.totals)))
    try:
        ranking, _ = ranking_or_conflict(space, wrong_winners(space, attested), words)
    except TooLargeError:
        return None
    found = None if ranking is None else recession(objective, np.isin(tableaux.leader_of, space.winners_of([ranking])))
    return found and optimum_from(objective.among(~found.vanishing), np.zeros(len(objective.used)), found)


def _local_optimum(objective: Objective, weights: Array) -> Optimum:
    """Which parses vanish shows only as the weights move, so climbing and looking take turns."""
    found = recession(objective, objective.likelihood.attested)
    rest = objective.among(~found.vanishing) if found else objective
    for _ in range(_MOST_ROUNDS):
        weights, optimal, quadratic = newton_ascent(rest, weights, _STEPS_A_ROUND)
        reached = Optimum(rest, weights, found, quadratic)
        is_on_its_way = reached.is_exact and not (rest.likelihood.attested.all() or objective.precision.any())
        if further := _further_recession(objective, rest, weights):
            found, rest = further, objective.among(~further.vanishing)
        elif optimal and not is_on_its_way:  # no finite weights give an unattested form a probability of 0
            return reached
    raise UnsettledError


def _further_recession(objective: Objective, rest: Objective, weights: Array) -> Recession | None:
    """One that also does away with some unlikely parses, if that gains. `rest` lacks what has vanished so far."""
    likelihood = rest.likelihood
    kept = np.isin(objective.likelihood.candidates, likelihood.candidates)
    shares = likelihood.parsed(likelihood.logs(weights))[1]
    likeliest = np.zeros(len(likelihood.frequencies))
    np.maximum.at(likeliest, likelihood.form_of, shares)
    tried = likelihood.attested
    for slight in _SLIGHT_SHARES:
        needed = likelihood.attested & (shares > slight * likeliest[likelihood.form_of])
        if (needed == tried).all():
            continue
        level, tried = kept.copy(), needed
        level[kept] = needed
        found = recession(objective, level)
        if found and _gains_without(likelihood, weights, found.vanishing[kept]):
            return found
    return None


def _gains_without(likelihood: Likelihood, weights: Array, lost: Mask) -> bool:
    """Where only parses are lost, the gain must be clear. At an exact fit they make no difference either way."""
    logs = likelihood.logs(weights)
    of_inputs = np.bincount(likelihood.input_of, lost * np.exp(logs)).clip(max=1 - 1e-16)
    of_forms = np.bincount(likelihood.form_of, lost * likelihood.parsed(logs)[1]).clip(max=1 - 1e-16)
    freed, forgone = -likelihood.totals @ np.log1p(-of_inputs), -likelihood.frequencies @ np.log1p(-of_forms)
    if (lost & ~likelihood.attested).any():
        return bool(freed >= forgone * (1 - 1e-6)) or likelihood.matches(weights)
    return bool(lost.any() and freed >= forgone * (1 + 1e-6))
