"""Carrying on from a journal, but only with the very job that began it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from triggerlab.core.runs import Runs
from triggerlab.simulation.accumulator import Accumulator
from triggerlab.simulation.descriptions import differences
from triggerlab.simulation.jobs import Chunk, Job
from triggerlab.simulation.journal import Journal, journal_path
from triggerlab.simulation.rows import first_rows
from triggerlab.simulation.scheduling import Span
from triggerlab.simulation.upgrading import add_new_columns
from triggerlab.support.errors import TriggerlabError, listing
from triggerlab.support.files import is_stream
from triggerlab.support.parallel import Pool
from triggerlab.support.version import VERSION

_RUNS_RECHECKED = 64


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


def resumed(accumulator: Accumulator, journal: Journal, description: dict[str, Any]) -> list[Span]:
    """Enter in the accumulator what the journal holds of this job, and say which spans those are."""
    job, stored = accumulator.job, journal.description
    if not stored:
        journal.begin({**description, "version": VERSION})
        return []
    same_release = stored["version"] == VERSION
    if not same_release:  # a learner's streams are named by the spec that it had then
        description = {**description, "learner": [job.scenarios[number].learner.stream_name for number in job.examples]}
    if changed := differences(stored, description):
        since = (
            f" If those are unchanged, triggerlab {stored['version']}, which began it, read them otherwise: the "
            "changelog says how to finish it."
        )
        raise TriggerlabError(
            f"The run in {journal.path} differs from this one in {listing(changed)}. Resume it with the same options "
            f"and files, or delete it to start again.{'' if same_release else since}"
        )
    if not same_release:
        add_new_columns(job, journal)

    finished = []
    openings: dict[int, Chunk] = {}  # each learner's first chunk that has rows
    for chunk in journal.chunks():
        accumulator.add(chunk)
        finished.append(chunk.span)
        if chunk.rows:
            openings.setdefault(job.learner_of[chunk.span.scenario], chunk)
    if same_release:  # another release may draw other runs from the same distribution
        for chunk in openings.values():
            _check_learner(job, chunk, journal)
    return finished


def _check_learner(job: Job, chunk: Chunk, journal: Journal) -> None:
    """Do a few stored runs again: a learner's code may have changed though its name has not."""
    stored = first_rows(chunk.rows, _RUNS_RECHECKED)
    assert stored
    span = chunk.span._replace(runs=len(stored.success))
    [again] = Pool(1).map(Job.run, job, [span])  # on a thread, so that Ctrl-C need not wait for a kernel
    if again.rows is None or not _alike(stored, again.rows):
        raise TriggerlabError(
            f"{job.scenarios[span.scenario].learner.spec} no longer gives the runs in {journal.path}. "
            "Go back to the code that began it, or delete it to start again."
        )


def _alike(one: Runs, other: Runs) -> bool:
    return (
        np.array_equal(one.final, other.final)
        and np.array_equal(one.sentences, other.sentences)
        and np.array_equal(one.success, other.success)
        and list(one.details) == list(other.details)
    )
