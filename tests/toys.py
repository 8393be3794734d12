"""Learners whose outcomes are known in closed form, for testing everything around learners."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from triggerlab.core.learner import Learner
from triggerlab.core.runs import Runs
from triggerlab.core.settings import setting
from triggerlab.support.streams import seed_word


@dataclass(frozen=True, kw_only=True)
class Dice(Learner):
    """Succeeds after a uniform 1 to `sides` sentences, and holds the first failing grammar until then."""

    name = "dice"
    default_runs = 300
    default_sentences = 80

    sides: int = setting(100, "the longest wait")

    def accelerated(self, scenario, sentences):
        wrong = np.flatnonzero(~scenario.goal)[0]

        def simulate(batch):
            numbers = np.arange(batch.first, batch.first + batch.count)
            wait = (seed_word(batch.key, numbers, 0) % np.uint64(self.sides)).astype(np.int64) + 1
            success = wait <= batch.sentences
            return Runs(
                final=np.where(success, scenario.target, wrong),
                success=success,
                sentences=np.minimum(wait, batch.sentences),
                timed_out=~success,
                success_at=wait[:, None] <= batch.checkpoints,
                details={"roll": wait / self.sides},
            )

        return simulate


@dataclass(frozen=True, kw_only=True)
class Gated(Dice):
    """Dice that wait at run 5,000 while the folder $GATE has a file `closed`, leaving their process id there."""

    def accelerated(self, scenario, sentences):
        simulate, gate = super().accelerated(scenario, sentences), Path(os.environ["GATE"])

        def wait_and_simulate(batch):
            while batch.first + batch.count > 5_000 and (gate / "closed").exists():
                (gate / f"{os.getpid()}.pid").touch()
                time.sleep(0.02)
            return simulate(batch)

        return wait_and_simulate


def waiting_at(gate):
    """The id of a process that has reached the gate."""
    deadline = time.monotonic() + 120
    while not (found := list(gate.glob("*.pid"))):
        assert time.monotonic() < deadline, "nothing reached the gate"
        time.sleep(0.02)
    return int(found[0].stem)
