"""A simulation that saves its work beside its output as it goes, so that it can be resumed."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from triggerlab.commands.shared.loading import LearnerLike
from triggerlab.commands.shared.study import Study
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.simulation.accumulator import Accumulator
from triggerlab.simulation.descriptions import describe
from triggerlab.simulation.jobs import Job, run_job
from triggerlab.simulation.journal import Journal
from triggerlab.simulation.resuming import resumed, unfinished
from triggerlab.support.files import check_writable
from triggerlab.support.parallel import Pool

Saved = TypeVar("Saved")


def run_stored(
    job: Job,
    space: GrammarSpace,
    options: Mapping[str, object],
    pool: Pool,
    output: Path,
    save: Callable[[Accumulator, Journal], Saved],
    *,
    resume: bool,
    seeded: bool,
) -> tuple[Saved, int]:
    """What `save` gives, and how many runs were finished before. Stored work must have had the same `options`."""
    check_writable(output)
    with unfinished(output, resume) as journal:
        if (stored := journal.description) and not seeded:
            job = replace(job, seed=stored["seed"])
        accumulator = Accumulator(job, journal)
        finished = resumed(accumulator, journal, describe(job, space, **options))
        run_job(job, pool, accumulator.receive, finished=finished)
        return save(accumulator, journal), sum(span.runs for span in finished)


def stored_options(study: Study[Scenario], learners: Sequence[LearnerLike], shown: str) -> dict[str, object]:
    """What decides the result besides the job itself. An option that an earlier release lacked is None if unused."""
    return {
        "each": shown == "each",
        "order": shown == "order" or None,
        "development": shown == "development" or None,
        "vary": [each.values_phrase for each in study.conditions] if study.varied else None,
        "script": _script_digests(learners),
    }


def _script_digests(learners: Sequence[LearnerLike]) -> list[str]:
    """A digest of each script that defines a learner."""
    paths = [spec.rpartition(".py:")[0] for spec in learners if isinstance(spec, str) and ".py:" in spec]
    return [hashlib.sha256(Path(f"{path}.py").read_bytes()).hexdigest() for path in paths]
