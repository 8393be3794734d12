"""`simulate`: how often learners succeed and how many sentences they need, by running them."""

import copy
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import polars as pl

from triggerlab.analyses.outcomes import with_worst_start
from triggerlab.commands.shared.loading import LearnerLike, SpaceLike, load_learners, several
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import (
    Counts,
    Study,
    chosen_seed,
    plan,
    seed_notice,
    sentence_counts,
)
from triggerlab.commands.simulate import words as view
from triggerlab.commands.simulate.budgets import budgets_for
from triggerlab.simulation.accumulator import Accumulator, sample_size
from triggerlab.simulation.jobs import Chunk, Job, run_job
from triggerlab.simulation.journal import Journal
from triggerlab.simulation.tables import checkpoint_table, run_frames, summary_table
from triggerlab.simulation.upgrading import earlier_run
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, unknown
from triggerlab.support.files import check_writable
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.views.document import Block
from triggerlab.views.export import ENDINGS, MOST_ROWS, format_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from triggerlab.analyses.rankings.fit import RankingFit

_MOST_RUNS_HELD = 2_000_000
_MOST_RUNS_IN_A_FRAME = 200_000_000


@command
def simulate(
    space: SpaceLike,
    *,
    after: Counts = None,
    each: bool = False,
    runs: int | str | None = None,
    sentences: int | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    resume: bool = False,
    format: str | None = None,
    output: str | Path | None = None,
    **options: Unpack[ScenarioOptions],
) -> "Simulation":
    """Run learners on each target, and count how often they succeed and after how many sentences.

    The result has `.summary` and `.runs`; `each` chooses the second to print or write. With `output`, work
    is saved as it is done, so that `resume` can finish an interrupted job. `format` overrides its ending.
    """
    if resume and not output:
        raise TriggerlabError("--resume finishes a run that was writing to a file. Give that file with -o.")
    learners = options["learner"] = several(options["learner"])
    earlier = earlier_run(Path(output)) if resume and output else None
    if earlier:
        options["learner"] = earlier.learners(load_learners(learners))
    study = plan(space, simulated=True, **options)
    pool, times = Pool(workers, scheduler), sentence_counts(after)
    each_learner, reductions = budgets_for(study, runs, sentences, times)
    if earlier:
        each_learner = earlier.budgets(each_learner, runs=runs, sentences=sentences, after=times)
        reductions = (earlier.notice(study.learners, each_learner),)
    budgets = each_learner * len(study.targets)
    total = sum(budget.runs for budget in budgets)
    every_row = each or (total <= _MOST_RUNS_HELD and not output)
    job = Job(
        scenarios=study.scenarios,
        budgets=budgets,
        seed=chosen_seed(seed),
        resolve_start=with_worst_start,
        keep=max(budget.runs for budget in budgets) if every_row else sample_size(len(budgets)),
    )
    request = _Request(study, pool, times, each, seeded=seed is not None, notices=(*study.notices, *reductions))
    format = format or (format_of(output, ENDINGS) if output else None)
    _check_format(format, total if each else len(budgets))
    if output:
        return _written(job, request, Path(output), format, resume, _scripts(learners))
    store = Journal() if each and total > _MOST_RUNS_HELD else None
    accumulator = Accumulator(job, store)
    run_job(job, pool, accumulator.receive)
    return _result(accumulator, request, store)


