"""The variational learner's acceleration: several runs in lockstep, in the lanes of vector instructions.

This file gives runs to lanes. A lane needs attention of its own only at a checkpoint, when the input changes, or when a
weight leaves the bounds within which no parameter gets set or unset. The learner's rule then reviews it, as it would
any run.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from triggerlab.core.differences import coverage
from triggerlab.core.rule import DONE, Stop
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.core.situation import Situation
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.driver import Driver
from triggerlab.learning.needs import parameters_in
from triggerlab.learning.parameter_weights.child import Child
from triggerlab.learning.parameter_weights.grammars import NumberedGrammars
from triggerlab.learning.parameter_weights.rule import WeightRule
from triggerlab.learning.record import Record, record_for, runs_in
from triggerlab.learning.snapshots import states_in
from triggerlab.learning.variational import rule as variational
from triggerlab.learning.variational.binary_weights import new_binary_weights
from triggerlab.learning.variational.dice import MOST_ENTRIES, MOST_TABLED_PARAMETERS, dice_diagram, dice_table
from triggerlab.learning.variational.forms import (
    ILLEGAL,
    FormClasses,
    as_whole_chances,
    class_environments,
    classify_forms,
)
from triggerlab.learning.variational.lanes import LEAD, LEFT, MISSES, MOST_MISSES, STAGE, Lanes, LaneWeights, new_lanes
from triggerlab.learning.variational.valued_weights import LEAST_THRESHOLD, MOST_VALUES, new_valued_weights, walk_of
from triggerlab.support.arrays import Array, lowest_bit
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import new_stream, open_stream
from triggerlab.support.vectors import LANES

_LEAST_RATE = 1e-4  # a float32 would round a smaller step unevenly
_WORK_A_PARAMETER = 60
_LONGEST_STRETCH = 2**30  # a lane counts sentences in an int32


class RunStates(NamedTuple):
    """A row for each run of a batch: all that its lane does not hold."""

    heard: Array  # how many sentences it will have heard when its lane has none left
    checkpoint: Array  # the next one
    lead: Array  # of successes over failures, toward a batch
    tie_break: Array
    set_to: Array
    set_at: Array
    weights: Array  # runs x checkpoints. With room for one checkpoint only, each overwrites the one before


Layout: TypeAlias = tuple[FormClasses, Callable[[], LaneWeights]]


def lockstep_simulator(driver: Driver) -> Simulator:
    """The driver's own, if lanes will not serve."""
    situation, rule = driver.situation, cast(WeightRule, driver.rule)
    update = cast(variational.VariationalUpdate, rule.update)
    too_slow = ((update.rates > 0) & (update.rates < _LEAST_RATE)).any()
    too_fast = update.rates.max() > 0.5 - rule.threshold  # a weight could skip its bounds
    if too_slow or too_fast:
        return driver.simulate
    if in_listed_space(situation):
        layout = _listed_layout(situation, rule, update.rates)
    else:
        layout = _unlisted_layout(situation, rule, update.rates, driver.speech.forms)
    if layout is None:
        return driver.simulate
    forms, new_weights = layout
    return lambda batch: _simulate(driver, new_lanes(update, forms, new_weights()), batch)


def _listed_layout(situation: ListedScenario, rule: WeightRule, rates: Array) -> Layout | None:
    """A lane does not parse a form. It throws a die against its grammar's coverage of the form's class."""
    space, redraws = situation.space, rule.choices.redraws
    counts = [len(parameter.values) for parameter in space.parameters]
    forms, class_of = classify_forms(situation, rates)
    heard = class_environments(situation, class_of)
    if len(heard) * len(cast(NumberedGrammars, rule.grammars).grammar_of_path) > MOST_ENTRIES:
        return None
    chances = np.array(
        [np.append(as_whole_chances(coverage(space.by_form, each)), np.int32(ILLEGAL)) for each in heard]
    )

    if set(counts) == {2} and len(counts) <= MOST_TABLED_PARAMETERS and len(heard) * 2 ** len(counts) <= MOST_ENTRIES:
        return forms, partial(new_binary_weights, dice_table(space, chances, redraws=redraws), len(counts))
    if max(counts) > MOST_VALUES or 0 < rule.threshold < LEAST_THRESHOLD:
        return None
    return forms, partial(new_valued_weights, walk_of(space, chances, redraws=redraws))


def _unlisted_layout(situation: Situation, rule: WeightRule, rates: Array, heard: Array) -> Layout | None:
    parameters = parameters_in(situation)
    if any(len(parameter.values) != 2 for parameter in parameters):
        return None
    licensers = situation.licenser_diagram(heard)
    forms, class_of = classify_forms(situation, rates, licensers.roots)
    _, examples = np.unique(class_of, return_index=True)
    diagram = dice_diagram(licensers._replace(roots=licensers.roots[examples]), rule.choices)
    return None if diagram is None else (forms, partial(new_binary_weights, diagram, len(parameters)))


