"""The one algorithm: build each string bottom-up, together with the grammars that derive it.

Its uses differ only in what they give it.

- With all the grammars as its universe, it finds every form and its licensers.
- With one grammar, it finds that grammar's language.
- Told to keep only the pieces of some wanted forms, it finds all the grammars that license each, however many.

A `Spelling` can write marks into the strings, so that trees and derivations come out of it too.
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from triggerlab.spaces.theory.conditions import Condition, GrammarSet, Universe
from triggerlab.spaces.theory.written import Item, Rule, WrittenTheory
from triggerlab.support.errors import TooLargeError

MOST_STRINGS = 5_000_000  # built on the way, in all
_CHARACTERS_A_STRING = 150  # a longer one counts as several
_MOST_PATHS = 32

HOLE = "\0"  # where a landing site waits to be filled
OTHER = "\1"  # stands for every string that is no part of a wanted form

Set = TypeVar("Set", bound=GrammarSet)
Weight: TypeAlias = Fraction | int
Piece: TypeAlias = tuple[str, tuple[str, ...]]  # what is pronounced in place, and what is on its way to each site


class Shape(NamedTuple):
    """What some pieces have in common."""

    moving: tuple[str, ...] = ()  # the sites that their moving items are on their way to
    holes: tuple[str, ...] = ()  # their landing sites, from left to right
    weight: Weight = 1


class Group(NamedTuple):
    """Pieces that the same grammars derive. They combine alike, so the work on sets is done once for them all."""

    shape: Shape
    grammars: int  # the set's number in `_Numbered`
    pieces: list[Piece]


class Spelling:
    """How a derivation is written down. This one writes the form alone, with a space before each word."""

    writes_phrases = False

    def word(self, word: str, silent: bool) -> str:
        if silent:
            return ""
        return word if word.startswith("[") else f" {word}"

    def phrase(self, rule: Rule, text: str, silent: bool) -> Iterable[str]:
        return (text,)

    def silenced(self, item: Item, text: str) -> str:
        return text

    def trace(self, item: Item, site: str, text: str) -> str:
        return ""

    def landed(self, text: str) -> str:
        return text

    def site(self, name: str) -> str:
        return HOLE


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

    `wanted` says which pieces to keep. With `others`, the rest are not dropped, but all become OTHER.
    """
    if not theory.rules:
        return []
    sets = _Numbered(universe, universe.everything if among is None else among)
    chart = _Chart(theory, sets, wanted, others, weighted, spelling or Spelling(), most_strings or MOST_STRINGS)
    return [
        Derived([text for text, _ in group.pieces], sets.sets[group.grammars], group.shape.weight)
        for group in chart.build()
    ]


class _Numbered(Generic[Set]):
    """Sets of grammars by number, with 0 for the empty set. Few are distinct, so each result is remembered."""

    def __init__(self, universe: Universe[Set], among: Set) -> None:
        self.universe, self.among = universe, among
        self.sets = [among & ~among]
        self._numbers = {self.sets[0]: 0}
        self._intersections: dict[tuple[int, int], int] = {}
        self._unions: dict[tuple[int, int], int] = {}
        self.all = self._number(among)

    def meeting(self, condition: Condition) -> int:
        return self._number(self.among & condition.within(self.universe))

    def both(self, first: int, second: int) -> int:
        found = self._intersections.get((first, second))
        if found is None:
            found = self._intersections[first, second] = self._number(self.sets[first] & self.sets[second])
        return found

    def either(self, first: int, second: int) -> int:
        found = self._unions.get((first, second))
        if found is None:
            found = self._unions[first, second] = self._number(self.sets[first] | self.sets[second])
        return found

    def without(self, first: int, second: int) -> int:
        return self._number(self.sets[first] & ~self.sets[second])

    def _number(self, grammars: Set) -> int:
        number = self._numbers.setdefault(grammars, len(self.sets))
        if number == len(self.sets):
            self.sets.append(grammars)
        return number


