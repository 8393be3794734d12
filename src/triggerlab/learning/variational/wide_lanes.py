"""Lanes for the binary parameters of a theory that is too large to list.

No table could have every throw of the dice. So each lane draws a form, and walks down a diagram of the throws that
give one of its licensers, eight dice at a step.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END, Diagram, distinct_rows
from triggerlab.learning.variational.lanes import CERTAIN, ILLEGAL, Counters, Generator, Rewards, step_together
from triggerlab.learning.variational.minor_weights import BLOCK, MinorWeights, new_minor_weights
from triggerlab.learning.weights.child import Child
from triggerlab.learning.weights.choices import ROOT, Choices, binary_outcomes
from triggerlab.support.alias_tables import alias_table
from triggerlab.support.arrays import Array
from triggerlab.support.lane_streams import advance_lanes
from triggerlab.support.vectors import LANES, Vector, bits_of, choose, load, look_up, new_rows, spread, store

_DICE = 8
_THROWS = 2**_DICE
_MOST_ENTRIES = 2**24


class DiceDiagram(NamedTuple):
    """A node is a stretch of `entries`, with one for each throw of its dice.

    An entry is the start of the next node, plus a bit for each of those parameters that had a choice. After the last
    dice, the chance of licensing the form stands in place of a node. It is negative for an illegal setting.
    """

    entries: Array
    # An alias table of the forms, with a power of two of columns.
    spare_bits: int  # of 32, after picking a column
    keep: Array
    roots: Array  # of each column's own form, and of its alias


class WideLanes(NamedTuple):
    weights: MinorWeights
    rows: Array  # for each block of parameters, how many are live in some lane
    minors: Array  # for each block and lane: as bits, the parameters that drew their minor value in this step
    choosing: Array  # and those that had a choice
    diagram: DiceDiagram
    rewards: Rewards
    capacity: int = LANES

    def step_until_due(self, counters: Counters, busy: int) -> tuple[int, int]:
        for block in range(len(self.rows)):
            self.rows[block] = self.weights.live_rows(block, busy)
        return step_together(self, len(self.rows), counters, busy)

    def draw_lanes(self, rows: int, generator: Generator) -> tuple[Vector, Vector, tuple[Vector, ...], Generator]:
        node, generator = self.draw_forms(generator)
        for block in range(rows):
            minors, _, generator = self.weights.throw_dice(block, self.rows[block], generator)
            throw, choosing = minors ^ load(self.weights.majors, block), spread(np.int32(0))
            for first in range(0, self.weights.block_size(block), _DICE):
                entry = look_up(self.diagram.entries, node + (throw >> first & (_THROWS - 1)))
                node = entry & -_THROWS
                choosing = choosing | (entry - node) << first
            store(self.minors, block, minors)
            store(self.choosing, block, choosing)
        any_die = spread(np.int32(0))  # the chance is 0 or 1
        return choose(node >= 0, node, ILLEGAL), any_die, (), generator

    def draw_forms(self, generator: Generator) -> tuple[Vector, Generator]:
        """The root for each lane's form."""
        bits, a, b, c, d = advance_lanes(*generator)
        column = bits_of(bits >> self.diagram.spare_bits)
        bits, a, b, c, d = advance_lanes(a, b, c, d)
        kept = bits_of(bits >> 2) < look_up(self.diagram.keep, column)
        return look_up(self.diagram.roots, choose(kept, column * 2, column * 2 + 1)), (a, b, c, d)

    def move_lanes(self, rows: int, drawn: tuple[Vector, ...], failed: Vector, rate: Vector) -> Vector:
        strays = spread(False)
        for block in range(rows):
            minors, choosing = load(self.minors, block), load(self.choosing, block)
            strays = strays | self.weights.move_minors(block, self.rows[block], minors, choosing, failed, rate)
        return strays

    def read_lane(self, lane: int, child: Child) -> None:
        for block in range(len(self.rows)):
            self.weights.read_minors(block, lane, child)

    def write_lane(self, lane: int, child: Child, heard: int) -> None:
        for block in range(len(self.rows)):
            self.weights.write_minors(block, lane, child, self.rewards.penalty)


def wide_lanes(diagram: DiceDiagram, rewards: Rewards, parameters: int) -> WideLanes:
    blocks = -(-parameters // BLOCK)
    minors, choosing = new_rows(blocks, np.int32), new_rows(blocks, np.int32)
    return WideLanes(new_minor_weights(parameters), np.zeros(blocks, np.int64), minors, choosing, diagram, rewards)


def dice_diagram(licensers: Diagram, chances: Array, choices: Choices) -> DiceDiagram | None:
    """For forms with these licensers, heard with these chances. None if it would be too large."""
    roots, root_of = np.unique(licensers.roots, return_inverse=True)
    if (paired := _paired(licensers._replace(roots=roots), choices)) is None:
        return None
    links, had_choice, outcomes = paired

    stretches, filled = [], 0
    for first in range(0, len(links), _DICE):
        filled += len(links[first]) * _THROWS
        node = np.arange(len(links[first]))[:, None]
        choosing = np.zeros_like(node)
        for place, level in enumerate(range(first, min(first + _DICE, len(links)))):
            choosing = np.tile(choosing | had_choice[level][node] << place, 2)
            node = np.hstack([links[level][node, 0], links[level][node, 1]])
        following = filled + node * _THROWS if first + _DICE < len(links) else outcomes[node]
        stretches.append(np.tile(following + choosing, _THROWS // node.shape[1]).astype(np.int32).ravel())

    column_bits = len(roots).bit_length()
    table = alias_table(np.bincount(root_of, chances, minlength=2**column_bits))
    columns = np.column_stack([np.arange(2**column_bits), table.alias]).clip(max=len(roots) - 1)
    return DiceDiagram(
        entries=np.concatenate(stretches),
        spare_bits=32 - column_bits,
        keep=np.rint(table.keep.clip(max=1) * CERTAIN).astype(np.int32),
        roots=(columns * _THROWS).astype(np.int32).ravel(),
    )


def _paired(licensers: Diagram, choices: Choices) -> tuple[list[Array], list[Array], Array] | None:
    """Follow the licensers and the legal settings down together, a die at a time.

    For each parameter: where either fall of its die leads from each pair of nodes, and whether the die counts there.
    Also gives the outcome at each pair at the bottom.
    """
    links, had_choice = [], []
    own, legal = licensers.roots, np.full(len(licensers.roots), ROOT)
    for parameter in range(len(choices.first_node) - 1):
        values, has_choice = binary_outcomes(choices, legal[:, None], np.arange(2))
        columns = np.where(choices.suspended[legal, None], -1, values.astype(int))
        own_next = np.take_along_axis(licensers.children_at(own, parameter, 2), columns, axis=1)
        legal_next = choices.children[legal[:, None], values]
        own_next[legal_next == EMPTY] = EMPTY
        pairs, which = distinct_rows(np.column_stack([own_next.ravel(), legal_next.ravel()]))
        links.append(which.reshape(-1, 2))
        had_choice.append(has_choice[:, 0].astype(int))
        own, legal = pairs.T
        if sum(map(len, links[::_DICE])) * _THROWS > _MOST_ENTRIES:
            return None
    return links, had_choice, np.where(legal == EMPTY, -_THROWS, np.where(own == END, CERTAIN, 0))
