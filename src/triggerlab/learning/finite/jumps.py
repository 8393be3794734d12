"""Simulating a chain from one change of state to the next.

A state that is left with chance p lasts a geometric number of steps, which one random number decides. So a
run costs as much as its changes, however many sentences it hears, and a trap ends it at once.
"""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.core.learner import Learner
from triggerlab.core.process import Process
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.record import Record, record_for, runs_in
from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.alias_tables import AliasTables, alias_table, alias_tables, draw
from triggerlab.support.arrays import Array, Mask, shares
from triggerlab.support.interrupts import check_flag
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import new_stream, open_stream, uniform

_NEVER = 2**62
_LEAST_CHANCE = 1e-300  # so that its reciprocal is finite


class _Jumps(NamedTuple):
    """The chain's states, followed by a second copy of them if there is an initial phase."""

    start: AliasTables
    start_states: Array
    moves: AliasTables
    to: Array
    wait_scale: Array  # 1 / log(the chance of staying), or 1 for a state that is never left
    grammar: Array
    success: Mask
    stop: Mask
    stops: bool  # whether `stop` counts
    size: int
    initial_steps: int
    sentences_a_step: int


def jump_simulator(learner: Learner, scenario: ListedScenario) -> Simulator | None:
    """None if the input changes with time, since the chain then does too."""
    return None if scenario.later else jumps_along(learner.process(scenario), scenario)


def jumps_along(process: Process, scenario: ListedScenario) -> Simulator:
    goal = process.states.succeeding(scenario.goal)
    stops = scenario.stops_at_success and process.chain.is_closed(goal)
    if process.initial_phase and process.initial_phase.judged:
        stops = stops and process.initial_phase.chain.is_closed(goal)
    jumps = _jumps_of(process, scenario, goal, stops)
    pace = float(process.chain.moves.chances.sum()) / jumps.size / process.sentences_a_step

    def simulate(batch: Batch) -> Runs:
        record = record_for(batch)
        changes = min(pace * batch.sentences, jumps.size if stops else math.inf)
        jump = _jump.for_work(batch.count * (len(record.checkpoints) + 2 * changes))
        jump(jumps, batch.key, batch.first, record)
        return runs_in(record, could_stop=stops)

    return simulate


def _jumps_of(process: Process, scenario: ListedScenario, goal: Mask, stops: bool) -> _Jumps:
    moves, initial, size = process.chain.moves.in_floats(), process.initial_phase, len(goal)
    grammar, success, stop = process.states.outcomes(scenario.goal), goal, goal
    start = process.states.beginning(shares(scenario.starts))
    start_states = np.flatnonzero(start)
    start_table = alias_table(start[start_states])
    if initial:
        moves = _side_by_side(moves, initial.chain.moves.in_floats())
        grammar, success = np.tile(grammar, 2), np.tile(goal, 2)
        stop = np.concatenate([goal, goal & initial.judged])
        start_states += size

    wait_scale = np.empty(moves.size)
    _find_wait_scales.for_work(len(moves.chances))(moves, wait_scale)
    return _Jumps(
        start=start_table,
        start_states=start_states,
        moves=alias_tables(moves.offsets, moves.chances),
        to=moves.destinations.astype(np.int32, copy=False),
        wait_scale=wait_scale,
        grammar=grammar.astype(np.int32, copy=False),
        success=success,
        stop=stop,
        stops=bool(stops),
        size=size,
        initial_steps=initial.steps if initial else 0,
        sentences_a_step=process.sentences_a_step,
    )


def _side_by_side(first: Transitions, second: Transitions) -> Transitions:
    return Transitions(
        offsets=np.concatenate([first.offsets, first.offsets[-1] + second.offsets[1:]]),
        destinations=np.concatenate([first.destinations, first.size + second.destinations]),
        chances=np.concatenate([first.chances, second.chances]),
    )


@kernel
def _find_wait_scales(moves: Transitions, wait_scale: Array) -> None:
    for state in range(len(wait_scale)):
        leaving = 0.0
        for entry in entries(moves.offsets, state):
            leaving += moves.chances[entry]
        wait_scale[state] = wait_scale_of(leaving)


@inlined
def wait_scale_of(leaving: float) -> float:
    """For a state that is left with this chance at each step."""
    if leaving == 0:
        return 1.0
    return 1 / math.log1p(-max(leaving, _LEAST_CHANCE)) if leaving < 1 else 0.0


@kernel
def _jump(jumps: _Jumps, key: np.uint64, first: int, record: Record) -> None:
    stream, steps = new_stream(), record.checkpoints // jumps.sentences_a_step
    for run in range(len(record.grammars)):
        open_stream(stream, key, first + run)
        _follow(jumps, stream, steps, record, run)


@inlined
def _follow(jumps: _Jumps, stream: Array, steps: Array, record: Record, run: int) -> None:
    state, now, checkpoint = jumps.start_states[draw(jumps.start, 0, stream)], 0, 0
    while True:
        check_flag(record.stop_flag)
        if jumps.stops and jumps.stop[state]:
            record.stopped_at[run] = now * jumps.sentences_a_step
            due, matures = _NEVER, False
        else:
            due = now + draw_wait(jumps.wait_scale[state], stream)
            matures = state >= jumps.size and due > jumps.initial_steps
        now = jumps.initial_steps if matures else due
        while steps[checkpoint] < now:
            record.grammars[run, checkpoint, 0] = jumps.grammar[state]
            record.success[run, checkpoint] = jumps.success[state]
            checkpoint += 1
            if checkpoint == len(steps):
                return
        state = state - jumps.size if matures else jumps.to[draw(jumps.moves, state, stream)]


@inlined
def draw_wait(wait_scale: float, stream: Array) -> int:
    """The steps up to and including the next change."""
    if wait_scale > 0:
        return _NEVER
    return 1 + int(min(math.log(1 - uniform(stream)) * wait_scale, float(_NEVER)))
