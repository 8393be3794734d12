"""Running many learners on many scenarios, with the same outcome wherever and in whatever order they run."""

import copy
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.learner import Learner
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.core.scenario import Scenario
from triggerlab.learning.driver import simulator_for
from triggerlab.simulation.pilot import time_of_batch
from triggerlab.simulation.rows import first_rows
from triggerlab.simulation.scheduling import (
    SECONDS_A_CLUSTER_TASK,
    SECONDS_A_LOCAL_TASK,
    RunQueue,
    Span,
    Task,
    gaps,
    paced_tasks,
    share_done,
)
from triggerlab.simulation.tallies import Tally
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import Estimate, measuring
from triggerlab.support.streams import stream_key

_SENTENCES_A_FIRST_TASK = 2_000_000
_PLAIN_SENTENCES_A_FIRST_TASK = 50_000
_MOST_RUNS_A_FIRST_TASK = 256
_SENTENCES_WORTH_PREPARING = 10_000  # fewer are heard sooner than Numba loads, or another process starts
_SIMULATORS_KEPT = 12

# Replaces a start such as 'worst', which takes an analysis to find, by a grammar.
StartResolver = Callable[..., Scenario]
# Simulates a batch to find out more than usual. It gives the runs, and any sums over them that are to be tallied.
Observer = Callable[[Scenario, Simulator, Batch], tuple[Runs, Array | None]]


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How much one scenario is simulated."""

    runs: int
    sentences: int
    checkpoints: tuple[int, ...] = ()  # rising, and none above `sentences`


class Chunk(NamedTuple):
    """A finished span: its tally, and those of its runs that the job keeps."""

    span: Span
    tally: Tally
    rows: Runs | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    """All that a worker needs."""

    scenarios: Sequence[Scenario]
    budgets: Sequence[Budget]  # one for each scenario
    seed: int
    resolve_start: StartResolver
    labels: tuple[object, ...] = ()  # what else tells this job's random streams from another's
    keep: int = 0  # how many of each scenario's first runs are kept as rows
    stream_names: Sequence[str] = ()  # for each scenario, in place of its learner's: those with one share their draws
    observe: Observer | None = None

    def run(self, span: Span) -> Chunk:
        scenario, budget = self.scenarios[span.scenario], self.budgets[span.scenario]
        stream_name = self.stream_names[span.scenario] if self.stream_names else scenario.learner.stream_name
        may_be_piloted = span.scenario == self.examples[self.learner_of[span.scenario]]
        needed_again = span.runs < budget.runs or may_be_piloted
        prepared = self.prepared(span.scenario) if needed_again else self._prepare(span.scenario)
        batch = Batch(
            key=stream_key(self.seed, scenario.target_name, stream_name, *self.labels),
            first=span.first,
            count=span.runs,
            sentences=budget.sentences,
            checkpoints=np.array(budget.checkpoints, np.int64),
        )
        simulator = prepared.simulator()
        runs, sums = self.observe(scenario, simulator, batch) if self.observe else (simulator(batch), None)
        return Chunk(span, Tally.of(runs, sums=sums), first_rows(runs, self.keep - span.first))

    @cached_property
    def learner_of(self) -> list[int]:
        """Each scenario's learner, numbered in order of appearance."""
        numbers: dict[int, int] = {}
        return [numbers.setdefault(id(scenario.learner), len(numbers)) for scenario in self.scenarios]

    @cached_property
    def examples(self) -> list[int]:
        """Each learner's first scenario."""
        return np.unique(self.learner_of, return_index=True)[1].tolist()

    @cached_property
    def prepared(self) -> Callable[[int], "_Prepared"]:
        """A scenario that is cut into several spans is prepared once in each process."""
        # On a copy, since a cycle of references would keep the simulators in memory after the job.
        return lru_cache(_SIMULATORS_KEPT)(replace(self)._prepare)

    def _prepare(self, number: int) -> "_Prepared":
        return _Prepared(self.scenarios[number], self.budgets[number].sentences, self.resolve_start)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def run_job(job: Job, pool: Pool, receive: Callable[[list[Chunk]], None], *, finished: Iterable[Span] = ()) -> None:
    """Do every run that is not yet `finished`, and hand over the chunks as they come, in any order."""
    seconds_a_task = SECONDS_A_LOCAL_TASK if pool.scheduler is None else SECONDS_A_CLUSTER_TASK
    if sum(budget.runs * budget.sentences for budget in job.budgets) >= _SENTENCES_WORTH_PREPARING:
        for number in job.examples:
            job.scenarios[number].learner.prepare(job.scenarios[number])
    queues = _queues(job, finished, seconds_a_task)
    if not all(job.scenarios[number].learner.compiled for number in job.examples):
        pool = pool.in_processes()
    forecast = partial(_forecast, job, queues, pool)

    with measuring("Simulating", forecast=forecast) as meter:
        for task, chunks, seconds in pool.unordered(_run_task, job, paced_tasks(queues, pool.cores)):
            receive(chunks)
            queues[task.queue].record(task.runs, seconds)
            meter.advance(share_done(queues) - meter.done)


