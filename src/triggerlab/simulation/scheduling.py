"""Cutting a simulation into tasks of a fraction of a second each.

A run may take under a microsecond or over a second, so tasks are sized by the pace measured so far.
No result depends on the cuts, because every run has its own random stream.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

SECONDS_A_LOCAL_TASK = 0.25
SECONDS_A_CLUSTER_TASK = 1.0
_SHORTEST_SECONDS = 0.004  # below this, handing a task over costs more than sharing it saves
_MOST_RUNS_A_SPAN = 2**16  # so that a kernel's arrays stay in the processor's cache
_MOST_RUNS_A_TASK = 2**19  # bounds the memory of the tasks in progress
_MOST_GROWTH = 512  # a few quick runs may have been lucky


class Span(NamedTuple):
    """Runs `first` to `first + runs - 1` of one scenario."""

    scenario: int
    first: int
    runs: int


class Task(NamedTuple):
    queue: int
    spans: list[Span]

    @property
    def runs(self) -> int:
        return sum(span.runs for span in self.spans)


@dataclass(eq=False)
class RunQueue:
    """The runs that one learner has still to do."""

    batch_runs: int  # the batch size that its kernel likes
    most_runs: float  # in a task; a guess until its pace is known
    fewest_runs: float = 1
    seconds_a_task: float = SECONDS_A_LOCAL_TASK
    spans: deque[Span] = field(default_factory=deque)
    total: int = 0
    issued: int = 0
    done: int = 0

    def add(self, spans: Iterable[Span]) -> None:
        for span in spans:
            self.spans.append(span)
            self.total += span.runs

    def take(self, cores: int) -> list[Span]:
        """The next task. Near the end tasks shrink, so that all cores finish together."""
        fair_share = (self.total - self.issued) / (2 * cores - 1)
        wanted = max(fair_share, self.fewest_runs)
        wanted = min(wanted, self.most_runs, _MOST_RUNS_A_TASK)
        batch_runs = min(self.batch_runs, math.ceil(self.total / cores))
        taken = []
        while wanted > 0 and self.spans:
            scenario, first, runs = self.spans.popleft()
            batches = math.ceil(min(wanted, _MOST_RUNS_A_SPAN) / batch_runs)
            count = min(runs, batches * batch_runs)
            if count < runs:
                self.spans.appendleft(Span(scenario, first + count, runs - count))
            taken.append(Span(scenario, first, count))
            self.issued += count
            wanted -= count
        return taken

    def record(self, runs: int, seconds: float) -> None:
        """Note a finished task, and size the next ones by its pace."""
        self.done += runs
        runs_a_second = runs / max(seconds, 1e-6)
        self.most_runs = min(runs_a_second * self.seconds_a_task, runs * _MOST_GROWTH)
        self.fewest_runs = runs_a_second * _SHORTEST_SECONDS


def paced_tasks(queues: list[RunQueue], cores: int) -> Iterator[Task]:
    """Learners advance side by side, so that an early estimate of the time covers them all."""
    while waiting := [number for number, queue in enumerate(queues) if queue.spans]:
        furthest_behind = min(waiting, key=lambda number: queues[number].issued / queues[number].total)
        yield Task(furthest_behind, queues[furthest_behind].take(cores))


def share_done(queues: list[RunQueue]) -> float:
    return min((queue.done / queue.total for queue in queues if queue.total), default=1.0)


def gaps(scenario: int, runs: int, finished: Iterable[Span]) -> Iterator[Span]:
    """The runs of a scenario that its finished spans leave out."""
    reached = 0
    end = Span(scenario, first=runs, runs=0)
    for span in [*sorted(finished), end]:
        if span.first > reached:
            yield Span(scenario, reached, span.first - reached)
        reached = span.first + span.runs
