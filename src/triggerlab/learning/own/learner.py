"""A researcher's own learner, defined by what it does on hearing one form."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

from triggerlab.core.learner import Learner, NoChainError, Step
from triggerlab.core.process import Process
from triggerlab.core.rule import Rule, Stop
from triggerlab.core.runs import Simulator
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.core.speech import Speech
from triggerlab.grammars.capabilities import has_diagrams, in_listed_space, in_theory
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.finite.jumps import jumps_along
from triggerlab.learning.needs import listed_situation
from triggerlab.learning.own.answers import CheckedRule, spell_state
from triggerlab.learning.own.chain import rule_process
from triggerlab.learning.own.rule import ListedEnds, OwnRule, OwnState, TheoryEnds
from triggerlab.learning.own.settings import OwnSettings, StandIn
from triggerlab.support.errors import TriggerlabError

_QUESTIONS_A_SENTENCE = 300


class RuleLearner(OwnSettings):
    """Subclass this and write `step`. Annotated attributes, such as `patience: int = 2`, become settings.

    A state is a grammar's name, unless `begin` and `grammar` say otherwise. Then it is any hashable value.
    """

    def step(self, space: Space, state: Any, form: str) -> Mapping[Any, float | Fraction]:
        """Each next state with its chance. Answers are remembered, so they must depend on nothing else."""
        raise TriggerlabError(f"{type(self).__name__} needs a method step(self, space, state, form).")

    def begin(self, grammar: str) -> Hashable:
        """The state of a learner that starts with this grammar."""
        return grammar

    def grammar(self, state: Any) -> str:
        """The grammar that a learner in this state holds."""
        return state

    def as_learner(self) -> Learner:
        return FollowedRule(self)


@dataclass(frozen=True, eq=False)
class FollowedRule(StandIn, Learner):
    """What the commands are given for a RuleLearner."""

    definition: RuleLearner

    compiled = False

    def rule(self, situation: Situation, speech: Speech) -> OwnRule:
        checked: CheckedRule[Any]
        ends: ListedEnds | TheoryEnds
        if in_theory(situation):
            situation.licensers(speech.forms)  # which makes `space.licenses` quick
            checked, ends = CheckedRule(self.definition, situation.space, exact=False), TheoryEnds(situation)
        else:
            listed = listed_situation(self, situation)
            checked, ends = CheckedRule(self.definition, listed.space, exact=False), ListedEnds(listed)
        return OwnRule(checked, ends, speech.forms, may_stop=situation.stops_at_success)

    def further_need(self, space: GrammarSpace) -> str:
        return "" if space.can_be_listed or has_diagrams(space) else "parameters, or a list of every grammar"

    def stop_rule(self, situation: Situation, rule: Rule[OwnState]) -> Stop:
        stops = situation.stops_at_success and cast(OwnRule, rule).keeps_success()
        return Stop.WHEN_DONE if stops else Stop.NEVER

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        return "", step.rule.explanation(step)

    def state_name(self, situation: Situation, state: OwnState) -> str:
        return spell_state(state.held[0])

    def process(self, situation: Situation) -> Process:
        return rule_process(self.definition, listed_situation(self, situation))

    def accelerated(self, situation: Situation, sentences: int) -> Simulator | None:
        """Jumps along its chain, unless finding that chain would take longer than short runs do."""
        if not in_listed_space(situation) or situation.later:
            return None
        try:
            return jumps_along(rule_process(self.definition, situation, _QUESTIONS_A_SENTENCE * sentences), situation)
        except NoChainError:
            return None
