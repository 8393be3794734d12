"""Carrying on from a journal, but only with the very job that began it."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from triggerlab.core.learner import Runs
from triggerlab.simulation.accumulator import Accumulator
from triggerlab.simulation.jobs import Chunk, Job
from triggerlab.simulation.journal import Journal, journal_path
from triggerlab.simulation.rows import first_rows
from triggerlab.simulation.scheduling import Span
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.files import is_stream
from triggerlab.support.parallel import Pool
from triggerlab.support.version import VERSION

_RUNS_RECHECKED = 64
_DIFFERENCES = {"space": "the space", "script": "the learner's script", "noise_model": "--noise-model"}


@contextmanager
def unfinished(output: Path, resume: bool) -> Iterator[Journal]:
    """The journal beside `output`. It is deleted if the block finishes, or if it holds no work."""
    path = journal_path(output)
    if resume and output.exists() and not path.exists():
        raise TriggerlabError(f"{output} is finished, so there is nothing to resume. Leave out --resume to replace it.")
    journal = Journal(None if is_stream(output) else path)
    if journal.description and not resume:
        journal.close()
        raise TriggerlabError(
            f"{path} holds an unfinished run. Add --resume to finish it, or delete it to start again."
        )
    try:
        yield journal
    except BaseException as error:
        if _is_empty(journal):
            journal.delete()
        elif isinstance(error, KeyboardInterrupt) and journal.path:
            logging.getLogger("triggerlab").warning("Stopped. The work so far is kept: add --resume to carry on.")
        raise
    else:
        journal.delete()
    finally:
        journal.close()


def _is_empty(journal: Journal) -> bool:
    try:
        return not journal.description
    except TriggerlabError:  # after a failure of the disk, whose own message matters more
        return False


def describe(job: Job, space: Space | RankingSpace, **options: Any) -> dict[str, Any]:
    """Everything that decides a job's result, as JSON."""
    first = job.scenarios[0]
    budgets = [job.budgets[number] for number in job.examples]
    description = {
        "space": _digest(*_contents(space)),
        "target": _digest([scenario.target_name for scenario in job.scenarios]),
        "learner": [job.scenarios[number].learner.spec for number in job.examples],
        **{name: getattr(first, name) for name in ("start", "success", "noise", "noise_model")},
        "input": first.input and _digest(sorted((form, float(n)) for form, n in first.input.weights.items())),
        "runs": [budget.runs for budget in budgets],
        "sentences": [budget.sentences for budget in budgets],
        "after": [budget.checkpoints for budget in budgets],
        "seed": job.seed,
        **options,
    }
    return json.loads(json.dumps(description))


def resumed(accumulator: Accumulator, journal: Journal, description: dict[str, Any]) -> list[Span]:
    """Enter in the accumulator what the journal holds of this job, and say which spans those are."""
    job, stored = accumulator.job, journal.description
    if not stored:
        journal.begin({**description, "version": VERSION})
        return []
    same_release = stored["version"] == VERSION
    if not same_release:  # a stream is named by the spec that its learner had then
        description = {**description, "learner": [job.scenarios[n].learner.stream_name for n in job.examples]}
    _check_description(stored, description, journal)
    finished = []
    openings: dict[int, Chunk] = {}
    for chunk in journal.chunks():
        accumulator.add(chunk)
        finished.append(chunk.span)
        if chunk.rows:
            openings.setdefault(job.learner_of[chunk.span.scenario], chunk)
    if same_release:  # another release may draw other runs from the same distribution
        _check_learners(job, list(openings.values()), journal)
    return finished


def _check_description(stored: dict[str, Any], description: dict[str, Any], journal: Journal) -> None:
    changed = [name for name, value in description.items() if stored.get(name) != value]
    if "learner" in changed:  # these hold a value for each learner
        changed = [name for name in changed if name not in ("target", "runs", "sentences", "after")]
    if changed:
        differences = listing([_DIFFERENCES.get(name, f"--{name}") for name in changed])
        raise TriggerlabError(
            f"The run in {journal.path} differs from this one in {differences}. Resume it with the same options and "
            "files, or delete it to start again."
        )


def _check_learners(job: Job, chunks: list[Chunk], journal: Journal) -> None:
    """Do a few stored runs again: a learner's code may have changed though its name has not."""
    stored = [rows for chunk in chunks if (rows := first_rows(chunk.rows, _RUNS_RECHECKED))]
    spans = [Span(chunk.span.scenario, chunk.span.first, len(rows.success)) for chunk, rows in zip(chunks, stored)]
    for before, again in zip(stored, list(Pool(1).map(Job.run, job, spans))):
        if again.rows is None or not _alike(before, again.rows):
            raise TriggerlabError(
                f"{job.scenarios[again.span.scenario].learner.spec} no longer gives the runs in {journal.path}. "
                "Go back to the code that began it, or delete it to start again."
            )


def _alike(one: Runs, other: Runs) -> bool:
    same = all(np.array_equal(getattr(one, name), getattr(other, name)) for name in ("final", "sentences", "success"))
    return same and list(one.details) == list(other.details)


def _contents(space: Space | RankingSpace) -> list[Any]:
    space = getattr(space, "rankings", space)
    if isinstance(space, RankingSpace):
        t = space.tableaux
        return [list(t.constraints), list(t.forms), t.offsets, t.violations, t.form_of]
    words = [[astuple(parameter)[:2] for parameter in space.parameters], list(space.names), list(space.forms)]
    return [*words, dict(space.aliases), space.settings, space.licensed.indptr, space.licensed.indices, space.weights]


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        numeric = isinstance(part, np.ndarray)
        data = part.astype("<f8").tobytes() if numeric else json.dumps(part, default=int).encode()
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()
