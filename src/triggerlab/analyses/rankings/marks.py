"""A ranking at work in a tableau: who wins, which mark is fatal to each loser, and which cells no longer matter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.support.arrays import Array, Mask


class Contest(NamedTuple):
    """Each array has an entry for each candidate."""

    wins: Mask
    fatal_column: Array  # the first in which it has more marks than the best survivor; -1 for a winner
    fatal_after: Array  # that survivor's marks there: the next one is fatal
    shaded_from: Array  # the first column that makes no difference to it


def contest(violations: Array) -> Contest:
    """`violations` is candidates x constraints, in ranked order."""
    count, width = violations.shape
    alive = np.ones(count, bool)
    fatal_column, fatal_after = np.full(count, -1), np.zeros(count)
    for column, marks in enumerate(violations.T):
        least = marks[alive].min()
        loses = alive & (marks > least)
        fatal_column[loses], fatal_after[loses] = column, least
        alive &= ~loses
    stands_alone_from = fatal_column.max() + 1 if alive.sum() == 1 else width
    return Contest(alive, fatal_column, fatal_after, np.where(alive, stands_alone_from, fatal_column + 1))


def solid_rules(strata: Sequence[Sequence[int]]) -> list[bool]:
    """For each constraint in ranked order, whether it begins a stratum."""
    return [place == 0 for stratum in strata for place in range(len(stratum))]
