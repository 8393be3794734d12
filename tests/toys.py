"""A learner whose outcomes are known in closed form, for testing everything around learners."""

from dataclasses import dataclass

import numpy as np

from triggerlab.core.learner import Learner, Runs, setting
from triggerlab.support.streams import seed_word


@dataclass(frozen=True, kw_only=True)
class Dice(Learner):
    """Succeeds after a uniform 1 to `sides` sentences, and holds the first failing grammar until then."""

    name = "dice"
    default_runs = 300
    default_sentences = 80

    sides: int = setting(100, "the longest wait")

    def simulator(self, scenario):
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
