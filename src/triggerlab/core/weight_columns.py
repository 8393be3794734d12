"""The columns in which a run reports its weights, and since when each parameter has been set."""

from collections.abc import Mapping, Sequence

import numpy as np

from triggerlab.core.parameters import Parameter
from triggerlab.support.arrays import Array

WEIGHT = "weight "  # as in "weight P1=1"
SET = "set "  # as in "set P1", which is NaN where the parameter is not set


def named_weights(parameters: Sequence[Parameter], weights: Array) -> dict[str, Array]:
    """From an array whose last axes are parameters x values. Of two values only the second is given."""
    return {
        f"{parameter.name}={value}": weights[..., place, code]
        for place, parameter in enumerate(parameters)
        for code, value in enumerate(parameter.values)
        if len(parameter.values) != 2 or code == 1
    }


def weights_in(parameters: Sequence[Parameter], details: Mapping[str, Array]) -> Array:
    """Runs x parameters x values, padded with 0."""
    runs = len(next(iter(details.values())))
    weights = np.zeros((runs, len(parameters), max(len(parameter.values) for parameter in parameters)))
    for name, column in named_weights(parameters, weights).items():
        column[:] = details[WEIGHT + name]
    for place, parameter in enumerate(parameters):
        if len(parameter.values) == 2:
            weights[:, place, 0] = 1 - weights[:, place, 1]
    return weights
