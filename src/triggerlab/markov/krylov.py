"""Follow a large chain for a long stretch in a few dozen dimensions, with a bound on the error.

By step m the fast modes have died. What is left lies close to the Krylov space of R = (I + h (I - P))^-1, where the
horizon h is near m, and applying R is one solve with a chain that leaks 1 / h a step (shift-and-invert).
Arnoldi's relation R V = V H + v e' makes the step B = I - (H^-1 - I) / h in that space. Its error at step t is
(I / h + I - P) v w(t), with w(t) = e' H^-1 B^t c. Since P never increases the norm, summing by parts bounds the whole
error by |v| (sum |w| / h + total variation of w + the two end values of |w|). We sample w to find that.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.subchains import MethodFailedError, with_killing
from triggerlab.markov.transitions import Transitions

_STRETCH = 64  # a leap from step m ends at step 64 m
_MOST_DIMENSIONS = 120
_MOST_ENTRIES = 2e7  # in the basis
_TOLERANCE = 1e-10
_SAMPLES = 512


class Propagator(NamedTuple):
    begun: int
    end: int
    basis: np.ndarray  # a vector a row; the first is the vector at step `begun`, and all have its length
    changes: list[np.ndarray]  # B^(2^k) - I, which keeps the digits that B would round away

    def at(self, steps: int) -> np.ndarray:
        point, steps = np.eye(len(self.basis))[0], steps - self.begun
        for bit in range(steps.bit_length()):
            if steps >> bit & 1:
                point = point + self.changes[bit] @ point
        return point @ self.basis


def propagator(
    transitions: Transitions, vector: np.ndarray, begun: int, *, norm: Callable[[np.ndarray], float], forward: bool
) -> Propagator:
    """From the vector at step `begun`. It fails if too many modes are alive, as round a long cycle."""
    if transitions.size * _MOST_DIMENSIONS > _MOST_ENTRIES:
        raise MethodFailedError
    horizon, length = float(begun), np.linalg.norm(vector)
    resolvent = SubchainSolver(with_killing(transitions, np.full(transitions.size, 1 / horizon)))
    basis, arnoldi = (
        np.zeros((_MOST_DIMENSIONS + 1, transitions.size)),
        np.zeros((_MOST_DIMENSIONS + 1, _MOST_DIMENSIONS)),
    )
    basis[0] = vector / length
    for size in range(1, _MOST_DIMENSIONS + 1):
        new = resolvent.solve(basis[size - 1], forward=forward) / horizon
        for _ in range(2):  # the second pass removes what rounding left
            overlaps = basis[:size] @ new
            new -= overlaps @ basis[:size]
            arnoldi[:size, size - 1] += overlaps
        remainder = arnoldi[size, size - 1] = np.linalg.norm(new)
        if size % 4 == 0 or remainder < 1e-12:
            inverse = np.linalg.inv(arnoldi[:size, :size])
            with np.errstate(all="ignore"):  # too small a space can be unstable, and then fails the bound
                changes = _doublings((np.eye(size) - inverse) / horizon, (_STRETCH * begun).bit_length())
                if length * norm(new) * _error_weight(inverse[-1], changes, horizon) <= _TOLERANCE:
                    return Propagator(begun, _STRETCH * begun, basis[:size] * length, changes)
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
    """The bracket in the bound, from samples at doubling times and then at even ones."""
    stride = len(changes) - _SAMPLES.bit_length()
    first = np.eye(len(last_row))[0]
    points = [first, *(first + change[:, 0] for change in changes[: stride + 1])]
    for _ in range(_SAMPLES - 1):
        points.append(points[-1] + changes[stride] @ points[-1])
    times = np.concatenate([[0], 2.0 ** np.arange(stride), 2.0**stride * np.arange(1, _SAMPLES + 1)])
    weights = np.array(points) @ last_row
    return float(np.trapezoid(abs(weights), times) / horizon + abs(np.diff(weights, prepend=0, append=0)).sum())
