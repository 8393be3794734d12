"""The rules, worked out in advance for every form and every side of 0.5 that the weights may be on.

Every change is linear, w -> scale * w + shift, so a run of rules is one such map for each weight. A run must end
before any rule that reads a weight which the run may have changed. ItoC and AH are such rules, so
there are three stages.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from triggerlab.learning.ndl.cues import Cues
from triggerlab.learning.ndl.rules import READS, RULES, Line, Sides, WeightChange
from triggerlab.support.arrays import Array

PARAMETERS = tuple(RULES)
BEFORE_ITOC, AT_ITOC, AFTER_ITOC = range(3)
STAGES = (PARAMETERS[: PARAMETERS.index("ItoC")], ("ItoC",), ("AH", "QInv"))
STAGE_READS = tuple(tuple(name for rule in stage for name in READS.get(rule, ())) for stage in STAGES)
SIDES = (-1, 0, 1)  # low, at exactly 0.5, high
SCALE, SHIFT = range(2)


class Tables(NamedTuple):
    """A context is a stage, with a side for each weight that it reads. They are numbered as `_contexts` gives them."""

    map_of: Array  # contexts x forms
    maps: Array  # maps x (SCALE, SHIFT) x parameters


@lru_cache(maxsize=4)
def tables_for(forms: tuple[str, ...], rate: float, slow: float) -> Tables:
    cues = Cues(forms)
    map_of: list[Array] = []
    maps: list[Array] = []
    contexts = [(stage, sides) for stage in range(len(STAGES)) for sides in _contexts(stage)]
    for stage, sides in contexts:
        lines = _lines(stage, cues, sides)
        applying = sum(applies.astype(np.int64) << number for number, (applies, _) in enumerate(lines))
        _, examples, which = np.unique(applying, return_index=True, return_inverse=True)
        map_of.append(len(maps) + which)
        for example in examples:
            changes = [change for applies, changes in lines if applies[example] for change in changes]
            maps.append(_compose(changes, rate, slow))
    return Tables(np.array(map_of, np.uint16), np.array(maps))


def sides_of(names: Sequence[str], sides: Sequence[int]) -> Sides:
    low = frozenset(name for name, side in zip(names, sides) if side < 0)
    high = frozenset(name for name, side in zip(names, sides) if side > 0)
    return Sides(low, high)


def _contexts(stage: int) -> list[Sides]:
    reads = STAGE_READS[stage]
    return [sides_of(reads, sides) for sides in product(SIDES, repeat=len(reads))]


def _lines(stage: int, cues: Cues, sides: Sides) -> list[Line]:
    return [line for rule in STAGES[stage] for line in RULES[rule](cues, sides)]


def _compose(changes: list[WeightChange], rate: float, slow: float) -> Array:
    linear = np.array([np.ones(len(PARAMETERS)), np.zeros(len(PARAMETERS))])
    for change in changes:
        step, parameter = slow if change.slow else rate, PARAMETERS.index(change.parameter)
        linear[:, parameter] *= 1 - step
        linear[SHIFT, parameter] += step * change.toward
    return linear


def _changed_by(stage: int) -> list[int]:
    """The weights that a stage may change."""
    lines = [line for sides in _contexts(stage) for line in _lines(stage, Cues([]), sides)]
    return [PARAMETERS.index(change.parameter) for _, changes in lines for change in changes]


# A stage need visit only the weights from the first to the last of those, which halves the time of a run.
FIRST_CHANGED, LAST_CHANGED = np.array(
    [(min(each), max(each)) for each in map(_changed_by, range(len(STAGES)))]
).T.copy()
