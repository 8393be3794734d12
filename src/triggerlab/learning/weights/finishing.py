"""When a weight learner has finished: once all the grammars that its set parameters leave have one language."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import END
from triggerlab.core.situation import Situation
from triggerlab.grammars.capabilities import in_listed_space, in_theory
from triggerlab.learning.needs import parameters_in
from triggerlab.learning.weights.choices import ROOT, Choices, choices_in
from triggerlab.learning.weights.grammars import NumberedGrammars, numbered_grammars
from triggerlab.learning.weights.licensers import CHILD, CHOICE, PARENT, VALUE, LicenserEdges, licenser_edges
from triggerlab.learning.weights.stopping import UNSET, Progress, is_left
from triggerlab.support.arrays import Array, Mask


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
