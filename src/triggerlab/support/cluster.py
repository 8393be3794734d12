"""A Pool's work on Dask distributed.

The work and its shared object travel as a worker plugin: the scheduler sends one to each worker once,
and to any worker that joins later. Tasks are then small, and Dask runs a lost worker's again elsewhere.
"""

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from triggerlab.support.errors import TriggerlabError
from triggerlab.support.parallel import Crew
from triggerlab.support.version import VERSION

try:
    import cloudpickle  # type: ignore[import-untyped]
    import distributed
except ImportError as error:
    raise TriggerlabError("--scheduler needs Dask. Install it with: pip install 'triggerlab[cluster]'") from error

SECONDS_TO_CONNECT = 10
_SECONDS_A_HEADCOUNT = 2
_LOST = (OSError, CancelledError, distributed.client.ClosedClientError)


class Parcel(distributed.WorkerPlugin):
    """The work and its shared object, unpacked by a worker's first task."""

    def __init__(self, work: Callable[..., Any], shared: Any) -> None:
        self.version = VERSION
        self.packed = cloudpickle.dumps((work, shared))  # by value, if a user's script defines the learner

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()
        self.contents: Any = None

    def run(self, task: Any) -> Any:
        if self.version != VERSION:
            raise TriggerlabError(f"A worker has triggerlab {VERSION}. Install {self.version} there, as it is here.")
        with self.lock:
            if self.contents is None:
                self.contents, self.packed = pickle.loads(self.packed), b""
        work, shared = self.contents
        return work(shared, task)


class Tidier(distributed.SchedulerPlugin):
    """Takes a parcel off the cluster when its client goes, even if the client was killed."""

    def __init__(self, client: str, parcel: str) -> None:
        self.client, self.parcel = client, parcel

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.parcel)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.parcel)


@contextmanager
def cluster_crew(work: Callable[..., Any], shared: Any, address: str) -> Iterator[Crew]:
    client, name = _connect(address), f"triggerlab-{uuid.uuid4().hex}"
    try:
        _ship(client, Parcel(work, shared), name)
        executor = client.get_executor(pure=False)
        headcount = lru_cache(1)(lambda period: sum(client.nthreads().values()))
        if not headcount(None):
            logging.getLogger("triggerlab").warning("The cluster has no workers yet. Waiting for one.")
        yield Crew(
            submit=lambda task: executor.submit(run_task, name, task),
            threads=lambda: max(1, headcount(time.monotonic() // _SECONDS_A_HEADCOUNT)),
        )
    except distributed.KilledWorker as error:
        raise TriggerlabError("Several workers died on the same task. See their logs, or add memory.") from error
    except _LOST as error:
        raise TriggerlabError(f"The scheduler at {address} stopped answering. Start it again.") from error
    finally:
        with suppress(*_LOST):
            client.close()


def run_task(parcel: str, task: Any) -> Any:
    return distributed.get_worker().plugins[parcel].run(task)


def _connect(address: str) -> Any:
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError("no address")
        return distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise TriggerlabError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, "
            "and give the address that it prints, as in tcp://HOST:8786."
        ) from error


def _ship(client: Any, parcel: Parcel, name: str) -> None:
    try:
        client.register_plugin(Tidier(client.id, name), name=name)
        client.register_plugin(parcel, name=name)
    except ImportError as error:
        raise TriggerlabError(f"The cluster lacks a package ({error}). Install triggerlab on every node.") from error
