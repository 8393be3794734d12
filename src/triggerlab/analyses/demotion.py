"""Recursive Constraint Demotion (Tesar and Smolensky 2000): the strata that fit some winners, or a conflict.

In a winner-loser pair, each constraint prefers the winner (W), the loser (L) or neither. Pairs conflict
when every constraint that has a W in one of them has an L in another.
"""

from dataclasses import dataclass

import numpy as np

from triggerlab.core.tableaux import Tableaux
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError

MOST_PREFERENCES = 50_000_000
_MOST_SEARCH_STEPS = 1_000_000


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


def smallest_conflict(undecided: Pairs) -> tuple[Pairs, bool]:
    """Pairs that conflict, none of them spare, and whether it is certain that no fewer do."""
    rows: dict[tuple[int, int], int] = {}
    for row, preferences in enumerate(zip(_bitsets(undecided.for_winner), _bitsets(undecided.for_loser))):
        rows.setdefault(preferences, row)
    if found := _search(rows):
        return undecided.only(sorted(found)), True
    conflict = _any_conflict(undecided)
    for row in conflict.copy():
        if len(demote(undecided.only(rest := [other for other in conflict if other != row]))[1]):
            conflict = rest
    return undecided.only(sorted(conflict)), False


def _search(rows: dict[tuple[int, int], int]) -> tuple[int, ...] | None:
    """Breadth first, adding a pair with an L against some W that has none yet. It gives up if that takes long."""
    level: dict[tuple[int, int], tuple[int, ...]] = {(0, 0): ()}  # by the Ws with no L yet, and the Ls
    steps = 0
    while (steps := steps + len(level) * len(rows)) <= _MOST_SEARCH_STEPS:
        earlier, level = level, {}
        for (unanswered, answered), chosen in earlier.items():
            for (wins, losses), row in rows.items():
                if losses & unanswered & -unanswered or not chosen:
                    if not (left := (unanswered | wins) & ~(answered | losses)):
                        return (*chosen, row)
                    level.setdefault((left, answered | losses), (*chosen, row))
    return None


def _any_conflict(undecided: Pairs) -> list[int]:
    """At most one pair more than there are constraints. Among undecided pairs, every W has an L somewhere."""
    chosen, wins = [], undecided.for_winner.sum(axis=1)
    useful = np.arange(len(undecided))
    while True:
        chosen.append(int(useful[wins[useful].argmin()]))
        unanswered = undecided.for_winner[chosen].any(axis=0) & ~undecided.for_loser[chosen].any(axis=0)
        if not unanswered.any():
            return chosen
        useful = np.flatnonzero(undecided.for_loser[:, unanswered].any(axis=1))


def _bitsets(rows: Mask) -> list[int]:
    return [int.from_bytes(row.tobytes()) for row in np.packbits(rows, axis=1)]
