"""The Triggering Learning Algorithm (Gibson and Wexler 1994).

If the grammar licenses the form, it stays. Otherwise the learner changes one parameter, chosen at random (the Single
Value Constraint), and keeps the change only if the new grammar licenses the form (the Greediness Constraint).

Each variant relaxes one step: what is proposed, what a proposal must license, and whether a failed one is kept.
With several hypotheses (Turkel 1997, chapter 4), a form goes to each in turn until one can license it.
"""

from typing import NamedTuple, Protocol

import numpy as np

from triggerlab.core.compiled import CompiledSpace, Workspace, copy_grammar
from triggerlab.core.rule import CHANGED, SAME
from triggerlab.support.arrays import Array
from triggerlab.support.streams import uniform

PROPOSALS = ("neighbour", "any", "parsing")
NEIGHBOUR, ANY, PARSING = range(3)

# What a hypothesis made of a form. After the first two, no further hypothesis meets it.
LICENSED, PROPOSAL_WORKS, NO_PROPOSAL, FROZEN, FAILS_TOO, FAILS_EARLIER = range(6)


class Proposals(Protocol):
    def propose(
        self, space: CompiledSpace, grammar: Array, form: int, stream: Array, workspace: Workspace, proposal: Array
    ) -> bool:
        """Write a grammar to `proposal`, or say that there is none. `informed.py` has more ways."""


class RandomProposals(NamedTuple):
    kind: int  # NEIGHBOUR, ANY or PARSING

    def propose(
        self, space: CompiledSpace, grammar: Array, form: int, stream: Array, workspace: Workspace, proposal: Array
    ) -> bool:
        if self.kind == NEIGHBOUR:
            return space.propose_move(grammar, stream, workspace, proposal)
        if self.kind == ANY:
            return space.propose_other(grammar, stream, proposal)
        return space.propose_licenser(form, stream, proposal)


class TlaState(NamedTuple):
    hypotheses: Array  # a grammar each; the plain learner has one
    recent: Array  # the last forms heard, as a ring
    tried: Array  # for each hypothesis, the last grammar proposed to it
    outcomes: Array  # and what it made of the last form that reached it
    workspace: Workspace


class TlaRule(NamedTuple):
    space: CompiledSpace
    hypotheses: int
    proposals: Proposals
    leniency: float  # the chance of keeping a proposal that fails
    memory: int  # how many earlier forms a proposal must license too
    frozen_until: int

    def hear(self, state: TlaState, form: int, heard: int, stream: Array) -> int:
        news = SAME
        for hypothesis in range(self.hypotheses):
            grammar = state.hypotheses[hypothesis]
            if self.space.licenses(grammar, form):
                state.outcomes[hypothesis] = LICENSED
                break
            proposal = state.tried[hypothesis]
            outcome = self.try_change(state, grammar, form, heard, stream, proposal)
            state.outcomes[hypothesis] = outcome
            if self.keeps(outcome, stream):
                copy_grammar(proposal, grammar)
                news = CHANGED
            if outcome == PROPOSAL_WORKS:
                break
        self.remember(state, form, heard)
        return news

    def try_change(self, state: TlaState, grammar: Array, form: int, heard: int, stream: Array, proposal: Array) -> int:
        if not self.proposals.propose(self.space, grammar, form, stream, state.workspace, proposal):
            return NO_PROPOSAL
        if heard < self.frozen_until and self.space.changes_frozen(grammar, proposal):
            return FROZEN
        if not self.space.licenses(proposal, form):
            return FAILS_TOO
        for ago in range(1, 1 + min(heard, self.memory)):
            if not self.space.licenses(proposal, state.recent[(heard - ago) & (len(state.recent) - 1)]):
                return FAILS_EARLIER
        return PROPOSAL_WORKS

    def keeps(self, outcome: int, stream: Array) -> bool:
        if outcome >= FAILS_TOO:
            return self.leniency > 0 and uniform(stream) < self.leniency
        return outcome == PROPOSAL_WORKS

    def remember(self, state: TlaState, form: int, heard: int) -> None:
        state.recent[np.uint64(heard & (len(state.recent) - 1))] = form

    def begin(self, state: TlaState, stream: Array) -> int:
        for hypothesis in range(self.hypotheses):
            self.space.draw_start(stream, state.hypotheses[hypothesis])
        return CHANGED

    def judge(self, state: TlaState, out: Array) -> bool:
        """It succeeds when any hypothesis does, and then holds that one."""
        for hypothesis in range(self.hypotheses):
            if self.space.succeeds(state.hypotheses[hypothesis]):
                copy_grammar(state.hypotheses[hypothesis], out)
                return True
        copy_grammar(state.hypotheses[0], out)
        return False

    def new_state(self) -> TlaState:
        ring = 2 ** max(self.memory - 1, 0).bit_length()  # a power of two spares a division at every sentence
        return TlaState(
            hypotheses=np.zeros((self.hypotheses, self.space.width), np.int32),
            recent=np.zeros(ring, np.int64),
            tried=np.zeros((self.hypotheses, self.space.width), np.int32),
            outcomes=np.zeros(self.hypotheses, np.int64),
            workspace=self.space.blank_workspace(),
        )
