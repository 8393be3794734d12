"""The weights, in lanes, of parameters that have more than two values, or are too many for a table of throws.

Each lane walks down the diagram of legal settings. Its weights are float32s, which lose a little of their total near 1,
so only their ratios count.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.parameter_weights.child import LEAST_WEIGHT, Child, step_toward
from triggerlab.learning.parameter_weights.choices import ROOT
from triggerlab.learning.parameter_weights.grammars import numbered_grammars
from triggerlab.learning.parameter_weights.stopping import UNSET
from triggerlab.learning.variational.forms import BLOCK, ILLEGAL, FormClasses
from triggerlab.support.arrays import Array, Mask, offsets_of
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import advance_lanes
from triggerlab.support.vectors import (
    Generator,
    Vector,
    as_floats,
    bits_of,
    choose,
    load,
    look_up,
    marked,
    new_rows,
    spread,
    store,
)

MOST_VALUES = 31  # a set of values is the bits of an int32
LEAST_THRESHOLD = 1e-4
_MARGIN = 2e-6  # a lane is due this much early, since float32s may round either way


class Walk(NamedTuple):
    """The diagram of legal settings, flattened. An edge is node * width + value."""

    first_row: Array  # parameter p has the weights from first_row[p] to first_row[p + 1]
    width: int
    is_free: Mask  # for each parameter: whether all its values are always open, and none affects what is open later
    first_node: Array
    open_values: Array  # for each node, as bits
    children: Array  # for each edge
    earlier_paths: Array  # for each edge
    paths: int
    chances: Array  # for each class of forms and path, the chance that its grammar licenses such a form


class ValuedWeights(NamedTuple):
    """The methods are those of `lanes.LaneWeights`.

    The arrays have a column for each lane, and all but the first have a row for each parameter.
    """

    weights: Array
    drawn: Array  # the value of this step
    open_values: Array  # at this step, as bits
    total: Array  # their weight
    counted: Array  # as bits: the values whose weight counts toward the parameter's being set
    watched: Array  # those whose share of that weight must be below `high`. One must be above `low`
    low: Array
    high: Array
    walk: Walk

    def prepare_steps(self, busy: int) -> None:
        pass

    def draw_settings(self, form_class: Vector, generator: Generator) -> tuple[Vector, Vector, Generator]:
        walk = self.walk
        bits, generator = advance_lanes(generator)
        die = bits_of(bits >> 2)
        node, path = spread(np.int32(ROOT)), form_class * walk.paths
        for parameter in range(len(self.drawn)):
            bits, generator = advance_lanes(generator)
            spot = as_floats(bits) * 2.0**-32
            if walk.is_free[parameter]:  # then nothing needs looking up, lane by lane
                value = self.draw_open_value(parameter, spread(np.int32(-1)), spot)
                second_edge = walk.first_node[parameter] * walk.width + 1
                path = path + value * walk.earlier_paths[second_edge]
                node = choose(node == EMPTY, node, walk.children[second_edge])
            else:
                value = self.draw_open_value(parameter, look_up(walk.open_values, node), spot)
                edge = node * walk.width + value
                path = path + look_up(walk.earlier_paths, edge)
                node = look_up(walk.children, edge)
        chance = choose(node == END, look_up(walk.chances, choose(node == END, path, 0)), ILLEGAL)
        return chance, die, generator

    def draw_open_value(self, parameter: int, open_values: Vector, die: Vector) -> Vector:
        first, end = self.walk.first_row[parameter], self.walk.first_row[parameter + 1]
        total = spread(np.float32(0))
        for row in range(first, end):
            total = total + _among(open_values, row - first, load(self.weights, row))
        # The last open value whose stretch of the total starts no later than the die.
        spot, start, drawn = die * total, spread(np.float32(0)), spread(np.int32(0))
        for row in range(first, end):
            drawn = choose(_lacks(open_values, row - first) | (spot < start), drawn, row - first)
            start = start + _among(open_values, row - first, load(self.weights, row))
        store(self.drawn, parameter, drawn)
        store(self.open_values, parameter, open_values)
        store(self.total, parameter, total)
        return drawn

    def move_drawn(
        self, forms: FormClasses, which_rate: int, form_class: Vector, rate: Vector, penalised: Vector
    ) -> Vector:
        outside, moving = spread(False), spread(np.int32(0))
        for parameter in range(len(self.drawn)):
            if parameter % BLOCK == 0:
                moving = forms.parameters_moving(which_rate, parameter // BLOCK, form_class)
            own_rate = _among(moving, parameter % BLOCK, rate)
            if self.walk.is_free[parameter]:
                every = spread(np.int32(-1))
                self.move_open_values(parameter, every, penalised, own_rate)
                outside = outside | self.leaves_bounds(parameter, every, every)
            else:
                self.move_open_values(parameter, load(self.open_values, parameter), penalised, own_rate)
                counted, watched = load(self.counted, parameter), load(self.watched, parameter)
                outside = outside | self.leaves_bounds(parameter, counted, watched)
        return outside

    def move_open_values(self, parameter: int, open_values: Vector, penalised: Vector, rate: Vector) -> None:
        first, end = self.walk.first_row[parameter], self.walk.first_row[parameter + 1]
        drawn = load(self.drawn, parameter)
        total, least = load(self.total, parameter), spread(np.float32(LEAST_WEIGHT))
        own_goal, rivals_goal = total, least
        if marked(penalised):
            rivals = spread(np.float32(-1))
            for value in range(end - first):
                rivals = rivals + _among(open_values, value, spread(np.float32(1)))
            penalised = penalised & (rivals >= 1)
            own_goal = choose(penalised, least, total)
            rivals_goal = choose(penalised, total / choose(penalised, rivals, 1), least)
        for row in range(first, end):
            weight = load(self.weights, row)
            goal = choose(drawn == row - first, own_goal, rivals_goal)
            store(self.weights, row, choose(_lacks(open_values, row - first), weight, step_toward(weight, goal, rate)))

    def leaves_bounds(self, parameter: int, counted: Vector, watched: Vector) -> Vector:
        first, end = self.walk.first_row[parameter], self.walk.first_row[parameter + 1]
        total = heaviest = spread(np.float32(0))
        for row in range(first, end):
            weight = load(self.weights, row)
            total = total + _among(counted, row - first, weight)
            heaviest = choose(_lacks(watched, row - first) | (weight < heaviest), heaviest, weight)
        return (heaviest < load(self.low, parameter) * total) | (load(self.high, parameter) * total < heaviest)

    def read_lane(self, lane: int, child: Child) -> None:
        for parameter in range(len(self.drawn)):
            first, end = self.walk.first_row[parameter], self.walk.first_row[parameter + 1]
            total = 0.0
            for row in range(first, end):
                total += np.float64(self.weights[row, lane])
            for row in range(first, end):
                child.weights[parameter, row - first] = np.float64(self.weights[row, lane]) / total

    def write_lane(self, lane: int, child: Child, penalty: bool) -> None:
        progress = child.progress
        for parameter in range(len(self.drawn)):
            first, end = self.walk.first_row[parameter], self.walk.first_row[parameter + 1]
            counted = 0
            for value in range(end - first):
                self.weights[first + value, lane] = child.weights[parameter, value]
                counted |= int(progress.is_open[parameter, value]) << value
            if progress.set_to[parameter] == UNSET:
                watched, low, high = counted, 0.0, min(progress.enough - _MARGIN, 2.0)
            else:
                watched, low, high = 1 << progress.set_to[parameter], progress.enough + _MARGIN, 2.0
            self.counted[parameter, lane], self.watched[parameter, lane] = counted, watched
            self.low[parameter, lane], self.high[parameter, lane] = low, high


@inlined
def _lacks(values: Vector, value: int) -> Vector:
    return (values >> value & 1) == 0


@inlined
def _among(values: Vector, value: int, weight: Vector) -> Vector:
    """The weight in the lanes whose set has the value, and 0 in the others."""
    return choose(_lacks(values, value) ^ True, weight, 0)


def walk_of(space: Space, chances: Array, *, redraws: bool) -> Walk:
    """`chances` is classes of forms x grammars."""
    choices, grammars = numbered_grammars(space, redraws)
    count, width = len(space.parameters), choices.values.shape[1]
    is_member = np.arange(width) < choices.sizes[:, None]
    choice_bits = (is_member << choices.values).sum(axis=1)
    choice = choices.parameter_of[choices.choice_at] if redraws else choices.choice_at
    open_values = choice_bits[choice].astype(np.int32)
    open_values[:ROOT] = -1  # an illegal draw goes on to the end, and counts for nothing
    is_free = np.zeros(count, bool)
    for parameter, (first, end) in enumerate(pairwise(choices.first_node)):
        children = choices.children[first, : choices.sizes[parameter]]
        is_free[parameter] = end - first == 1 and len(children) > 1 and len(set(children)) == 1
        is_free[parameter] &= not choices.suspended[first]
    return Walk(
        first_row=offsets_of(choices.sizes[:count]),
        width=width,
        is_free=is_free,
        first_node=choices.first_node,
        open_values=open_values,
        children=choices.children.astype(np.int32).ravel(),
        earlier_paths=grammars.earlier_paths.ravel(),
        paths=len(grammars.grammar_of_path),
        chances=chances.take(grammars.grammar_of_path, axis=1).ravel(),
    )


def new_valued_weights(walk: Walk) -> ValuedWeights:
    count = len(walk.first_row) - 1
    drawn, open_values, counted, watched = (new_rows(count, np.int32) for _ in range(4))
    total, low, high = (new_rows(count, np.float32) for _ in range(3))
    weights = new_rows(int(walk.first_row[-1]), np.float32)
    return ValuedWeights(weights, drawn, open_values, total, counted, watched, low, high, walk)
