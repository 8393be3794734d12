"""Only unambiguous triggers count (our definition, after Sakas and Fodor 2012).

Every parameter starts unset. On each form, take the grammars that license it and agree with every value set so far.
Set, for good, each parameter on which they all agree. If there are none, ignore the form.

Its grammar gives the unset parameters their defaults. If that is illegal, it is the grammar with the fewest changes
from the defaults, of those that agree with what is set. Where several tie, earlier parameters keep their defaults.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.core.compiled import CompiledSpace
from triggerlab.core.diagram import END
from triggerlab.core.parameters import Parameter
from triggerlab.core.rule import DONE, SAME
from triggerlab.learning.parameter_weights.choices import ROOT, Choices
from triggerlab.learning.parameter_weights.grammars import Grammars
from triggerlab.learning.waiting.agreement import UNSET, Agreement, Search
from triggerlab.support.arrays import Array


class WaitingState(NamedTuple):
    values: Array  # of each parameter, or UNSET
    set_at: Array
    exhausted: Array  # for each class of forms, whether it has nothing to add to these values
    agreed: Array
    search: Search
    changes: Array  # for each node of the legal settings, the fewest changes from the defaults on a path to the end
    nearest: Array  # a setting


class WaitingRule(NamedTuple):
    agreement: Agreement
    defaults: Array
    preferences: Array  # for each parameter, its values in the order in which they win a tie
    may_stop: bool
    space: CompiledSpace
    choices: Choices
    grammars: Grammars

    def hear(self, state: WaitingState, form: int, heard: int, stream: Array) -> int:
        heard_class = self.agreement.class_of[np.uint64(form)]
        if not self.teaches(state, heard_class):
            return SAME
        for parameter in range(len(state.values)):
            if state.values[parameter] == UNSET and state.agreed[parameter] != UNSET:
                state.values[parameter] = state.agreed[parameter]
                state.set_at[parameter] = heard + 1
        return self.review(state)

    def teaches(self, state: WaitingState, heard_class: int) -> bool:
        """Whether the candidates agree on some parameter that is unset. What they agree on is left in `agreed`."""
        if not state.exhausted[heard_class]:
            state.exhausted[heard_class] = not self.agreement.find(
                heard_class, state.values, state.search, state.agreed
            )
        return not state.exhausted[heard_class]

    def review(self, state: WaitingState) -> int:
        """New values may make any form unambiguous. The run is over once no form could set another."""
        for heard_class in range(len(state.exhausted)):
            state.exhausted[heard_class] = False
        for heard_class in range(len(state.exhausted)):
            if not self.may_stop or self.teaches(state, heard_class):
                return SAME
        return DONE

    def begin(self, state: WaitingState, stream: Array) -> int:
        for parameter in range(len(state.values)):
            state.values[parameter] = state.set_at[parameter] = UNSET
        return self.review(state)

    def judge(self, state: WaitingState, out: Array) -> bool:
        self.count_changes(state)
        node = np.uint32(ROOT)
        for parameter in range(len(state.values)):
            for value in self.preferences[parameter]:
                if self.changes_by_way_of(state, node, parameter, value) == state.changes[node]:
                    state.nearest[parameter] = value
                    break
            node = self.choices.children[node, state.nearest[parameter]]
        self.grammars.find_grammar(self.choices, state.nearest, out)
        return self.space.succeeds(out)

    def count_changes(self, state: WaitingState) -> None:
        for parameter in range(len(state.values) - 1, -1, -1):
            for node in range(self.choices.first_node[parameter], self.choices.first_node[parameter + 1]):
                fewest = math.inf
                for value in self.preferences[parameter]:
                    fewest = min(fewest, self.changes_by_way_of(state, node, parameter, value))
                state.changes[node] = fewest

    def changes_by_way_of(self, state: WaitingState, node: int | np.uint32, parameter: int, value: int) -> float:
        """The fewest from this node on, if its parameter has this value. It is infinite where there is no such way."""
        later = state.changes[self.choices.children[node, value]]
        if self.choices.suspended[node]:
            return later
        if state.values[parameter] == UNSET:
            return later + (value != self.defaults[parameter])
        return later if value == state.values[parameter] else math.inf

    def new_state(self) -> WaitingState:
        parameters = len(self.defaults)
        return WaitingState(
            values=np.zeros(parameters, np.int32),
            set_at=np.zeros(parameters, np.int64),
            exhausted=np.zeros(len(self.agreement.offsets) - 1, bool),
            agreed=np.zeros(parameters, np.int32),
            search=self.agreement.new_search(),
            changes=np.where(np.arange(len(self.choices.children)) == END, 0, math.inf),
            nearest=np.zeros(parameters, np.int32),
        )


def values_phrase(parameters: Sequence[Parameter], values: Array) -> str:
    pairs = [f"{each.name}={each.values[value]}" for each, value in zip(parameters, values.tolist()) if value != UNSET]
    return ",".join(pairs) or "nothing set"
