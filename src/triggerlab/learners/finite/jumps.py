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
from triggerlab.learners.record import Record, record_for, runs_in
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.alias_tables import AliasTables, alias_table, alias_tables, draw
from triggerlab.support.arrays import Array, Mask, offsets_of, shares
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import new_stream, open_stream, uniform

_NEVER = 2**62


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
    pace = float(process.chain.moves.leaving().mean()) / process.sentences_a_step

    def simulate(batch: Batch) -> Runs:
        record = record_for(batch)
        changes = min(pace * batch.sentences, jumps.size if stops else math.inf)
        _jump.for_work(batch.count * (len(record.checkpoints) + 30 * (1 + changes)))(
            jumps, batch.key, batch.first, record
        )
        return runs_in(record, could_stop=stops)

    return simulate


def _jumps_of(process: Process, scenario: ListedScenario, goal: Mask, stops: bool) -> _Jumps:
    initial, size = process.initial_phase, len(goal)
    phases = [process.chain.moves, *([initial.chain.moves] if initial else [])]
    start = process.states.beginning(shares(scenario.starts))
    leaving = np.concatenate([moves.leaving() for moves in phases]).astype(float)
    with np.errstate(divide="ignore"):
        wait_scale = np.where(leaving > 0, 1 / np.log1p(-leaving.clip(1e-300, 1)), 1.0)
    return _Jumps(
        start=alias_table(start[start > 0]),
        start_states=np.flatnonzero(start) + size * (len(phases) - 1),
        moves=alias_tables(
            offsets_of(np.concatenate([np.diff(moves.offsets) for moves in phases])),
            np.concatenate([moves.chances for moves in phases]),
        ),
        to=np.concatenate([moves.destinations + size * age for age, moves in enumerate(phases)]).astype(np.int32),
        wait_scale=wait_scale,
        grammar=np.tile(process.states.outcomes(scenario.goal), len(phases)).astype(np.int32),
        success=np.tile(goal, len(phases)),
        stop=np.concatenate([goal, *([goal & initial.judged] if initial else [])]) & stops,
        size=size,
        initial_steps=initial.steps if initial else 0,
        sentences_a_step=process.sentences_a_step,
    )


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
        if jumps.stop[state]:
            record.stopped_at[run] = now * jumps.sentences_a_step
            due, matures = _NEVER, False
        else:
            due = now + _wait(jumps.wait_scale[state], stream)
            matures = state >= jumps.size and due > jumps.initial_steps
        now = jumps.initial_steps if matures else due
        while steps[checkpoint] < now:
            record.grammars[run, checkpoint, 0], record.success[run, checkpoint] = (
                jumps.grammar[state],
                jumps.success[state],
            )
            checkpoint += 1
            if checkpoint == len(steps):
                return
        state = state - jumps.size if matures else jumps.to[draw(jumps.moves, state, stream)]


@inlined
def _wait(wait_scale: float, stream: Array) -> int:
    """The steps up to and including the next change."""
    if wait_scale > 0:
        return _NEVER
    return 1 + int(min(math.log(1 - uniform(stream)) * wait_scale, float(_NEVER)))
