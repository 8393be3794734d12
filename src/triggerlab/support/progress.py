"""How long jobs say how far they are. They only count; whoever is watching reads the counts from another thread.

A loop is wrapped in `tracked`, or opens a `Meter` with `measuring` and advances it. Loops may be nested, also across
a Pool's threads: an inner loop gives an estimate while the outer one is still on its first item.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, TypeVar

Item = TypeVar("Item")


class Estimate(NamedTuple):
    seconds: float
    qualifier: str = "about"  # or "at least", or "up to"


Forecast: TypeAlias = Callable[[], Estimate | None]


class Stopwatch:
    """Seconds of work. It is paused while kernels compile, since that says nothing of a job's pace."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._seconds_paused = 0.0

    def __call__(self) -> float:
        with self._lock:
            now = self._paused_at if self._pauses else time.monotonic()
            return now - self._seconds_paused

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            if not self._pauses:
                self._paused_at = time.monotonic()
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                if not self._pauses:
                    self._seconds_paused += time.monotonic() - self._paused_at


stopwatch = Stopwatch()


@dataclass(eq=False)
class Meter:
    """One activity in progress. Only one thread may advance it."""

    activity: str
    total: float
    forecast: Forecast | None = None  # the whole time; asked once, and only if parts are slow to finish
    done: float = 0.0
    opened: float = field(default_factory=stopwatch)
    closed: bool = False
    on_close: Callable[[], None] | None = None  # set by a watcher that must clear the screen before results print
    outer: "Meter | None" = None
    inner: list["Meter"] = field(default_factory=list)  # the loops now open within it

    def advance(self, parts: float = 1) -> None:
        self.done += parts

    def close(self) -> None:
        self.closed = True
        if self.on_close:
            self.on_close()


# The meter within which new ones open. By default nobody is watching, and there is none.
current_meter: ContextVar[Meter | None] = ContextVar("current_meter", default=None)


@contextmanager
def measuring(activity: str, total: float = 1, forecast: Forecast | None = None) -> Iterator[Meter]:
    """A meter for a job of `total` parts. A job that is one long call gives a `forecast` and never advances."""
    meter = Meter(activity, total, forecast)
    outer = current_meter.get()
    while outer and outer.closed:  # an abandoned `tracked` may have been closed late, or on another thread
        outer = outer.outer
    meter.outer = outer
    if outer is None:
        yield meter
        return
    outer.inner.append(meter)
    current_meter.set(meter)
    try:
        yield meter
    finally:
        outer.inner.remove(meter)
        meter.close()
        if current_meter.get() is meter:
            current_meter.set(outer)


def tracked(items: Iterable[Item], total: int, activity: str) -> Iterator[Item]:
    """The same items, each counted as one of `total` equal parts of a job."""
    return iter(items) if current_meter.get() is None else _counted(items, total, activity)


def _counted(items: Iterable[Item], total: int, activity: str) -> Iterator[Item]:
    with measuring(activity, total) as meter:
        for item in items:
            yield item
            meter.advance()
