"""Reach probabilities on rugged chains with one giant component, against Storm and GMRES.

python benchmarks/reach.py [--parameters 16] [--seeds 11 12] [--large 20]
"""

import argparse
import importlib.util
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measure import best_time, python_cost, report
from peers.chain_peers import scipy_gmres, storm
from peers.rugged import rugged_chain
from scipy import sparse

from triggerlab.markov import MarkovChain


def ours(matrix: sparse.csr_array, goal: np.ndarray) -> np.ndarray:
    return MarkovChain(matrix).reach(goal).probability


def reference(matrix: sparse.csr_array, goal: np.ndarray) -> np.ndarray:
    """The answer by another road: plain iteration from below and above, once the sticky pairs are eliminated."""
    jumps = _jumps(matrix)
    likeliest = jumps.max(axis=1).toarray()
    removed = []
    for state in np.flatnonzero(likeliest > 0.9):
        row = jumps[[state]]
        if row.nnz and row.indices[np.argmax(row.data)] != 0:
            removed.append((state, row))
            kept = sparse.diags_array((np.arange(len(goal)) != state).astype(float))
            jumps = _jumps(kept @ (jumps @ kept + jumps[:, [state]] @ row))
    fixed = np.diff(jumps.indptr) == 0
    bounds = np.column_stack([goal, goal | ~fixed]).astype(float)
    while np.ptp(bounds, axis=1).max() > 1e-13:
        bounds = np.where(fixed[:, None], bounds, jumps @ bounds)
    chance = bounds.mean(axis=1)
    for state, row in reversed(removed):
        chance[state] = (row @ chance)[0]
    return chance


def _jumps(matrix: sparse.csr_array) -> sparse.csr_array:
    moves = (matrix - sparse.diags_array(matrix.diagonal())).tocsr()
    moves.eliminate_zeros()
    moves.data /= np.repeat(moves.sum(axis=1), np.diff(moves.indptr))
    return moves


def against_peers(parameters: int, stiff: bool, seed: int) -> dict[str, object]:
    matrix = rugged_chain(parameters, stiff=stiff, seed=seed)
    goal = np.arange(matrix.shape[0]) == 0
    truth, error = reference(matrix, goal), {}
    error["ours"], error["GMRES"] = (abs(solve(matrix, goal) - truth).max() for solve in (ours, scipy_gmres))
    peers = {"GMRES": best_time(partial(scipy_gmres, matrix, goal), 2)}
    if importlib.util.find_spec("stormpy"):
        check = storm(matrix, goal)
        result, peers["Storm"] = check(), best_time(check, 5)
        error["Storm"] = max(abs(result.get_value(state) - chance) for state, chance in enumerate(truth))
    seconds = best_time(partial(ours, matrix, goal), 5)
    return {
        "chain": f"{'stiff' if stiff else 'mild'}, seed {seed}",
        **{f"{name} (s)": time for name, time in {"ours": seconds, **peers}.items()},
        "faster peer / ours": min(peers.values()) / seconds,
        **{f"{name} error": each for name, each in error.items()},
    }


def whole_process(parameters: int, stiff: bool, seed: int) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "chain.npz")
        # A child's peak memory starts from its parent's, so another child makes the chain.
        python_cost(
            f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); from peers.rugged import *;"
            f"sp.save_npz({str(file)!r}, rugged_chain({parameters}, stiff={stiff}, seed={seed}), compressed=False)",
            repeats=1,
        )
        cost = python_cost(
            "import numpy, scipy.sparse; from triggerlab.markov import MarkovChain;"
            f"chain = MarkovChain(scipy.sparse.load_npz({str(file)!r}));"
            "chain.reach(numpy.arange(chain.size) == 0).probability",
            repeats=2,
        )
    return {"chain": "stiff" if stiff else "mild", "seconds": cost.seconds, "peak MB": cost.megabytes}


def against_storm(parameters: int, stiff: bool, seed: int) -> dict[str, object]:
    """At sizes where the reference and GMRES take too long. Our time includes checking the matrix; Storm's does not."""
    matrix = rugged_chain(parameters, stiff=stiff, seed=seed)
    goal = np.arange(matrix.shape[0]) == 0
    chances = ours(matrix, goal)
    seconds = best_time(partial(ours, matrix, goal))
    check = storm(matrix, goal)
    result = check()
    storm_seconds = best_time(check, 2)
    return {
        "chain": "stiff" if stiff else "mild",
        "ours (s)": seconds,
        "Storm (s)": storm_seconds,
        "Storm / ours": storm_seconds / seconds,
        "largest difference": max(abs(result.get_value(state) - chance) for state, chance in enumerate(chances)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parameters", type=int, default=16)
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12])
    parser.add_argument("--large", type=int, default=20, help="parameters for the largest chains; 0 skips them")
    options = parser.parse_args()
    if options.large:
        rows = [whole_process(options.large, stiff, options.seeds[0]) for stiff in (False, True)]
        report(f"{options.large} parameters: a whole process that loads the chain and solves it", rows)
    if options.large and importlib.util.find_spec("stormpy"):
        rows = [against_storm(options.large, stiff, options.seeds[0]) for stiff in (False, True)]
        report(f"Reach probabilities at {options.large} parameters", rows)
    rows = [against_peers(options.parameters, stiff, seed) for seed in options.seeds for stiff in (False, True)]
    report(f"Reach probabilities at {options.parameters} parameters", rows)


if __name__ == "__main__":
    main()
