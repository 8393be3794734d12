"""The TLA with any settings, one sentence at a time."""

from typing import Any, NamedTuple

import numpy as np

from triggerlab.algorithms.finite.ledger import Ledger
from triggerlab.algorithms.finite.stepping import Ground, draw_starts, first_judged, record
from triggerlab.core.learner import Batch, Runs, Simulator
from triggerlab.core.walk import Walk, copy_grammar, licenses, propose_licenser, propose_move, propose_other, thaws
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import open_stream, uniform
from triggerlab.support.urns import draw

PROPOSALS = ("neighbour", "any", "parsing")
_NEIGHBOUR, _ANY = PROPOSALS.index("neighbour"), PROPOSALS.index("any")

# What became of an error.
NO_PROPOSAL, FROZEN, MENDED, FAILS_TOO, FAILS_EARLIER = range(5)

# What can still happen to a hypothesis: it may change, it never will, or it licenses all that is heard.
MOBILE, STUCK, CONTENT = range(3)


class Rules(NamedTuple):
    propose: int  # a position in PROPOSALS
    leniency: float
    until: int
    memory: int
    hypotheses: int


def stepping_simulator(rules: Rules, ground: Ground, fates: Array) -> Simulator:
    """`fates` has an entry for each listed grammar, or none. It lets a trapped run skip to its end."""

    def simulate(batch: Batch) -> Runs:
        ledger = Ledger.blank(batch, ground.width)
        run = _run.for_work(batch.count * (1 + batch.sentences) * 20 * ground.width)
        run(ground.walk, rules, fates, ground.stops, batch.key, batch.first, ledger)
        return ledger.runs(stops=ground.stops, listed=ground.listed)

    return simulate


@kernel
def _run(walk: Walk, rules: Rules, fates: Array, stops: bool, key: Any, first: int, ledger: Ledger) -> None:
    stream, recent = np.empty(4, np.uint64), np.empty(rules.memory, np.int64)
    room = np.empty((rules.hypotheses + 1, ledger.held.shape[2]), np.int32)
    held, trial = room[1:], room[0]
    for run in range(len(ledger.held)):
        open_stream(stream, key, first + run)
        draw_starts(walk, stream, held)
        heard, changed, over = 0, True, False
        for pause in range(len(ledger.pauses)):
            while not over and (changed or heard < ledger.pauses[pause]):
                if not changed:
                    heard, changed = _listen(walk, rules, stream, held, trial, recent, heard, ledger.pauses[pause])
                elif stops and first_judged(walk, held, True) >= 0:
                    ledger.stopped_at[run], over = heard, True
                else:
                    over, changed = _trapped(fates, held), False
            record(walk, held, False, ledger, run, pause)


@inlined
def _listen(
    walk: Walk, rules: Rules, stream: Array, held: Array, trial: Array, recent: Array, heard: int, pause: int
) -> tuple[int, bool]:
    """Hear sentences until a hypothesis changes or the pause is reached. Return the count, and whether one changed."""
    changed = False
    while heard < pause and not changed:
        form = draw(walk.heard, 0, stream)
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
        outcome = MENDED if first_failure(walk, trial, recent, heard) < 0 else FAILS_EARLIER
    kept = outcome == MENDED or (rules.leniency > 0 and uniform(stream) < rules.leniency)
    if kept:
        copy_grammar(trial, grammar)
    return outcome, kept


@inlined
def remember(recent: Array, heard: int, form: int) -> None:
    if len(recent):
        recent[heard % len(recent)] = form


@inlined
def first_failure(walk: Walk, grammar: Array, recent: Array, heard: int) -> int:
    """A remembered form that the grammar does not license, or -1."""
    for slot in range(min(heard, len(recent))):
        if not licenses(walk, grammar, recent[slot]):
            return recent[slot]
    return -1


@inlined
def _trapped(fates: Array, held: Array) -> bool:
    for hypothesis in range(len(held)):
        fate = fates[held[hypothesis, 0]] if len(fates) else MOBILE
        if fate != STUCK:
            return fate == CONTENT
    return True
