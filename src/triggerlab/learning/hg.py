"""The online learner for Noisy Harmonic Grammar, as in Praat.

Each weight gets fresh noise, and the candidate with the least penalty wins. On an error, each weight moves by the
plasticity times the violations of the learner's own winner less those of what was heard: the perceptron rule.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from triggerlab.core.learner import Holding
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.rankings.harmony import Weigher
from triggerlab.learning.rankings.learner import GradualLearner, weigher
from triggerlab.learning.rankings.optimality import ValueState
from triggerlab.learning.rankings.rule import WHOLE_STEP, ValueRule, plasticity_over
from triggerlab.support.arrays import Array


class Perceptron(NamedTuple):
    def change_values(self, state: ValueState, own: Array, parse: Array, step: float) -> bool:
        for constraint in range(len(state.values)):
            state.values[constraint] += step * (own[constraint] - parse[constraint])
        return True


@dataclass(frozen=True, kw_only=True)
class Hg(GradualLearner):
    """Weigh constraints with noise; on an error, move each weight by the difference in violations."""

    name = "hg"
    source = "Noisy Harmonic Grammar, as in Praat"
    holds = Holding.CONSTRAINT_WEIGHTS
    draws: ClassVar[bool] = False

    initial: float = setting(10.0, "each weight at first; or the lowest, if --start is not random")
    negative: bool = setting(False, "yes: a weight below 0 counts as it is, and not as 0")

    def evaluator(self, situation: Situation, speech: Speech) -> Weigher:
        least = -math.inf if self.negative else 0.0
        ranker = self.ranker(situation, speech, lowest=self.initial)
        return weigher(situation, ranker, draws=self.draws, noise=self.noise, least=least)

    def rule(self, situation: Situation, speech: Speech) -> ValueRule:
        evaluator, plasticity = self.evaluator(situation, speech), plasticity_over(speech.sentences, self.plasticity)
        return ValueRule(evaluator.ranker.space, evaluator, Perceptron(), plasticity, fixed_gap=WHOLE_STEP)
