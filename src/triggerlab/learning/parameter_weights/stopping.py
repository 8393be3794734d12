"""When a parameter is set, and when a weight learner has finished.

A parameter is *set* while one value has nearly all the weight of the values that are open to it, given the earlier
parameters that are set. The learner has finished once all the grammars that its set parameters leave have one language.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END
from triggerlab.core.situation import Situation
from triggerlab.grammars.capabilities import in_listed_space, in_theory
from triggerlab.learning.needs import parameters_in
from triggerlab.learning.parameter_weights.choices import ROOT, Choices, choices_in
from triggerlab.learning.parameter_weights.grammars import NumberedGrammars, numbered_grammars
from triggerlab.learning.parameter_weights.licensers import CHILD, CHOICE, PARENT, VALUE, LicenserEdges, licenser_edges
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


class ListedLanguages(NamedTuple):
    grammars: NumberedGrammars
    language_of: Array
    nodes: int = 0

    def leaves_one_language(self, choices: Choices, progress: Progress) -> bool:
        nodes, setting = progress.nodes, progress.setting
        # The last such grammar is the one least like the first, so a difference is mostly found at once.
        node = np.uint32(ROOT)
        for parameter in range(len(setting)):
            value = choices.sizes[parameter] - 1
            while not is_left(choices, progress, node, parameter, value):
                value -= 1
            setting[parameter] = value
            node = choices.children[node, value]
        last = self.language_with(choices, progress)

        parameter, nodes[0], setting[0] = 0, ROOT, -1
        while parameter >= 0:  # a depth-first search
            setting[parameter] += 1
            node, value = nodes[parameter], setting[parameter]
            if value == choices.sizes[parameter]:
                parameter -= 1
            elif not is_left(choices, progress, node, parameter, value):
                continue
            elif parameter + 1 < len(setting):
                parameter += 1
                nodes[parameter], setting[parameter] = choices.children[node, value], -1
            elif self.language_with(choices, progress) != last:
                return False
        return True

    def language_with(self, choices: Choices, progress: Progress) -> int:
        self.grammars.find_grammar(choices, progress.setting, progress.grammar)
        return self.language_of[progress.grammar[0]]


class SpelledLanguages(NamedTuple):
    """Where grammars are too many to go through, they have one language if none of some sets divides them."""

    sides: LicenserEdges  # each set, and then the grammars outside it
    parameter_of: Array  # for each choice
    is_open: Mask  # choices x values
    nodes: int

    def leaves_one_language(self, choices: Choices, progress: Progress) -> bool:
        for inside in range(0, len(self.sides.first), 2):
            if self.leaves_any(inside, progress) and self.leaves_any(inside + 1, progress):
                return False
        return True

    def leaves_any(self, side: int, progress: Progress) -> bool:
        """Whether some grammar that is left is on this side. A set that divides no legal grammars has no edges."""
        edges, leads_on = self.sides.edges, progress.leads_on
        leads_on[END] = True
        node, found = 0, False
        for edge in range(self.sides.first[side], self.sides.end[side]):
            choice = edges[edge, CHOICE]
            set_to = progress.set_to[self.parameter_of[choice]]
            may_take = set_to in (UNSET, np.int64(edges[edge, VALUE])) or not self.is_open[choice, set_to]
            found = (found and node == edges[edge, PARENT]) or (may_take and leads_on[edges[edge, CHILD]])
            node = edges[edge, PARENT]
            leads_on[node] = found
        return found


Languages = ListedLanguages | SpelledLanguages


def languages_in(situation: Situation, *, redraws: bool, needed: bool) -> Languages:
    if in_listed_space(situation):
        return ListedLanguages(numbered_grammars(situation.space, redraws)[1], situation.space.language_of)
    assert in_theory(situation)
    choices = choices_in(situation.legal_diagram(), parameters_in(situation), redraws=False)
    sets = situation.language_tests if needed else [situation.space.sets.everything]
    sides = licenser_edges(situation.diagram_as_declared([side for each in sets for side in (each, ~each)]), choices)
    is_open = np.zeros(choices.values.shape, bool)
    np.put_along_axis(is_open, choices.values, np.arange(choices.values.shape[1]) < choices.sizes[:, None], axis=1)
    return SpelledLanguages(sides, choices.parameter_of, is_open, sides.nodes)
