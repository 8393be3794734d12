"""Follow a large chain for a long stretch in a few dozen dimensions, with a bound on the error.

By step m the fast modes have died. What is left lies close to the Krylov space of R = (I + h (I - P))^-1, where the
horizon h is near m, and applying R is one solve with a chain that leaks 1 / h a step (shift-and-invert).
Arnoldi's relation R V = V H + v e' makes the step B = I - (H^-1 - I) / h in that space. Its error at step t is
(I / h + I - P) v w(t), with w(t) = e' H^-1 B^t c. Since P never increases the norm, summing by parts bounds the whole
error by |v| (sum |w| / h + total variation of w + the two end values of |w|). The sums are bounded over
every step, a doubling interval at a time, by the Cauchy-Schwarz inequality.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.subchains import MethodFailedError, with_killing
from triggerlab.markov.transitions import Transitions

STRETCH = 64  # a propagator from step m ends at step 64 m
_MOST_DIMENSIONS = 120
_MOST_ENTRIES = 2e7  # in the basis
_TOLERANCE = 1e-10


class Propagator(NamedTuple):
    begun: int
    end: int
    basis: np.ndarray  # a vector a row; the first is the vector at step `begun`, and all have its length
    changes: list[np.ndarray]  # B^(2^k) - I, which keeps the digits that B would round away

    def at(self, steps: int) -> np.ndarray:
        ahead = steps - self.begun
        point = np.eye(len(self.basis))[0]
        for bit in range(ahead.bit_length()):
            if ahead >> bit & 1:
                point = point + self.changes[bit] @ point
        return point @ self.basis


def propagator(
    transitions: Transitions, vector: np.ndarray, begun: int, *, norm: Callable[[np.ndarray], float], forward: bool
) -> Propagator:
    """From the vector at step `begun`. It fails if too many modes are alive, as round a long cycle."""
    if transitions.size * _MOST_DIMENSIONS > _MOST_ENTRIES:
        raise MethodFailedError
    horizon = float(begun)
    end = STRETCH * begun
    length = np.linalg.norm(vector)
    resolvent = SubchainSolver(with_killing(transitions, np.full(transitions.size, 1 / horizon)))
    basis = np.zeros((_MOST_DIMENSIONS + 1, transitions.size))
    hessenberg = np.zeros((_MOST_DIMENSIONS + 1, _MOST_DIMENSIONS))
    basis[0] = vector / length
    for size in range(1, _MOST_DIMENSIONS + 1):
        new = resolvent.solve(basis[size - 1], forward=forward) / horizon
        for _ in range(2):  # the second pass removes what rounding left
            overlaps = basis[:size] @ new
            new -= overlaps @ basis[:size]
            hessenberg[:size, size - 1] += overlaps
        remainder = np.linalg.norm(new)
        hessenberg[size, size - 1] = remainder
        if size % 4 == 0 or remainder < 1e-12:
            inverse = np.linalg.inv(hessenberg[:size, :size])
            with np.errstate(all="ignore"):  # too small a space can be unstable, and then fails the bound
                changes = _doublings((np.eye(size) - inverse) / horizon, (end - begun).bit_length())
                error = length * norm(new) * _error_weight(inverse[-1], changes, horizon)
            if error <= _TOLERANCE:
                return Propagator(begun, end, basis[:size] * length, changes)
        if not remainder:
            break
        basis[size] = new / remainder
    raise MethodFailedError


def _doublings(change: np.ndarray, count: int) -> list[np.ndarray]:
    changes = [change]
    while len(changes) < count:
        changes.append(2 * changes[-1] + changes[-1] @ changes[-1])
    return changes


def _error_weight(last_row: np.ndarray, changes: list[np.ndarray], horizon: float) -> float:
    """At least the bracket in the bound, at any step of the stretch."""
    if not np.isfinite(changes[-1]).all():
        return np.inf
    total = summed_size(last_row, changes)
    variation = summed_size(last_row @ changes[0], changes)
    first = abs(last_row[0])
    largest = first + variation
    return float(total / horizon + variation + first + largest)


def summed_size(row: np.ndarray, changes: list[np.ndarray]) -> float:
    """At least the sum of |row B^t c| over all t below 2^len(changes), where c is the first unit vector."""
    total = abs(row[0])
    first = np.eye(len(row))[0]
    # For any x, |root x|^2 is the sum of (row B^t x)^2 over the next `span` steps.
    root = row[None, :]
    for doublings, change in enumerate(changes):
        span = 2.0**doublings
        point = first + change[:, 0]  # at step `span`
        total += np.sqrt(span) * np.linalg.norm(root @ point)
        root = np.asarray(np.linalg.qr(np.vstack([root, root + root @ change]), mode="r"))
    return float(total)
