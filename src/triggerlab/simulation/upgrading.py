"""Finishing a simulation that an earlier release began, under that release's defaults and definitions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from triggerlab.core.environment import Input
from triggerlab.core.learner import Learner
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import has_diagrams, has_rules, has_tableaux, is_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.simulation.jobs import Budget, Job
from triggerlab.simulation.journal import Journal, journal_path
from triggerlab.support.errors import counted, listing
from triggerlab.support.parallel import Pool
from triggerlab.support.version import VERSION

AnySpace: TypeAlias = Space | RankingSpace | TheorySpace


@dataclass(frozen=True)
class EarlierRun:
    description: dict[str, Any]

    @property
    def version(self) -> str:
        return self.description["version"]

    def learners(self, given: Sequence[Learner]) -> list[Learner]:
        """What the same specs meant then."""
        return [learner.as_in(self.version) for learner in given]

    def space(self, today: AnySpace) -> AnySpace:
        """What the same file meant then."""
        if self.version == "0.2.0" and has_tableaux(today) and not is_listed(today):
            return replace(today.rankings, hears_parses=False)  # it heard only the overt form of a Praat pair
        if self.version == "0.1.0" and has_tableaux(today) and today.rankings.tableaux.escaped:
            return today.rankings.with_escapes()  # it left Praat's escapes as they stood, and its runs have those names
        if self.version in ("0.1.0", "0.2.0"):
            return _with_pinned_moves(_with_silent_movers(today))
        return today

    def input(self, today: Input, space: AnySpace) -> Input:
        """What the same file meant then. Only a treebank has a vocabulary, and only that was read otherwise."""
        if today.vocabulary is None or self.version not in ("0.1.0", "0.2.0"):
            return today
        from triggerlab.formats.treebanks.earlier import as_read_by

        return as_read_by(self.version, today.source, space)

    @property
    def mixes_at_first_sentence(self) -> bool:
        """Whether an input with @1 was mixed with those that have no @, where it now replaces them."""
        return self.version == "0.2.0"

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

    def notices(
        self, learners: Sequence[Learner], budgets: Sequence[Budget], scenarios: Sequence[Scenario]
    ) -> list[str]:
        settings = [
            f"{learner.spec} for {counted(budget.runs, 'run')} of up to {counted(budget.sentences, 'sentence')}"
            for learner, budget in zip(learners, budgets)
        ]
        notices = [f"triggerlab {self.version} began this simulation, and its settings were kept: {listing(settings)}."]
        space = scenarios[0].space
        if (is_listed(space) or has_diagrams(space)) and space.moves_pick_pinned:
            notices.append("As in that release, a move may pick a parameter that has one value in all grammars.")
        if has_rules(space) and space.theory.written.movers_stay_silent:
            notices.append("As in that release, what moves out of a silent phrase stays silent.")
        if self.version == "0.2.0" and any(scenario.noise_notices for scenario in scenarios):
            notices.append("The runs that it finished may have had another sample of speakers as their noise.")
        return notices


def _with_pinned_moves(space: AnySpace) -> AnySpace:
    if (is_listed(space) or has_diagrams(space)) and len(space.free_parameters) < len(space.parameters):
        return replace(space, moves_pick_pinned=True)
    return space


def _with_silent_movers(space: AnySpace) -> AnySpace:
    if has_rules(space) and _may_move_in_silence(space.theory.written):
        from triggerlab.grammars.theory.loading import space_of

        return space_of(replace(space.theory.written, movers_stay_silent=True), space.name)
    return space


def _may_move_in_silence(theory: WrittenTheory) -> bool:
    with_movers: set[str] = set()
    for symbol in theory.bottom_up:
        items = [item for rule in theory.rules_of[symbol] for item in rule.items]
        if any(item.moves_to or item.moves or item.symbol in with_movers for item in items):
            with_movers.add(symbol)
    return any(item.silent and item.symbol in with_movers for rule in theory.rules for item in rule.items)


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
