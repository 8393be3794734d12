"""Gaussian elimination on rows of violations, which tells an exact 0 from a number that is merely small.

Each entry carries the size of the largest term that went into it, and is 0 if it is no more than that term's rounding.
So weights that span many orders of magnitude, as under a deep ranking, are not taken for rounding themselves.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError

ROUNDING = 1e-10
_ROWS_A_BLOCK = 512
_LARGEST = 1e280


class Basis(NamedTuple):
    """Directions in which to change the weights. Each changes its own pivot row by 1, and no other pivot row.

    A direction with no pivot changes no row at all.
    """

    directions: Array  # constraints x directions
    sizes: Array  # of the terms in each entry
    pivots: Array  # each direction's row, or -1

    def only(self, chosen: Mask) -> "Basis":
        return Basis(self.directions[:, chosen], self.sizes[:, chosen], self.pivots[chosen])

    @property
    def flat(self) -> Mask:
        return self.pivots < 0

    def changes(self, rows: Array, rounding: float = ROUNDING) -> Array:
        """Rows x directions. A block at a time is quicker, since it stays in the processor's cache."""
        changes = rows @ self.directions
        for sums, block in zip(in_blocks(changes), in_blocks(rows)):
            sums *= np.abs(sums) > rounding * (np.abs(block) @ self.sizes)
        return changes


def without_rounding(sums: Array, sizes: Array, rounding: float = ROUNDING) -> Array:
    return np.where(np.abs(sums) > rounding * sizes, sums, 0.0)


def check_range(sizes: Array) -> None:
    if sizes.max(initial=0) > _LARGEST:
        raise TooLargeError("These weights would differ by more than floating point can hold. Use `rank` instead.")


def in_blocks(rows: Array) -> list[Array]:
    return [rows[start : start + _ROWS_A_BLOCK] for start in range(0, len(rows), _ROWS_A_BLOCK)]


def basis_of(
    rows: Array,
    blocks: Iterable[Array],
    *,
    used: Mask | None = None,
    importance: Array | None = None,
    rounding: float = ROUNDING,
) -> Basis:
    """Pivots come from each block of row numbers in turn; within one, by their size times their row's `importance`."""
    directions = np.eye(rows.shape[1])[:, slice(None) if used is None else used]
    basis = Basis(directions, directions, np.full(directions.shape[1], -1))
    for block in blocks:
        if not basis.flat.any():
            break
        new = block[basis.only(basis.flat).changes(rows[block], rounding).any(axis=1)]
        if len(new):
            basis = _extended(
                basis, rows[new], new, np.ones(len(new)) if importance is None else importance[new], rounding
            )
    return basis


def _extended(basis: Basis, rows: Array, numbers: Array, importance: Array, rounding: float) -> Basis:
    """A direction is held as what it does to the rows and then to the weights, so that one operation serves both."""
    count, pivots = len(rows), basis.pivots.copy()
    entries = np.hstack([basis.changes(rows, rounding).T, basis.directions.T])
    sizes = np.hstack([(np.abs(rows) @ basis.sizes).T, basis.sizes.T]) * (entries != 0)
    while len(flat := np.flatnonzero(pivots < 0)):
        merits = np.abs(entries[flat, :count]) * importance
        place, row = divmod(int(merits.argmax()), count)
        if not merits[place, row]:
            break
        direction = flat[place]
        pivots[direction] = numbers[row]
        sizes[direction] /= abs(entries[direction, row])
        entries[direction] /= entries[direction, row]
        check_range(sizes[direction])
        others = np.flatnonzero((entries[:, row] != 0) & (np.arange(len(pivots)) != direction))
        taken = entries[others, row, None] * entries[direction]
        terms = np.maximum(sizes[others], np.abs(taken))
        entries[others] = rest = without_rounding(entries[others] - taken, terms, rounding)
        sizes[others] = terms * (rest != 0)
        check_range(terms)
    return Basis(entries[:, count:].T, sizes[:, count:].T, pivots)


def echelon(rows: Array, chosen: Array | None = None, rounding: float = ROUNDING) -> Array:
    """The reduced row echelon form of the rows, or of those `chosen`, without its rows of zeros."""
    basis = basis_of(rows, in_blocks(np.arange(len(rows)) if chosen is None else chosen), rounding=rounding)
    if not basis.flat.any():
        return np.eye(rows.shape[1])
    columns = rows[basis.pivots[~basis.flat]].T
    by_column = basis_of(columns, np.arange(len(columns))[:, None], rounding=rounding)
    by_column = by_column.only(~by_column.flat)
    return by_column.changes(columns, rounding).T[np.argsort(by_column.pivots)]
