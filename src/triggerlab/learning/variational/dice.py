"""What comes of a throw of the dice, which has a bit for each binary parameter's value.

In a listed space, a table has the chance that each throw licenses a form of each class. No table could have every
throw of a large theory. There a lane walks down a diagram of the throws that give one of its form's licensers, eight
dice at a step. Both also say which parameters had a choice, since the others' dice do not count.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END, Diagram, distinct_rows
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.parameter_weights.choices import ROOT, Choices, binary_outcomes
from triggerlab.learning.parameter_weights.grammars import numbered_grammars
from triggerlab.learning.variational.forms import CERTAIN
from triggerlab.support.arrays import Array
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.vectors import Vector, look_up, spread

MOST_ENTRIES = 2**24
MOST_TABLED_PARAMETERS = 21
_DICE = 8
_THROWS = 2**_DICE


class DiceTable(NamedTuple):
    chances: Array  # for each class of forms and throw
    choosing: Array  # for each throw
    always_choosing: bool

    def first_node(self, form_class: Vector) -> Vector:
        return form_class * len(self.choosing)

    def follow_dice(self, node: Vector, throw: Vector, dice: int) -> tuple[Vector, Vector]:
        choosing = spread(np.int32(-1)) if self.always_choosing else look_up(self.choosing, throw)
        return look_up(self.chances, node + throw), choosing


class DiceDiagram(NamedTuple):
    """A node is a stretch of `entries`, with one for each throw of its dice. The first nodes are the classes' roots.

    An entry is the start of the next node, plus a bit for each of those parameters that had a choice. After the last
    dice, the chance of licensing the form stands in place of a node. It is negative for an illegal setting.
    """

    entries: Array

    def first_node(self, form_class: Vector) -> Vector:
        return form_class * _THROWS

    def follow_dice(self, node: Vector, throw: Vector, dice: int) -> tuple[Vector, Vector]:
        choosing = spread(np.int32(0))
        for first in range(0, dice, _DICE):
            entry = look_up(self.entries, node + (throw >> first & (_THROWS - 1)))
            node = entry & -_THROWS
            choosing = choosing | (entry - node) << first
        return node, choosing


def dice_table(space: Space, chances: Array, *, redraws: bool) -> DiceTable:
    """`chances` is classes x grammars, with a last column for illegal settings."""
    grammars, choosing = _outcomes_of_throws(space, redraws)
    return DiceTable(chances.take(grammars, axis=1).ravel(), choosing, bool((choosing == len(choosing) - 1).all()))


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


def dice_diagram(licensers: Diagram, choices: Choices) -> DiceDiagram | None:
    """`licensers` has a root for each class of forms. It gives None if the diagram would be too large."""
    if (paired := _pair_nodes(licensers, choices)) is None:
        return None
    links, had_choice, outcomes = paired

    stretches, size = [], 0
    for first in range(0, len(links), _DICE):
        size += len(links[first]) * _THROWS
        node = np.arange(len(links[first]))[:, None]
        choosing = np.zeros_like(node)
        for place, level in enumerate(range(first, min(first + _DICE, len(links)))):
            choosing = np.tile(choosing | had_choice[level][node] << place, 2)
            node = np.hstack([links[level][node, 0], links[level][node, 1]])
        following = size + node * _THROWS if first + _DICE < len(links) else outcomes[node]
        stretches.append(np.tile(following + choosing, _THROWS // node.shape[1]).astype(np.int32).ravel())
    return DiceDiagram(np.concatenate(stretches))


def _pair_nodes(licensers: Diagram, choices: Choices) -> tuple[list[Array], list[Array], Array] | None:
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
        if sum(map(len, links[::_DICE])) * _THROWS > MOST_ENTRIES:
            return None
    return links, had_choice, np.where(legal == EMPTY, -_THROWS, np.where(own == END, CERTAIN, 0))
