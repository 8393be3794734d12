"""How far a long job is, on stderr. A short job shows nothing."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TypeVar

from triggerlab.cli.notices import print_notice
from triggerlab.support.errors import counted
from triggerlab.support.progress import Stride

Item = TypeVar("Item")

_SECONDS_TO_MEASURE = 2.0
_SECONDS_A_STALL = 1.5
_SECONDS_TO_WARM_UP = 10.0
_SECONDS_WORTH_SHOWING = 3.0
_UNITS = (("year", 31_557_600), ("day", 86_400), ("hour", 3_600), ("minute", 60))


def watch(
    items: Iterable[Item], total: int, activity: str, clock: Callable[[], float] = time.monotonic
) -> Iterator[Item]:
    """The same items, with a bar in a terminal and one line with the estimate anywhere else."""
    pace, show = _Pace(clock), None
    with ExitStack() as stack:
        for item in items:
            pace.advance(item.parts if isinstance(item, Stride) else 1)
            if (left := pace.seconds_until(total)) is not None:
                if show is None and left >= _SECONDS_WORTH_SHOWING:
                    show = _bar(activity, stack) if sys.stderr.isatty() else _line(activity, left)
                if show:
                    show(pace.done / total, left)
            yield item


class _Pace:
    """Loading and compiling would spoil an estimate, so the first part and any early stall are left out of it."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._opened = self._since = self._latest = clock()
        self.done = self._done_before = 0.0

    def advance(self, parts: float) -> None:
        if not parts:
            return
        now, first = self._clock(), not self.done
        self.done += parts
        if first or (now - self._latest > _SECONDS_A_STALL and self._latest - self._opened < _SECONDS_TO_WARM_UP):
            self._since, self._done_before = now, self.done
        self._latest = now

    def seconds_until(self, total: float) -> float | None:
        spent = self._latest - self._since
        return spent * (total - self.done) / (self.done - self._done_before) if spent >= _SECONDS_TO_MEASURE else None


def duration(seconds: float) -> str:
    """A rough length of time, in the largest unit of which there are at least two."""
    unit, length = next(((unit, length) for unit, length in _UNITS if seconds >= 2 * length), ("second", 1))
    return counted(max(1, round(seconds / length)), unit)


def _line(activity: str, left: float) -> Callable[[float, float], None]:
    print_notice(f"{activity}: about {duration(left)} left.")
    return lambda share, left: None


def _bar(activity: str, stack: ExitStack) -> Callable[[float, float], None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}", markup=False),
    )
    # Left alone, Rich would send what is written to stdout meanwhile through stderr.
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4)
    task = bar.add_task(activity, total=1, left="")
    stack.enter_context(bar)
    return lambda share, left: bar.update(task, completed=share, left=f"about {duration(left)} left")
