"""Running many tasks that share one large object, on local cores or a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from triggerlab.support.errors import TriggerlabError

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Pool:
    """Where work runs: `workers` local cores (all by default), or the Dask cluster at `scheduler`."""

    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise TriggerlabError(f"--workers must be at least 1, not {self.workers}.")

    @property
    def cores(self) -> int:
        available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return self.workers or available

    def map(self, work: Callable[[Shared, Task], Outcome], shared: Shared, tasks: Iterable[Task]) -> Iterator[Outcome]:
        """`work(shared, task)` for each task, in order, with only a few outcomes held at a time."""
        if self.cores == 1:
            yield from (work(shared, task) for task in tasks)
            return
        threads = ThreadPoolExecutor(self.cores)
        pending: deque[Future[Outcome]] = deque()
        try:
            for task in tasks:
                pending.append(threads.submit(work, shared, task))
                if len(pending) > 2 * self.cores:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
