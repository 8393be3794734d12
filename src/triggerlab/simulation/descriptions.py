"""Everything that decides a simulation's result, as JSON, to be stored with its unfinished work.

An entry that an earlier release did not write must be None unless it is used, or that release's work cannot be resumed.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from triggerlab.core.environment import Input
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.simulation.jobs import Job
from triggerlab.spaces.capabilities import has_rules, has_tableaux, is_listed

_ENTRY_NAMES = {
    "space": "the space",
    "script": "the learner's script",
    "noise_model": "--noise-model",
    "inputs": "--input",
    "noises": "--vary noise",
}
_ONE_FOR_EACH_LEARNER = ("target", "runs", "sentences", "after", "inputs", "noises")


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
        "runs": [budget.runs for budget in budgets],
        "sentences": [budget.sentences for budget in budgets],
        "after": [budget.checkpoints for budget in budgets],
        "seed": job.seed,
        **options,
    }
    return json.loads(json.dumps(description))


def differences(stored: dict[str, Any], description: dict[str, Any]) -> list[str]:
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
    return _digest(sorted((form, float(weight)) for form, weight in heard.weights.items()))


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
