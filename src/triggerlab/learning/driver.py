"""The one driver: it gives any learner's rule its sentences, stops it, and notes how it stands at checkpoints."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triggerlab.core.learner import Learner, State
from triggerlab.core.rule import DONE, SAME, STUCK, Rule, Stop
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech, drawn_speech
from triggerlab.grammars.capabilities import is_listed
from triggerlab.learning.needs import check_needs
from triggerlab.learning.plain_speech import PlainSpeech
from triggerlab.learning.record import Record, blank_record, record_for, runs_in
from triggerlab.learning.snapshots import Snapshots, blank_snapshots, states_in
from triggerlab.support.arrays import Array
from triggerlab.support.interrupts import check_flag
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import new_stream, open_stream

_AT_SUCCESS, _WHEN_DONE = int(Stop.AT_SUCCESS), int(Stop.WHEN_DONE)
_STOPPED, _TRAPPED = -1, -2  # the two ways in which a run is over
_NO_FORM = -1
_SENTENCES_UNCHECKED = 256  # between two looks at whether the runs are abandoned
_STEPS_A_SENTENCE = 20  # for each number in a grammar


class Run(NamedTuple):
    """A learner part of the way through its sentences. The driver can go on from here."""

    state: State
    stream: Array
    heard: Array  # one number: how many sentences so far
    status: Array  # one number: what its rule last said, or that the run is over


class Driver:
    """One learner's rule in one situation. It may be used from several threads."""

    def __init__(self, learner: Learner, situation: Situation, speech: Speech, rule: Rule[State], stop: Stop) -> None:
        self.learner = learner
        self.situation = situation
        self.speech = speech
        self.rule = rule
        self.stop = stop

    def simulate(self, batch: Batch) -> Runs:
        run = self._blank_run()
        record = record_for(batch, self.situation.width)
        kept = len(record.checkpoints) if batch.values else 1
        snapshots = blank_snapshots(run.state, self.learner.reported, batch.count, kept)
        self._drive(run, record, snapshots, batch.key, batch.first, fresh=True)

        runs = runs_in(record, could_stop=self.stop != Stop.NEVER, listed=is_listed(self.situation.space))
        details = self.learner.details(self.situation, states_in(snapshots, run.state, np.s_[:, -1]))
        if not batch.values:
            return replace(runs, details=details)
        values = self.learner.values(self.situation, states_in(snapshots, run.state, np.s_[:, :-1]))
        return replace(runs, details=details, values_at=values)

    def begin(self, key: np.uint64, number: int) -> Run:
        """One run of a stream, before its first sentence."""
        run = self._blank_run()
        record = blank_record(1, np.zeros(1), self.situation.width)
        self._drive(run, record, blank_snapshots(run.state, (), 1, 1), key, number, fresh=True)
        return run

    def go_on(self, run: Run, checkpoints: Array, wanted: Collection[str] = ()) -> tuple[Record, Snapshots]:
        """Take a run to the last of some checkpoints, copying the `wanted` fields of its state at each."""
        record = blank_record(1, checkpoints, self.situation.width)
        snapshots = blank_snapshots(run.state, wanted, 1, len(checkpoints))
        self._drive(run, record, snapshots, np.uint64(0), 0, fresh=False)
        return record, snapshots

    def compiles(self) -> bool:
        """Compile its kernel now. If that fails, a notice says why."""
        run, record = self._blank_run(), blank_record(1, np.zeros(1))
        snapshots = blank_snapshots(run.state, (), 1, 1)
        return bool(_drive.compiled_call(self.rule, self.speech, 0, run, record, snapshots, np.uint64(0), 0, True))

    def _blank_run(self) -> Run:
        return Run(self.rule.new_state(), new_stream(), np.zeros(1, np.int64), np.zeros(1, np.int64))

    def _drive(self, run: Run, record: Record, snapshots: Snapshots, key: np.uint64, first: int, fresh: bool) -> None:
        sentences = len(record.stopped_at) * float(1 + record.checkpoints[-1] - run.heard[0])
        steps = sentences * _STEPS_A_SENTENCE * self.situation.width * self.learner.sentence_cost
        of_kind = _drive.for_kind(type(self.learner), type(self.situation))
        drive = of_kind.for_work(steps) if self.learner.compiled else _drive.plain
        # A rule that might be compiled hears the same forms whether it is or not.
        speech = self.speech if isinstance(self.rule, tuple) else PlainSpeech(self.speech)
        drive(self.rule, speech, int(self.stop), run, record, snapshots, key, first, fresh)


def driver_for(learner: Learner, situation: Situation, sentences: int) -> Driver:
    speech = drawn_speech(situation.schedule, sentences)
    rule = learner.rule(situation, speech)
    return Driver(learner, situation, speech, rule, learner.stop_rule(situation, rule))


def simulator_for(learner: Learner, situation: Situation, sentences: int) -> Simulator:
    """The quickest way to simulate runs of this many sentences."""
    check_needs(learner, situation.space)
    return learner.accelerated(situation, sentences) or driver_for(learner, situation, sentences).simulate


@kernel
def _drive(
    rule: Rule[State],
    speech: Speech | PlainSpeech,
    stop: int,
    run: Run,
    record: Record,
    snapshots: Snapshots,
    key: np.uint64,
    first: int,
    fresh: bool,
) -> None:
    for row in range(len(record.stopped_at)):
        if fresh:
            open_stream(run.stream, key, first + row)
            run.heard[0] = 0
            run.status[0] = rule.begin(run.state, run.stream)
        for checkpoint in range(len(record.checkpoints)):
            grammar = record.grammars[row, checkpoint]
            form = _listen(rule, speech, stop, run, record.checkpoints[checkpoint], grammar, record.stop_flag)
            record.success[row, checkpoint] = rule.judge(run.state, grammar)
            snapshots.take(row, checkpoint, form)
        if run.status[0] == _STOPPED:
            record.stopped_at[row] = run.heard[0]


@inlined
def _listen(
    rule: Rule[State], speech: Speech | PlainSpeech, stop: int, run: Run, until: int, grammar: Array, stop_flag: Array
) -> int:
    """Hear sentences up to a count, unless the run ends sooner. Give the last form heard."""
    heard, status = int(run.heard[0]), run.status[0]
    stage, form = 0, _NO_FORM
    while True:
        status = _run_status(rule, run.state, stop, status, grammar)
        if status != SAME or heard >= until:
            break
        while speech.ends[stage] <= heard:
            stage += 1
        check_flag(stop_flag)
        end = int(min(until, speech.ends[stage], heard + _SENTENCES_UNCHECKED))
        while status == SAME and heard < end:
            form = speech.next_form(stage, heard, run.stream)
            status = rule.hear(run.state, form, heard, run.stream)
            heard += 1
    run.heard[0], run.status[0] = heard, status
    return form


@inlined
def _run_status(rule: Rule[State], state: State, stop: int, status: int, grammar: Array) -> int:
    """What a rule's status means for its run: that it is _STOPPED, that it is _TRAPPED, or that it goes on the SAME."""
    if status in (SAME, _STOPPED, _TRAPPED):
        return status
    if stop == _WHEN_DONE and status == DONE:
        return _STOPPED
    if stop == _AT_SUCCESS and rule.judge(state, grammar):
        return _STOPPED
    return _TRAPPED if status == STUCK else SAME