def _simulate(driver: Driver, lanes: Lanes, batch: Batch) -> Runs:
    child, record = driver.rule.new_state(), record_for(batch, driver.situation.width)
    kept = len(record.checkpoints) if batch.values else 1
    states = RunStates(
        heard=np.zeros(batch.count, np.int64),
        checkpoint=np.zeros(batch.count, np.int64),
        lead=np.zeros(batch.count, np.int64),
        tie_break=np.zeros(batch.count, np.uint64),
        set_to=np.zeros((batch.count, len(child.weights)), np.int64),
        set_at=np.zeros((batch.count, len(child.weights)), np.int64),
        weights=np.zeros((batch.count, kept, *child.weights.shape)),
    )
    steps = float(batch.sentences + len(record.checkpoints) * LANES) * -(-batch.count // LANES)
    run_lanes = _run_lanes.for_work(steps * _WORK_A_PARAMETER * len(child.weights))
    run_lanes(cast(WeightRule, driver.rule), child, lanes, driver.speech.ends, states, record, batch.key, batch.first)
    for run in np.flatnonzero(states.checkpoint < len(record.checkpoints)).tolist():
        _finish_by_rule(driver, states, record, batch, run)

    learner, situation = driver.learner, driver.situation
    details = learner.details(situation, child._replace(weights=states.weights[:, -1], set_at=states.set_at))
    values = learner.values(situation, child._replace(weights=states.weights[:, :-1])) if batch.values else {}
    runs = runs_in(record, could_stop=driver.stop != Stop.NEVER, listed=in_listed_space(situation))
    return replace(runs, details=details, values_at=values)


def _finish_by_rule(driver: Driver, states: RunStates, record: Record, batch: Batch, row: int) -> None:
    """For a run that has met too few legal settings in its lane."""
    run = driver.begin(batch.key, batch.first + row)
    child, first = run.state, states.checkpoint[row]
    run.heard[0] = states.heard[row]
    child.weights[:] = states.weights[row, -1]
    child.memory[variational.LEAD] = states.lead[row]
    child.set_at[:] = states.set_at[row]
    child.progress.set_to[:] = states.set_to[row]
    cast(WeightRule, driver.rule).review(child, int(run.heard[0]))

    rest, snapshots = driver.go_on(run, record.checkpoints[first:], ["weights"])
    record.grammars[row, first:] = rest.grammars[0]
    record.success[row, first:] = rest.success[0]
    record.stopped_at[row] = rest.stopped_at[0]
    states.set_at[row] = child.set_at
    weights = states_in(snapshots, child, np.s_[0, :]).weights
    if batch.values:
        states.weights[row, first:] = weights
    states.weights[row, -1] = child.weights


@kernel
def _run_lanes(
    rule: WeightRule,
    child: Child,
    lanes: Lanes,
    stage_ends: Array,
    states: RunStates,
    record: Record,
    key: np.uint64,
    first: int,
) -> None:
    """`child` stands for each run in turn, as it gets attention. Sets of lanes are bitmasks."""
    run_in, stream = np.zeros(LANES, np.int64), new_stream()
    every_lane = (1 << LANES) - 1
    busy, started = 0, 0
    while busy or started < len(states.heard):
        is_new = started < len(states.heard) and busy != every_lane
        if is_new:
            lane = lowest_bit(np.uint64(busy ^ every_lane))
            open_stream(stream, key, first + started)
            rule.reset(child, stream)
            lanes.clear_lane(lane, stream)
            run_in[lane] = started
            started += 1
            busy |= 1 << lane
            due = to_review = 1 << lane
        else:
            due, to_review = lanes.step_until_due(busy)

        while due:
            lane = lowest_bit(np.uint64(due))
            due ^= 1 << lane
            run = run_in[lane]
            if not is_new:
                lanes.weights.read_lane(lane, child)
                _restore_state(states, run, child)
            if not _attend(rule, child, lanes, stage_ends, lane, states, record, run, to_review >> lane & 1):
                busy ^= 1 << lane


@inlined
def _attend(
    rule: WeightRule,
    child: Child,
    lanes: Lanes,
    stage_ends: Array,
    lane: int,
    states: RunStates,
    record: Record,
    run: int,
    needs_review: int,
) -> bool:
    """Bring a run up to date, and say whether it goes on in its lane."""
    heard = states.heard[run] - lanes.counts[LEFT, lane]
    stops = False
    if needs_review:  # never at a mere checkpoint, so that checkpoints do not change a run
        stops = rule.review(child, heard) == DONE
        lanes.weights.write_lane(lane, child, lanes.update.penalty)
    if stops:
        record.stopped_at[run] = heard
    _save_state(states, run, child)

    checkpoint = states.checkpoint[run]
    while checkpoint < len(record.checkpoints) and (stops or heard == record.checkpoints[checkpoint]):
        record.success[run, checkpoint] = rule.judge(child, record.grammars[run, checkpoint])
        _copy_weights(child, states.weights[run, min(checkpoint, states.weights.shape[1] - 1)])
        checkpoint += 1
    states.checkpoint[run] = checkpoint
    if checkpoint == len(record.checkpoints):
        return False
    if lanes.counts[MISSES, lane] >= MOST_MISSES:
        states.heard[run], states.lead[run] = heard, lanes.counts[LEAD, lane]
        _copy_weights(child, states.weights[run, -1])
        return False
    while stage_ends[lanes.counts[STAGE, lane]] <= heard:
        lanes.counts[STAGE, lane] += 1
    stage_end = stage_ends[lanes.counts[STAGE, lane]]
    states.heard[run] = min(record.checkpoints[checkpoint], stage_end, heard + _LONGEST_STRETCH)
    lanes.counts[LEFT, lane] = states.heard[run] - heard
    return True


@inlined
def _save_state(states: RunStates, run: int, child: Child) -> None:
    states.tie_break[run] = child.tie_break[0]
    for parameter in range(len(child.set_at)):
        states.set_at[run, parameter] = child.set_at[parameter]
        states.set_to[run, parameter] = child.progress.set_to[parameter]


@inlined
def _restore_state(states: RunStates, run: int, child: Child) -> None:
    child.tie_break[0] = states.tie_break[run]
    for parameter in range(len(child.set_at)):
        child.set_at[parameter] = states.set_at[run, parameter]
        child.progress.set_to[parameter] = states.set_to[run, parameter]


@inlined
def _copy_weights(child: Child, out: Array) -> None:
    for parameter in range(out.shape[0]):
        for value in range(out.shape[1]):
            out[parameter, value] = child.weights[parameter, value]
