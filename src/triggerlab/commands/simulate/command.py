"""`simulate`: how often learners succeed and how many sentences they need, by running them."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import polars as pl

from triggerlab.analyses.outcomes import with_worst_start
from triggerlab.commands.shared.conditions import Vary
from triggerlab.commands.shared.inputs import Inputs, Source, read_sources
from triggerlab.commands.shared.loading import LearnerLike, SpaceLike, load, load_learners, several
from triggerlab.commands.shared.options import SIMULATION, flag
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result, whole_table
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import (
    Counts,
    Study,
    chosen_seed,
    plan,
    seed_notice,
    sentence_counts,
)
from triggerlab.commands.simulate import words
from triggerlab.commands.simulate.budgets import budgets_for
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.simulation.accumulator import Accumulator, sample_size
from triggerlab.simulation.jobs import Budget, Job, Observer, run_job
from triggerlab.simulation.journal import Journal
from triggerlab.simulation.resuming import describe, open_journal, resume_into
from triggerlab.simulation.upgrading import AnySpace, EarlierRun, earlier_run
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing, unknown
from triggerlab.support.files import check_writable
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.views.document import Block
from triggerlab.views.export import ENDINGS, check_rows, format_of
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from triggerlab.analyses.rankings.fit import RankingFit

_MOST_RUNS_HELD = 2_000_000
_MOST_RUNS_IN_A_FRAME = 200_000_000
_FROM_EVERY_RUN = ("each", "order")  # the tables that are made from rows, not from tallies

EXAMPLES = (
    "simulate v2 --learner genetic --seed 1",
    "simulate colag --learner tla --learner variational --plot learners.png",
    "simulate v2 --target L5 --learner variational --vary rate=0.005,0.02,0.08 --plot rates.png",
    "simulate colag --target german --learner variational --order",
    "simulate colag --target english --learner variational --development --plot curves.png",
    "simulate colag --target english --runs 1e8 --each -o runs.parquet --resume",
)
OPTIONS = {
    "each": flag("--each", "A row for each run."),
    "order": flag(
        "--order", "For each parameter: how often it is set right and wrong, when, and on how much evidence."
    ),
    "development": flag(
        "--development",
        "For each parameter over time: the mean weight of the target's value, or the share of learners that hold it.",
    ),
    "resume": flag("--resume", "Carry on with the unfinished run that was writing to -o.", SIMULATION),
}


@command(OPTIONS)
def simulate(
    space: SpaceLike,
    *,
    vary: Vary = None,
    after: Counts = None,
    each: bool = False,
    order: bool = False,
    development: bool = False,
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

    The result has `.summary` and `.runs`. The flags `each`, `order` and `development` choose another table to print
    or write. With `output`, work is save_result as it is done, so that `resume` can finish an interrupted job.
    """
    if resume and not output:
        raise TriggerlabError("--resume finishes a run that was writing to a file. Give that file with -o.")
    shown = _shown_table(each=each, order=order, development=development)
    learners = options["learner"] = several(options["learner"])
    earlier = earlier_run(Path(output)) if resume and output else None
    if earlier:
        options["learner"] = earlier.learners(load_learners(learners))
        space = earlier.space(load(space))
        options["input"] = _earlier_sources(earlier, options["input"], space)
    study = plan(space, simulated=True, vary=vary, **options)
    pool, times = Pool(workers, scheduler), sentence_counts(after)
    budgets, reductions = budgets_for(study, runs, sentences, times, development=development)
    if earlier:
        budgets = earlier.budgets(budgets, runs=runs, sentences=sentences, after=times)
        reductions = tuple(earlier.notices(study.learners, budgets, study.scenarios))

    total = len(study.targets) * sum(budget.runs for budget in budgets)
    needs_every_run = shown in _FROM_EVERY_RUN
    keeps_every_run = needs_every_run or (total <= _MOST_RUNS_HELD and not output)
    job = _job(study, budgets, chosen_seed(seed), shown, keeps_every_run)
    format = format or (format_of(output, ENDINGS) if output else None)
    _check_format(format, total if each else len(study.scenarios))

    record = {
        **study.record,
        "runs": [budget.runs for budget in budgets],
        "sentences": [budget.sentences for budget in budgets],
        "after": times or None,
    }

    def result_of(accumulator: Accumulator, store: Journal | None) -> Simulation:
        used = accumulator.job.seed
        return Simulation(
            tables=SimulationTables(study, accumulator, pool, times, store),
            shown=shown,
            scenario=record,
            seed=used,
            labels=study.grammar_labels,
            notices=(*study.notices, *reductions, *(seed_notice(used) if seed is None else ())),
        )

    if not output:
        store = Journal() if needs_every_run and total > _MOST_RUNS_HELD else None
        accumulator = Accumulator(job, store)
        run_job(job, pool, accumulator.receive)
        return result_of(accumulator, store)

    def save_result(accumulator: Accumulator, journal: Journal) -> Simulation:
        result = result_of(accumulator, journal)
        result.save(output, format)
        result.tables.store = None  # it is about to be deleted
        return result

    described = _stored_options(study, learners, shown)
    result, done = _run_stored(
        job, study.space, described, pool, Path(output), save_result, resume=resume, seeded=seed is not None
    )
    return replace(result, notices=(*result.notices, *words.resumption(done, asked=resume)))


