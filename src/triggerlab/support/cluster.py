"""A Pool's work on Dask distributed.

The work and its shared object travel as a worker plugin: the scheduler sends one to each worker once,
and to any worker that joins later. Tasks are then small, and Dask runs a lost worker's again elsewhere.
"""

import io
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
    raise TriggerlabError("--scheduler needs Dask. Install it with: pip install distributed") from error

SECONDS_TO_CONNECT = 10
_SECONDS_A_HEADCOUNT = 2
_LOST = (OSError, CancelledError, distributed.client.ClosedClientError)


class Cluster:
    """A connection, and the objects that its workers hold."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._parcels: dict[int, str] = {}  # by the id of the object in each

    @contextmanager
    def holding(self, contents: Any) -> Iterator[str]:
        """Keep an object on every worker, under the name given. Whatever is sent meanwhile only refers to it."""
        name, packed = f"triggerlab-{uuid.uuid4().hex}", io.BytesIO()
        _Packer(packed, self._parcels).dump(contents)
        try:
            self._client.register_plugin(Tidier(self._client.id, name), name=name)
            self._client.register_plugin(Parcel(packed.getvalue()), name=name)
        except ImportError as error:
            raise TriggerlabError(
                f"The cluster lacks a package ({error}). Install triggerlab on every node."
            ) from error
        self._parcels[id(contents)] = name
        yield name  # after a failure the connection closes, and the Tidier clears up
        del self._parcels[id(contents)]
        self._client.unregister_scheduler_plugin(name)
        with suppress(OSError):  # from a worker that has just died
            self._client.unregister_worker_plugin(name)

    @contextmanager
    def crew(self, work: Callable[..., Any], shared: Any) -> Iterator[Crew]:
        executor = self._client.get_executor(pure=False)
        headcount = lru_cache(1)(lambda period: sum(self._client.nthreads().values()))
        with self.holding((work, shared)) as name:
            if not headcount(None):
                logging.getLogger("triggerlab").warning("The cluster has no workers yet. Waiting for one.")
            yield Crew(
                submit=lambda task: executor.submit(run_task, name, task),
                threads=lambda: max(1, headcount(time.monotonic() // _SECONDS_A_HEADCOUNT)),
            )


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError("no address")
        client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise TriggerlabError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, "
            "and give the address that it prints, as in tcp://HOST:8786."
        ) from error
    logs = [logging.getLogger(name) for name in ("distributed.client", "tornado.application")]
    for log in logs:
        log.addFilter(_has_no_traceback)
    try:
        yield Cluster(client)
    except distributed.KilledWorker as error:
        raise TriggerlabError("Several workers died on the same task. See their logs, or add memory.") from error
    except _LOST as error:
        raise TriggerlabError(f"The scheduler at {address} stopped answering. Start it again.") from error
    finally:
        with suppress(*_LOST):
            client.close()
        for log in logs:
            log.removeFilter(_has_no_traceback)


def run_task(parcel: str, task: Any) -> Any:
    work, shared = _contents(parcel)
    return work(shared, task)


class Parcel(distributed.WorkerPlugin):
    """An object on a worker, unpacked by the first task that needs it."""

    def __init__(self, packed: bytes) -> None:
        self.version, self.packed = VERSION, packed

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()

    def contents(self) -> Any:
        if self.version != VERSION:
            raise TriggerlabError(f"A worker has triggerlab {VERSION}. Install {self.version} there, as it is here.")
        with self.lock:
            if self.packed:
                self.unpacked, self.packed = _Unpacker(io.BytesIO(self.packed)).load(), b""
        return self.unpacked


class Tidier(distributed.SchedulerPlugin):
    """Takes a parcel off the cluster when its client goes, even if the client was killed."""

    def __init__(self, client: str, parcel: str) -> None:
        self.client, self.parcel = client, parcel

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.parcel)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.parcel)


class _Packer(cloudpickle.Pickler):
    """Packs a learner from a user's script by value, and an object that is already on the workers by name."""

    def __init__(self, file: io.BytesIO, parcels: dict[int, str]) -> None:
        super().__init__(file)
        self._parcels = parcels

    def persistent_id(self, each: Any) -> str | None:
        return self._parcels.get(id(each))


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, parcel: str) -> Any:
        return _contents(parcel)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs one when it loses its scheduler, which we report in a sentence."""
    return not record.exc_info


def _contents(parcel: str) -> Any:
    return distributed.get_worker().plugins[parcel].contents()
