"""Harmonic Grammar's linear programme: the least sum of weights, with each at least 1 and row . w >= 1 for each row.

It is solved by the dual simplex method. A vertex is where as many rows hold exactly as there are weights. It stays a
good start when rows are added, so a search that adds a tableau at a time takes only a few pivots for each.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.kernels import helper, kernel

FEASIBLE, UNSURE = -1, -2  # otherwise the outcome is the row that cannot be met

_TOLERANCE = 1e-9
_LARGEST_WEIGHT = 2.0**53  # beyond it, a margin of 1 is lost in rounding
_PIVOTS_BEFORE_BLAND = 50  # for each weight. Bland's rule is slower, but cannot go round in a circle
_MOST_PIVOTS = 1_000  # for each weight


class Vertex(NamedTuple):
    basis: Array  # the rows that hold exactly. The first rows of a programme are those of the identity: w >= 1
    inverse: Array  # row j is how the weights move if basis row j alone is relaxed by 1

    @property
    def weights(self) -> Array:
        return self.inverse.sum(axis=0)


def first_vertex(width: int) -> Vertex:
    """Every weight is 1."""
    return Vertex(np.arange(width), np.eye(width))


def solved(rows: Array, start: Vertex) -> tuple[Vertex, int]:
    """The optimal vertex and FEASIBLE, or the last vertex and a row that conflicts with its basis."""
    basis, inverse = start.basis.copy(), start.inverse.copy()
    outcome = _solve.for_work(rows.size * rows.shape[1])(rows, basis, inverse)
    if outcome == UNSURE:
        raise too_delicate()
    return Vertex(basis, inverse), outcome


def conflict_at(rows: Array, vertex: Vertex, unmet: int) -> list[int]:
    """Rows that no weights meet together, none of them spare: the unmet row, and those that hold it down."""
    shares = vertex.inverse @ rows[unmet]
    return [unmet, *(row for row, share in zip(vertex.basis.tolist(), shares) if share < -_TOLERANCE)]


def too_delicate() -> TriggerlabError:
    return TriggerlabError(
        "These weights would differ too much in size to be found reliably. Scale each constraint's violations to "
        "under 1,000; or, for a very deep ranking, use `rank`."
    )


@kernel
def _solve(rows: Array, basis: Array, inverse: Array) -> int:
    return pivot_to_optimum(rows, basis, inverse)


@helper
def pivot_to_optimum(rows: Array, basis: Array, inverse: Array) -> int:
    width = len(basis)
    for pivots in range(_MOST_PIVOTS * width):
        weights = inverse.sum(axis=0)
        if weights.max() > _LARGEST_WEIGHT:
            return UNSURE
        entering = _unmet_row(rows, weights, pivots > _PIVOTS_BEFORE_BLAND * width)
        if entering < 0:
            return FEASIBLE
        shares = (inverse * rows[entering]).sum(axis=1)  # the entering row, as a sum of the basis rows
        leaving = _leaving_place(basis, inverse, shares)
        if leaving < 0:
            return entering if _proves_conflict(rows, basis, shares, entering) else UNSURE
        pivot_row = inverse[leaving] / shares[leaving]
        for place in range(width):
            for weight in range(width):
                inverse[place, weight] -= shares[place] * pivot_row[weight]
        inverse[leaving], basis[leaving] = pivot_row, entering
    return UNSURE


@helper
def _unmet_row(rows: Array, weights: Array, first: bool) -> int:
    """The row that falls furthest short of 1, or the `first` that does; -1 if none does."""
    worst, least = -1, 1 - 1e-7
    for row in range(len(rows)):
        margin = 0.0
        for weight in range(len(weights)):
            margin += rows[row, weight] * weights[weight]
        if margin < least:
            worst, least = row, margin
            if first:
                break
    return worst


@helper
def _leaving_place(basis: Array, inverse: Array, shares: Array) -> int:
    """The basis row whose relaxing meets the entering row at the least cost; -1 if none helps."""
    leaving, cheapest = -1, np.inf
    for place in range(len(basis)):
        if shares[place] > _TOLERANCE:
            cost = inverse[place].sum() / shares[place]
            if cost < cheapest - _TOLERANCE or (cost < cheapest + _TOLERANCE and basis[place] < basis[leaving]):
                leaving, cheapest = place, cost
    return leaving


@helper
def _proves_conflict(rows: Array, basis: Array, shares: Array, entering: int) -> bool:
    """Whether the entering row and positive multiples of basis rows really sum to nothing, despite rounding."""
    for weight in range(len(basis)):
        total, size = rows[entering, weight], abs(rows[entering, weight])
        for place in range(len(basis)):
            if shares[place] < 0:
                term = -shares[place] * rows[basis[place], weight]
                total, size = total + term, size + abs(term)
        if total > 1e-8 * size + 1e-11:
            return False
    return True
