"""Which rankings count as success, in a form that a kernel can test."""

from typing import NamedTuple

from triggerlab.grammars.rankings.evaluation import Contests, winner
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined


class Goal(NamedTuple):
    """A ranking succeeds if it begins with `ranking` and its winners' losses sum to at most `allowance`."""

    loss: Array  # for each candidate that may win
    allowance: float
    ranking: Array


@inlined
def meets_goal(contests: Contests, goal: Goal, ranking: Array) -> bool:
    for place in range(len(goal.ranking)):
        if ranking[place] != goal.ranking[place]:
            return False
    lost = 0.0
    for word in range(len(contests.blocks) - 1):
        lost += goal.loss[winner(contests, ranking, word)]
        if lost > goal.allowance:
            return False
    return True
