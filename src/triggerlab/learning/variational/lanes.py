"""Runs of the variational learner side by side, one in each lane of a vector.

At each step every lane draws a setting, looks up its chance of licensing a sentence, and updates its weights, with no
branch. An illegal setting, where those can be drawn, is a step at which no sentence is heard.
"""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from triggerlab.learning.weights.child import Child
from triggerlab.support.arrays import Array
from triggerlab.support.interrupts import check_flag, stop_flag
from triggerlab.support.kernels import inlined
from triggerlab.support.vectors import Vector, choose, load, marked, new_rows, spread, store

CERTAIN = 2**30  # a chance of 1, in a table of settings and for the die that is thrown against it
ILLEGAL = -1  # in that table
MOST_MISSES = 1_000  # after this many illegal settings in a row, a run is handed to the rule

# The rows of `Counters.counts`: the sentences left before the lane is due, its count toward a batch, and the illegal
# settings that it has drawn since the last legal one.
LEFT, COUNT, MISSES = range(3)

Generator: TypeAlias = tuple[Vector, Vector, Vector, Vector]


class Rewards(NamedTuple):
    rate: float
    penalty: bool
    batch: int


class Counters(NamedTuple):
    """A column for each lane."""

    counts: Array
    generators: Array
    stop_flag: Array


def new_counters() -> Counters:
    return Counters(new_rows(3, np.int32), new_rows(4, np.uint32), stop_flag())


def as_chances(coverage: Array) -> Array:
    """Each grammar's chance of licensing a sentence, and then ILLEGAL."""
    return np.append(np.rint(coverage * CERTAIN), ILLEGAL).astype(np.int32)


class Lanes(Protocol):
    """One way to lay out the runs' weights. Sets of lanes are bitmasks."""

    @property
    def capacity(self) -> int:
        """How many runs it holds."""

    def write_lane(self, lane: int, child: Child, heard: int) -> None:
        """Take a child's weights, and the bounds within which no parameter gets set or unset."""

    def read_lane(self, lane: int, child: Child) -> None:
        """Give the weights back."""

    def step_until_due(self, counters: Counters, busy: int) -> tuple[int, int]:
        """Step until some busy lanes need attention. Gives those, and the lanes that have left their bounds."""


class VectorLanes(Protocol):
    """What `step_together` needs of a layout."""

    @property
    def rewards(self) -> Rewards: ...

    def draw_lanes(self, rows: int, generator: Generator) -> tuple[Vector, Vector, tuple[Vector, ...], Generator]:
        """Each lane's chance of licensing the sentence, a die to throw against it, and what `move_lanes` needs."""

    def move_lanes(self, rows: int, drawn: tuple[Vector, ...], failed: Vector, rate: Vector) -> Vector:
        """Reward the drawn values, or penalise them where `failed`. Says which lanes have left their bounds."""


@inlined
def step_together(lanes: VectorLanes, rows: int, counters: Counters, busy: int) -> tuple[int, int]:
    rewards, counts, words = lanes.rewards, counters.counts, counters.generators
    generator = load(words, 0), load(words, 1), load(words, 2), load(words, 3)
    left, count, misses = load(counts, LEFT), load(counts, COUNT), load(counts, MISSES)
    reward_rate = spread(np.float32(rewards.rate))
    penalty_rate = spread(np.float32(rewards.rate * rewards.penalty))

    due = out_of_bounds = 0
    while not due:
        check_flag(counters.stop_flag)
        chance, die, drawn, generator = lanes.draw_lanes(rows, generator)
        illegal = chance == ILLEGAL
        left = choose(illegal, left, left - 1)
        misses = choose(illegal, misses + 1, 0)

        count = choose(illegal, count, choose(die < chance, count + 1, count - 1))
        rewarded = count == rewards.batch
        failed = count == -rewards.batch
        count = choose((rewarded | failed) ^ True, count, 0)

        rate = choose(rewarded, reward_rate, choose(failed, penalty_rate, 0))
        out_of_bounds = marked(lanes.move_lanes(rows, drawn, failed, rate))
        due = (out_of_bounds | marked((left == 0) | (misses == MOST_MISSES))) & busy

    for word in range(4):
        store(words, word, generator[word])
    store(counts, LEFT, left)
    store(counts, COUNT, count)
    store(counts, MISSES, misses)
    return due, out_of_bounds
