"""Simulation as jobs grow: two cores against one, the cost of bookkeeping, and memory when writing every run."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measure import best_time, command_cost, report

import triggerlab as tl
from triggerlab.commands.shared.study import plan
from triggerlab.core.runs import Batch
from triggerlab.learning.driver import simulator_for


class Counting(tl.RuleLearner):
    """Plain Python, and its states have no end, so it is followed sentence by sentence."""

    def begin(self, grammar):
        return grammar, 0

    def grammar(self, state):
        return state[0]

    def step(self, space, state, form):
        grammar, heard = state
        choices = [grammar] if space.licenses(grammar, form) else space.neighbours(grammar)
        return {(choice, heard + 1): 1 / len(choices) for choice in choices}


JOBS = (
    {"learner": "tla", "target": "english", "runs": 10_000_000},
    {"learner": "tla", "target": "all", "runs": 1_000},
    {"learner": "genetic", "target": "english", "runs": 4_000},
    {"learner": "variational:threshold=0", "target": "english", "runs": 512, "sentences": 500_000},
    {"learner": Counting(), "target": "english", "runs": 1_000, "sentences": 100},  # mostly proving that it may stop
    {"learner": Counting(), "target": "english", "runs": 2_000, "sentences": 100, "noise": 0.01},
)


def cores(space):
    rows = []
    for job in JOBS:
        simulate = partial(tl.simulate, space, seed=1, **job)
        assert simulate(workers=1).summary.equals(simulate(workers=2).summary)
        one, two = (best_time(partial(simulate, workers=workers)) for workers in (1, 2))
        columns = {
            "learner": getattr(job["learner"], "spec", job["learner"]),
            "target": job["target"],
            "runs": job["runs"],
        }
        rows.append({**columns, "one core (s)": one, "two cores (s)": two, "speed-up": one / two})
    report("Two cores against one, on colag (target: 1.8x)", rows)


def bookkeeping(space):
    scenario, rows = plan(space, target="english", simulated=True).single, []
    for runs in (100_000, 1_000_000):
        batch = Batch(key=np.uint64(1), first=0, count=runs, sentences=10_000, checkpoints=np.zeros(0, np.int64))
        bare = best_time(partial(simulator_for(scenario.learner, scenario, batch.sentences), batch))
        whole = best_time(lambda n=runs: tl.simulate(space, target="english", runs=n, seed=1, workers=1).summary)
        rows.append({"runs": runs, "kernel (s)": bare, "simulate (s)": whole, "ratio": whole / bare})
    report("simulate against the bare TLA kernel, on one core", rows)


def streaming():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for ending in ("csv", "parquet"):
            for runs in (3_000_000, 30_000_000):
                output = Path(folder, f"runs.{ending}")
                words = "simulate", "v2", "--target", "L5", "--each", "--seed", "1", "--runs", str(runs)
                cost = command_cost(*words, "-o", str(output), repeats=1)
                rows.append({"format": ending, "runs": runs, "seconds": cost.seconds, "peak MB": cost.megabytes})
                output.unlink()
    report("Writing a row a run", rows)


if __name__ == "__main__":
    streaming()  # first, because a child's peak memory starts at its parent's
    colag = tl.load("colag")
    cores(colag)
    bookkeeping(colag)
