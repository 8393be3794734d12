"""Local workers that hold one piece of work and its shared object: threads, joined by processes if need be."""

import logging
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, NamedTuple

from triggerlab.support.interrupts import Thread

TASKS_A_WORKER = 2  # one that runs and one that waits, so no worker is idle while an outcome is used
SECONDS_BEFORE_PROCESSES = 0.5  # about what starting one takes; a shorter job never starts any
_SECONDS_IDLE = 30  # after this a process ends, so none is left if its parent is killed
_KEEP_GROWING = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # or Loky would take a learner's remembered answers for a leak


class Executor(NamedTuple):
    """Workers, here or on a cluster, that already hold the work and the shared object."""

    submit: Callable[[Any], Future[Any]]
    capacity: Callable[[], int]  # how many unfinished tasks it should have


@contextmanager
def local_executor(work: Callable[..., Any], shared: Any, cores: int, *, processes: bool) -> Iterator[Executor]:
    """With `processes`, one thread does the work itself from the start, and each of the others feeds a process."""
    queue = _TaskQueue()

    def work_here(task: Any) -> Any:
        return work(shared, task)

    helpers = _Processes(work, shared, queue) if processes and cores > 1 else None
    threads = []
    try:
        for core in range(cores):
            threads.append(Thread(helpers.serve if helpers and core else queue.serve, work_here))
        yield Executor(queue.submit, lambda: TASKS_A_WORKER * (1 + helpers.ready if helpers else cores))
    finally:
        queue.close(cores)
        for thread in threads:
            thread.flag.set()
        if helpers:
            helpers.close()


class _TaskQueue:
    def __init__(self) -> None:
        self.closed = threading.Event()
        self._waiting: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()

    def submit(self, task: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._waiting.put((future, task))
        return future

    def serve(self, work: Callable[[Any], Any]) -> None:
        """Do tasks until the queue closes."""
        for future, task in iter(self._waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(task))
                except BaseException as error:
                    future.set_exception(error)

    def close(self, servers: int) -> None:
        self.closed.set()
        for _ in range(servers):
            self._waiting.put(None)


class _Processes:
    """Loky's, which do not run the user's main script again, and so need no `if __name__ == "__main__"` in it."""

    def __init__(self, work: Callable[..., Any], shared: Any, queue: _TaskQueue) -> None:
        import cloudpickle

        self.ready = 0
        self._queue = queue
        self._lock = threading.Lock()
        self._started: list[Any] = []
        self._failure: Exception | None = None
        self._warned = False
        try:  # now, because the work fills caches in the shared object as it goes
            self._pickled = cloudpickle.dumps((work, shared))
        except Exception as error:
            self._failure = error

    def serve(self, work_here: Callable[[Any], Any]) -> None:
        """Start a process, unless the job ends soon, and pass tasks to it."""
        if self._queue.closed.wait(SECONDS_BEFORE_PROCESSES):
            return
        try:
            process = self._start()
            process.submit(_unpickle).result()
        except Exception as error:
            self._warn(error)
            return
        with self._lock:
            self.ready += 1
        self._queue.serve(lambda task: self._work_there(process, task, work_here))

    def close(self) -> None:
        with self._lock:
            for process in self._started:
                process.shutdown(kill_workers=True)

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        with self._lock:
            if self._failure or self._queue.closed.is_set():
                raise self._failure or RuntimeError("the job has ended")
            process = ProcessPoolExecutor(
                1, timeout=_SECONDS_IDLE, initializer=_receive, initargs=[self._pickled], env=_KEEP_GROWING
            )
            self._started.append(process)
            _keep_ctrl_c_from_new_processes()
            process.submit(int)  # this is what starts it, and `close` must not come between
            return process

    def _work_there(self, process: Any, task: Any, work_here: Callable[[Any], Any]) -> Any:
        try:
            return process.submit(_do_task, task).result()
        except Exception as error:
            if self._queue.closed.is_set():
                raise
            failure = error
        outcome = work_here(task)  # if the fault is the work's own, this raises it with its whole traceback
        self._warn(failure)
        return outcome

    def _warn(self, error: Exception) -> None:
        if not self._warned and not self._queue.closed.is_set():
            self._warned = True
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            logging.getLogger("triggerlab").warning(
                f"Other processes cannot share this job ({cause}). It goes on here."
            )


def _keep_ctrl_c_from_new_processes() -> None:
    """Until `_receive` runs, it would end one with a traceback. They inherit what this thread blocks."""
    if hasattr(signal, "pthread_sigmask"):
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # first, since starting it unblocks the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


_received: dict[str, Any] = {}  # in a process that has been started


def _receive(pickled: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this process
    _received["pickled"] = pickled


def _unpickle() -> None:
    if "pickled" in _received:
        _received["work"], _received["shared"] = pickle.loads(_received.pop("pickled"))


def _do_task(task: Any) -> Any:
    _unpickle()
    return _received["work"](_received["shared"], task)
