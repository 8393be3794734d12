"""The legal grammars as a tree with a level for each parameter, to be searched by weight.

A learner's weights are one flat row, with a *slot* for each value of each parameter. A last slot, ANY,
always holds 1 and stands for a suspended parameter, so a grammar's chance is the product of its slots.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, Mask, offsets_of
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import seed_word

ANY = -1
NO_GRAMMAR = -1
LEAST_WEIGHT = 1e-20  # weights decay to this, not to 0, where arithmetic turns slow and values are lost for good
_TIED = 1 - 1e-12  # products that are equal on paper may differ in their last bits


class Tree(NamedTuple):
    """Nodes are in depth-first order. Parameter p has slots first_slot[p] to first_slot[p + 1]."""

    first_slot: Array
    suspendable: Mask
    slots: Array  # grammars x parameters
    slot: Array  # the value that each node chooses
    level: Array
    skip: Array  # the first node past its descendants
    grammar: Array  # at the last level, and otherwise NO_GRAMMAR


class Search(NamedTuple):
    """Room to work in: a score of at most 1 for each slot, and the product of those on the current path."""

    scores: Array
    products: Array


@lru_cache(maxsize=2)
def tree_of(space: Space) -> Tree:
    first_slot = offsets_of(np.array([len(parameter.values) for parameter in space.parameters]))
    suspended = space.settings == SUSPENDED
    slots = np.where(suspended, ANY, space.settings + first_slot[:-1].astype(np.int32)).astype(np.int32, order="C")
    order, opens = branching(slots)
    first_node = offsets_of(opens.sum(axis=1))
    skip = np.zeros(opens.shape, np.int32)
    for level, column in enumerate(opens.T):
        skip[column, level] = first_node[1:][np.roll(column, -1)]
    grammar = np.full(first_node[-1], NO_GRAMMAR, np.int32)
    grammar[first_node[1:] - 1] = order
    levels = np.broadcast_to(np.arange(opens.shape[1], dtype=np.uint8), opens.shape)
    return Tree(first_slot, suspended.any(axis=0), slots, slots[order][opens], levels[opens], skip[opens], grammar)


def branching(slots: Array) -> tuple[Array, Mask]:
    """The grammars in the tree's order, and the levels at which each has left the path of the one before."""
    order = np.lexsort(slots.T[::-1])
    opens = np.logical_or.accumulate(slots[order] != np.roll(slots[order], 1, axis=0), axis=1)
    opens[0] = True
    return order, opens


def equal_weights(tree: Tree) -> Array:
    counts = np.diff(tree.first_slot)
    return np.append(np.repeat(1 / counts, counts), 1.0)


def new_search(tree: Tree) -> Search:
    return Search(np.ones(tree.first_slot[-1] + 1), np.ones(len(tree.first_slot)))


@inlined
def heaviest_slot(tree: Tree, weights: Array, parameter: int) -> int:
    heaviest = tree.first_slot[parameter]
    for slot in range(heaviest + 1, tree.first_slot[parameter + 1]):
        heaviest = slot if weights[slot] > weights[heaviest] else heaviest
    return heaviest


@inlined
def score_by_weight(tree: Tree, search: Search, weights: Array) -> None:
    """Make each grammar's score proportional to its chance, with the best as near to 1 as is known."""
    for parameter in range(len(tree.suspendable)):
        scale = 1.0 if tree.suspendable[parameter] else 1 / weights[heaviest_slot(tree, weights, parameter)]
        for slot in range(tree.first_slot[parameter], tree.first_slot[parameter + 1]):
            search.scores[slot] = weights[slot] * scale


@inlined
def next_grammar(tree: Tree, search: Search, node: int, least: float) -> tuple[int, float, int]:
    """From `node` on, the next grammar that scores at least `least`, its score, and where to go on from."""
    while node < len(tree.slot):
        level = tree.level[node]
        score = search.products[level] * search.scores[tree.slot[node]]
        if score < least:
            node = tree.skip[node]
        elif tree.grammar[node] != NO_GRAMMAR:
            return tree.grammar[node], score, node + 1
        else:
            search.products[level + 1] = score
            node += 1
    return NO_GRAMMAR, 0.0, node


@inlined
def likeliest(tree: Tree, search: Search, weights: Array, luck: Any) -> int:
    """The most probable legal grammar. Ties go by `luck`, a uint64 that puts the grammars in a random order."""
    score_by_weight(tree, search, weights)
    best, least = NO_GRAMMAR, 0.5
    while best == NO_GRAMMAR:  # a high bar prunes most of the tree, so lower it only as far as is needed
        node, top = 0, 0.0
        while node < len(tree.slot):
            grammar, score, node = next_grammar(tree, search, node, max(least, top * _TIED))
            if grammar == NO_GRAMMAR:
                break
            if best == NO_GRAMMAR or score * _TIED > top or seed_word(luck, grammar, 0) > seed_word(luck, best, 0):
                best, top = grammar, score
        least *= least / 2
    return best
