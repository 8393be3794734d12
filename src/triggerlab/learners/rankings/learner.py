"""Learners that give each constraint a real value, and change the values when they err."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from triggerlab.core.learner import Batch, Event, Learner, Runs, Simulator, setting
from triggerlab.learners.rankings.values import MOST_REDRAWS, NOBODY, PARSES, Beginning, Log, Rule, learn
from triggerlab.spaces.rankings.compiled import ranking_walk
from triggerlab.spaces.rankings.names import saved_values
from triggerlab.spaces.rankings.scenario import RankingScenario
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import listing

_PARSE = (
    "how hidden structure is guessed. rip: under the ranking just used; rrip: under a fresh one; "
    "eip: under a fresh one that gives the form"
)
_FIRST_VALUE = 100.0
_TIE_BREAK = 1e-4  # as a share of a step


@dataclass(frozen=True, kw_only=True)
class ValueLearner(Learner):
    """It hears all its sentences, and is judged on the order of its values, without noise."""

    needs_tableaux = True
    default_runs = 100

    @property
    def rule(self) -> Rule:
        raise NotImplementedError

    @property
    def first_gap(self) -> float:
        """Between the first values of a learner that starts from a ranking."""
        return 1.0

    def simulator(self, scenario: RankingScenario) -> Simulator:
        run = self._runner(scenario, None)

        def simulate(batch: Batch) -> Runs:
            log, succeeds = run(batch.key, batch.first, batch.count, np.append(batch.checkpoints, batch.sentences))
            return Runs(
                final=log.rankings[:, -1],
                success=succeeds[:, -1],
                sentences=np.full(batch.count, batch.sentences, np.int64),
                timed_out=np.zeros(batch.count, bool),
                success_at=succeeds[:, :-1],
                details={f"value {name}": log.values[:, -1, k] for k, name in enumerate(scenario.space.constraints)},
            )

        return simulate

    def trace(self, scenario: RankingScenario, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        space, count = scenario.space, sentences if hear is None else len(hear)
        log, [succeeds] = self._runner(scenario, hear)(key, 0, 1, np.arange(count + 1))
        [values], [events], held = log.values, log.events.tolist(), space.names_of(log.rankings[0])
        return [
            Event(
                sentence=sentence,
                heard=space.spell_form(events[sentence][0]),
                held=held[sentence - 1],
                tried="" if events[sentence][1] == NOBODY else space.tableaux.candidates[events[sentence][1]],
                kept=held[sentence],
                why=_why(scenario, events[sentence], values[sentence] - values[sentence - 1]),
                success=bool(succeeds[sentence]),
                values=dict(zip(space.constraints, values[sentence].tolist())),
            )
            for sentence in range(1, count + 1)
        ]

    def _runner(
        self, scenario: RankingScenario, hear: Array | None
    ) -> Callable[[np.uint64, int, int, Array], tuple[Log, Mask]]:
        """A function from a key, the first run, the number of runs and checkpoints to the log and its verdicts."""
        saved = saved_values(scenario.space.tableaux, scenario.start)
        placed = scenario if saved is None else replace(scenario, start="random")
        walk = ranking_walk(placed, hear, judged=placed.start == "others")
        rule, width = self.rule, len(scenario.space.constraints)
        evaluations = MOST_REDRAWS if PARSES[rule.parse] == "eip" else 1
        values = np.full(width, _FIRST_VALUE) if saved is None else saved
        beginning = Beginning(values, 0.0 if placed.start == "random" else self.first_gap)

        def run(key: np.uint64, first: int, count: int, checkpoints: Array) -> tuple[Log, Mask]:
            shape = count, len(checkpoints)
            log = Log(np.empty((*shape, width)), np.empty((*shape, width), np.int32), np.empty((*shape, 3), np.int32))
            work = count * (1 + int(checkpoints[-1])) * width * (width + 20) * evaluations
            learn.for_work(work)(walk, rule, beginning, hear is not None, key, first, checkpoints.astype(np.int64), log)
            if scenario.varies:
                return log, np.zeros(shape, bool)
            return log, scenario.succeeding(log.rankings.reshape(-1, width)).reshape(shape)

        return run


@dataclass(frozen=True, kw_only=True)
class Edcd(ValueLearner):
    """On an error, demote the constraints that prefer its own winner below one that prefers what it heard."""

    name = "edcd"
    source = "Tesar and Smolensky 2000"

    parse: Literal["rip", "rrip", "eip"] = setting("rip", _PARSE)

    @property
    def rule(self) -> Rule:
        return Rule(_TIE_BREAK, _TIE_BREAK, 1.0, True, PARSES.index(self.parse))


@dataclass(frozen=True, kw_only=True)
class Gla(ValueLearner):
    """Rank with noise; on an error, raise what prefers the heard form a little and lower what prefers its own."""

    name = "gla"
    source = "Boersma and Hayes 2001; rrip and eip from Jarosz 2013"

    parse: Literal["rip", "rrip", "eip"] = setting("rrip", _PARSE)
    plasticity: float = setting(0.1, "how far an error moves a value")
    noise: float = setting(2.0, "the standard deviation of the noise added to each value at each evaluation")
    spacing: float = setting(10.0, "the gap between first values, if --start is not random")

    def __post_init__(self) -> None:
        self.require(1e-4 <= self.plasticity <= 1_000, "plasticity must be from 0.0001 to 1,000")
        self.require(0 <= self.noise <= 1_000, "noise must be from 0 to 1,000")
        self.require(self.plasticity / 100 <= self.spacing <= 1e6, "spacing must be from plasticity / 100 to 1,000,000")

    @property
    def rule(self) -> Rule:
        step = float(self.plasticity)
        return Rule(float(self.noise or _TIE_BREAK * step), _TIE_BREAK * step, step, False, PARSES.index(self.parse))

    @property
    def first_gap(self) -> float:
        return float(self.spacing)


def _why(scenario: RankingScenario, event: list[int], change: Array) -> str:
    tableaux, (form, own, parse) = scenario.space.tableaux, event
    if own == NOBODY:
        return "no candidate has this form"
    if form in tableaux.form_of[tableaux.tied(own)]:
        return "its own winner has the form heard"
    if parse == NOBODY:
        return f"an error, but none of {MOST_REDRAWS:,} more rankings gave the form"
    moved = {"raised": np.flatnonzero(change > 0), "lowered": np.flatnonzero(change < 0)}
    steps = [f"{way} {listing([tableaux.constraints[k] for k in which])}" for way, which in moved.items() if len(which)]
    return f"an error against {tableaux.candidates[parse]}: {'; '.join(steps) or 'no constraint prefers that'}"
