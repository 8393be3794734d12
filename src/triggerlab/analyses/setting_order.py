"""When learners set each parameter, and whether they set it right."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.core.situation import Situation
from triggerlab.core.weight_columns import SET, WEIGHT
from triggerlab.spaces.capabilities import has_parameters, in_listed_space
from triggerlab.support.arrays import Array, Mask


class SettingTime(NamedTuple):
    parameter: str
    set_right: float | None  # the share of runs that end with it set to the target's value; None if that is unknown
    set_wrong: float | None
    median_sentences: float | None  # over the runs that end with it set, either way
    share_set: float


def setting_order(situation: Situation, final: Array, details: Mapping[str, Array]) -> list[SettingTime]:
    """From the first parameter set to the last. A run that leaves one unset counts as setting it last of all.

    `final` and `details` are as in `Runs`. The list is empty for a learner that does not set parameters.
    """
    space = situation.space
    if not (has_parameters(space) and any(name.startswith(SET) for name in details)):
        return []
    settings = situation.space.settings[final] if in_listed_space(situation) else final
    models = _model_settings(situation)
    rows = []
    for place in space.free_parameters:
        parameter = space.parameters[place]
        times = details[SET + parameter.name]
        is_set = ~np.isnan(times)
        right = wrong = None
        if len(models):
            is_right = _matches(_values_set(parameter, settings[:, place], details), models[:, place])
            right, wrong = float((is_set & is_right).mean()), float((is_set & ~is_right).mean())
        median = float(np.median(times[is_set])) if is_set.any() else None
        row = SettingTime(parameter.name, right, wrong, median, float(is_set.mean()))
        rows.append((np.median(np.where(is_set, times, np.inf)), row))
    rows.sort(key=lambda pair: (pair[0], -pair[1].share_set))
    return [row for _, row in rows]


def _model_settings(situation: Situation) -> Array:
    """A row for the target, or without one for each grammar that fits the input best, where those are listed."""
    if in_listed_space(situation):
        return situation.space.settings[situation.models]
    return np.array([] if situation.target is None else [situation.target])


def _values_set(parameter: Parameter, held: Array, details: Mapping[str, Array]) -> Array:
    """The heavier of two values. Of more, the heaviest may not be open to the learner, so its grammar decides."""
    second = details.get(f"{WEIGHT}{parameter.name}={parameter.values[-1]}")
    if len(parameter.values) == 2 and second is not None:
        return (second > 0.5).astype(int)
    return held


def _matches(values: Array, right_values: Array) -> Mask:
    """A suspended parameter matches every value."""
    return np.isin(values, right_values) | (values == SUSPENDED) | (right_values == SUSPENDED).any()
