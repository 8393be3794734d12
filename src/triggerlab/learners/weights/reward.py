"""The variational learner's rule for one sentence, in any listed space."""

from typing import NamedTuple

from triggerlab.learners.weights.cohort import ANY_FORM, COUNTED, LICENSED, TALLY, TRIED, WASTED, learn
from triggerlab.learners.weights.drawing import Room, draw_grammar, new_room
from triggerlab.learners.weights.tree import LEAST_WEIGHT, Tree
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import uniform


class Reward(NamedTuple):
    rate: float
    penalty: bool
    batch: int
    coverage: Array  # each grammar's chance of licensing a sentence
    first_licenser: Array
    licensers: Array

    def room(self, tree: Tree) -> Room:
        return new_room(tree)


@learn.register(Reward)
def _learn(rule: Reward, room: Room, tree: Tree, weights: Array, notes: Array, stream: Array, form: int) -> bool:
    if form != ANY_FORM:  # a trace stops and resumes in a new room, which has no census
        notes[COUNTED], notes[WASTED] = 0, 0
    grammar = draw_grammar(tree, room, weights, notes, stream)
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