def _earlier_sources(earlier: EarlierRun, given: Inputs, space: AnySpace) -> list[Source]:
    """What --input meant to the release that began the job."""
    sources = [replace(source, heard=earlier.input(source.heard, space)) for source in read_sources(given, space)]
    return [replace(source, replaces=False) for source in sources] if earlier.mixes_at_first_sentence else sources


def _shown_table(**flags: bool) -> str:
    asked = [name for name, is_asked in flags.items() if is_asked]
    if len(asked) > 1:
        named = listing([f"--{name}" for name in asked])
        raise TriggerlabError(f"{named} are different tables. Ask for one at a time; one --seed gives the same runs.")
    return asked[0] if asked else "summary"


def _job(study: Study[Scenario], budgets: list[Budget], seed: int, shown: str, keeps_every_run: bool) -> Job:
    """`budgets` has one for each condition."""
    budget_of = dict(zip(study.conditions, budgets))
    return Job(
        scenarios=study.scenarios,
        budgets=[budget_of[condition] for condition in study.condition_of],
        seed=seed,
        resolve_start=with_worst_start,
        keep=max(budget.runs for budget in budgets) if keeps_every_run else sample_size(len(study.scenarios)),
        stream_names=[condition.given.stream_name for condition in study.condition_of] if study.varied else (),
        observe=_observer(study, shown),
    )


def _observer(study: Study[Scenario], shown: str) -> Observer | None:
    if shown == "development":
        from triggerlab.analyses.development import check_can_develop, observe_development

        for scenario in study.grid[0]:
            check_can_develop(scenario)
        return observe_development
    if shown == "order":
        from triggerlab.analyses.setting_order import check_can_order, observe_setting_times

        for scenario in study.grid[0]:
            check_can_order(scenario)
        return observe_setting_times
    return None


def _check_format(format: str | None, rows: int) -> None:
    if format is None:
        return
    if format not in ENDINGS.values():
        raise unknown("format", format, ENDINGS.values())
    check_rows(format, rows)


def _run_stored(
    job: Job,
    space: GrammarSpace,
    options: Mapping[str, object],
    pool: Pool,
    output: Path,
    save: Callable[[Accumulator, Journal], "Simulation"],
    *,
    resume: bool,
    seeded: bool,
) -> tuple["Simulation", int]:
    """Run a job that saves its work beside its output as it goes. Stored work must have had the same `options`.

    It returns what `save` gives, and how many runs were finished before.
    """
    check_writable(output)
    with open_journal(output, resume) as journal:
        if (stored := journal.description) and not seeded:
            job = replace(job, seed=stored["seed"])
        accumulator = Accumulator(job, journal)
        finished = resume_into(accumulator, journal, describe(job, space, **options))
        run_job(job, pool, accumulator.receive, finished=finished)
        return save(accumulator, journal), sum(span.runs for span in finished)


