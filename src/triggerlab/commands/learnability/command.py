"""`learnability`: whether each target is learnable and, if not, why."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import TYPE_CHECKING, Unpack

import numpy as np
import polars as pl

from triggerlab.analyses.learnability import Times, Verdict, by_source, judge
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.sweep import refuse_if_long, solving_steps, sweep, sweep_languages
from triggerlab.analyses.traps import KINDS, Trap, examine, find_traps
from triggerlab.commands.learnability import words as view
from triggerlab.commands.shared.columns import number_column, unvaried
from triggerlab.commands.shared.loading import SpaceLike
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.scenario_options import ScenarioOptions
from triggerlab.commands.shared.study import Counts, Study, plan, sentence_counts
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.parallel import Pool
from triggerlab.views.document import Block
from triggerlab.views.wording import some_of, trap_reason

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMS_LISTED = 20
_KIND_COLUMNS = [kind.replace(" ", "_") for kind in KINDS]


@command
def learnability(
    space: SpaceLike,
    *,
    after: Counts = None,
    exact: bool = False,
    pairs: bool = False,
    traps: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[ScenarioOptions],
) -> "Learnability":
    """Whether each target is learnable, how surely and how fast, from the learner's exact Markov chain.

    The result has `.summary`, `.pairs` and `.traps`; the flags of those names choose which one is printed.
    """
    if pairs and traps:
        raise TriggerlabError("--pairs and --traps are different tables. Ask for one at a time.")
    study = plan(space, exact=exact, **options)
    times: Times = sentence_counts(after) or [None]
    if not study.chosen:
        refuse_if_long(study.scenarios, partial(solving_steps, after=times[-1]))
    pool = Pool(workers, scheduler)
    return Learnability(
        study=study,
        times=times,
        pool=pool,
        verdicts=sweep_languages(partial(judge, times=times), study.scenarios, pool, "Solving"),
        shown="pairs" if pairs else "traps" if traps else "summary",
        scenario={**study.record, "after": None if times == [None] else times},
        notices=study.notices,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learnability(Result):
    study: Study
    times: Times
    pool: Pool
    verdicts: list[Verdict]  # one a scenario
    shown: str

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a target. `expected_sentences` is among the learners that ever succeed."""
        rows = [
            (scenario, verdict, time)
            for scenario, verdict in zip(self.study.scenarios, self.verdicts)
            for time in range(len(self.times))
        ]
        numbers = partial(number_column, exact=self.study.record["exact"])
        return pl.DataFrame(
            {
                "target": [scenario.target_name for scenario, _, _ in rows],
                "learner": [scenario.learner.spec for scenario, _, _ in rows],
                "after": [self.times[time] for _, _, time in rows],
                "learnable": pl.Series([verdict.learnable for _, verdict, _ in rows], dtype=pl.Boolean),
                "probability": numbers(verdict.probabilities[time] for _, verdict, time in rows),
                "traps": [sum(verdict.traps) for _, verdict, _ in rows],
                "expected_sentences": numbers(verdict.expected_sentences[time] for _, verdict, time in rows),
                "doomed": [verdict.doomed for _, verdict, _ in rows],
                "at_risk": [None if verdict.learnable is None else verdict.at_risk for _, verdict, _ in rows],
                **{
                    f"caught_by_{name}": numbers(verdict.caught[kind] for _, verdict, _ in rows)
                    for kind, name in enumerate(_KIND_COLUMNS)
                },
            }
        ).drop(self._unvaried)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """A row for each target and allowed source."""
        return pl.concat(self._pair_frames(self.study.scenarios))

    @cached_property
    def traps(self) -> pl.DataFrame:
        """A row a trap, with the chance of ending in it. `fails_on` lists up to 20 of its `failures`."""
        return pl.concat(self._trap_frames(self.study.scenarios))

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.shown == "summary":
            return iter([self.summary])
        if self.shown == "pairs":
            return self._pair_frames(self.study.scenarios)
        return self._trap_frames(self.study.scenarios)

    def blocks(self) -> list[Block]:
        verdicts = [view.verdict_sentence(each, answers, self.times[-1]) for each, answers in self._by_learner]
        detail = {"summary": self._summary_blocks, "pairs": self._pair_blocks, "traps": self._trap_blocks}[self.shown]
        return ["\n".join(verdicts), *detail(), view.legend(self.shown, self.scenario["start"], self.times)]

    def plot(self) -> "Figure":
        """The source-by-target heat map; for a single target, its sources by their distance from it."""
        from triggerlab.commands.learnability.figure import learnability_figure

        return learnability_figure(self.study.scenarios, len(self.study.learners), self.times[-1], self.pool)

    @property
    def _by_learner(self) -> list[tuple[list[ListedScenario], list[Verdict]]]:
        return list(zip(self.study.columns, self.study.by_condition(self.verdicts)))

    @property
    def _unvaried(self) -> list[str]:
        untimed = ["after"] if self.times == [None] else []
        return [*unvaried(learner=len(self.study.learners)), *untimed]

    def _summary_blocks(self) -> list[Block]:
        answers = {scenarios[0].learner.spec: verdicts for scenarios, verdicts in self._by_learner}
        return [
            view.summary_table(self.summary, self.verdicts),
            *view.fate_tables(answers),
            *view.reasons(self.study.scenarios, self.verdicts),
        ]

    def _pair_blocks(self) -> list[Block]:
        worst = self.study.record["start"] == "worst"
        counts = [len(self.times) * (1 if worst else verdict.sources) for verdict in self.verdicts]
        frame = pl.concat(self._pair_frames(self._enough(counts)))
        return [view.pair_table(frame, sum(counts))]

    def _trap_blocks(self) -> list[Block]:
        counts = [sum(verdict.traps) for verdict in self.verdicts]
        if not any(counts):
            return ["There are no traps."]
        frame = pl.concat(self._trap_frames(self._enough(counts), most=view.ROWS_SHOWN, listed=view.FORMS_SHOWN))
        return [view.trap_table(frame, sum(counts))]

    def _enough(self, counts: list[int]) -> list[ListedScenario]:
        """The first scenarios that have rows, as many as fill the screen."""
        before = np.cumsum(counts) - counts
        needed = (np.array(counts) > 0) & (before < view.ROWS_SHOWN)
        return list(compress(self.study.scenarios, needed))

    def _pair_frames(self, scenarios: list[ListedScenario]) -> Iterator[pl.DataFrame]:
        names, exact = pl.Series(scenarios[0].space.names, dtype=pl.String), scenarios[0].exact
        answers = sweep(partial(by_source, times=self.times), scenarios, self.pool, "Listing pairs")
        for scenario, answer in zip(scenarios, answers, strict=True):
            for after, pairs in zip(self.times, answer):
                yield self._labelled(
                    scenario,
                    after=after,
                    source=names.gather(pairs.sources),
                    probability=number_column(pairs.probability, exact),
                    expected_sentences=number_column(pairs.expected_sentences, exact),
                )

    def _trap_frames(
        self, scenarios: list[ListedScenario], most: int | None = None, listed: int = _FORMS_LISTED
    ) -> Iterator[pl.DataFrame]:
        space, text = scenarios[0].space, partial(pl.Series, dtype=pl.String)
        answers = sweep(partial(_traps, most=most), scenarios, self.pool, "Listing traps")
        for scenario, traps in zip(scenarios, answers, strict=True):
            yield self._labelled(
                scenario,
                trap=text([trap.name for trap in traps]),
                kind=text([KINDS[trap.kind] for trap in traps]),
                probability=number_column([trap.caught for trap in traps], scenario.exact),
                failures=pl.Series([len(trap.failures) for trap in traps], dtype=pl.Int64),
                fails_on=text([_some_forms(space, trap.failures, listed) for trap in traps]),
                why=text([trap_reason(space, trap) for trap in traps]),
            )

    def _labelled(self, scenario: ListedScenario, after: int | None = None, **columns: pl.Series) -> pl.DataFrame:
        """A frame of these columns, behind those that say which scenario and time it is for."""
        labels = {"target": pl.lit(scenario.target_name), "learner": pl.lit(scenario.learner.spec)}
        if after is not None:
            labels["after"] = pl.lit(after, pl.Int64)
        shown = [label.alias(name) for name, label in labels.items() if name not in self._unvaried]
        return pl.DataFrame(columns).select(*shown, pl.all())


def _traps(scenario: ListedScenario, most: int | None) -> list[Trap]:
    solution = SolvedChain(scenario)
    return examine(solution, find_traps(solution), most)


def _some_forms(space: Space, forms: Array, most: int) -> str | None:
    return some_of([space.spell_form(form) for form in forms[:most].tolist()], len(forms))
