"""Lanes for binary parameters, few enough that a table can have a row for every way the dice may fall."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.variational.lanes import Counters, Generator, Rewards, as_chances, step_together
from triggerlab.learning.variational.minor_weights import MinorWeights
from triggerlab.learning.weights.child import Child
from triggerlab.learning.weights.choices import ROOT, binary_outcomes
from triggerlab.learning.weights.grammars import numbered_grammars
from triggerlab.support.arrays import Array
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.vectors import LANES, Vector, load, look_up, spread

MOST_PARAMETERS = 21


class DiceTable(NamedTuple):
    """Both are indexed by a throw of the dice, which has a bit for each parameter's value."""

    chances: Array  # of licensing a sentence, for the setting that the throw gives
    choosing: Array  # a bit for each parameter that had a choice. The others' dice do not count
    always_choosing: bool


class BinaryLanes(NamedTuple):
    weights: MinorWeights  # one block
    table: DiceTable
    rewards: Rewards
    capacity: int = LANES

    def step_until_due(self, counters: Counters, busy: int) -> tuple[int, int]:
        return step_together(self, self.weights.live_rows(0, busy), counters, busy)

    def draw_lanes(self, rows: int, generator: Generator) -> tuple[Vector, Vector, tuple[Vector, ...], Generator]:
        minors, die, generator = self.weights.throw_dice(0, rows, generator)
        throw = minors ^ load(self.weights.majors, 0)
        choosing = spread(np.int32(-1)) if self.table.always_choosing else look_up(self.table.choosing, throw)
        return look_up(self.table.chances, throw), die, (minors, choosing), generator

    def move_lanes(self, rows: int, drawn: tuple[Vector, ...], failed: Vector, rate: Vector) -> Vector:
        minors, choosing = drawn
        return self.weights.move_minors(0, rows, minors, choosing, failed, rate)

    def read_lane(self, lane: int, child: Child) -> None:
        self.weights.read_minors(0, lane, child)

    def write_lane(self, lane: int, child: Child, heard: int) -> None:
        self.weights.write_minors(0, lane, child, self.rewards.penalty)


def dice_table(space: Space, coverage: Array, *, redraws: bool) -> DiceTable:
    grammars, choosing = _outcomes_of_throws(space, redraws)
    return DiceTable(as_chances(coverage)[grammars], choosing, bool((choosing == len(choosing) - 1).all()))


@cached_on_owner(keep=2)
def _outcomes_of_throws(space: Space, redraws: bool) -> tuple[Array, Array]:
    """For each throw, the grammar that it gives or else -1, and the parameters that had a choice."""
    choices, grammars = numbered_grammars(space, redraws)
    node, path, choosing = np.array([ROOT]), np.zeros(1, np.int32), np.zeros(1, np.int32)
    for parameter in range(len(space.parameters)):
        die = np.repeat([0, 1], len(node))
        node, path, choosing = np.tile(node, 2), np.tile(path, 2), np.tile(choosing, 2)
        value, has_choice = binary_outcomes(choices, node, die)
        choosing[has_choice] |= 1 << parameter
        path += grammars.earlier_paths[node, value]
        node = choices.children[node, value]
    legal = node != EMPTY
    return np.where(legal, grammars.grammar_of_path[path * legal], -1), choosing
