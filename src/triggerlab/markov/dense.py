"""The elimination of `blocks`, arranged by halves so that matrix products do nearly all the work."""

import numpy as np

from triggerlab.markov.blocks import LEAST_PIVOT, eliminate, substitute
from triggerlab.markov.subchains import check_stays
from triggerlab.markov.transitions import Transitions
from triggerlab.support.kernels import kernel
from triggerlab.support.progress import Estimate, measuring

_LARGEST_LEAF = 48
_SECONDS_AN_OPERATION = 3e-11  # for the cube of the size; only for the forecast


class Dense:
    """A `Method` that always works, in time that grows as the cube of the subchain's size."""

    def __init__(self, subchain: Transitions) -> None:
        square = subchain.as_dense()
        self._factors = square[:-1, :-1]
        forecast = Estimate(subchain.size**3 * _SECONDS_AN_OPERATION)
        with measuring("Solving the chain", forecast=lambda: forecast):
            _factor(self._factors, square[:-1, -1])
        check_stays(self, subchain.size - 1)

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        solution = vector.copy()
        (_solve_forward if forward else _solve)(self._factors, solution)
        return solution


def _factor(square: np.ndarray, exits: np.ndarray) -> None:
    """Factor the first half, then the chain as it looks when it is watched only in the second. A leaf is inverted."""
    if len(square) <= _LARGEST_LEAF:
        square[:] = _inverse.for_work(len(square) ** 3)(square.flatten(), exits.copy(), LEAST_PIVOT)
        return
    half, first, out, back, second = _quarters(square)
    _factor(first, exits[:half] + out.sum(axis=1))
    landings = np.column_stack([out, exits[:half]])
    _solve(first, landings)
    detours = back @ landings
    second += detours[:, :-1]
    out[:] = landings[:, :-1]
    _factor(second, exits[half:] + detours[:, -1])


def _solve(square: np.ndarray, columns: np.ndarray) -> None:
    if len(square) <= _LARGEST_LEAF:
        columns[:] = square @ columns
        return
    half, first, out, back, second = _quarters(square)
    top, bottom = columns[:half], columns[half:]
    _solve(first, top)
    bottom += back @ top
    _solve(second, bottom)
    top += out @ bottom


def _solve_forward(square: np.ndarray, row: np.ndarray) -> None:
    if len(square) <= _LARGEST_LEAF:
        row[:] = row @ square
        return
    half, first, out, back, second = _quarters(square)
    left, right = row[:half], row[half:]
    right += left @ out
    _solve_forward(second, right)
    left += right @ back
    _solve_forward(first, left)


def _quarters(square: np.ndarray) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    half = len(square) // 2
    return half, square[:half, :half], square[:half, half:], square[half:, :half], square[half:, half:]


@kernel
def _inverse(factors: np.ndarray, exits: np.ndarray, least: float) -> np.ndarray:
    size = len(exits)
    eliminate(factors, 0, size, exits, least)
    columns = np.zeros((size, size))
    for column in range(size):
        columns[column, column] = 1
        substitute(factors, 0, size, columns[column])
    return columns.T
