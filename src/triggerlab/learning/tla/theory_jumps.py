"""Jumps for the greedy TLA in a theory too large to list, where no chain can be built in advance.

A sentence can change the grammar only if the learner picks a parameter whose change would license its form. Call such a
form and parameter a *local trigger*. One pass up the theory's diagram finds all those of a grammar. One random number
then says how long the next is in coming, and the rule is given just that one. Where a change has several outcomes,
a few pairs may be included in vain, and the rule rejects them as it would have anyway.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from triggerlab.core.compiled import Workspace, copy_grammar, same_grammar
from triggerlab.core.diagram import END, Diagram
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.rule import SAME, STUCK
from triggerlab.grammars.theory.compiled import FIRST_FORM, LEGAL, CompiledTheory
from triggerlab.learning.finite.jumps import draw_wait, wait_scale_of
from triggerlab.learning.tla.rule import TlaRule, TlaState
from triggerlab.support.alias_tables import position_of
from triggerlab.support.arrays import Array, lowest_bit
from triggerlab.support.streams import uniform

if TYPE_CHECKING:
    from triggerlab.grammars.theory.scenario import TheoryScenario

_CHANGES_A_PASS = 63  # each has a bit, and the last bit is for no change
_NO_CHANGE = np.uint64(1 << _CHANGES_A_PASS)
_GRAMMARS_KEPT = 8  # since a trapped learner often goes round a few for ever
_MOST_TRIGGERS = 2**20
_MOST_NODES_A_PARAMETER = 500  # past this, the passes take longer than the sentences between two moves


class LocalTriggers(NamedTuple):
    """Those of the last few grammars, a row each."""

    grammars: Array
    counts: Array
    forms: Array
    parameters: Array
    totals: Array  # of their chances, running
    oldest: Array  # one number: the row to be used next


class ChosenChange(NamedTuple):
    """In place of the rule's workspace."""

    parameter: Array  # one number
    search: Workspace


class ProposalOfChosen(NamedTuple):
    def propose(
        self, space: CompiledTheory, grammar: Array, form: int, stream: Array, workspace: ChosenChange, proposal: Array
    ) -> bool:
        return space.propose_change(grammar, workspace.parameter[0], stream, workspace.search, proposal)


class JumpingState(NamedTuple):
    learner: TlaState
    due: Array  # one number: the sentence that brings the next trigger
    row: Array  # one number: where `known` has the triggers of its grammar
    known: LocalTriggers
    accepting: Array  # for each node, the changes after which it may accept the grammar


