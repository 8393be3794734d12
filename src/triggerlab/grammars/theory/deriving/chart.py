"""The one algorithm: build each string bottom-up, together with the grammars that derive it.

Its uses differ only in what they give it.

- With all the grammars as its universe, it finds every form and its licensers.
- With one grammar, it finds that grammar's language.
- Told to keep only the pieces of some wanted forms, it finds all the grammars that license each, however many.

A `FormWriter` can write marks into the strings, so that trees and derivations come out of it too.
"""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

from triggerlab.grammars.theory.conditions import ALWAYS, GrammarSet, Universe
from triggerlab.grammars.theory.deriving.entries import NOTHING, Group, Joiner, Shape, Weight, merged
from triggerlab.grammars.theory.deriving.semirings import NumberedSets
from triggerlab.grammars.theory.deriving.writers import HOLE, FormWriter
from triggerlab.grammars.theory.limits import StringBudget
from triggerlab.grammars.theory.written import Item, Movement, Production, WrittenTheory

MOST_STRINGS = 6_000_000  # built on the way, in all

Set = TypeVar("Set", bound=GrammarSet)


class Derived(NamedTuple, Generic[Set]):
    """Whole strings, with grammars that derive each of them with this weight."""

    texts: list[str]
    grammars: Set
    weight: Weight


class _Context(NamedTuple):
    """Where a phrase is pronounced, or would be."""

    silent: bool = False
    silent_sites: frozenset[str] = frozenset()  # those above it that are inside a silent phrase

    def expansions(self, rule: Production) -> Iterator[tuple[tuple[Item, ...], "_Context"]]:
        """The rule's items, and their context. An optional site that would change it is taken both ways."""
        changing = rule.sites - self.silent_sites if self.silent else rule.sites & self.silent_sites
        choices = [
            (replace(item, optional=False), Item()) if item.optional and item.site in changing else (item,)
            for item in rule.items
        ]
        for items in product(*choices):
            yield items, _Context(self.silent, self.silent_sites ^ (changing & {item.site for item in items}))

    def inside(self, item: Item) -> "_Context":
        return _Context(self.silent or item.silent, self.silent_sites)


def derive(
    theory: WrittenTheory,
    universe: Universe[Set],
    *,
    among: Set | None = None,
    wanted: Callable[[str], bool] | None = None,
    others: bool = False,
    weighted: bool = False,
    writer: FormWriter | None = None,
    most_strings: int | None = None,
) -> list[Derived[Set]]:
    """Every string that some grammar derives, `among` these.

    `wanted` says which pieces to keep. With `others`, the rest are not dropped, but all become one string.
    """
    if not theory.rules:
        return []
    budget = StringBudget(theory.source, most_strings or MOST_STRINGS)
    sets = NumberedSets(universe, universe.everything if among is None else among, budget)
    joiner = Joiner(sets, wanted, others, budget)
    with _collector_paused():
        groups = _Chart(theory, sets, joiner, weighted, writer or FormWriter()).build()
    return [Derived([text for text, _ in pieces], sets.sets[number], shape.weight) for shape, number, pieces in groups]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A chart has millions of tuples and no cycles. Searching it for cycles would take a third of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


