"""The chart's entries: pieces of forms, grouped by the grammars that derive them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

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
