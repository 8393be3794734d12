"""The expectation learner's rule for one sentence.

The posterior is exact. It sums over every grammar that licenses the form, along the form's decision diagram.
"""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.learners.weights.cohort import ANY_FORM, LICENSED, learn
from triggerlab.learners.weights.diagrams import CHILD, END, PARENT, SLOT, Diagrams
from triggerlab.learners.weights.tree import LEAST_WEIGHT, Tree
from triggerlab.support.alias_tables import AliasTables, draw
from triggerlab.support.arrays import Array, rows_of
from triggerlab.support.kernels import inlined

_NEAR_UNDERFLOW = 1e-250


class Room(NamedTuple):
    below: Array  # for each node, the chance of getting from it to the end
    above: Array  # for each node, the posterior chance of passing it, divided by `below`
    flow: Array  # for each slot, the posterior chance of taking an edge that chooses it
    decided: Array  # for each parameter, the sum of its slots' flows
    parameter_of: Array  # for each slot


class Posterior(NamedTuple):
    rate: float
    forms: Array
    urn: AliasTables
    diagrams: Diagrams
    most_nodes: int

    def room(self, tree: Tree) -> Room:
        parameter_of = np.append(rows_of(tree.first_slot), len(tree.suspendable)).astype(np.uint32)
        below, above = np.zeros((2, self.most_nodes))
        return Room(below, above, np.zeros(len(parameter_of)), np.zeros(len(tree.first_slot)), parameter_of)


@learn.register(Posterior)
def _learn(rule: Posterior, room: Room, tree: Tree, weights: Array, notes: Array, stream: Array, form: int) -> bool:
    if form == ANY_FORM:
        form = rule.forms[draw(rule.urn, 0, stream)]
    edges = rule.diagrams.edges[rule.diagrams.first_edge[form] : rule.diagrams.first_edge[form + 1]]
    notes[LICENSED] = len(edges) > 0
    if len(edges) == 0:
        return False
    if not _add_flows(edges, weights, room):
        _add_flows_by_logarithms(edges, weights, room)
    for slot in range(len(weights) - 1):
        # On the paths that skip a parameter, its posterior is its present weights.
        shift = room.flow[slot] - room.decided[room.parameter_of[slot]] * weights[slot]
        weights[slot], room.flow[slot] = max(weights[slot] + rule.rate * shift, LEAST_WEIGHT), 0.0
    for parameter in range(len(room.decided)):
        room.decided[parameter] = 0.0
    return True


@inlined
def _add_flows(edges: Array, weights: Array, room: Room) -> bool:
    """One pass up the diagram and one down. False, with nothing added, if the form is too unlikely for floats."""
    node, total = edges[0, PARENT], 0.0
    room.below[END] = 1.0
    for edge in range(len(edges)):
        parent, child, slot = edges[edge, PARENT], edges[edge, CHILD], edges[edge, SLOT]
        node, total = parent, (total if parent == node else 0.0) + weights[slot] * room.below[child]
        room.below[node], room.above[node] = total, 0.0
    if total < _NEAR_UNDERFLOW:
        return False
    room.above[node], room.above[END] = 1 / total, 0.0
    for edge in range(len(edges) - 1, -1, -1):
        parent, child, slot = edges[edge, PARENT], edges[edge, CHILD], edges[edge, SLOT]
        passing = room.above[parent] * weights[slot]
        room.above[child] += passing
        _add_flow(room, slot, passing * room.below[child])
    return True


@inlined
def _add_flows_by_logarithms(edges: Array, weights: Array, room: Room) -> None:
    root = edges[-1, PARENT]
    room.below[:], room.above[:] = -np.inf, -np.inf
    room.below[END] = 0.0
    for edge in range(len(edges)):
        parent, child, slot = edges[edge, PARENT], edges[edge, CHILD], edges[edge, SLOT]
        room.below[parent] = np.logaddexp(room.below[parent], math.log(weights[slot]) + room.below[child])
    room.above[root] = -room.below[root]
    for edge in range(len(edges) - 1, -1, -1):
        parent, child, slot = edges[edge, PARENT], edges[edge, CHILD], edges[edge, SLOT]
        passing = room.above[parent] + math.log(weights[slot])
        room.above[child] = np.logaddexp(room.above[child], passing)
        _add_flow(room, slot, math.exp(passing + room.below[child]))


@inlined
def _add_flow(room: Room, slot: int, flow: float) -> None:
    room.flow[slot] += flow
    room.decided[room.parameter_of[slot]] += flow
