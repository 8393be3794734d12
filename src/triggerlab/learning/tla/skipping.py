"""An acceleration for listed spaces: most forms cannot change the learner whatever it proposes, so they are skipped."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.differences import EVERYTHING, heard_bits
from triggerlab.core.rule import SAME, STUCK
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.tla.rule import TlaRule, TlaState
from triggerlab.support.arrays import Array, has_bit
from triggerlab.support.caching import cached_on_owner


class SkippingState(NamedTuple):
    learner: TlaState
    triggers: Array  # a bitset of the forms that may change it as it now stands


class SkippingRule(NamedTuple):
    rule: TlaRule
    licensed: Array  # for each grammar, a bitset of the forms that it licenses
    own_triggers: Array  # and of those that may make it change

    def hear(self, state: SkippingState, form: int, heard: int, stream: Array) -> int:
        if not has_bit(state.triggers, form):
            self.rule.remember(state.learner, form, heard)
            return SAME
        return self.find_triggers(state, self.rule.hear(state.learner, form, heard, stream))

    def begin(self, state: SkippingState, stream: Array) -> int:
        return self.find_triggers(state, self.rule.begin(state.learner, stream))

    def judge(self, state: SkippingState, out: Array) -> bool:
        return self.rule.judge(state.learner, out)

    def new_state(self) -> SkippingState:
        return SkippingState(self.rule.new_state(), np.zeros(self.licensed.shape[1], np.uint64))

    def find_triggers(self, state: SkippingState, status: int) -> int:
        """A form is a trigger if it may change a hypothesis, and no earlier one licenses it."""
        if status == SAME:
            return SAME
        triggers = state.triggers
        for word in range(len(triggers)):
            triggers[word] = 0
        for hypothesis in range(self.rule.hypotheses - 1, -1, -1):
            grammar = state.learner.hypotheses[hypothesis, 0]
            for word in range(len(triggers)):
                passed_on = triggers[word] & ~self.licensed[grammar, word]
                triggers[word] = self.own_triggers[grammar, word] | passed_on
        for word in range(len(triggers)):
            if triggers[word]:
                return status
        return STUCK


def skipping_rule(rule: TlaRule, listed: ListedScenario, forms: Array, *, only_neighbours: bool) -> SkippingRule:
    """`only_neighbours` says whether they are all that it proposes."""
    own_triggers = _trigger_bits(listed.space, forms, only_neighbours and not rule.leniency)
    return SkippingRule(rule, listed.licensed_bits(forms), own_triggers)


@cached_on_owner(keep=1)  # under noise, every target hears the same forms
def _trigger_bits(space: Space, forms: Array, needs_neighbour: bool) -> Array:
    """For each grammar, the forms that it fails on. If it `needs_neighbour`, only those that one would license."""
    licensed, moves = heard_bits(space.by_form, forms), space.moves
    if not needs_neighbour:
        return licensed[EVERYTHING] & ~licensed
    nearby = np.zeros_like(licensed)  # the forms that some neighbour licenses
    counts = np.diff(moves.offsets)
    for place in range(counts.max()):
        movers = np.flatnonzero(counts > place)
        nearby[movers] |= licensed[moves.to[moves.offsets[movers] + place]]
    return nearby & ~licensed
