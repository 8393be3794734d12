"""The fewest winner-loser pairs that no ranking fits.

A pair has a W for each constraint that prefers its winner, and an L for each that prefers its loser.
Pairs conflict when every constraint that has a W in one of them has an L in another.
"""

from functools import cache

import numpy as np

from triggerlab.grammars.rankings.demotion import WinnerLoserPairs, demote
from triggerlab.support.arrays import Mask

_MOST_SEARCH_STEPS = 300_000


def smallest_conflict(undecided: WinnerLoserPairs) -> tuple[WinnerLoserPairs, bool]:
    """Pairs that conflict, none of them spare, and whether it is certain that no fewer do."""
    found, ruled_out = _search(undecided)
    conflict = found or _without_spares(undecided, _any_conflict(undecided))
    return undecided.only(sorted(conflict)), len(conflict) == ruled_out + 1


def _search(undecided: WinnerLoserPairs) -> tuple[list[int], int]:
    """A smallest conflict, or none if that takes long; and the size up to which there is none.

    The search is breadth first, and adds a pair with an L against some W that has none yet.
    """
    rows: dict[tuple[int, int], int] = {}
    for row, preferences in enumerate(zip(_bitsets(undecided.for_winner), _bitsets(undecided.for_loser))):
        rows.setdefault(preferences, row)
    answering = cache(lambda bit: [(*pair, row) for pair, row in rows.items() if pair[1] & bit == bit])
    level: dict[tuple[int, int], list[int]] = {(0, 0): []}  # by the Ws that have no L yet, and the Ls
    steps = 0
    while True:
        earlier, level = level, {}
        for (unanswered, answered), chosen in earlier.items():
            if steps > _MOST_SEARCH_STEPS:
                return [], len(chosen)
            for wins, losses, row in answering(unanswered & -unanswered):
                if not (left := (unanswered | wins) & ~(answered | losses)):
                    return [*chosen, row], len(chosen)
                level.setdefault((left, answered | losses), [*chosen, row])
                steps += 1


def _without_spares(undecided: WinnerLoserPairs, conflict: list[int]) -> list[int]:
    for row in conflict.copy():
        rest = [other for other in conflict if other != row]
        if len(demote(undecided.only(rest))[1]):
            conflict = rest
    return conflict


def _any_conflict(undecided: WinnerLoserPairs) -> list[int]:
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
