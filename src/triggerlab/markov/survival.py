"""The largest eigenvalue of a transient component, its Perron root, between proven bounds.

For a non-negative matrix M and any positive x, the root lies between the least and the greatest entry of M x / x
(Collatz and Wielandt). A rate is given only when some x brings those two together.
"""

import numpy as np

from triggerlab.markov.balancing import balanced_logs
from triggerlab.markov.numbers import OutOfRangeError
from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.spectra import ALWAYS_DENSE, NoDecayRateError, allowed_error, largest_eigenpairs
from triggerlab.markov.subchains import with_killing
from triggerlab.markov.transitions import Transitions

_AIM = 1e-13  # for the distance between the bounds
_POWER_STEPS = 30
_NODA_STEPS = 300
_LEAST_EXIT = 1e-14


def survival_rate(subchain: Transitions, inner: Transitions, stay: np.ndarray, *, floor: float) -> float:
    """`inner` is the subchain without its outside. A rate below the floor need only be shown to be so."""
    if inner.size > ALWAYS_DENSE and (rate := _by_arnoldi(subchain)) is not None:
        return rate
    return _by_noda(inner, stay, floor)


def _by_arnoldi(subchain: Transitions) -> float | None:
    """Through (I - M)^-1, which is non-negative too, and whose root is 1 / (1 - rate). None if it is not proven."""
    size = subchain.size - 1
    solver = SubchainSolver(subchain)
    try:
        found = largest_eigenpairs(lambda vector: solver.solve(vector, forward=False), size, 1)
        if found is None:
            return None
        vector = abs(found[1][:, 0])
        for _ in range(_POWER_STEPS):  # each refines the small entries, which Arnoldi's method leaves rough
            vector = np.maximum(vector / vector.max(), 1e-250)
            image = solver.solve(vector, forward=False)
            exits = vector / image
            rate = 1 - float(np.median(exits))
            if np.ptp(exits) <= allowed_error(rate) / 100:
                return rate
            vector = image
    except OutOfRangeError:
        pass
    return None


def _by_noda(inner: Transitions, stay: np.ndarray, floor: float) -> float:
    """Inverse iteration, shifted to the upper bound (Noda 1971). The matrix is rescaled so that x is always all 1s."""
    sources, destinations = inner.sources(), inner.destinations
    logs = balanced_logs(inner)
    for _ in range(_NODA_STEPS):
        scaled = inner._replace(chances=np.exp(logs))
        row_sums = stay + scaled.leaving()
        lower, upper = row_sums.min(), row_sums.max()
        if upper <= floor or upper - lower <= _AIM:
            break
        shifted = with_killing(scaled, upper - row_sums + _LEAST_EXIT)
        vector = SubchainSolver(shifted).solve(np.ones(inner.size), forward=False)
        logs = logs + np.log(vector[destinations] / vector[sources])
    if upper > floor and upper - lower > allowed_error(upper):
        raise NoDecayRateError(f"for a component of {inner.size:,} states it is between {lower:.15g} and {upper:.15g}")
    return float(upper)
