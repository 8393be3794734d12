"""Simulated runs, counted, for the analyses of learners that have no exact chain."""

from collections.abc import Sequence

from triggerlab.analyses.outcomes import with_worst_start
from triggerlab.core.runs import Runs
from triggerlab.core.scenario import Scenario
from triggerlab.simulation.jobs import Budget, Chunk, Job, run_job
from triggerlab.simulation.rows import joined
from triggerlab.simulation.tallies import Tally
from triggerlab.support.parallel import Pool


def tally_runs(
    scenarios: Sequence[Scenario],
    *,
    runs: int,
    sentences: int,
    seed: int,
    pool: Pool,
    checkpoints: Sequence[int] = (),
) -> list[Tally]:
    """The tally of `runs` learners on each scenario."""
    budget = Budget(runs=runs, sentences=sentences, checkpoints=tuple(checkpoints))
    job = Job(
        scenarios=scenarios,
        budgets=[budget] * len(scenarios),
        seed=seed,
        resolve_start=with_worst_start,
    )
    tallies: dict[int, Tally] = {}

    def count(chunks: list[Chunk]) -> None:
        for span, tally, _ in chunks:
            if span.scenario in tallies:
                tally += tallies[span.scenario]
            tallies[span.scenario] = tally

    run_job(job, pool, count)
    return [tallies[number] for number in range(len(scenarios))]


def kept_runs(
    scenarios: Sequence[Scenario],
    counts: Sequence[int],
    *,
    sentences: int,
    seed: int,
    pool: Pool,
    labels: Sequence[object],
    stream: str,
) -> list[Runs]:
    """So many runs of each scenario, whole and in order. The scenarios have one target, but streams of their own."""
    names = [f"{stream} {number}" for number in range(len(scenarios))]
    job = Job(
        scenarios=scenarios,
        budgets=[Budget(runs=count, sentences=sentences) for count in counts],
        seed=seed,
        resolve_start=with_worst_start,
        labels=tuple(labels),
        keep=max(counts),
        stream_names=names if len(scenarios) > 1 else [stream],
    )
    chunks: list[Chunk] = []
    run_job(job, pool, chunks.extend)
    parts: list[list[Runs]] = [[] for _ in scenarios]
    for span, _, rows in sorted(chunks, key=lambda chunk: chunk.span):
        parts[span.scenario] += [rows] if rows else []
    return [joined(each) for each in parts]
