"""The two ways to draw a legal setting by weight, each with the grammar that the learner then holds."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END
from triggerlab.learning.parameter_weights.choices import (
    ROOT,
    Chances,
    Choices,
    beats,
    draw_value,
    new_chances,
    weigh_choices,
)
from triggerlab.learning.parameter_weights.grammars import Grammars
from triggerlab.support.arrays import Array
from triggerlab.support.streams import uniform


class InOrder(NamedTuple):
    """Each parameter in turn is drawn among the values that are still legal."""

    setting: Array  # a workspace

    def draw_values(self, choices: Choices, weights: Array, stream: Array, drawn: Array, had: Array) -> None:
        """Also notes the choice that each parameter `had`."""
        node = np.uint32(ROOT)
        for parameter in range(len(drawn)):
            choice = choices.choice_at[node]
            value = draw_value(choices, weights, choice, stream)
            drawn[parameter], had[parameter] = value, choice
            node = choices.children[node, value]

    def find_held(self, choices: Choices, grammars: Grammars, weights: Array, tie_break: Array, out: Array) -> None:
        """Each parameter in turn takes its heaviest legal value."""
        node = np.uint32(ROOT)
        for parameter in range(len(weights)):
            best, highest = 0, -1.0
            first_key = parameter * weights.shape[1]
            for value in range(choices.sizes[parameter]):
                weight, is_legal = weights[parameter, value], choices.children[node, value] != EMPTY
                if is_legal and beats(weight, first_key + value, highest, first_key + best, tie_break):
                    best, highest = value, weight
            self.setting[parameter] = best
            node = choices.children[node, best]
        grammars.find_grammar(choices, self.setting, out)


class Redrawing(NamedTuple):
    """Every parameter is drawn among all of its values, and all are drawn again if the setting is illegal."""

    setting: Array  # these are all workspaces
    chances: Chances
    onward: Array  # how likely it is to get from each node to the end, beside the other nodes of its parameter
    shares: Array

    def draw_values(self, choices: Choices, weights: Array, stream: Array, drawn: Array, had: Array) -> None:
        for _ in range(2 + len(choices.children) // len(drawn)):
            node = np.uint32(ROOT)
            for parameter in range(len(drawn)):
                value = draw_value(choices, weights, parameter, stream)
                drawn[parameter] = value
                node = choices.children[node, value]
                if node == EMPTY:
                    break
            if node == END:
                return
        # That has cost as much as weighing every node, which gives the same distribution however rare success is.
        self.weigh_nodes(choices, weights, False)
        node = np.uint32(ROOT)
        for parameter in range(len(drawn)):
            total = 0.0
            for each in range(choices.sizes[parameter]):
                mass = weights[parameter, each] * self.onward[choices.children[node, each]]
                total += mass
                if uniform(stream) * total < mass:
                    drawn[parameter] = each
            node = choices.children[node, drawn[parameter]]

    def find_held(self, choices: Choices, grammars: Grammars, weights: Array, tie_break: Array, out: Array) -> None:
        self.find_heaviest(choices, weights, tie_break)
        grammars.find_grammar(choices, self.setting, out)
        grammars.merge_paths(choices, self.chances, tie_break, self.shares, out)

    def find_heaviest(self, choices: Choices, weights: Array, tie_break: Array) -> None:
        """Leave in `setting` the one with the greatest product of weights, by Viterbi's algorithm."""
        self.weigh_nodes(choices, weights, True)
        node = np.uint32(ROOT)
        for parameter in range(len(weights)):
            best, highest = 0, -1.0
            first_key = parameter * weights.shape[1]
            for value in range(choices.sizes[parameter]):
                child = choices.children[node, value]
                mass = weights[parameter, value] * self.onward[child]
                if child != EMPTY and beats(mass, first_key + value, highest, first_key + best, tie_break):
                    best, highest = value, mass
            self.setting[parameter] = best
            node = choices.children[node, best]

    def weigh_nodes(self, choices: Choices, weights: Array, best_only: bool) -> None:
        """By all the paths from each node, or by the best one. Each level is rescaled, so that nothing underflows."""
        weigh_choices(choices, weights, self.chances)
        self.onward[END] = 1.0
        for parameter in range(len(weights) - 1, -1, -1):
            first, end = choices.first_node[parameter], choices.first_node[parameter + 1]
            largest = 0.0
            for node in range(first, end):
                total = 0.0
                for value in range(choices.sizes[parameter]):
                    chance = self.chances.of_value[choices.choice_at[node], value]
                    mass = chance * self.onward[choices.children[node, value]]
                    total = max(total, mass) if best_only else total + mass
                self.onward[node] = total
                largest = max(largest, total)
            for node in range(first, end):
                self.onward[node] /= largest


Draw = InOrder | Redrawing


def new_draw(choices: Choices, grammars: Grammars) -> Draw:
    setting = np.zeros(len(choices.first_node) - 1, np.int32)
    if not choices.redraws:
        return InOrder(setting)
    return Redrawing(setting, new_chances(choices), np.zeros(len(choices.children)), grammars.new_shares())
