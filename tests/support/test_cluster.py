"""A real Dask cluster on loopback, started as the manual says."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pytest
import toys
from running import run

import triggerlab as tl
from triggerlab.support.interrupts import Abandoned, stop_if_abandoned
from triggerlab.support.parallel import Pool

distributed = pytest.importorskip("distributed")

TWO_FILES = Path(__file__).parent / "two-files"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    workers: dict
    gate: Path
    dask: object


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


def ask(address, question):
    with distributed.Client(address, set_as_default=False) as client:
        return question(client)


@contextmanager
def started(folder, workers):
    environment = {**os.environ, "GATE": str(folder), "PYTHONPATH": str(Path(toys.__file__).parent)}
    processes, contact = [], folder / "scheduler.json"

    def dask(*words):
        command = [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK, "--scheduler-file", contact]
        processes.append(subprocess.Popen(command, env=environment, cwd=folder, stderr=subprocess.DEVNULL))
        return processes[-1]

    try:
        dask("scheduler", "--port", 0)
        crew = [dask("worker", "--no-nanny", "--nthreads", 1, "--local-directory", folder) for _ in range(workers)]
        address = json.loads(eventually(lambda: contact.exists() and contact.read_text()))["address"]
        ask(address, lambda client: workers and client.wait_for_workers(workers, timeout=120))
        yield Cluster(address, {worker.pid: worker for worker in crew}, folder, dask)
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster"), workers=2) as cluster:
        yield cluster


def shared_objects_on(cluster):
    plugins = ask(cluster.address, lambda client: client.run(lambda dask_worker: list(dask_worker.plugins)))
    return str(plugins).count("triggerlab")


def test_a_large_object_reaches_each_worker_once_and_is_cleared_away(cluster):
    def sign(shared, task):
        shared["book"].append(task)
        time.sleep(0.01)
        return task, os.getpid(), len(shared["book"])

    book = []
    with Pool(scheduler=cluster.address).holding(book) as pool:
        outcomes = [*pool.map(sign, {"book": book}, range(20)), *pool.map(sign, {"book": book}, range(20, 40))]
        assert shared_objects_on(cluster) == len(cluster.workers)
    assert [task for task, _, _ in outcomes] == list(range(40))
    for worker in cluster.workers:
        signed = sorted(visits for _, pid, visits in outcomes if pid == worker)
        assert signed == list(range(1, len(signed) + 1))
    assert shared_objects_on(cluster) == 0


def test_a_task_that_is_abandoned_stops_on_its_worker(cluster):
    def work(gate, endless):
        while not endless and not (gate / "began").exists():
            time.sleep(0.01)
        try:
            while endless:
                (gate / "began").touch()
                stop_if_abandoned()
        except Abandoned:
            (gate / "stopped").touch()

    with closing(Pool(scheduler=cluster.address).unordered(work, cluster.gate, [True, False])) as outcomes:
        next(outcomes)
    assert eventually((cluster.gate / "stopped").exists)


def test_an_exact_sweep_is_the_same_on_a_cluster(cluster):
    command = "learnability v2 --pairs --format csv"
    assert run(command, "--scheduler", cluster.address).rows == run(command).rows


def test_built_in_learners_are_the_same_on_a_cluster(cluster):
    options = {"learner": ["tla", "genetic"], "target": "L5", "runs": 20, "sentences": 40, "seed": 3}
    there = tl.simulate("v2", scheduler=cluster.address, **options)
    assert there.runs.equals(tl.simulate("v2", workers=1, **options).runs)


def test_a_refusal_on_a_worker_is_an_ordinary_error(cluster):
    ran = run("simulate v2 --learner variational --start L1 --scheduler", cluster.address)
    assert ran.status == 2
    assert "--start L1" in ran.err
    assert eventually(lambda: shared_objects_on(cluster) == 0)


def test_the_modules_beside_a_script_travel_with_it(cluster, tmp_path):
    other = Path(shutil.copytree(TWO_FILES, tmp_path / "other"))
    (other / "moves.py").write_text("def anywhere(space, state):\n    return {state: 1}\n")
    options = {"learner": [f"{folder / 'mine.py'}:Wander" for folder in (TWO_FILES, other)], "target": "L5"}
    options |= {"runs": 20, "sentences": 40, "seed": 3}
    there = tl.simulate("v2", scheduler=cluster.address, **options)
    assert there.runs.equals(tl.simulate("v2", workers=1, **options).runs)


def test_the_modules_beside_a_program_travel_with_it(cluster, monkeypatch):
    monkeypatch.chdir(TWO_FILES)
    monkeypatch.syspath_prepend(TWO_FILES)
    try:
        options = {"learner": import_module("mine").Wander, "target": "L5", "runs": 20, "sentences": 40, "seed": 3}
        assert tl.simulate("v2", scheduler=cluster.address, **options).runs.equals(tl.simulate("v2", **options).runs)
    finally:
        del sys.modules["mine"], sys.modules["moves"]


def test_a_client_may_be_the_scheduler_and_stays_open(cluster):
    with distributed.Client(cluster.address, set_as_default=False) as client:
        assert tl.learnability("v2", scheduler=client).table.equals(tl.learnability("v2").table)
        assert client.submit(abs, -1).result() == 1
    with pytest.raises(tl.TriggerlabError, match="closed"):
        tl.learnability("v2", scheduler=client)


def test_an_adaptive_cluster_grows_with_the_work_left():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as growing:
        growing.adapt(minimum=1, maximum=3, interval="100ms")
        outcomes = Pool(scheduler=growing).unordered(lambda seconds, task: time.sleep(seconds), 0.1, range(600))
        with closing(outcomes):
            assert any(len(growing.workers) == 3 for _ in outcomes)


def test_a_worker_without_triggerlab_gets_one_message_though_it_joins_late(cluster):
    without = "import sys; sys.modules['triggerlab'] = None"
    late = None
    try:
        with pytest.raises(tl.TriggerlabError, match=r"the worker at tcp://127\S+ lacks triggerlab\. Install"):
            for _ in Pool(scheduler=cluster.address).unordered(lambda wait, task: time.sleep(wait), 0.1, range(1200)):
                late = late or cluster.dask("worker", "--no-nanny", "--nthreads", 1, "--preload", without)
        ran = run("simulate v2 --runs 1e5 --scheduler", cluster.address)
        assert (ran.status, "lacks triggerlab" in ran.err) == (2, True)
    finally:
        if late:
            late.kill()
            late.wait()


def test_a_killed_worker_changes_nothing(cluster, monkeypatch):
    monkeypatch.setenv("GATE", str(cluster.gate))
    options = {"learner": f"{toys.__file__}:Gated", "target": ["L1", "L5"], "runs": 30_000, "seed": 4}
    expected = tl.simulate("v2", workers=1, **options)
    (cluster.gate / "closed").touch()
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(tl.simulate, "v2", scheduler=cluster.address, **options)
        try:
            victim = cluster.workers.pop(toys.waiting_at(cluster.gate))
            victim.kill()
            victim.wait()
        finally:
            (cluster.gate / "closed").unlink()
        result = job.result(120)
    assert result.runs.equals(expected.runs)
    assert result.summary.equals(expected.summary)


def test_an_address_that_does_not_answer(monkeypatch):
    monkeypatch.setattr("triggerlab.support.cluster.SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ran = run("simulate v2 --scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert ran.status == 2
    assert "dask scheduler" in ran.err


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "triggerlab.support.cluster", raising=False)
    ran = run("simulate v2 --scheduler unused")
    assert ran.status == 2
    assert "pip install distributed" in ran.err
