"""Turkel (1997), chapter by chapter: each figure that it prints, beside ours."""

from dataclasses import replace
from fractions import Fraction
from itertools import compress

import numpy as np
import polars as pl
from scipy.special import betaincinv

from triggerlab.analyses.convergence import named_start, pace
from triggerlab.analyses.languages.smoothness import Distances, mean_distances
from triggerlab.analyses.noise import LEVELS, NoiseCurves, solved_curves
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.derivation import Derivation
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.genetic.learner import Genetic
from triggerlab.learning.tla.learner import Tla
from triggerlab.replication.findings import Chapter, Finding, expect, published_table, question
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import listing
from triggerlab.support.parallel import Pool

_FOOTNOTE_8 = {2: "24.00", 3: "5.33", 4: "3.43", 5: "2.82", 6: "2.67", 7: "2.67", 8: "2.67", 9: "2.67"}

_ROUNDING = 0.5 + 1e-9
_GDS_TOLERANCE = 0.75
_GDS_SCALE = 100 / 8

TIMES = (300, 3_000)
_PEAKS = {"L3": "0.6658 at 11%", "L5": "0.5468 at 11%", "L7": "0.6438 at 12%"}
_NOTICEABLE = 0.01

_SENTENCES = np.arange(8, 8_001, 8)
_TAIL = 0.005  # on each side of a 99% interval
_OUTLIER = ("L7", "L3")
_TRAPPED_STARTS, _SAFE_STARTS = ("L1", "L2", "L3", "L4"), ("L6", "L7", "L8")


# Chapter 1 of the thesis: the two spaces, and the counts that its text gives for them.


def reproduce_spaces(v2: Space, stress: Space) -> Chapter:
    languages, neighbours = _table_2(v2), _table_4(stress)
    lengths, licensers = np.array([len(form) for form in stress.forms]), np.diff(stress.by_form.indptr)[:-1]
    means = (f"{licensers[lengths == length].mean():.2f}" for length in _FOOTNOTE_8)
    findings = [
        _all_rows("Table 2: languages of v2", languages),
        expect("Text: triggers in v2", 72, len(v2.forms)),
        _all_rows("Table 4: settings and neighbours", neighbours),
        expect("Text: triggers in stress-qi", 114, len(stress.forms)),
        expect("Figure 1: five syllables in grammar 1", "20000", figure_1(stress).form),
        expect("Footnote 8: grammars a trigger, 2 to 9 syllables", " ".join(_FOOTNOTE_8.values()), " ".join(means)),
        expect("Text: grammars that give 20000", "1, 3, 4, 10 and 14", _licensers(stress, "20000")),
        expect("Text: grammars that give 2101010", "7", _licensers(stress, "2101010")),
    ]
    return Chapter(findings, {"table2": languages, "table4": neighbours})


def figure_1(stress: Space) -> Derivation:
    assert stress.theory
    derivations = stress.theory.derivations(stress.settings[stress.find("1")].tolist())
    return next(derivation for derivation in derivations if len(derivation.form) == 5)


def _table_2(v2: Space) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "grammar": name,
            "published": f"{''.join(map(str, setting))}: {', '.join(sorted(forms.split(', ')))}",
            "ours": f"{v2.spell(v2.find(name))}: {', '.join(sorted(v2.language(name)))}",
        }
        for name, *setting, forms in published_table("table2").iter_rows()
    )


def _table_4(stress: Space) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "grammar": name,
            "published": f"{setting}: {neighbours}",
            "ours": f"{stress.spell(stress.find(name))}: {' '.join(stress.neighbours(name))}",
        }
        for name, setting, neighbours in published_table("table4").iter_rows()
    )


def _all_rows(item: str, table: pl.DataFrame) -> Finding:
    equal = int((table["published"] == table["ours"]).sum())
    return expect(item, f"{table.height} rows", f"{equal} equal", equal == table.height)


def _licensers(space: Space, form: str) -> str:
    return listing(space.names_of(space.licensers_of(space.form_numbers[form])))


# Chapter 2 of the thesis: Table 5.


def reproduce_smoothness(stress: Space, shorter: Space) -> Chapter:
    """`stress` has words of 2 to 9 syllables, as the text says, and `shorter` of 2 to 7."""
    table = published_table("table5")
    printed = {measure: table.select(f"^{measure}_.*$").to_numpy() for measure in ("mdt", "gds")}
    measured = mean_distances(stress, "mdt"), mean_distances(shorter, "mdt"), mean_distances(stress, "gds")
    stated, short, gds = (_cells(each) * scale for each, scale in zip(measured, (100, 100, _GDS_SCALE)))
    cells = printed["mdt"].size
    as_stated, as_shorter = (int((abs(ours - printed["mdt"]) <= _ROUNDING).sum()) for ours in (stated, short))
    close = int((abs(gds - printed["gds"]) <= _GDS_TOLERANCE).sum())
    smooth = int(np.all([each.smooth for each in measured], axis=0).sum())
    findings = [
        question("Table 5: MDT, 2 to 9 syllables", f"{cells} cells", f"{as_stated} equal", as_stated == cells),
        expect("Table 5: MDT, 2 to 7 syllables", f"{cells} cells", f"{as_shorter} equal", as_shorter == cells),
        expect("Table 5: MDT means, 2 to 7 syllables", "69 and 86", _means(short)),
        expect("Table 5: GDS, as 100 × GDS / 8", f"{cells} cells", f"{close} within {_GDS_TOLERANCE}", close == cells),
        expect("Text: grammars that are smooth", 48, smooth),
    ]
    ours = {
        f"our_{name}_{side}": values[:, column]
        for name, values in {"mdt_2_to_7": short, "mdt_2_to_9": stated, "gds": gds}.items()
        for column, side in enumerate(("neighbours", "non_neighbours"))
    }
    remarks = {
        "Table 5, MDT": (
            f"The text says words of 2 to 9 syllables, which match {as_stated} of the {cells} cells (means "
            f"{_means(stated)}). Words of 2 to 7 syllables match {as_shorter} (means {_means(short)}). Either way, "
            f"{smooth} of the {len(stress)} grammars are smooth."
        ),
        "Table 5, GDS": (
            "The thesis prints GDS as a percentage, but does not say of what. 100 × GDS / 8, over 2 to 9 syllables, "
            f"is within {abs(gds - printed['gds']).max():.2f} of every cell."
        ),
    }
    return Chapter(findings, {"table5": table.hstack(pl.DataFrame(ours))}, remarks)


