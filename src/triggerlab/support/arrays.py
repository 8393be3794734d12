"""Small array tools that serve floats and fractions alike."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from triggerlab.support.kernels import inlined

Item = TypeVar("Item")
Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Number: TypeAlias = Any  # a float, or a Fraction in an exact analysis

_TIED = 1e-9


def is_exact(values: Array) -> bool:
    """Whether an array holds fractions."""
    return values.dtype == object


def number(value: float, exact: bool) -> Number:
    """A typed value, as the fraction that was meant if `exact`: 0.1 is 1/10, and 1 / 3 is 1/3."""
    if not exact:
        return float(value)
    simple = Fraction(value).limit_denominator(10**6)
    return simple if float(simple) == value else Fraction(repr(float(value)))


def numbers(values: Array, exact: bool) -> Array:
    if not exact:
        return np.asarray(values, float)
    distinct, which = np.unique(np.asarray(values, float), return_inverse=True)
    return np.array([number(value, exact) for value in distinct.tolist()], object)[which].reshape(np.shape(values))


def shares(weights: Array, exact: bool = False) -> Array:
    """Weights scaled to sum to 1. A mask gives the uniform distribution on it."""
    scaled = numbers(weights, exact)
    return scaled / scaled.sum()


def first_least(values: Array | Sequence[Number]) -> int:
    """As `argmin`, but floats that differ only by rounding are tied, since rounding differs between machines."""
    values = np.asarray(values)
    tied = values == values.min() if is_exact(values) else np.isclose(values, values.min(), rtol=_TIED, atol=0)
    return int(tied.argmax())


def first_greatest(values: Array | Sequence[Number]) -> int:
    return first_least(-np.asarray(values))


def rising_order(values: Array) -> Array:
    """As a stable `argsort`, with the ties of `first_least`."""
    order = np.argsort(values, kind="stable")
    if is_exact(values):
        return order
    steps_up = ~np.isclose(values[order], np.roll(values[order], 1), rtol=_TIED, atol=0)
    return order[np.lexsort((order, steps_up.cumsum()))]


def offsets_of(counts: Array) -> Array:
    """Where each row starts in a flat array whose rows have these lengths, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def rows_of(offsets: Array) -> Array:
    """The row of each entry of a flat array."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def spans(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """Where these rows' entries stand in a flat array, and their offsets once they are gathered."""
    lengths = offsets[rows + 1] - offsets[rows]
    gathered = offsets_of(lengths)
    return np.arange(gathered[-1]) + np.repeat(offsets[rows] - gathered[:-1], lengths), gathered


def evenly_spaced(items: Sequence[Item], count: int) -> list[Item]:
    """So many of the items, from the first to the last."""
    return [items[position] for position in np.linspace(0, len(items) - 1, count).astype(int).tolist()]


def first_equal(offsets: Array, entries: Array) -> Array:
    """For each row of a flat array, the first row with the same entries."""
    first: dict[bytes, int] = {}
    rows = enumerate(pairwise(offsets.tolist()))
    return np.array([first.setdefault(entries[start:stop].tobytes(), row) for row, (start, stop) in rows])


def first_equal_rows(matrix: Array) -> Array:
    """As `first_equal`, and several times quicker, for rows of one length."""
    first: dict[bytes, int] = {}
    rows = np.ascontiguousarray(matrix).view(f"V{matrix.shape[1] * matrix.itemsize}").ravel().tolist()
    return np.fromiter(map(first.setdefault, rows, range(len(rows))), np.int64)


@inlined
def count_bits(word: Any) -> Any:
    """The set bits of a uint64. LLVM turns this into one instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@inlined
def lowest_bit(word: Any) -> Any:
    """The position of the lowest set bit of a uint64."""
    return count_bits(~word & (word - np.uint64(1)))


@inlined
def has_bit(words: Array, position: int) -> bool:
    """Whether a bitset of uint64 words has this member."""
    return bool(words[np.uint64(position >> 6)] >> np.uint64(position & 63) & np.uint64(1))
