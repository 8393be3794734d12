"""What runs on a Dask cluster's nodes.

This module is sent by value and imports nothing of ours, so a node without triggerlab can still say what it lacks.
"""

import io
import pickle
import threading
from importlib import import_module
from typing import Any

import distributed


class SharedObject(distributed.WorkerPlugin):
    """An object on a worker, unpickled by the first task that needs it."""

    def __init__(self, pickled: bytes, version: str) -> None:
        self.pickled = pickled
        self.version = version

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()
        self.address = worker.address
        self.flag: Any = None

    def run(self, pickled_task: bytes) -> Any:
        work, shared = self.contents()
        return self.flag.run(work, shared, pickle.loads(pickled_task))

    def teardown(self, worker: Any) -> None:
        """The job has ended, so any task of it that still runs is abandoned."""
        if self.flag:
            self.flag.set()

    def contents(self) -> Any:
        with self.lock:
            if self.pickled:
                self.unpickled = self._unpickle()
                self.pickled = b""
        return self.unpickled

    def _unpickle(self) -> Any:
        try:
            installed = import_module("triggerlab.support.version").VERSION
        except ImportError:
            raise ImportError(f"the worker at {self.address} lacks triggerlab") from None
        if installed != self.version:
            raise ImportError(f"the worker at {self.address} has triggerlab {installed}")
        self.flag = import_module("triggerlab.support.interrupts").Flag()
        return _Unpickler(io.BytesIO(self.pickled)).load()


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, name: str) -> Any:
        return distributed.get_worker().plugins[name].contents()


class Cleanup(distributed.SchedulerPlugin):
    """Takes a shared object off the cluster when its client goes, even if the client was killed."""

    def __init__(self, client: str, object_name: str) -> None:
        self.client = client
        self.object_name = object_name

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.object_name)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.object_name)
