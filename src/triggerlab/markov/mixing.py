"""The largest eigenvalue modulus inside the unit circle, for a closed class.

No bound like the Perron root's exists here. So the rate is found twice, the second time with other rounding errors,
and is given only if the two agree. An eigenvalue that rounding has moved far does not land in one place twice.
"""

import numpy as np

from triggerlab.markov.balancing import balanced_logs
from triggerlab.markov.graph import Decomposition, distances
from triggerlab.markov.numbers import OutOfRangeError
from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.spectra import (
    ALWAYS_DENSE,
    LARGEST_DENSE,
    NoDecayRateError,
    allowed_error,
    largest_eigenpairs,
    modulus_after,
)
from triggerlab.markov.stationary import stationary_shares
from triggerlab.markov.subchains import cut_out
from triggerlab.markov.transitions import Transitions
from triggerlab.support.progress import Estimate, measuring

_SECONDS_AN_OPERATION = 1e-9  # for the cube of the size; only for the forecast


def phases_of(closed: Transitions, stay: np.ndarray) -> np.ndarray:
    """Each state's place in the cycle of a periodic class; all 0 if it is not periodic."""
    if stay.any():
        return np.zeros(len(stay), int)
    distance = distances(closed, np.arange(closed.size) == 0)
    detours = distance[closed.sources()] + 1 - distance[closed.destinations]
    return distance % np.gcd.reduce(detours)


def mixing_rate(
    closed: Transitions,
    stay: np.ndarray,
) -> float:
    size, phases = closed.size, phases_of(closed, stay)
    if size > ALWAYS_DENSE and (rate := _by_arnoldi(closed, stay, phases)) is not None:
        return rate
    if size > LARGEST_DENSE:
        raise NoDecayRateError(f"the slowest modes of a class of {size:,} states cannot be told apart")
    with measuring("Finding the decay rate", forecast=lambda: Estimate(size**3 * _SECONDS_AN_OPERATION)):
        balanced = closed._replace(chances=np.exp(balanced_logs(closed))).as_dense() + np.diag(stay)
        rounding = np.random.default_rng(0).normal(size=(size, size)) * np.finfo(float).eps
        period = phases.max() + 1
        rate = modulus_after(np.linalg.eigvals(balanced), period)
        again = modulus_after(np.linalg.eigvals(balanced + rounding), period)
    if abs(rate - again) > allowed_error(rate):
        raise NoDecayRateError(f"rounding alone moves it from {rate:.15g} to {again:.15g}")
    return rate


def _by_arnoldi(closed: Transitions, stay: np.ndarray, phases: np.ndarray) -> float | None:
    size, period = closed.size, phases.max() + 1
    matrix = closed.as_sparse()
    shares = stationary_shares(closed, Decomposition(np.zeros(size, int)))
    others = np.delete(np.arange(size), np.argmax(shares))
    solver = SubchainSolver(cut_out(closed, others)[0])

    def centred(vector: np.ndarray) -> np.ndarray:
        """Without its part in the eigenvectors of modulus 1."""
        return vector - period * np.bincount(phases, shares * vector)[phases]

    def step(vector: np.ndarray) -> np.ndarray:
        return centred(stay * vector + matrix @ vector)

    def deviation(vector: np.ndarray) -> np.ndarray:
        """(I - P)^-1, whose largest eigenvalues are P's nearest to 1."""
        solution = np.zeros(size)
        solution[others] = solver.solve(centred(vector)[others], forward=False)
        return centred(solution)

    def by_steps(seed: int) -> float | None:
        """This finds the answer unless it is one of a crowd, as the slow modes near 1 are."""
        found = largest_eigenpairs(step, size, 4, seed)
        return None if found is None else float(abs(found[0]).max())

    def by_deviation(seed: int) -> float | None:
        try:
            found = largest_eigenpairs(deviation, size, 4, seed)
        except OutOfRangeError:
            return None
        if found is None:
            return None
        times = found[0][abs(found[0]) > 0.5]
        rate = float(abs(1 - 1 / times).max(initial=0))
        # Unless it is near 1, and too near for any eigenvalue near -1 to beat it, the answer may be in another crowd.
        return rate if rate >= max(0.99, 1 - 2 * stay.min() - 1e-9) else None

    for method in (by_steps, by_deviation):
        rate = method(0)
        again = None if rate is None else method(1)
        if rate is not None and again is not None and abs(rate - again) <= allowed_error(rate) / 100 + 1e-14:
            return rate
    return None
