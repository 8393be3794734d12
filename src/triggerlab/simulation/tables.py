"""A simulation as tables: a row a scenario, a row a checkpoint, and a row a run.

`labels` has a row for each scenario, with the columns that say which it is.
"""

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from triggerlab.core.runs import Runs
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import is_listed
from triggerlab.simulation.accumulator import Accumulator
from triggerlab.simulation.jobs import Chunk, Job
from triggerlab.simulation.rows import joined
from triggerlab.simulation.tallies import wilson

_ROWS_A_FRAME = 2**16
_UNJUDGED = pl.lit(None, pl.Boolean)


def has_success(scenario: Scenario) -> bool:
    """Success means nothing to a learner of ranking values that hears several outputs for one input."""
    if not scenario.learner.needs_tableaux or scenario.input is None:
        return True
    return not copy.copy(scenario).varies  # on a copy, so that what it caches is freed


def rates(successes: pl.Series, runs: pl.Series) -> dict[str, pl.Series]:
    """The columns of a success rate with its 95% interval, empty where `successes` is."""
    won = successes.cast(pl.Float64).to_numpy()
    total = runs.to_numpy()
    low, high = wilson(won, total)
    columns = {"success": won / total, "success_low": low, "success_high": high}
    return {name: pl.Series(name, column, nan_to_null=True) for name, column in columns.items()}


def pool_targets(frame: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """Rows of a summary, added up over their targets."""
    groups = frame.drop_nulls("successes").group_by(keys, maintain_order=True)
    totals = groups.agg(pl.col("runs", "successes").sum())
    return totals.with_columns(**rates(totals["successes"], totals["runs"]))


def summary_table(accumulator: Accumulator, labels: pl.DataFrame) -> pl.DataFrame:
    job = accumulator.job
    numbers = range(len(job.scenarios))
    tallies = [accumulator.tallies[number] for number in numbers]
    verdicts = _verdicts(job)
    runs = pl.Series([tally.runs for tally in tallies])
    successes = pl.Series([t.successes if known else None for t, known in zip(tallies, verdicts)], dtype=pl.Int64)
    columns = {
        **labels.to_dict(),
        "runs": runs,
        **rates(successes, runs),
        "median_sentences": pl.Series([_median(accumulator, number) for number in numbers], dtype=pl.Float64),
        "successes": successes,
        "timed_out": [tally.timed_out for tally in tallies],
        "sentence_limit": [budget.sentences for budget in job.budgets],
    }
    for after in sorted({after for budget in set(job.budgets) for after in budget.checkpoints}):
        shares = [
            int(tally.successes_at[budget.checkpoints.index(after)]) / tally.runs
            if known and after <= budget.sentences
            else None
            for tally, budget, known in zip(tallies, job.budgets, verdicts)
        ]
        columns[f"success_after_{after}"] = pl.Series(shares, dtype=pl.Float64)
    return pl.DataFrame(columns)


def checkpoint_table(accumulator: Accumulator, labels: pl.DataFrame) -> pl.DataFrame:
    job = accumulator.job
    numbers = [number for number, known in enumerate(_verdicts(job)) if known]
    scenario = np.repeat(np.array(numbers, int), [len(job.budgets[number].checkpoints) for number in numbers])
    runs = pl.Series([budget.runs for budget in job.budgets]).gather(scenario)
    successes = pl.Series([n for k in numbers for n in accumulator.tallies[k].successes_at.tolist()], dtype=pl.Int64)
    return pl.DataFrame(
        {
            **labels[scenario].to_dict(),
            "after": pl.Series([after for k in numbers for after in job.budgets[k].checkpoints], dtype=pl.Int64),
            "runs": runs,
            **rates(successes, runs),
            "successes": successes,
        }
    )


def run_frames(
    accumulator: Accumulator, labels: pl.DataFrame, chunks: Iterable[Chunk], after: Sequence[int]
) -> Iterator[pl.DataFrame]:
    """A row for each run of these chunks, which are in order. Every frame has every learner's columns."""
    job = accumulator.job
    names, known = _grammar_names(job), _verdicts(job)

    def frame_of(number: int, runs: Runs) -> pl.DataFrame:
        scenario, checkpoints = job.scenarios[number], job.budgets[number].checkpoints
        final = names.gather(runs.final) if runs.final.ndim == 1 else scenario.names_of(runs.final)
        verdicts = {f"success_after_{count}": runs.success_at[:, checkpoints.index(count)] for count in after}
        columns = {
            "final": final,
            "success": runs.success,
            "sentences": runs.sentences,
            "timed_out": runs.timed_out,
            **verdicts,
            **runs.details,
        }
        frame = pl.DataFrame(columns, nan_to_null=True)
        return frame if known[number] else frame.with_columns(**dict.fromkeys(["success", *verdicts], _UNJUDGED))

    examples = [frame_of(number, accumulator.sample([number])) for number in job.examples]
    blank = pl.concat([frame.clear() for frame in examples], how="diagonal")
    for group in _frame_sized(chunks):
        by_learner = defaultdict(list)
        for chunk in group:
            by_learner[job.learner_of[chunk.span.scenario]].append(chunk)
        parts = []
        for own in by_learner.values():
            runs = joined([chunk.rows for chunk in own if chunk.rows])
            parts.append(frame_of(own[0].span.scenario, runs).with_columns(**_positions(own)))
        frame = pl.concat([blank, *parts], how="diagonal")
        frame = frame.sort("scenario", "run") if len(parts) > 1 else frame
        yield labels[frame["scenario"]].hstack(frame.select("run", pl.exclude("scenario", "run")))


def _median(accumulator: Accumulator, number: int) -> float | None:
    """None where it is only the limit, as it is for learners that hear every sentence."""
    median = accumulator.medians[number]
    return None if median == accumulator.job.budgets[number].sentences else median


def _verdicts(job: Job) -> list[bool]:
    """Whether each scenario is judged. That depends only on its learner and what it hears."""
    keys = [(learner, id(each.input), id(each.later)) for learner, each in zip(job.learner_of, job.scenarios)]
    answers = {key: has_success(scenario) for key, scenario in dict(zip(keys, job.scenarios)).items()}
    return [answers[key] for key in keys]


def _grammar_names(job: Job) -> pl.Series:
    for scenario in job.scenarios:
        if is_listed(scenario.space):
            return pl.Series(list(scenario.space.names), dtype=pl.String)
    return pl.Series([], dtype=pl.String)


def _positions(chunks: list[Chunk]) -> dict[str, pl.Series]:
    """Each row's scenario, and its run counted from 1."""
    scenario, first, runs = np.array([chunk.span for chunk in chunks], np.int64).T
    first_row = runs.cumsum() - runs
    place_in_chunk = np.arange(runs.sum()) - np.repeat(first_row, runs)
    run = np.repeat(first, runs) + place_in_chunk + 1
    return {"scenario": pl.Series(np.repeat(scenario, runs)), "run": pl.Series(run)}


def _frame_sized(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    group, rows = [], 0
    for chunk in chunks:
        group.append(chunk)
        rows += chunk.span.runs
        if rows >= _ROWS_A_FRAME:
            yield group
            group, rows = [], 0
    if group:
        yield group
