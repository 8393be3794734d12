"""Cutting a simulation into tasks of a fraction of a second each.

A run may take under a microsecond or over a second, so tasks are sized by the pace measured so far.
No result depends on the cuts, because every run has its own random stream.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_LONGEST_SECONDS = 0.25
_SHORTEST_SECONDS = 0.004
_MOST_RUNS_A_SPAN = 2**16  # so that a kernel's arrays stay in the processor's cache
_MOST_RUNS_A_TASK = 2**19
_MOST_GROWTH = 512


class Span(NamedTuple):
    """Runs `first` to `first + runs - 1` of one scenario."""

    scenario: int
    first: int
    runs: int


class Task(NamedTuple):
    lane: int
    spans: list[Span]

    @property
    def runs(self) -> int:
        return sum(span.runs for span in self.spans)


@dataclass(eq=False)
class Lane:
    """The runs that one learner has still to do."""

    unit: int  # the batch size that its kernel likes
    longest: float  # the most runs in a task, until its pace is known
    shortest: float = 1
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
        share = (self.total - self.issued) / (2 * cores - 1)
        wanted = min(max(share, self.shortest), self.longest, _MOST_RUNS_A_TASK)
        unit = min(self.unit, math.ceil(self.total / cores))
        taken = []
        while wanted > 0 and self.spans:
            scenario, first, runs = self.spans.popleft()
            count = min(runs, unit * math.ceil(min(wanted, _MOST_RUNS_A_SPAN) / unit))
            if count < runs:
                self.spans.appendleft(Span(scenario, first + count, runs - count))
            taken.append(Span(scenario, first, count))
            self.issued += count
            wanted -= count
        return taken

    def record(self, runs: int, seconds: float) -> None:
        self.done += runs
        pace = runs / max(seconds, 1e-6)
        self.longest = min(pace * _LONGEST_SECONDS, runs * _MOST_GROWTH)
        self.shortest = pace * _SHORTEST_SECONDS


def paced_tasks(lanes: list[Lane], cores: int) -> Iterator[Task]:
    """Learners advance side by side, so that an early estimate of the time covers them all."""
    while busy := [number for number, lane in enumerate(lanes) if lane.spans]:
        behind = min(busy, key=lambda number: lanes[number].issued / lanes[number].total)
        yield Task(behind, lanes[behind].take(cores))


def share_done(lanes: list[Lane]) -> float:
    return min((lane.done / lane.total for lane in lanes if lane.total), default=1.0)


def gaps(scenario: int, runs: int, finished: Iterable[Span]) -> Iterator[Span]:
    """The runs of a scenario that its finished spans leave out."""
    reached = 0
    for span in [*sorted(finished), Span(scenario, runs, 0)]:
        if span.first > reached:
            yield Span(scenario, reached, span.first - reached)
        reached = span.first + span.runs
