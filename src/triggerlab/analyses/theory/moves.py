"""The moves that an error-driven learner can make, for all grammars at once.

A greedy learner can move to a neighbour if some form that is heard fails in its grammar and is licensed there. These
are the moves of an asynchronous Boolean network.

Sets of grammars are followed along them in sweeps through the parameters, which take the fewest steps. But the sets on
the way can be far larger than the last. Where they grow, the search begins again by saturation, which keeps them
small: the parameters with the simplest moves are exhausted before the next one is tried.
"""

import math
from collections.abc import Callable, Collection, Iterable
from copy import copy
from dataclasses import replace
from typing import Self, TypeAlias

from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets
from triggerlab.grammars.theory.sets.neighbours import ParameterChange
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TooLargeError, WorkBudget
from triggerlab.support.progress import Estimate

MOST_WORK = 40_000_000  # diagram nodes gone through, in following the moves toward one target
MOST_NODES_STUCK = 2**19  # in the diagram of the grammars that no move leaves
_WORK_A_SECOND = 2_000_000  # for the estimate that a waiting user sees
_LEAST_STEP = 100  # what a step costs even on a small diagram
_STEPS_A_COUNT = 8  # counting a diagram's nodes takes as long as a step
_MOST_NODES_SWEPT = 5_000  # beyond those of the first set and of the legal grammars
_ADVICE = "Use `simulate`, or fix some parameters with `illegal` lines."

_Step: TypeAlias = Callable[[ParameterChange, Grammars], Grammars]


class NodeBudget(WorkBudget):
    """The work of following moves, in the nodes of the diagrams that they lead to."""

    def __init__(self, most: int) -> None:
        refusal = f"Following a learner's moves through this theory takes over {most:,} steps, which is the limit."
        super().__init__(most, f"{refusal} {_ADVICE}")
        self.steps = 0

    def forecast(self) -> Estimate:
        return Estimate(self.most / _WORK_A_SECOND, "up to")

    def spend_step_on(self, grammars: Grammars) -> int:
        """How many nodes the diagram has, or 0 if they were not counted this time."""
        self.steps += 1
        if self.steps % _STEPS_A_COUNT:
            return 0
        nodes = grammars.node_count()
        self.spend(_STEPS_A_COUNT * (nodes + _LEAST_STEP))
        return nodes


