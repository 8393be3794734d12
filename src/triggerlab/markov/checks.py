"""Turn what a caller passes into arrays that the kernels can trust."""

from numbers import Integral, Rational
from typing import Any

import numpy as np
from scipy import sparse

from triggerlab.markov.numbers import converted
from triggerlab.markov.transitions import Transitions, tidy
from triggerlab.support.arrays import is_exact, offsets_of
from triggerlab.support.errors import TriggerlabError

_SUM_TOLERANCE = 1e-9
_SINGLE_PRECISION_TOLERANCE = 1e-5


def checked_transitions(matrix: Any) -> Transitions:
    """A transition matrix's entries off the diagonal."""
    given = matrix if sparse.issparse(matrix) else _numbers(matrix, "A transition matrix")
    if given.ndim != 2 or given.shape[0] != given.shape[1] or not given.shape[0]:
        raise TriggerlabError(f"A transition matrix must be square and not empty, but its shape is {given.shape}.")
    offsets, destinations, chances = _rows(given)
    tolerance = _SINGLE_PRECISION_TOLERANCE if chances.dtype == np.float32 else _SUM_TOLERANCE
    if not is_exact(chances):
        chances = np.ascontiguousarray(_numbers(chances, "A transition matrix"), float)
    if len(chances) and not chances.min() >= 0:
        entry = np.argmin(chances >= 0)
        row = np.searchsorted(offsets, entry, side="right") - 1
        raise TriggerlabError(
            f"Row {row}, column {destinations[entry]} of the transition matrix is {chances[entry]}. "
            "Every entry must be a probability, from 0 to 1."
        )
    sums = Transitions(offsets, destinations, chances).leaving()
    wrong = np.flatnonzero(abs(sums - 1) > (0 if is_exact(chances) else tolerance))
    if len(wrong):
        raise TriggerlabError(
            f"Row {wrong[0]} of the transition matrix sums to {sums[wrong[0]]}. "
            "Each row holds the chances of going from one state, and must sum to 1."
        )
    return tidy(offsets, destinations, chances)


def checked_mask(mask: Any, size: int) -> np.ndarray:
    flags = np.asarray(mask)
    if flags.shape != (size,) or flags.dtype != bool:
        raise TriggerlabError(
            f"A set of states must be a Boolean mask with one entry for each of the {size:,} states, "
            f"but this has shape {flags.shape} and type {flags.dtype}."
        )
    return flags


def checked_values(values: Any, transitions: Transitions, what: str = "The values") -> np.ndarray:
    """A new array of one finite number a state, in the chain's kind of number."""
    given = _numbers(values, what)
    if given.shape != (transitions.size,) or not (is_exact(given) or np.isfinite(given).all()):
        raise TriggerlabError(f"{what} must be one finite number for each of the {transitions.size:,} states.")
    return converted(given, transitions.chances)


def checked_start(start: Any, transitions: Transitions) -> np.ndarray:
    shares = checked_values(start, transitions, "A start distribution")
    if shares.min() < 0 or abs(shares.sum() - 1) > _SUM_TOLERANCE:
        raise TriggerlabError(
            "A start distribution must have no negative entry and sum to 1, "
            f"but its least entry is {shares.min()} and its sum is {shares.sum()}."
        )
    return shares


def checked_steps(steps: Any) -> list[int]:
    """Step counts as Python integers, which cannot overflow."""
    counts = list(steps) if np.ndim(steps) == 1 else [steps]
    for count in counts:
        if not (isinstance(count, Integral) or (isinstance(count, float) and count.is_integer())) or count < 0:
            raise TriggerlabError(f"A number of steps must be a whole number, 0 or more, not {count}.")
    if counts != sorted(counts):
        raise TriggerlabError("The numbers of steps must be in increasing order.")
    return [int(count) for count in counts]


def _numbers(given: Any, what: str) -> np.ndarray:
    """An array of real numbers; of fractions if it holds nothing but fractions and integers."""
    try:
        array = np.asarray(given)
        if is_exact(array):
            exact = all(issubclass(kind, Rational) for kind in set(map(type, array.flat)))
            return array if exact else array.astype(float)
        if array.dtype.kind in "biuf":
            return array
    except (TypeError, ValueError):
        pass
    raise TriggerlabError(f"{what} must hold only real numbers, in rows of equal length.")


def _rows(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not sparse.issparse(matrix):
        filled = matrix.astype(bool)
        columns = np.broadcast_to(np.arange(len(matrix), dtype=np.int32), matrix.shape)
        return offsets_of(filled.sum(axis=1)), columns[filled], matrix[filled]
    rows = sparse.csr_array(matrix)
    try:
        rows.check_format(full_check=True)  # kernels do not check their indices
    except ValueError as error:
        raise TriggerlabError(f"The sparse transition matrix is damaged: {error}.") from error
    return rows.indptr.astype(np.int64), np.ascontiguousarray(rows.indices, np.int32), rows.data
