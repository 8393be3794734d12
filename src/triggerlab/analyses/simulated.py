"""Simulated runs, counted, for the analyses of learners that have no exact chain."""

from collections.abc import Sequence

from triggerlab.analyses.outcomes import with_worst_start
from triggerlab.core.scenario import Scenario
from triggerlab.simulation.jobs import Budget, Chunk, Job, run_job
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
    labels: Sequence[object] = (),
) -> list[Tally]:
    """The tally of `runs` learners on each scenario."""
    budget = Budget(runs=runs, sentences=sentences, checkpoints=tuple(checkpoints))
    job = Job(
        scenarios=scenarios,
        budgets=[budget] * len(scenarios),
        seed=seed,
        resolve_start=with_worst_start,
        labels=tuple(labels),
        finals=True,
    )
    tallies: dict[int, Tally] = {}

    def count(chunks: list[Chunk]) -> None:
        for span, tally, _ in chunks:
            if span.scenario in tallies:
                tally += tallies[span.scenario]
            tallies[span.scenario] = tally

    run_job(job, pool, count)
    return [tallies[number] for number in range(len(scenarios))]
