"""The whole tables of `learnability`: a row a target, a source, a trap, or a condition that dooms a start.

`words.py` chooses the few columns that are printed for a person.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle
from typing import cast

import numpy as np
import polars as pl

from triggerlab.analyses.learnability import by_source, explain
from triggerlab.analyses.many_scenarios import solve_each
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import (
    ARCHIPELAGO,
    KINDS,
    LOCAL_MAXIMUM,
    SUPERSET,
    UNREFUTED,
    ListedTrap,
    Trap,
    examine,
    find_traps,
)
from triggerlab.analyses.verdicts import Times, Verdict
from triggerlab.commands.learnability.reasons import trap_reason
from triggerlab.commands.shared.columns import count_column, number_column
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Study
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import spell_value
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TooLargeError
from triggerlab.support.parallel import Pool
from triggerlab.views.wording import setting_phrase, some_of

_CAUGHT = {f"caught_by_{name.replace(' ', '_')}": kind for kind, name in enumerate(KINDS)}
_COUNTED = {"local_maxima": LOCAL_MAXIMUM, "supersets": SUPERSET, "archipelagos": ARCHIPELAGO, "unrefuted": UNREFUTED}

# The order of each table's columns, where the grammars are listed and where they are not. Any others come last.
_LISTED_SUMMARY = (
    *("learnable", "probability", "traps", "expected_sentences", "doomed", "at_risk", *_CAUGHT),
    *("starts", "successful", *_COUNTED),
)
_UNLISTED_SUMMARY = (
    *("learnable", "probability", "probability_low", "probability_high", "runs", "undecided", "starts", "doomed"),
    *("at_risk", "successful", "traps", *_COUNTED, "all_counted"),
)
_LISTED_TRAPS = (
    *("trap", "kind", "probability", "failures", "fails_on", "why", "setting", "refuted_by"),
    *("grammars", "example", "differences"),
)
_UNLISTED_TRAPS = (
    *("kind", "traps", "condition", "grammars", "example", "differences", "failures", "fails_on", "why"),
    "refuted_by",
)
_OWN_COLUMNS = ("after", "source", "share", *_LISTED_SUMMARY, *_UNLISTED_SUMMARY, *_LISTED_TRAPS, *_UNLISTED_TRAPS)


@dataclass(frozen=True, eq=False)
class LearnabilityTables:
    study: Study[Scenario]
    verdicts: list[Verdict]  # one a scenario
    times: Times
    pool: Pool

    @property
    def is_listed(self) -> bool:
        return self.study.space.can_be_listed

    @cached_property
    def summary(self) -> pl.DataFrame:
        rows = [verdict for verdict in self.verdicts for _ in self.times]
        chances = [chance for verdict in self.verdicts for chance in verdict.chances]
        times = [chance.cut_off or after for chance, after in zip(chances, cycle(self.times))]
        numbers = partial(number_column, exact=self.study.record["exact"])
        columns = {
            "after": pl.Series(times, dtype=pl.Int64),
            "learnable": pl.Series([verdict.learnable for verdict in rows], dtype=pl.Boolean),
            "probability": numbers(chance.value for chance in chances),
            "starts": self._counts([verdict.starts for verdict in rows]),
            "doomed": self._counts([verdict.doomed for verdict in rows]),
            "at_risk": self._counts([None if verdict.learnable is None else verdict.at_risk for verdict in rows]),
            "successful": self._counts([verdict.successful for verdict in rows]),
            "traps": self._counts([verdict.all_traps for verdict in rows]),
        }
        for name, kind in _COUNTED.items():
            columns[name] = self._counts([verdict.traps[kind] if verdict.is_counted else None for verdict in rows])
        if self.is_listed:
            sentences = (each for verdict in self.verdicts for each in verdict.expected_sentences or ())
            columns["expected_sentences"] = numbers(sentences)
            for name, kind in _CAUGHT.items():
                columns[name] = numbers(verdict.caught[kind] if verdict.caught else None for verdict in rows)
        else:
            columns["probability_low"] = numbers(chance.low for chance in chances)
            columns["probability_high"] = numbers(chance.high for chance in chances)
            columns["runs"] = pl.Series([chance.runs for chance in chances])
            columns["undecided"] = pl.Series([chance.undecided for chance in chances])
            columns["all_counted"] = pl.Series([verdict.all_counted for verdict in rows])

        summary = _in_order(columns, ("after", *(_LISTED_SUMMARY if self.is_listed else _UNLISTED_SUMMARY)))
        if all(after is None for after in times):
            del summary["after"]
        scenario_of = np.arange(len(self.verdicts)).repeat(len(self.times))
        return self._shown_labels[scenario_of].hstack(pl.DataFrame(summary))

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """A row a scenario, in floats, at the last of the times."""
        sentences = [
            verdict.expected_sentences[-1] if verdict.expected_sentences else None for verdict in self.verdicts
        ]
        return self._labels.with_columns(
            learnable=pl.Series([verdict.learnable for verdict in self.verdicts], dtype=pl.Boolean),
            probability=number_column([verdict.chances[-1].value for verdict in self.verdicts], exact=False),
            expected_sentences=number_column(sentences, exact=False),
        )

    def pair_frames(self, numbers: Sequence[int] | None = None) -> Iterator[pl.DataFrame]:
        """For the scenarios with these numbers, or for all."""
        if not self.is_listed:
            raise too_many_pairs(self._space)
        numbers = range(len(self.verdicts)) if numbers is None else numbers
        scenarios = self._listed_scenarios(numbers)
        names, exact = text_column(scenarios[0].space.names), scenarios[0].exact
        answers = solve_each(partial(by_source, times=self.times), scenarios, self.pool, "Listing pairs")
        for number, answer in zip(numbers, answers, strict=True):
            for after, pairs in zip(self.times, answer):
                columns = {
                    "source": names.gather(pairs.sources),
                    "probability": number_column(pairs.probability, exact),
                    "expected_sentences": number_column(pairs.expected_sentences, exact),
                }
                yield self._frame(number, columns, after)

    def trap_frames(self, numbers: Sequence[int] | None = None, most: int | None = None) -> Iterator[pl.DataFrame]:
        """A row for each of the `most` largest traps or, where they are not listed, for each large family of them."""
        numbers = range(len(self.verdicts)) if numbers is None else numbers
        if not self.is_listed:
            yield from map(self._family_frame, numbers)
            return
        scenarios = self._listed_scenarios(numbers)
        space, exact = scenarios[0].space, scenarios[0].exact
        answers = solve_each(partial(_largest_traps, most=most), scenarios, self.pool, "Listing traps")
        for number, traps in zip(numbers, answers, strict=True):
            columns = self._trap_columns(traps) | {
                "trap": text_column([trap.name for trap in traps]),
                "probability": number_column([trap.caught for trap in traps], exact),
                "setting": text_column([setting_phrase(space, trap.grammars) or None for trap in traps]),
                "grammars": self._counts([trap.size for trap in traps]),
            }
            yield self._frame(number, _in_order(columns, _LISTED_TRAPS))

    def doomed_frames(self) -> Iterator[pl.DataFrame]:
        for number, (scenario, verdict) in enumerate(zip(self.study.scenarios, self.verdicts)):
            families = explain(scenario, verdict).doomed_families if verdict.doomed else []
            columns = {
                "condition": text_column([family.condition.spell(self._space.parameters) for family in families]),
                "starts": self._counts([family.size for family in families]),
                "share": pl.Series([family.size / verdict.starts for family in families], dtype=pl.Float64),
            }
            yield self._frame(number, columns)

    def _family_frame(self, number: int) -> pl.DataFrame:
        verdict = self.verdicts[number]
        kinds = explain(self.study.scenarios[number], verdict).traps
        rows = [row for kind in kinds for row in kind.families]
        traps = [nearest for _, nearest in rows]
        counts: list[int | None] = [verdict.traps[trap.kind] for trap in traps]
        conditions: list[str | None] = [family.condition.spell(self._space.parameters) for family, _ in rows]
        sizes = [family.size for family, _ in rows]
        if kinds and not verdict.is_counted:  # the one trap that was found is in no family
            traps, counts, conditions, sizes = [kinds[0].nearest], [None], [None], [kinds[0].grammars]
        columns = self._trap_columns(traps) | {
            "traps": self._counts(counts),
            "condition": text_column(conditions),
            "grammars": self._counts(sizes),
        }
        return self._frame(number, _in_order(columns, _UNLISTED_TRAPS))

    def _trap_columns(self, traps: Sequence[Trap]) -> dict[str, pl.Series]:
        parameters = self._space.parameters

        def differences(trap: Trap) -> str:
            return ", ".join(spell_value(parameters[place], code) for place, code in trap.differences.items())

        return {
            "kind": text_column([KINDS[trap.kind] for trap in traps]),
            "example": text_column([trap.example for trap in traps]),
            "differences": text_column(list(map(differences, traps))),
            "failures": pl.Series([trap.failures for trap in traps], dtype=pl.Int64),
            "fails_on": text_column([some_of(trap.fails_on, trap.failures) for trap in traps]),
            "why": text_column([trap_reason(parameters, trap) for trap in traps]),
            "refuted_by": text_column([trap.refuting_form for trap in traps]),
        }

    @property
    def _space(self) -> Space | TheorySpace:
        return cast("Space | TheorySpace", self.study.scenarios[0].space)

    def _listed_scenarios(self, numbers: Sequence[int]) -> list[ListedScenario]:
        return [cast(ListedScenario, self.study.scenarios[number]) for number in numbers]

    def _counts(self, counts: Sequence[int | None]) -> pl.Series:
        return count_column(counts, self._space.size)

    @cached_property
    def _labels(self) -> pl.DataFrame:
        """A row a scenario: its target, its learner and whatever varies."""
        return self.study.labels(_OWN_COLUMNS)

    @cached_property
    def _shown_labels(self) -> pl.DataFrame:
        return self._labels if len(self.study.learners) > 1 else self._labels.drop("learner")

    def _frame(self, number: int, columns: dict[str, pl.Series], after: int | None = None) -> pl.DataFrame:
        """These columns, behind those that say which scenario and time they are for."""
        labels = [pl.lit(column[number], column.dtype).alias(column.name) for column in self._shown_labels]
        if after is not None:
            labels.append(pl.lit(after, pl.Int64).alias("after"))
        return pl.DataFrame(columns).select(*labels, pl.all())


def too_many_pairs(space: Space | TheorySpace) -> TooLargeError:
    return TooLargeError(
        f"--pairs has a row for each source, and {space.name} has {space.size:,}. Ask about one with "
        f'--start "{space.example}", or use --traps for conditions that describe the doomed ones.'
    )


def over_targets(outcomes: pl.DataFrame) -> pl.DataFrame:
    """A row a condition, from `outcomes`: how many targets are learnable, and the means over them."""
    conditions = outcomes.drop("target", "learnable", "probability", "expected_sentences").columns
    learnable = pl.when(pl.col("learnable").null_count() == 0).then(pl.col("learnable").sum())
    means = pl.col("probability", "expected_sentences").mean()
    return outcomes.group_by(conditions, maintain_order=True).agg(learnable, means)


def _in_order(columns: dict[str, pl.Series], first: Sequence[str]) -> dict[str, pl.Series]:
    return {name: columns[name] for name in (*first, *columns)}


def _largest_traps(scenario: ListedScenario, most: int | None) -> list[ListedTrap]:
    solution = SolvedChain(scenario)
    return examine(solution, find_traps(solution), most)
