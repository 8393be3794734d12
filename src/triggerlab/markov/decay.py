"""The largest eigenvalue modulus below 1, found one component at a time.

The graph says how many eigenvalues have modulus 1: as many as each closed class's period. So a slow mode at 1 - 1e-12
is never mistaken for one of them, and the -1 of a closed 2-cycle is never mistaken for a slow mode.
"""

from collections.abc import Callable

import numpy as np

from triggerlab.markov.graph import Components, distances
from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.subchains import cut_out
from triggerlab.markov.transitions import Transitions
from triggerlab.support.errors import TooLargeError

_ALWAYS_DENSE = 256
_LARGEST_DENSE = 3100
_SQUARINGS = 56
_RESTARTS = 30


def decay_rate(transitions: Transitions, components: Components, stationary: np.ndarray) -> float:
    sizes, stay = np.diff(components.bounds), transitions.staying()
    rate = stay[(sizes == 1)[components.label] & ~components.closed].max(initial=0)
    for component in np.flatnonzero(sizes > 1).tolist():
        states = np.sort(components.members(component))
        subchain, outward = cut_out(transitions, states)
        if components.closed[states[0]]:
            rate = max(rate, _mixing_rate(subchain, stay[states], stationary[states]))
        elif 1 - outward.sum(axis=1).min() > rate:  # no eigenvalue exceeds the largest row sum
            rate = max(rate, _survival_rate(subchain, stay[states]))
    return float(min(rate, np.nextafter(1, 0)))


def _survival_rate(subchain: Transitions, stay: np.ndarray) -> float:
    """The Perron root of a transient component."""
    size = len(stay)
    if size > _ALWAYS_DENSE:
        solver = SubchainSolver(subchain)
        times = _largest_eigenvalues(lambda vector: solver.solve(vector, forward=False), size, 1)
        if len(times):
            return 1 - 1 / abs(times[0])
    # Gelfand's formula. It never subtracts, where a general routine loses most digits on a drifting chain.
    power, log_root = _dense(subchain, stay), 0.0
    for squarings in range(_SQUARINGS):
        norm = power.max()
        log_root += np.log(norm) / 2**squarings
        power = (power / norm) @ (power / norm)
    return float(np.exp(log_root))


def _mixing_rate(subchain: Transitions, stay: np.ndarray, shares: np.ndarray) -> float:
    """The largest modulus inside the unit circle, for a closed class."""
    phases = _phases(subchain, stay)
    weights = np.sqrt(np.maximum(shares, 1e-300))  # this scaling makes a reversible chain symmetric
    if len(stay) > _ALWAYS_DENSE and (rate := _sparse_mixing_rate(subchain, stay, shares, phases)) is not None:
        return rate
    moduli = np.sort(abs(np.linalg.eigvals(_dense(subchain, stay) * weights[:, None] / weights)))
    return float(moduli[: -(phases.max() + 1)].max(initial=0))


def _sparse_mixing_rate(
    subchain: Transitions, stay: np.ndarray, shares: np.ndarray, phases: np.ndarray
) -> float | None:
    size, period = len(stay), phases.max() + 1
    others, transitions = np.delete(np.arange(size), np.argmax(shares)), subchain.as_sparse()[:-1, :-1]
    solver = SubchainSolver(cut_out(subchain, others)[0])

    def centred(vector: np.ndarray) -> np.ndarray:
        """Without its part in the eigenvectors of modulus 1."""
        return vector - period * np.bincount(phases, shares * vector)[phases]

    def step(vector: np.ndarray) -> np.ndarray:
        return centred(stay * vector + transitions @ vector)

    def deviation(vector: np.ndarray) -> np.ndarray:
        """(I - P)^-1, whose largest eigenvalues are P's nearest to 1."""
        solution = np.zeros(size)
        solution[others] = solver.solve(centred(vector)[others], forward=False)
        return centred(solution)

    # Plain steps find the answer unless it is one of a crowd, as the slow modes near 1 are.
    if len(outermost := _largest_eigenvalues(step, size, 4)):
        return float(abs(outermost).max())
    if not len(times := _largest_eigenvalues(deviation, size, 4)):
        return None
    rate = float(abs(1 - 1 / times[abs(times) > 0.5]).max(initial=0))
    # Unless it is near 1, and too near for any eigenvalue near -1 to beat it, the answer may lie in another crowd.
    return rate if rate >= max(0.99, 1 - 2 * stay.min() - 1e-9) else None


def _phases(subchain: Transitions, stay: np.ndarray) -> np.ndarray:
    """Each state's place in the cycle of a periodic class; all 0 if it is not periodic."""
    if stay.any():
        return np.zeros(len(stay), int)
    distance = distances(subchain, np.arange(subchain.size) == 0)
    return distance[:-1] % np.gcd.reduce(distance[subchain.sources()] + 1 - distance[subchain.destinations])


def _dense(subchain: Transitions, stay: np.ndarray) -> np.ndarray:
    if len(stay) > _LARGEST_DENSE:
        raise TooLargeError(
            f"The slowest modes of a component of {len(stay):,} states are too close together to give a decay rate. "
            "Look at the convergence curve instead."
        )
    return subchain.as_dense()[:-1, :-1] + np.diag(stay)


def _largest_eigenvalues(operator: Callable[[np.ndarray], np.ndarray], size: int, count: int) -> np.ndarray:
    """Those of largest modulus, or none if they do not converge."""
    from scipy.sparse import linalg

    matrix, first = linalg.LinearOperator((size, size), operator, dtype=float), np.random.default_rng(0).random(size)
    try:
        return linalg.eigs(matrix, count, v0=first, tol=1e-11, maxiter=_RESTARTS, return_eigenvectors=False)
    except linalg.ArpackError:
        return np.empty(0)
