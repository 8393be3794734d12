"""The chart's entries, which are pieces of forms, and how they are joined. Nearly all of its work is here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from triggerlab.grammars.theory.deriving.semirings import NumberedSets
from triggerlab.grammars.theory.deriving.writers import HOLE
from triggerlab.grammars.theory.limits import StringBudget

Weight: TypeAlias = Fraction | int
Moving: TypeAlias = tuple[str, ...]  # the text that is on its way to each site
Piece: TypeAlias = tuple[str, Moving]  # first, what is pronounced in place

NOTHING: Piece = ("", ())


class Shape(NamedTuple):
    """What some pieces have in common."""

    moving: tuple[str, ...] = ()  # the sites that their moving items are on their way to
    holes: tuple[str, ...] = ()  # their landing sites, from left to right
    weight: Weight = 1

    def followed_by(self, other: "Shape") -> "Shape":
        return Shape(self.moving + other.moving, self.holes + other.holes, self.weight * other.weight)


class Group(NamedTuple):
    """Pieces that the same grammars derive. They combine alike, so the work on sets is done once for them all."""

    shape: Shape
    grammars: int  # the set's number in `NumberedSets`
    pieces: list[Piece]


def merged(groups: Iterable[Group], either: Callable[[int, int], int]) -> list[Group]:
    """Each piece once, with all the grammars that derive it in any way. `either` unites two sets."""
    derivers: dict[Shape, dict[Piece, int]] = defaultdict(dict)
    for shape, grammars, pieces in groups:
        known = derivers[shape]
        for piece in pieces:
            earlier = known.setdefault(piece, grammars)
            if earlier != grammars:
                known[piece] = either(earlier, grammars)
    regrouped: list[Group] = []
    for shape, known in derivers.items():
        alike: dict[int, list[Piece]] = defaultdict(list)
        for piece, grammars in known.items():
            alike[grammars].append(piece)
        regrouped.extend(Group(shape, grammars, pieces) for grammars, pieces in alike.items())
    return regrouped


def by_shape(groups: list[Group]) -> dict[Shape, list[Group]]:
    found: dict[Shape, list[Group]] = defaultdict(list)
    for group in groups:
        if group.pieces:
            found[group.shape].append(group)
    return found


def by_text(groups: list[Group]) -> dict[str, list[tuple[Moving, int]]]:
    """For each text that is pronounced in place, what may be moving out of it, and in which grammars."""
    found: dict[str, list[tuple[Moving, int]]] = defaultdict(list)
    for _, grammars, pieces in groups:
        for text, moving in pieces:
            found[text].append((moving, grammars))
    return found


OTHER = "\1"  # stands for every string that is no part of a wanted form

# What counts as building one string, in time or in memory.
_CHARACTERS_A_STRING = 150
_SETS_A_STRING = 2
_STRINGS_A_GROUP = 2
_STRINGS_A_SHAPE = 15
_TRIES_A_STRING = 50


class Joiner:
    """`wanted` says which pieces to keep. With `others`, the rest are not dropped, but all become OTHER."""

    def __init__(
        self, sets: NumberedSets[Any], wanted: Callable[[str], bool] | None, others: bool, budget: StringBudget
    ) -> None:
        self._both, self._spend = sets.both, budget.spend
        self._wanted, self._others = wanted, others

    def joined(
        self, firsts: list[Group], seconds: list[Group], could_land: Callable[[tuple[str, ...]], bool]
    ) -> Iterator[Group]:
        """Each of the first followed by each of the second, where their moving items could all land."""
        lefts, rights = by_shape(firsts), by_shape(seconds)
        self._spend(len(lefts) * len(rights) * _STRINGS_A_SHAPE)
        left_texts = cache(lambda shape: by_text(lefts[shape]))
        right_texts = cache(lambda shape: by_text(rights[shape]))
        for left in lefts:
            for right in rights:
                shape = left.followed_by(right)
                if not could_land(shape.moving):
                    continue
                if self._wanted is None or self._others or shape.holes:
                    yield from self._all_pairs(shape, lefts[left], rights[right])
                else:
                    yield from self._wanted_pairs(shape, left_texts(left), right_texts(right))

    def kept(self, pieces: list[Piece]) -> list[Piece]:
        wanted = self._wanted
        if wanted is None:
            return pieces
        kept = [
            piece
            for piece in pieces
            if wanted(piece[0]) or (HOLE in piece[0] and all(map(wanted, piece[0].split(HOLE))))
        ]
        if self._others and len(kept) < len(pieces):
            _, moving = pieces[0]
            kept.append((OTHER, ("",) * len(moving)))
        return kept

    def _all_pairs(self, shape: Shape, firsts: list[Group], seconds: list[Group]) -> Iterator[Group]:
        for _, first_grammars, lefts in firsts:
            self._spend(len(seconds) // _SETS_A_STRING)
            for _, second_grammars, rights in seconds:
                if grammars := self._both(first_grammars, second_grammars):
                    typical_length = len(lefts[-1][0]) + len(rights[-1][0])
                    strings = len(lefts) * len(rights) * (1 + typical_length // _CHARACTERS_A_STRING)
                    self._spend(strings + _STRINGS_A_GROUP)
                    pieces = [(a + b, a_moving + b_moving) for a, a_moving in lefts for b, b_moving in rights]
                    if pieces := self.kept(pieces):
                        yield Group(shape, grammars, pieces)

    def _wanted_pairs(self, shape: Shape, lefts: dict[str, Any], rights: dict[str, Any]) -> list[Group]:
        """The same where few pairs make a wanted piece: each pair of strings is tried once, before any set is."""
        both = self._both
        self._spend(len(lefts) * len(rights) // _TRIES_A_STRING)
        found: dict[int, list[Piece]] = defaultdict(list)
        for left, left_entries in lefts.items():
            for text in filter(self._wanted, map(left.__add__, rights)):
                right_entries = rights[text[len(left) :]]
                self._spend(len(left_entries) * len(right_entries))
                for left_moving, left_grammars in left_entries:
                    for right_moving, right_grammars in right_entries:
                        if grammars := both(left_grammars, right_grammars):
                            found[grammars].append((text, left_moving + right_moving))
        return [Group(shape, grammars, pieces) for grammars, pieces in found.items()]
