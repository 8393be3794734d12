"""The TLA with any settings, one sentence at a time."""

from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.compiled import Walk, copy_grammar, licenses, propose_licenser, propose_move, propose_other, thaws
from triggerlab.core.guards import EVERYTHING
from triggerlab.core.learner import Batch, Runs, Simulator
from triggerlab.learners.finite.ledger import Ledger
from triggerlab.learners.finite.stepping import Ground, draw_starts, first_judged, record
from triggerlab.support.alias_tables import draw
from triggerlab.support.arrays import Array, has_bit
from triggerlab.support.kernels import helper, inlined, kernel
from triggerlab.support.streams import open_stream, uniform

PROPOSALS = ("neighbour", "any", "parsing")
_NEIGHBOUR, _ANY = PROPOSALS.index("neighbour"), PROPOSALS.index("any")

# What became of an error.
NO_PROPOSAL, FROZEN, MENDED, FAILS_TOO, FAILS_EARLIER = range(5)

_MOST_WORDS_TO_SIFT = 2**25


class Rules(NamedTuple):
    propose: int  # a position in PROPOSALS
    leniency: float
    until: int
    memory: int
    hypotheses: int


class Sieve(NamedTuple):
    """Bitsets over the forms heard, a row for each listed grammar, or no rows.

    Most sentences cannot change a learner whatever it proposes, so they are passed over with one test.
    """

    licensed: Array
    unsettling: Array  # the forms that may make it change


def stepping_simulator(rules: Rules, ground: Ground, *, sifting: bool = True) -> Simulator:
    sieve = Sieve(*np.zeros((2, 0, 0), np.uint64))
    if sifting and ground.listed and ground.walk.bits.size <= _MOST_WORDS_TO_SIFT:
        sieve = Sieve(ground.walk.bits, _unsettling(rules, ground))

    def simulate(batch: Batch) -> Runs:
        ledger = Ledger.blank(batch, ground.width)
        run = _run.for_work(batch.count * (1 + batch.sentences) * 20 * ground.width)
        run(ground.walk, rules, sieve, ground.stops, batch.key, batch.first, ledger)
        return ledger.runs(stops=ground.stops, listed=ground.listed)

    return simulate


def _unsettling(rules: Rules, ground: Ground) -> Array:
    bits, moves = ground.walk.bits, ground.scenario.space.moves
    if rules.leniency or rules.propose != _NEIGHBOUR:
        return bits[EVERYTHING] & ~bits
    mendable, counts = np.zeros_like(bits), np.diff(moves.offsets)
    for place in range(counts.max()):
        movers = np.flatnonzero(counts > place)
        mendable[movers] |= bits[moves.to[moves.offsets[movers] + place]]
    return mendable & ~bits


@kernel
def _run(walk: Walk, rules: Rules, sieve: Sieve, stops: bool, key: Any, first: int, ledger: Ledger) -> None:
    stream, recent = np.empty(4, np.uint64), new_memory(rules)
    room = np.empty((rules.hypotheses + 1, ledger.held.shape[2]), np.int32)
    held, trial, live = room[1:], room[0], np.full(len(walk.forms) // 64 + 1, ~np.uint64(0))
    for run in range(len(ledger.held)):
        open_stream(stream, key, first + run)
        draw_starts(walk, stream, held)
        heard, changed, over = 0, True, False
        for pause in range(len(ledger.pauses)):
            until = ledger.pauses[pause]
            while not over and (changed or heard < until):
                if not changed:
                    heard, changed = _listen(walk, rules, stream, held, trial, recent, live, heard, until)
                elif stops and first_judged(walk, held, True) >= 0:
                    ledger.stopped_at[run], over = heard, True
                else:
                    over, changed = len(sieve.licensed) > 0 and not _sift(sieve, held, live), False
            record(walk, held, False, ledger, run, pause)


@inlined
def _sift(sieve: Sieve, held: Array, live: Array) -> bool:
    """Mark the forms that reach a hypothesis and may change it. With none, the learner is trapped."""
    words, anything = sieve.licensed.shape[1], np.uint64(0)
    for word in range(words):
        live[word] = 0
    for hypothesis in range(len(held) - 1, -1, -1):
        licensed, unsettling = sieve.licensed[held[hypothesis, 0]], sieve.unsettling[held[hypothesis, 0]]
        for word in range(words):
            live[word] = unsettling[word] | live[word] & ~licensed[word]
    for word in range(words):
        anything |= live[word]
    return bool(anything)


@inlined
def _listen(
    walk: Walk,
    rules: Rules,
    stream: Array,
    held: Array,
    trial: Array,
    recent: Array,
    live: Array,
    heard: int,
    until: int,
) -> tuple[int, bool]:
    """Hear sentences until a hypothesis changes, or up to a count. Return the count, and whether one changed."""
    changed = False
    while heard < until and not changed:
        form = draw(walk.heard, 0, stream)
        if has_bit(live, form):
            for hypothesis in range(len(held)):
                if licenses(walk, held[hypothesis], form):
                    break
                outcome, kept = mend(walk, rules, stream, held[hypothesis], trial, form, recent, heard)
                changed |= kept
                if outcome == MENDED:
                    break
        remember(recent, heard, form)
        heard += 1
    return heard, changed


@inlined
def mend(
    walk: Walk, rules: Rules, stream: Array, grammar: Array, trial: Array, form: int, recent: Array, heard: int
) -> tuple[int, bool]:
    """Answer an error with a proposal, left in `trial`. Return how it fared, and whether `grammar` became it."""
    if rules.propose == _NEIGHBOUR:
        proposed = propose_move(walk, stream, grammar, trial)
    elif rules.propose == _ANY:
        proposed = propose_other(walk, stream, grammar, trial)
    else:
        proposed = propose_licenser(walk, stream, form, trial)
    if not proposed:
        return NO_PROPOSAL, False
    if heard < rules.until and thaws(walk, grammar, trial):
        return FROZEN, False
    outcome = FAILS_TOO
    if licenses(walk, trial, form):
        outcome = MENDED if last_failure(walk, rules, trial, recent, heard) < 0 else FAILS_EARLIER
    kept = outcome == MENDED or (rules.leniency > 0 and uniform(stream) < rules.leniency)
    if kept:
        copy_grammar(trial, grammar)
    return outcome, kept


@helper
def new_memory(rules: Rules) -> Array:
    """A ring of recent forms. Its length is a power of two, which spares a division at every sentence."""
    length = 1
    while length < rules.memory:
        length *= 2
    return np.empty(length, np.int64)


@inlined
def remember(recent: Array, heard: int, form: int) -> None:
    recent[np.uint64(heard & (len(recent) - 1))] = form


@inlined
def last_failure(walk: Walk, rules: Rules, grammar: Array, recent: Array, heard: int) -> int:
    """The latest remembered form that the grammar does not license, or -1."""
    for ago in range(1, 1 + min(heard, rules.memory)):
        form = recent[(heard - ago) & (len(recent) - 1)]
        if not licenses(walk, grammar, form):
            return form
    return -1
