"""Which grammars some real input supports, and where learners who hear it end up.

A grammar's coverage is the share of the input that it licenses. If the weights are counts, they are taken as a random
sample of sentences: coverage has Wilson's interval, and two grammars are compared by the sign test (McNemar's exact
test) on the sentences that only one of them licenses.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.environment import Input
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.situation import ROUNDING
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_diagrams, has_tableaux, is_listed
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.simulation.tallies import wilson
from triggerlab.support.arrays import Array, Mask, first_equal, numbers, rows_of

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars

SIGNIFICANCE = 0.05


class BestSet(NamedTuple):
    """The grammars that fit best, in a theory too large to list."""

    size: int
    alike: Mask  # the parameters in which they all have the same value
    licensed: Mask  # the forms that any of them licenses


@dataclass(frozen=True, eq=False)
class CorpusFit:
    """How well some grammars fit one input: all of a listed space's, or else a best one and those that have names."""

    heard: Input
    grammars: Sequence[str]
    licensed: csr_array  # grammars x the input's forms
    licensers: Array | None  # how many grammars license each of those forms, if they are listed
    unlicensed: Mask  # the forms that are known to have no licenser
    named: Mapping[int, str] = field(default_factory=dict)  # the grammars that stand out by having a name, with it
    settings: Array | None = None  # grammars x parameters, unless they are rankings
    best_set: BestSet | None = None  # all that fit best, if they are counted but not listed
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
        return self.best_set.licensed if self.best_set else self.best.astype(np.int32) @ self.licensed > 0

    @property
    def best_count(self) -> int | None:
        """How many grammars fit best, if they are counted but not listed."""
        return self.best_set.size if self.best_set else None

    @cached_property
    def agreed(self) -> dict[int, int]:
        """The values that all the best fits have, and so do any grammars that are known to tie with them."""
        if self.settings is None or not self.best.any():
            return {}
        leaders = self.settings[self.best | self.tied]
        alike = (leaders == leaders[0]).all(axis=0) & (leaders[0] != SUSPENDED)
        if self.best_set:
            alike &= self.best_set.alike
        return {parameter: int(leaders[0, parameter]) for parameter in np.flatnonzero(alike).tolist()}

    @cached_property
    def _covered(self) -> Array:
        return self.licensed @ self.weights


def fit_to(space: GrammarSpace, heard: Input, exact: bool = False) -> CorpusFit:
    """How much of an input each grammar licenses. That needs no learner and no chain."""
    if is_listed(space):
        by_form = space.by_form[:, _form_numbers(space, heard)]
        licensers = np.diff(by_form.indptr)
        named = {grammar: space.aliases_of(grammar)[0] for grammar in space.aliases.values()}
        settings = None if has_tableaux(space) else space.settings
        stand_out = named if len(named) < len(space) else {}
        return CorpusFit(
            heard, space.names, by_form.tocsr(), licensers, licensers == 0, stand_out, settings, exact=exact
        )
    if has_diagrams(space):
        return _theory_fit(space, heard, exact)
    assert has_tableaux(space)
    return _ranking_fit(space.rankings, heard, exact)


def _ranking_fit(space: RankingSpace, heard: Input, exact: bool) -> CorpusFit:
    from triggerlab.grammars.rankings.survivors import least_loss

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
    from triggerlab.grammars.theory.sets.best_fit import best_fitting

    sets, total = space.sets, sum(heard.weights.values())
    licensers = space.licensers(list(heard.weights))
    shares: dict[Any, float] = defaultdict(float)  # forms with the same licensers count as one
    for grammars, weight in zip(licensers, heard.weights.values()):
        if weight:
            shares[grammars] += weight / total
    best = best_fitting(sets, shares)
    named = list(dict.fromkeys(space.aliases.values()))
    example = next((setting for setting in named if sets.contains(best, setting)), None) or sets.first(best)
    shown = list(dict.fromkeys([example, *named]))
    names = [space.name_of(setting) for setting in shown]
    licensed = csr_array([_licensed_by(sets.only(setting), licensers) for setting in shown])
    unlicensed = ~_licensed_by(sets.legal, licensers)
    differing = [(best & ~sets.having(parameter, value)).satisfiable() for parameter, value in enumerate(example)]
    best_set = BestSet(sets.count(best), ~np.array(differing), _licensed_by(best, licensers))
    rows = {row: names[row] for row, setting in enumerate(shown) if setting in named}
    return CorpusFit(heard, names, licensed, None, unlicensed, rows, np.array(shown), best_set, exact)


def _licensed_by(grammars: "Grammars", licensers: "Sequence[Grammars]") -> Mask:
    """For each form's licensers, whether any of these grammars is among them."""
    return np.array([(each & grammars).satisfiable() for each in licensers])


def _form_numbers(space: GrammarSpace, heard: Input) -> Array:
    return np.array([space.form_numbers.get(form, space.outside) for form in heard.weights])


def holders(scenario: ListedScenario, times: list[int]) -> dict[int, Array]:
    """After each number of sentences, the share of learners that hold each grammar."""
    solution = SolvedChain(scenario)
    return {after: solution.grammar_shares(after).clip(max=1) for after in times}
