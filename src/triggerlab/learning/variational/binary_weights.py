"""The weights of binary parameters, in lanes.

Lanes hold float32s, which are precise near 0 but would stick near 1. So for each parameter a lane holds the weight of
the *minor* value, and swaps the two when that grows heavy. Without penalty, a minor value that gets too light for any
die is never drawn again. Each lane keeps its other, *live* parameters in its first rows, and a step visits only as
many rows as are live in some lane.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.learning.parameter_weights.child import LEAST_WEIGHT, Child, step_toward
from triggerlab.learning.parameter_weights.stopping import UNSET
from triggerlab.learning.variational.dice import DiceDiagram, DiceTable
from triggerlab.learning.variational.forms import BLOCK, ILLEGAL, FormClasses
from triggerlab.support.arrays import Array, lowest_bit
from triggerlab.support.streams import advance_lanes
from triggerlab.support.vectors import (
    LANES,
    Generator,
    Vector,
    as_floats,
    bits_of,
    choose,
    load,
    marked,
    new_rows,
    spread,
    store,
)

ONE = 2.0**16  # a weight of 1, so that 16 random bits are a die as they stand
_HEAVIEST_MINOR = 0.75
_LOWEST_DIE = 0.5 / ONE**2


class BinaryWeights(NamedTuple):
    """The methods are those of `lanes.LaneWeights`. A lane orders each block of parameters in its own way."""

    outcomes: DiceTable | DiceDiagram
    # A row for each parameter, and a column for each lane.
    minor: Array
    low: Array
    high: Array
    bit: Array  # 1 << the parameter's place in its block
    # A row for each block.
    majors: Array  # each parameter's major value, as a bit
    live: Array  # how many parameters are live
    drawn: Array  # a bit for each parameter that drew its minor value in this step
    choosing: Array  # and for each that had a choice
    rows: Array  # one number: the most that are live in any busy lane

    def prepare_steps(self, busy: int) -> None:
        for block in range(len(self.rows)):
            self.rows[block] = 0
            for lane in range(LANES):
                if busy >> lane & 1:
                    self.rows[block] = max(self.rows[block], self.live[block, lane])

    def draw_settings(self, form_class: Vector, generator: Generator) -> tuple[Vector, Vector, Generator]:
        node, die = self.outcomes.first_node(form_class), spread(np.int32(0))
        for block in range(len(self.rows)):
            minors, die, generator = self.throw_dice(block, self.rows[block], generator)
            node, choosing = self.outcomes.follow_dice(node, minors ^ load(self.majors, block), self.block_size(block))
            store(self.drawn, block, minors)
            store(self.choosing, block, choosing)
        return choose(node >= 0, node, ILLEGAL), die, generator

    def throw_dice(self, block: int, rows: int, generator: Generator) -> tuple[Vector, Vector, Generator]:
        """A bit for each parameter that drew its minor value, and a die for the sentence.

        Each die has 16 leading bits of its own. They share the trailing bits, which matter only if the leading ones
        tie with a weight. So each is uniform, and they are independent but for a double tie, at odds of 1 in 2^32.
        """
        bits, (a, b, c, d) = advance_lanes(generator)
        die = bits_of(bits >> 2)
        trailing = (as_floats(bits & 0xFFFF) + 0.5) * (1 / ONE)
        minors, live = spread(np.int32(0)), load(self.live, block)
        first = block * BLOCK
        for row in range(0, rows, 2):
            bits, (e, f, g, h) = advance_lanes((a, b, c, d))
            idle = live <= row  # such lanes must not use up their streams, or their runs would depend on the others
            if marked(idle):
                e, f, g, h = choose(idle, a, e), choose(idle, b, f), choose(idle, c, g), choose(idle, d, h)
            a, b, c, d = e, f, g, h
            minors = minors | self.bit_if_minor(first + row, as_floats(bits >> 16) + trailing)
            if row + 1 < rows:
                minors = minors | self.bit_if_minor(first + row + 1, as_floats(bits & 0xFFFF) + trailing)
        return minors, die, (a, b, c, d)

    def bit_if_minor(self, row: int, die: Vector) -> Vector:
        return choose(die < load(self.minor, row), load(self.bit, row), 0)

    def move_drawn(
        self, forms: FormClasses, which_rate: int, form_class: Vector, rate: Vector, penalised: Vector
    ) -> Vector:
        full, least = spread(np.float32(ONE)), spread(np.float32(ONE * LEAST_WEIGHT))
        inside = spread(np.int32(-1))
        for block in range(len(self.rows)):
            minors = load(self.drawn, block)
            gaining = choose(penalised, minors ^ -1, minors)
            moving = load(self.choosing, block) & forms.parameters_moving(which_rate, block, form_class)
            for row in range(block * BLOCK, block * BLOCK + self.rows[block]):
                bit = load(self.bit, row)
                # Choosing between something and 0 is a mere mask, which is much quicker than any other choice.
                goal = choose((gaining & bit) == bit, full, 0) + least
                weight = step_toward(load(self.minor, row), goal, choose((moving & bit) == bit, rate, 0))
                store(self.minor, row, weight)
                # The sign bit of a difference does the work of a comparison.
                inside = inside & bits_of(load(self.low, row) - weight) & bits_of(weight - load(self.high, row))
        return inside >= 0

    def read_lane(self, lane: int, child: Child) -> None:
        for row in range(len(self.minor)):
            block, place = row // BLOCK, lowest_bit(np.uint64(self.bit[row, lane]))
            major = self.majors[block, lane] >> place & 1
            weight = np.float64(self.minor[row, lane]) / ONE
            child.weights[block * BLOCK + place, major] = 1 - weight
            child.weights[block * BLOCK + place, 1 - major] = weight

    def write_lane(self, lane: int, child: Child, penalty: bool) -> None:
        for block in range(len(self.rows)):
            self.write_block(block, lane, child, penalty)

    def write_block(self, block: int, lane: int, child: Child, penalty: bool) -> None:
        """Live parameters fill the rows from the top, and the others from the bottom."""
        never_drawn = 0.0 if penalty else _LOWEST_DIE
        threshold = 1 - child.progress.enough
        first, size = block * BLOCK, self.block_size(block)
        majors, live, last_row = 0, 0, first + size - 1
        for place in range(size):
            major = int(child.weights[first + place, 1] > 0.5)
            majors |= major << place
            weight = child.weights[first + place, 1 - major]
            if child.progress.set_to[first + place] == UNSET:
                low, high = max(threshold, never_drawn), min(child.progress.enough, _HEAVIEST_MINOR)
            else:
                low, high = never_drawn, threshold

            if weight > never_drawn:
                row = first + live
                live += 1
            else:
                row, weight, low = last_row, LEAST_WEIGHT, 0.0
                last_row -= 1
            self.minor[row, lane] = ONE * weight
            self.low[row, lane] = ONE * low
            self.high[row, lane] = ONE * high
            self.bit[row, lane] = 1 << place
        self.majors[block, lane] = majors
        self.live[block, lane] = live

    def block_size(self, block: int) -> int:
        return min(BLOCK, len(self.minor) - block * BLOCK)


def new_binary_weights(outcomes: DiceTable | DiceDiagram, parameters: int) -> BinaryWeights:
    blocks = -(-parameters // BLOCK)
    minor, low, high = (new_rows(parameters, np.float32) for _ in range(3))
    majors, live, drawn, choosing = (new_rows(blocks, np.int32) for _ in range(4))
    bit, rows = new_rows(parameters, np.int32), np.zeros(blocks, np.int64)
    return BinaryWeights(outcomes, minor, low, high, bit, majors, live, drawn, choosing, rows)