class _Chart:
    def __init__(
        self, theory: WrittenTheory, sets: NumberedSets[Any], joiner: Joiner, weighted: bool, writer: FormWriter
    ) -> None:
        self.theory, self.sets, self.joiner = theory, sets, joiner
        self.weighted, self.writer = weighted, writer
        self.sites = Sites(theory)
        self.built: dict[tuple[str, _Context], list[Group]] = {}

    def build(self) -> list[Group]:
        needed = self._needed()
        for symbol in self.theory.bottom_up:
            for context in needed[symbol]:
                groups = (group for rule in self.theory.rules_of[symbol] for group in self._apply(rule, context))
                self.built[symbol, context] = merged(groups, self.sets.either)
        return self.built[self.theory.start, _Context()]

    def _needed(self) -> dict[str, dict[_Context, None]]:
        """The contexts in which each symbol can be reached, by rules that some grammar has."""
        needed: dict[str, dict[_Context, None]] = defaultdict(dict, {self.theory.start: {_Context(): None}})
        for symbol in reversed(self.theory.bottom_up):
            for outer, rule in product(needed[symbol], self.theory.rules_of[symbol]):
                for part, context in self._parts(rule, outer):
                    needed[part][context] = None
        return needed

    def _parts(self, rule: Production, outer: _Context) -> Iterator[tuple[str, _Context]]:
        for items, context in outer.expansions(rule):
            if not self.sets.meeting(rule.condition):  # asked each time, so that the budget counts the expansions
                return
            for item in items:
                yield from ((item.symbol, self._at(site, context).inside(item)) for site, _ in self._places(item))

    def _places(self, item: Item) -> list[Movement]:
        """The sites at which an item may end up. The one with no name is its own place."""
        return [Movement(item.moves_to, ALWAYS), *self.theory.movements_of(item)]

    def _at(self, site: str, context: _Context) -> _Context:
        """An item that moves is silent only if its landing site is."""
        if not site or self.theory.movers_stay_silent:
            return context
        return _Context(site in context.silent_sites, context.silent_sites)

    def _apply(self, rule: Production, outer: _Context) -> Iterator[Group]:
        """All that one rule makes."""
        sets = self.sets
        holding = sets.meeting(rule.condition)
        if not holding:
            return
        reversing = sets.both(holding, sets.meeting(rule.reversal)) if len(rule.items) > 1 else 0
        for items, context in outer.expansions(rule):
            readings = [self._readings(item, context) for item in items]
            orders = [(sets.without(holding, reversing), readings), (reversing, readings[::-1])]
            for grammars, ordered in orders:
                if grammars:
                    yield from self._phrases(rule, self._sequences(rule, grammars, ordered), context.silent)

    def _sequences(self, rule: Production, grammars: int, readings: list[list[Group]]) -> list[Group]:
        """Each way to take a reading of each item in turn, in these grammars."""
        weight = rule.weight if self.weighted and rule.weight != 1 else 1  # an int multiplies far faster
        could_land = cache(partial(self.sites.could_land, rule))
        groups = [Group(Shape(weight=weight), grammars, [NOTHING])]
        for place, following in enumerate(readings):
            if place > 1:  # before that, no piece can have been made twice
                groups = merged(groups, self.sets.either)
            groups = list(self.joiner.joined(groups, following, could_land))
        return groups

    def _phrases(self, rule: Production, groups: list[Group], silent: bool) -> Iterator[Group]:
        """The finished phrases, with the rule's own landing sites filled."""
        kept, phrase = self.joiner.kept, self.writer.phrase
        can_fill = cache(partial(self.sites.can_fill, rule))
        for group in groups:
            if rule.sites:
                if not can_fill(group.shape):
                    continue
                shape, grammars, pieces = filled(group)
                group = Group(shape, grammars, kept(pieces))
            if self.writer.writes_phrases:
                pieces = [(written, moving) for text, moving in group.pieces for written in phrase(rule, text, silent)]
                group = Group(group.shape, group.grammars, kept(pieces))
            yield group

    def _readings(self, item: Item, context: _Context) -> list[Group]:
        """All that can stand in an item's place."""
        readings: list[Group] = []
        for site, condition in self._places(item):
            groups = self._contents(item, self._at(site, context))
            readings.extend(self._moved(item, groups, site, self.sets.meeting(condition)) if site else groups)
        if item.optional:
            readings.append(Group(Shape(), self.sets.all, [NOTHING]))
        return readings

    def _contents(self, item: Item, context: _Context) -> list[Group]:
        writer = self.writer
        if item.site:
            return [Group(Shape(holes=(item.site,)), self.sets.all, [(writer.site(item.site), ())])]
        if item.symbol in self.theory.rules_of:
            groups = self.built[item.symbol, context.inside(item)]
        else:
            word = writer.word(item.symbol, context.inside(item).silent) if item.symbol else ""
            groups = [Group(Shape(), self.sets.all, self.joiner.kept([(word, ())]))]
        if context.silent or not item.silent:
            return groups
        return [
            Group(shape, grammars, [(writer.silenced(item, text), moving) for text, moving in pieces])
            for shape, grammars, pieces in groups
        ]

    def _moved(self, item: Item, groups: list[Group], site: str, allowed: int) -> Iterator[Group]:
        trace, carried = self.writer.trace, self.writer.carried
        for shape, grammars, pieces in groups:
            if site not in shape.moving and (both := self.sets.both(grammars, allowed)):
                leaving = [(trace(item, site, text), (*moving, carried(text))) for text, moving in pieces]
                yield Group(shape._replace(moving=(*shape.moving, site)), both, leaving)


_MOST_PATHS = 32


class Sites:
    def __init__(self, theory: WrittenTheory) -> None:
        # For each symbol, the sets of landing sites that can stand above it together.
        above: dict[str, set[frozenset[str]]] = {symbol: set() for symbol in theory.rules_of}
        above[theory.start].add(frozenset())
        for symbol in reversed(theory.bottom_up):
            if len(above[symbol]) > _MOST_PATHS:
                above[symbol] = {frozenset().union(*above[symbol])}  # too generous, which only costs time
            for rule in theory.rules_of[symbol]:
                for item in rule.items:
                    if item.symbol in above:
                        above[item.symbol].update(sites | rule.sites for sites in above[symbol])
        self._above = above

    def could_land(self, rule: Production, moving: tuple[str, ...]) -> bool:
        """Whether each moving item could have a site to itself, in this rule or above it."""
        sites = set(moving)
        return len(sites) == len(moving) and self._stand_above(rule, sites - rule.sites)

    def can_fill(self, rule: Production, shape: Shape) -> bool:
        """Whether each site of a whole phrase gets an item, and the other moving items could land higher up."""
        moving, holes = set(shape.moving), set(shape.holes)
        return holes <= moving and self._stand_above(rule, moving - holes)

    def _stand_above(self, rule: Production, sites: set[str]) -> bool:
        return any(sites <= above for above in self._above[rule.symbol])


def filled(group: Group) -> Group:
    """The pieces with each of their holes filled by the item that was on its way there."""
    (moving, holes, weight), grammars, pieces = group
    for site in holes:
        place = moving.index(site)
        moving = moving[:place] + moving[place + 1 :]
        pieces = [(text.replace(HOLE, texts[place], 1), texts[:place] + texts[place + 1 :]) for text, texts in pieces]
    return Group(Shape(moving, (), weight), grammars, pieces)