def _stored_options(study: Study[Scenario], learners: Sequence[LearnerLike], shown: str) -> dict[str, object]:
    """What decides the result besides the job itself. An option that an earlier release lacked is None if unused."""
    return {
        "each": shown == "each",
        "order": shown == "order" or None,
        "development": shown == "development" or None,
        "vary": [each.values_phrase for each in study.conditions] if study.varied else None,
        "script": _script_digests(learners),
    }


def _script_digests(learners: Sequence[LearnerLike]) -> list[str]:
    """A digest of each script that defines a learner."""
    paths = [spec.rpartition(".py:")[0] for spec in learners if isinstance(spec, str) and ".py:" in spec]
    return [hashlib.sha256(Path(f"{path}.py").read_bytes()).hexdigest() for path in paths]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simulation(Result):
    tables: SimulationTables
    shown: str

    @whole_table
    def summary(self) -> pl.DataFrame:
        """A row for each target and learner. The interval is Wilson's at 95%; the median is over successful runs."""
        return self.tables.summary

    @whole_table
    def runs(self) -> pl.DataFrame:
        """A row a run. Runs that were too many to keep are done again, with the same outcome."""
        if (total := self.summary["runs"].sum()) > _MOST_RUNS_IN_A_FRAME:
            raise TooLargeError(f"{total:,} runs are too many for one frame. Use each=True and output='runs.parquet'.")
        return pl.concat(self.tables.run_frames())

    @whole_table
    def checkpoints(self) -> pl.DataFrame:
        """Success after equal numbers of sentences: those in `after`, or a standard series in a comparison."""
        return self.tables.checkpoints

    @whole_table
    def order(self) -> pl.DataFrame:
        """For each target and learner, the parameters from the first set to the last, over every run."""
        if self.shown != "order":
            raise TriggerlabError("Give order=True for the order over every run, or use `.setting_order`.")
        return self.tables.order

    @whole_table
    def correlations(self) -> pl.DataFrame:
        """For each target and learner, the `rank_correlation` of the parameters' `share` of evidence and their time."""
        if self.shown != "order":
            raise TriggerlabError("The correlation is of the times in `.order`. Give order=True.")
        return self.tables.correlations

    @whole_table
    def development(self) -> pl.DataFrame:
        """The mean weight of each of the target's values, or the share of learners that hold it, over time."""
        if self.shown != "development":
            raise TriggerlabError("Development is followed only if it is asked for. Give development=True.")
        return self.tables.development

    @whole_table
    def setting_order(self) -> pl.DataFrame:
        """As `order`, for learners with weights, over each target's first runs. It need not be asked for."""
        return self.tables.setting_order

    @property
    def fits(self) -> dict[str, "RankingFit"]:
        """For each learner of ranking values on a single target: its `.values` and predicted `.frequencies`."""
        return self.tables.fits

    def frames(self) -> Iterator[pl.DataFrame]:
        return self.tables.run_frames() if self.shown == "each" else iter([getattr(self, self.shown)])

    def blocks(self) -> list[Block]:
        return words.simulation_blocks(self.tables, self.shown)

    def plot(self, ax: Panels = None) -> "Figure":
        """Success for each target, beside success after equal numbers of sentences or the sentences needed.

        With `vary` the axis is the first varied value, and with `development` each parameter has a curve. With
        `order`, further panels plot each parameter's time against its share of evidence. For
        ranking values learned from one target, it shows those values and the frequencies that they predict.
        """
        from triggerlab.commands.simulate.figure import figure_of

        return figure_of(ax, self.tables, self.shown)
