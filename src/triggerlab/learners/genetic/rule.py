"""The genetic learner, one iteration at a time."""

from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.compiled import Walk, copy_grammar, cross, licenses, propose_move, same_grammar
from triggerlab.core.learner import Batch, Runs, Simulator
from triggerlab.learners.finite.ledger import NOT_STOPPED, Ledger
from triggerlab.learners.finite.stepping import Ground, draw_starts, first_judged, record
from triggerlab.support.alias_tables import draw, position_of
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import helper, inlined, kernel
from triggerlab.support.streams import below, open_stream, uniform


class Rules(NamedTuple):
    population: int
    sample: int
    mutation: float
    crossover: float
    genes: int  # how many places a grammar's string has


class Nursery(NamedTuple):
    """Room for one iteration, which also tells a trace what happened in it."""

    totals: Array  # of the scores, running
    chosen: Array  # which hypothesis each parent is
    parents: Array  # after mutation
    cuts: Array  # for each pair, where it crossed over, or 0
    spare: Array


def stepping_simulator(rules: Rules, ground: Ground) -> Simulator:
    def simulate(batch: Batch) -> Runs:
        ledger = Ledger.blank(batch, ground.width)
        run = _run.for_work(batch.count * (1 + batch.sentences) * 20 * ground.width)
        run(ground.walk, rules, ground.stops, batch.key, batch.first, ledger)
        return ledger.runs(stops=ground.stops, listed=ground.listed)

    return simulate


@helper
def new_nursery(rules: Rules, width: int) -> Nursery:
    size = rules.population
    counts = np.zeros((3, size), np.int64)
    return Nursery(counts[0], counts[1], np.empty((size, width), np.int32), counts[2], np.empty(rules.genes, np.int32))


@kernel
def _run(walk: Walk, rules: Rules, stops: bool, key: Any, first: int, ledger: Ledger) -> None:
    width, step = ledger.held.shape[2], rules.population * rules.sample
    stream, held = np.empty(4, np.uint64), np.empty((rules.population, width), np.int32)
    nursery = new_nursery(rules, width)
    for run in range(len(ledger.held)):
        open_stream(stream, key, first + run)
        draw_starts(walk, stream, held)
        heard = 0
        for pause in range(len(ledger.pauses)):
            while ledger.stopped_at[run] == NOT_STOPPED and heard + step <= ledger.pauses[pause]:
                _score(walk, rules, stream, held, nursery.totals)
                breed(walk, rules, stream, held, nursery)
                heard += step
                if stops and first_judged(walk, held, False) < 0:
                    ledger.stopped_at[run] = heard
            record(walk, held, True, ledger, run, pause)


@inlined
def _score(walk: Walk, rules: Rules, stream: Array, held: Array, totals: Array) -> None:
    total = 0
    for hypothesis in range(len(held)):
        for _ in range(rules.sample):
            total += licenses(walk, held[hypothesis], draw(walk.heard, 0, stream))
        totals[hypothesis] = total


@inlined
def breed(walk: Walk, rules: Rules, stream: Array, held: Array, nursery: Nursery) -> None:
    """Replace a population, whose scores are in the nursery, by its children."""
    parents = nursery.parents
    for slot in range(len(held)):
        chosen = nursery.chosen[slot] = _select(stream, nursery.totals)
        if not (uniform(stream) < rules.mutation and propose_move(walk, stream, held[chosen], parents[slot])):
            copy_grammar(held[chosen], parents[slot])
    for slot in range(len(held)):
        pair, partner = slot // 2, min(slot ^ 1, len(held) - 1)
        if slot % 2 == 0:
            crosses = partner != slot and rules.genes > 1 and uniform(stream) < rules.crossover
            nursery.cuts[pair] = 1 + below(stream, rules.genes - 1) if crosses else 0
        if nursery.cuts[pair] and not same_grammar(parents[slot], parents[partner]):
            cross(walk, stream, parents[slot], parents[partner], nursery.cuts[pair], nursery.spare, held[slot])
        else:
            copy_grammar(parents[slot], held[slot])


@inlined
def _select(stream: Array, totals: Array) -> int:
    """A hypothesis in proportion to its score; any, if all are 0."""
    if totals[len(totals) - 1] == 0:
        return below(stream, len(totals))
    return position_of(totals, uniform(stream))
