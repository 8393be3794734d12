"""The Gradual Learning Algorithm (Boersma and Hayes 2001).

Constraints are ranked by their values plus noise. On an error, those that prefer what was heard rise by the
plasticity, and those that prefer the learner's own winner fall by it.

Under Magri's update, only those fall that stand above every constraint which prefers what was heard. If L fall and
W rise, each rises by L / (W + 1) of the plasticity, so that the values sink on the whole. If none can rise, none falls.
"""

from dataclasses import asdict, dataclass, replace
from typing import Literal, NamedTuple

from triggerlab.core.rule import CHANGED, SAME
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.rankings.learner import GradualLearner
from triggerlab.learning.rankings.parsing import Ranker, ValueState
from triggerlab.learning.rankings.plasticity import (
    Plasticity,
    plasticity_over,
)
from triggerlab.support.arrays import Array

_FIRST_RELEASE_PLASTICITY = 0.1


class GlaRule(NamedTuple):
    evaluator: Ranker
    plasticity: Plasticity
    magri: bool
    always_demotes: bool

    def hear(self, state: ValueState, form: int, heard: int, stream: Array) -> int:
        if not self.evaluator.errs(state, form, stream):
            return SAME
        step = self.plasticity.after(heard)
        if self.magri:
            if not (self.always_demotes or self.can_promote(state)):
                return SAME
            self.update_as_magri(state, step)
        else:
            for constraint in range(len(state.values)):
                state.values[constraint] += step * self.evaluator.preference(state, constraint)
        self.evaluator.space.demote_fixed(state.values, step)
        return CHANGED

    def can_promote(self, state: ValueState) -> bool:
        promoted = 0
        for constraint in range(len(state.values)):
            promoted += self.evaluator.preference(state, constraint) > 0
        return promoted > 0

    def update_as_magri(self, state: ValueState, step: float) -> None:
        promoted, demoted = 0, 0
        for constraint in state.ranking:  # the noisy ranking that erred, from the top down
            preference = self.evaluator.preference(state, constraint)
            falls = (preference < 0) & (promoted == 0)
            state.values[constraint] -= step * falls
            demoted += falls
            promoted += preference > 0
        rise = step * demoted / (promoted + 1)
        for constraint in range(len(state.values)):
            state.values[constraint] += rise * (self.evaluator.preference(state, constraint) > 0)

    def begin(self, state: ValueState, stream: Array) -> int:
        self.evaluator.start(state, stream)
        self.evaluator.space.demote_fixed(state.values, self.plasticity.after(0))
        return CHANGED

    def judge(self, state: ValueState, out: Array) -> bool:
        return self.evaluator.judge(state, out)

    def new_state(self) -> ValueState:
        return self.evaluator.new_state()


@dataclass(frozen=True, kw_only=True)
class Gla(GradualLearner):
    """Rank with noise; on an error, raise what prefers the heard form a little and lower what prefers its own."""

    name = "gla"
    source = "Boersma and Hayes 2001; rrip and eip from Jarosz 2013"
    _always_demotes = False

    update: Literal["symmetric", "magri"] = setting("symmetric", "magri: promote less than is demoted")

    def evaluator(self, situation: Situation, speech: Speech) -> Ranker:
        return self.ranker(situation, speech)

    def rule(self, situation: Situation, speech: Speech) -> GlaRule:
        plasticity = plasticity_over(speech.sentences, self.plasticity)
        return GlaRule(self.evaluator(situation, speech), plasticity, self.update == "magri", self._always_demotes)

    def as_in(self, version: str) -> "Gla":
        if version == "0.1.0" and self.plasticity == "falling":
            return replace(self, plasticity=_FIRST_RELEASE_PLASTICITY)
        return _AlwaysDemoting(**asdict(self)) if version == "0.2.0" else self

    @property
    def stream_name(self) -> str:
        """A seed gives `plasticity=0.1` the runs that it gave when that was the default."""
        return replace(self, plasticity="falling").spec if self.plasticity == _FIRST_RELEASE_PLASTICITY else self.spec


class _AlwaysDemoting(Gla):
    """To finish what 0.2.0 began: under Magri's update, constraints fell even where none could rise."""

    _always_demotes = True
