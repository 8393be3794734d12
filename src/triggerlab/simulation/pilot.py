"""How long a run will take, from the time that shorter ones do."""

import time

import numpy as np

from triggerlab.core.runs import Batch, Simulator
from triggerlab.support.progress import Estimate

_FIRST_SENTENCES = 16
_GROWTH = 4
_SECONDS_ENOUGH = 0.05


def time_of_batch(simulator: Simulator, runs: int, sentences: int) -> Estimate:
    """Runs that were cut short are taken to hear every sentence. If they could stop sooner, that is an upper bound."""
    length = min(_FIRST_SENTENCES, sentences)
    _timed(simulator, runs, length)  # the first call may load a kernel
    while True:
        seconds, timed_out = _timed(simulator, runs, length)
        if length == sentences or seconds >= _SECONDS_ENOUGH:
            break
        length = min(length * _GROWTH, sentences)
    may_stop_sooner = timed_out and length < sentences
    return Estimate(seconds * sentences / length, "up to" if may_stop_sooner else "about")


def _timed(simulator: Simulator, runs: int, sentences: int) -> tuple[float, bool]:
    """This thread's own time, since the job itself is running on every core."""
    batch = Batch(key=np.uint64(0), first=0, count=runs, sentences=sentences, checkpoints=np.zeros(0, np.int64))
    began = time.thread_time()
    outcome = simulator(batch)
    return time.thread_time() - began, bool(outcome.timed_out.any())
