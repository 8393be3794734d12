"""The chances that a learner's weights give to the values of a choice."""

from typing import NamedTuple

import numpy as np

from triggerlab.learning.weights.choices import Choices
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import seed_word, uniform

_TIED = 1 - 1e-12  # products that are equal on paper may differ in their last bits


class Chances(NamedTuple):
    """A workspace, which `weigh_choices` fills."""

    of_value: Array  # choices x values: the value's share of the choice's weight
    total: Array  # the weight of each choice


def new_chances(choices: Choices) -> Chances:
    return Chances(np.zeros(choices.values.shape), np.zeros(len(choices.sizes)))


@inlined
def total_weight(choices: Choices, weights: Array, choice: int) -> float:
    parameter = choices.parameter_of[choice]
    if choice == parameter:  # all of its values
        return 1.0
    total = 0.0
    for place in range(choices.sizes[choice]):
        total += weights[parameter, choices.values[choice, place]]
    return total


@inlined
def weigh_choices(choices: Choices, weights: Array, chances: Chances) -> None:
    for choice in range(len(choices.sizes)):
        total = total_weight(choices, weights, choice)
        chances.total[choice] = total
        for place in range(choices.sizes[choice]):
            value = choices.values[choice, place]
            chances.of_value[choice, value] = weights[choices.parameter_of[choice], value] / total


@inlined
def draw_value(choices: Choices, weights: Array, choice: int, stream: Array) -> np.uint32:
    parameter = choices.parameter_of[choice]
    die = uniform(stream)
    if choice == parameter and choices.sizes[choice] == 2:  # by far the commonest case
        return np.uint32(die >= weights[parameter, 0])
    die *= total_weight(choices, weights, choice)
    place = np.uint32(0)
    for passed in range(choices.sizes[choice] - 1):
        die -= weights[parameter, choices.values[choice, passed]]
        place += np.uint32(die >= 0)
    return choices.values[choice, place]


@inlined
def beats(mass: float, key: int, rival_mass: float, rival_key: int, tie_break: Array) -> bool:
    """Whether it is heavier. Ties go by a random order of the keys, which `tie_break` fixes for the run."""
    if mass * _TIED > rival_mass or mass < rival_mass * _TIED:
        return mass > rival_mass
    return seed_word(tie_break[0], key, 0) > seed_word(tie_break[0], rival_key, 0)
