"""Work in plain Python is shared among processes."""

import os
import signal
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


INTERRUPTER = """
import os, signal, sys

class Finder:
    def find_spec(self, name, *others):
        if name == os.environ["INTERRUPTED_IMPORT"] and os.environ["INTERRUPTED_PROGRAM"] in " ".join(sys.orig_argv):
            open("interrupted", "w").close()
            os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
"""


def interrupted(folder, words, *, program, importing):
    """Run Python, and send Ctrl-C to the process whose command has `program` as it imports a module."""
    (folder / "sitecustomize.py").write_text(INTERRUPTER)
    settings = {"PYTHONPATH": str(folder), "INTERRUPTED_IMPORT": importing, "INTERRUPTED_PROGRAM": program}
    ran = subprocess.run(
        [sys.executable, *words], cwd=folder, env=os.environ | settings, capture_output=True, text=True, timeout=60
    )
    assert (folder / "interrupted").exists()
    return ran


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("library", ["typer", "polars"])
def test_ctrl_c_is_quiet_while_the_program_starts(tmp_path, library):
    ran = interrupted(tmp_path, ["-m", "triggerlab", "learnability", "v2"], program="triggerlab", importing=library)
    assert (ran.returncode, ran.stdout, ran.stderr) == (-signal.SIGINT, "", "")


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_ctrl_c_does_not_reach_a_process_that_is_starting(tmp_path):
    program = """
import contextlib, os, time
from triggerlab.support.parallel import Pool

def work(shared, task):
    time.sleep(0.02)
    return os.getpid()

with contextlib.closing(Pool(2).in_processes().map(work, None, range(1000))) as workers:
    print(any(worker != os.getpid() for worker in workers))
"""
    ran = interrupted(tmp_path, ["-c", program], program="popen_loky", importing="loky")
    assert (ran.stdout, ran.stderr) == ("True\n", "")
