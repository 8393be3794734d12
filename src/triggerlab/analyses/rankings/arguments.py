"""The arguments for a ranking, by Brasoveanu and Prince's fusional reduction.

A row says that some constraint with a W outranks every one with an L. The fusion of rows has L where any has L, or
else W where any has W. A set of rows is reduced to its fusion, and then so is its residue for each W: the rows that
are indifferent to that constraint. The skeletal basis keeps only the Ls that no residue has.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from triggerlab.grammars.rankings.demotion import FIXED, WinnerLoserPairs, demote
from triggerlab.grammars.rankings.fixed import FixedRankings
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError

MOST_STEPS = 20_000_000  # a step is one constraint's column of a thousand rows


class Argument(NamedTuple):
    """At least one constraint `above` outranks all those `below`."""

    above: tuple[int, ...]
    below: tuple[int, ...]


@dataclass(frozen=True)
class Bases:
    skeletal: list[Argument]
    most_informative: list[Argument]
    proofs: dict[tuple[tuple[int, ...], int], list[int]]  # for each `above` and one below: pairs, the chief one first


def fusional_reduction(pairs: WinnerLoserPairs) -> Bases:
    """Some ranking must fit the pairs."""
    rows = _Rows(pairs)
    skeletal: dict[Argument, int] = {}  # with the set of rows that it is from
    informative: dict[Argument, None] = {}
    waiting, seen = [rows.everything], {rows.everything}
    while waiting:
        chosen = waiting.pop()
        fusion = rows.fusion(chosen)
        residues = [chosen & ~rows.for_winner[constraint] for constraint in fusion.above]
        in_residues = reduce(or_, residues, 0)
        below = tuple(constraint for constraint in fusion.below if not in_residues & rows.for_loser[constraint])
        if below:
            skeletal.setdefault(Argument(fusion.above, below), chosen)
            informative[fusion] = None
        for residue in reversed(residues):
            if residue and residue not in seen:
                seen.add(residue)
                waiting.append(residue)
        if len(seen) * rows.steps_a_set > MOST_STEPS:
            raise TooLargeError(
                "These winners have too many ranking arguments to list. Use fewer inputs, or leave out --arguments."
            )
    proofs = {
        (argument.above, lower): rows.proof(chosen, argument.above, lower)
        for argument, chosen in skeletal.items()
        for lower in argument.below
    }
    return Bases(list(skeletal), list(informative), proofs)


class _Rows:
    """The distinct rows that have an L, from those with the fewest Ws. A set of them is a bitset."""

    def __init__(self, pairs: WinnerLoserPairs) -> None:
        self._pairs = pairs
        contested = _distinct_rows(pairs, np.flatnonzero(pairs.for_loser.any(axis=1)))
        self._numbers = contested[np.argsort(pairs.for_winner[contested].sum(axis=1), kind="stable")]
        self.for_winner, self.for_loser = (
            [int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little") for column in cells.T]
            for cells in (pairs.for_winner[self._numbers], pairs.for_loser[self._numbers])
        )
        self.everything = 2 ** len(self._numbers) - 1
        self.steps_a_set = len(self.for_winner) * (4 + len(self._numbers) // 1_000)

    def fusion(self, chosen: int) -> Argument:
        below = [constraint for constraint, rows in enumerate(self.for_loser) if rows & chosen]
        above = [constraint for constraint, rows in enumerate(self.for_winner) if rows & chosen]
        return Argument(tuple(constraint for constraint in above if constraint not in below), tuple(below))

    def proof(self, chosen: int, above: tuple[int, ...], lower: int) -> list[int]:
        """A pair whose loser `lower` prefers, and for each other W that it has, a pair that rules that one out."""
        used, wanted = [], [lower]
        while wanted:
            rows = chosen & self.for_loser[wanted[0]]
            used.append(int(self._numbers[(rows & -rows).bit_length() - 1]))
            unanswered = self._pairs.for_winner[used].any(axis=0) & ~self._pairs.for_loser[used].any(axis=0)
            wanted = [constraint for constraint in np.flatnonzero(unanswered).tolist() if constraint not in above]
        return used


def _distinct_rows(pairs: WinnerLoserPairs, rows: Array) -> Array:
    """Of these rows, the first with each pattern of Ws and Ls."""
    patterns = np.packbits(np.hstack([pairs.for_winner[rows], pairs.for_loser[rows]]), axis=1)
    _, first = np.unique(np.ascontiguousarray(patterns).view(f"V{patterns.shape[1]}").ravel(), return_index=True)
    return rows[np.sort(first)]


def unnecessary(pairs: WinnerLoserPairs, fixed: FixedRankings) -> tuple[list[int], bool]:
    """The constraints without any one of which the winners still win alone, and whether they do without them all."""
    margins = pairs.margins[_distinct_rows(pairs, np.flatnonzero(pairs.winners != FIXED))]

    def can_go(removed: list[int]) -> bool:
        rows = np.vstack([margins, *_fixed_rows(fixed, removed)])
        rows[:, removed] = 0
        return not demote(WinnerLoserPairs(np.arange(len(rows)), np.arange(len(rows)), rows))[1]

    spare = [constraint for constraint in range(fixed.width) if can_go([constraint])]
    return spare, can_go(spare)


def _fixed_rows(fixed: FixedRankings, removed: list[int]) -> Iterator[Array]:
    """What the fixed rankings say of the other constraints, including what they said by way of those removed."""
    identity = np.eye(fixed.width, dtype=np.int8)
    for higher, lower in np.argwhere(fixed.above).tolist():
        if higher not in removed and lower not in removed:
            yield identity[higher] - identity[lower]
