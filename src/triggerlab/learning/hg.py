"""The online learner for Noisy Harmonic Grammar, as in Praat.

Each weight gets fresh noise, and the candidate with the least penalty wins. On an error, each weight moves by the
plasticity times the violations of the learner's own winner less those of what was heard: the perceptron rule.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from triggerlab.core.rule import CHANGED, SAME
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.rankings.learner import GradualLearner, weigher
from triggerlab.learning.rankings.parsing import ValueState
from triggerlab.learning.rankings.plasticity import Plasticity, plasticity_over
from triggerlab.learning.rankings.weighing import Weigher
from triggerlab.support.arrays import Array


class PerceptronRule(NamedTuple):
    evaluator: Weigher
    plasticity: Plasticity

    def hear(self, state: ValueState, form: int, heard: int, stream: Array) -> int:
        if not self.evaluator.errs(state, form, stream):
            return SAME
        step = self.plasticity.after(heard)
        for constraint in range(len(state.values)):
            state.values[constraint] += step * self.evaluator.excess(state, constraint)
        self.evaluator.ranker.space.demote_fixed(state.values, 1.0)
        return CHANGED

    def begin(self, state: ValueState, stream: Array) -> int:
        self.evaluator.start(state, stream)
        self.evaluator.ranker.space.demote_fixed(state.values, 1.0)
        return CHANGED

    def judge(self, state: ValueState, out: Array) -> bool:
        return self.evaluator.judge(state, out)

    def new_state(self) -> ValueState:
        return self.evaluator.new_state()


@dataclass(frozen=True, kw_only=True)
class Hg(GradualLearner):
    """Weigh constraints with noise; on an error, move each weight by the difference in violations."""

    name = "hg"
    source = "Noisy Harmonic Grammar, as in Praat"
    weighs = True
    draws: ClassVar[bool] = False

    initial: float = setting(10.0, "each weight at first; or the lowest, if --start is not random")
    negative: bool = setting(False, "yes: a weight below 0 counts as it is, and not as 0")

    def evaluator(self, situation: Situation, speech: Speech) -> Weigher:
        least = -math.inf if self.negative else 0.0
        ranker = self.ranker(situation, speech, lowest=self.initial)
        return weigher(situation, ranker, draws=self.draws, noise=self.noise, least=least)

    def rule(self, situation: Situation, speech: Speech) -> PerceptronRule:
        return PerceptronRule(self.evaluator(situation, speech), plasticity_over(speech.sentences, self.plasticity))
