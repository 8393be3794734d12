"""Which grammars some real input supports, and where learners who hear it end up.

A grammar's coverage is the share of the input that it licenses. If the weights are counts, they are taken as a random
sample of sentences: coverage has Wilson's interval, and two grammars are compared by the sign test (McNemar's exact
test) on the sentences that only one of them licenses.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.environment import Input
from triggerlab.core.situation import ROUNDING
from triggerlab.core.space import GrammarSpace
from triggerlab.simulation.tallies import wilson
from triggerlab.spaces.capabilities import has_diagrams, has_tableaux, is_listed
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.spaces.theory.limits import within_node_limit
from triggerlab.spaces.theory.space import TheorySpace
from triggerlab.support.arrays import Array, Mask, first_equal, numbers, rows_of

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class CorpusFit:
    """How well some grammars fit one input: all of a listed space's, or else one that no other betters."""

    heard: Input
    grammars: Sequence[str]
    licensed: csr_array  # grammars x the input's forms
    licensers: Array | None  # how many grammars license each of those forms, if they are listed
    unlicensed: Mask  # the forms that are known to have no licenser
    best_count: int | None = None  # how many grammars fit best, if they are counted but not listed
    exact: bool = False

    @cached_property
    def weights(self) -> Array:
        return np.fromiter(self.heard.weights.values(), float)

    @cached_property
    def sentences(self) -> int | None:
        """The size of the sample, if the weights are counts."""
        return int(self.weights.sum()) if (self.weights % 1 == 0).all() else None

    @cached_property
    def coverage(self) -> Array:
        if self.exact:
            weights = numbers(self.weights, exact=True)
            covered = np.zeros(len(self.grammars), object)
            np.add.at(covered, rows_of(self.licensed.indptr), weights[self.licensed.indices])
            return covered / weights.sum()
        shares = self._covered / self.weights.sum()
        # A sum of floats may miss 1, or reach it, in the last bit.
        return np.where(self.complete, 1.0, shares.clip(max=np.nextafter(1, 0)))

    @cached_property
    def complete(self) -> Mask:
        """The grammars that license every form heard."""
        is_heard = (self.weights > 0).astype(np.int32)
        return self.licensed @ is_heard == is_heard.sum()

    @cached_property
    def interval(self) -> tuple[Array, Array]:
        """The 95% interval for each grammar's coverage; NaN unless the weights are counts."""
        if self.sentences is None:
            return np.full(len(self.grammars), np.nan), np.full(len(self.grammars), np.nan)
        return wilson(self._covered, self.sentences)

    @cached_property
    def best(self) -> Mask:
        """The grammars that license the most. None is best if none licenses anything."""
        if self.complete.any():
            return self.complete
        most = self.coverage.max()
        return (self.coverage >= (most if self.exact else most * (1 - ROUNDING))) & (self.coverage > 0)

    @cached_property
    def tied(self) -> Mask:
        """The grammars that license less than the best, but by no more than sampling error."""
        from scipy.special import betainc

        # A list that gives each form once is a pattern to generate, not a sample.
        is_generated_pattern = self.weights.max() == 1 and self.complete.any()
        if self.sentences is None or is_generated_pattern:
            return np.zeros(len(self.grammars), bool)
        tied = ~self.best & (self.coverage > 0)
        best_rows = self.licensed[np.flatnonzero(self.best)]
        for row in np.unique(first_equal(best_rows.indptr, best_rows.indices)).tolist():
            best_weights = self.weights * best_rows[[row]].toarray()[0]
            shared = self.licensed @ best_weights
            gains = self._covered - shared
            losses = best_weights.sum() - shared
            so_few_heads = betainc(losses, gains + 1, 0.5)  # at most `gains`, in gains + losses tosses of a fair coin
            tied &= 2 * so_few_heads > SIGNIFICANCE
        return tied

    @cached_property
    def in_best(self) -> Mask:
        """The forms that a best grammar licenses."""
        return self.best.astype(np.int32) @ self.licensed > 0

    @cached_property
    def _covered(self) -> Array:
        return self.licensed @ self.weights


def fit_to(space: GrammarSpace, heard: Input, exact: bool = False) -> CorpusFit:
    """It needs no learner and no chain."""
    if is_listed(space):
        by_form = space.by_form[:, _form_numbers(space, heard)]
        licensers = np.diff(by_form.indptr)
        return CorpusFit(heard, space.names, by_form.tocsr(), licensers, unlicensed=licensers == 0, exact=exact)
    if has_diagrams(space):
        return _theory_fit(space, heard, exact)
    assert has_tableaux(space)
    return _ranking_fit(space.rankings, heard, exact)


def _ranking_fit(space: RankingSpace, heard: Input, exact: bool) -> CorpusFit:
    from triggerlab.spaces.rankings.survivors import least_loss

    forms, weights = _form_numbers(space, heard), np.fromiter(heard.weights.values(), float)
    shares = np.bincount(forms, weights / weights.sum(), space.outside + 1)[:-1]
    # What is lost of a word's share if a candidate wins.
    loss = np.bincount(space.word_of, shares)[space.tableaux.input_of] - space.sounds @ shares
    refusal = f"Finding the rankings of {space.name} that fit best takes too long. `rank` shows which forms conflict."
    ranking = least_loss(space.tableaux, loss, refusal)
    licensed = csr_array([np.isin(forms, space.forms_of(ranking))])
    return CorpusFit(heard, [space.name_of(ranking)], licensed, None, unlicensed=forms == space.outside, exact=exact)


@within_node_limit
def _theory_fit(space: TheorySpace, heard: Input, exact: bool) -> CorpusFit:
    from triggerlab.spaces.theory.best_fit import best_fitting

    sets, total = space.sets, sum(heard.weights.values())
    licensers = space.licensers(list(heard.weights))
    shares: dict[Any, float] = defaultdict(float)  # forms with the same licensers count as one
    for grammars, weight in zip(licensers, heard.weights.values()):
        if weight:
            shares[grammars] += weight / total
    best = best_fitting(sets, shares)
    named = [setting for setting in space.aliases.values() if sets.contains(best, setting)]
    example = named[0] if named else sets.first(best)
    licensed = csr_array([[sets.contains(grammars, example) for grammars in licensers]])
    unlicensed = np.array([not (grammars & sets.legal).satisfiable() for grammars in licensers])
    return CorpusFit(heard, [space.name_of(example)], licensed, None, unlicensed, sets.count(best), exact)


def _form_numbers(space: GrammarSpace, heard: Input) -> Array:
    return np.array([space.form_numbers.get(form, space.outside) for form in heard.weights])


def holders(scenario: ListedScenario, times: list[int]) -> dict[int, Array]:
    """After each number of sentences, the share of learners that hold each grammar."""
    solution = SolvedChain(scenario)
    return {after: solution.grammar_shares(after).clip(max=1) for after in times}
