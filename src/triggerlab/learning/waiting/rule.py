"""Only unambiguous triggers count (our definition, after Sakas and Fodor 2012).

Every parameter starts unset. On each form, take the grammars that license it and agree with every value set so far.
Set, for good, each parameter on which they all agree. If there are none, ignore the form.

Its grammar gives the unset parameters their defaults. If that is illegal, it is the nearest grammar that agrees with
what is set.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.compiled import CompiledSpace
from triggerlab.core.rule import DONE, SAME
from triggerlab.learning.waiting.agreement import UNSET, Agreement, Search
from triggerlab.learning.weights.choices import Choices
from triggerlab.learning.weights.draws import Redrawing, new_redrawing
from triggerlab.learning.weights.grammars import Grammars
from triggerlab.support.arrays import Array

_AGAINST_DEFAULT = 0.5
_AGAINST_SETTING = 1e-100


class WaitingState(NamedTuple):
    values: Array  # of each parameter, or UNSET
    set_at: Array
    spent: Array  # for each class of forms, whether it has nothing to add to these values
    agreed: Array
    weights: Array
    search: Search
    nearest: Redrawing


class WaitingRule(NamedTuple):
    agreement: Agreement
    defaults: Array
    may_stop: bool
    space: CompiledSpace
    choices: Choices
    grammars: Grammars
    tie_break: Array

    def hear(self, state: WaitingState, form: int, heard: int, stream: Array) -> int:
        heard_class = self.agreement.class_of[np.uint64(form)]
        if not self.teaches(state, heard_class):
            return SAME
        for parameter in range(len(state.values)):
            if state.values[parameter] == UNSET and state.agreed[parameter] != UNSET:
                state.values[parameter] = state.agreed[parameter]
                state.set_at[parameter] = heard + 1
        return self.take_stock(state)

    def teaches(self, state: WaitingState, heard_class: int) -> bool:
        """Whether the candidates agree on some parameter that is unset. What they agree on is left in `agreed`."""
        if not state.spent[heard_class]:
            state.spent[heard_class] = not self.agreement.find(heard_class, state.values, state.search, state.agreed)
        return not state.spent[heard_class]

    def take_stock(self, state: WaitingState) -> int:
        """New values may make any form unambiguous. The run is over once no form could set another."""
        for heard_class in range(len(state.spent)):
            state.spent[heard_class] = False
        for heard_class in range(len(state.spent)):
            if not self.may_stop or self.teaches(state, heard_class):
                return SAME
        return DONE

    def begin(self, state: WaitingState, stream: Array) -> int:
        for parameter in range(len(state.values)):
            state.values[parameter] = state.set_at[parameter] = UNSET
        return self.take_stock(state)

    def judge(self, state: WaitingState, out: Array) -> bool:
        """The nearest legal grammar is the heaviest, if each change from a default halves a grammar's weight."""
        for parameter in range(len(state.values)):
            is_set = state.values[parameter] != UNSET
            for value in range(state.weights.shape[1]):
                state.weights[parameter, value] = _AGAINST_SETTING if is_set else _AGAINST_DEFAULT
            state.weights[parameter, state.values[parameter] if is_set else self.defaults[parameter]] = 1.0
        state.nearest.find_heaviest(self.choices, state.weights, self.tie_break)
        self.grammars.find_grammar(self.choices, state.nearest.setting, out)
        return self.space.succeeds(out)

    def new_state(self) -> WaitingState:
        parameters = len(self.defaults)
        return WaitingState(
            values=np.zeros(parameters, np.int32),
            set_at=np.zeros(parameters, np.int64),
            spent=np.zeros(len(self.agreement.offsets) - 1, bool),
            agreed=np.zeros(parameters, np.int32),
            weights=np.zeros((parameters, self.choices.values.shape[1])),
            search=self.agreement.new_search(),
            nearest=new_redrawing(self.choices, self.grammars),
        )
