"""A few constraints' rankings as an ordinary Space.

A ranking sets one binary parameter for each pair of constraints: is the first above the second? An
adjacent swap changes exactly one of them, so distance is the number of swaps, and a trigger, a default
or a freeze is about one pair's order. A pair whose order is fixed has no parameter.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import factorial

import numpy as np

from triggerlab.core.derivation import Derivation, Stage, Tree
from triggerlab.core.parameters import Parameter, read_setting
from triggerlab.grammars.listed.genes import Genes, genes_of
from triggerlab.grammars.listed.moves import Moves
from triggerlab.grammars.listed.space import Space, check_size
from triggerlab.grammars.rankings.names import Ranking, ranking_change, read_ranking
from triggerlab.grammars.rankings.space import MOST_LISTED_CONSTRAINTS, RankingSpace, swaps_of
from triggerlab.grammars.rankings.spellings import FormNumbers
from triggerlab.support.arrays import Array, Mask, offsets_of
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.errors import TooLargeError, counted

_MOST_CANDIDATES_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ListedRankings(Space):
    """Grammars are numbered in dictionary order. The forms are those that win under some ranking."""

    rankings: RankingSpace
    orders: Array  # grammars x constraints, highest first

    @property
    def dimensions(self) -> str:
        return self.rankings.dimensions

    def numbers_of(self, orders: Array) -> Array:
        """The grammar of each ranking along the last axis."""
        return self._dictionary_places.searchsorted(_dictionary_places(orders))

    @cached_property
    def _dictionary_places(self) -> Array:
        return _dictionary_places(self.orders)

    @cached_property
    def form_numbers(self) -> dict[str, int]:
        return FormNumbers(self.forms, self.rankings.forms)

    def matching(self, text: str) -> Mask:
        """The rankings that keep these constraints in this order, or that have values such as 'A>>B=no'."""
        if re.search(r"=\s*(yes|no|y|n)\s*(,|$)", text, re.IGNORECASE) and read_setting(self.parameters, text):
            return super().matching(text)
        places, fits = self.orders.argsort(axis=1), np.ones(len(self), bool)
        for higher, lower in pairwise(read_ranking(self.rankings.tableaux, text)):
            fits &= places[:, higher] < places[:, lower]
        return fits

    def find(self, grammar: str | int) -> int:
        text = str(grammar).strip()
        if text in self._numbers or "=" in text:
            return super().find(text)
        return int(self.numbers_of(np.array(self.rankings.find(text))))

    def spell(self, grammar: int) -> str:
        return self.names[grammar]

    def change_phrase(self, before: int, after: int) -> str:
        return ranking_change(self.rankings.tableaux, self.orders[before], self.orders[after])

    def default_targets(self) -> Array:
        return self.numbers_of(np.array(self.rankings.typology.samples))

    @cached_property
    def genes(self) -> Genes:
        return genes_of(self.orders, are_orders=True)

    @cached_property
    def changes(self) -> Moves:
        """Each swap is as likely, and one that would break a fixed ranking proposes nothing."""
        width = self.orders.shape[1]
        pair_number = np.zeros((width, width), np.int16)
        pair_number[_free_pairs(self.rankings)] = np.arange(len(self.parameters))
        parameter = (pair_number + pair_number.T)[self.orders[:, :-1], self.orders[:, 1:]]
        allowed = self.rankings.tableaux.fixed.allow_swaps(self.orders)
        to = self.numbers_of(swaps_of(self.orders)[allowed]).astype(np.int32)
        grammar, parameter = allowed.nonzero()[0], parameter[allowed]
        order = np.lexsort((parameter, grammar))
        return Moves(offsets_of(allowed.sum(axis=1)), to[order], parameter[order], np.full(len(to), width - 1))


def _dictionary_places(orders: Array) -> Array:
    """Where each ranking along the last axis stands among all the orders of its constraints (its Lehmer code)."""
    width = orders.shape[-1]
    places = np.zeros(orders.shape[:-1], np.int64)
    for place in range(width - 1):
        earlier_below = (orders[..., place + 1 :] < orders[..., place, None]).sum(axis=-1)
        places += earlier_below * factorial(width - 1 - place)
    return places


def _free_pairs(space: RankingSpace) -> tuple[Array, Array]:
    """The two constraints of each parameter. A space of one ranking keeps them all, so as to have some."""
    above = space.tableaux.fixed.above
    free = ~(above | above.T) | (space.size == 1)
    first, second = np.triu(free, 1).nonzero()
    return first, second


@cached_on_owner(keep=1)
def list_rankings(space: RankingSpace) -> ListedRankings:
    if not space.can_be_listed:
        raise TooLargeError(
            f"{space.name} has {len(space.constraints)} constraints, and this needs every ranking listed, which "
            f"works up to {MOST_LISTED_CONSTRAINTS}. Use `typology`, `smoothness`, `rank`, `show` without --forms, "
            "`simulate`, `noise` or `trace`."
        )
    check_size(space.name, pairs=space.size * len(space.tableaux.inputs))
    orders = space.tableaux.fixed.all_rankings()
    places = orders.argsort(axis=1)
    first, second = _free_pairs(space)
    languages = space.languages_of(space.winners_of(orders))
    spoken = np.flatnonzero(languages.sum(axis=0))
    licensed = languages[:, spoken]
    licensed.indices, licensed.indptr = licensed.indices.astype(np.int32), licensed.indptr.astype(np.int32)
    return ListedRankings(
        name=space.name,
        description=space.description,
        notices=space.notices,
        parameters=tuple(_order_parameter(space.constraints[a], space.constraints[b]) for a, b in zip(first, second)),
        settings=(places[:, first] > places[:, second]).astype(np.int16),
        names=space.names_of(orders),
        forms=[space.forms[form] for form in spoken.tolist()],
        licensed=licensed,
        theory=Optimality(space),
        word_of=space.word_of[spoken],
        stress_of=None if space.stress_of is None else space.stress_of[spoken],
        rankings=space,
        orders=orders,
    )


def _order_parameter(first: str, second: str) -> Parameter:
    # Settings and specs are split at these characters.
    name = f"{first}>>{second}".translate(str.maketrans(",=+", ";:&"))
    return Parameter(name, ("yes", "no"), f"{first} is ranked above {second}")


@dataclass(frozen=True)
class Optimality:
    """The Theory of a ranking space: a structure is a winning candidate, derived by ruling out the others."""

    space: RankingSpace

    def structures(self, setting: Sequence[int]) -> Iterator[tuple[str, Hashable]]:
        tableaux, [winners] = self.space.tableaux, self.space.winners_of([self._ranking(setting)])
        for leader in winners:
            for candidate in tableaux.tied(leader):
                yield tableaux.forms[tableaux.form_of[candidate]], tableaux.candidates[candidate]

    def derivations(self, setting: Sequence[int]) -> Iterator[Derivation]:
        return derivations_under(self.space, self._ranking(setting))

    def _ranking(self, setting: Sequence[int]) -> Ranking:
        first, second = _free_pairs(self.space)
        above = self.space.tableaux.fixed.above.copy()
        above[np.where(setting, second, first), np.where(setting, first, second)] = True
        return tuple(above.sum(axis=0).argsort().tolist())


def derivations_under(space: RankingSpace, ranking: Ranking) -> Iterator[Derivation]:
    """For each winner, the candidates that are left after each constraint that rules any out."""
    tableaux = space.tableaux

    def stage(action: str, left: Array) -> Stage:
        names = [tableaux.candidates[candidate] for candidate in left[:_MOST_CANDIDATES_SHOWN]]
        more = [f"and {len(left) - len(names):,} more"] if len(left) > len(names) else []
        return Stage(action, tuple(Tree(name) for name in names + more))

    for word, text in enumerate(tableaux.inputs):
        left = tableaux.candidates_of(word)
        stages = [stage(f"The input {text} has {counted(len(left), 'candidate')}", left)]
        for constraint in ranking:
            marks = tableaux.violations[left, constraint]
            if losers := int((marks > marks.min()).sum()):
                left = left[marks == marks.min()]
                stages.append(stage(f"{tableaux.constraints[constraint]} rules out {losers:,}", left))
        for form in np.unique(tableaux.form_of[left]):
            yield Derivation(tableaux.forms[form], tuple(stages))
