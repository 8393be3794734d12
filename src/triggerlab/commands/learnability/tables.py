"""The whole tables of `learnability`: a row a target, a row a source, or a row a trap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from triggerlab.analyses.learnability import Times, Verdict, by_source
from triggerlab.analyses.many_scenarios import solve_each
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import KINDS, Trap, examine, find_traps
from triggerlab.commands.shared.columns import number_column
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Study
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.parallel import Pool
from triggerlab.views.wording import setting_phrase, some_of, trap_reason

_FORMS_LISTED = 20
_CAUGHT_COLUMNS = [f"caught_by_{kind.replace(' ', '_')}" for kind in KINDS]
_OWN_COLUMNS = (
    *("after", "learnable", "probability", "traps", "expected_sentences", "doomed", "at_risk", *_CAUGHT_COLUMNS),
    *("source", "trap", "kind", "failures", "fails_on", "why", "setting", "refuted_by"),
)


@dataclass(frozen=True, eq=False)
class LearnabilityTables:
    study: Study[ListedScenario]
    times: Times
    pool: Pool

    @cached_property
    def labels(self) -> pl.DataFrame:
        """A row a scenario: its target, its learner and whatever varies."""
        return self.study.labels(_OWN_COLUMNS)

    def summary(self, verdicts: Sequence[Verdict]) -> pl.DataFrame:
        numbers = partial(number_column, exact=self.study.record["exact"])
        scenario_of = np.arange(len(verdicts)).repeat(len(self.times))
        rows = [verdicts[number] for number in scenario_of.tolist()]
        columns = {
            "after": list(self.times) * len(verdicts),
            "learnable": pl.Series([verdict.learnable for verdict in rows], dtype=pl.Boolean),
            "probability": numbers(each for verdict in verdicts for each in verdict.probabilities),
            "traps": [sum(verdict.traps) for verdict in rows],
            "expected_sentences": numbers(each for verdict in verdicts for each in verdict.expected_sentences),
            "doomed": [verdict.doomed for verdict in rows],
            "at_risk": [None if verdict.learnable is None else verdict.at_risk for verdict in rows],
        }
        for kind, name in enumerate(_CAUGHT_COLUMNS):
            columns[name] = numbers(verdict.caught[kind] for verdict in rows)
        if self.times == [None]:
            del columns["after"]
        return self._shown_labels[scenario_of].hstack(pl.DataFrame(columns))

    def outcomes(self, verdicts: Sequence[Verdict]) -> pl.DataFrame:
        """A row a scenario, in floats, at the last of the times."""
        return self.labels.with_columns(
            learnable=pl.Series([verdict.learnable for verdict in verdicts], dtype=pl.Boolean),
            probability=number_column([verdict.probabilities[-1] for verdict in verdicts], exact=False),
            expected_sentences=number_column([verdict.expected_sentences[-1] for verdict in verdicts], exact=False),
        )

    def pair_frames(self, numbers: Sequence[int]) -> Iterator[pl.DataFrame]:
        """For the scenarios with these numbers."""
        scenarios = [self.study.scenarios[number] for number in numbers]
        names, exact = text_column(scenarios[0].space.names), scenarios[0].exact
        answers = solve_each(partial(by_source, times=self.times), scenarios, self.pool, "Listing pairs")
        for number, answer in zip(numbers, answers, strict=True):
            for after, pairs in zip(self.times, answer):
                yield self._labelled(
                    number,
                    after=after,
                    source=names.gather(pairs.sources),
                    probability=number_column(pairs.probability, exact),
                    expected_sentences=number_column(pairs.expected_sentences, exact),
                )

    def trap_frames(
        self, numbers: Sequence[int], most_traps: int | None = None, most_forms: int = _FORMS_LISTED
    ) -> Iterator[pl.DataFrame]:
        scenarios = [self.study.scenarios[number] for number in numbers]
        space, exact = scenarios[0].space, scenarios[0].exact
        answers = solve_each(partial(_traps, most=most_traps), scenarios, self.pool, "Listing traps")
        for number, traps in zip(numbers, answers, strict=True):
            yield self._labelled(
                number,
                trap=text_column([trap.name for trap in traps]),
                kind=text_column([KINDS[trap.kind] for trap in traps]),
                probability=number_column([trap.caught for trap in traps], exact),
                failures=pl.Series([len(trap.failures) for trap in traps], dtype=pl.Int64),
                fails_on=text_column([_some_forms(space, trap.failures, most_forms) for trap in traps]),
                why=text_column([trap_reason(space, trap) for trap in traps]),
                setting=text_column([setting_phrase(space, trap.grammars) or None for trap in traps]),
                refuted_by=text_column([trap.refuting_form for trap in traps]),
            )

    @cached_property
    def _shown_labels(self) -> pl.DataFrame:
        return self.labels if len(self.study.learners) > 1 else self.labels.drop("learner")

    def _labelled(self, number: int, after: int | None = None, **columns: pl.Series) -> pl.DataFrame:
        """A frame of these columns, behind those that say which scenario and time it is for."""
        labels = [pl.lit(column[number], column.dtype).alias(column.name) for column in self._shown_labels]
        if after is not None:
            labels.append(pl.lit(after, pl.Int64).alias("after"))
        return pl.DataFrame(columns).select(*labels, pl.all())


def over_targets(outcomes: pl.DataFrame) -> pl.DataFrame:
    """A row a condition, from `outcomes`: how many targets are learnable, and the means over them."""
    conditions = outcomes.drop("target", "learnable", "probability", "expected_sentences").columns
    learnable = pl.when(pl.col("learnable").null_count() == 0).then(pl.col("learnable").sum())
    means = pl.col("probability", "expected_sentences").mean()
    return outcomes.group_by(conditions, maintain_order=True).agg(learnable, means)


def _traps(scenario: ListedScenario, most: int | None) -> list[Trap]:
    solution = SolvedChain(scenario)
    return examine(solution, find_traps(solution), most)


def _some_forms(space: Space, forms: Array, most: int) -> str | None:
    return some_of([space.spell_form(form) for form in forms[:most].tolist()], len(forms))
