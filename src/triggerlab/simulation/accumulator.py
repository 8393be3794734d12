"""What is remembered of a simulation as its chunks come in, in bounded memory."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from triggerlab.core.runs import Runs
from triggerlab.simulation.jobs import Chunk, Job
from triggerlab.simulation.journal import Journal
from triggerlab.simulation.rows import bytes_in, first_rows, joined
from triggerlab.simulation.tallies import NOTHING_COUNTED, Tally

MOST_BYTES_HELD = 2**26
_MOST_SAMPLED_A_SCENARIO = 1_000
_MOST_SAMPLED = 64_000


def sample_size(scenarios: int) -> int:
    """How many of each scenario's first runs are always kept, for a learner's own summaries."""
    return max(1, min(_MOST_SAMPLED_A_SCENARIO, _MOST_SAMPLED // scenarios))


class Accumulator:
    """Each scenario's tally, median and first runs; and every run, for as long as they all fit."""

    def __init__(self, job: Job, journal: Journal | None = None) -> None:
        self.job = job
        self._journal = journal
        self.tallies: dict[int, Tally] = {}
        self.medians: dict[int, float | None] = {}
        self.sample_size = sample_size(len(job.scenarios))
        keeps_every_run = job.keep >= max(budget.runs for budget in job.budgets)
        self.chunks: list[Chunk] | None = [] if keeps_every_run else None
        self._samples: dict[int, dict[int, Runs]] = defaultdict(dict)
        self._bytes = 0

    def receive(self, chunks: list[Chunk]) -> None:
        """Take in new work, and save it if there is a journal."""
        if self._journal:
            self._journal.add(chunks)
        for chunk in chunks:
            self.add(chunk)

    def add(self, chunk: Chunk) -> None:
        self._count(chunk.span.scenario, chunk.tally)
        if sampled := first_rows(chunk.rows, self.sample_size - chunk.span.first):
            self._samples[chunk.span.scenario][chunk.span.first] = sampled
        if self.chunks is not None and chunk.rows is not None:
            self.chunks.append(chunk)
            self._bytes += bytes_in(chunk.rows)
            if self._bytes > MOST_BYTES_HELD:
                self.chunks = None

    def sample(self, scenarios: Iterable[int]) -> Runs:
        """The first runs of some scenarios that have one learner."""
        parts = []
        for number in scenarios:
            by_first_run = self._samples[number]
            parts += [by_first_run[first] for first in sorted(by_first_run)]
        return joined(parts)

    def _count(self, number: int, tally: Tally) -> None:
        if number in self.tallies:
            tally += self.tallies[number]
        if tally.runs == self.job.budgets[number].runs:
            self.medians[number] = tally.sentences.median
            tally = replace(tally, sentences=NOTHING_COUNTED)
        self.tallies[number] = tally