def _forecast(job: Job, queues: list[RunQueue], pool: Pool) -> Estimate | None:
    """The whole job's time, from a pilot run of each learner."""
    is_local = pool.scheduler is None
    times, may_stop_sooner = [], False
    for number, queue in zip(job.examples, queues):
        if not queue.total:
            continue
        runs_a_core = math.ceil(queue.total / pool.cores) if is_local else 1
        runs = min(queue.batch_runs, runs_a_core, job.budgets[number].runs)
        pilot = time_of_batch(job.prepared(number).simulator(), runs, job.budgets[number].sentences)
        times.append(pilot.seconds * runs_a_core / runs)
        may_stop_sooner |= pilot.qualifier == "up to"
    if is_local:
        return Estimate(sum(times), "up to" if may_stop_sooner else "about")
    # However large a cluster is or becomes, it needs the time of one run.
    return None if may_stop_sooner else Estimate(max(times), "at least")


def _run_task(job: Job, task: Task) -> tuple[Task, list[Chunk], float]:
    began = time.perf_counter()
    chunks = [job.run(span) for span in task.spans]
    return task, chunks, time.perf_counter() - began


def _queues(job: Job, finished: Iterable[Span], seconds_a_task: float) -> list[RunQueue]:
    """One for each learner."""
    finished_of = defaultdict(list)
    for span in finished:
        finished_of[span.scenario].append(span)
    queues = [_new_queue(job.scenarios[number].learner, job.budgets[number], seconds_a_task) for number in job.examples]
    for number, budget in enumerate(job.budgets):
        queues[job.learner_of[number]].add(gaps(number, budget.runs, finished_of.get(number, ())))
    return queues


def _new_queue(learner: Learner, budget: Budget, seconds_a_task: float) -> RunQueue:
    sentences_a_task = _SENTENCES_A_FIRST_TASK if learner.compiled else _PLAIN_SENTENCES_A_FIRST_TASK
    runs = sentences_a_task / (max(budget.sentences, 1) * learner.sentence_cost)
    most_runs = min(runs, _MOST_RUNS_A_FIRST_TASK)
    return RunQueue(batch_runs=learner.batch_runs, most_runs=most_runs, seconds_a_task=seconds_a_task)


@dataclass(eq=False)
class _Prepared:
    """A scenario's simulator, made by whichever thread needs it first."""

    scenario: Scenario
    sentences: int
    resolve_start: StartResolver
    made: Simulator | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def simulator(self) -> Simulator:
        with self.lock:
            if self.made is None:
                # On a copy, so that what it caches is freed afterwards: a job may have thousands.
                scenario = self._started(copy.copy(self.scenario))
                self.made = simulator_for(scenario.learner, scenario, self.sentences)
            return self.made

    def _started(self, scenario: Scenario) -> Scenario:
        try:
            return self.resolve_start(scenario)
        except TriggerlabError:
            simulator_for(scenario.learner, scenario, 1)  # a learner that takes no start at all has the better message
            raise
