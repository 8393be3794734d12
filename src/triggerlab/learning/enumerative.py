"""Identification by enumeration (Gold 1967)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.core.compiled import CompiledSpace, copy_grammar
from triggerlab.core.differences import EVERYTHING
from triggerlab.core.learner import Learner, Step
from triggerlab.core.process import Process, States
from triggerlab.core.rule import CHANGED, SAME
from triggerlab.core.runs import Simulator
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.finite.jumps import jump_simulator
from triggerlab.learning.needs import listed_situation
from triggerlab.support.arrays import Array, numbers


class EnumerativeState(NamedTuple):
    grammar: Array


class EnumerativeRule(NamedTuple):
    space: CompiledSpace
    grammars: int

    def hear(self, state: EnumerativeState, form: int, heard: int, stream: Array) -> int:
        if self.space.licenses(state.grammar, form):
            return SAME
        state.grammar[0] = (state.grammar[0] + 1) % self.grammars
        return CHANGED

    def begin(self, state: EnumerativeState, stream: Array) -> int:
        self.space.draw_start(stream, state.grammar)
        return CHANGED

    def judge(self, state: EnumerativeState, out: Array) -> bool:
        copy_grammar(state.grammar, out)
        return self.space.succeeds(out)

    def new_state(self) -> EnumerativeState:
        return EnumerativeState(np.zeros(self.space.width, np.int32))


@dataclass(frozen=True, kw_only=True)
class Enumerative(Learner):
    """On an error, go to the next grammar in the space's order, wrapping round."""

    name = "enumerative"
    source = "Gold 1967"
    needs_listing = True

    def rule(self, situation: Situation, speech: Speech) -> EnumerativeRule:
        return EnumerativeRule(situation.compiled_space(speech.forms), len(listed_situation(self, situation).space))

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        held, kept = situation.name_of(step.before.grammar), situation.name_of(step.after.grammar)
        if step.rule.space.licenses(step.before.grammar, step.position):
            return "", f"{held} licenses it, so it stays"
        return kept, f"{held} fails, so the next in order is taken untested"

    def process(self, situation: Situation) -> Process:
        listed = listed_situation(self, situation)
        size = len(listed.space)
        each = np.arange(size)
        branches = Branches.gathered(
            size,
            source=each,
            chance=numbers(np.ones(size), listed.exact),
            accepts=np.full_like(each, EVERYTHING),
            rejects=each,
            to=np.roll(each, -1),
            sets=listed.space.by_form,
        )
        return Process(states=States.of_grammars(size), chain=branches.chain(listed.environment), branches=branches)

    def accelerated(self, situation: Situation, sentences: int) -> Simulator | None:
        return jump_simulator(self, listed_situation(self, situation))
