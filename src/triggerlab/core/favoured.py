"""Starts such as `NS=0:0.9`, for learners that begin with weights, priors or defaults and not with a grammar."""

from collections.abc import Sequence

import numpy as np

from triggerlab.core.parameters import SUSPENDED, Parameter, default_values, read_setting
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, as_typed
from triggerlab.support.specs import read_share

USUAL_SHARE = 0.9


def favoured_values(parameters: Sequence[Parameter], start: str) -> dict[int, tuple[int, float | None]]:
    """For each parameter that a start names, its favoured value and any share given to it. `random` names none."""
    if start == "random":
        return {}
    if start == "defaults":
        return {parameter: (value, None) for parameter, value in default_values(parameters).items()}
    if "=" not in start:
        example = f"{parameters[0].name}={parameters[0].values[0]}"
        raise TriggerlabError(
            f"This learner does not start from a grammar, so --start {start} has no meaning for it. "
            f"Use --start random, or favour some values, as in --start {as_typed(f'{example}:{USUAL_SHARE}')}."
        )
    favoured: dict[int, tuple[int, float | None]] = {}
    for part in filter(str.strip, start.split(",")):
        parameter, value, share = _read_one(parameters, part.strip())
        if favoured.setdefault(parameter, (value, share)) != (value, share):
            raise TriggerlabError(f"--start {start} names {parameters[parameter].name} twice. Keep one.")
    return favoured


def first_weights(parameters: Sequence[Parameter], start: str) -> Array:
    """Parameters x values, padded with 0. The values that are not favoured divide the rest equally."""
    counts = np.array([len(parameter.values) for parameter in parameters])
    weights = (np.arange(counts.max()) < counts[:, None]) / counts[:, None]
    for parameter, (value, given) in favoured_values(parameters, start).items():
        share = USUAL_SHARE if given is None else given
        if others := counts[parameter] - 1:
            weights[parameter, : counts[parameter]] = (1 - share) / others
            weights[parameter, value] = share
    return weights


def _read_one(parameters: Sequence[Parameter], text: str) -> tuple[int, int, float | None]:
    is_bare = ":" not in text or any(text == f"{each.name}={value}" for each in parameters for value in each.values)
    pair, share_text = (text, "") if is_bare else text.rsplit(":", 1)
    if "=" not in pair:
        raise TriggerlabError(f"In --start, {text!r} needs a value. Write each as parameter=value:share.")
    [(parameter, value)] = (read_setting(parameters, pair) or {}).items()
    if value == SUSPENDED:
        raise TriggerlabError(f"In --start, {text!r} names no value that could be favoured. Leave it out.")
    if is_bare:
        return parameter, value, None
    share = read_share(f"The share in --start {text}", share_text)
    if not 0 <= share <= 1:
        raise TriggerlabError(f"The share in --start {text} must be from 0 to 1.")
    return parameter, value, share
