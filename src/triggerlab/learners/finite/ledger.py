"""Where the kernels write how each run went."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.learner import Batch, Runs
from triggerlab.support.arrays import Array, Mask

NOT_STOPPED = -1


class Ledger(NamedTuple):
    pauses: Array  # the checkpoints, and then the last sentence
    held: Array  # runs x pauses x the width of a grammar
    success: Mask  # runs x pauses
    stopped_at: Array  # the sentence at which each run stopped at success

    @classmethod
    def blank(cls, batch: Batch, width: int = 1) -> "Ledger":
        pauses = np.array([*batch.checkpoints, batch.sentences], np.int64)
        shape = batch.count, len(pauses)
        stopped_at = np.full(batch.count, NOT_STOPPED, np.int64)
        return cls(pauses, np.empty((*shape, width), np.int32), np.empty(shape, bool), stopped_at)

    def runs(self, *, stops: bool, listed: bool = True) -> Runs:
        """`stops` says whether a success would have stopped a run."""
        running = self.stopped_at == NOT_STOPPED
        return Runs(
            final=self.held[:, -1, 0] if listed else self.held[:, -1],
            success=self.success[:, -1],
            sentences=np.where(running, self.pauses[-1], self.stopped_at),
            timed_out=running & stops,
            grammar_at=self.held[:, :-1, 0] if listed else None,
            success_at=self.success[:, :-1],
        )
