"""Ctrl-C stops the work itself, and not only the wait for it."""

import _thread
import ctypes
import os
import subprocess
import sys
import threading
import time

import pytest

import triggerlab as tl
from triggerlab.support import compiling
from triggerlab.support.kernels import kernel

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


# Python drops an exception that is raised in a finalizer or in a callback from C, and compiling runs many of both.
SIGNALLED = """
import os, signal, sys, time
from triggerlab.cli import main

class Signaller:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(0.3)

def job(application, words):
    Signaller()
    for _ in range(200):
        time.sleep(0.1)

main._run = job
main.program()
"""


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_a_signal_that_arrives_in_a_finalizer_still_ends_the_program():
    ran = subprocess.run([sys.executable, "-c", SIGNALLED, "show"], capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stderr) == (130, "")


def test_ctrl_c_is_not_lost_in_a_callback_of_the_compiler(monkeypatch):
    @ctypes.CFUNCTYPE(None)
    def callback():
        _thread.interrupt_main()
        time.sleep(0.5)

    monkeypatch.setattr(compiling, "_compile", lambda *arguments: callback())
    with pytest.raises(KeyboardInterrupt):
        kernel(lambda value: value).compiled(1)
