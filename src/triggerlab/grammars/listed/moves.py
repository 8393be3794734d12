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
    first, second, parameter = _close_pairs(settings, differing=True)
    size, width = settings.shape
    # Each pair gives a move either way. A move is packed into one number, since numbers sort far faster than rows.
    grammar_bits, parameter_bits = size.bit_length(), width.bit_length()
    packed = np.concatenate([first, second], dtype=np.int64)
    packed <<= parameter_bits
    packed |= np.tile(parameter, 2)
    packed <<= grammar_bits
    packed |= np.concatenate([second, first])
    packed.sort()
    to = _take_bits(packed, grammar_bits, np.int32)
    odds = (np.bincount(packed) * choices)[packed]
    parameter = _take_bits(packed, parameter_bits, np.int16)
    return Moves(packed.searchsorted(np.arange(size + 1)), to, parameter, odds)


def _take_bits(packed: Array, count: int, kind: type) -> Array:
    """The lowest bits of each number, which is left without them."""
    taken: Array = packed.astype(kind)
    taken &= (1 << count) - 1
    packed >>= count
    return taken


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
    first, second, _ = _close_pairs(settings, differing=False)
    pairs = [(min(a, b), max(a, b)) for a, b in zip(first.tolist(), second.tolist())]
    return min(pairs, default=None)


def _close_pairs(settings: Array, *, differing: bool) -> tuple[Array, Array, Array]:
    """Pairs of grammars that differ in one parameter, and that parameter; or else those that differ in none.

    Sorted settings form a trie. Pairs of its nodes are refined a level at a time and dropped at their second
    difference, so the work follows the number of neighbours, not the square of the grammars. Two nodes of one shape
    need no more refining: their grammars pair off in order.
    """
    order = np.lexsort(settings.T[::-1]).astype(np.int32)
    rows = settings[order]
    forks = np.r_[_NONE, (rows[1:] != rows[:-1]).argmax(axis=1)]  # where each row first differs from the one before
    left, right = np.zeros(1, np.int32), np.zeros(1, np.int32)
    changed = np.full(1, _NONE, np.int16)
    found, count = [], 0
    for parameter, shapes in enumerate(_shapes_by_level(rows, forks)):
        level = _Level(rows, forks, parameter)
        may_differ = (changed == _NONE) & differing
        pair, left, right = level.pairs_of_children(left, right, may_differ)
        left_value, right_value = level.values[left], level.values[right]
        differs = (left_value != right_value) & (left_value != SUSPENDED) & (right_value != SUSPENDED)
        keep = (left <= right) & (~differs | may_differ[pair])
        changed = np.where(differs, np.int16(parameter), changed[pair])

        done = keep & (left < right) & (shapes[left] == shapes[right]) & ((changed != _NONE) == differing)
        starts, other_starts = level.starts[left[done]], level.starts[right[done]]
        which, row = _ranges(starts, level.starts[left[done] + 1] - starts)
        found.append((order[row], order[row + (other_starts - starts)[which]], changed[done][which]))
        count += len(row)
        _check_pairs(count)
        keep &= ~done
        left, right, changed = left[keep], right[keep], changed[keep]
    first, second, parameters = map(np.concatenate, zip(*found))
    return first, second, parameters


def _shapes_by_level(rows: Array, forks: Array) -> list[Array]:
    """For the nodes of each level, numbers that are equal only where the same settings follow."""
    shapes = [np.zeros(len(rows), np.int32)]
    for parameter in range(rows.shape[1] - 1, 0, -1):
        shapes.append(_Level(rows, forks, parameter).shapes_of_parents(shapes[-1]))
    return shapes[::-1]


class _Level:
    """The trie's nodes for one parameter, sorted by parent and then by value, so that a suspended one is first."""

    def __init__(self, rows: Array, forks: Array, parameter: int) -> None:
        starts = np.flatnonzero(forks <= parameter)
        self.starts = np.append(starts, len(rows)).astype(np.int32)  # node k has rows starts[k] to starts[k + 1]
        self.values = rows[starts, parameter]
        self._is_first = forks[starts] < parameter
        self._first = np.flatnonzero(self._is_first).astype(np.int32)
        self._counts = np.diff(self._first, append=np.int32(len(starts)))
        self._stride = np.int64(self.values.max()) + 2

    def shapes_of_parents(self, shapes: Array) -> Array:
        """From their children's values and shapes, which are taken in one at a time."""
        children = shapes * self._stride + self.values + 1
        parents, span = children[self._first], children.max() + 1
        longer, unused = np.arange(len(parents)), span
        for place in range(1, self._counts.max()):
            longer = longer[self._counts[longer] > place]
            both = parents[longer] * span + children[self._first[longer] + place]
            parents[longer] = unused + np.unique(both, return_inverse=True)[1]
            unused += len(longer)
        # A suspended child fits its siblings too, so its parent is like no other.
        mixed = np.flatnonzero((self._counts > 1) & (self.values[self._first] == SUSPENDED))
        parents[mixed] = unused + mixed
        return np.unique(parents, return_inverse=True)[1].astype(np.int32)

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
        keys = (np.cumsum(self._is_first) - 1) * self._stride + self.values
        found = keys.searchsorted(wanted).clip(max=len(keys) - 1).astype(np.int32)
        same = np.flatnonzero(~takes_all & (keys[found] == wanted))
        rows = np.concatenate([row, same])
        return pair[rows], child[rows], np.concatenate([partner, found[same]])


def _ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """The numbers of some ranges, end to end, and for each number which range it is in."""
    offsets = offsets_of(lengths.astype(np.int64))
    _check_pairs(offsets[-1])
    which = rows_of(offsets)
    return which, np.arange(offsets[-1], dtype=np.int32) + (starts - offsets[:-1]).astype(np.int32)[which]


def _check_pairs(count: int) -> None:
    if count > MOST_NEIGHBOURS:
        raise TooLargeError(
            f"This space has too many pairs of neighbouring grammars: the limit is about {MOST_NEIGHBOURS:,}. "
            "Use fewer grammars, or fewer values a parameter."
        )
