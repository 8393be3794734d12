"""The variational learner's acceleration: several runs in lockstep, in the lanes of vector instructions.

This file gives runs to lanes. A lane needs attention of its own only at a checkpoint, or when a weight leaves the
bounds within which no parameter gets set or unset. The learner's rule then reviews it, as it would any run.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from triggerlab.core.guards import coverage
from triggerlab.core.learner import Learner
from triggerlab.core.rule import DONE, Stop
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.core.situation import Situation
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.driver import Driver, driver_for
from triggerlab.learning.needs import parameters_in
from triggerlab.learning.record import Record, record_for, runs_in
from triggerlab.learning.snapshots import states_in
from triggerlab.learning.variational import binary_lanes, valued_lanes, wide_lanes
from triggerlab.learning.variational.lanes import (
    COUNT,
    LEFT,
    MISSES,
    MOST_MISSES,
    Counters,
    Lanes,
    Rewards,
    new_counters,
)
from triggerlab.learning.variational.minor_weights import new_minor_weights
from triggerlab.learning.variational.single_lane import single_lane
from triggerlab.learning.weights.child import Child
from triggerlab.learning.weights.rule import WeightRule
from triggerlab.support.arrays import Array, lowest_bit
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import new_stream, open_stream
from triggerlab.support.vectors import LANES

_LEAST_RATE = 1e-4  # a float32 would round a smaller step unevenly
_MOST_RUNS_SINGLY = 2
_WORK_A_PARAMETER = 60
_LONGEST_STRETCH = 2**30  # a lane counts sentences in an int32


class Standing(NamedTuple):
    """Where each run of a batch stands, apart from the weights in its lane."""

    heard: Array  # how many sentences it will have heard when its lane has none left
    checkpoint: Array  # the next one
    lead: Array  # of successes over failures, toward a batch
    tie_break: Array
    set_to: Array
    set_at: Array
    weights: Array  # runs x checkpoints. With room for one checkpoint only, each overwrites the one before


def lockstep_simulator(learner: Learner, rewards: Rewards, situation: Situation, sentences: int) -> Simulator | None:
    if rewards.rate < _LEAST_RATE:
        return None
    driver = driver_for(learner, situation, sentences)
    rule = cast(WeightRule, driver.rule)
    if rewards.rate > 0.5 - rule.threshold:  # a weight could skip its bounds
        return None
    if in_listed_space(situation):
        lanes_for = _listed_layout(situation, rule, rewards)
    else:
        lanes_for = _wide_layout(situation, rule, rewards)
    return partial(_simulate, driver, lanes_for) if lanes_for else None


def _listed_layout(situation: ListedScenario, rule: WeightRule, rewards: Rewards) -> Callable[[int], Lanes] | None:
    """What makes the lanes for a number of runs, if any kind will serve."""
    space, redraws = situation.space, rule.choices.redraws
    counts = [len(parameter.values) for parameter in space.parameters]
    covered = coverage(space.by_form, situation.environment)

    if set(counts) == {2} and len(counts) <= binary_lanes.MOST_PARAMETERS:
        table = binary_lanes.dice_table(space, covered, redraws=redraws)

        def lanes_for(runs: int) -> Lanes:
            lanes = binary_lanes.BinaryLanes(new_minor_weights(len(counts)), table, rewards)
            return single_lane(lanes) if runs <= _MOST_RUNS_SINGLY and len(counts) <= LANES else lanes

        return lanes_for
    too_fine = 0 < rule.threshold < valued_lanes.LEAST_THRESHOLD
    if max(counts) <= valued_lanes.MOST_VALUES and not too_fine:
        walk = valued_lanes.walk_of(space, covered, redraws=redraws)
        return lambda _: valued_lanes.valued_lanes(walk, rewards)
    return None


def _wide_layout(situation: Situation, rule: WeightRule, rewards: Rewards) -> Callable[[int], Lanes] | None:
    parameters, heard = parameters_in(situation), situation.environment
    if any(len(parameter.values) != 2 for parameter in parameters):
        return None
    licensers = situation.licenser_diagram(heard.forms)
    diagram = wide_lanes.dice_diagram(licensers, heard.chances, rule.choices)
    return None if diagram is None else lambda _: wide_lanes.wide_lanes(diagram, rewards, len(parameters))


def _simulate(driver: Driver, lanes_for: Callable[[int], Lanes], batch: Batch) -> Runs:
    child, record = driver.rule.new_state(), record_for(batch, driver.situation.width)
    kept = len(record.checkpoints) if batch.values else 1
    standing = Standing(
        heard=np.zeros(batch.count, np.int64),
        checkpoint=np.zeros(batch.count, np.int64),
        lead=np.zeros(batch.count, np.int64),
        tie_break=np.zeros(batch.count, np.uint64),
        set_to=np.zeros((batch.count, len(child.weights)), np.int64),
        set_at=np.zeros((batch.count, len(child.weights)), np.int64),
        weights=np.zeros((batch.count, kept, *child.weights.shape)),
    )
    lanes = lanes_for(batch.count)
    steps = float(batch.sentences + len(record.checkpoints) * lanes.capacity) * -(-batch.count // lanes.capacity)
    run_lanes = _run_lanes.for_work(steps * _WORK_A_PARAMETER * len(child.weights))
    run_lanes(cast(WeightRule, driver.rule), child, lanes, new_counters(), standing, record, batch.key, batch.first)
    for run in np.flatnonzero(standing.checkpoint < len(record.checkpoints)).tolist():
        _finish_by_rule(driver, standing, record, batch, run)

    learner, situation = driver.learner, driver.situation
    details = learner.details(situation, child._replace(weights=standing.weights[:, -1], set_at=standing.set_at))
    values = learner.values(situation, child._replace(weights=standing.weights[:, :-1])) if batch.values else {}
    runs = runs_in(record, could_stop=driver.stop != Stop.NEVER, listed=in_listed_space(situation))
    return replace(runs, details=details, values_at=values)


def _finish_by_rule(driver: Driver, standing: Standing, record: Record, batch: Batch, row: int) -> None:
    """For a run that has met too few legal settings in its lane."""
    run = driver.begin(batch.key, batch.first + row)
    child, first = run.state, standing.checkpoint[row]
    run.heard[0] = standing.heard[row]
    child.weights[:] = standing.weights[row, -1]
    child.memory[0] = standing.lead[row]
    child.set_at[:] = standing.set_at[row]
    child.progress.set_to[:] = standing.set_to[row]
    cast(WeightRule, driver.rule).review(child, int(run.heard[0]))

    rest, snapshots = driver.go_on(run, record.checkpoints[first:], ["weights"])
    record.grammars[row, first:] = rest.grammars[0]
    record.success[row, first:] = rest.success[0]
    record.stopped_at[row] = rest.stopped_at[0]
    standing.set_at[row] = child.set_at
    weights = states_in(snapshots, child, np.s_[0, :]).weights
    if batch.values:
        standing.weights[row, first:] = weights
    standing.weights[row, -1] = child.weights


@kernel
def _run_lanes(
    rule: WeightRule,
    child: Child,
    lanes: Lanes,
    counters: Counters,
    standing: Standing,
    record: Record,
    key: np.uint64,
    first: int,
) -> None:
    """`child` stands for each run in turn, as it gets attention. Sets of lanes are bitmasks."""
    run_in, stream = np.zeros(LANES, np.int64), new_stream()
    every_lane = (1 << lanes.capacity) - 1
    busy, started = 0, 0
    while busy or started < len(standing.heard):
        is_new = started < len(standing.heard) and busy != every_lane
        if is_new:
            lane = lowest_bit(np.uint64(busy ^ every_lane))
            open_stream(stream, key, first + started)
            rule.reset(child, stream)
            _clear_lane(counters, lane, stream)
            run_in[lane] = started
            started += 1
            busy |= 1 << lane
            due = to_review = 1 << lane
        else:
            due, to_review = lanes.step_until_due(counters, busy)

        while due:
            lane = lowest_bit(np.uint64(due))
            due ^= 1 << lane
            run = run_in[lane]
            if not is_new:
                lanes.read_lane(lane, child)
                _recall(standing, run, child)
            if not _attend(rule, child, lanes, counters, lane, standing, record, run, to_review >> lane & 1):
                busy ^= 1 << lane


@inlined
def _attend(
    rule: WeightRule,
    child: Child,
    lanes: Lanes,
    counters: Counters,
    lane: int,
    standing: Standing,
    record: Record,
    run: int,
    needs_review: int,
) -> bool:
    """Bring a run up to date, and say whether it goes on in its lane."""
    heard = standing.heard[run] - counters.counts[LEFT, lane]
    stops = False
    if needs_review:  # never at a mere checkpoint, so that checkpoints do not change a run
        stops = rule.review(child, heard) == DONE
        lanes.write_lane(lane, child, heard)
    if stops:
        record.stopped_at[run] = heard
    _remember(standing, run, child)

    checkpoint = standing.checkpoint[run]
    while checkpoint < len(record.checkpoints) and (stops or heard == record.checkpoints[checkpoint]):
        record.success[run, checkpoint] = rule.judge(child, record.grammars[run, checkpoint])
        _copy_weights(child, standing.weights[run, min(checkpoint, standing.weights.shape[1] - 1)])
        checkpoint += 1
    standing.checkpoint[run] = checkpoint
    if checkpoint == len(record.checkpoints):
        return False
    if counters.counts[MISSES, lane] >= MOST_MISSES:
        standing.heard[run], standing.lead[run] = heard, counters.counts[COUNT, lane]
        _copy_weights(child, standing.weights[run, -1])
        return False
    standing.heard[run] = min(record.checkpoints[checkpoint], heard + _LONGEST_STRETCH)
    counters.counts[LEFT, lane] = standing.heard[run] - heard
    return True


@inlined
def _clear_lane(counters: Counters, lane: int, stream: Array) -> None:
    for row in range(len(counters.counts)):
        counters.counts[row, lane] = 0
    for word in range(4):
        counters.generators[word, lane] = stream[word] >> np.uint64(32)


@inlined
def _remember(standing: Standing, run: int, child: Child) -> None:
    standing.tie_break[run] = child.tie_break[0]
    for parameter in range(len(child.set_at)):
        standing.set_at[run, parameter] = child.set_at[parameter]
        standing.set_to[run, parameter] = child.progress.set_to[parameter]


@inlined
def _recall(standing: Standing, run: int, child: Child) -> None:
    child.tie_break[0] = standing.tie_break[run]
    for parameter in range(len(child.set_at)):
        child.set_at[parameter] = standing.set_at[run, parameter]
        child.progress.set_to[parameter] = standing.set_to[run, parameter]


@inlined
def _copy_weights(child: Child, out: Array) -> None:
    for parameter in range(out.shape[0]):
        for value in range(out.shape[1]):
            out[parameter, value] = child.weights[parameter, value]
