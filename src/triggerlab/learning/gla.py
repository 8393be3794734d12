"""The Gradual Learning Algorithm (Boersma and Hayes 2001).

Constraints are ranked by their values plus noise. On an error, those that prefer what was heard rise by the
plasticity, and those that prefer the learner's own winner fall by it.

Under Magri's update, only those fall that stand above every constraint which prefers what was heard. If L fall and
W rise, each rises by L / (W + 1) of the plasticity, so that the values sink on the whole. If none can rise, none falls.
"""

from dataclasses import asdict, dataclass, replace
from typing import Literal, NamedTuple

from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.rankings.learner import GradualLearner
from triggerlab.learning.rankings.optimality import Ranker, ValueState
from triggerlab.learning.rankings.rule import ValueRule, plasticity_over
from triggerlab.support.arrays import Array

_FIRST_RELEASE_PLASTICITY = 0.1


class SymmetricUpdate(NamedTuple):
    def change_values(self, state: ValueState, own: Array, parse: Array, step: float) -> bool:
        for constraint in range(len(state.values)):
            rises, falls = parse[constraint] < own[constraint], own[constraint] < parse[constraint]
            state.values[constraint] += step * (int(rises) - int(falls))
        return True


class MagriUpdate(NamedTuple):
    always_demotes: bool

    def change_values(self, state: ValueState, own: Array, parse: Array, step: float) -> bool:
        promoted = 0
        for constraint in range(len(state.values)):
            promoted += parse[constraint] < own[constraint]
        if not (promoted or self.always_demotes):
            return False

        demoted = 0
        for constraint in state.ranking:  # the noisy ranking that erred, from the top down
            if parse[constraint] < own[constraint]:
                break
            falls = own[constraint] < parse[constraint]
            state.values[constraint] -= step * falls
            demoted += falls

        rise = step * demoted / (promoted + 1)
        for constraint in range(len(state.values)):
            state.values[constraint] += rise * (parse[constraint] < own[constraint])
        return True


@dataclass(frozen=True, kw_only=True)
class Gla(GradualLearner):
    """Rank with noise; on an error, raise what prefers the heard form a little and lower what prefers its own."""

    name = "gla"
    source = "Boersma and Hayes 2001; rrip and eip from Jarosz 2013"
    _always_demotes = False

    update: Literal["symmetric", "magri"] = setting("symmetric", "magri: promote less than is demoted")

    def evaluator(self, situation: Situation, speech: Speech) -> Ranker:
        return self.ranker(situation, speech)

    def rule(self, situation: Situation, speech: Speech) -> ValueRule:
        evaluator, plasticity = self.evaluator(situation, speech), plasticity_over(speech.sentences, self.plasticity)
        update = MagriUpdate(self._always_demotes) if self.update == "magri" else SymmetricUpdate()
        return ValueRule(evaluator.space, evaluator, update, plasticity, fixed_gap=plasticity)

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
