"""The least weights under which a Harmonic Grammar gives the attested forms, or why none do.

The least penalty wins. Each weight is at least 1, and each loser is at least 1 worse than its winner.
"""

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from triggerlab.analyses.rankings.strata import Conflict, Fit, wrong_winners
from triggerlab.analyses.weighted.simplex import FEASIBLE, conflict_at, first_vertex, solved
from triggerlab.grammars.rankings.demotion import WinnerLoserPairs, fixed_margins, winner_loser_pairs
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import WorkBudget

_MOST_PAIRS_SEARCHED = 300  # for a smallest conflict
_MOST_NODES = 2_000
_MOST_PROGRAMMES = 50_000  # in choosing parses


@dataclass(frozen=True)
class LeastWeights:
    """Only their sum is unique."""

    weights: Array
    parsed: bool = False  # whether hidden structure had to be chosen


def weigh_winners(space: RankingSpace, winning: Mask) -> Fit[LeastWeights]:
    pairs = winner_loser_pairs(space.tableaux, winning)
    width = len(space.constraints)
    rows = _programme(pairs.margins)
    vertex, outcome = solved(rows, first_vertex(width))
    if outcome == FEASIBLE:
        return Fit(LeastWeights(_tidy(vertex.weights)))
    conflicting = [row - width for row in conflict_at(rows, vertex, outcome) if row >= width]
    return Fit(conflict=_smallest_conflict(pairs, conflicting))


def weigh_forms(space: RankingSpace, attested: Mask) -> Fit[LeastWeights]:
    """Each input with an attested form must give all of those and no other."""
    tableaux = space.tableaux
    if attested[tableaux.form_of].sum() == attested.sum():
        return weigh_winners(space, attested[tableaux.form_of])
    parses = _Parses(space, wrong_winners(space, attested))
    weights, words = parses.least_weights(np.unique(space.word_of[attested]).tolist())
    if weights is not None:
        return Fit(LeastWeights(_tidy(weights), parsed=True))
    for word in words[::-1]:
        if word in words:
            weights, rest = parses.least_weights([other for other in words if other != word])
            words = rest if weights is None else words
    return Fit(conflict=Conflict.among_forms(space, attested, words))


def _programme(margins: Array) -> Array:
    return np.vstack([np.eye(margins.shape[1]), margins])


def _tidy(weights: Array) -> Array:
    return weights.round(9)


def _smallest_conflict(pairs: WinnerLoserPairs, known: list[int]) -> Conflict:
    """Pairs conflict if some mixture of them has no constraint for the winners. The fewest take a search."""
    if (hopeless := np.flatnonzero(~pairs.for_winner.any(axis=1))).size:
        return Conflict(pairs.only(hopeless[:1]), smallest=True)
    needed = pairs.only(_without_spares(pairs.margins, sorted(known)))
    if len(needed) == 2:
        return Conflict(needed, smallest=True)
    contested = np.flatnonzero(pairs.for_loser.any(axis=1))
    rows = np.sort(contested[np.unique(pairs.margins[contested], axis=0, return_index=True)[1]])
    if len(rows) > _MOST_PAIRS_SEARCHED:
        return Conflict(needed, smallest=False)
    size, identity = len(rows), sparse.identity(len(rows))
    shares, chosen = np.r_[np.ones(size), np.zeros(size)], np.r_[np.zeros(size), np.ones(size)]
    constraints = [
        LinearConstraint(shares, 1, 1),
        LinearConstraint(np.hstack([pairs.margins[rows].T, np.zeros((pairs.margins.shape[1], size))]), ub=0),
        LinearConstraint(sparse.hstack([identity, -identity]), ub=0),
    ]
    options = {"node_limit": _MOST_NODES}
    found = milp(chosen, constraints=constraints, integrality=chosen, bounds=Bounds(0, 1), options=options)
    if found.x is None or _can_be_met(pairs.margins[fewest := rows[found.x[size:] > 0.5]]):
        return Conflict(needed, smallest=False)
    if len(fewest) >= len(needed):
        return Conflict(needed, smallest=found.success)
    return Conflict(pairs.only(_without_spares(pairs.margins, fewest.tolist())), smallest=found.success)


def _without_spares(margins: Array, conflict: list[int]) -> list[int]:
    for row in conflict.copy():
        rest = [other for other in conflict if other != row]
        if not _can_be_met(margins[rest]):
            conflict = rest
    return conflict


def _can_be_met(margins: Array) -> bool:
    return solved(_programme(margins), first_vertex(margins.shape[1]))[1] == FEASIBLE


class _Parses:
    """Branch and bound: solve for the parses chosen so far, find a word that comes out wrong, and try each of its."""

    def __init__(self, space: RankingSpace, wrong: Mask) -> None:
        tableaux = space.tableaux
        self._violations, self._fixed = tableaux.violations, fixed_margins(tableaux)
        self._parses = [each[~wrong[each]] for each in tableaux.contenders]
        leaders = np.flatnonzero(wrong & (tableaux.leader_of == np.arange(len(wrong))))
        self._rivals = np.split(leaders, leaders.searchsorted(tableaux.offsets[1:-1]))
        refusal = f"Searching the hidden structures of {space.name} takes too long. Give fewer forms, or use MaxEnt."
        self._budget = WorkBudget(_MOST_PROGRAMMES, refusal)

    def least_weights(self, words: list[int]) -> tuple[Array | None, list[int]]:
        """The weights, if there are any, and the words that the search needed."""
        rows, order, needed = _programme(self._fixed), count(), set[int]()
        vertex, _ = solved(rows, first_vertex(rows.shape[1]))
        waiting = [(0.0, 0, vertex, rows)]
        while waiting:
            _, _, vertex, rows = heapq.heappop(waiting)
            word = next((word for word in words if self._margin(word, vertex.weights) < 1 - 1e-6), None)
            if word is None:
                return vertex.weights, sorted(needed)
            needed.add(word)
            for parse in self._parses[word]:
                self._budget.spend(1)
                more = np.vstack([rows, self._margins(word, parse)])
                after, outcome = solved(more, vertex)
                if outcome == FEASIBLE:
                    heapq.heappush(waiting, (round(after.weights.sum(), 6), -next(order), after, more))
        return None, sorted(needed)

    def _margins(self, word: int, parse: int) -> Array:
        """Against the rivals, less those that any weights of 1 or more put far enough behind."""
        margins = self._violations[self._rivals[word]] - self._violations[parse]
        return margins[(margins < 0).any(axis=1) | (margins.sum(axis=1) < 1)]

    def _margin(self, word: int, weights: Array) -> float:
        """By how much the best parse of the attested form beats every other form."""
        best_rival = (self._violations[self._rivals[word]] @ weights).min(initial=1e300)
        return best_rival - (self._violations[self._parses[word]] @ weights).min(initial=np.inf)
