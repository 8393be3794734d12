"""Drawing from fixed distributions in constant time, by the alias method (Walker 1977; Vose 1991)."""

from typing import NamedTuple

import numpy as np

from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import uniform


class AliasTables(NamedTuple):
    """Table t has entries offsets[t] to offsets[t + 1]. One is picked evenly, then kept or swapped for its alias."""

    offsets: Array
    keep: Array
    alias: Array


def alias_tables(offsets: Array, weights: Array) -> AliasTables:
    """A table for each row of positive weights, which need not sum to 1."""
    tables = AliasTables(np.asarray(offsets, np.int64), np.array(weights, float), np.arange(len(weights)))
    _pair_off.for_work(3 * len(weights))(tables)
    return tables


def alias_table(weights: Array) -> AliasTables:
    """A single table, number 0."""
    offsets = np.array([0, len(weights)])
    if (weights == weights[0]).all():
        return AliasTables(offsets, np.ones(len(weights)), np.arange(len(weights)))
    return alias_tables(offsets, weights)


@inlined
def draw(tables: AliasTables, table: int, stream: Array) -> int:
    """The position of an entry among all the weights."""
    first = tables.offsets[np.uint64(table)]
    spot = uniform(stream) * (tables.offsets[np.uint64(table + 1)] - first)
    entry = first + int(spot)
    alias = tables.alias[np.uint64(entry)]
    # Arithmetic, because a branch here could not be predicted.
    return alias + (entry - alias) * (spot - int(spot) < tables.keep[np.uint64(entry)])


def draw_many(tables: AliasTables, table: int, spots: Array) -> Array:
    """As `draw`, with NumPy, for an array of uniform numbers."""
    first, end = tables.offsets[table : table + 2]
    within, entries = np.modf(spots * (end - first))
    entries = first + entries.astype(np.int64)
    return np.where(within < tables.keep[entries], entries, tables.alias[entries])


@inlined
def position_of(totals: Array, spot: float) -> int:
    """For weights that change too often for a table: the one at `spot`, from 0 to 1, given their running totals."""
    point, low, span = spot * totals[len(totals) - 1], 0, len(totals)
    while span > 1:
        half = span // 2
        low += half * (totals[low + half - 1] <= point)
        span -= half
    return low


@kernel
def _pair_off(tables: AliasTables) -> None:
    """Scale each row to a mean of 1, then top up each entry below 1 from one above it."""
    keep, waiting = tables.keep, np.empty(len(tables.keep), np.int64)
    for table in range(len(tables.offsets) - 1):
        first, end, total = tables.offsets[table], tables.offsets[table + 1], 0.0
        for entry in range(first, end):
            total += keep[entry]
        light, heavy = first, end  # `waiting` holds the light entries from the front and the heavy from the back
        for entry in range(first, end):
            keep[entry] = keep[entry] / total * (end - first)
            if keep[entry] < 1:
                waiting[light], light = entry, light + 1
            else:
                waiting[heavy - 1], heavy = entry, heavy - 1
        while light > first and heavy < end:
            taker, giver = waiting[light - 1], waiting[heavy]
            tables.alias[taker] = giver
            keep[giver] -= 1 - keep[taker]
            if keep[giver] < 1:
                waiting[light - 1], heavy = giver, heavy + 1
            else:
                light -= 1
