"""Rescale a component's states so that its eigenvalues can be found.

Multiplying each transition from i to j by d[j] / d[i] keeps the eigenvalues. On a chain with drift, rounding moves
them by about the range of the right d, which may be 1e400. So d is found first, in logarithms. It makes a reversible
component symmetric, and otherwise makes the sum of the transitions least (Osborne 1960).
"""

import numpy as np
from scipy import sparse

from triggerlab.markov.graph import search_tree_sums
from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.spectra import ALWAYS_DENSE
from triggerlab.markov.subchains import with_killing
from triggerlab.markov.transitions import Transitions

_NEWTON_STEPS = 40
_HALVINGS = 40
_BALANCED = 1e-2  # the most that a last step changes the logarithm of a transition
_DAMPING = 1e-9  # keeps Newton's equations solvable


def symmetrised(component: Transitions) -> Transitions | None:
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


def balanced_logs(component: Transitions) -> np.ndarray:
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
    if component.size <= ALWAYS_DENSE:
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