def _cells(distances: Distances) -> Array:
    return np.column_stack([distances.neighbours, distances.non_neighbours])


def _means(cells: Array) -> str:
    return " and ".join(f"{mean:.0f}" for mean in cells.mean(axis=0))


# Chapter 3 of the thesis: Figures 2 to 4.


def noise_curves(v2: Space) -> NoiseCurves:
    scenarios = [ListedScenario(space=v2, target=target, learner=Tla(), start="farthest") for target in range(len(v2))]
    return solved_curves(scenarios, LEVELS, TIMES, Pool(1))


def reproduce_noise(v2: Space, curves: NoiseCurves) -> Chapter:
    soon, late = curves.probability[:, 0], curves.probability[:, 1]
    falling = v2.names_of(np.flatnonzero((np.diff(soon) < 0).all(axis=1)))
    peaks = {name: f"{soon[k].max():.4f} at {LEVELS[curves.best[k, 0]]:.0%}" for k, name in enumerate(v2.names)}
    english, gap = v2.find("L5"), abs(late - soon).max()
    findings = [
        expect("Figure 2: success falls with noise for", "L1, L2, L4, L6 and L8", listing(falling)),
        *(expect(f"Figure 3: peak for {name}", peak, peaks[name]) for name, peak in _PEAKS.items()),
        expect("Figure 4: best noise on average", "8%", f"{LEVELS[curves.overall.best[0, 0]]:.0%}"),
        question("Text: change after 300 sentences", "none noticeable", f"up to {gap:.2f} by 3,000", gap < _NOTICEABLE),
    ]
    remark = (
        f"Chapter 3 says that more data changes nothing noticeable. At 1% noise, L5 rises from {soon[english, 1]:.3f} "
        f"to {late[english, 1]:.3f} by 3,000 sentences, and its best level of noise falls from "
        f"{LEVELS[curves.best[english, 0]]:.0%} to {LEVELS[curves.best[english, 1]]:.0%}."
    )
    table = pl.DataFrame({"noise": LEVELS, **dict(zip(v2.names, soon)), "mean": soon.mean(axis=0)})
    return Chapter(findings, {"figures2-4": table}, {"300 sentences": remark})


# Chapter 4 of the thesis: Tables 6 to 8, which are samples, against the genetic learner's exact chain.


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


# What the thesis and the slides say of the TLA in v2.


def reproduce_learnability(v2: Space) -> Chapter:
    solutions = [
        SolvedChain(ListedScenario(space=v2, target=target, learner=Tla(), exact=True)) for target in range(len(v2))
    ]
    possible = np.array([solution.possible for solution in solutions])
    certain = np.array([solution.certain for solution in solutions])
    learnable = np.array([solution.certain.all() for solution in solutions])
    in_floats = [SolvedChain(replace(solution.scenario, exact=False)) for solution in compress(solutions, learnable)]
    slowest = [pace(solution, 0.99).from_slowest or 0 for solution in in_floats]
    chance: Fraction = solutions[v2.find("L5")].success()[v2.find("L1")]
    findings = [
        expect(
            "Text and slides: unlearnable targets", "L3, L5 and L7", listing(v2.names_of(np.flatnonzero(~learnable)))
        ),
        expect("Table 7: doomed pairs", _published_pairs(7), _pairs(v2, ~possible)),
        expect("Table 8: pairs at risk", _published_pairs(8), _pairs(v2, possible & ~certain)),
        expect(
            "Text: sentences for the TLA to converge",
            "within 100 to 200",
            f"99% within {min(slowest)} to {max(slowest)}",
            100 <= max(slowest) <= 200,
        ),
        question("Slides: a path of triggers ensures success", "conjectured", f"L1 to L5: {chance}", chance == 1),
    ]
    remark = (
        f"A path of local triggers from one source does not ensure success, as the slides go on to say: L1 has one to "
        f"L5, and gets there with chance {chance}. A local trigger from every source does ensure it."
    )
    return Chapter(findings, remarks={"The slides on triggers": remark})


def _published_pairs(table: int) -> str:
    rows = published_table("tables6-8").filter(table=table)
    return " ".join(f"{source}→{target}" for source, target in rows.select("start", "target").iter_rows())


def _pairs(space: Space, chosen: Mask) -> str:
    return " ".join(f"{space.names[source]}→{space.names[target]}" for target, source in np.argwhere(chosen))
