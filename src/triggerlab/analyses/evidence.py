"""How much unambiguous evidence an input has for each value. Yang (2002) predicts that more of it sets one sooner."""

from collections.abc import Sequence

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.situation import Situation
from triggerlab.support.arrays import Array

_FEWEST_TO_CORRELATE = 3
_DIGITS = 12  # equal shares must tie, in whatever order their forms were added up


def evidence_shares(classes: Array, chances: Array, setting: Sequence[int] | Array) -> Array:
    """For each parameter, the chance of a form that is a global trigger for its value; NaN if it is suspended.

    `classes` is parameters x forms, as `trigger_classes` gives it.
    """
    values = np.asarray(setting)
    shares = np.where(classes == values[:, None], chances.astype(float), 0).sum(axis=1)
    return np.where(values == SUSPENDED, np.nan, shares.round(_DIGITS))


def evidence_in(situation: Situation) -> Array:
    """The shares in what is heard at first, noise and all. With no target, for the values that the best fits share."""
    models, heard = situation.model_settings(), situation.environment
    if not len(models):
        return np.full(situation.width, np.nan)
    inside = heard.forms != situation.space.outside
    agreed = np.where((models == models[0]).all(axis=0), models[0], SUSPENDED)
    return evidence_shares(situation.trigger_classes(heard.forms[inside]), heard.chances[inside], agreed)


def rank_correlation(shares: Array, times: Array) -> float | None:
    """Spearman's, with equal values at their mean rank. It is None if either never varies."""
    if len(shares) < _FEWEST_TO_CORRELATE or len(set(shares)) == 1 or len(set(times)) == 1:
        return None
    return float(np.corrcoef(_ranks(shares), _ranks(times))[0, 1].round(_DIGITS))


def _ranks(values: Array) -> Array:
    """As SciPy's `rankdata`, whose import would take longer than a small simulation."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1) / 2
