"""Running many tasks that share one large object, on local cores or a cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias, TypeVar

from triggerlab.support.errors import TriggerlabError
from triggerlab.support.executors import Executor, local_executor
from triggerlab.support.interrupts import stop_if_abandoned

if TYPE_CHECKING:
    from triggerlab.support.cluster import Connection

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

MOST_WORKERS = 1_024  # each is a thread, and a system allows only so many
_SECONDS_A_WAIT = 0.25  # Windows notices Ctrl-C only between waits


class DaskObject(Protocol):
    """A Dask Client or cluster."""

    @property
    def dashboard_link(self) -> str: ...


Scheduler: TypeAlias = str | DaskObject


@dataclass(frozen=True)
class Pool:
    """Where work runs: `workers` local cores (all by default), or the Dask cluster at `scheduler`."""

    workers: int | None = None
    scheduler: Scheduler | None = None
    _processes: bool = False
    _connection: "Connection | None" = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise TriggerlabError(f"--workers must be at least 1 and at most {MOST_WORKERS:,}, not {self.workers}.")
        if self.workers is not None and self.scheduler is not None:
            raise TriggerlabError("--workers counts local cores, and --scheduler uses a cluster's. Give one of them.")

    @property
    def cores(self) -> int:
        if self.workers:
            return self.workers
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def in_processes(self) -> Self:
        """The same pool for work in plain Python, which threads cannot share. A short job starts no process."""
        return replace(self, _processes=True)

    def map(self, work: Callable[[Shared, Task], Outcome], shared: Shared, tasks: Iterable[Task]) -> Iterator[Outcome]:
        """`work(shared, task)` for each task, in order, with only a few outcomes held at a time."""
        return self._outcomes(work, shared, iter(tasks), in_order=True)

    def unordered(
        self, work: Callable[[Shared, Task], Outcome], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Outcome]:
        """The same outcomes, each as soon as it is ready. Tasks are drawn only when there is room for them."""
        return self._outcomes(work, shared, iter(tasks), in_order=False)

    @contextmanager
    def holding(self, large: object) -> Iterator["Pool"]:
        """A pool for several maps whose shared objects all refer to `large`. A cluster is sent that only once."""
        if self.scheduler is None:
            yield self
            return
        with self._connected() as connection, connection.holding(large):
            yield replace(self, _connection=connection)

    def _outcomes(self, work: Callable[..., Any], shared: Any, tasks: Iterator[Any], in_order: bool) -> Iterator[Any]:
        pending: list[Future[Any]] = []
        with self._executor(work, shared) as executor:
            try:
                while True:
                    stop_if_abandoned()
                    room = max(0, executor.capacity() - len(pending))
                    pending += [executor.submit(task) for task in islice(tasks, room)]
                    if not pending:
                        return
                    awaited = pending[:1] if in_order else pending
                    finished, _ = wait(awaited, _SECONDS_A_WAIT, FIRST_COMPLETED)
                    for future in finished:
                        pending.remove(future)
                        yield future.result()
            finally:
                for future in pending:
                    future.cancel()

    @contextmanager
    def _executor(self, work: Callable[..., Any], shared: Any) -> Iterator[Executor]:
        if self.scheduler is None:
            with local_executor(work, shared, self.cores, processes=self._processes) as executor:
                yield executor
        else:
            with self._connected() as connection, connection.executor(work, shared) as executor:
                yield executor

    def _connected(self) -> AbstractContextManager["Connection"]:
        if self._connection:
            return nullcontext(self._connection)
        from triggerlab.support.cluster import connected

        return connected(self.scheduler)


def interruptibly(function: Callable[[], Outcome]) -> Outcome:
    """Call a function on a thread, so that Ctrl-C stops its kernels."""
    [outcome] = Pool(1).map(lambda shared, task: function(), None, [None])
    return outcome
