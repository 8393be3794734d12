"""Weights and setting times under the names that users see, and the order in which parameters get set."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import Parameter
from triggerlab.learners.weights.stopping import UNSET
from triggerlab.support.arrays import Array

WEIGHT = "weight "
SET = "set "


class SettingTime(NamedTuple):
    parameter: str
    share: float  # of the runs, in which it ended up set
    sentences: float | None  # the median over those runs


def named_slots(parameters: Sequence[Parameter]) -> Iterator[tuple[str, int]]:
    """Names such as 'P1=1', with their slots. Of two values only the second is named: the first has the rest."""
    values = ((parameter, value) for parameter in parameters for value in parameter.values)
    for slot, (parameter, value) in enumerate(values):
        if len(parameter.values) > 2 or value == parameter.values[-1]:
            yield f"{parameter.name}={value}", slot


def details_of(parameters: Sequence[Parameter], weights: Array, set_at: Array) -> dict[str, Array]:
    """Columns 'weight P1=1' and 'set P1', the latter NaN where the parameter is not set."""
    times = np.where(set_at == UNSET, np.nan, set_at)
    return {
        **{WEIGHT + name: weights[:, slot] for name, slot in named_slots(parameters)},
        **{SET + parameter.name: column for parameter, column in zip(parameters, times.T)},
    }


def setting_order(details: Mapping[str, Array]) -> list[SettingTime]:
    """Parameters from the first set to the last. A run that leaves one unset counts as setting it last of all."""
    rows = []
    for name, column in details.items():
        if name.startswith(SET):
            times = np.asarray(column, float)
            known = times[~np.isnan(times)]
            median = float(np.median(known)) if len(known) else None
            row = SettingTime(name.removeprefix(SET), len(known) / len(times), median)
            rows.append(((np.median(np.where(np.isnan(times), np.inf, times)), -row.share), row))
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]
