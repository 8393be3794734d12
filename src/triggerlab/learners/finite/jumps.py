"""Simulating a chain from one change of state to the next.

A state that is left with chance p lasts a geometric number of steps, which one random number decides. So a
run costs as much as its changes, however many sentences it hears, and a trap ends it at once.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.learner import Batch, Runs, Simulator
from triggerlab.core.process import Process
from triggerlab.learners.finite.ledger import Ledger
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.alias_tables import AliasTables, alias_table, alias_tables, draw
from triggerlab.support.arrays import Array, Mask, offsets_of, shares
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import open_stream, uniform

_NEVER = 2**62


class _Table(NamedTuple):
    """The chain's states, followed by a young copy of them if there is a youth."""

    start: AliasTables
    start_states: Array
    moves: AliasTables
    to: Array
    patience: Array  # 1 / log(the chance of staying), or 1 for a state that is never left
    grammar: Array
    success: Mask
    stop: Mask
    size: int
    youth: int
    sentences_a_step: int


def jump_simulator(process: Process, scenario: ListedScenario) -> Simulator:
    goal = process.states.succeeding(scenario.goal)
    stops = scenario.stops_at_success and process.chain.is_closed(goal)
    if process.initial_phase and process.initial_phase.judged:
        stops = stops and process.initial_phase.chain.is_closed(goal)
    table = _table_of(process, scenario, goal, stops)
    pace = float(process.chain.moves.leaving().mean()) / process.sentences_a_step

    def simulate(batch: Batch) -> Runs:
        ledger = Ledger.blank(batch)
        changes = min(pace * batch.sentences, table.size if stops else math.inf)
        _jump.for_work(batch.count * (len(ledger.pauses) + 30 * (1 + changes)))(table, batch.key, batch.first, ledger)
        return ledger.runs(stops=stops)

    return simulate


def _table_of(process: Process, scenario: ListedScenario, goal: Mask, stops: bool) -> _Table:
    youth, size = process.initial_phase, len(goal)
    phases = [process.chain.moves, *([youth.chain.moves] if youth else [])]
    start = process.states.beginning(shares(scenario.starts))
    leaving = np.concatenate([moves.leaving() for moves in phases]).astype(float)
    with np.errstate(divide="ignore"):
        patience = np.where(leaving > 0, 1 / np.log1p(-leaving.clip(1e-300, 1)), 1.0)
    return _Table(
        start=alias_table(start[start > 0]),
        start_states=np.flatnonzero(start) + size * (len(phases) - 1),
        moves=alias_tables(
            offsets_of(np.concatenate([np.diff(moves.offsets) for moves in phases])),
            np.concatenate([moves.chances for moves in phases]),
        ),
        to=np.concatenate([moves.destinations + size * age for age, moves in enumerate(phases)]).astype(np.int32),
        patience=patience,
        grammar=np.tile(process.states.outcomes(scenario.goal), len(phases)).astype(np.int32),
        success=np.tile(goal, len(phases)),
        stop=np.concatenate([goal, *([goal & youth.judged] if youth else [])]) & stops,
        size=size,
        youth=youth.steps if youth else 0,
        sentences_a_step=process.sentences_a_step,
    )


@kernel
def _jump(table: _Table, key: Any, first: int, ledger: Ledger) -> None:
    stream, steps = np.empty(4, np.uint64), ledger.pauses // table.sentences_a_step
    for run in range(len(ledger.held)):
        open_stream(stream, key, first + run)
        _follow(table, stream, steps, ledger, run)


@inlined
def _follow(table: _Table, stream: Array, steps: Array, ledger: Ledger, run: int) -> None:
    state, now, pause = table.start_states[draw(table.start, 0, stream)], 0, 0
    while True:
        if table.stop[state]:
            ledger.stopped_at[run] = now * table.sentences_a_step
            due, matures = _NEVER, False
        else:
            due = now + _wait(table.patience[state], stream)
            matures = state >= table.size and due > table.youth
        now = table.youth if matures else due
        while steps[pause] < now:
            ledger.held[run, pause, 0], ledger.success[run, pause] = table.grammar[state], table.success[state]
            pause += 1
            if pause == len(steps):
                return
        state = state - table.size if matures else table.to[draw(table.moves, state, stream)]


@inlined
def _wait(patience: float, stream: Array) -> int:
    """The steps up to and including the next change."""
    if patience > 0:
        return _NEVER
    return 1 + int(min(math.log(1 - uniform(stream)) * patience, float(_NEVER)))
