"""The whole tables of a finished simulation."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.commands.shared.study import Study
from triggerlab.core.runs import Runs
from triggerlab.core.scenario import Scenario
from triggerlab.learning.needs import parameters_in
from triggerlab.simulation.accumulator import Accumulator
from triggerlab.simulation.jobs import Chunk, run_job
from triggerlab.simulation.journal import Journal
from triggerlab.simulation.rows import joined
from triggerlab.simulation.tables import checkpoint_table, run_frames, summary_table
from triggerlab.support.errors import TooLargeError
from triggerlab.support.parallel import Pool

if TYPE_CHECKING:
    from triggerlab.analyses.rankings.fit import RankingFit

_OWN_COLUMNS = (
    *("runs", "success", "successes", "timed_out", "after", "run", "final", "sentences", "scenario"),
    *("parameter", "value", "mean", "low", "high", "share", "parameters"),
)


@dataclass(eq=False)
class SimulationTables:
    study: Study[Scenario]
    accumulator: Accumulator
    pool: Pool
    after: list[int]  # as the user gave them
    store: Journal | None  # every run, if they may not fit in the accumulator

    @cached_property
    def labels(self) -> pl.DataFrame:
        """A row a scenario: its target, its learner and whatever varies."""
        return self.study.labels(_OWN_COLUMNS)

    @property
    def condition_columns(self) -> list[str]:
        return self.labels.drop("target").columns

    @cached_property
    def summary(self) -> pl.DataFrame:
        return summary_table(self.accumulator, self.labels)

    @cached_property
    def checkpoints(self) -> pl.DataFrame:
        return checkpoint_table(self.accumulator, self.labels)

    @cached_property
    def development(self) -> pl.DataFrame:
        from triggerlab.analyses.development import development_table

        job, frames = self.accumulator.job, []
        for number, scenario in enumerate(job.scenarios):
            tally = self.accumulator.tallies[number]
            assert tally.sums is not None
            frame = development_table(scenario, job.budgets[number].checkpoints, tally.runs, tally.sums)
            frames.append(frame.with_columns(scenario=pl.lit(number)))
        return self._labelled(pl.concat(frames))

    @cached_property
    def order(self) -> pl.DataFrame:
        """From every run, a scenario at a time."""
        by_scenario = groupby(self._chunks(), key=lambda chunk: chunk.span.scenario)
        order = self._order_of(joined([chunk.rows for chunk in chunks if chunk.rows]) for _, chunks in by_scenario)
        return self._labelled(order.join(self._evidence(), ["scenario", "parameter"], "left", maintain_order="left"))

    @cached_property
    def correlations(self) -> pl.DataFrame:
        """A row a scenario. A parameter that most runs do not set right counts as set last."""
        from triggerlab.analyses.evidence import rank_correlation

        time = pl.when(pl.col("set_right") >= 0.5).then("median_sentences").otherwise(float("inf"))
        known = self.order.drop_nulls("share").with_columns(time=time)
        rows_of = known.partition_by(self.labels.columns, as_dict=True)
        each = [rows_of.get(labels, known.clear()) for labels in self.labels.rows()]
        found = [rank_correlation(rows["share"].to_numpy(), rows["time"].to_numpy()) for rows in each]
        return self.labels.with_columns(
            parameters=pl.Series([rows.height for rows in each]), rank_correlation=pl.Series(found, dtype=pl.Float64)
        )

    @cached_property
    def setting_order(self) -> pl.DataFrame:
        """From each scenario's first runs."""
        samples = (self.accumulator.sample([number]) for number in range(len(self.study.scenarios)))
        return self._labelled(self._order_of(samples))

    @cached_property
    def fits(self) -> dict[str, "RankingFit"]:
        study = self.study
        if len(study.targets) > 1 or not any(learner.needs_tableaux for learner in study.learners):
            return {}
        from triggerlab.analyses.rankings.fit import ranking_fit
        from triggerlab.learning.rankings.learner import with_rankings

        seed = self.accumulator.job.seed
        fits = {}
        for number, (condition, scenario) in enumerate(zip(study.conditions, study.scenarios)):
            if scenario.learner.needs_tableaux:
                last_stage = with_rankings(copy.copy(scenario.at_last_stage()))
                fits[condition.label] = ranking_fit(last_stage, self.accumulator.sample([number]), seed)
        return fits

    def run_frames(self) -> Iterator[pl.DataFrame]:
        return run_frames(self.accumulator, self.labels, self._chunks(), self.after)

    def _order_of(self, each_scenario: Iterable[Runs]) -> pl.DataFrame:
        from triggerlab.analyses.setting_order import SettingTime, setting_order

        rows = []
        for number, (scenario, runs) in enumerate(zip(self.study.scenarios, each_scenario, strict=True)):
            times = setting_order(copy.copy(scenario), runs.final, runs.details)  # what a copy caches is freed
            rows += [(number, *time) for time in times]
        schema = {"scenario": pl.Int64, **dict.fromkeys(SettingTime._fields, pl.Float64), "parameter": pl.String}
        return pl.DataFrame(rows, schema, orient="row")

    def _evidence(self) -> pl.DataFrame:
        """Each scenario's `share` for each parameter. There are none if the forms are too many to classify."""
        from triggerlab.analyses.evidence import evidence_in

        rows = []
        with suppress(TooLargeError):
            for number, scenario in enumerate(self.study.scenarios):
                shares = evidence_in(copy.copy(scenario)).tolist()
                rows += [(number, parameter.name, share) for parameter, share in zip(parameters_in(scenario), shares)]
        schema = {"scenario": pl.Int64, "parameter": pl.String, "share": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)

    def _labelled(self, frame: pl.DataFrame) -> pl.DataFrame:
        """With labels in place of the column of scenarios' numbers."""
        return self.labels[frame["scenario"]].hstack(frame.drop("scenario"))

    def _chunks(self) -> Iterable[Chunk]:
        """Every run, in order. Those that were too many to keep are done again."""
        if self.accumulator.chunks is not None:
            return sorted(self.accumulator.chunks, key=lambda chunk: chunk.span)
        if self.store:
            return self.store.chunks()
        job, store = self.accumulator.job, Journal()
        run_job(replace(job, keep=max(budget.runs for budget in job.budgets)), self.pool, store.add)
        return store.chunks()
