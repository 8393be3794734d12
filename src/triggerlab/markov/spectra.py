"""The eigenvalue routines that decay rates rest on, and how closely a rate must be known."""

from collections.abc import Callable

import numpy as np

from triggerlab.markov.transitions import Transitions
from triggerlab.support.errors import TooLargeError

ALWAYS_DENSE = 256
LARGEST_DENSE = 3100
_MOST_BANDED_WORK = 2e10  # the square of the size, times the bands beyond the first
_RESTARTS = 30


class NoDecayRateError(TooLargeError):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"The decay rate cannot be found reliably: {self.reason}. Look at the convergence curve instead."


def allowed_error(rate: float) -> float:
    """A rate near 1 needs the first digits of its distance from 1."""
    return float(np.clip(1e-4 * (1 - rate), 1e-12, 1e-7))


def symmetric_modulus(symmetric: Transitions, stay: np.ndarray, skipped: int) -> float | None:
    """The largest modulus after `skipped` of modulus 1, or None if the matrix is neither small nor narrow.

    Rounding moves a symmetric matrix's eigenvalues no more than it moves the entries, so they need no check.
    """
    size = symmetric.size
    if size <= ALWAYS_DENSE:
        eigenvalues = np.linalg.eigvalsh(symmetric.as_dense() + np.diag(stay))
        return modulus_after(eigenvalues, skipped)
    from scipy import linalg
    from scipy.sparse import csgraph

    order = csgraph.reverse_cuthill_mckee(symmetric.as_sparse(), symmetric_mode=True)
    places = np.argsort(order)
    rows, columns = places[symmetric.sources()], places[symmetric.destinations]
    below = rows > columns
    width = int((rows - columns).max())
    if width > 2 * np.sqrt(size) or size**2 * (width - 1) > _MOST_BANDED_WORK:
        return None
    bands = np.zeros((width + 1, size))
    bands[0] = stay[order]
    bands[(rows - columns)[below], columns[below]] = symmetric.chances[below]
    ends = [(0, 1), (size - 2, size - 1)]
    outermost = [linalg.eigvals_banded(bands, lower=True, select="i", select_range=end) for end in ends]
    return modulus_after(np.concatenate(outermost), skipped)


def modulus_after(eigenvalues: np.ndarray, skipped: int) -> float:
    """The largest modulus but for that many."""
    moduli = np.sort(abs(eigenvalues))
    return float(moduli[: len(moduli) - skipped].max(initial=0))


def largest_eigenpairs(
    operator: Callable[[np.ndarray], np.ndarray], size: int, count: int, seed: int = 0
) -> tuple[np.ndarray, np.ndarray] | None:
    """The eigenvalues of largest modulus and their vectors, unchecked, or None if Arnoldi's method fails."""
    from scipy.sparse import linalg

    matrix = linalg.LinearOperator((size, size), operator, dtype=float)
    first = np.random.default_rng(seed).random(size)
    try:
        return linalg.eigs(matrix, count, v0=first, tol=1e-11, maxiter=_RESTARTS)
    except linalg.ArpackError:
        return None
