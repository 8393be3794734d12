"""What is counted about simulated runs. Counts are integers, so the order in which they are added never matters."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.runs import Runs
from triggerlab.support.arrays import Array
from triggerlab.support.normals import Z_95

_DENSE_UP_TO = 2**14  # below this, a slot for every number is quicker than sorting


class Histogram(NamedTuple):
    """Distinct whole numbers, rising, and how often each occurs."""

    values: Array
    counts: Array

    @classmethod
    def of(cls, observed: Array) -> "Histogram":
        if observed.max(initial=0) > _DENSE_UP_TO + 4 * len(observed):
            values, counts = np.unique(observed, return_counts=True)
            return cls(values.astype(np.int64), counts)
        return cls.of_dense(np.bincount(observed))

    @classmethod
    def of_dense(cls, counts: Array) -> "Histogram":
        values = np.flatnonzero(counts != 0)
        return cls(values, counts[values])

    def merge(self, other: "Histogram") -> "Histogram":
        if not len(self.values) or not len(other.values):
            return self if len(self.values) else other
        if (largest := max(self.values[-1], other.values[-1])) <= _DENSE_UP_TO:
            return Histogram.of_dense(self.dense(largest + 1) + other.dense(largest + 1))
        values = np.concatenate([self.values, other.values])
        order = np.argsort(values, kind="stable")
        firsts = np.flatnonzero(np.diff(values[order], prepend=-1))
        counts = np.concatenate([self.counts, other.counts])[order]
        return Histogram(values[order[firsts]], np.add.reduceat(counts, firsts))

    @property
    def median(self) -> float | None:
        if not len(self.values):
            return None
        reached = np.cumsum(self.counts)
        total = reached[-1]
        middle_ranks = [(total - 1) // 2, total // 2]
        lower, upper = self.values[reached.searchsorted(middle_ranks, side="right")]
        return (int(lower) + int(upper)) / 2

    def dense(self, size: int) -> Array:
        """The count of each number from 0 to size - 1."""
        counts = np.zeros(size, np.int64)
        counts[self.values] = self.counts
        return counts


NOTHING_COUNTED = Histogram(np.zeros(0, np.int64), np.zeros(0, np.int64))


@dataclass(frozen=True, eq=False, kw_only=True)
class Tally:
    """Some runs of one scenario, in space that does not grow with their number."""

    runs: int
    successes: int
    timed_out: int
    successes_at: Array  # at each checkpoint
    sentences: Histogram = NOTHING_COUNTED  # of the successful runs
    sums: Array | None = None  # whatever else the job observes

    @classmethod
    def of(cls, runs: Runs, *, sums: Array | None = None) -> "Tally":
        return cls(
            runs=len(runs.success),
            successes=int(np.count_nonzero(runs.success)),
            timed_out=int(np.count_nonzero(runs.timed_out)),
            successes_at=np.array([np.count_nonzero(column) for column in runs.success_at.T], np.int64),
            sentences=Histogram.of(runs.sentences.compress(runs.success)),
            sums=sums,
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            runs=self.runs + other.runs,
            successes=self.successes + other.successes,
            timed_out=self.timed_out + other.timed_out,
            successes_at=self.successes_at + other.successes_at,
            sentences=self.sentences.merge(other.sentences),
            sums=None if self.sums is None else self.sums + other.sums,
        )


def wilson(successes: Any, runs: Any) -> tuple[Array, Array]:
    """Wilson's (1927) 95% interval for a success rate, for numbers or arrays. It reaches 0 or 1 if the rate does."""
    won = np.asarray(successes, float)
    runs = np.asarray(runs, float)
    centre = won + Z_95**2 / 2
    half_width = Z_95 * np.sqrt(won * (runs - won) / runs + Z_95**2 / 4)
    low = (centre - half_width) / (runs + Z_95**2)
    high = (centre + half_width) / (runs + Z_95**2)
    return np.where(won == 0, 0.0, low), np.where(won == runs, 1.0, high)
