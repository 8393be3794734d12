"""A Pool's work on Dask distributed.

The work and its shared object travel as a worker plugin: the scheduler sends one to each worker once,
and to any worker that joins later. Tasks are then small, and Dask runs a lost worker's again elsewhere.
"""

import io
import logging
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle

from triggerlab.support.errors import TriggerlabError
from triggerlab.support.executors import TASKS_A_WORKER, Executor
from triggerlab.support.scripts import modules_beside_main
from triggerlab.support.version import VERSION

try:
    import distributed

    from triggerlab.support import cluster_nodes
except ImportError as error:
    raise TriggerlabError("--scheduler needs Dask. Install it with: pip install distributed") from error

cloudpickle.register_pickle_by_value(cluster_nodes)

SECONDS_TO_CONNECT = 10
_SECONDS_A_THREAD_COUNT = 2
# An adaptive cluster asks for a thread for every five seconds of queued work, so a long job must queue more than that.
_SECONDS_BEFORE_BACKLOG = 1
_BACKLOG_A_THREAD = 16
_LEAST_BACKLOG = 256
_LOST = (OSError, CancelledError, distributed.client.ClosedClientError)


class Connection:
    """A client of a cluster, and the objects that its workers hold."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._names: dict[int, str] = {}  # by the id of each object
        self._threads = 0
        self._counted_at = -float("inf")

    @contextmanager
    def holding(self, contents: Any) -> Iterator[str]:
        """Keep an object on every worker, under the name given. Whatever is sent meanwhile only refers to it."""
        name = f"triggerlab-{uuid.uuid4().hex}"
        shared = cluster_nodes.SharedObject(self._pickled(contents), VERSION)
        self._client.register_plugin(cluster_nodes.Cleanup(self._client.id, name), name=name)
        self._client.register_plugin(shared, name=name)
        self._names[id(contents)] = name
        yield name  # after a failure the connection closes, and the Cleanup acts
        del self._names[id(contents)]
        self._client.unregister_scheduler_plugin(name)
        with suppress(OSError):  # from a worker that has just died
            self._client.unregister_worker_plugin(name)

    @contextmanager
    def executor(self, work: Callable[..., Any], shared: Any) -> Iterator[Executor]:
        dask_executor = self._client.get_executor(pure=False)

        def triggerlab_task(name: str, pickled_task: bytes) -> Any:  # a local function, so that it is sent by value
            return distributed.get_worker().plugins[name].run(pickled_task)

        def submit(task: Any) -> Future[Any]:
            return dask_executor.submit(triggerlab_task, name, cloudpickle.dumps(task))

        def capacity() -> int:
            threads = max(1, self._thread_count())
            if time.monotonic() - began < _SECONDS_BEFORE_BACKLOG:
                return TASKS_A_WORKER * threads
            return max(_BACKLOG_A_THREAD * threads, _LEAST_BACKLOG)

        with self.holding((work, shared)) as name:
            if not self._thread_count():
                logging.getLogger("triggerlab").warning("The cluster has no workers yet. Waiting for one.")
            began = time.monotonic()
            yield Executor(submit, capacity)

    def _thread_count(self) -> int:
        if time.monotonic() - self._counted_at > _SECONDS_A_THREAD_COUNT:
            self._threads = sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
        return self._threads

    def _pickled(self, contents: Any) -> bytes:
        for module in modules_beside_main():
            cloudpickle.register_pickle_by_value(module)
        file = io.BytesIO()
        try:
            _Pickler(file, self._names).dump(contents)
        except Exception as error:
            raise TriggerlabError(
                f"The job cannot be sent to a cluster ({error}). Keep open files and the like out of the learner."
            ) from error
        return file.getvalue()


@contextmanager
def connected(scheduler: Any) -> Iterator[Connection]:
    """To an address, a cluster, or the cluster of a Client. The user's own objects are left open."""
    client = _new_client(scheduler)
    address = client.scheduler.address
    logs = [logging.getLogger(name) for name in ("distributed.client", "tornado.application")]
    for log in logs:
        log.addFilter(_has_no_traceback)
    try:
        yield Connection(client)
    except ImportError as error:
        raise TriggerlabError(
            f"The cluster cannot run this job: {error}. Install triggerlab {VERSION}, and any package that your "
            "learner imports, on every worker."
        ) from error
    except distributed.KilledWorker as error:
        raise TriggerlabError("Several workers died on the same task. See their logs, or add memory.") from error
    except _LOST as error:
        raise TriggerlabError(f"The scheduler at {address} stopped answering. Start it again.") from error
    finally:
        with suppress(*_LOST):
            client.close()
        for log in logs:
            log.removeFilter(_has_no_traceback)


def _new_client(scheduler: Any) -> Any:
    """Always our own, since closing it is what clears the cluster after a failure."""
    security = None
    if isinstance(scheduler, distributed.Client):
        if scheduler.status != "running":
            raise TriggerlabError("That Dask Client is closed. Give a running one as the scheduler.")
        scheduler, security = scheduler.scheduler.address, scheduler.security
    try:
        if scheduler is None or not str(scheduler).strip():  # Dask would start a cluster of its own
            raise ValueError("no address")
        return distributed.Client(scheduler, security=security, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise TriggerlabError(
            f"No Dask scheduler answers at {scheduler!r}. Start one with `dask scheduler`, "
            "and give the address that it prints, as in tcp://HOST:8786."
        ) from error


class _Pickler(cloudpickle.Pickler):
    """Pickles a user's own code by value, and an object that is already on the workers by name."""

    def __init__(self, file: io.BytesIO, names: dict[int, str]) -> None:
        super().__init__(file)
        self._names = names

    def persistent_id(self, each: Any) -> str | None:
        return self._names.get(id(each))


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs one when it loses its scheduler, which we report in a sentence."""
    return not record.exc_info
