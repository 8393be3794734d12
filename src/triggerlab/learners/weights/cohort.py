"""Weight learners hearing one sentence after another. Each learner brings its own rule for a sentence."""

from typing import Any, NamedTuple

import numpy as np

from triggerlab.learners.weights.stopping import UNSET, Bands, Stopping, new_bands, review, within
from triggerlab.learners.weights.tree import NO_GRAMMAR, Search, Tree, equal_weights, likeliest, new_search
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.kernels import by_type, inlined, kernel
from triggerlab.support.streams import seed_word

ANY_FORM = -1  # the rule is to draw the form itself
_NO_FORMS = np.zeros(0, np.int64)

# What a rule notes about a run: its count towards a batch; for a trace, what it did with the last sentence;
# and how many grammars are in its census, and how many draws have failed since that was taken.
TALLY, TRIED, LICENSED, COUNTED, WASTED = _NOTES = range(5)


class Cohort(NamedTuple):
    """Learners part of the way through their sentences, a row a run."""

    weights: Array
    notes: Array
    heard: Array
    stopped: Mask
    set_at: Array  # since which sentence each parameter has been set, or UNSET
    streams: Array
    luck: Array  # breaks ties between grammars
    pauses: Array  # rising sentence counts; the runs end at the last
    held: Array  # runs x pauses: the grammar held then, or NO_GRAMMAR until that is known


def new_cohort(tree: Tree, key: np.uint64, runs: Array, pauses: Array) -> Cohort:
    count = len(runs)
    return Cohort(
        weights=np.tile(equal_weights(tree), (count, 1)),
        notes=np.zeros((count, len(_NOTES)), np.int64),
        heard=np.zeros(count, np.int64),
        stopped=np.zeros(count, bool),
        set_at=np.full((count, len(tree.suspendable)), UNSET),
        streams=np.column_stack([seed_word(key, runs, word) for word in range(4)]),  # type: ignore[arg-type]
        luck=seed_word(~key, runs, 0),  # type: ignore[arg-type]
        pauses=pauses.astype(np.int64),
        held=np.full((count, len(pauses)), NO_GRAMMAR),
    )


@by_type
def learn(rule: Any, room: Any, tree: Tree, weights: Array, notes: Array, stream: Array, form: int) -> bool:
    """Hear one form, and say whether the weights moved."""
    raise NotImplementedError


def carry_on(rule: Any, tree: Tree, stopping: Stopping, cohort: Cohort, forms: Array = _NO_FORMS) -> None:
    """Take every run to its end. `forms`, if given, are the sentences that lead up to the last pause."""
    unfinished = np.flatnonzero(cohort.held[:, -1] == NO_GRAMMAR)
    if not len(unfinished):
        return
    work = (cohort.pauses[-1] - cohort.heard[unfinished] + 10 * len(cohort.pauses)).sum(dtype=float)
    run = _carry_on.for_work(work * 10 * len(tree.suspendable))
    run(rule, rule.room(tree), tree, stopping, new_search(tree), new_bands(tree), cohort, forms)


@kernel
def _carry_on(
    rule: Any, room: Any, tree: Tree, stopping: Stopping, search: Search, bands: Bands, cohort: Cohort, forms: Array
) -> None:
    for run in range(len(cohort.heard)):
        if cohort.held[run, -1] == NO_GRAMMAR:
            _live(rule, room, tree, stopping, search, bands, cohort, forms, run)


@inlined
def _live(
    rule: Any,
    room: Any,
    tree: Tree,
    stopping: Stopping,
    search: Search,
    bands: Bands,
    cohort: Cohort,
    forms: Array,
    run: int,
) -> None:
    weights, notes, stream = cohort.weights[run], cohort.notes[run], cohort.streams[run]
    heard, stopped, due, grammar = cohort.heard[run], cohort.stopped[run], True, NO_GRAMMAR
    bands.high[:] = np.inf
    for pause, until in enumerate(cohort.pauses):
        while not stopped:
            if due:
                stopped = review(tree, stopping, search, bands, weights, cohort.set_at[run], heard, cohort.luck[run])
            if stopped or heard >= until:
                break
            form = forms[heard - cohort.pauses[-1]] if len(forms) else ANY_FORM
            due = learn(rule, room, tree, weights, notes, stream, form) and not within(bands, weights)
            heard, grammar = heard + 1, NO_GRAMMAR
        if cohort.held[run, pause] == NO_GRAMMAR:
            if grammar == NO_GRAMMAR:
                grammar = likeliest(tree, search, weights, cohort.luck[run])
            cohort.held[run, pause] = grammar
    cohort.heard[run], cohort.stopped[run] = heard, stopped
