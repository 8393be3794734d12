"""An acceleration for weighted constraints: which of an input's many candidates could be near the least penalty.

Penalties are estimated for a block of candidates at once, in 32-bit floats. The bar allows for their rounding, so no
candidate is wrongly left out. A winner is then found in full precision. MaxEnt draws by the estimates, which are
good to about seven digits.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, lowest_bit, offsets_of
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.vectors import LANES, choose, load, marked, spread, store

_ROUNDING = 2.0**-22  # twice the precision of a 32-bit float, for each term of a sum


class Shortlist(NamedTuple):
    first_candidate: Array  # of each input
    first_block: Array
    violations: Array  # a row for each constraint of each block
    padding: Array  # a row a block: infinite where it has no candidate, and otherwise 0
    largest: Array  # for each constraint, the size of its largest violation

    def fill(self, weights: Array, word: int, margin: float, estimates: Array, rivals: Array, gaps: Array) -> int:
        """Write to `rivals` every candidate within `margin` of the least penalty, and perhaps others. Count them.

        `gaps` gets how far above the least each one's estimate is.
        """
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
        least, size = np.inf, 0.0
        for lane in range(LANES):
            least = min(least, float(estimates[blocks, lane]))
        for constraint in range(width):
            size += abs(weights[constraint]) * self.largest[constraint]
        bar = np.float32(least + margin + (size + margin) * (width + 3) * _ROUNDING)

        count = 0
        for block in range(blocks):
            passing = np.uint64(marked(load(estimates, block) <= bar))
            while passing:
                lane = lowest_bit(passing)
                rivals[count] = self.first_candidate[word] + block * LANES + lane
                gaps[count] = float(estimates[block, lane]) - least
                count += 1
                passing &= passing - np.uint64(1)
        return count


@cached_on_owner(keep=1)
def shortlist_of(tableaux: Tableaux) -> Shortlist:
    first_block = offsets_of(-(-np.diff(tableaux.offsets) // LANES))
    within = np.arange(len(tableaux.candidates)) - tableaux.offsets[tableaux.input_of]
    block, lane = np.divmod(first_block[tableaux.input_of] * LANES + within, LANES)
    violations = np.zeros((first_block[-1], len(tableaux.constraints), LANES), np.float32)
    violations[block, :, lane] = tableaux.violations
    padding = np.full((first_block[-1], LANES), np.inf, np.float32)
    padding[block, lane] = 0
    largest = np.abs(tableaux.violations).max(axis=0).astype(float)
    return Shortlist(tableaux.offsets, first_block, violations.reshape(-1, LANES), padding, largest)
