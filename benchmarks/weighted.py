"""MaxEnt and its cross-validation beside SciPy, an HG typology beside HiGHS, and a "no" from `rank`, on one core."""

import tempfile
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from measure import best_time, command_cost, report
from peers.weighted_peers import highs_typology, scipy_cross_validation, scipy_maxent, synthetic

import triggerlab as tl
from triggerlab.domains.ot_metrics import ot_metrics

SIGMA = 10
REFUSALS = 30


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def beside(name: str, ours: Callable[[], object], peer: Callable[[], object], repeats: int = 3) -> dict[str, object]:
    ours()
    seconds, peer_seconds = best_time(ours), best_time(peer, repeats)
    ratio = peer_seconds / seconds
    return {"job": name, "seconds": seconds, "peer": peer_seconds, "ratio": ratio, "megabytes": peak_megabytes(ours)}


def write_tableaux(path: Path, violations: np.ndarray, frequencies: np.ndarray, starts: np.ndarray) -> None:
    rows = np.arange(len(frequencies))
    columns = {"input": starts.searchsorted(rows, "right"), "candidate": rows, "frequency": frequencies.astype(int)}
    marks = {f"C{number}": column for number, column in enumerate(violations.T.astype(np.int8))}
    pl.DataFrame({**columns, **marks}).write_csv(path, separator="\t")


def maxent(path: Path) -> dict[str, object]:
    problem, space = synthetic(), tl.load(path)
    assert abs(tl.weigh(space, sigma=SIGMA).log_likelihood - scipy_maxent(*problem, SIGMA)[1]) < 1e-3
    return beside(
        "MaxEnt with standard errors, 200,000 x 50",
        lambda: tl.weigh(space, sigma=SIGMA).table,
        lambda: scipy_maxent(*problem, SIGMA),
    )


def cross_validation(folder: Path, inputs: int, candidates: int, constraints: int) -> dict[str, object]:
    """Five folds and three priors. Each side deals its own folds, and ours also fits all the data under each prior."""
    violations, frequencies, starts = problem = synthetic(inputs, candidates, constraints)
    write_tableaux(folder / "folds.txt", *problem)
    space, sigmas = tl.load(folder / "folds.txt"), [1, 10, 100]

    def ours() -> list[float]:
        return tl.weigh(space, folds=5, vary={"sigma": sigmas}, seed=1).table["test_log_likelihood"].to_list()

    def peer() -> list[float]:
        folds = np.random.default_rng(1).multinomial(frequencies.astype(int), [1 / 5] * 5).T.astype(float)
        return scipy_cross_validation(violations, folds, starts, sigmas)

    assert np.allclose(ours(), peer(), rtol=0.01)
    return beside(f"Cross-validation, {len(frequencies):,} x {constraints}", ours, peer, repeats=1)


def harmonic_typology() -> dict[str, object]:
    """The words of two and three syllables, with their structure heard."""
    stress = ot_metrics("2-3").tableaux
    heard = replace(stress, forms=stress.candidates, form_of=np.arange(len(stress.candidates), dtype=np.int32))
    profiles = np.split(stress.violations.astype(float), stress.offsets[1:-1])

    def ours() -> None:
        assert tl.typology(tl.RankingSpace(name="stress", tableaux=heard), model="hg").table.height == 3_942

    def peer() -> None:
        assert highs_typology(profiles) == 3_942

    return beside("HG typology, 3,942 languages", ours, peer, repeats=1)


def refusal() -> dict[str, object]:
    """The slowest "no", among languages with one word from another, beside the whole typology."""
    space, random = ot_metrics(), np.random.default_rng(1)
    samples, refused = space.names_of(np.array(space.typology.samples)), []
    while len(refused) < REFUSALS:
        forms, others = (space.language(str(sample)) for sample in random.choice(samples, 2))
        word = random.integers(len(forms))
        heard = dict.fromkeys([*forms[:word], others[word], *forms[word + 1 :]], 1)
        if not tl.rank(space, input=heard).consistent:
            refused.append(heard)
    slowest = max(refused, key=lambda heard: best_time(lambda: tl.rank(space, input=heard)))
    return beside('A "no" from rank', lambda: tl.rank(ot_metrics(), input=slowest), lambda: tl.typology(ot_metrics()))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "synthetic.txt"
        write_tableaux(path, *synthetic())
        cost = command_cost("weigh", str(path), "--sigma", str(SIGMA))
        report("Whole process", [{"job": "weigh, 200,000 x 50, from its file", **cost._asdict()}])
        report("Beside SciPy, HiGHS and the typology", [maxent(path), harmonic_typology(), refusal()])
        sizes = [(100, 5, 10), (1_000, 10, 20), (10_000, 20, 50)]
        report("Cross-validation beside SciPy", [cross_validation(Path(folder), *size) for size in sizes])


if __name__ == "__main__":
    main()
