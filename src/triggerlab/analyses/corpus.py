"""Which grammars some real input supports, and where learners who hear it end up.

A grammar's coverage is the share of the input that it licenses. If the weights are counts, they are taken as a random
sample of sentences: coverage has Wilson's interval, and two grammars are compared by the sign test (McNemar's exact
test) on the sentences that only one of them licenses. If their likelihoods are known, then of grammars that license the
same sentences only the likeliest can be best or tied.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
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
from triggerlab.grammars.capabilities import has_tableaux, is_listed
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.simulation.tallies import wilson
from triggerlab.support.arrays import Array, Mask, first_equal, numbers, rows_of

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars

SIGNIFICANCE = 0.05

_BITS_TIED = 1e-11


class BestSet(NamedTuple):
    """The grammars that fit best, in a theory too large to list."""

    size: int
    alike: Mask  # the parameters in which they all have the same value
    licensed: Mask  # the forms that any of them licenses
    is_shown: bool  # whether they are all among the fit's grammars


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
    log2_chances: Array | None = None  # for each entry of `licensed`, if likelihoods were asked for
    as_forms: Input | None = None  # what a learner hears, if the input is spelled
    unknown: Mapping[int, list[str]] = field(default_factory=dict)  # by form: the words of it that the space lacks

    @property
    def has_every_grammar(self) -> bool:
        return self.licensers is not None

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
            return self.complete & ~self.less_likely
        most = self.coverage.max()
        widest = (self.coverage >= (most if self.exact else most * (1 - ROUNDING))) & (self.coverage > 0)
        return widest & ~self.less_likely

    @cached_property
    def bits_per_sentence(self) -> Array:
        """Over the sentences that each grammar licenses; NaN if there are none."""
        assert self.log2_chances is not None
        weights = self.weights[self.licensed.indices]
        bits = weights * np.where(weights > 0, -self.log2_chances, 0)
        with np.errstate(invalid="ignore"):
            return np.bincount(rows_of(self.licensed.indptr), bits, len(self.grammars)) / self._covered

    @cached_property
    def perplexity(self) -> Array:
        """By token, with one more for the end of each sentence."""
        tokens = self.weights * [len(form.split()) + 1 for form in self.heard.weights]
        with np.errstate(invalid="ignore"):
            return np.exp2(self.bits_per_sentence * self._covered / (self.licensed @ tokens))

    @cached_property
    def less_likely(self) -> Mask:
        """The grammars that license just the same sentences as a likelier one."""
        if self.log2_chances is None:
            return np.zeros(len(self.grammars), bool)
        heard = self.licensed[:, self.weights > 0]
        alike, fewest = first_equal(heard.indptr, heard.indices), np.full(len(self.grammars), np.inf)
        np.fmin.at(fewest, alike, self.bits_per_sentence)
        return self.bits_per_sentence > fewest[alike] + _BITS_TIED * (1 + fewest[alike])

    @cached_property
    def tied(self) -> Mask:
        """The grammars that license less than the best, but by no more than sampling error."""
        from scipy.special import betainc

        # A list that gives each form once is a pattern to generate, not a sample.
        is_generated_pattern = self.weights.max() == 1 and self.complete.any()
        if self.sentences is None or is_generated_pattern:
            return np.zeros(len(self.grammars), bool)
        tied = ~self.best & ~self.less_likely & (self.coverage > 0)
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
        if self.best_set is None:
            return None
        return int(self.best.sum()) if self.best_set.is_shown else self.best_set.size

    @cached_property
    def agreed(self) -> dict[int, int]:
        """The values that all the best fits have, and so do any grammars that are known to tie with them."""
        if self.settings is None or not self.best.any():
            return {}
        leaders = self.settings[self.best | self.tied]
        alike = (leaders == leaders[0]).all(axis=0) & (leaders[0] != SUSPENDED)
        if self.best_set and not self.best_set.is_shown:
            alike &= self.best_set.alike
        return {parameter: int(leaders[0, parameter]) for parameter in np.flatnonzero(alike).tolist()}

    @cached_property
    def _covered(self) -> Array:
        return self.licensed @ self.weights


def fit_to(space: GrammarSpace, heard: Input, exact: bool = False, licensed: csr_array | None = None) -> CorpusFit:
    """How much of an input each grammar licenses. That needs no learner and no chain.

    A theory held as diagrams takes `theory_fit`. If the input is spelled, `licensed` says which of a listed space's
    grammars license each sentence.
    """
    if is_listed(space):
        licensed = space.by_form[:, _form_numbers(space, heard)] if licensed is None else licensed
        named = {grammar: space.aliases_of(grammar)[0] for grammar in space.aliases.values()}
        settings = None if has_tableaux(space) else space.settings
        return fit_of_every_grammar(heard, space.names, licensed.tocsr().sorted_indices(), named, settings, exact)
    assert has_tableaux(space)
    return _ranking_fit(space.rankings, heard, exact)


def fit_of_every_grammar(
    heard: Input,
    names: Sequence[str],
    licensed: csr_array,
    named: Mapping[int, str],
    settings: Array | None,
    exact: bool,
) -> CorpusFit:
    licensers = np.bincount(licensed.indices, minlength=len(heard.weights))
    stand_out = named if len(named) < len(names) else {}
    return CorpusFit(heard, names, licensed, licensers, licensers == 0, stand_out, settings, exact=exact)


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
def theory_fit(
    space: TheorySpace, heard: Input, exact: bool, forms: Sequence[Collection[str]], best_shown: int
) -> CorpusFit:
    """`forms` has those that each sentence could be. Of more than `best_shown` best fits, one stands for all."""
    from triggerlab.grammars.theory.sets.best_fit import best_fitting

    sets, total = space.sets, sum(heard.weights.values())
    in_turn = iter(space.licensers([form for each in forms for form in each]))
    licensers = [sets.union([next(in_turn) for _ in each]) for each in forms]
    shares: dict[Any, float] = defaultdict(float)  # forms with the same licensers count as one
    for grammars, weight in zip(licensers, heard.weights.values()):
        if weight:
            shares[grammars] += weight / total
    best = best_fitting(sets, shares)
    named = list(dict.fromkeys(space.aliases.values()))
    example = next((setting for setting in named if sets.contains(best, setting)), None) or sets.first(best)
    is_shown = sets.count(best) <= best_shown
    shown = list(dict.fromkeys([example, *named, *(sorted(sets.each(best)) if is_shown else ())]))
    names = [space.name_of(setting) for setting in shown]
    licensed = csr_array([_licensed_by(sets.only(setting), licensers) for setting in shown])
    unlicensed = ~_licensed_by(sets.legal, licensers)
    differing = [(best & ~sets.having(parameter, value)).satisfiable() for parameter, value in enumerate(example)]
    best_set = BestSet(sets.count(best), ~np.array(differing), _licensed_by(best, licensers), is_shown)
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
