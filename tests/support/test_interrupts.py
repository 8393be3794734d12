"""Ctrl-C stops the work itself, and not only the wait for it."""

import _thread
import subprocess
import sys
import threading

import pytest

import triggerlab as tl

ENDLESS = 10**12


def assert_ctrl_c_stops(job):
    job(20)  # so that its kernel is loaded
    earlier = set(threading.enumerate())
    timer = threading.Timer(0.3, _thread.interrupt_main)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            job(ENDLESS)
    finally:
        timer.cancel()
    for thread in set(threading.enumerate()) - earlier:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.parametrize(
    ("learner", "runs"),
    [
        ("tla", 1),
        ("genetic:population=4", 1),
        ("genetic", 1),
        ("variational:threshold=0,penalty=yes", 16),
        ("variational:threshold=0,penalty=yes", 1),
    ],
    ids=["jumps", "driver", "bits", "lanes", "one lane"],
)
def test_ctrl_c_stops_one_very_long_run(learner, runs, either_way):
    space = tl.load("stress-qi" if learner == "genetic" else "v2")
    options = {"target": space.names[4], "learner": learner, "runs": runs, "noise": 0.2, "seed": 1, "workers": 1}
    assert_ctrl_c_stops(lambda sentences: tl.simulate(space, sentences=sentences, **options))


def test_ctrl_c_stops_a_very_long_trace(either_way):
    options = {"target": "L5", "learner": "variational:threshold=0", "seed": 1}
    assert_ctrl_c_stops(lambda sentences: tl.trace("v2", sentences=sentences, **options))


PROGRAM = """
import threading
import triggerlab as tl
from triggerlab.support.parallel import Pool

sets, started = tl.load("forty").sets, threading.Event()

def work(shared, task):
    while task:
        sets.legal & ~sets.having(3, 0)
        sets.tidy()
        started.set()
    started.wait()
    raise SystemExit(7)

list(Pool(2).unordered(work, None, [True, False]))
"""


def test_python_ends_cleanly_while_a_thread_is_making_diagrams():
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stderr) == (7, "")