class JumpingRule(NamedTuple):
    """It draws its own forms, and ignores the driver's."""

    rule: TlaRule
    diagram: Diagram
    free: Array  # the parameters that it may pick
    forms: Array  # one for each set of licensers
    chances: Array  # of hearing a form of that set, and picking any one parameter
    giving: Array  # passes x parameters x values x values: the changes that may turn the one value into the other

    def hear(self, state: JumpingState, form: int, heard: int, stream: Array) -> int:
        if heard + 1 < state.due[0]:
            return SAME
        known, row = state.known, state.row[0]
        trigger = position_of(known.totals[row, : known.counts[row]], uniform(stream))
        state.learner.workspace.parameter[0] = known.parameters[row, trigger]
        status = self.rule.hear(state.learner, known.forms[row, trigger], heard, stream)
        return status if self.await_trigger(state, heard + 1, stream) else STUCK

    def begin(self, state: JumpingState, stream: Array) -> int:
        status = self.rule.begin(state.learner, stream)
        return status if self.await_trigger(state, 0, stream) else STUCK

    def judge(self, state: JumpingState, out: Array) -> bool:
        return self.rule.judge(state.learner, out)

    def await_trigger(self, state: JumpingState, heard: int, stream: Array) -> bool:
        """Decide when the next is due, or say that there is none."""
        row = state.row[0] = self.row_of(state, state.learner.hypotheses[0])
        count = state.known.counts[row]
        if count:
            state.due[0] = heard + draw_wait(wait_scale_of(state.known.totals[row, count - 1]), stream)
        return count > 0

    def row_of(self, state: JumpingState, grammar: Array) -> int:
        known = state.known
        for row in range(_GRAMMARS_KEPT):
            if same_grammar(grammar, known.grammars[row]):
                return row
        row = known.oldest[0]
        known.oldest[0] = (row + 1) % _GRAMMARS_KEPT
        self.find_triggers(state, grammar, row)
        return row

    def find_triggers(self, state: JumpingState, grammar: Array, row: int) -> None:
        known, accepting, roots = state.known, state.accepting, self.diagram.roots
        count, total = 0, 0.0
        for each_pass in range(len(self.giving)):
            self.follow_changes(self.giving[each_pass], grammar, accepting)
            legal = accepting[roots[LEGAL]]
            for place, form in enumerate(self.forms):
                changes = accepting[roots[FIRST_FORM + form]] & legal
                while 0 < changes < _NO_CHANGE:
                    total += self.chances[place]
                    known.forms[row, count], known.totals[row, count] = form, total
                    known.parameters[row, count] = self.free[each_pass * _CHANGES_A_PASS + lowest_bit(changes)]
                    count += 1
                    changes &= changes - np.uint64(1)
        copy_grammar(grammar, known.grammars[row])
        known.counts[row] = count

    def follow_changes(self, giving: Array, grammar: Array, accepting: Array) -> None:
        tested, children = self.diagram.parameter, self.diagram.children
        for node in range(END + 1, len(tested)):
            changes = np.uint64(0)
            for value, leading_there in enumerate(giving[tested[node], grammar[tested[node]]]):
                changes |= leading_there & accepting[children[node, value]]
            accepting[node] = changes

    def new_state(self) -> JumpingState:
        learner, room = self.rule.new_state(), (_GRAMMARS_KEPT, len(self.forms) * len(self.free))
        known = LocalTriggers(
            grammars=np.full((_GRAMMARS_KEPT, self.rule.space.width), SUSPENDED - 1, np.int32),  # like no grammar
            counts=np.zeros(_GRAMMARS_KEPT, np.int64),
            forms=np.empty(room, np.int32),
            parameters=np.empty(room, np.int32),
            totals=np.empty(room),
            oldest=np.zeros(1, np.int64),
        )
        return JumpingState(
            learner=learner._replace(workspace=ChosenChange(np.zeros(1, np.int64), learner.workspace)),
            due=np.zeros(1, np.int64),
            row=np.zeros(1, np.int64),
            known=known,
            accepting=np.where(np.arange(len(self.diagram.parameter)) == END, ~np.uint64(0), np.uint64(0)),
        )


def jumping_rule(rule: TlaRule, scenario: "TheoryScenario") -> JumpingRule | None:
    """For an input that never changes. It gives None where jumping would not pay."""
    space: CompiledTheory = rule.space  # type: ignore[assignment]
    diagram, free = space.sets.diagram, space.free
    _, forms, class_of = np.unique(diagram.roots[FIRST_FORM:], return_index=True, return_inverse=True)
    giving = _changes_giving(scenario, free, diagram.children.shape[1])
    too_many_nodes = len(giving) * len(diagram.parameter) >= _MOST_NODES_A_PARAMETER * len(free)
    if too_many_nodes or len(forms) * len(free) > _MOST_TRIGGERS:
        return None
    return JumpingRule(
        rule=rule._replace(proposals=ProposalOfChosen()),  # type: ignore[arg-type]
        diagram=Diagram(*(array.astype(np.uint32) for array in diagram)),  # which makes indexing quicker
        free=free,
        forms=forms,
        chances=np.bincount(class_of, scenario.environment.chances) / len(free),
        giving=giving,
    )


def _changes_giving(scenario: "TheoryScenario", free: Array, values: int) -> Array:
    """A change gives its parameter another value, and may suspend its dependents or bring them into play."""
    same = np.eye(values, dtype=bool)
    giving = np.zeros((-(-len(free) // _CHANGES_A_PASS), scenario.width, values, values), np.uint64)
    giving[:, :, same] = _NO_CHANGE
    for place, parameter in enumerate(free.tolist()):
        may_become = np.tile(same, (scenario.width, 1, 1))
        may_become[parameter] = ~same
        may_become[parameter, SUSPENDED, :] = may_become[parameter, :, SUSPENDED] = False
        dependents = list(scenario.space.theory.written.dependents(parameter))
        may_become[dependents, SUSPENDED, :] = may_become[dependents, :, SUSPENDED] = True
        each_pass, bit = divmod(place, _CHANGES_A_PASS)
        giving[each_pass, may_become] |= np.uint64(1 << bit)
    return giving
