"""Drawing a legal grammar by a learner's weights.

The plain way is to draw each value, and start again if the setting is illegal. Where that keeps failing, every legal
grammar is weighed in a *census*. Weights move slowly, so a census serves many sentences: a grammar drawn from it is
kept in proportion to how its chance has grown since. Either way the draw is exact.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.learners.weights.cohort import COUNTED, WASTED
from triggerlab.learners.weights.tree import (
    ANY,
    NO_GRAMMAR,
    Search,
    Tree,
    new_search,
    next_grammar,
    score_by_weight,
)
from triggerlab.support.alias_tables import position_of
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import uniform

_NEGLIGIBLE = 1e-18  # as a share of the total
_NODES_A_VALUE = 4  # a census passes this many nodes in the time that it takes to draw one value


class Room(NamedTuple):
    drawn: Array  # a slot for each parameter
    search: Search
    grammars: Array  # those in the census
    totals: Array  # of their chances, running
    scales: Array  # for each slot, 1 / its weight at the census
    attempts: int  # how many draws cost as much as a census


def new_room(tree: Tree) -> Room:
    grammars, parameters = tree.slots.shape
    return Room(
        drawn=np.zeros(parameters, np.int64),
        search=new_search(tree),
        grammars=np.empty(grammars, np.int64),
        totals=np.empty(grammars),
        scales=np.empty(tree.first_slot[-1] + 1),
        attempts=2 + len(tree.slot) // (_NODES_A_VALUE * parameters),
    )


@inlined
def draw_grammar(tree: Tree, room: Room, weights: Array, notes: Array, stream: Array) -> int:
    """A legal grammar, with its values in `room.drawn`. A suspended parameter is given a value too."""
    while True:
        if notes[WASTED] >= room.attempts:
            notes[COUNTED], notes[WASTED] = _take_census(tree, room, weights), 0
        if notes[COUNTED]:
            grammar = room.grammars[position_of(room.totals[: notes[COUNTED]], uniform(stream))]
            if uniform(stream) < _growth(tree, room, weights, grammar):
                for parameter, slot in enumerate(tree.slots[grammar]):
                    room.drawn[parameter] = _draw_value(tree, weights, parameter, stream) if slot == ANY else slot
                return grammar
        for parameter in range(len(room.drawn)):
            room.drawn[parameter] = _draw_value(tree, weights, parameter, stream)
        grammar = _grammar_with(tree, room.drawn)
        if grammar != NO_GRAMMAR:
            return grammar
        notes[WASTED] += 1


@inlined
def _draw_value(tree: Tree, weights: Array, parameter: int, stream: Array) -> int:
    slot, die = tree.first_slot[parameter], uniform(stream)
    for value in range(slot, tree.first_slot[parameter + 1] - 1):
        die -= weights[value]
        slot += die >= 0
    return slot


@inlined
def _grammar_with(tree: Tree, drawn: Array) -> int:
    node = 0
    while node < len(tree.slot):
        if tree.slot[node] != drawn[tree.level[node]] and tree.slot[node] != ANY:
            node = tree.skip[node]
        elif tree.grammar[node] != NO_GRAMMAR:
            return tree.grammar[node]
        else:
            node += 1
    return NO_GRAMMAR


@inlined
def _take_census(tree: Tree, room: Room, weights: Array) -> int:
    """List the grammars whose chance is not negligible, and say how many they are."""
    score_by_weight(tree, room.search, weights)
    node, total, counted = 0, 0.0, 0
    while node < len(tree.slot):
        grammar, score, node = next_grammar(tree, room.search, node, total * _NEGLIGIBLE)
        if grammar != NO_GRAMMAR:
            total += score
            room.grammars[counted], room.totals[counted] = grammar, total
            counted += 1
    for slot in range(len(weights)):
        room.scales[slot] = 1 / weights[slot]
    return counted


@inlined
def _growth(tree: Tree, room: Room, weights: Array, grammar: int) -> float:
    """How much a grammar's chance has grown since the census, as a share of the most that any setting's has."""
    share = 1.0
    for parameter, own in enumerate(tree.slots[grammar]):
        most = 1.0
        for slot in range(tree.first_slot[parameter], tree.first_slot[parameter + 1]):
            most = max(most, weights[slot] * room.scales[slot])
        share *= weights[own] * room.scales[own] / most
    return share
