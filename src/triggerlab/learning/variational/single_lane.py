"""One run of `BinaryLanes` by itself, which would leave the other lanes idle.

Here the vector holds the run's parameters, not one parameter of many runs. It uses the same random bits in the same
way, so the run comes out the same.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from triggerlab.learning.variational.binary_lanes import BinaryLanes
from triggerlab.learning.variational.lanes import COUNT, ILLEGAL, LEFT, MISSES, MOST_MISSES, Counters
from triggerlab.learning.variational.minor_weights import ONE
from triggerlab.learning.weights.child import LEAST_WEIGHT, Child
from triggerlab.support.arrays import Array
from triggerlab.support.interrupts import check_flag
from triggerlab.support.kernels import inlined
from triggerlab.support.lane_streams import fill_with_words
from triggerlab.support.vectors import (
    LANES,
    as_floats,
    choose,
    load,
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
    floats: Array  # a place for each parameter: its minor weight and bounds
    bit: Array  # and 1 << its number
    bits_at: Array  # for each 8 places, and each set of them: their bits
    words: Array  # random words, made ahead of their use
    halves: Array  # from each word on, a vector of half words
    used: Array  # one number: how many of them
    capacity: int = 1

    def write_lane(self, lane: int, child: Child, heard: int) -> None:
        self.lanes.write_lane(lane, child, heard)
        if heard == 0:
            self.used[0] = len(self.words)

    def read_lane(self, lane: int, child: Child) -> None:
        self.lanes.read_lane(lane, child)

    def step_until_due(self, counters: Counters, busy: int) -> tuple[int, int]:
        weights = self.lanes.weights
        live = 0
        for row in range(len(weights.minor)):
            place = _place_of(row)
            self.floats[_WEIGHT, place] = weights.minor[row, 0]
            self.floats[_LOW, place] = weights.low[row, 0]
            self.floats[_HIGH, place] = weights.high[row, 0]
            self.bit[0, place] = weights.bit[row, 0]
            live |= int(row < weights.live[0, 0]) << place
        self.tabulate_bits()
        out_of_bounds = self.step_alone(counters, live)
        for row in range(len(weights.minor)):
            weights.minor[row, 0] = self.floats[_WEIGHT, _place_of(row)]
        return 1, out_of_bounds

    def tabulate_bits(self) -> None:
        for byte in range(len(self.bits_at)):
            bits = self.bits_at[byte]
            for place in range(8):
                for others in range(1 << place):
                    bits[others + (1 << place)] = bits[others] | self.bit[0, 8 * byte + place]

    def step_alone(self, counters: Counters, live: int) -> int:
        """Gives 1 if it ends because a weight has left its bounds."""
        table, rewards, counts = self.lanes.table, self.lanes.rewards, counters.counts
        weight, low, high = load(self.floats, _WEIGHT), load(self.floats, _LOW), load(self.floats, _HIGH)
        rate, least = spread(np.float32(rewards.rate)), spread(np.float32(ONE * LEAST_WEIGHT))
        full, bit, is_live = spread(np.float32(ONE)), load(self.bit, 0), unmarked(live)
        words_a_step = 1 + (int(self.lanes.weights.live[0, 0]) + 1) // 2
        majors, used = int(self.lanes.weights.majors[0, 0]), int(self.used[0])
        left, count, misses = int(counts[LEFT, 0]), int(counts[COUNT, 0]), int(counts[MISSES, 0])

        if not live and table.chances[majors] != ILLEGAL:
            left = 0  # it will draw this setting for ever, so no weight will move again

        strays = 0
        while left and not strays and misses < MOST_MISSES:
            if used + LANES > len(self.words):
                check_flag(counters.stop_flag)
                self.renew_words(counters, used)
                used = 0
            first_word, leading = self.words[np.uint64(used)], load(self.halves[np.uint64(used + 1) :], 0)
            used += words_a_step
            trailing = (as_floats(spread(first_word) & 0xFFFF) + 0.5) * (1 / ONE)
            is_minor = as_floats(leading) + trailing < weight

            places = marked(is_minor)
            throw = np.uint32(self.bits_at[0, places & 255] ^ self.bits_at[1, places >> 8] ^ majors)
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
                weight = weight + choose((bit & table.choosing[throw]) == bit, rate, 0) * (goal - weight)
                strays = marked(((weight <= low) | (high <= weight)) & is_live)

        store(self.floats, _WEIGHT, weight)
        counts[LEFT, 0], counts[COUNT, 0], counts[MISSES, 0] = left, count, misses
        self.used[0] = used
        return int(strays != 0)

    def renew_words(self, counters: Counters, used: int) -> None:
        kept = len(self.words) - used
        for place in range(kept):
            self.words[place] = self.words[used + place]
        fill_with_words(counters.generators, 0, self.words[kept:])


@inlined
def _place_of(row: int) -> int:
    """Two rows share a random word. The first has its high half, which is the second in memory."""
    return row ^ 1


def single_lane(lanes: BinaryLanes) -> SingleLane:
    words, used = np.zeros(_WORDS_AT_ONCE, np.uint32), np.zeros(1, np.int64)
    halves = sliding_window_view(words.view(np.uint16), LANES)[::2]
    bits_at = np.zeros((LANES // 8, 256), np.int32)
    return SingleLane(lanes, new_rows(3, np.float32), new_rows(1, np.int32), bits_at, words, halves, used)
