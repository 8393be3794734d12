"""One run of `BinaryLanes` by itself, which would leave the other lanes idle.

Here the vector holds the run's parameters, not one parameter of many runs. It uses the same random bits in the same
way, so the run comes out the same.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.learners.variational.binary_lanes import BinaryLanes
from triggerlab.learners.variational.lanes import COUNT, ILLEGAL, LEFT, MISSES, MOST_MISSES, Counters
from triggerlab.learners.variational.minor_weights import ONE
from triggerlab.learners.weights.child import LEAST_WEIGHT, Child
from triggerlab.support.arrays import Array, lowest_bit
from triggerlab.support.lane_streams import fill_with_words
from triggerlab.support.vectors import (
    LANES,
    as_floats,
    choose,
    load,
    look_up,
    marked,
    new_rows,
    spread,
    store,
    unmarked,
)

_WORDS_AT_ONCE = 256
_WEIGHT, _LOW, _HIGH = range(3)


class SingleLane(NamedTuple):
    lanes: BinaryLanes  # the run is in lane 0, between calls of `step_until_due`
    floats: Array  # a column for each parameter: its minor weight and bounds
    row_of: Array  # and its row in `lanes`, which says which of a step's random words is its die
    words: Array  # random words, made ahead of their use
    used: Array  # one number: how many of them
    capacity: int = 1

    def write_lane(self, lane: int, child: Child, heard: int) -> None:
        self.lanes.write_lane(lane, child, heard)
        if heard == 0:
            self.used[0] = len(self.words)

    def read_lane(self, lane: int, child: Child) -> None:
        self.lanes.read_lane(lane, child)

    def step_until_due(self, counters: Counters, busy: int) -> tuple[int, int]:
        lanes = self.lanes.weights
        live = 0
        for row in range(len(lanes.minor)):
            parameter = lowest_bit(np.uint64(lanes.bit[row, 0]))
            self.floats[_WEIGHT, parameter] = lanes.minor[row, 0]
            self.floats[_LOW, parameter] = lanes.low[row, 0]
            self.floats[_HIGH, parameter] = lanes.high[row, 0]
            self.row_of[0, parameter] = row
            live |= int(row < lanes.live[0, 0]) << parameter
        out_of_bounds = self.step_alone(counters, live)
        for parameter in range(len(lanes.minor)):
            lanes.minor[self.row_of[0, parameter], 0] = self.floats[_WEIGHT, parameter]
        return 1, out_of_bounds

    def step_alone(self, counters: Counters, live: int) -> int:
        """Gives 1 if it ends because a weight has left its bounds."""
        table, rewards, counts = self.lanes.table, self.lanes.rewards, counters.counts
        weight, low, high = load(self.floats, _WEIGHT), load(self.floats, _LOW), load(self.floats, _HIGH)
        rate, least = spread(np.float32(rewards.rate)), spread(np.float32(ONE * LEAST_WEIGHT))
        full = spread(np.float32(ONE))
        rows = load(self.row_of, 0)
        word_of, has_leading_half = (rows >> 1) + 1, (rows & 1) == 0
        words_a_step = 1 + (int(self.lanes.weights.live[0, 0]) + 1) // 2
        majors, used = int(self.lanes.weights.majors[0, 0]), int(self.used[0])
        left, count, misses = int(counts[LEFT, 0]), int(counts[COUNT, 0]), int(counts[MISSES, 0])

        if not live and table.chances[majors] != ILLEGAL:
            left = 0  # it will draw this setting for ever, so no weight will move again

        strays = 0
        while left and not strays and misses < MOST_MISSES:
            if used + LANES > len(self.words):
                self.renew_words(counters, used)
                used = 0
            first_word, own_words = self.words[np.uint64(used)], look_up(self.words, word_of + used)
            used += words_a_step
            trailing = (as_floats(spread(first_word) & 0xFFFF) + 0.5) * (1 / ONE)
            is_minor = as_floats(choose(has_leading_half, own_words >> 16, own_words & 0xFFFF)) + trailing < weight

            throw = np.uint32(marked(is_minor) ^ majors)
            chance = table.chances[throw]
            if chance == ILLEGAL:
                misses += 1
            else:
                left, misses = left - 1, 0
                count += 2 * int(first_word >> 2 < chance) - 1
            rewarded, failed = count == rewards.batch, count == -rewards.batch
            count *= not (rewarded | failed)

            if rewarded or (failed and rewards.penalty):
                goal = choose(is_minor if rewarded else is_minor ^ True, full, 0) + least
                weight = weight + choose(unmarked(table.choosing[throw]), rate, 0) * (goal - weight)
                strays = marked((weight <= low) | (high <= weight)) & live

        store(self.floats, _WEIGHT, weight)
        counts[LEFT, 0], counts[COUNT, 0], counts[MISSES, 0] = left, count, misses
        self.used[0] = used
        return int(strays != 0)

    def renew_words(self, counters: Counters, used: int) -> None:
        kept = len(self.words) - used
        for place in range(kept):
            self.words[place] = self.words[used + place]
        fill_with_words(counters.generators, 0, self.words[kept:])


def single_lane(lanes: BinaryLanes) -> SingleLane:
    words, used = np.zeros(_WORDS_AT_ONCE, np.uint32), np.zeros(1, np.int64)
    return SingleLane(lanes, new_rows(3, np.float32), new_rows(1, np.int32), words, used)
