"""Stopping work that nobody waits for any more, as after Ctrl-C or an error.

Python interrupts only its main thread, and never a kernel. So long work runs on threads, each of which has a flag.
Whoever abandons the work sets the flag, and long loops look at it.
"""

import atexit
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import Any
from weakref import WeakSet

import numpy as np

_SECONDS_TO_END = 2

_threads: "WeakSet[Thread]" = WeakSet()
_flag: ContextVar[np.ndarray] = ContextVar("flag")
_NEVER_SET = np.zeros(1, np.uint8)


class Abandoned(Exception):
    """It ends work that nobody waits for, so nobody sees it."""


def stop_flag() -> np.ndarray:
    """This thread's, to be given to a kernel."""
    return _flag.get(_NEVER_SET)


def check_flag(flag: np.ndarray) -> None:
    """For the loops of a kernel. `compiling.py` teaches it to Numba."""
    if flag[0]:
        raise Abandoned


def stop_if_abandoned() -> None:
    """For loops in Python."""
    check_flag(stop_flag())


class Flag:
    """What stops some work."""

    def __init__(self) -> None:
        self._array = np.zeros(1, np.uint8)

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call a function whose loops will look at this flag."""
        context = copy_context()
        context.run(_flag.set, self._array)
        return context.run(function, *args)

    def set(self) -> None:
        self._array[0] = 1


class Thread(threading.Thread):
    """It starts at once, in the caller's context. It is a daemon, so that Python does not wait for its work."""

    def __init__(self, function: Callable[..., None], *args: Any) -> None:
        self.flag = Flag()
        super().__init__(target=copy_context().run, args=[self.flag.run, function, *args], daemon=True)
        _threads.add(self)
        self.start()

    def run(self) -> None:
        with suppress(Abandoned):
            super().run()


@atexit.register
def _end_threads() -> None:
    """One that is inside OxiDD or LLVM as Python ends would crash it."""
    working = [thread for thread in list(_threads) if thread.is_alive()]
    for thread in working:
        thread.flag.set()
    deadline = time.monotonic() + _SECONDS_TO_END
    for thread in working:
        thread.join(max(0, deadline - time.monotonic()))
