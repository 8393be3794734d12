"""The one algorithm: build each string bottom-up, together with the grammars that derive it.

Its uses differ only in what they give it.

- With all the grammars as its universe, it finds every form and its licensers.
- With one grammar, it finds that grammar's language.
- Told to keep only the pieces of some wanted forms, it finds all the grammars that license each, however many.

A `Spelling` can write marks into the strings, so that trees and derivations come out of it too.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, Generic, NamedTuple, TypeVar

from triggerlab.spaces.theory.conditions import GrammarSet, Universe
from triggerlab.spaces.theory.joining import Joiner
from triggerlab.spaces.theory.landing import Sites, filled
from triggerlab.spaces.theory.limits import StringBudget
from triggerlab.spaces.theory.numbered import NumberedSets
from triggerlab.spaces.theory.pieces import NOTHING, Group, Shape, Weight, merged
from triggerlab.spaces.theory.spelling import Spelling
from triggerlab.spaces.theory.written import Item, Production, WrittenTheory

MOST_STRINGS = 6_000_000  # built on the way, in all

Set = TypeVar("Set", bound=GrammarSet)


class Derived(NamedTuple, Generic[Set]):
    """Whole strings, with grammars that derive each of them with this weight."""

    texts: list[str]
    grammars: Set
    weight: Weight


def derive(
    theory: WrittenTheory,
    universe: Universe[Set],
    *,
    among: Set | None = None,
    wanted: Callable[[str], bool] | None = None,
    others: bool = False,
    weighted: bool = False,
    spelling: Spelling | None = None,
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
        groups = _Chart(theory, sets, joiner, weighted, spelling or Spelling()).build()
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
        self, theory: WrittenTheory, sets: NumberedSets[Any], joiner: Joiner, weighted: bool, spelling: Spelling
    ) -> None:
        self.theory, self.sets, self.joiner = theory, sets, joiner
        self.weighted, self.spelling = weighted, spelling
        self.sites = Sites(theory)
        self.built: dict[tuple[str, bool], list[Group]] = {}  # for each symbol, pronounced or silent

    def build(self) -> list[Group]:
        needed = self._needed()
        for symbol in self.theory.bottom_up:
            for silent in (False, True):
                if (symbol, silent) in needed:
                    rules = self.theory.rules_of[symbol]
                    groups = (group for rule in rules for group in self._apply(rule, silent))
                    self.built[symbol, silent] = merged(groups, self.sets.either)
        return self.built[self.theory.start, False]

    def _needed(self) -> set[tuple[str, bool]]:
        """The symbols that can be reached by rules that some grammar has."""
        needed = {(self.theory.start, False)}
        for symbol in reversed(self.theory.bottom_up):
            for silent in (False, True):
                if (symbol, silent) in needed:
                    rules = [rule for rule in self.theory.rules_of[symbol] if self.sets.meeting(rule.condition)]
                    needed.update((item.symbol, silent or item.silent) for rule in rules for item in rule.items)
        return needed

    def _apply(self, rule: Production, silent: bool) -> Iterator[Group]:
        """All that one rule makes."""
        sets = self.sets
        holding = sets.meeting(rule.condition)
        if not holding:
            return
        reversing = sets.both(holding, sets.meeting(rule.reversal)) if len(rule.items) > 1 else 0
        readings = [self._readings(item, silent) for item in rule.items]
        orders = [(sets.without(holding, reversing), readings), (reversing, readings[::-1])]
        for grammars, ordered in orders:
            if grammars:
                yield from self._phrases(rule, self._sequences(rule, grammars, ordered), silent)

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
        kept, phrase = self.joiner.kept, self.spelling.phrase
        can_fill = cache(partial(self.sites.can_fill, rule))
        for group in groups:
            if rule.sites:
                if not can_fill(group.shape):
                    continue
                shape, grammars, pieces = filled(group)
                group = Group(shape, grammars, kept(pieces))
            if self.spelling.writes_phrases:
                pieces = [(written, moving) for text, moving in group.pieces for written in phrase(rule, text, silent)]
                group = Group(group.shape, group.grammars, kept(pieces))
            yield group

    def _readings(self, item: Item, silent: bool) -> list[Group]:
        """All that can stand in an item's place."""
        groups = self._in_place(item, silent)
        readings = list(self._moved(item, groups, item.moves_to, self.sets.all) if item.moves_to else groups)
        for movement in self.theory.movements_of(item):
            readings.extend(self._moved(item, groups, movement.site, self.sets.meeting(movement.condition)))
        if item.optional:
            readings.append(Group(Shape(), self.sets.all, [NOTHING]))
        return readings

    def _in_place(self, item: Item, silent: bool) -> list[Group]:
        spelling = self.spelling
        if item.site:
            return [Group(Shape(holes=(item.site,)), self.sets.all, [(spelling.site(item.site), ())])]
        if item.symbol in self.theory.rules_of:
            groups = self.built[item.symbol, silent or item.silent]
        else:
            word = spelling.word(item.symbol, silent or item.silent) if item.symbol else ""
            groups = [Group(Shape(), self.sets.all, self.joiner.kept([(word, ())]))]
        if silent or not item.silent:
            return groups
        return [
            Group(shape, grammars, [(spelling.silenced(item, text), moving) for text, moving in pieces])
            for shape, grammars, pieces in groups
        ]

    def _moved(self, item: Item, groups: list[Group], site: str, allowed: int) -> Iterator[Group]:
        trace, carried = self.spelling.trace, self.spelling.carried
        for shape, grammars, pieces in groups:
            if site not in shape.moving and (both := self.sets.both(grammars, allowed)):
                leaving = [(trace(item, site, text), (*moving, carried(text))) for text, moving in pieces]
                yield Group(shape._replace(moving=(*shape.moving, site)), both, leaving)
