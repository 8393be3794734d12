"""When learners set each parameter, and whether they set it right."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.core.runs import Batch, Runs, Simulator
from triggerlab.core.scenario import Scenario
from triggerlab.core.situation import Situation
from triggerlab.core.weight_columns import SET, WEIGHT
from triggerlab.grammars.capabilities import has_parameters
from triggerlab.learning.needs import parameters_in
from triggerlab.support.arrays import Array, Mask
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
        changed = scenario.values_of(before, place) != scenario.values_of(after, place)
        np.maximum.at(row, run[changed], heard[changed] + 1)
    return times


class SettingTime(NamedTuple):
    parameter: str
    set_right: float | None  # the share of runs that end with it set to the target's value; None if that is unknown
    set_wrong: float | None
    median_sentences: float | None  # over the runs that end with it set, either way
    share_set: float
    lower_quartile: float | None  # of the same runs as the median
    upper_quartile: float | None


def setting_order(situation: Situation, final: Array, details: Mapping[str, Array]) -> list[SettingTime]:
    """From the first parameter set to the last. A run that leaves one unset counts as setting it last of all.

    `final` and `details` are as in `Runs`. The list is empty for a learner that does not set parameters.
    """
    space = situation.space
    if not (has_parameters(space) and any(name.startswith(SET) for name in details)):
        return []
    models = situation.model_settings()
    rows = []
    for place in space.free_parameters:
        parameter = space.parameters[place]
        times = details[SET + parameter.name]
        is_set = ~np.isnan(times)
        right = wrong = None
        if len(models):
            is_right = _matches(_values_set(parameter, situation.values_of(final, place), details), models[:, place])
            right, wrong = float((is_set & is_right).mean()), float((is_set & ~is_right).mean())
        lower, median, upper = np.percentile(times[is_set], [25, 50, 75]).tolist() if is_set.any() else [None] * 3
        row = SettingTime(parameter.name, right, wrong, median, float(is_set.mean()), lower, upper)
        rows.append((np.median(np.where(is_set, times, np.inf)), row))
    rows.sort(key=lambda pair: (pair[0], -pair[1].share_set))
    return [row for _, row in rows]


def _values_set(parameter: Parameter, held: Array, details: Mapping[str, Array]) -> Array:
    """The heavier of two values. Of more, the heaviest may not be open to the learner, so its grammar decides."""
    second = details.get(f"{WEIGHT}{parameter.name}={parameter.values[-1]}")
    if len(parameter.values) == 2 and second is not None:
        return (second > 0.5).astype(int)
    return held


def _matches(values: Array, right_values: Array) -> Mask:
    """A suspended parameter matches every value."""
    return np.isin(values, right_values) | (values == SUSPENDED) | (right_values == SUSPENDED).any()
