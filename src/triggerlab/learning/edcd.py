"""Error-Driven Constraint Demotion (Tesar and Smolensky 2000).

On an error, find the highest constraint that prefers what was heard. Demote to just below it each constraint that
prefers the learner's own winner, unless it is lower already.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.rankings.learner import PARSE_MEANING, Parse, ValueLearner, ranker
from triggerlab.learning.rankings.optimality import Ranker, ValueState
from triggerlab.learning.rankings.rule import WHOLE_STEP, ValueRule
from triggerlab.support.arrays import Array


class Demotion(NamedTuple):
    def change_values(self, state: ValueState, own: Array, parse: Array, step: float) -> bool:
        values = state.values
        highest = -math.inf
        for constraint in range(len(values)):
            if parse[constraint] < own[constraint]:
                highest = max(highest, values[constraint])
        if highest == -math.inf:  # no constraint prefers what was heard
            return False
        for constraint in range(len(values)):
            if own[constraint] < parse[constraint]:
                values[constraint] = min(values[constraint], highest - step)
        return True


@dataclass(frozen=True, kw_only=True)
class Edcd(ValueLearner):
    """On an error, demote the constraints that prefer its own winner below one that prefers what it heard."""

    name = "edcd"
    source = "Tesar and Smolensky 2000"

    parse: Parse = setting("rip", PARSE_MEANING)

    def evaluator(self, situation: Situation, speech: Speech) -> Ranker:
        return ranker(situation, speech, parse=self.parse, noise=0, step=1.0, spacing=1)

    def rule(self, situation: Situation, speech: Speech) -> ValueRule:
        evaluator = self.evaluator(situation, speech)
        return ValueRule(evaluator.space, evaluator, Demotion(), WHOLE_STEP, fixed_gap=WHOLE_STEP)
