"""A researcher's `step` as a rule for the driver. It runs in plain Python, so its state may be any object."""

import random
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from triggerlab.core.learner import Step
from triggerlab.core.rule import DONE, SAME
from triggerlab.core.space import Grammar
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.own.answers import MOST_REMEMBERED, Answer, CheckedRule, spell_state
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing
from triggerlab.support.streams import random_bits

if TYPE_CHECKING:
    from triggerlab.grammars.theory.scenario import TheoryScenario

_MOST_SUCCESSES_TRIED = 16
_MOST_STATES_SEARCHED = 200
_MOST_QUESTIONS_SEARCHED = 100_000


class OwnState(NamedTuple):
    held: Array  # one object: the state that `step` is given
    generator: random.Random


class ListedEnds:
    """Where runs start and succeed."""

    def __init__(self, scenario: ListedScenario) -> None:
        self._goal, self._starts = scenario.goal, np.flatnonzero(scenario.starts)

    def start(self, generator: random.Random, stream: Array) -> Grammar:
        return generator.choice(self._starts)

    def succeeds(self, grammar: Grammar) -> bool:
        return bool(self._goal[grammar])

    def successes(self) -> Iterable[Grammar]:
        return np.flatnonzero(self._goal).tolist()


class TheoryEnds:
    """The same among grammars too many to list."""

    def __init__(self, scenario: "TheoryScenario") -> None:
        self._scenario, self._space = scenario, scenario.compiled_space(np.zeros(0, np.int32))

    def start(self, generator: random.Random, stream: Array) -> Grammar:
        setting = np.zeros(self._space.width, np.int32)
        self._space.draw_start(stream, setting)
        return tuple(setting.tolist())

    def succeeds(self, grammar: Grammar) -> bool:
        return bool(self._space.succeeds(np.array(grammar)))

    def successes(self) -> Iterable[Grammar]:
        """Only the first few. A run still stops only in a state that is shown to be safe."""
        return islice(self._scenario.space.sets.each(self._scenario.goal), _MOST_SUCCESSES_TRIED)


class OwnRule:
    def __init__(
        self, checked: CheckedRule[Any], ends: ListedEnds | TheoryEnds, forms: Array, *, may_stop: bool
    ) -> None:
        self.checked = checked
        self._ends = ends
        self._forms = forms.tolist()
        self._ask = lru_cache(MOST_REMEMBERED)(checked.ask)
        self._is_settled = lru_cache(MOST_REMEMBERED)(self._cannot_fail)
        self._may_stop = may_stop

    def hear(self, state: OwnState, form: int, heard: int, stream: Array) -> int:
        before = state.held[0]
        answer = self._ask(before, self._forms[form])
        after = answer[0][0] if len(answer) == 1 else _pick(answer, state.generator.random())
        if after == before:
            return SAME
        state.held[0] = after
        return self._status(after)

    def begin(self, state: OwnState, stream: Array) -> int:
        state.generator.seed(int(random_bits(stream)))
        state.held[0] = self.checked.begin(self._ends.start(state.generator, stream))
        return self._status(state.held[0])

    def judge(self, state: OwnState, out: Array) -> bool:
        out[:] = grammar = self.checked.grammar(state.held[0])
        return self._ends.succeeds(grammar)

    def new_state(self) -> OwnState:
        return OwnState(np.empty(1, object), random.Random(0))

    def keeps_success(self) -> bool:
        """Whether a learner that begins with a successful grammar is sure to keep one."""
        return all(self._is_settled(self.checked.begin(grammar)) for grammar in self._ends.successes())

    def explanation(self, step: Step) -> str:
        before, after = step.before.held[0], step.after.held[0]
        answer = self._ask(before, step.form)
        if len(answer) == 1:
            return "the rule keeps this state" if after == before else "the rule leaves no other choice"
        choices = listing([f"{spell_state(to)} ({chance:.3g})" for to, chance in answer], last="or", most=5)
        return f"the rule gives {choices}, and chance picks {spell_state(after)}"

    def _status(self, state: Hashable) -> int:
        return DONE if self._may_stop and self._is_settled(state) else SAME

    def _cannot_fail(self, state: Hashable) -> bool:
        """Whether a short search shows that every state which can follow succeeds."""
        waiting, seen = [state], {state}
        for each in waiting:
            too_long = (
                len(seen) > _MOST_STATES_SEARCHED or (len(seen) - 1) * len(self._forms) > _MOST_QUESTIONS_SEARCHED
            )
            if too_long or not self._ends.succeeds(self.checked.grammar(each)):
                return False
            following = {to for form in self._forms for to, _ in self._ask(each, form)} - seen
            waiting += following
            seen |= following
        return True


def _pick(answer: Answer, spot: float) -> Hashable:
    for state, chance in answer:
        spot -= chance
        if spot < 0:
            return state
    return answer[-1][0]
