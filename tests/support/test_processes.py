"""Work in plain Python is shared among processes."""

import os
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from triggerlab.support import executors
from triggerlab.support.parallel import Pool

PROGRAM = """
import os, pathlib, threading, time
import triggerlab as tl
from moves import anywhere

print("started")
PARENT = os.getpid()
HELPED = pathlib.Path("helped")


class Slow(tl.RuleLearner):
    def begin(self, grammar):
        if os.getpid() != PARENT:
            HELPED.touch()
        in_a_task = threading.current_thread() is not threading.main_thread()
        while in_a_task and not HELPED.exists():  # so the job cannot end until another process has joined it
            time.sleep(0.02)
        return grammar

    def step(self, space, state, form):
        return {state: 1} if space.licenses(state, form) else anywhere(space, state)


def table(workers):
    return JOB.table


shared = table(2)
print(HELPED.exists())
HELPED.touch()
print(shared.equals(table(1)))
"""


@pytest.fixture
def no_delay(monkeypatch):
    monkeypatch.setattr(executors, "SECONDS_BEFORE_PROCESSES", 0)


@pytest.mark.parametrize(
    "job",
    [
        'tl.simulate("v2", learner=Slow, runs=50, seed=1, each=True, workers=workers)',
        'tl.learnability("v2", learner=Slow, target="all", workers=workers)',
    ],
    ids=["simulation", "sweep"],
)
def test_a_script_needs_no_main_guard_and_gets_the_same_result(job, tmp_path):
    (tmp_path / "moves.py").write_text((Path(__file__).parent / "two-files" / "moves.py").read_text())
    (tmp_path / "program.py").write_text(PROGRAM.replace("JOB", job))
    ran = subprocess.run([sys.executable, "program.py"], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (ran.stdout.split(), ran.stderr) == (["started", "True", "True"], "")


def test_a_short_job_starts_no_process(monkeypatch):
    monkeypatch.setattr(executors, "SECONDS_BEFORE_PROCESSES", 600)
    assert set(Pool(4).in_processes().map(lambda shared, task: os.getpid(), None, range(50))) == {os.getpid()}


def test_what_cannot_be_pickled_runs_here_with_a_notice(no_delay, caplog):
    def work(lock, task):
        time.sleep(0.01)
        return task

    outcomes = Pool(2).in_processes().map(work, threading.Lock(), range(6000))
    with closing(outcomes):
        assert any("cannot pickle" in caplog.text for _ in outcomes)
        assert next(outcomes) > 0


def test_the_task_of_a_process_that_dies_is_done_here(no_delay, caplog):
    def work(parent, task):
        if os.getpid() != parent:
            os._exit(1)
        time.sleep(0 if warned[0] else 0.05)
        return task

    warned, done = [False], []
    for task in Pool(2).in_processes().map(work, os.getpid(), range(1200)):
        warned[0] = bool(caplog.text)
        done.append(task)
    assert done == list(range(1200))
    assert "Other processes cannot share this job" in caplog.text
