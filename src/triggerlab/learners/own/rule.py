"""A researcher's `step` as a rule for the driver. It runs in plain Python, so its state may be any object."""

import random
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from triggerlab.core.learner import Step
from triggerlab.core.rule import DONE, SAME
from triggerlab.learners.own.answers import MOST_REMEMBERED, Answer, Asker, spell_state
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing
from triggerlab.support.streams import random_bits

_MOST_STATES_SEARCHED = 200
_MOST_QUESTIONS_SEARCHED = 100_000


class OwnState(NamedTuple):
    held: Array  # one object: the state that `step` is given
    generator: random.Random


class OwnRule:
    def __init__(self, asker: Asker, scenario: ListedScenario, forms: Array) -> None:
        self.asker = asker
        self._goal = scenario.goal
        self._starts = np.flatnonzero(scenario.starts)
        self._forms = forms.tolist()
        self._ask = lru_cache(MOST_REMEMBERED)(asker.ask)
        self._is_settled = lru_cache(MOST_REMEMBERED)(self._cannot_fail)
        self._may_stop = scenario.stops_at_success

    def hear(self, state: OwnState, form: int, heard: int, stream: Array) -> int:
        before = state.held[0]
        answer = self._ask(before, self._forms[form])
        after = answer[0][0] if len(answer) == 1 else _pick(answer, state.generator.random())
        if after == before:
            return SAME
        state.held[0] = after
        return self._news(after)

    def begin(self, state: OwnState, stream: Array) -> int:
        state.generator.seed(int(random_bits(stream)))
        state.held[0] = self.asker.begin(state.generator.choice(self._starts))
        return self._news(state.held[0])

    def judge(self, state: OwnState, out: Array) -> bool:
        out[0] = self.asker.grammar(state.held[0])
        return bool(self._goal[out[0]])

    def new_state(self) -> OwnState:
        return OwnState(np.empty(1, object), random.Random(0))

    def keeps_success(self) -> bool:
        """Whether a learner that begins with a successful grammar is sure to keep one."""
        return all(self._is_settled(self.asker.begin(grammar)) for grammar in np.flatnonzero(self._goal).tolist())

    def explanation(self, step: Step) -> str:
        before, after = step.before.held[0], step.after.held[0]
        answer = self._ask(before, step.form)
        if len(answer) == 1:
            return "the rule keeps this state" if after == before else "the rule leaves no other choice"
        choices = listing([f"{spell_state(to)} ({chance:.3g})" for to, chance in answer], last="or", most=5)
        return f"the rule gives {choices}, and chance picks {spell_state(after)}"

    def _news(self, state: Hashable) -> int:
        return DONE if self._may_stop and self._is_settled(state) else SAME

    def _cannot_fail(self, state: Hashable) -> bool:
        """Whether a short search shows that every state which can follow succeeds."""
        waiting, seen = [state], {state}
        for each in waiting:
            too_long = (
                len(seen) > _MOST_STATES_SEARCHED or (len(seen) - 1) * len(self._forms) > _MOST_QUESTIONS_SEARCHED
            )
            if too_long or not self._goal[self.asker.grammar(each)]:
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
