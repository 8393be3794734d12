"""Chapter 4 of the thesis: Tables 6 to 8, which are samples, against the genetic learner's exact chain."""

import numpy as np
import polars as pl
from scipy.special import betaincinv

from triggerlab.analyses.convergence import named_start
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.learners.genetic.learner import Genetic
from triggerlab.replication.findings import Chapter, Finding, expect, published_table, question
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array

_SENTENCES = np.arange(8, 8_001, 8)
_TAIL = 0.005  # on each side of a 99% interval
_OUTLIER = ("L7", "L3")
_TRAPPED_STARTS, _SAFE_STARTS = ("L1", "L2", "L3", "L4"), ("L6", "L7", "L8")


def reproduce_genetic(v2: Space) -> Chapter:
    scenarios = [ListedScenario(space=v2, target=target, learner=Genetic()) for target in range(len(v2))]
    solutions = {scenario.target_name: SolvedChain(scenario) for scenario in scenarios}
    rows = [_exact_row(solutions[row["target"]], row) for row in published_table("tables6-8").iter_rows(named=True)]
    table = pl.DataFrame(rows)
    inside = {name: table[name].is_between(table[f"{name}_low"], table[f"{name}_high"]) for name in _ranks(1)}

    findings = [_median_finding(row, agrees) for row, agrees in zip(rows, inside["median"])]
    for origin, starts, printed in [("L1 to L4", _TRAPPED_STARTS, 56), ("L6 to L8", _SAFE_STARTS, 41)]:
        share = _time_in_maxima(solutions["L5"], starts)
        item = f"Text: time in local maxima, from {origin}"
        findings.append(expect(item, f"about {printed}%", f"{share:.1%}", abs(100 * share - printed) < 1))

    outlier = next(row for row in rows if (row["start"], row["target"]) == _OUTLIER)
    remarks = {
        "Tables 6 to 8": (
            f"They are samples of 100 runs a pair. {inside['median'].sum()} of the {len(rows)} medians lie in the "
            f"exact chain's 99% interval, as do {inside['minimum'].sum()} minima and {inside['maximum'].sum()} "
            f"maxima. SOV to OVS is printed as {outlier['median']}, but its exact median is {outlier['exact_median']}."
        ),
        "Time in local maxima": (
            "For target SVO, the thesis's local maxima are L1 to L4, the starts that are doomed or at risk; only L2 "
            "is a trap. Our shares pool the hypotheses that are held after each iteration."
        ),
    }
    return Chapter(findings, {"tables6-8": table}, remarks)


def _exact_row(solution: SolvedChain, row: dict) -> dict:
    """The exact median, and where a sample's minimum, median and maximum would fall 99 times in 100."""
    converged = solution.curve(_SENTENCES, _start(solution, row["start"]))
    runs, intervals = row["runs"], {}
    for name, (low, high) in _ranks(runs).items():
        # The kth smallest of n uniform draws has a Beta(k, n - k + 1) distribution.
        least_share = betaincinv(low, runs - low + 1, _TAIL)
        greatest_share = betaincinv(high, runs - high + 1, 1 - _TAIL)
        intervals[f"{name}_low"] = int(_SENTENCES[converged.searchsorted(least_share)])
        intervals[f"{name}_high"] = int(_SENTENCES[converged.searchsorted(greatest_share)])
    return {**row, "exact_median": int(_SENTENCES[converged.searchsorted(0.5)]), **intervals}


def _ranks(runs: int) -> dict[str, tuple[int, int]]:
    return {"minimum": (1, 1), "median": (runs // 2, runs // 2 + 1), "maximum": (runs, runs)}


def _start(solution: SolvedChain, start: str) -> Array:
    space = solution.scenario.space
    if start == "random":
        return solution.start()
    names = [start]
    if start == "each other":
        names = [name for name in space.names if name != solution.scenario.target_name]
    return np.mean([named_start(solution, space.find(name)) for name in names], axis=0)


def _median_finding(row: dict, agrees: bool) -> Finding:
    item = f"Table {row['table']}: median, {row['start']} to {row['target']}"
    ours = f"{row['exact_median']} (samples: {row['median_low']} to {row['median_high']})"
    judge = question if (row["start"], row["target"]) == _OUTLIER else expect
    return judge(item, row["median"], ours, agrees)


def _time_in_maxima(solution: SolvedChain, starts: tuple[str, ...]) -> float:
    """The share of the hypotheses held after each iteration, up to convergence, that are L1 to L4."""
    space, [unstopped] = solution.scenario.space, solution.phases
    step = unstopped.chain.matrix.toarray()
    first = np.mean([_start(solution, start) for start in starts], axis=0) @ step
    until_converged = step * ~solution.goal[:, None]
    visits = np.linalg.solve(np.eye(len(step)) - until_converged.T, first)
    in_maxima = np.isin(solution.states.holds, [space.find(name) for name in _TRAPPED_STARTS]).mean(axis=1)
    return float(visits @ in_maxima / visits.sum())