@dataclass(frozen=True)
class _Request:
    study: Study
    pool: Pool
    after: list[int]
    each: bool
    seeded: bool
    notices: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simulation(Result):
    request: _Request
    accumulator: Accumulator
    store: Journal | None = None  # every run, if they may not fit in the accumulator

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each target and learner. The interval is Wilson's at 95%; the median is over successful runs."""
        return summary_table(self.accumulator)

    @cached_property
    def runs(self) -> pl.DataFrame:
        """A row a run. Runs that were too many to keep are done again, with the same outcome."""
        if (total := self.summary["runs"].sum()) > _MOST_RUNS_IN_A_FRAME:
            raise TooLargeError(f"{total:,} runs are too many for one frame. Use each=True and output='runs.parquet'.")
        return pl.concat(self._run_frames())

    @cached_property
    def checkpoints(self) -> pl.DataFrame:
        """Success after equal numbers of sentences: those in `after`, or a standard series in a comparison."""
        return checkpoint_table(self.accumulator)

    @cached_property
    def setting_order(self) -> pl.DataFrame:
        """For weight learners, the parameters from the first set to the last, over each target's first runs."""
        from triggerlab.learners.weights.columns import setting_order

        study = self.request.study
        rows = [
            (learner.spec, *time)
            for learner, numbers in zip(study.learners, study.by_condition(range(len(study.scenarios))))
            for time in setting_order(self.accumulator.sample(numbers).details)
        ]
        schema = {"learner": pl.String, "parameter": pl.String, "share_set": pl.Float64, "median_sentences": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row")

    @cached_property
    def fits(self) -> dict[str, "RankingFit"]:
        """For each learner of ranking values on a single target: its `.values` and predicted `.frequencies`."""
        job = self.accumulator.job
        if len(job.scenarios) > len(job.examples) or not any(each.learner.needs_tableaux for each in job.scenarios):
            return {}
        from triggerlab.analyses.rankings.fit import ranking_fit

        return {
            scenario.learner.spec: ranking_fit(copy.copy(scenario), self.accumulator.sample([number]), job.seed)
            for number, scenario in enumerate(job.scenarios)
            if scenario.learner.needs_tableaux
        }

    def frames(self) -> Iterator[pl.DataFrame]:
        return self._run_frames() if self.request.each else iter([self.summary])

    def blocks(self) -> list[Block]:
        job, summary = self.accumulator.job, self.summary
        examples = [job.scenarios[number] for number in job.examples]
        if self.request.each:
            tables, described = view.run_blocks(next(self._run_frames()), summary), []
        else:
            tables = [*view.summary_blocks(summary), *view.checkpoint_blocks(self.checkpoints)]
            tables += [*view.order_blocks(self.setting_order), *view.fit_blocks(self.fits)]
            described = [*self.setting_order["learner"], *self.fits]
        size = self.accumulator.sample_size
        sampled = any(spec in described and runs > size for spec, runs in summary["learner", "runs"].rows())
        legend = view.legend(examples, summary, job.seed, size if sampled else None)
        return [view.verdict(examples, summary, self.fits), *tables, legend]

    def plot(self) -> "Figure":
        """Success for each target, beside success after equal numbers of sentences or the sentences needed.

        For ranking values learned from one target, those values and the frequencies that they predict.
        """
        from triggerlab.commands.simulate.figure import fit_figure, simulation_figure

        unjudged = self.summary["success"].is_null().all()
        if self.fits and (unjudged or self.checkpoints.is_empty()):
            return fit_figure(self.fits)
        if unjudged:
            raise TriggerlabError("This input varies, so the figure is of one target's frequencies. Give one --target.")
        return simulation_figure(self.summary.drop_nulls("success"), self.checkpoints, self.request.study.space.name)

    def _run_frames(self) -> Iterator[pl.DataFrame]:
        return run_frames(self.accumulator, self._chunks(), self.request.after)

    def _chunks(self) -> Iterable[Chunk]:
        if self.accumulator.chunks is not None:
            return sorted(self.accumulator.chunks, key=lambda chunk: chunk.span)
        if self.store:
            return self.store.chunks()
        job, store = self.accumulator.job, Journal()
        run_job(replace(job, keep=max(budget.runs for budget in job.budgets)), self.request.pool, store.add)
        return store.chunks()


def _written(
    job: Job, request: _Request, output: Path, format: str | None, resume: bool, scripts: list[str]
) -> Simulation:
    from triggerlab.simulation.descriptions import describe
    from triggerlab.simulation.resuming import resumed, unfinished

    check_writable(output)
    with unfinished(output, resume) as journal:
        if (stored := journal.description) and not request.seeded:
            job = replace(job, seed=stored["seed"])
        accumulator = Accumulator(job, journal)
        finished = resumed(accumulator, journal, describe(job, request.study.space, each=request.each, script=scripts))
        run_job(job, request.pool, accumulator.receive, finished=finished)
        result = _result(accumulator, request, journal)
        result.save(output, format)
    done = sum(span.runs for span in finished)
    notices = list(result.notices)
    if done:
        notices.append(f"Resumed after {counted(done, 'finished run')}.")
    elif resume:
        notices.append("Nothing to resume: this was a new run.")
    return replace(result, store=None, notices=tuple(notices))


def _result(accumulator: Accumulator, request: _Request, store: Journal | None) -> Simulation:
    job, study = accumulator.job, request.study
    budgets = [job.budgets[number] for number in job.examples]
    used = {"runs": [budget.runs for budget in budgets], "sentences": [budget.sentences for budget in budgets]}
    drawn = () if request.seeded else seed_notice(job.seed)
    return Simulation(
        request=request,
        accumulator=accumulator,
        store=store,
        scenario={**study.record, **used, "after": request.after or None},
        seed=job.seed,
        notices=(*request.notices, *drawn),
    )


def _check_format(format: str | None, rows: int) -> None:
    if format is not None and format not in ENDINGS.values():
        raise unknown("format", format, ENDINGS.values())
    if format in MOST_ROWS and rows > MOST_ROWS[format]:
        raise TooLargeError(f"{rows:,} rows are too many for {format}, which takes {MOST_ROWS[format]:,}. Use csv.")


def _scripts(learners: list[LearnerLike]) -> list[str]:
    """A digest of each script that defines a learner."""
    paths = [spec.rpartition(".py:")[0] for spec in learners if isinstance(spec, str) and ".py:" in spec]
    return [hashlib.sha256(Path(f"{path}.py").read_bytes()).hexdigest() for path in paths]
