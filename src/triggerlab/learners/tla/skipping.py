"""An acceleration for listed spaces: most forms cannot change the learner whatever it proposes, so they are skipped."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.guards import EVERYTHING
from triggerlab.core.rule import SAME, STUCK
from triggerlab.learners.tla.rule import TlaRule, TlaState
from triggerlab.spaces.listed.moves import Moves
from triggerlab.support.arrays import Array, has_bit
from triggerlab.support.reuse import reusing_last


class SkippingState(NamedTuple):
    learner: TlaState
    live: Array  # a bitset of the forms that may change it as it now stands


class SkippingRule(NamedTuple):
    rule: TlaRule
    licensed: Array  # for each grammar, a bitset of the forms that it licenses
    unsettling: Array  # and of those that may make it change

    def hear(self, state: SkippingState, form: int, heard: int, stream: Array) -> int:
        if not has_bit(state.live, form):
            self.rule.remember(state.learner, form, heard)
            return SAME
        return self.mark_live_forms(state, self.rule.hear(state.learner, form, heard, stream))

    def begin(self, state: SkippingState, stream: Array) -> int:
        return self.mark_live_forms(state, self.rule.begin(state.learner, stream))

    def judge(self, state: SkippingState, out: Array) -> bool:
        return self.rule.judge(state.learner, out)

    def new_state(self) -> SkippingState:
        return SkippingState(self.rule.new_state(), np.zeros(self.licensed.shape[1], np.uint64))

    def mark_live_forms(self, state: SkippingState, news: int) -> int:
        """A form is live if it may change a hypothesis, and no earlier one licenses it."""
        if news == SAME:
            return SAME
        live = state.live
        for word in range(len(live)):
            live[word] = 0
        for hypothesis in range(self.rule.hypotheses - 1, -1, -1):
            grammar = state.learner.hypotheses[hypothesis, 0]
            for word in range(len(live)):
                passed_on = live[word] & ~self.licensed[grammar, word]
                live[word] = self.unsettling[grammar, word] | passed_on
        for word in range(len(live)):
            if live[word]:
                return news
        return STUCK


def skipping(rule: TlaRule, licensed: Array, moves: Moves | None) -> SkippingRule:
    """`moves` are all that it may propose, if it proposes only neighbours."""
    return SkippingRule(rule, licensed, _unsettling(licensed, None if rule.leniency else moves))


@reusing_last
def _unsettling(licensed: Array, moves: Moves | None) -> Array:
    """For each grammar, the forms that it fails on. Given `moves`, only those that one of them would license."""
    if moves is None:
        return licensed[EVERYTHING] & ~licensed
    nearby = np.zeros_like(licensed)  # the forms that some neighbour licenses
    counts = np.diff(moves.offsets)
    for place in range(counts.max()):
        movers = np.flatnonzero(counts > place)
        nearby[movers] |= licensed[moves.to[moves.offsets[movers] + place]]
    return nearby & ~licensed
