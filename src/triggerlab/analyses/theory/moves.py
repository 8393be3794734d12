"""The moves of a greedy learner that changes one parameter at a time, for all grammars at once.

A grammar can move to a neighbour if some form that is heard fails in it and is licensed there. These are the moves
of an asynchronous Boolean network, and sets of grammars are followed along them by
saturation: moves low in the diagram are exhausted before any higher one is tried.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from triggerlab.spaces.theory.neighbours import Change
from triggerlab.spaces.theory.sets import Grammars, GrammarSets


class GreedyMoves:
    def __init__(self, sets: GrammarSets, changes: Sequence[Change], licensers: Iterable[Grammars]) -> None:
        self.sets = sets
        licensers = list(licensers)
        triggered = (self._triggered(changes[parameter], licensers) for parameter in reversed(sets.order))
        self.changes = [change for change in triggered if change.pairs.satisfiable()]  # the lowest first
        self.stuck = sets.legal & ~sets.union(change.movers for change in self.changes)

    def within(self, grammars: Grammars) -> Self:
        """Only the moves from these grammars."""
        fewer = copy(self)
        kept = (replace(change, pairs=change.pairs & grammars) for change in self.changes)
        fewer.changes = [change for change in kept if change.pairs.satisfiable()]
        return fewer

    def reaching(self, grammars: Grammars) -> Grammars:
        """The grammars that can get to these, in any number of moves."""
        return self._closure(grammars, Change.sources)

    def reached_from(self, grammars: Grammars) -> Grammars:
        return self._closure(grammars, Change.destinations)

    def _closure(self, grammars: Grammars, step: Callable[[Change, Grammars], Grammars]) -> Grammars:
        place = 0 if grammars.satisfiable() else len(self.changes)
        while place < len(self.changes):
            wider = grammars | step(self.changes[place], grammars)
            place = place + 1 if wider == grammars else 0
            grammars = wider
            self.sets.tidy()
        return grammars

    def _triggered(self, change: Change, licensers: list[Grammars]) -> Change:
        gains = (before.imp_strict(change.after(before)) for before in licensers)  # not before, and after
        self.sets.tidy()
        return replace(change, pairs=change.pairs & self.sets.union(gains))
