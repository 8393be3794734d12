"""Which grammars are neighbours, when settings may be many-valued, suspended or missing."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.support.arrays import Array, offsets_of, rows_of
from triggerlab.support.errors import TooLargeError

MOST_COMPARISONS = 50_000_000
_NONE = -1


class Moves(NamedTuple):
    """Grammar g's moves are entries offsets[g] to offsets[g + 1], sorted by parameter.

    Each goes `to` a neighbour by changing one `parameter`, and is proposed with chance 1 / `odds`.
    """

    offsets: Array
    to: Array
    parameter: Array
    odds: Array


def moves_between(settings: Array, choices: int) -> Moves:
    """The moves that pick one of `choices` parameters uniformly, then a neighbour that differs in it."""
    first, second, parameter = _close_pairs(settings, allow_difference=True)
    differ = parameter != _NONE
    first, second, parameter = first[differ], second[differ], parameter[differ]
    source, to, parameter = np.r_[first, second], np.r_[second, first], np.r_[parameter, parameter]
    size, width = settings.shape
    slot = source.astype(np.int64) * width + parameter
    order = np.argsort(slot * size + to)
    rivals = np.bincount(slot)[slot[order]]
    return Moves(offsets_of(np.bincount(source, minlength=size)), to[order], parameter[order], rivals * choices)


def overlapping_pair(settings: Array) -> tuple[int, int] | None:
    """Two grammars that no parameter tells apart, if there are any."""
    order = np.lexsort(settings.T)
    repeated = np.flatnonzero((settings[order[1:]] == settings[order[:-1]]).all(axis=1))
    if len(repeated):
        return int(order[repeated[0]]), int(order[repeated[0] + 1])
    if not (settings == SUSPENDED).any():
        return None
    first, second, _ = _close_pairs(settings, allow_difference=False)
    return min(((min(a, b), max(a, b)) for a, b in zip(first.tolist(), second.tolist()) if a != b), default=None)


def _close_pairs(settings: Array, *, allow_difference: bool) -> tuple[Array, Array, Array]:
    """Pairs of grammars that differ in at most one parameter, and that parameter.

    Sorted settings form a trie. Pairs of its nodes are refined a level at a time and dropped at their
    second difference, so the work follows the number of neighbours, not the square of the grammars.
    """
    order = np.lexsort(settings.T[::-1]).astype(np.int32)
    opens_node = np.arange(len(order)) == 0
    left, right, changed = np.zeros(1, np.int32), np.zeros(1, np.int32), np.full(1, _NONE, np.int16)
    for parameter, column in enumerate(settings[order].T):
        opens_child = opens_node | (column != np.roll(column, 1))
        value = column[opens_child]
        first_child = np.flatnonzero(opens_node[opens_child]).astype(np.int32)
        children = np.diff(first_child, append=np.int32(len(value)))
        offsets = offsets_of(children[left].astype(np.int64) * children[right])
        if offsets[-1] > MOST_COMPARISONS:
            raise TooLargeError(
                f"Finding this space's neighbours takes over {MOST_COMPARISONS:,} comparisons at once. "
                "Use fewer grammars, or fewer values a parameter."
            )
        pair = rows_of(offsets)
        down, across = np.divmod((np.arange(offsets[-1]) - offsets[pair]).astype(np.int32), children[right][pair])
        left, right, changed = first_child[left][pair] + down, first_child[right][pair] + across, changed[pair]
        differs = (value[left] != value[right]) & (value[left] != SUSPENDED) & (value[right] != SUSPENDED)
        keep = (left <= right) & (~differs | (changed == _NONE) & allow_difference)
        left, right, changed = left[keep], right[keep], np.where(differs, np.int16(parameter), changed)[keep]
        opens_node = opens_child
    return order[left], order[right], changed
