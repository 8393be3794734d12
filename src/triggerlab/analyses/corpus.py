"""Which grammars some real input supports, and where learners who hear it end up.

A grammar's coverage is the share of the input that it licenses. If the weights are counts, they are taken as a random
sample of sentences: coverage has Wilson's interval, and two grammars are compared by the sign test (McNemar's exact
test) on the sentences that only one of them licenses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.environment import Input
from triggerlab.core.situation import ROUNDING
from triggerlab.core.space import GrammarSpace
from triggerlab.simulation.tallies import wilson
from triggerlab.spaces.capabilities import has_tableaux, is_listed
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import licensing
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask, first_equal, numbers, rows_of
from triggerlab.support.errors import TooLargeError

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Fit:
    """How well some grammars fit one input: all of a listed space's, or else one that no other betters."""

    heard: Input
    grammars: Sequence[str]
    licensed: csr_array  # grammars x the input's forms
    licensers: Array | None  # how many grammars license each of those forms, if they are listed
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


def fit_to(space: GrammarSpace, heard: Input, exact: bool = False) -> Fit:
    """It needs no learner and no chain."""
    forms = np.array([space.form_numbers.get(form, space.outside) for form in heard.weights])
    if is_listed(space):
        by_form = space.by_form[:, forms]
        return Fit(heard, space.names, by_form.tocsr(), np.diff(by_form.indptr), exact)
    if not has_tableaux(space):
        raise TooLargeError(f"{space.name} has too many grammars to find the best fit. Fix some of its parameters.")
    name = _best_ranking(space.rankings, forms, np.fromiter(heard.weights.values(), float))
    language = set(space.language(name))
    places = np.flatnonzero([form in language for form in heard.weights])
    return Fit(heard, [name], licensing(np.zeros_like(places), places, (1, len(forms))), None, exact)


def _best_ranking(space: RankingSpace, forms: Array, weights: Array) -> str:
    from triggerlab.spaces.rankings.survivors import least_loss

    heard = np.bincount(forms, weights / weights.sum(), space.outside + 1)[:-1]
    # What is lost of a word's share if a candidate wins.
    loss = np.bincount(space.word_of, heard)[space.tableaux.input_of] - space.sounds @ heard
    refusal = f"Finding the rankings of {space.name} that fit best takes too long. `rank` shows which forms conflict."
    return space.name_of(least_loss(space.tableaux, loss, refusal))


def holders(scenario: ListedScenario, times: list[int]) -> dict[int, Array]:
    """After each number of sentences, the share of learners that hold each grammar."""
    solution = SolvedChain(scenario)
    return {after: solution.grammar_shares(after).clip(max=1) for after in times}
