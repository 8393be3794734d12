"""A typology against the languages that are attested: each type's predicted share, and how well the shares fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import singledispatch
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from triggerlab.core.space import Grammar, GrammarSpace
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.listed import ListedRankings
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.conditions import ParameterCondition
from triggerlab.grammars.theory.deriving.languages import licensing_more
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars

MOST_PARTIAL_ORDERS = 1_000
_HALVINGS = 60


@dataclass(frozen=True)
class Licensing:
    """The grammars that license a form."""

    form: str


@dataclass(frozen=True)
class SameLanguage:
    """A grammar, and all that no hearer could tell from it."""

    grammar: Grammar


@dataclass(frozen=True)
class Dominating:
    """The rankings that have the first constraint of each pair above the second."""

    pairs: tuple[tuple[int, int], ...]


Type: TypeAlias = Licensing | SameLanguage | Dominating | ParameterCondition


class Prediction(NamedTuple):
    shares: Array  # of each type, among the grammars or speakers that have some type
    left_out: float  # the share that has none

    @classmethod
    def of(cls, amounts: Array, untyped: float) -> "Prediction":
        typed = amounts.sum()
        return cls(amounts / (typed or 1), float(untyped / (typed + untyped)))


class Score(NamedTuple):
    log_likelihood: float
    unexplained: float


def score(counts: Array, predicted: Array) -> Score:
    """The greatest log-likelihood of the counts, if some share of languages has each type equally and the rest follow
    the prediction. It is concave in that share, so the best is where its slope turns negative.
    """
    even = 1 / len(counts)
    counts, predicted = counts[counts > 0], predicted[counts > 0]

    def mixed(unexplained: float) -> Array:
        return (1 - unexplained) * predicted + unexplained * even

    def is_rising(unexplained: float) -> bool:
        return not mixed(unexplained).all() or float(counts @ ((even - predicted) / mixed(unexplained))) > 0

    low, high = 0.0, 1.0 if is_rising(0) else 0.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if is_rising(middle) else (low, middle)
    return Score(float(counts @ np.log(mixed(high))), round(high, 12))


def by_type(amounts: Array, members: Mask) -> Prediction:
    """From an amount for each grammar. A grammar of several types is divided equally among them."""
    types = members.sum(axis=0)
    parts = amounts / np.maximum(types, 1)
    return Prediction.of(np.array([parts[each].sum() for each in members]), amounts[types == 0].sum())


@singledispatch
def grammar_shares(space: GrammarSpace, types: Sequence[Type]) -> Prediction:
    """Each type's share of the grammars."""
    raise NotImplementedError


# Listed spaces


@grammar_shares.register
def _listed_shares(space: Space, types: Sequence[Type]) -> Prediction:
    return by_type(np.ones(len(space)), members_of(space, types))


def members_of(space: Space, types: Sequence[Type]) -> Mask:
    """Types x grammars."""
    members = np.zeros((len(types), len(space)), bool)
    for row, each in zip(members, types):
        match each:
            case Licensing(form):
                row[space.licensers_of(min(space.form_numbers.get(form, space.outside), space.outside))] = True
            case SameLanguage(grammar):
                row[:] = space.language_of == space.language_of[grammar]
            case Dominating(pairs):
                assert isinstance(space, ListedRankings)
                places = space.orders.argsort(axis=1)
                row[:] = np.all([places[:, higher] < places[:, lower] for higher, lower in pairs], axis=0)
            case ParameterCondition():
                row[:] = each.within(_Settings(space.settings))
    return members


@dataclass(frozen=True)
class _Settings:
    """A universe whose sets are masks."""

    settings: Array

    @property
    def everything(self) -> Mask:
        return np.ones(len(self.settings), bool)

    def having(self, parameter: int, value: int) -> Mask:
        return self.settings[:, parameter] == value

    def tidy(self) -> None:
        pass


# Theories too large to list


@grammar_shares.register
@within_node_limit
def _theory_shares(space: TheorySpace, types: Sequence[Type]) -> Prediction:
    sets = space.sets
    members = [_theory_members(space, each) & sets.legal for each in types]
    with_types = {0: sets.legal}  # the grammars that have just so many of the types
    for each in members:
        before, with_types = with_types, {}
        for number, grammars in before.items():
            for count, part in ((number, grammars & ~each), (number + 1, grammars & each)):
                if part.satisfiable():
                    with_types[count] = with_types.get(count, sets.nothing) | part
        sets.tidy()
    untyped = Fraction(sets.count(with_types.pop(0, sets.nothing)), space.size)
    amounts = [
        sum(Fraction(sets.count(each & grammars), number * space.size) for number, grammars in with_types.items())
        for each in members
    ]
    return Prediction.of(np.array(amounts, float), float(untyped))


def _theory_members(space: TheorySpace, each: Type) -> "Grammars":
    if isinstance(each, Licensing):
        return space.licensers([each.form])[0]
    if isinstance(each, SameLanguage):
        assert isinstance(each.grammar, tuple)
        forms = list(space.weighted_language(each.grammar))
        supersets = space.supersets_of(forms)
        return supersets & ~licensing_more(space.theory.written, space.sets, forms, supersets)
    assert isinstance(each, ParameterCondition)
    return each.within(space.sets)


# Rankings too many to list


@grammar_shares.register
def _ranking_shares(space: RankingSpace, types: Sequence[Type]) -> Prediction:
    """The rankings are split by the order of each pair that a type names, and then by their language."""
    parts = _split_by_pairs(space, [pair for each in types if isinstance(each, Dominating) for pair in each.pairs])
    needs_languages = not all(isinstance(each, Dominating) for each in types)
    amounts, members = [], []
    for part in tracked(parts, len(parts), "Counting rankings"):
        counts = part.typology.counts if needs_languages else [part.size]
        amounts += [count / space.size for count in counts]
        members.append(_ranking_members(part, types, len(counts)))
    return by_type(np.array(amounts), np.hstack(members))


def _split_by_pairs(space: RankingSpace, pairs: Sequence[tuple[int, int]]) -> list[RankingSpace]:
    parts = [space.tableaux.fixed]
    for pair in pairs:
        settled = [part for part in parts if part.above[pair] or part.above[pair[::-1]]]
        unsettled = [part for part in parts if part not in settled]
        parts = settled + [part.with_order(order) for part in unsettled for order in (pair, pair[::-1])]
        if len(parts) > MOST_PARTIAL_ORDERS:
            raise TooLargeError(
                f"The types rank their constraints in over {MOST_PARTIAL_ORDERS:,} ways. Name fewer constraints in "
                "them, or give forms as types."
            )
    if len(parts) == 1:
        return [space]
    return [replace(space, tableaux=replace(space.tableaux, fixed_pairs=part.pairs)) for part in parts]


def _ranking_members(space: RankingSpace, types: Sequence[Type], count: int) -> Mask:
    """Types x the `count` languages."""
    members = np.zeros((len(types), count), bool)
    languages = None
    for row, each in zip(members, types):
        if isinstance(each, Dominating):
            row[:] = all(space.tableaux.fixed.above[pair] for pair in each.pairs)
            continue
        languages = space.languages_of(space.typology.winners) if languages is None else languages
        if isinstance(each, Licensing):
            row[:] = languages[:, [space.form_numbers[each.form]]].sum(axis=1)
        else:
            assert isinstance(each, SameLanguage) and isinstance(each.grammar, tuple)
            forms = space.forms_of(each.grammar)
            row[:] = (languages[:, forms].sum(axis=1) == len(forms)) & (languages.sum(axis=1) == len(forms))
    return members
