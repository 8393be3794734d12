"""The moves that an error-driven learner can make, for all grammars at once.

A greedy learner can move to a neighbour if some form that is heard fails in its grammar and is licensed there. These
are the moves of an asynchronous Boolean network, and sets of grammars are followed along them by saturation: moves
low in the diagram are exhausted before any higher one is tried.
"""

from collections.abc import Callable, Collection, Iterable
from copy import copy
from dataclasses import replace
from typing import Self

from triggerlab.spaces.theory.neighbours import Change
from triggerlab.spaces.theory.rules import RuleTheory
from triggerlab.spaces.theory.sets import Grammars
from triggerlab.support.caching import cached_property


class NeighbourMoves:
    """Under the Single Value Constraint. `heard` has the licensers of each form heard."""

    def __init__(self, theory: RuleTheory, heard: Iterable[Grammars], leniency: float) -> None:
        self.sets, self.heard, self.leniency = theory.sets, list(heard), leniency
        self._proposals = [theory.changes[parameter] for parameter in reversed(self.sets.order)]  # the lowest first
        self._content = self.sets.intersection(self.heard)
        self.changes = _possible(map(self._kept, self._proposals))

    @property
    def stuck(self) -> Grammars:
        return self.sets.legal & ~self.sets.union(change.movers for change in self.changes)

    def within(self, grammars: Grammars) -> Self:
        """Only the moves from these grammars."""
        fewer = copy(self)
        fewer.changes = _possible(replace(change, pairs=change.pairs & grammars) for change in self.changes)
        return fewer

    def without(self, frozen: Collection[int]) -> Self:
        """Only the moves that leave these parameters alone."""
        fewer = copy(self)
        fewer.changes = [change for change in self.changes if change.parameter not in frozen]
        return fewer

    def sources(self, grammars: Grammars) -> Grammars:
        """The grammars that can get to these in one move."""
        return self.sets.union(change.sources(grammars) for change in self.changes)

    def destinations(self, grammars: Grammars) -> Grammars:
        return self.sets.union(change.destinations(grammars) for change in self.changes)

    def reaching(self, grammars: Grammars) -> Grammars:
        """The grammars that can get to these, in any number of moves."""
        return self._closure(grammars, Change.sources)

    def reached_from(self, grammars: Grammars) -> Grammars:
        return self._closure(grammars, Change.destinations)

    def moved_by(self, licensers: Grammars) -> Grammars:
        """The grammars that a learner may leave on hearing a form with these licensers."""
        if self.leniency:
            return self._with_neighbours & ~licensers
        # A change that the licensers do not depend on cannot mend the error.
        relevant = (change for change in self._proposals if change.after(licensers) != licensers)
        return self.sets.union(change.sources(licensers) for change in relevant) & ~licensers

    @property
    def restless(self) -> Grammars:
        """The grammars that a learner is sure to leave at the next sentence, whatever it hears and tries."""
        sets = self.sets
        restless = sets.legal & ~sets.union(self.heard)
        for proposal in self._proposals:
            restless &= proposal.movers
            if self.leniency < 1 and restless.satisfiable():
                restless &= ~proposal.sources(~self._content)
        return restless

    @cached_property
    def _with_neighbours(self) -> Grammars:
        return self.sets.union(proposal.movers for proposal in self._proposals)

    def _closure(self, grammars: Grammars, step: Callable[[Change, Grammars], Grammars]) -> Grammars:
        place = 0 if grammars.satisfiable() else len(self.changes)
        while place < len(self.changes):
            wider = grammars | step(self.changes[place], grammars)
            place = place + 1 if wider == grammars else 0
            grammars = wider
            self.sets.tidy()
        return grammars

    def _kept(self, proposal: Change) -> Change:
        """The proposals that some form heard may lead the learner to keep."""
        self.sets.tidy()
        if self.leniency:
            return replace(proposal, pairs=proposal.pairs & ~self._content)
        gains = (before.imp_strict(proposal.after(before)) for before in self.heard)  # not before, and after
        return replace(proposal, pairs=proposal.pairs & self.sets.union(gains))


def _possible(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if change.pairs.satisfiable()]
