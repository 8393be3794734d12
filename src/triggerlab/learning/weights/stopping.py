"""When a parameter is set.

A parameter is *set* while one value has nearly all the weight of the values that are open to it, given the earlier
parameters that are set.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY
from triggerlab.learning.weights.choices import ROOT, Choices
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.kernels import inlined

UNSET = -1


class Progress(NamedTuple):
    """What is set, and a workspace for finding that out."""

    enough: float  # a value is set above this share of the weight
    set_to: Array  # each parameter's value, or UNSET
    is_open: Mask  # parameters x values
    reached: Mask  # for each node
    nodes: Array  # along a path
    setting: Array
    grammar: Array
    leads_on: Mask  # for each node of the `Languages`


def new_progress(choices: Choices, threshold: float, language_nodes: int) -> Progress:
    parameters = len(choices.first_node) - 1
    return Progress(
        enough=1 - threshold if threshold else np.inf,
        set_to=np.full(parameters, UNSET),
        is_open=np.ones((parameters, choices.values.shape[1]), bool),
        reached=np.zeros(len(choices.children), bool),
        nodes=np.zeros(parameters, np.uint32),
        setting=np.zeros(parameters, np.int32),
        grammar=np.zeros(1, np.int32),
        leads_on=np.zeros(language_nodes, bool),
    )


@inlined
def has_changed(choices: Choices, progress: Progress, weights: Array) -> bool:
    """Whether any parameter has been set or unset since `note_changes`."""
    if progress.enough > 1:
        return False
    changed = False
    if choices.restricts:
        for parameter in range(len(weights)):
            changed |= _set_value(choices, progress, weights, parameter) != progress.set_to[parameter]
        return changed
    for parameter in range(len(weights)):
        for value in range(weights.shape[1]):
            changed |= (weights[parameter, value] > progress.enough) != (value == progress.set_to[parameter])
    return changed


@inlined
def note_changes(choices: Choices, progress: Progress, weights: Array, set_at: Array, heard: int) -> None:
    progress.reached[ROOT] = True
    for parameter in range(len(weights)):
        if choices.restricts:
            _find_open_values(choices, progress, parameter)
        value = _set_value(choices, progress, weights, parameter)
        if value != progress.set_to[parameter]:
            progress.set_to[parameter] = value
            set_at[parameter] = UNSET if value == UNSET else heard


@inlined
def _set_value(choices: Choices, progress: Progress, weights: Array, parameter: int) -> int:
    total = 1.0
    if choices.restricts:
        total = 0.0
        for value in range(choices.sizes[parameter]):
            total += weights[parameter, value] * progress.is_open[parameter, value]
    found = UNSET
    for value in range(choices.sizes[parameter]):
        if weights[parameter, value] > progress.enough * total and progress.is_open[parameter, value]:
            found = value
    return found


@inlined
def is_left(choices: Choices, progress: Progress, node: int | np.uint32, parameter: int, value: int) -> bool:
    """Whether the learner may still take this value at this node."""
    if choices.suspended[node]:
        return value == 0
    set_to = progress.set_to[parameter]
    if set_to != UNSET and choices.children[node, set_to] != EMPTY:
        return value == set_to
    return choices.children[node, value] != EMPTY


@inlined
def _find_open_values(choices: Choices, progress: Progress, parameter: int) -> None:
    """Those among which the parameter may still have to choose. If it never has to, all of its values count."""
    if parameter:
        _reach_nodes(choices, progress, parameter)
    for value in range(choices.sizes[parameter]):
        progress.is_open[parameter, value] = False
    chooses = False
    for node in range(choices.first_node[parameter], choices.first_node[parameter + 1]):
        choice = choices.choice_at[node]
        if progress.reached[node] and choices.sizes[choice] > 1:
            chooses = True
            for place in range(choices.sizes[choice]):
                progress.is_open[parameter, choices.values[choice, place]] = True
    for value in range(choices.sizes[parameter]):
        progress.is_open[parameter, value] |= not chooses


@inlined
def _reach_nodes(choices: Choices, progress: Progress, parameter: int) -> None:
    earlier = parameter - 1
    for node in range(choices.first_node[parameter], choices.first_node[parameter + 1]):
        progress.reached[node] = False
    for node in range(choices.first_node[earlier], choices.first_node[parameter]):
        for value in range(choices.sizes[earlier]):
            if progress.reached[node] and is_left(choices, progress, node, earlier, value):
                progress.reached[choices.children[node, value]] = True
