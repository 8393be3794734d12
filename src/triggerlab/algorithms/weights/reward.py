"""The variational learner's rule for one sentence, in any listed space."""

from typing import NamedTuple

import numpy as np

from triggerlab.algorithms.weights.cohort import ANY_FORM, LICENSED, TALLY, TRIED, learn
from triggerlab.algorithms.weights.tree import (
    ANY,
    LEAST_WEIGHT,
    NO_GRAMMAR,
    Search,
    Tree,
    new_search,
    next_grammar,
    score_by_weight,
)
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import uniform


class Room(NamedTuple):
    search: Search
    drawn: Array  # a slot for each parameter


class Reward(NamedTuple):
    rate: float
    penalty: bool
    batch: int
    attempts: int  # at a legal setting, before it is quicker to weigh every grammar
    coverage: Array  # each grammar's chance of licensing a sentence
    first_licenser: Array
    licensers: Array

    def room(self, tree: Tree) -> Room:
        return Room(new_search(tree), np.zeros(len(tree.suspendable), np.int64))


@learn.register(Reward)
def _learn(rule: Reward, room: Room, tree: Tree, weights: Array, notes: Array, stream: Array, form: int) -> bool:
    grammar = _draw_grammar(tree, room, weights, stream, rule.attempts)
    # Only the verdict matters, so one draw against its chance can stand for drawing a form and parsing it.
    licensed = uniform(stream) < rule.coverage[grammar] if form == ANY_FORM else _licenses(rule, grammar, form)
    notes[TRIED], notes[LICENSED] = grammar, licensed
    notes[TALLY] += 1 if licensed else -1
    if abs(notes[TALLY]) < rule.batch:
        return False
    notes[TALLY] = 0
    if not licensed and not rule.penalty:
        return False
    for parameter, drawn in enumerate(room.drawn):
        first, end = tree.first_slot[parameter], tree.first_slot[parameter + 1]
        own, other = (1.0, LEAST_WEIGHT) if licensed or end - first == 1 else (LEAST_WEIGHT, 1 / (end - first - 1))
        for slot in range(first, end):
            weights[slot] = (1 - rule.rate) * weights[slot] + rule.rate * (own if slot == drawn else other)
    return True


@inlined
def _licenses(rule: Reward, grammar: int, form: int) -> bool:
    licensers = rule.licensers[rule.first_licenser[form] : rule.first_licenser[form + 1]]
    found = False
    for licenser in licensers:
        found |= licenser == grammar
    return found


@inlined
def _draw_grammar(tree: Tree, room: Room, weights: Array, stream: Array, attempts: int) -> int:
    """Draw values into `room.drawn` until they are legal. If that drags on, draw among the legal grammars."""
    for attempt in range(attempts + 1):
        for parameter in range(len(room.drawn)):
            slot, die = tree.first_slot[parameter], uniform(stream)
            for value in range(slot, tree.first_slot[parameter + 1] - 1):
                die -= weights[value]
                slot += die >= 0
            room.drawn[parameter] = slot
        grammar = _grammar_with(tree, room.drawn) if attempt < attempts else NO_GRAMMAR
        if grammar != NO_GRAMMAR:
            return grammar
    grammar = _draw_legal(tree, room.search, weights, stream)
    for parameter, chosen in enumerate(tree.slots[grammar]):
        if chosen != ANY:  # a suspended parameter keeps the value from the last draw, which was never tested
            room.drawn[parameter] = chosen
    return grammar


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
def _draw_legal(tree: Tree, search: Search, weights: Array, stream: Array) -> int:
    """A grammar in proportion to its chance: each in turn takes over with its share of the total so far."""
    score_by_weight(tree, search, weights)
    node, total, chosen = 0, 0.0, NO_GRAMMAR
    while node < len(tree.slot):
        grammar, score, node = next_grammar(tree, search, node, total * 1e-18)
        total += score
        if grammar != NO_GRAMMAR and uniform(stream) * total <= score:
            chosen = grammar
    return chosen
