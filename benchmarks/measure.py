"""Timing and peak memory, shared by every benchmark."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tabulate import tabulate


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def best_time(job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    """The shortest of several calls, in seconds. Call the job once beforehand to time it warm."""
    times = []
    for _ in range(repeats):
        began = clock()
        job()
        times.append(clock() - began)
    return min(times)


def process_cost(command: Sequence[str], repeats: int = 3, *, cpu: bool = False) -> Cost:
    """The shortest of several runs of a whole process, with its peak memory. With `cpu`, in CPU time.

    A child's peak starts at its parent's, so call this before loading anything large.
    """
    costs = []
    for _ in range(repeats):
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise RuntimeError(f"{' '.join(command)} failed")
        seconds = usage.ru_utime + usage.ru_stime if cpu else time.perf_counter() - began
        costs.append(Cost(seconds, usage.ru_maxrss / 1024))
    return min(costs)


def command_cost(*words: str, repeats: int = 3) -> Cost:
    return process_cost([sys.executable, "-m", "triggerlab", *words], repeats)


def python_cost(code: str, repeats: int = 3) -> Cost:
    return process_cost([sys.executable, "-c", code], repeats)


def report(title: str, rows: list[dict[str, object]]) -> None:
    print(f"\n{title}\n\n{tabulate(rows, headers='keys', tablefmt='github', floatfmt='.3g', intfmt=',')}", flush=True)
