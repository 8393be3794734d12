"""The chart's entries, which are pieces of forms, and how they are joined. Nearly all of its work is here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from triggerlab.grammars.theory.deriving.filters import Filter
from triggerlab.grammars.theory.deriving.semirings import Semiring
from triggerlab.grammars.theory.deriving.writers import HOLE, Hole
from triggerlab.grammars.theory.limits import StringBudget

Movers: TypeAlias = tuple[str, ...]  # the text that is on its way to each site
Piece: TypeAlias = tuple[str, Movers]  # first, what is pronounced in place

NOTHING: Piece = ("", ())
_ONLY_NOTHING = [NOTHING]
OTHER = "\1"  # stands for every string that is no part of a wanted form

# What counts as building one string, in time or in memory.
_CHARACTERS_A_STRING = 150
_SETS_A_STRING = 2
_STRINGS_A_GROUP = 2
_STRINGS_A_SHAPE = 15

_FEW_PIECES = 4  # so few are quicker to build and filter than their sets are to intersect


class Shape(NamedTuple):
    """What some pieces have in common."""

    moving: tuple[str, ...] = ()  # the sites that their movers are on their way to
    holes: tuple[Hole, ...] = ()  # from left to right
    words: int = 0  # with those of the movers. They are counted only where there is a bound
    # Where rules recur: the phrases that they have been since they last gained a word, which shows up a cycle.
    history: frozenset[Hashable] = frozenset()

    def followed_by(self, other: "Shape") -> "Shape":
        history = self.history or other.history
        if history and (other if self.history else self).words:
            history = frozenset()
        return Shape(self.moving + other.moving, self.holes + other.holes, self.words + other.words, history)

    def without_history(self) -> "Shape":
        return Shape(self.moving, self.holes, self.words) if self.history else self


class Group(NamedTuple):
    """Pieces that have the same value. They combine alike, so the work on sets is done once for them all."""

    shape: Shape
    value: int  # its number in the semiring
    pieces: list[Piece]  # never changed, so groups may share a list


def merge(groups: Iterable[Group], semiring: Semiring[Any]) -> list[Group]:
    """Each piece once, with the sum of its values."""
    plus, counts_repeats = semiring.plus, semiring.counts_repeats
    values: dict[Shape, dict[Piece, int]] = defaultdict(dict)
    for shape, value, pieces in groups:
        known = values[shape]
        if counts_repeats:
            for piece in pieces:
                known[piece] = plus(known[piece], value) if piece in known else value
        elif not known:
            values[shape] = dict.fromkeys(pieces, value)
        else:
            for piece in pieces:
                earlier = known.setdefault(piece, value)
                if earlier != value:
                    known[piece] = plus(earlier, value)
    regrouped: list[Group] = []
    for shape, known in values.items():
        alike: dict[int, list[Piece]] = defaultdict(list)
        for piece, value in known.items():
            alike[value].append(piece)
        regrouped.extend(Group(shape, value, pieces) for value, pieces in alike.items())
    return regrouped


class Alike:
    """Groups of one shape."""

    def __init__(self, groups: list[Group]) -> None:
        self.groups = groups
        self.size = sum(len(group.pieces) for group in groups)

    @cached_property
    def by_text(self) -> dict[str, list[tuple[Movers, int]]]:
        """For each text that is pronounced in place, what may be moving out of it, and with what value."""
        found: dict[str, list[tuple[Movers, int]]] = defaultdict(list)
        for _, value, pieces in self.groups:
            for text, movers in pieces:
                found[text].append((movers, value))
        return found


def by_shape(groups: Iterable[Group]) -> dict[Shape, Alike]:
    found: dict[Shape, list[Group]] = defaultdict(list)
    for group in groups:
        if group.pieces:
            found[group.shape].append(group)
    return {shape: Alike(alike) for shape, alike in found.items()}


def _are_wordless(pieces: list[Piece]) -> bool:
    return not any(text.strip(HOLE) for text, _ in pieces)


class Joiner:
    """`wanted` says which pieces to keep. With `others`, the rest are not dropped, but all become OTHER."""

    def __init__(
        self, semiring: Semiring[Any], wanted: Filter | None, others: bool, most_words: int, budget: StringBudget
    ) -> None:
        self._times, self._budget = semiring.times, budget
        self._wanted, self._others, self._most_words = wanted, others, most_words

    def join(
        self, lefts: dict[Shape, Alike], rights: dict[Shape, Alike], could_succeed: Callable[[Shape], bool]
    ) -> Iterator[Group]:
        """Each of the first followed by each of the second."""
        for left, firsts in lefts.items():
            fitting = [right for right in rights if left.words + right.words <= self._most_words]
            self._budget.spend(len(fitting) * _STRINGS_A_SHAPE)
            for right in fitting:
                shape, seconds = left.followed_by(right), rights[right]
                if not could_succeed(shape):
                    continue
                if self._wanted is None or self._others or shape.holes or min(firsts.size, seconds.size) <= 4:
                    yield from self._all_pairs(shape, firsts.groups, seconds.groups)
                else:
                    yield from self._wanted_pairs(shape, firsts.by_text, seconds.by_text)

    def keep(self, pieces: list[Piece], has_holes: bool = False) -> list[Piece]:
        """Those that are wanted."""
        if self._wanted is None:
            return pieces
        keeps = self._wanted.keeps
        if has_holes:
            kept = [piece for piece in pieces if all(map(keeps, piece[0].split(HOLE)))]
        else:
            kept = [piece for piece in pieces if keeps(piece[0])]
        if self._others and len(kept) < len(pieces):
            _, movers = pieces[0]
            kept.append((OTHER, ("",) * len(movers)))
        return kept

    def _all_pairs(self, shape: Shape, firsts: list[Group], seconds: list[Group]) -> Iterator[Group]:
        times, spend, has_holes = self._times, self._budget.spend, bool(shape.holes)
        few = 0 if self._wanted is None else _FEW_PIECES
        for _, first_value, lefts in firsts:
            spend(len(seconds) // _SETS_A_STRING)
            for _, second_value, rights in seconds:
                count = len(lefts) * len(rights)
                if count > few:
                    if not times(first_value, second_value):
                        continue
                    typical_length = len(lefts[-1][0]) + len(rights[-1][0])
                    spend(count * (1 + typical_length // _CHARACTERS_A_STRING))
                pieces = self._concatenate(lefts, rights, has_holes)
                if pieces and (value := times(first_value, second_value)):
                    spend(_STRINGS_A_GROUP)
                    yield Group(shape, value, pieces)

    def _concatenate(self, lefts: list[Piece], rights: list[Piece], has_holes: bool) -> list[Piece]:
        if lefts == _ONLY_NOTHING or rights == _ONLY_NOTHING:
            return rights if lefts == _ONLY_NOTHING else lefts
        pieces = [(a + b, a_movers + b_movers) for a, a_movers in lefts for b, b_movers in rights]
        if self._wanted is None or (len(pieces) > _FEW_PIECES and (_are_wordless(lefts) or _are_wordless(rights))):
            return pieces  # no words have come together, so what was wanted still is
        return self.keep(pieces, has_holes)

    def _wanted_pairs(self, shape: Shape, lefts: dict[str, Any], rights: dict[str, Any]) -> list[Group]:
        """The same where few pairs make a wanted piece: each pair of texts is tried once, before any value is."""
        assert self._wanted is not None
        times, spend = self._times, self._budget.spend
        found: dict[int, list[Piece]] = defaultdict(list)
        for left, text in self._wanted.pairs(lefts, rights, self._budget):
            left_entries, right_entries = lefts[left], rights[text[len(left) :]]
            spend(len(left_entries) * len(right_entries))
            for left_movers, left_value in left_entries:
                for right_movers, right_value in right_entries:
                    if value := times(left_value, right_value):
                        found[value].append((text, left_movers + right_movers))
        return [Group(shape, value, pieces) for value, pieces in found.items()]
