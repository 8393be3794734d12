"""What goes to stderr, so that stdout holds the result alone: notices, and how far a long job is.

Progress is a bar in a terminal, and a line anywhere else. A short job shows none.
"""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from triggerlab.cli.estimates import Estimator
from triggerlab.support.errors import counted, printable
from triggerlab.support.progress import Estimate, Meter, current_meter, stopwatch

_SECONDS_A_READING = 0.2
_SECONDS_WORTH_SHOWING = 4.5  # from the start of the command to the end of the activity
_SECONDS_OF_SILENCE = 4.5
_LEAST_SECONDS_LEFT = 1.0
_UNITS = (("year", 31_557_600), ("day", 86_400), ("hour", 3_600), ("minute", 60))


def print_notice(text: str) -> None:
    """After whatever has been written to stdout."""
    sys.stdout.flush()
    print_aside(text)


def print_aside(text: str) -> None:
    """At once, and from any thread."""
    sys.stderr.write(printable(text) + "\n")


def show_log() -> None:
    """Print what the library says while it works, such as that it is compiling."""
    log = logging.getLogger("triggerlab")
    log.setLevel(logging.INFO)
    log.addHandler(_Printer())


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_aside(record.getMessage())


@contextmanager
def watching() -> Iterator[None]:
    """Show the progress of whatever the block does. A thread does so, since the job may be in one long call."""
    display = Display()
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_SECONDS_A_READING):
            display.refresh(stopwatch())

    token = current_meter.set(display.command)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        for meter in display.command.inner[:1]:  # a loop that Ctrl-C has left open
            meter.close()
        current_meter.reset(token)


class Display:
    """Shows the outermost activity of a command."""

    def __init__(self) -> None:
        self.command = Meter("", 1)
        self._estimator = Estimator()
        self._bar: _Bar | None = None
        self._announced: dict[str, tuple[float, float]] = {}  # for each activity: when, and the seconds then left

    def refresh(self, now: float) -> None:
        elapsed = now - self.command.opened
        meter = next(iter(self.command.inner), None)
        left = self._estimator.time_left(meter, now) if meter else None
        if meter is None or left is None:
            self._break_silence(meter.activity if meter else "Working", elapsed)
        elif elapsed + left.seconds < _SECONDS_WORTH_SHOWING:
            return
        elif self._bar or sys.stderr.isatty():  # while a bar is shown, Rich stands in for stderr
            self._draw_bar(meter, left)
        else:
            self._print_line(meter.activity, left, now)

    def _break_silence(self, activity: str, elapsed: float) -> None:
        """Once, if a long job has given nothing to estimate by. A short one on a busy machine does not count."""
        has_spoken = self._announced or self._bar
        if not has_spoken and min(elapsed, time.process_time()) >= _SECONDS_OF_SILENCE:
            self._announced[activity] = (self.command.opened + elapsed, 0.0)
            print_aside(f"{activity}: no estimate yet of the time left.")

    def _print_line(self, activity: str, left: Estimate, now: float) -> None:
        """Once; and again only if the estimate proves to be less than half the truth."""
        then, promised = self._announced.get(activity, (now, 0.0))
        if left.seconds >= _LEAST_SECONDS_LEFT and now - then + left.seconds > 2 * promised:
            self._announced[activity] = (now, now - then + left.seconds)
            print_aside(f"{activity}: {_worded(left)}.")

    def _draw_bar(self, meter: Meter, left: Estimate) -> None:
        if self._bar is None or self._bar.meter is not meter:
            if left.seconds < _LEAST_SECONDS_LEFT:
                return
            self._bar = _Bar(meter)
        self._bar.draw(left)


class _Bar:
    """It is erased as its meter closes, by the thread that closes it."""

    def __init__(self, meter: Meter) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        self.meter = meter
        self._lock = threading.Lock()
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,  # or Rich would send what is written to stdout meanwhile through stderr
        )
        self._task = self._progress.add_task(meter.activity, total=meter.total, left="")
        meter.on_close = self._erase

    def draw(self, left: Estimate) -> None:
        with self._lock:
            if not self.meter.closed:
                self._progress.update(self._task, completed=self.meter.done, left=_worded(left))
                self._progress.start()
                self._progress.refresh()

    def _erase(self) -> None:
        with self._lock:
            self._progress.stop()


def duration(seconds: float) -> str:
    """A rough length of time, in the largest unit of which there are at least two."""
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")


def _worded(left: Estimate) -> str:
    return f"{left.qualifier} {duration(left.seconds)} left"
