"""The largest eigenvalue modulus below 1, found one component at a time, and checked.

The graph says how many eigenvalues have modulus 1: as many as each closed class's period. So a slow mode at 1 - 1e-12
is never mistaken for one of them, and the -1 of a closed 2-cycle is never mistaken for a slow mode.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from triggerlab.markov.graph import Components, Decomposition, distances, search_tree_sums
from triggerlab.markov.numbers import OutOfRangeError
from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.stationary import stationary_shares
from triggerlab.markov.subchains import cut_out, with_killing
from triggerlab.markov.transitions import Transitions
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import Estimate, measuring, tracked

_AIM = 1e-13  # for the distance between the bounds
_POWER_STEPS = 30
_NODA_STEPS = 300
_LEAST_EXIT = 1e-14

_SECONDS_AN_OPERATION = 1e-9  # for the cube of the size; only for the forecast

_NEWTON_STEPS = 40
_HALVINGS = 40
_BALANCED = 1e-2  # the most that a last step changes the logarithm of a transition
_DAMPING = 1e-9  # keeps Newton's equations solvable

_ALWAYS_DENSE = 256
_LARGEST_DENSE = 3100
_MOST_BANDED_WORK = 2e10  # the square of the size, times the bands beyond the first
_RESTARTS = 30


def decay_rate(transitions: Transitions, components: Components) -> float:
    if not transitions.chances.all():
        raise NoDecayRateError("some transitions are too rare for floating point")
    sizes = np.diff(components.bounds)
    stay = transitions.staying()
    passed_alone = (sizes == 1)[components.label] & ~components.closed
    rate = stay[passed_alone].max(initial=0)
    cyclic = np.flatnonzero(sizes > 1).tolist()
    for component in tracked(cyclic, len(cyclic), "Finding the decay rate"):
        states = np.sort(components.members(component))
        subchain, outward = cut_out(transitions, states)
        is_closed = components.closed[states[0]]
        if not is_closed and 1 - outward.sum(axis=1).min() <= rate:
            continue  # no eigenvalue exceeds the largest row sum
        inner = Transitions.of(subchain.as_sparse()[:-1, :-1])
        period = _phases_of(inner, stay[states]).max() + 1 if is_closed else 0
        symmetric = _symmetric_equivalent(inner)
        found = None if symmetric is None else _symmetric_modulus(symmetric, stay[states], period)
        if found is None and is_closed:
            found = _mixing_rate(inner, stay[states])
        elif found is None:
            found = _survival_rate(subchain, inner, stay[states], floor=rate)
        rate = max(rate, found)
    return float(min(rate, np.nextafter(1, 0)))


# The largest eigenvalue of a transient component, its Perron root, between proven bounds.
#
# For a non-negative matrix M and any positive x, the root lies between the least and the greatest entry of M x / x
# (Collatz and Wielandt). A rate is given only when some x brings those two together.


def _survival_rate(subchain: Transitions, inner: Transitions, stay: np.ndarray, *, floor: float) -> float:
    """`inner` is the subchain without its outside. A rate below the floor need only be shown to be so."""
    if inner.size > _ALWAYS_DENSE and (rate := _survival_by_arnoldi(subchain)) is not None:
        return rate
    return _survival_by_noda(inner, stay, floor)


def _survival_by_arnoldi(subchain: Transitions) -> float | None:
    """Through (I - M)^-1, which is non-negative too, and whose root is 1 / (1 - rate). None if it is not proven."""
    size = subchain.size - 1
    solver = SubchainSolver(subchain)
    try:
        found = _largest_eigenpairs(lambda vector: solver.solve(vector, forward=False), size, 1)
        if found is None:
            return None
        vector = abs(found[1][:, 0])
        for _ in range(_POWER_STEPS):  # each refines the small entries, which Arnoldi's method leaves rough
            vector = np.maximum(vector / vector.max(), 1e-250)
            image = solver.solve(vector, forward=False)
            exits = vector / image
            rate = 1 - float(np.median(exits))
            if np.ptp(exits) <= _allowed_error(rate) / 100:
                return rate
            vector = image
    except OutOfRangeError:
        pass
    return None


def _survival_by_noda(inner: Transitions, stay: np.ndarray, floor: float) -> float:
    """Inverse iteration, shifted to the upper bound (Noda 1971). The matrix is rescaled so that x is always all 1s."""
    sources, destinations = inner.sources(), inner.destinations
    logs = _balanced_logs(inner)
    for _ in range(_NODA_STEPS):
        scaled = inner._replace(chances=np.exp(logs))
        row_sums = stay + scaled.leaving()
        lower, upper = row_sums.min(), row_sums.max()
        if upper <= floor or upper - lower <= _AIM:
            break
        shifted = with_killing(scaled, upper - row_sums + _LEAST_EXIT)
        vector = SubchainSolver(shifted).solve(np.ones(inner.size), forward=False)
        logs = logs + np.log(vector[destinations] / vector[sources])
    if upper > floor and upper - lower > _allowed_error(upper):
        raise NoDecayRateError(f"for a component of {inner.size:,} states it is between {lower:.15g} and {upper:.15g}")
    return float(upper)


# The largest eigenvalue modulus inside the unit circle, for a closed class.
#
# No bound like the Perron root's exists here. So the rate is found twice, the second time with other rounding errors,
# and is given only if the two agree. An eigenvalue that rounding has moved far does not land in one place twice.


def _phases_of(closed: Transitions, stay: np.ndarray) -> np.ndarray:
    """Each state's place in the cycle of a periodic class; all 0 if it is not periodic."""
    if stay.any():
        return np.zeros(len(stay), int)
    distance = distances(closed, np.arange(closed.size) == 0)
    detours = distance[closed.sources()] + 1 - distance[closed.destinations]
    return distance % np.gcd.reduce(detours)


