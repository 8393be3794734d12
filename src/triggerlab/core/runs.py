"""What is asked of a simulator, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from triggerlab.support.arrays import Array, Mask


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Runs `first` to `first + count - 1` of the stream `key`. A run's outcome depends on its number alone."""

    key: np.uint64
    first: int
    count: int
    sentences: int
    checkpoints: Array  # rising sentence counts, none above `sentences`
    values: bool = False  # whether to give `Runs.values_at`


@dataclass(frozen=True, kw_only=True)
class Runs:
    """How some simulated learners ended, a row a run. A run that has stopped stays as it is at later checkpoints."""

    final: Array  # a grammar's number in a listed space, and otherwise a row for each
    success: Mask
    sentences: Array  # int64: how many were heard before stopping
    timed_out: Mask  # it had a reason to stop early, and did not meet it
    success_at: Mask  # runs x checkpoints
    grammar_at: Array | None = None  # runs x checkpoints, each like an entry of `final`
    values_at: dict[str, Array] = field(default_factory=dict)  # runs x checkpoints: each of `Learner.values`
    details: dict[str, Array] = field(default_factory=dict)  # more of this learner's own, such as final weights


Simulator = Callable[[Batch], Runs]
