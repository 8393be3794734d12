"""Where a kernel writes how each run went."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.runs import Batch, Runs
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.interrupts import stop_flag

NOT_STOPPED = -1


class Record(NamedTuple):
    checkpoints: Array  # rising sentence counts; the runs end at the last
    grammars: Array  # runs x checkpoints x the width of a grammar
    success: Mask  # runs x checkpoints
    stopped_at: Array  # the sentence after which each run stopped
    stop_flag: Array  # set if the runs are abandoned, as after Ctrl-C


def blank_record(runs: int, checkpoints: Array, width: int = 1) -> Record:
    shape = runs, len(checkpoints)
    return Record(
        checkpoints=np.array(checkpoints, np.int64),
        grammars=np.empty((*shape, width), np.int32),
        success=np.empty(shape, bool),
        stopped_at=np.full(runs, NOT_STOPPED, np.int64),
        stop_flag=stop_flag(),
    )


def record_for(batch: Batch, width: int = 1) -> Record:
    return blank_record(batch.count, np.append(batch.checkpoints, batch.sentences), width)


def runs_in(record: Record, *, could_stop: bool, listed: bool = True) -> Runs:
    running = record.stopped_at == NOT_STOPPED
    grammars = record.grammars[:, :, 0] if listed else record.grammars
    return Runs(
        final=grammars[:, -1],
        success=record.success[:, -1],
        sentences=np.where(running, record.checkpoints[-1], record.stopped_at),
        timed_out=running & could_stop,
        grammar_at=grammars[:, :-1],
        success_at=record.success[:, :-1],
    )
