"""The Triggering Learning Algorithm (Gibson and Wexler 1994).

If the grammar licenses the form, it stays. Otherwise the learner changes one parameter, chosen at random (the Single
Value Constraint), and keeps the change only if the new grammar licenses the form (the Greediness Constraint).

Each variant relaxes one step: what is proposed, what a proposal must license, and whether a failed one is kept.
With several hypotheses (Turkel 1997, chapter 4), a form goes to each in turn until one can license it.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.compiled import CompiledSpace, Workspace, copy_grammar
from triggerlab.core.rule import CHANGED, SAME
from triggerlab.learning.tla.proposals import Proposals
from triggerlab.support.arrays import Array
from triggerlab.support.streams import uniform

# What a hypothesis made of a form. After the first two, no further hypothesis meets it.
LICENSED, PROPOSAL_WORKS, NO_PROPOSAL, FROZEN, FAILS_TOO, FAILS_EARLIER = range(6)


class TlaRule(NamedTuple):
    space: CompiledSpace
    proposals: Proposals
    leniency: float  # the chance of keeping a proposal that fails
    memory: int  # how many earlier forms a proposal must license too
    frozen_until: int
    hypotheses: int

    def learn(
        self, state: "TlaState", grammar: Array, proposal: Array, form: int, heard: int, stream: Array
    ) -> tuple[int, bool]:
        """The algorithm. It gives the outcome, and whether the grammar has changed."""
        if self.space.licenses(grammar, form):
            return LICENSED, False
        if not self.proposals.propose(self.space, grammar, form, stream, state.workspace, proposal):
            return NO_PROPOSAL, False
        outcome = self.test_proposal(state, grammar, proposal, form, heard)
        if outcome == PROPOSAL_WORKS or self.keeps_anyway(outcome, stream):
            copy_grammar(proposal, grammar)
            return outcome, True
        return outcome, False

    # The variants

    def test_proposal(self, state: "TlaState", grammar: Array, proposal: Array, form: int, heard: int) -> int:
        if heard < self.frozen_until and self.space.changes_frozen(grammar, proposal):
            return FROZEN
        if not self.space.licenses(proposal, form):
            return FAILS_TOO
        for ago in range(1, 1 + min(heard, self.memory)):
            if not self.space.licenses(proposal, state.recent[(heard - ago) & (len(state.recent) - 1)]):
                return FAILS_EARLIER
        return PROPOSAL_WORKS

    def keeps_anyway(self, outcome: int, stream: Array) -> bool:
        return outcome != FROZEN and self.leniency > 0 and uniform(stream) < self.leniency

    def hear(self, state: "TlaState", form: int, heard: int, stream: Array) -> int:
        any_changed = False
        for hypothesis in range(self.hypotheses):
            grammar, proposal = state.hypotheses[hypothesis], state.tried[hypothesis]
            outcome, changed = self.learn(state, grammar, proposal, form, heard, stream)
            state.outcomes[hypothesis] = outcome
            any_changed |= changed
            if outcome in (LICENSED, PROPOSAL_WORKS):
                break
        self.remember(state, form, heard)
        return CHANGED if any_changed else SAME

    def remember(self, state: "TlaState", form: int, heard: int) -> None:
        state.recent[np.uint64(heard & (len(state.recent) - 1))] = form

    # For the driver

    def begin(self, state: "TlaState", stream: Array) -> int:
        for hypothesis in range(self.hypotheses):
            self.space.draw_start(stream, state.hypotheses[hypothesis])
        return CHANGED

    def judge(self, state: "TlaState", out: Array) -> bool:
        """It succeeds when any hypothesis does, and then holds that one."""
        for hypothesis in range(self.hypotheses):
            if self.space.succeeds(state.hypotheses[hypothesis]):
                copy_grammar(state.hypotheses[hypothesis], out)
                return True
        copy_grammar(state.hypotheses[0], out)
        return False

    def new_state(self) -> "TlaState":
        ring = 2 ** max(self.memory - 1, 0).bit_length()  # a power of two spares a division at every sentence
        return TlaState(
            hypotheses=np.zeros((self.hypotheses, self.space.width), np.int32),
            recent=np.zeros(ring, np.int64),
            tried=np.zeros((self.hypotheses, self.space.width), np.int32),
            outcomes=np.zeros(self.hypotheses, np.int64),
            workspace=self.space.blank_workspace(),
        )


class TlaState(NamedTuple):
    hypotheses: Array  # a grammar each; the plain learner has one
    recent: Array  # the last forms heard, as a ring
    tried: Array  # for each hypothesis, the last grammar proposed to it
    outcomes: Array  # and what it made of the last form that reached it
    workspace: Workspace
