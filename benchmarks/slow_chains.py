"""Reach probabilities on slowly mixing chains, against SciPy's unchecked direct solve.

python benchmarks/slow_chains.py [--side 500] [--states 5001]
"""

import argparse
import tracemalloc
from functools import partial

import numpy as np
from measure import best_time, report
from peers.chain_peers import scipy_direct
from reach import ours
from scipy import sparse
from scipy.special import logsumexp

Problem = tuple[sparse.csr_array, np.ndarray, np.ndarray]  # a matrix, a goal, and the true chances of reaching it


def walk(up: np.ndarray, down: np.ndarray) -> sparse.csr_array:
    """The transitions of a walk on a line, without its stays."""
    return sparse.diags_array([up[:-1], down[1:]], offsets=[1, -1], format="csr")


def with_stays(transitions: sparse.csr_array) -> sparse.csr_array:
    return (transitions + sparse.diags_array(1 - transitions.sum(axis=1))).tocsr()


def grid_walk(side: int) -> Problem:
    """A fair walk in a square, which stops at the left and right sides."""
    quarter = np.full(side, 0.25)
    column = np.arange(side**2) % side
    moving = sparse.diags_array((column % (side - 1) > 0).astype(float))
    transitions = moving @ sparse.kronsum(walk(quarter, quarter), walk(quarter, quarter), format="csr")
    return with_stays(transitions), column == side - 1, column / (side - 1)


def two_wells(states: int, drift: float) -> Problem:
    """A walk that is drawn to a quarter and to three quarters of the way along a line, and stops at the ends."""
    state = np.arange(states)
    moving = state % (states - 1) > 0
    up = np.where(4 * state // states % 2 == 0, 0.25 + drift, 0.25 - drift)
    down = 0.5 - up
    log_resistances = np.append(0, np.cumsum(np.log(down / up)[1:-1].astype(np.longdouble)))
    truth = np.append(0, np.cumsum(np.exp(log_resistances - logsumexp(log_resistances))))
    return with_stays(walk(up * moving, down * moving)), state == states - 1, truth.astype(float)


def compare(name: str, problem: Problem) -> dict[str, object]:
    matrix, goal, truth = problem
    error = {solve: abs(solve(matrix, goal) - truth).max() for solve in (ours, scipy_direct)}
    repeats = 2 if len(goal) > 50_000 else 20
    seconds = {solve: best_time(partial(solve, matrix, goal), repeats) for solve in error}
    tracemalloc.start()
    ours(matrix, goal)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "chain": name,
        "ours (s)": seconds[ours],
        "SciPy (s)": seconds[scipy_direct],
        "ours / SciPy": seconds[ours] / seconds[scipy_direct],
        "our error": error[ours],
        "SciPy's error": error[scipy_direct],
        "our arrays' peak (MB)": peak / 2**20,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=500)
    parser.add_argument("--states", type=int, default=5001)
    options = parser.parse_args()
    rows = [
        compare(f"{options.side} x {options.side} grid", grid_walk(options.side)),
        compare(f"two shallow wells, {options.states:,} states", two_wells(options.states, 0.001)),
        compare(f"two deep wells, {options.states:,} states", two_wells(options.states, 0.1)),
    ]
    report("Reach probabilities on slowly mixing chains", rows)


if __name__ == "__main__":
    main()
