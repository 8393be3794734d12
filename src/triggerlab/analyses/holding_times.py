"""Since when a learner that holds whole grammars has kept each of its final values."""

from dataclasses import replace

import numpy as np

from triggerlab.analyses.development import settings_of
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.core.scenario import Scenario
from triggerlab.core.weight_columns import SET
from triggerlab.learners.needs import parameters_in
from triggerlab.spaces.capabilities import has_parameters
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError

MOST_SENTENCES = 5_000_000  # every grammar of one run is held in memory at once
_NUMBERS_AT_ONCE = 2_000_000


def check_can_order(scenario: Scenario) -> None:
    if not has_parameters(scenario.space):
        raise TriggerlabError(
            f"--order is of parameters, and {scenario.learner.spec} has none in {scenario.space.name}. "
            "Use --development for ranking values over time, or --after for success."
        )


def observe_setting_times(scenario: Scenario, simulator: Simulator, batch: Batch) -> tuple[Runs, None]:
    """The runs, with a setting time for each parameter: the learner's own, or else that of its last change."""
    runs = simulator(batch)
    if any(name.startswith(SET) for name in runs.details):
        return runs, None
    longest = int(runs.sentences.max())
    if longest > MOST_SENTENCES:
        raise TooLargeError(
            f"--order follows {scenario.learner.spec} for at most {MOST_SENTENCES:,} sentences. Lower --sentences."
        )

    # The same runs again, a few at a time, now noting the grammar after every sentence.
    times = np.zeros((len(parameters_in(scenario)), batch.count))
    stride = max(1, _NUMBERS_AT_ONCE // ((longest + 1) * scenario.width))
    for first in range(0, batch.count, stride):
        rows = slice(first, min(first + stride, batch.count))
        every_sentence = np.arange(runs.sentences[rows].max() + 1)
        part = replace(batch, first=batch.first + first, count=rows.stop - first, checkpoints=every_sentence)
        grammars = simulator(part).grammar_at
        assert grammars is not None
        times[:, rows] = _last_changes(scenario, grammars)
    columns = {SET + parameter.name: column for parameter, column in zip(parameters_in(scenario), times)}
    return replace(runs, details=runs.details | columns), None


def _last_changes(scenario: Scenario, grammars: Array) -> Array:
    """Parameters x runs, from runs x sentences heard. It is 0 for a value that never changed."""
    differs = grammars[:, 1:] != grammars[:, :-1]
    run, heard = np.nonzero(differs if differs.ndim == 2 else differs.any(axis=2))
    before, after = grammars[run, heard], grammars[run, heard + 1]
    times = np.zeros((len(parameters_in(scenario)), len(grammars)))
    for place, row in enumerate(times):
        changed = settings_of(scenario, before, place) != settings_of(scenario, after, place)
        np.maximum.at(row, run[changed], heard[changed] + 1)
    return times
