"""The penalties of all of an input's candidates, estimated for a block of them at once in 32-bit floats.

Harmonic Grammar takes a shortlist from the estimates. Its bar allows for their rounding, so no candidate is wrongly
left out, and a winner is then found in full precision. MaxEnt draws by the estimates, which have about seven digits.
"""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.alias_tables import position_of
from triggerlab.support.arrays import Array, lowest_bit, offsets_of
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import uniform
from triggerlab.support.vectors import LANES, Vector, as_floats, bits_of, choose, load, marked, new_rows, spread, store

_ROUNDING = 2.0**-22  # twice the precision of a 32-bit float, for each term of a sum
_NEGLIGIBLE = 21.0  # a penalty this much above the least leaves a chance below 1e-9, taken as 0
_NO_FRACTION = 2.0**23  # adding this rounds a 32-bit float, and leaves the whole number in its last bits
_LOG_2 = math.log(2)


class PenaltyTable(NamedTuple):
    first_candidate: Array  # of each input
    first_block: Array
    violations: Array  # a row for each constraint of each block
    padding: Array  # a row a block: infinite where it has no candidate, and otherwise 0
    largest: Array  # for each constraint, the size of its largest violation

    def estimate(self, weights: Array, word: int, estimates: Array) -> tuple[int, float]:
        """Write a row of `estimates` for each block of an input. Gives the number of blocks, and the least penalty."""
        first, width = self.first_block[word], len(weights)
        blocks = self.first_block[word + 1] - first
        lowest = spread(np.float32(np.inf))
        for block in range(blocks):
            penalties = load(self.padding, first + block)
            for constraint in range(width):
                violations = load(self.violations, (first + block) * width + constraint)
                penalties = penalties + violations * np.float32(weights[constraint])
            store(estimates, block, penalties)
            lowest = choose(penalties < lowest, penalties, lowest)

        store(estimates, blocks, lowest)
        least = np.inf
        for lane in range(LANES):
            least = min(least, float(estimates[blocks, lane]))
        return blocks, least

    def shortlist(self, weights: Array, word: int, estimates: Array, rivals: Array) -> Array:
        """Every candidate with the least penalty, and perhaps others. They are written to the start of `rivals`."""
        blocks, least = self.estimate(weights, word, estimates)
        size = 0.0
        for constraint in range(len(weights)):
            size += abs(weights[constraint]) * self.largest[constraint]
        bar = np.float32(least + size * (len(weights) + 3) * _ROUNDING)

        count = 0
        for block in range(blocks):
            passing = np.uint64(marked(load(estimates, block) <= bar))
            while passing:
                rivals[count] = self.first_candidate[word] + block * LANES + lowest_bit(passing)
                count += 1
                passing &= passing - np.uint64(1)
        return rivals[:count]

    def draw_candidate(self, weights: Array, word: int, estimates: Array, totals: Array, stream: Array) -> int:
        """With a chance proportional to exp(-penalty). It draws a lane by its total, and then a block in that lane."""
        blocks, least = self.estimate(weights, word, estimates)
        running = spread(np.float32(0))
        for block in range(blocks):
            running = running + _relative_chances(load(estimates, block) - np.float32(least))
            store(estimates, block, running)

        total = 0.0
        for lane in range(LANES):
            total += float(estimates[blocks - 1, lane])
            totals[lane] = total
        lane = position_of(totals, uniform(stream))
        block = position_of(estimates[:blocks, lane], np.float64(uniform(stream)))
        return self.first_candidate[word] + block * LANES + lane


@inlined
def _relative_chances(gaps: Vector) -> Vector:
    """2^30 exp(-gap), as a whole power of 2 times the Taylor series of the rest."""
    counts = gaps < _NEGLIGIBLE
    gaps = choose(counts, gaps, 0)
    rounded = gaps * (1 / _LOG_2) + _NO_FRACTION
    power = as_floats(spread(np.int32(2**30)) >> (bits_of(rounded) & 31))
    rest = (rounded - _NO_FRACTION) * _LOG_2 - gaps
    series = spread(np.float32(1 / 720))
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * rest + coefficient
    return choose(counts, power * series, 0)


@cached_on_owner(keep=1)
def penalty_table(tableaux: Tableaux) -> PenaltyTable:
    first_block = offsets_of(-(-np.diff(tableaux.offsets) // LANES))
    within = np.arange(len(tableaux.candidates)) - tableaux.offsets[tableaux.input_of]
    block, lane = np.divmod(first_block[tableaux.input_of] * LANES + within, LANES)
    violations = new_rows(first_block[-1] * len(tableaux.constraints), np.float32)
    violations.reshape(first_block[-1], -1, LANES)[block, :, lane] = tableaux.violations
    padding = np.full((first_block[-1], LANES), np.inf, np.float32)
    padding[block, lane] = 0
    largest = np.abs(tableaux.violations).max(axis=0).astype(float)
    return PenaltyTable(tableaux.offsets, first_block, violations, padding, largest)