def _mixing_rate(closed: Transitions, stay: np.ndarray) -> float:
    size, phases = closed.size, _phases_of(closed, stay)
    if size > _ALWAYS_DENSE and (rate := _mixing_by_arnoldi(closed, stay, phases)) is not None:
        return rate
    if size > _LARGEST_DENSE:
        raise NoDecayRateError(f"the slowest modes of a class of {size:,} states cannot be told apart")
    with measuring("Finding the decay rate", forecast=lambda: Estimate(size**3 * _SECONDS_AN_OPERATION)):
        balanced = closed._replace(chances=np.exp(_balanced_logs(closed))).as_dense() + np.diag(stay)
        rounding = np.random.default_rng(0).normal(size=(size, size)) * np.finfo(float).eps
        period = phases.max() + 1
        rate = _modulus_after(np.linalg.eigvals(balanced), period)
        again = _modulus_after(np.linalg.eigvals(balanced + rounding), period)
    if abs(rate - again) > _allowed_error(rate):
        raise NoDecayRateError(f"rounding alone moves it from {rate:.15g} to {again:.15g}")
    return rate


def _mixing_by_arnoldi(closed: Transitions, stay: np.ndarray, phases: np.ndarray) -> float | None:
    size, period = closed.size, phases.max() + 1
    matrix = closed.as_sparse()
    shares = stationary_shares(closed, Decomposition(np.zeros(size, int)))
    others = np.delete(np.arange(size), np.argmax(shares))
    solver = SubchainSolver(cut_out(closed, others)[0])

    def centre(vector: np.ndarray) -> np.ndarray:
        """Without its part in the eigenvectors of modulus 1."""
        return vector - period * np.bincount(phases, shares * vector)[phases]

    def step(vector: np.ndarray) -> np.ndarray:
        return centre(stay * vector + matrix @ vector)

    def deviation(vector: np.ndarray) -> np.ndarray:
        """(I - P)^-1, whose largest eigenvalues are P's nearest to 1."""
        solution = np.zeros(size)
        solution[others] = solver.solve(centre(vector)[others], forward=False)
        return centre(solution)

    def by_steps(seed: int) -> float | None:
        """This finds the answer unless it is one of a crowd, as the slow modes near 1 are."""
        found = _largest_eigenpairs(step, size, 4, seed)
        return None if found is None else float(abs(found[0]).max())

    def by_deviation(seed: int) -> float | None:
        try:
            found = _largest_eigenpairs(deviation, size, 4, seed)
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
        if rate is not None and again is not None and abs(rate - again) <= _allowed_error(rate) / 100 + 1e-14:
            return rate
    return None


