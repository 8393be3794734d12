"""Finishing a simulation that an earlier release began, under that release's defaults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from triggerlab.core.learner import Learner
from triggerlab.core.space import GrammarSpace
from triggerlab.simulation.jobs import Budget, Job
from triggerlab.simulation.journal import Journal, journal_path
from triggerlab.spaces.capabilities import has_tableaux
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import counted, listing
from triggerlab.support.parallel import Pool
from triggerlab.support.version import VERSION

AnySpace = TypeVar("AnySpace", bound=GrammarSpace)


@dataclass(frozen=True)
class EarlierRun:
    description: dict[str, Any]

    @property
    def version(self) -> str:
        return self.description["version"]

    def learners(self, given: Sequence[Learner]) -> list[Learner]:
        """What the same specs meant then."""
        return [learner.as_in(self.version) for learner in given]

    def space(self, today: AnySpace) -> AnySpace | RankingSpace:
        """The first release left Praat's escapes as they stood, and its stored runs have those names."""
        if self.version == "0.1.0" and has_tableaux(today) and today.rankings.tableaux.escaped:
            return today.rankings.with_escapes()
        return today

    def budgets(self, today: list[Budget], *, runs: object, sentences: object, after: object) -> list[Budget]:
        """Each learner's budget, with the stored value for each of these options that the user has not given."""
        stored = self.description
        if len(stored["learner"]) != len(today):  # another job, which will be refused
            return today
        return [
            replace(
                budget,
                runs=stored["runs"][number] if runs is None else budget.runs,
                sentences=stored["sentences"][number] if sentences is None else budget.sentences,
                checkpoints=tuple(stored["after"][number]) if not after else budget.checkpoints,
            )
            for number, budget in enumerate(today)
        ]

    def notice(self, learners: Sequence[Learner], budgets: Sequence[Budget]) -> str:
        settings = [
            f"{learner.spec} for {counted(budget.runs, 'run')} of up to {counted(budget.sentences, 'sentence')}"
            for learner, budget in zip(learners, budgets)
        ]
        return f"triggerlab {self.version} began this simulation, and its settings were kept: {listing(settings)}."


def earlier_run(output: Path) -> EarlierRun | None:
    """The unfinished simulation beside `output`, if there is one and another release began it."""
    path = journal_path(output)
    if not path.is_file():
        return None
    journal = Journal(path)
    try:
        description = journal.description
    finally:
        journal.close()
    return EarlierRun(description) if description and description["version"] != VERSION else None


def add_new_columns(job: Job, journal: Journal) -> None:
    """Give the stored runs, as empty cells, any columns that their learner has gained since."""
    columns: dict[int, list[str]] = {}
    for chunk in journal.chunks():
        if chunk.rows is None:
            continue
        learner = job.learner_of[chunk.span.scenario]
        if learner not in columns:
            [today] = Pool(1).map(Job.run, job, [chunk.span._replace(runs=1)])
            columns[learner] = list(today.rows.details) if today.rows else []
        if set(columns[learner]) - set(chunk.rows.details):
            empty = np.full(len(chunk.rows.success), np.nan)
            details = dict.fromkeys(columns[learner], empty) | chunk.rows.details
            journal.rewrite(chunk._replace(rows=replace(chunk.rows, details=details)))
