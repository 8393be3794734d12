"""Running many tasks that share one large object, on local cores or a cluster."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import islice
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from triggerlab.support.errors import TriggerlabError

if TYPE_CHECKING:
    from triggerlab.support.cluster import Cluster

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

MOST_WORKERS = 1_024
_TASKS_A_THREAD = 2  # one that runs and one that waits, so no thread is idle while an outcome is used
_SECONDS_A_WAIT = 0.25  # Windows notices Ctrl-C only between waits


class Crew(NamedTuple):
    """Threads, here or on a cluster, that already hold the work and the shared object."""

    submit: Callable[[Any], Future[Any]]
    threads: Callable[[], int]


@dataclass(frozen=True)
class Pool:
    """Where work runs: `workers` local cores (all by default), or the Dask cluster at `scheduler`."""

    workers: int | None = None
    scheduler: str | None = None
    _cluster: "Cluster | None" = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise TriggerlabError(f"--workers must be at least 1 and at most {MOST_WORKERS:,}, not {self.workers}.")
        if self.workers is not None and self.scheduler is not None:
            raise TriggerlabError("--workers counts local cores, and --scheduler uses a cluster's. Give one of them.")

    @property
    def cores(self) -> int:
        available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return self.workers or available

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
        with self._connection() as cluster, cluster.holding(large) if cluster else nullcontext():
            yield replace(self, _cluster=cluster)

    def _outcomes(self, work: Callable[..., Any], shared: Any, tasks: Iterator[Any], in_order: bool) -> Iterator[Any]:
        pending: list[Future[Any]] = []
        with self._crew(work, shared) as crew:
            try:
                while True:
                    room = max(0, _TASKS_A_THREAD * crew.threads() - len(pending))
                    pending.extend(map(crew.submit, islice(tasks, room)))
                    if not pending:
                        return
                    for future in wait(pending[:1] if in_order else pending, _SECONDS_A_WAIT, FIRST_COMPLETED).done:
                        pending.remove(future)
                        yield future.result()
            finally:
                for future in pending:
                    future.cancel()

    @contextmanager
    def _crew(self, work: Callable[..., Any], shared: Any) -> Iterator[Crew]:
        with (
            self._connection() as cluster,
            cluster.crew(work, shared) if cluster else _local_crew(work, shared, self.cores) as crew,
        ):
            yield crew

    def _connection(self) -> AbstractContextManager["Cluster | None"]:
        if self.scheduler is None or self._cluster:
            return nullcontext(self._cluster)
        from triggerlab.support.cluster import connected

        return connected(self.scheduler)


@contextmanager
def _local_crew(work: Callable[..., Any], shared: Any, cores: int) -> Iterator[Crew]:
    """Daemon threads: a kernel cannot be interrupted, and Python would wait for a ThreadPoolExecutor's on Ctrl-C."""
    queue: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()

    def serve() -> None:
        for future, task in iter(queue.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(shared, task))
                except BaseException as error:
                    future.set_exception(error)

    def submit(task: Any) -> Future[Any]:
        future: Future[Any] = Future()
        queue.put((future, task))
        return future

    try:
        for _ in range(cores):
            threading.Thread(target=copy_context().run, args=[serve], daemon=True).start()
        yield Crew(submit, lambda: cores)
    finally:
        for _ in range(cores):
            queue.put(None)
