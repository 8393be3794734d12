"""The waiting learner's values, in words."""

from collections.abc import Sequence

from triggerlab.core.parameters import Parameter
from triggerlab.learning.waiting.agreement import UNSET
from triggerlab.support.arrays import Array


def values_phrase(parameters: Sequence[Parameter], values: Array) -> str:
    pairs = [f"{each.name}={each.values[value]}" for each, value in zip(parameters, values.tolist()) if value != UNSET]
    return ",".join(pairs) or "nothing set"
