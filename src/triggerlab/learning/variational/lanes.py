"""Runs of the variational learner side by side, one in each lane of a vector.

At each step every lane draws a setting, looks up its chance of licensing a sentence, and updates its weights, with no
branch. An illegal setting, where those can be drawn, is a step at which no sentence is heard.
"""

from typing import NamedTuple, Protocol

import numpy as np

from triggerlab.learning.parameter_weights.child import Child
from triggerlab.learning.variational.forms import ILLEGAL, FormClasses
from triggerlab.learning.variational.rule import VariationalUpdate
from triggerlab.support.arrays import Array
from triggerlab.support.interrupts import check_flag, stop_flag
from triggerlab.support.vectors import Generator, Vector, choose, load, marked, new_rows, spread, store

MOST_MISSES = 1_000  # after this many illegal settings in a row, a run is handed to the rule

# The rows of `Lanes.counts`: the sentences left before the lane is due, its stage of the input, its successes less its
# failures, and the illegal settings that it has drawn since the last legal one.
LEFT, STAGE, LEAD, MISSES = range(4)


class LaneWeights(Protocol):
    """The weights of all the lanes. Binary parameters have a layout of their own, which is far quicker."""

    def write_lane(self, lane: int, child: Child, penalty: bool) -> None:
        """Take a child's weights, and the bounds within which no parameter gets set or unset."""

    def read_lane(self, lane: int, child: Child) -> None:
        """Give the weights back."""

    def prepare_steps(self, busy: int) -> None:
        """Before some steps of these lanes."""

    def draw_settings(self, form_class: Vector, generator: Generator) -> tuple[Vector, Vector, Generator]:
        """Gives each setting's chance of licensing a form of its class, and a die to throw against that."""

    def move_drawn(
        self, forms: FormClasses, which_rate: int, form_class: Vector, rate: Vector, penalised: Vector
    ) -> Vector:
        """Reward or penalise the drawn values that move at this rate. Says which lanes have left their bounds."""


class Lanes(NamedTuple):
    """The arrays have a column for each lane. Sets of lanes are bitmasks."""

    update: VariationalUpdate
    forms: FormClasses
    weights: LaneWeights
    counts: Array
    generators: Array
    stop_flag: Array

    def step_until_due(self, busy: int) -> tuple[int, int]:
        """Step until some busy lanes need attention. Gives those, and the lanes that have left their bounds."""
        counts, words = self.counts, self.generators
        generator = load(words, 0), load(words, 1), load(words, 2), load(words, 3)
        left, stage, lead, misses = load(counts, LEFT), load(counts, STAGE), load(counts, LEAD), load(counts, MISSES)
        self.weights.prepare_steps(busy)

        due = out_of_bounds = 0
        while not due:
            check_flag(self.stop_flag)
            form_class, generator = self.forms.draw_class(stage, generator)
            chance, die, generator = self.weights.draw_settings(form_class, generator)
            illegal = chance == ILLEGAL
            left = choose(illegal, left, left - 1)
            misses = choose(illegal, misses + 1, 0)

            outcome = choose(illegal ^ True, choose(die < chance, spread(np.int32(1)), -1), 0)
            lead, rewarded, penalised = self.update.count_toward_batch(lead, outcome)
            out_of_bounds = 0
            for which_rate in range(len(self.forms.rates)):
                rate = choose(rewarded | penalised, spread(self.forms.rates[which_rate]), 0)
                out_of_bounds |= marked(self.weights.move_drawn(self.forms, which_rate, form_class, rate, penalised))
            due = (out_of_bounds | marked((left == 0) | (misses == MOST_MISSES))) & busy

        for word in range(4):
            store(words, word, generator[word])
        store(counts, LEFT, left)
        store(counts, LEAD, lead)
        store(counts, MISSES, misses)
        return due, out_of_bounds

    def clear_lane(self, lane: int, stream: Array) -> None:
        """For a new run, whose stream seeds the lane's generator."""
        for row in range(len(self.counts)):
            self.counts[row, lane] = 0
        for word in range(4):
            self.generators[word, lane] = stream[word] >> np.uint64(32)


def new_lanes(update: VariationalUpdate, forms: FormClasses, weights: LaneWeights) -> Lanes:
    return Lanes(update, forms, weights, new_rows(4, np.int32), new_rows(4, np.uint32), stop_flag())