# Rescale a component's states so that its eigenvalues can be found.
#
# Multiplying each transition from i to j by d[j] / d[i] keeps the eigenvalues. On a chain with drift, rounding moves
# them by about the range of the right d, which may be 1e400. So d is found first, in logarithms. It makes a reversible
# component symmetric, and otherwise makes the sum of the transitions least (Osborne 1960).


def _symmetric_equivalent(component: Transitions) -> Transitions | None:
    """The symmetric matrix with the same eigenvalues, if the component is reversible but for rounding."""
    rows = component.as_sparse()
    rows.sort_indices()
    forth = Transitions.of(rows)
    back = forth.reversed()
    if not (np.array_equal(forth.offsets, back.offsets) and np.array_equal(forth.destinations, back.destinations)):
        return None
    tilts = (np.log(forth.chances) - np.log(back.chances)) / 2
    heights = search_tree_sums(forth, tilts)
    rises = heights[forth.destinations] - heights[forth.sources()]
    rounding = 1e-13 + 4 * np.finfo(float).eps * abs(heights).max()
    if (abs(rises - tilts) > rounding).any():
        return None
    return forth._replace(chances=np.sqrt(forth.chances) * np.sqrt(back.chances))


def _balanced_logs(component: Transitions) -> np.ndarray:
    """The logarithm of each transition once balanced, by Newton's method. Stopping early only leaves it less so."""
    sources, destinations, size = component.sources(), component.destinations, component.size
    logs = np.log(component.chances)
    for _ in range(_NEWTON_STEPS):
        chances = np.exp(logs)
        outflow = np.bincount(sources, chances, size)
        inflow = np.bincount(destinations, chances, size)
        damping = _DAMPING * (outflow + inflow) + _DAMPING**2
        heights = _solve_laplacian(component._replace(chances=chances), damping, outflow - inflow)
        step = _downhill(logs, heights[destinations] - heights[sources])
        logs = logs + step
        if abs(step).max() < _BALANCED:
            break
    return logs


def _solve_laplacian(component: Transitions, damping: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Newton's equations are those of a chain that takes each transition both ways."""
    if component.size <= _ALWAYS_DENSE:
        square = component.as_dense()
        both_ways = square + square.T
        return np.linalg.solve(np.diag(both_ways.sum(axis=1) + damping) - both_ways, wanted)
    matrix = component.as_sparse()
    undirected = Transitions.of(sparse.csr_array(matrix + matrix.T))
    return SubchainSolver(with_killing(undirected, damping)).solve(wanted, forward=False)


@np.errstate(over="ignore")
def _downhill(logs: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The step, halved until it makes the sum of the transitions smaller."""
    total = np.exp(logs).sum()
    for _ in range(_HALVINGS):
        if np.exp(logs + step).sum() < total:
            return step
        step = step / 2
    return np.zeros(len(step))


# The eigenvalue routines that decay rates rest on, and how closely a rate must be known.


class NoDecayRateError(TooLargeError):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"The decay rate cannot be found reliably: {self.reason}. Look at the convergence curve instead."


def _allowed_error(rate: float) -> float:
    """A rate near 1 needs the first digits of its distance from 1."""
    return float(np.clip(1e-4 * (1 - rate), 1e-12, 1e-7))


def _symmetric_modulus(symmetric: Transitions, stay: np.ndarray, skipped: int) -> float | None:
    """The largest modulus after `skipped` of modulus 1, or None if the matrix is neither small nor narrow.

    Rounding moves a symmetric matrix's eigenvalues no more than it moves the entries, so they need no check.
    """
    size = symmetric.size
    if size <= _ALWAYS_DENSE:
        eigenvalues = np.linalg.eigvalsh(symmetric.as_dense() + np.diag(stay))
        return _modulus_after(eigenvalues, skipped)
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
    return _modulus_after(np.concatenate(outermost), skipped)


def _modulus_after(eigenvalues: np.ndarray, skipped: int) -> float:
    """The largest modulus but for that many."""
    moduli = np.sort(abs(eigenvalues))
    return float(moduli[: len(moduli) - skipped].max(initial=0))


def _largest_eigenpairs(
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
