"""The expectation learner's rule for one sentence.

The posterior is exact. It sums over every grammar that licenses the form, along the form's decision diagram.
"""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.algorithms.weights.cohort import ANY_FORM, LICENSED, learn
from triggerlab.algorithms.weights.diagrams import END, Diagrams
from triggerlab.algorithms.weights.tree import LEAST_WEIGHT, Tree
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import uniform

_NEAR_UNDERFLOW = 1e-250


class Room(NamedTuple):
    below: Array  # for each node, the chance of getting from it to the end
    above: Array  # for each node, the posterior chance of passing it, divided by `below`
    flow: Array  # for each slot, the posterior chance of taking an edge that chooses it


class Posterior(NamedTuple):
    rate: float
    forms: Array
    bounds: Array  # their cumulative chances
    guide: Array  # where to start looking in `bounds`, for each of as many equal stretches (Chen and Asau 1974)
    diagrams: Diagrams
    most_nodes: int

    def room(self, tree: Tree) -> Room:
        return Room(np.zeros(self.most_nodes), np.zeros(self.most_nodes), np.zeros(tree.first_slot[-1] + 1))


@learn.register(Posterior)
def _learn(rule: Posterior, room: Room, tree: Tree, weights: Array, notes: Array, stream: Array, form: int) -> bool:
    if form == ANY_FORM:
        form = _draw_form(rule, stream)
    first, end = rule.diagrams.first_edge[form], rule.diagrams.first_edge[form + 1]
    notes[LICENSED] = first < end
    if first == end:
        return False
    if not _add_flows(rule.diagrams, first, end, weights, room):
        _add_flows_by_logarithms(rule.diagrams, first, end, weights, room)
    for parameter in range(len(tree.suspendable)):
        # On the paths that skip a parameter, its posterior is its present weights.
        chosen = 0.0
        for slot in range(tree.first_slot[parameter], tree.first_slot[parameter + 1]):
            chosen += room.flow[slot]
        for slot in range(tree.first_slot[parameter], tree.first_slot[parameter + 1]):
            weights[slot] = max(weights[slot] + rule.rate * (room.flow[slot] - chosen * weights[slot]), LEAST_WEIGHT)
            room.flow[slot] = 0.0
    return True


@inlined
def _draw_form(rule: Posterior, stream: Array) -> int:
    die = uniform(stream)
    place = rule.guide[int(die * len(rule.guide))]
    while rule.bounds[place] <= die:
        place += 1
    return rule.forms[place]


@inlined
def _add_flows(diagrams: Diagrams, first: int, end: int, weights: Array, room: Room) -> bool:
    """One pass up the diagram and one down. False, with nothing added, if the form is too unlikely for floats."""
    root = diagrams.parent[end - 1]
    room.below[: root + 1], room.above[: root + 1] = 0.0, 0.0
    room.below[END] = 1.0
    for edge in range(first, end):
        room.below[diagrams.parent[edge]] += weights[diagrams.slot[edge]] * room.below[diagrams.child[edge]]
    if room.below[root] < _NEAR_UNDERFLOW:
        return False
    room.above[root] = 1 / room.below[root]
    for edge in range(end - 1, first - 1, -1):
        passing = room.above[diagrams.parent[edge]] * weights[diagrams.slot[edge]]
        room.above[diagrams.child[edge]] += passing
        room.flow[diagrams.slot[edge]] += passing * room.below[diagrams.child[edge]]
    return True


@inlined
def _add_flows_by_logarithms(diagrams: Diagrams, first: int, end: int, weights: Array, room: Room) -> None:
    root = diagrams.parent[end - 1]
    room.below[: root + 1], room.above[: root + 1] = -np.inf, -np.inf
    room.below[END] = 0.0
    for edge in range(first, end):
        onward = math.log(weights[diagrams.slot[edge]]) + room.below[diagrams.child[edge]]
        room.below[diagrams.parent[edge]] = np.logaddexp(room.below[diagrams.parent[edge]], onward)
    room.above[root] = -room.below[root]
    for edge in range(end - 1, first - 1, -1):
        passing = room.above[diagrams.parent[edge]] + math.log(weights[diagrams.slot[edge]])
        room.above[diagrams.child[edge]] = np.logaddexp(room.above[diagrams.child[edge]], passing)
        room.flow[diagrams.slot[edge]] += math.exp(passing + room.below[diagrams.child[edge]])