class NeighbourMoves:
    """Under the Single Value Constraint. `heard` has the licensers of each form heard."""

    def __init__(self, theory: RuleTheory, heard: Iterable[Grammars], leniency: float) -> None:
        self.sets, self.heard, self.leniency = theory.sets, list(heard), leniency
        self.region = self.sets.legal  # the grammars whose moves are followed
        self.budget = NodeBudget(MOST_WORK)
        self._content = self.sets.intersection(self.heard)
        lowest_first = sorted(theory.free_parameters, key=self.sets.order.index, reverse=True)
        self._proposals = [theory.changes[parameter] for parameter in lowest_first]
        self._gains: dict[Grammars, list[Grammars]] = {licensers: [] for licensers in self.heard}
        self.changes = [change for change in map(self._kept, self._proposals) if change.pairs.satisfiable()]
        self._legal_nodes = self.sets.legal.node_count()
        self.interacts_with = _interactions(self.sets, self.changes)

    @property
    def stuck(self) -> Grammars:
        """The grammars that no move leaves. It is often the largest diagram of all, so it is the first to be tried."""
        stuck = self.region
        for change in reversed(self.simplest_first):
            stuck &= ~change.movers
            if stuck.node_count() > MOST_NODES_STUCK:
                raise TooLargeError(
                    f"The traps of this theory outgrow the limit of {MOST_NODES_STUCK:,} nodes in a decision diagram. "
                    f"{_ADVICE}"
                )
            self.sets.tidy()
        return stuck

    def within(self, closed: Grammars) -> Self:
        """Only the moves among some grammars that no move leaves."""
        fewer = copy(self)
        fewer.region = closed
        fewer.changes = [change for change in self.changes if (change.movers & closed).satisfiable()]
        return fewer

    def limited_to(self, work: int) -> Self:
        """The same moves with a budget of their own."""
        limited = copy(self)
        limited.budget = NodeBudget(work)
        return limited

    def without(self, frozen: Collection[int]) -> Self:
        """Only the moves that leave these parameters alone."""
        fewer = copy(self)
        fewer.changes = [change for change in self.changes if change.parameter not in frozen]
        return fewer

    def sources(self, grammars: Grammars) -> Grammars:
        """The grammars that can get to these in one move."""
        return self._after_one_move(grammars, ParameterChange.sources)

    def destinations(self, grammars: Grammars) -> Grammars:
        return self._after_one_move(grammars, ParameterChange.destinations)

    def reaching(self, grammars: Grammars) -> Grammars:
        """The grammars that can get to these, in any number of moves."""
        if self.region == self.sets.legal:
            return self._closure(grammars & self.region, ParameterChange.with_sources)
        return self._closure(grammars & self.region, lambda change, found: change.with_sources(found, self.region))

    def reached_from(self, grammars: Grammars) -> Grammars:
        """The grammars must be in the region."""
        return self._closure(grammars, ParameterChange.with_destinations)

    def moved_by(self, licensers: Grammars) -> Grammars:
        """The settings that a learner may leave on hearing a form with these licensers. Some may be illegal."""
        return self._with_neighbours & ~licensers if self.leniency else self.sets.union(self._gains[licensers])

    @property
    def restless(self) -> Grammars:
        """The grammars that a learner is sure to leave at the next sentence, whatever it hears and tries."""
        restless = self.region & ~self.sets.union(self.heard)
        for proposal in self._proposals:
            restless &= proposal.movers
            if self.leniency < 1 and restless.satisfiable():
                restless &= ~proposal.sources(~self._content)
        return restless

    @property
    def simplest_first(self) -> list[ParameterChange]:
        """The changes, from the one with the smallest diagram."""
        return sorted(self.changes, key=lambda change: change.pairs.node_count())

    @cached_property
    def _with_neighbours(self) -> Grammars:
        return self.sets.union(proposal.movers for proposal in self._proposals)

    def _after_one_move(self, grammars: Grammars, step: _Step) -> Grammars:
        found = self.sets.nothing
        for change in self.changes:
            found |= step(change, grammars)
            self.budget.spend_step_on(found)
            self.sets.tidy()
        return found & self.region

    def _closure(self, grammars: Grammars, step: _Step) -> Grammars:
        if grammars in (self.sets.nothing, self.region):
            return grammars
        search = _Reachability(self, grammars, step)
        if search.sweep(self.changes, most_nodes=grammars.node_count() + self._legal_nodes + _MOST_NODES_SWEPT):
            return search.found
        search = _Reachability(self, grammars, step)
        simplest_first = self.simplest_first
        for count in range(1, len(simplest_first) + 1):
            search.sweep(simplest_first[:count])
        return search.found

    def _kept(self, proposal: ParameterChange) -> ParameterChange:
        """The proposals that some form heard may lead the learner to keep."""
        self.sets.tidy()
        if self.leniency:
            return replace(proposal, pairs=proposal.pairs & ~self._content)
        kept = []
        for before in self.heard:
            if (after := proposal.after(before)) != before:
                kept.append(proposal.pairs & before.imp_strict(after))  # not before, and after
                self._gains[before].append(kept[-1].exists(proposal.twins))
        return replace(proposal, pairs=self.sets.union(kept))


class _Reachability:
    """Some grammars, and all that steps from them have led to so far."""

    def __init__(self, moves: NeighbourMoves, grammars: Grammars, step: _Step) -> None:
        self.moves, self.found, self.step = moves, grammars, step
        self.waiting = {change.parameter for change in moves.changes}  # those whose moves may add something

    def sweep(self, changes: list[ParameterChange], most_nodes: float = math.inf) -> bool:
        """Take these moves in turn until none adds anything. It is False if the diagram grows too large first."""
        moves = self.moves
        while any(change.parameter in self.waiting for change in changes):
            for change in (each for each in changes if each.parameter in self.waiting):
                wider = self.step(change, self.found)
                self.waiting.remove(change.parameter)
                if wider == moves.region:  # nothing is left to find
                    self.found = wider
                    self.waiting.clear()
                elif wider != self.found:
                    self.found = wider
                    self.waiting |= moves.interacts_with[change.parameter]
                    if change.is_flip:  # a second flip only undoes the first
                        self.waiting.remove(change.parameter)
                if moves.budget.spend_step_on(self.found) > most_nodes:
                    return False
                moves.sets.tidy()
        return True


def _interactions(sets: GrammarSets, changes: list[ParameterChange]) -> dict[int, set[int]]:
    """For each parameter, those whose moves do not commute with its own: one changes what the other looks at."""
    variables = {parameter: sets.variables_of([parameter]) for parameter in sets.order}
    changed, consulted = {}, {}
    for change in changes:
        own, pairs = change.parameter, change.pairs
        changed[own] = {own, *sets.theory.dependents(own)}
        consulted[own] = changed[own] | {other for other in sets.order if pairs.exists(variables[other]) != pairs}
    return {
        own: {other for other in changed if changed[own] & consulted[other] or changed[other] & consulted[own]}
        for own in changed
    }