class _Chart(Generic[Set]):
    def __init__(
        self,
        theory: WrittenTheory,
        sets: _Numbered[Set],
        wanted: Callable[[str], bool] | None,
        others: bool,
        weighted: bool,
        spelling: Spelling,
        most_strings: int,
    ) -> None:
        self.theory, self.sets, self.spelling = theory, sets, spelling
        self.wanted, self.others, self.weighted = wanted, others, weighted
        self.built: dict[tuple[str, bool], list[Group]] = {}  # for each symbol, pronounced or silent
        self.strings, self.most_strings = 0, most_strings
        self.sites_above = _sites_above(theory)

    def build(self) -> list[Group]:
        needed = self._needed()
        for symbol in self.theory.bottom_up:
            for silent in (False, True):
                if (symbol, silent) in needed:
                    rules = self.theory.rules_of[symbol]
                    groups = (group for rule in rules for group in self._apply(rule, silent))
                    self.built[symbol, silent] = self._merged(groups)
        return self.built[self.theory.start, False]

    def _needed(self) -> set[tuple[str, bool]]:
        """The symbols that can be reached by rules that some grammar has."""
        needed = {(self.theory.start, False)}
        for symbol in reversed(self.theory.bottom_up):
            for silent in (False, True):
                for rule in self.theory.rules_of[symbol] if (symbol, silent) in needed else ():
                    if self.sets.meeting(rule.condition):
                        needed.update((item.symbol, silent or item.silent) for item in rule.items)
        return needed

    def _apply(self, rule: Rule, silent: bool) -> Iterator[Group]:
        """All that one rule makes."""
        holding = self.sets.meeting(rule.condition)
        if not holding:
            return
        reversing = self.sets.both(holding, self.sets.meeting(rule.reversal)) if len(rule.items) > 1 else 0
        readings = [self._readings(item, silent) for item in rule.items]
        shape = Shape(weight=rule.weight if self.weighted and rule.weight != 1 else 1)
        for grammars, ordered in (self.sets.without(holding, reversing), readings), (reversing, readings[::-1]):
            if not grammars:
                continue
            groups = [Group(shape, grammars, [("", ())])]
            for place, following in enumerate(ordered):
                groups = self._joined(rule, self._merged(groups) if place > 1 else groups, following)
            for group in groups:
                if landed := self._landed(rule, group):
                    yield self._phrases(rule, landed, silent) if self.spelling.writes_phrases else landed

    def _readings(self, item: Item, silent: bool) -> list[Group]:
        """All that can stand in an item's place."""
        everyone, spelling = self.sets.all, self.spelling
        if item.site:
            groups = [Group(Shape(holes=(item.site,)), everyone, [(spelling.site(item.site), ())])]
        elif item.symbol in self.theory.rules_of:
            groups = self.built[item.symbol, silent or item.silent]
        else:
            text = spelling.word(item.symbol, silent or item.silent) if item.symbol else ""
            groups = [Group(Shape(), everyone, self._kept([(text, ())]))]
        if item.silent and not silent:
            groups = [
                group._replace(pieces=[(spelling.silenced(item, text), moving) for text, moving in group.pieces])
                for group in groups
            ]
        readings = list(self._moved(item, groups, item.moves_to, everyone) if item.moves_to else groups)
        for movement in self.theory.movements_of(item):
            readings.extend(self._moved(item, groups, movement.site, self.sets.meeting(movement.condition)))
        if item.optional:
            readings.append(Group(Shape(), everyone, [("", ())]))
        return readings

    def _moved(self, item: Item, groups: list[Group], site: str, allowed: int) -> Iterator[Group]:
        trace = self.spelling.trace
        for shape, grammars, pieces in groups:
            if site not in shape.moving and (both := self.sets.both(grammars, allowed)):
                leaving = [(trace(item, site, text), (*moving, text)) for text, moving in pieces]
                yield Group(shape._replace(moving=(*shape.moving, site)), both, leaving)

    def _joined(self, rule: Rule, firsts: list[Group], seconds: list[Group]) -> list[Group]:
        """Each of the first followed by each of the second."""
        joined, both = [], self.sets.both
        drops_most = self.wanted is not None and not self.others  # if so, looking at the strings first saves work
        seconds_by_shape = _by_shape(seconds)
        for first_shape, first_groups in _by_shape(firsts).items():
            for second_shape, second_groups in seconds_by_shape.items():
                moving = first_shape.moving + second_shape.moving
                if not self._can_land(rule, moving):
                    continue
                shape = Shape(moving, first_shape.holes + second_shape.holes, first_shape.weight * second_shape.weight)
                if drops_most and not shape.holes:
                    joined.extend(self._joined_if_wanted(shape, first_groups, second_groups))
                    continue
                for _, first_grammars, lefts in first_groups:
                    self._spend(len(second_groups) // 4)
                    for _, second_grammars, rights in second_groups:
                        if grammars := both(first_grammars, second_grammars):
                            length = len(lefts[-1][0]) + len(rights[-1][0])
                            self._spend(len(lefts) * len(rights) * (1 + length // _CHARACTERS_A_STRING))
                            pieces = [(a + b, a_moving + b_moving) for a, a_moving in lefts for b, b_moving in rights]
                            if pieces := self._kept(pieces):
                                joined.append(Group(shape, grammars, pieces))
        return joined

    def _joined_if_wanted(self, shape: Shape, firsts: list[Group], seconds: list[Group]) -> Iterator[Group]:
        """The same where few pairs make a wanted piece: each pair of strings is tried once, before any set is."""
        wanted, both = self.wanted, self.sets.both
        assert wanted is not None
        lefts, rights = _by_text(firsts), _by_text(seconds)
        self._spend(len(lefts) * len(rights) // 50)
        found: dict[int, list[Piece]] = {}
        for left, left_entries in lefts.items():
            for text in filter(wanted, map(left.__add__, rights)):
                right_entries = rights[text[len(left) :]]
                self._spend(len(left_entries) * len(right_entries))
                for left_moving, left_grammars in left_entries:
                    for right_moving, right_grammars in right_entries:
                        if grammars := both(left_grammars, right_grammars):
                            found.setdefault(grammars, []).append((text, left_moving + right_moving))
        return (Group(shape, grammars, pieces) for grammars, pieces in found.items())

    def _can_land(self, rule: Rule, moving: tuple[str, ...]) -> bool:
        """Whether each moving item could have a site to itself, in this rule or above it."""
        sites = set(moving)
        if len(sites) < len(moving):
            return False
        return any(sites - rule.sites <= above for above in self.sites_above[rule.symbol])

    def _landed(self, rule: Rule, group: Group) -> Group | None:
        """The pieces with the rule's own sites filled, unless one stays empty or an item can find none."""
        (moving, holes, weight), grammars, pieces = group
        if not rule.sites:
            return group
        passing = set(moving) - set(holes)
        if not set(holes) <= set(moving) or not any(passing <= above for above in self.sites_above[rule.symbol]):
            return None
        landed = self.spelling.landed
        for site in holes:
            place = moving.index(site)
            moving = moving[:place] + moving[place + 1 :]
            pieces = [
                (text.replace(HOLE, landed(texts[place]), 1), texts[:place] + texts[place + 1 :])
                for text, texts in pieces
            ]
        pieces = self._kept(pieces)
        return Group(Shape(moving, (), weight), grammars, pieces) if pieces else None

    def _phrases(self, rule: Rule, group: Group, silent: bool) -> Group:
        phrase = self.spelling.phrase
        pieces = [(written, moving) for text, moving in group.pieces for written in phrase(rule, text, silent)]
        return group._replace(pieces=self._kept(pieces))

    def _kept(self, pieces: list[Piece]) -> list[Piece]:
        wanted = self.wanted
        if wanted is None:
            return pieces
        kept = [
            piece
            for piece in pieces
            if wanted(piece[0]) or (HOLE in piece[0] and all(map(wanted, piece[0].split(HOLE))))
        ]
        if self.others and len(kept) < len(pieces):
            kept.append((OTHER, ("",) * len(pieces[0][1])))
        return kept

    def _merged(self, groups: Iterable[Group]) -> list[Group]:
        """Each piece once, with all the grammars that derive it in any way."""
        either = self.sets.either
        derivers: dict[Shape, dict[Piece, int]] = {}
        for shape, grammars, pieces in groups:
            known = derivers.setdefault(shape, {})
            for piece in pieces:
                earlier = known.setdefault(piece, grammars)
                if earlier != grammars:
                    known[piece] = either(earlier, grammars)
        merged = []
        for shape, known in derivers.items():
            alike: dict[int, list[Piece]] = {}
            for piece, grammars in known.items():
                alike.setdefault(grammars, []).append(piece)
            merged.extend(Group(shape, grammars, pieces) for grammars, pieces in alike.items())
        return merged

    def _spend(self, strings: int) -> None:
        self.strings += strings
        if self.strings > self.most_strings:
            raise TooLargeError(
                f"The languages of {self.theory.source} are too large: deriving them takes over {self.most_strings:,} "
                "strings, which is the limit. Use fewer optional items, or fewer levels of embedding."
            )


def _by_shape(groups: list[Group]) -> dict[Shape, list[Group]]:
    found: dict[Shape, list[Group]] = {}
    for group in groups:
        if group.pieces:
            found.setdefault(group.shape, []).append(group)
    return found


def _by_text(groups: list[Group]) -> dict[str, list[tuple[tuple[str, ...], int]]]:
    found: dict[str, list[tuple[tuple[str, ...], int]]] = {}
    for _, grammars, pieces in groups:
        for text, moving in pieces:
            found.setdefault(text, []).append((moving, grammars))
    return found


def _sites_above(theory: WrittenTheory) -> dict[str, set[frozenset[str]]]:
    """For each symbol, the sets of landing sites that can stand above it together."""
    above: dict[str, set[frozenset[str]]] = {symbol: set() for symbol in theory.rules_of}
    above[theory.start].add(frozenset())
    for symbol in reversed(theory.bottom_up):
        if len(above[symbol]) > _MOST_PATHS:
            above[symbol] = {frozenset().union(*above[symbol])}  # too generous, which only costs time
        for rule in theory.rules_of[symbol]:
            for item in rule.items:
                if item.symbol in above:
                    above[item.symbol].update(sites | rule.sites for sites in above[symbol])
    return above
