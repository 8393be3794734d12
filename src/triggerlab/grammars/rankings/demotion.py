"""Recursive Constraint Demotion (Tesar and Smolensky 2000): the strata that fit some winners.

In a winner-loser pair, each constraint prefers the winner (W), the loser (L) or neither. A fixed ranking A >> B is
one more row, with W at A and L at B.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triggerlab.grammars.rankings.tableaux import MOST_CELLS, Tableaux
from triggerlab.support.arrays import Array, Mask, spans
from triggerlab.support.errors import TooLargeError

FIXED = -1  # in place of the winner and the loser, in the row of a fixed ranking


@dataclass(frozen=True)
class WinnerLoserPairs:
    winners: Array
    losers: Array
    margins: Array  # pairs x constraints: the loser's violations less the winner's

    def __len__(self) -> int:
        return len(self.winners)

    @cached_property
    def for_winner(self) -> Mask:
        return self.margins > 0

    @cached_property
    def for_loser(self) -> Mask:
        return self.margins < 0

    def only(self, rows: Array | list[int]) -> "WinnerLoserPairs":
        return WinnerLoserPairs(self.winners[rows], self.losers[rows], self.margins[rows])


def winner_loser_pairs(tableaux: Tableaux, winning: Mask) -> WinnerLoserPairs:
    """Each winner against each rival, apart from other winners that tie with it; then the fixed rankings."""
    winners = np.flatnonzero(winning)
    rivals = np.diff(tableaux.offsets)[tableaux.input_of[winners]]
    if rivals.sum() * len(tableaux.constraints) > MOST_CELLS:
        raise TooLargeError(f"These winners make {rivals.sum():,} pairs, which is too many. Try --winners commonest.")
    losers, _ = spans(tableaux.offsets, tableaux.input_of[winners])
    winners = np.repeat(winners, rivals)
    margins = tableaux.violations[losers] - tableaux.violations[winners]
    contested = ~winning[losers] | margins.any(axis=1)
    fixed = np.full(len(tableaux.fixed.pairs), FIXED)
    return WinnerLoserPairs(
        winners=np.concatenate([winners[contested], fixed]),
        losers=np.concatenate([losers[contested], fixed]),
        margins=np.concatenate([margins[contested], fixed_margins(tableaux)]),
    )


def fixed_margins(tableaux: Tableaux) -> Array:
    """A row for each fixed ranking: 1 at the higher constraint, and -1 at the lower."""
    margins = np.zeros((len(tableaux.fixed.pairs), len(tableaux.constraints)), tableaux.violations.dtype)
    for row, (higher, lower) in zip(margins, tableaux.fixed.pairs):
        row[higher], row[lower] = 1, -1
    return margins


def demote(pairs: WinnerLoserPairs) -> tuple[list[list[int]], WinnerLoserPairs]:
    """The strata from the top down, and the pairs that they leave undecided: none, if a ranking fits."""
    for_winner, for_loser = pairs.for_winner, pairs.for_loser
    strata, unranked, undecided = [], np.ones(for_winner.shape[1], bool), np.arange(len(pairs))
    while (stratum := unranked & ~for_loser[undecided].any(axis=0)).any():
        strata.append(np.flatnonzero(stratum).tolist())
        unranked &= ~stratum
        undecided = undecided[~for_winner[np.ix_(undecided, stratum)].any(axis=1)]
    return strata, pairs.only(undecided)
