"""Recursive Constraint Demotion (Tesar and Smolensky 2000): the strata that fit some winners.

In a winner-loser pair, each constraint prefers the winner, the loser or neither.
"""

from dataclasses import dataclass

import numpy as np

from triggerlab.spaces.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError

MOST_PREFERENCES = 50_000_000


@dataclass(frozen=True)
class Pairs:
    winners: Array
    losers: Array
    for_winner: Mask  # pairs x constraints
    for_loser: Mask

    def __len__(self) -> int:
        return len(self.winners)

    def only(self, rows: Array | list[int]) -> "Pairs":
        return Pairs(self.winners[rows], self.losers[rows], self.for_winner[rows], self.for_loser[rows])


def winner_loser_pairs(tableaux: Tableaux, winning: Mask) -> Pairs:
    """Each winner against each rival, apart from other winners that tie with it."""
    winners = np.flatnonzero(winning)
    rivals = np.diff(tableaux.offsets)[tableaux.input_of[winners]]
    if rivals.sum() * len(tableaux.constraints) > MOST_PREFERENCES:
        raise TooLargeError(f"These winners make {rivals.sum():,} pairs, which is too many. Try --winners commonest.")
    losers = np.concatenate([tableaux.candidates_of(word) for word in tableaux.input_of[winners]])
    winners = np.repeat(winners, rivals)
    contested = ~winning[losers] | (tableaux.leader_of[winners] != tableaux.leader_of[losers])
    winners, losers = winners[contested], losers[contested]
    margin = tableaux.violations[losers] - tableaux.violations[winners]
    return Pairs(winners, losers, margin > 0, margin < 0)


def demote(pairs: Pairs) -> tuple[list[list[int]], Pairs]:
    """The strata from the top down, and the pairs that they leave undecided: none, if a ranking fits."""
    strata, unranked = [], np.ones(pairs.for_winner.shape[1], bool)
    while (stratum := unranked & ~pairs.for_loser.any(axis=0)).any():
        strata.append(np.flatnonzero(stratum).tolist())
        unranked &= ~stratum
        pairs = pairs.only(np.flatnonzero(~pairs.for_winner[:, stratum].any(axis=1)))
    return strata, pairs
