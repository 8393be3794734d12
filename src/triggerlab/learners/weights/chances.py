"""The chances that a learner's weights give to values and settings, and drawing by them."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END
from triggerlab.learners.weights.choices import ROOT, Choices
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import seed_word, uniform

TIED = 1 - 1e-12  # products that are equal on paper may differ in their last bits


class Chances(NamedTuple):
    """A workspace, which `weigh_choices` and `_weigh_nodes` fill."""

    of_value: Array  # choices x values: the value's share of the choice's weight
    total: Array  # the weight of each choice
    of_node: Array  # how likely it is to get from each node to the end, beside the other nodes of its parameter


def new_chances(choices: Choices) -> Chances:
    return Chances(np.zeros(choices.values.shape), np.zeros(len(choices.sizes)), np.zeros(len(choices.children)))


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


# Drawing


@inlined
def draw_in_order(choices: Choices, weights: Array, stream: Array, drawn: Array, had: Array) -> None:
    """Draw each parameter among the values that are still legal, and note the choice that it `had`."""
    node = np.uint32(ROOT)
    for parameter in range(len(drawn)):
        choice = choices.choice_at[node]
        value = _draw_value(choices, weights, choice, stream)
        drawn[parameter], had[parameter] = value, choice
        node = choices.children[node, value]


@inlined
def draw_until_legal(choices: Choices, weights: Array, chances: Chances, stream: Array, drawn: Array) -> None:
    """Draw each parameter among all of its values, and start again if the setting is illegal."""
    for _ in range(2 + len(choices.children) // len(drawn)):
        node = np.uint32(ROOT)
        for parameter in range(len(drawn)):
            value = _draw_value(choices, weights, parameter, stream)
            drawn[parameter] = value
            node = choices.children[node, value]
            if node == EMPTY:
                break
        if node == END:
            return
    # That has cost as much as weighing every node, which gives the same distribution however rare legal settings are.
    _weigh_nodes(choices, weights, chances, False)
    node = np.uint32(ROOT)
    for parameter in range(len(drawn)):
        total = 0.0
        for value in range(choices.sizes[parameter]):
            mass = weights[parameter, value] * chances.of_node[choices.children[node, value]]
            total += mass
            if uniform(stream) * total < mass:
                drawn[parameter] = value
        node = choices.children[node, drawn[parameter]]


@inlined
def _draw_value(choices: Choices, weights: Array, choice: int, stream: Array) -> int:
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


# The likeliest setting


@inlined
def find_likeliest(choices: Choices, weights: Array, chances: Chances, tie_break: Array, setting: Array) -> None:
    """Each parameter in turn takes its heaviest legal value. Ties go by a random order, which `tie_break` fixes.

    Redrawing knows no order, so there it is the legal setting with the greatest product of weights (Viterbi's path).
    """
    if choices.redraws:
        _weigh_nodes(choices, weights, chances, True)
    node = np.uint32(ROOT)
    for parameter in range(len(setting)):
        best, highest = 0, -1.0
        first_key = parameter * weights.shape[1]
        for value in range(choices.sizes[parameter]):
            child = choices.children[node, value]
            mass = weights[parameter, value] * (chances.of_node[child] if choices.redraws else 1.0)
            if child != EMPTY and beats(mass, first_key + value, highest, first_key + best, tie_break):
                best, highest = value, mass
        setting[parameter] = best
        node = choices.children[node, best]


@inlined
def beats(mass: float, key: int, rival_mass: float, rival_key: int, tie_break: Array) -> bool:
    if mass * TIED > rival_mass or mass < rival_mass * TIED:
        return mass > rival_mass
    return seed_word(tie_break[0], key, 0) > seed_word(tie_break[0], rival_key, 0)


@inlined
def _weigh_nodes(choices: Choices, weights: Array, chances: Chances, best_only: bool) -> None:
    """By all the paths from each node, or by the best one. Each level is rescaled, so that nothing underflows."""
    weigh_choices(choices, weights, chances)
    chances.of_node[END] = 1.0
    for parameter in range(len(weights) - 1, -1, -1):
        first, end = choices.first_node[parameter], choices.first_node[parameter + 1]
        largest = 0.0
        for node in range(first, end):
            total = 0.0
            for value in range(choices.sizes[parameter]):
                mass = chances.of_value[choices.choice_at[node], value] * chances.of_node[choices.children[node, value]]
                total = max(total, mass) if best_only else total + mass
            chances.of_node[node] = total
            largest = max(largest, total)
        for node in range(first, end):
            chances.of_node[node] /= largest
