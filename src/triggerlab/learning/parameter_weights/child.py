"""The state of one weight learner, with all that its rule may do to it."""

from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.compiled import CompiledSpace
from triggerlab.learning.parameter_weights.choices import Choices, total_weight
from triggerlab.learning.parameter_weights.draws import Draw
from triggerlab.learning.parameter_weights.grammars import Grammars
from triggerlab.learning.parameter_weights.stopping import Progress
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import uniform
from triggerlab.support.vectors import Vector

LEAST_WEIGHT = 1e-20  # weights decay to this, not to 0, where arithmetic turns slow and values are lost for good


class Child(NamedTuple):
    """Parameters and values are numbered from 0, in the space's order. A setting is an array with a value for each."""

    weights: Array  # parameters x values
    memory: Array  # numbers that the rule keeps from one sentence to the next, at first 0
    set_at: Array  # since which sentence each parameter has been set
    finished: Mask  # one flag
    drawn: Array  # the last setting drawn
    had: Array  # the choice that each parameter had in that draw
    tie_break: Array  # one number, fixed for the run
    tested: Array  # the last grammar that `licenses` tested

    space: CompiledSpace
    choices: Choices
    grammars: Grammars
    progress: Progress
    way_to_draw: Draw
    workspace: Any  # the rule's own

    def draw_setting(self, stream: Array) -> None:
        """Draw a legal setting by the weights, into `drawn`."""
        self.way_to_draw.draw_values(self.choices, self.weights, stream, self.drawn, self.had)

    def licenses(self, setting: Array, form: int) -> bool:
        """Whether the setting is legal, and its grammar licenses the form."""
        grammar = self.tested
        return self.grammars.find_grammar(self.choices, setting, grammar) and self.space.licenses(grammar, form)

    def would_license(self, parameter: int, value: int, form: int) -> bool:
        """The same for the drawn setting, if this one parameter had this value."""
        self.check_parameter(parameter)
        changed = self.way_to_draw.setting
        for place in range(len(changed)):
            changed[place] = self.drawn[place]
        changed[parameter] = value
        return 0 <= value < self.choices.sizes[parameter] and self.licenses(changed, form)

    def move_toward(self, parameter: int, value: int, rate: float) -> None:
        """Give a value this share of its rivals' weight. Its rivals are the others that were open in the last draw."""
        self.check_parameter(parameter)
        self.move_weights(parameter, value, rate, 1.0, 0.0)

    def move_away(self, parameter: int, value: int, rate: float) -> None:
        """Move the weights toward equal shares for a value's rivals, and none for itself."""
        self.check_parameter(parameter)
        rivals = self.choices.sizes[self.had[parameter]] - 1
        self.move_weights(parameter, value, rate, 0.0, 1 / max(rivals, 1))

    def move_weights(self, parameter: int, value: int, rate: float, own_share: float, rival_share: float) -> None:
        if not 0 <= rate <= 1:
            raise TriggerlabError("A learner's rule moved its weights at a rate that is not from 0 to 1.")
        choices, weights, choice = self.choices, self.weights[np.uint32(parameter)], self.had[np.uint32(parameter)]
        if choice == parameter and choices.sizes[choice] == 2 and 0 <= value < 2:  # by far the commonest case
            own, rival = np.uint32(value), np.uint32(1 - value)
            weights[own] = max(step_toward(weights[own], own_share, rate), LEAST_WEIGHT)
            weights[rival] = max(step_toward(weights[rival], rival_share, rate), LEAST_WEIGHT)
        elif choices.sizes[choice] > 1 and self.was_open(parameter, value):
            total = total_weight(choices, self.weights, choice)
            for place in range(choices.sizes[choice]):
                each = choices.values[choice, place]
                goal = total * (own_share if each == value else rival_share)
                weights[each] = max(step_toward(weights[each], goal, rate), LEAST_WEIGHT)

    def uniform(self, stream: Array) -> float:
        """A random number from 0 to 1, which the seed repeats."""
        return uniform(stream)

    def check_parameter(self, parameter: int) -> None:
        if not 0 <= parameter < len(self.weights):
            raise TriggerlabError("A learner's rule named a parameter that the space lacks. They are numbered from 0.")

    def was_open(self, parameter: int, value: int) -> bool:
        """Whether the last draw could have given the parameter this value."""
        choices, choice = self.choices, self.had[parameter]
        found = False
        for place in range(choices.sizes[choice]):
            found |= choices.values[choice, place] == value
        return found


@inlined
def step_toward(weight: Vector, goal: Vector, rate: Vector) -> Vector:
    """The linear update of a weight. It takes numbers for one run, or vectors for several."""
    return weight + rate * (goal - weight)
