"""Carrying on from a journal, but only with the very job that began it."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from triggerlab.core.environment import Input, Mixture
from triggerlab.core.runs import Runs
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.capabilities import has_rules, has_tableaux, is_listed
from triggerlab.simulation.accumulator import Accumulator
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

_ENTRY_NAMES = {
    "space": "the space",
    "script": "the learner's script",
    "noise_model": "--noise-model",
    "inputs": "--input",
    "noises": "--vary noise",
}
_ONE_FOR_EACH_LEARNER = ("target", "runs", "sentences", "after", "inputs", "noises")


@contextmanager
def open_journal(output: Path, resume: bool) -> Iterator[Journal]:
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


def resume_into(accumulator: Accumulator, journal: Journal, description: dict[str, Any]) -> list[Span]:
    """Enter in the accumulator what the journal holds of this job, and say which spans those are."""
    job, stored = accumulator.job, journal.description
    if not stored:
        journal.begin({**description, "version": VERSION})
        return []
    same_release = stored["version"] == VERSION
    if not same_release:  # a learner's streams are named by the spec that it had then
        description = {**description, "learner": [job.scenarios[number].learner.stream_name for number in job.examples]}
    if changed := _differences(stored, description):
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


# Everything that decides a simulation's result, as JSON, to be stored with its unfinished work.
#
# An entry that an earlier release did not write must be None unless it is used, or that release's work cannot be
# resumed.


def describe(job: Job, space: GrammarSpace, **options: Any) -> dict[str, Any]:
    first = job.scenarios[0]
    budgets = [job.budgets[number] for number in job.examples]
    noises = [scenario.noise for scenario in job.scenarios]
    description = {
        "space": _digest(*_contents(space)),
        "target": _digest([scenario.target_name for scenario in job.scenarios]),
        "learner": [job.scenarios[number].learner.spec for number in job.examples],
        "start": first.start,
        "success": first.success,
        "noise": first.noise,
        "noises": _digest(noises) if len(set(noises)) > 1 else None,
        "noise_model": first.noise_model,
        "input": first.input and _input_digest(first.input),
        "inputs": _other_inputs(job.scenarios),
        "without": first.without and first.without.symbols,
        "runs": [budget.runs for budget in budgets],
        "sentences": [budget.sentences for budget in budgets],
        "after": [budget.checkpoints for budget in budgets],
        "seed": job.seed,
        **options,
    }
    return json.loads(json.dumps(description))


def _differences(stored: dict[str, Any], description: dict[str, Any]) -> list[str]:
    """What differs, by the names that a user knows."""
    changed = [name for name, value in description.items() if stored.get(name) != value]
    if "learner" in changed:
        changed = [name for name in changed if name not in _ONE_FOR_EACH_LEARNER]
    return list(dict.fromkeys(_ENTRY_NAMES.get(name, f"--{name}") for name in changed))


def _other_inputs(scenarios: Sequence[Scenario]) -> str | None:
    """Inputs that take over later, or that differ from one target to the next."""
    if all(scenario.input is scenarios[0].input and not scenario.later for scenario in scenarios):
        return None
    digests: dict[int, str] = {}  # many scenarios share one input
    schedules = []
    for scenario in scenarios:
        stages = [(begins, heard) for begins, heard in [(0, scenario.input), *scenario.later] if heard]
        for _, heard in stages:
            if id(heard) not in digests:
                digests[id(heard)] = _input_digest(heard)
        schedules.append([(begins, digests[id(heard)]) for begins, heard in stages])
    return _digest(schedules)


def _input_digest(heard: Input) -> str:
    """With a treebank's vocabulary, since the space is heard through it. A table of the same forms is another input."""
    parts = [part for _, part in heard.parts] if isinstance(heard, Mixture) else [heard]
    vocabularies = [sorted(part.vocabulary) for part in parts if part.vocabulary]
    return _digest(sorted((form, float(weight)) for form, weight in heard.weights.items()), *vocabularies)


def _contents(space: GrammarSpace) -> list[Any]:
    if has_tableaux(space):
        tableaux = space.rankings.tableaux
        names = [list(tableaux.constraints), list(tableaux.forms)]
        fixed = [tableaux.fixed_pairs] if tableaux.fixed_pairs else []
        return [*names, tableaux.offsets, tableaux.violations, tableaux.form_of, *fixed]
    if is_listed(space):
        parameters = [(parameter.name, parameter.values) for parameter in space.parameters]
        names = [list(space.names), list(space.forms)]
        arrays = [space.settings, space.licensed.indptr, space.licensed.indices, space.weights]
        return [parameters, *names, dict(space.aliases), *arrays]
    assert has_rules(space), "a new kind of space must say here what defines it"
    return [space.theory.written.unglossed_text]


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        data = part.astype("<f8").tobytes() if is_array else json.dumps(part, default=int).encode()
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()
