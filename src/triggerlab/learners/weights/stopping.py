"""When a weight learner stops: once every parameter is set, apart from those that only drift in its grammar.

Finding the learner's grammar costs far more than hearing a sentence. So a review that finds no reason to stop
also gives each weight a band, within which no parameter gets set or unset and the learner cannot stop.
The next review is due only when a weight leaves its band.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.learners.weights.tree import (
    ANY,
    NO_GRAMMAR,
    Search,
    Tree,
    heaviest_slot,
    likeliest,
    next_grammar,
)
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, Mask, rows_of
from triggerlab.support.kernels import inlined

UNSET = -1
_WIDEST_LEAD = 16.0  # looking for rivals that are further behind costs more than wider bands save


class Stopping(NamedTuple):
    threshold: float
    stops: bool  # if not, parameters still get set, but the learner hears every sentence
    drifts: Mask  # grammars x parameters
    ever_drifts: Mask
    most_drifting: int


class Bands(NamedTuple):
    """Bounds for the weight in each slot."""

    low: Array
    high: Array


def stopping_rule(space: Space, threshold: float, *, stops: bool) -> Stopping:
    stops = stops and threshold > 0
    drifts = drifting(space) if stops else np.zeros((1, len(space.parameters)), bool)
    return Stopping(float(threshold), stops, drifts, drifts.max(axis=0), int(drifts.sum(axis=1).max()))


@lru_cache(maxsize=2)
def drifting(space: Space) -> Mask:
    """For each grammar, the parameters that are suspended, or that can change and never change its language."""
    source, parameter = rows_of(space.moves.offsets), space.moves.parameter
    alters = space.language_of[source] != space.language_of[space.moves.to]
    drifts = np.ascontiguousarray(space.settings == SUSPENDED)
    drifts[source, parameter] = True
    drifts[source[alters], parameter[alters]] = False
    return drifts


def new_bands(tree: Tree) -> Bands:
    return Bands(np.zeros(tree.first_slot[-1]), np.zeros(tree.first_slot[-1]))


@inlined
def within(bands: Bands, weights: Array) -> bool:
    inside = True
    for slot in range(len(bands.low)):
        inside &= (bands.low[slot] < weights[slot]) & (weights[slot] < bands.high[slot])
    return inside


@inlined
def review(
    tree: Tree, stopping: Stopping, search: Search, bands: Bands, weights: Array, set_at: Array, heard: int, luck: Any
) -> bool:
    """Whether the learner stops now. Brings `set_at` up to date and, if the learner goes on, `bands`."""
    unset, may_stop = 0, stopping.stops
    for parameter in range(len(set_at)):
        heaviest = heaviest_slot(tree, weights, parameter)
        if stopping.threshold == 0 or weights[heaviest] <= 1 - stopping.threshold:
            set_at[parameter] = UNSET
            unset += 1
            may_stop &= stopping.ever_drifts[parameter]
        elif set_at[parameter] == UNSET or bands.high[heaviest] < 1:  # newly set, or thrown to another value
            set_at[parameter] = heard
    leeway = np.inf
    if may_stop and unset <= stopping.most_drifting:
        held = likeliest(tree, search, weights, luck)
        if _is_content(stopping, held, set_at):
            return True
        leeway = _lead(tree, stopping, search, weights, set_at, held) ** (0.5 / unset)
    _draw_bands(tree, stopping.threshold, bands, weights, set_at, leeway)
    return False


@inlined
def _is_content(stopping: Stopping, grammar: int, set_at: Array) -> bool:
    """Whether a learner would stop if this were its grammar."""
    content = True
    for parameter in range(len(set_at)):
        content &= stopping.drifts[grammar, parameter] | (set_at[parameter] != UNSET)
    return content


@inlined
def _lead(tree: Tree, stopping: Stopping, search: Search, weights: Array, set_at: Array, held: int) -> float:
    """How many times likelier `held` is, at least, than any grammar with which the learner would stop.

    It allows for the worst that the set parameters can do while they stay set.
    """
    own = 1.0
    for parameter in range(len(set_at)):
        heaviest, slot_held = heaviest_slot(tree, weights, parameter), tree.slots[held, parameter]
        if set_at[parameter] == UNSET:
            own *= search.scores[slot_held]
            continue
        search.scores[tree.first_slot[parameter] : tree.first_slot[parameter + 1]] = stopping.threshold
        search.scores[heaviest] = 1.0
        if slot_held != ANY:
            own *= 1 - stopping.threshold if slot_held == heaviest else 0.0
    if own == 0:
        return 1.0
    node, rival = 0, own / _WIDEST_LEAD
    while node < len(tree.slot) and rival < own:
        grammar, score, node = next_grammar(tree, search, node, rival)
        if grammar != NO_GRAMMAR and _is_content(stopping, grammar, set_at):
            rival = score
    return max(own / rival, 1.0)


@inlined
def _draw_bands(tree: Tree, threshold: float, bands: Bands, weights: Array, set_at: Array, leeway: float) -> None:
    """A set parameter must stay set. An unset one must stay unset, and within a factor `leeway` of its weights."""
    line = 1 - threshold if threshold else np.inf
    for parameter in range(len(set_at)):
        for slot in range(tree.first_slot[parameter], tree.first_slot[parameter + 1]):
            weight = weights[slot]
            if set_at[parameter] == UNSET:
                bands.low[slot], bands.high[slot] = weight / leeway, min(weight * leeway, line)
            elif weight > line:
                bands.low[slot], bands.high[slot] = line, np.inf
            else:
                bands.low[slot], bands.high[slot] = -np.inf, line
