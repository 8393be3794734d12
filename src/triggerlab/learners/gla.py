"""The Gradual Learning Algorithm (Boersma and Hayes 2001).

Constraints are ranked by their values plus noise. On an error, those that prefer what was heard rise by the
plasticity, and those that prefer the learner's own winner fall by it.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from triggerlab.core.learner import setting
from triggerlab.core.rule import CHANGED, SAME
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learners.rankings.learner import PARSE_MEANING, Parse, ValueLearner, ranker
from triggerlab.learners.rankings.parsing import Ranker, ValueState
from triggerlab.learners.rankings.plasticity import (
    PLASTICITY_MEANING,
    PRAAT_SENTENCES,
    Plasticity,
    PlasticitySetting,
    check_plasticity,
    plasticity_over,
    steps_of,
)
from triggerlab.support.arrays import Array

_FIRST_RELEASE_PLASTICITY = 0.1


class GlaRule(NamedTuple):
    evaluator: Ranker
    plasticity: Plasticity

    def hear(self, state: ValueState, form: int, heard: int, stream: Array) -> int:
        if not self.evaluator.errs(state, form, stream):
            return SAME
        step = self.plasticity.after(heard)
        for constraint in range(len(state.values)):
            state.values[constraint] += step * self.evaluator.preference(state, constraint)
        return CHANGED

    def begin(self, state: ValueState, stream: Array) -> int:
        self.evaluator.start(state, stream)
        return CHANGED

    def judge(self, state: ValueState, out: Array) -> bool:
        return self.evaluator.judge(state, out)

    def new_state(self) -> ValueState:
        return self.evaluator.new_state()


@dataclass(frozen=True, kw_only=True)
class Gla(ValueLearner):
    """Rank with noise; on an error, raise what prefers the heard form a little and lower what prefers its own."""

    name = "gla"
    source = "Boersma and Hayes 2001; rrip and eip from Jarosz 2013"
    default_sentences = PRAAT_SENTENCES

    parse: Parse = setting("rrip", PARSE_MEANING)
    plasticity: PlasticitySetting = setting("falling", PLASTICITY_MEANING)
    noise: float = setting(2.0, "the standard deviation of the noise added to each value at each evaluation")
    spacing: float = setting(10.0, "the gap between first values, if --start is not random")

    def __post_init__(self) -> None:
        check_plasticity(self, self.plasticity)
        self.require(0 <= self.noise <= 1_000, "noise must be from 0 to 1,000")
        self.require(
            self._least_step / 100 <= self.spacing <= 1e6, "spacing must be from plasticity / 100 to 1,000,000"
        )

    def evaluator(self, situation: Situation, speech: Speech) -> Ranker:
        return ranker(
            situation, speech, parse=self.parse, noise=self.noise, step=self._least_step, spacing=self.spacing
        )

    def rule(self, situation: Situation, speech: Speech) -> GlaRule:
        return GlaRule(self.evaluator(situation, speech), plasticity_over(speech.sentences, self.plasticity))

    def as_in(self, version: str) -> Self:
        if version == "0.1.0" and self.plasticity == "falling":
            return replace(self, plasticity=_FIRST_RELEASE_PLASTICITY)
        return self

    @property
    def stream_name(self) -> str:
        """A seed gives `plasticity=0.1` the runs that it gave when that was the default."""
        return replace(self, plasticity="falling").spec if self.plasticity == _FIRST_RELEASE_PLASTICITY else self.spec

    @property
    def _least_step(self) -> float:
        return min(steps_of(self.plasticity))
