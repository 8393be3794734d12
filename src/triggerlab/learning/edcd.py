"""Error-Driven Constraint Demotion (Tesar and Smolensky 2000).

On an error, find the highest constraint that prefers what was heard. Demote to just below it each constraint that
prefers the learner's own winner, unless it is lower already.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from triggerlab.core.rule import CHANGED, SAME
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.rankings.learner import PARSE_MEANING, Parse, ValueLearner, ranker
from triggerlab.learning.rankings.parsing import Ranker, ValueState
from triggerlab.support.arrays import Array


class EdcdRule(NamedTuple):
    evaluator: Ranker

    def hear(self, state: ValueState, form: int, heard: int, stream: Array) -> int:
        if not self.evaluator.errs(state, form, stream):
            return SAME
        values = state.values
        highest = -math.inf
        for constraint in range(len(values)):
            if self.evaluator.preference(state, constraint) > 0:
                highest = max(highest, values[constraint])
        if highest == -math.inf:  # no constraint prefers what was heard
            return SAME
        for constraint in range(len(values)):
            if self.evaluator.preference(state, constraint) < 0:
                values[constraint] = min(values[constraint], highest - 1)
        self.evaluator.space.demote_fixed(values, 1.0)
        return CHANGED

    def begin(self, state: ValueState, stream: Array) -> int:
        self.evaluator.start(state, stream)
        self.evaluator.space.demote_fixed(state.values, 1.0)
        return CHANGED

    def judge(self, state: ValueState, out: Array) -> bool:
        return self.evaluator.judge(state, out)

    def new_state(self) -> ValueState:
        return self.evaluator.new_state()


@dataclass(frozen=True, kw_only=True)
class Edcd(ValueLearner):
    """On an error, demote the constraints that prefer its own winner below one that prefers what it heard."""

    name = "edcd"
    source = "Tesar and Smolensky 2000"

    parse: Parse = setting("rip", PARSE_MEANING)

    def evaluator(self, situation: Situation, speech: Speech) -> Ranker:
        return ranker(situation, speech, parse=self.parse, noise=0, step=1.0, spacing=1)

    def rule(self, situation: Situation, speech: Speech) -> EdcdRule:
        return EdcdRule(self.evaluator(situation, speech))
