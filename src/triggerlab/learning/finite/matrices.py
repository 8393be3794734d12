"""Sparse square matrices of floats or of fractions, from which chains over several hypotheses are composed."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array, Number, is_exact, numbers, offsets_of, rows_of, spans

# What is left of 1 is rounding if it is below this: no real chance of proposing nothing is so small.
_ROUNDING = 1e-12


class SparseMatrix(NamedTuple):
    """Entry k goes from `source[k]` to `to[k]` with `chance[k]`. Entries for the same pair add up."""

    size: int
    source: Array
    to: Array
    chance: Array

    @classmethod
    def diagonal(cls, chances: Array) -> "SparseMatrix":
        return cls(len(chances), np.arange(len(chances)), np.arange(len(chances)), chances)

    @classmethod
    def identity(cls, size: int, exact: bool) -> "SparseMatrix":
        return cls.diagonal(numbers(np.ones(size), exact))

    def times(self, factor: Array | Number) -> "SparseMatrix":
        """Scaled by one factor, or one for each entry, without the entries that this makes 0."""
        chance = self.chance * factor
        kept = chance > 0
        return SparseMatrix(self.size, self.source[kept], self.to[kept], chance[kept])

    def remainder(self) -> "SparseMatrix":
        """The chance of staying put: whatever the entries leave of 1."""
        left = numbers(np.ones(self.size), is_exact(self.chance))
        np.subtract.at(left, self.source, self.chance)
        return SparseMatrix.diagonal(left).times(left > _ROUNDING)

    def kronecker(self, other: "SparseMatrix") -> "SparseMatrix":
        """Both at once and independently, on pairs of states: the Kronecker product."""
        return SparseMatrix(
            self.size * other.size,
            np.add.outer(self.source.astype(np.int64) * other.size, other.source).ravel(),
            np.add.outer(self.to.astype(np.int64) * other.size, other.to).ravel(),
            np.multiply.outer(self.chance, other.chance).ravel(),
        )

    def then(self, later: "SparseMatrix") -> "SparseMatrix":
        """One after the other: the matrix product. `later` must come from `sum_of`."""
        second, gathered = spans(offsets_of(np.bincount(later.source, minlength=self.size)), self.to)
        first = rows_of(gathered)
        return SparseMatrix(self.size, self.source[first], later.to[second], self.chance[first] * later.chance[second])

    def chain(self) -> MarkovChain:
        order = np.argsort(self.source, kind="stable")
        offsets = offsets_of(np.bincount(self.source, minlength=self.size))
        return MarkovChain.from_moves(offsets, self.to[order].astype(np.int32), self.chance[order])


def sum_of(parts: Iterable[SparseMatrix]) -> SparseMatrix:
    """Their sum, with one entry for each pair, in order."""
    sizes, sources, tos, chances = zip(*parts)
    pairs, which = np.unique(
        np.concatenate(sources).astype(np.int64) * sizes[0] + np.concatenate(tos), return_inverse=True
    )
    chance = np.concatenate(chances)
    totals = np.zeros(len(pairs), chance.dtype)
    np.add.at(totals, which, chance)
    return SparseMatrix(sizes[0], pairs // sizes[0], pairs % sizes[0], totals)


def tuples_of(count: int, length: int) -> Array:
    """Every tuple of numbers below `count`, in the order that `kronecker` gives them."""
    return np.arange(count**length)[:, None] // count ** np.arange(length)[::-1] % count
