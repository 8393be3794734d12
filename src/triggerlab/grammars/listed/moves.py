"""Which grammars are neighbours, when settings may be many-valued, suspended or missing."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.support.arrays import Array, offsets_of, rows_of
from triggerlab.support.errors import TooLargeError

MOST_NEIGHBOURS = 50_000_000
_NONE = -1
_FEW_VALUES = 3  # with so few, comparing them all is quicker than looking one up


class Moves(NamedTuple):
    """Grammar g's moves are entries offsets[g] to offsets[g + 1], sorted by parameter.

    Each goes `to` a neighbour by changing one `parameter`, and is proposed with chance 1 / `odds`.
    """

    offsets: Array
    to: Array
    parameter: Array
    odds: Array

    def entries_of(self, grammar: int) -> slice:
        return slice(*self.offsets[grammar : grammar + 2])

    def ends_from(self, grammar: int) -> Array:
        return self.to[self.entries_of(grammar)]


def moves_between(settings: Array, choices: int) -> Moves:
    """The moves that pick one of `choices` parameters uniformly, then a neighbour that differs in it."""
    first, second, parameter = _close_pairs(settings, allow_difference=True)
    differ = parameter != _NONE
    first, second, parameter = first[differ], second[differ], parameter[differ]
    source, to = np.r_[first, second], np.r_[second, first]  # each pair gives a move either way
    parameter = np.r_[parameter, parameter]
    size, width = settings.shape
    slot = source.astype(np.int64) * width + parameter
    order = np.argsort(slot * size + to)
    rivals = np.bincount(slot)[slot[order]]
    return Moves(offsets_of(np.bincount(source, minlength=size)), to[order], parameter[order], rivals * choices)


def keeping_defaults(moves: Moves, settings: Array, defaults: Mapping[int, int]) -> Moves:
    """Only the moves in which each parameter that comes into play has its default, if it has one."""
    source, kept = rows_of(moves.offsets), np.ones(len(moves.to), bool)
    for parameter, default in defaults.items():
        before, after = settings[:, parameter][source], settings[:, parameter][moves.to]
        kept &= (before != SUSPENDED) | (after == SUSPENDED) | (after == default)
    slot = source.astype(np.int64) * settings.shape[1] + moves.parameter
    choices = moves.odds[kept] // np.bincount(slot)[slot[kept]]
    rivals = np.bincount(slot[kept])[slot[kept]]
    offsets = offsets_of(np.bincount(source[kept], minlength=len(settings)))
    return Moves(offsets, moves.to[kept], moves.parameter[kept], rivals * choices)


def overlapping_pair(settings: Array) -> tuple[int, int] | None:
    """Two grammars that no parameter tells apart, if there are any."""
    order = np.lexsort(settings.T)
    repeated = np.flatnonzero((settings[order[1:]] == settings[order[:-1]]).all(axis=1))
    if len(repeated):
        return int(order[repeated[0]]), int(order[repeated[0] + 1])
    if not (settings == SUSPENDED).any():
        return None
    first, second, _ = _close_pairs(settings, allow_difference=False)
    pairs = [(min(a, b), max(a, b)) for a, b in zip(first.tolist(), second.tolist()) if a != b]
    return min(pairs, default=None)


def _close_pairs(settings: Array, *, allow_difference: bool) -> tuple[Array, Array, Array]:
    """Pairs of grammars that differ in at most one parameter, and that parameter.

    Sorted settings form a trie. Pairs of its nodes are refined a level at a time and dropped at their
    second difference, so the work follows the number of neighbours, not the square of the grammars.
    """
    order = np.lexsort(settings.T[::-1]).astype(np.int32)
    opens_node = np.arange(len(order)) == 0
    left, right = np.zeros(1, np.int32), np.zeros(1, np.int32)
    changed = np.full(1, _NONE, np.int16)
    for parameter, column in enumerate(settings[order].T):
        opens_child = opens_node | (column != np.roll(column, 1))
        level = _Level(column[opens_child], opens_node[opens_child])
        may_differ = (changed == _NONE) & allow_difference
        pair, left, right = level.pairs_of_children(left, right, may_differ)
        left_value, right_value = level.values[left], level.values[right]
        differs = (left_value != right_value) & (left_value != SUSPENDED) & (right_value != SUSPENDED)
        keep = (left <= right) & (~differs | may_differ[pair])
        changed = np.where(differs, np.int16(parameter), changed[pair])
        left, right, changed = left[keep], right[keep], changed[keep]
        opens_node = opens_child
    return order[left], order[right], changed


class _Level:
    """The children of some nodes of the trie, sorted by parent and then by value, so that a suspended one is first."""

    def __init__(self, values: Array, is_first: Array) -> None:
        self.values = values
        self._first = np.flatnonzero(is_first).astype(np.int32)
        self._counts = np.diff(self._first, append=np.int32(len(values)))
        self._stride = np.int64(values.max()) + 2
        self._keys = (np.cumsum(is_first) - 1) * self._stride + values

    def pairs_of_children(self, left: Array, right: Array, may_differ: Array) -> tuple[Array, Array, Array]:
        """Each pair's number, with a child of either node. Those that cannot be neighbours may be left out."""
        if self._counts.max() <= _FEW_VALUES:
            widths = self._counts[right]
            pair, place = _ranges(np.zeros_like(left), self._counts[left] * widths)
            down, across = np.divmod(place, widths[pair])
            return pair, self._first[left][pair] + down, self._first[right][pair] + across

        pair, child = _ranges(self._first[left], self._counts[left])
        other = right[pair]
        takes_all = may_differ[pair] | (self.values[child] == SUSPENDED)
        # The others take only the suspended child, and the one with the same value.
        first = self._first[other]
        counts = np.where(takes_all, self._counts[other], self.values[first] == SUSPENDED)
        row, partner = _ranges(first, counts)
        wanted = other * self._stride + self.values[child]
        found = self._keys.searchsorted(wanted).clip(max=len(self._keys) - 1).astype(np.int32)
        same = np.flatnonzero(~takes_all & (self._keys[found] == wanted))
        rows = np.concatenate([row, same])
        return pair[rows], child[rows], np.concatenate([partner, found[same]])


def _ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """The numbers of some ranges, end to end, and for each number which range it is in."""
    offsets = offsets_of(lengths.astype(np.int64))
    if offsets[-1] > MOST_NEIGHBOURS:
        raise TooLargeError(
            f"This space has too many pairs of neighbouring grammars: the limit is about {MOST_NEIGHBOURS:,}. "
            "Use fewer grammars, or fewer values a parameter."
        )
    which = rows_of(offsets)
    return which, np.arange(offsets[-1], dtype=np.int32) + (starts - offsets[:-1]).astype(np.int32)[which]
