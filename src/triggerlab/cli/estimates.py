"""The time that a job has left, from successive readings of its meters."""

from contextlib import suppress
from contextvars import Context
from typing import NamedTuple
from weakref import WeakKeyDictionary

from triggerlab.support.interrupts import Thread
from triggerlab.support.progress import Estimate, Meter

_SECONDS_TO_MEASURE = 1.5
_SECONDS_BEFORE_FORECAST = 1.0
_MOVES_TO_BEAT_A_FORECAST = 10  # the first few may each include a worker's loading
_SECONDS_BEFORE_GUESS = 3.0


class Reading(NamedTuple):
    time: float
    done: float


class Estimator:
    """Reads a meter and those within it, a few times a second."""

    def __init__(self) -> None:
        self._paces: WeakKeyDictionary[Meter, _Pace] = WeakKeyDictionary()

    def time_left(self, meter: Meter, now: float) -> Estimate | None:
        """By the best evidence that there is so far."""
        pace = self._paces.setdefault(meter, _Pace(meter.opened))
        pace.read(meter, now)
        inner = [(each, self.time_left(each, now)) for each in list(meter.inner)]
        return (
            pace.measured(meter.total, now)
            or pace.forecast(now)
            or pace.guessed(meter.total, now)
            or _from_inner_loops(meter, inner, now)
        )


class _Pace:
    """When a meter was first seen to have moved, and when last."""

    def __init__(self, opened: float) -> None:
        self._opened = self._first = self._latest = Reading(opened, 0.0)
        self._moves = 0
        self._asked = False
        self._whole_time: Estimate | None = None

    def read(self, meter: Meter, now: float) -> None:
        if meter.done > self._latest.done:
            self._latest = Reading(now, meter.done)
            self._moves += 1
            if not self._first.done:
                self._first = self._latest
        stalled = now - self._latest.time >= _SECONDS_BEFORE_FORECAST
        if stalled and meter.forecast and not self._asked:
            self._asked = True
            Context().run(Thread, self._ask, meter)  # in a context of its own, so that its loops are not shown

    def measured(self, total: float, now: float) -> Estimate | None:
        """The first part is left out, since it includes loading."""
        if self._latest.time - self._first.time < _SECONDS_TO_MEASURE:
            return None
        if self._moves < _MOVES_TO_BEAT_A_FORECAST and self.forecast(now):
            return None
        return self._extrapolated(self._first, total, now)

    def forecast(self, now: float) -> Estimate | None:
        if self._whole_time is None:
            return None
        left = self._whole_time.seconds - (now - self._opened.time)
        return Estimate(left, self._whole_time.qualifier) if left > 0 else None

    def guessed(self, total: float, now: float) -> Estimate | None:
        """From the first part, if the second is slow to come."""
        stalled = now - self._latest.time >= _SECONDS_BEFORE_FORECAST
        if not self._latest.done or not stalled or now - self._opened.time < _SECONDS_BEFORE_GUESS:
            return None
        return self._extrapolated(self._opened, total, now)

    def _extrapolated(self, since: Reading, total: float, now: float) -> Estimate:
        seconds_a_part = (self._latest.time - since.time) / (self._latest.done - since.done)
        return Estimate(seconds_a_part * (total - self._latest.done) - (now - self._latest.time))

    def _ask(self, meter: Meter) -> None:
        with suppress(Exception):  # the job itself will meet the same error, and report it
            self._whole_time = meter.forecast() if meter.forecast else None


def _from_inner_loops(meter: Meter, inner: list[tuple[Meter, Estimate | None]], now: float) -> Estimate | None:
    """Each open inner loop is within one part, and other parts are taken to be alike. A part may have more to do."""
    known = [(loop, left) for loop, left in inner if left]
    if not known:
        return None
    loop, left = max(known, key=lambda pair: pair[1].seconds)
    seconds_a_part = now - loop.opened + left.seconds
    parts_waiting = max(0.0, meter.total - meter.done - len(inner))
    seconds = left.seconds + seconds_a_part * parts_waiting / len(inner)
    return Estimate(seconds, "up to" if left.qualifier == "up to" else "at least")
