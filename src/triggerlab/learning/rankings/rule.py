"""The rule of every learner that gives each constraint a value: on an error, it applies its own update."""

from typing import Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from triggerlab.core.rule import CHANGED, SAME
from triggerlab.grammars.rankings.compiled import CompiledRankings
from triggerlab.learning.rankings.harmony import Weigher
from triggerlab.learning.rankings.optimality import Ranker, ValueState
from triggerlab.support.arrays import Array

Evaluator: TypeAlias = Ranker | Weigher
PlasticitySetting: TypeAlias = float | Literal["falling"]
PLASTICITY_MEANING = "how far an error moves a value; falling: 1, 0.1, 0.01 and 0.001, each for a quarter of the run"
PRAAT_SENTENCES = 400_000
_FALLING = (1.0, 0.1, 0.01, 0.001)


class Update(Protocol):
    """A learner's own part: a NamedTuple of its settings."""

    def change_values(self, state: ValueState, own: Array, parse: Array, step: float) -> bool:
        """After an error, given the violations of its own winner and of what it heard. Say whether it made a change."""


class ValueRule(NamedTuple):
    space: CompiledRankings
    evaluator: Evaluator
    update: Update
    plasticity: "Plasticity"
    fixed_gap: "Plasticity"  # how far a constraint is kept below any that must outrank it

    def hear(self, state: ValueState, form: int, heard: int, stream: Array) -> int:
        if not self.evaluator.errs(state, form, stream):
            return SAME
        violations = self.space.contests.violations
        own, parse = violations[state.own[0]], violations[state.parse[0]]
        if not self.update.change_values(state, own, parse, self.plasticity.after(heard)):
            return SAME
        self.space.demote_fixed(state.values, self.fixed_gap.after(heard))
        return CHANGED

    def begin(self, state: ValueState, stream: Array) -> int:
        self.evaluator.start(state, stream)
        self.space.demote_fixed(state.values, self.fixed_gap.after(0))
        return CHANGED

    def judge(self, state: ValueState, out: Array) -> bool:
        return self.evaluator.judge(state, out)

    def new_state(self) -> ValueState:
        return self.evaluator.new_state()


class Plasticity(NamedTuple):
    """How far an error moves a value. By default it falls as in Praat, in equal stages."""

    steps: Array  # one a stage
    stage_length: float

    def after(self, heard: int) -> float:
        return self.steps[min(int(heard / self.stage_length), len(self.steps) - 1)]


def steps_of(plasticity: PlasticitySetting) -> tuple[float, ...]:
    return _FALLING if plasticity == "falling" else (float(plasticity),)


def plasticity_over(sentences: int, plasticity: PlasticitySetting) -> Plasticity:
    steps = steps_of(plasticity)
    return Plasticity(np.array(steps), max(sentences, 1) / len(steps))


WHOLE_STEP = plasticity_over(1, 1.0)
