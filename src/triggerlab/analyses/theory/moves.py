"""The moves that an error-driven learner can make, for all grammars at once. Sets are read with hidden values.

A greedy learner can move to a neighbour if some form that is heard fails in its grammar and is licensed there. These
are the moves of an asynchronous Boolean network, in which a hidden value may also change at any time.

A set of grammars is followed along them by saturation (Ciardo, Lüttgen and Siminiceanu 2001), which keeps the sets on
the way small: the parameters that a diagram tests last are exhausted before the next one is tried.
"""

from collections.abc import Callable, Collection, Iterable
from copy import copy
from dataclasses import replace
from typing import Self, TypeAlias

from oxidd.util import BooleanOperator

from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.changes import Change
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TooLargeError, WorkBudget
from triggerlab.support.progress import Estimate

MOST_WORK = 40_000_000  # diagram nodes gone through, in following the moves toward one target
MOST_NODES_ABSORBING = 2**19  # in the diagram of the grammars that no move leaves
_WORK_A_SECOND = 2_000_000  # for the estimate that a waiting user sees
_LEAST_STEP = 100  # what a step costs even on a small diagram
_STEPS_A_COUNT = 8  # counting a diagram's nodes takes as long as a step
_ADVICE = "`learnability` still gives an estimate. Otherwise, fix some parameters with `illegal` lines."

_Step: TypeAlias = Callable[[Change, Grammars], Grammars]


class NodeBudget(WorkBudget):
    """The work of following moves, in the nodes of the diagrams that they lead to."""

    def __init__(self, most: int) -> None:
        refusal = f"Following a learner's moves through this theory takes over {most:,} steps, which is the limit."
        super().__init__(most, f"{refusal} {_ADVICE}")
        self.steps = 0

    def forecast(self) -> Estimate:
        return Estimate(self.most / _WORK_A_SECOND, "up to")

    def spend_step_on(self, grammars: Grammars) -> None:
        self.steps += 1
        if not self.steps % _STEPS_A_COUNT:
            self.spend(_STEPS_A_COUNT * (grammars.node_count() + _LEAST_STEP))


class NeighbourMoves:
    """Under the Single Value Constraint. `heard` has the licensers of each form heard."""

    def __init__(self, theory: RuleTheory, heard: Iterable[Grammars], leniency: float) -> None:
        self.sets, self.hidden, self.leniency = theory.sets, theory.hidden, leniency
        self.region = self.hidden.legal  # the grammars whose moves are followed
        self.budget = NodeBudget(MOST_WORK)
        self._heard = list(map(self.hidden.read, heard))
        self._forms = self.sets.indexed(self._heard)
        self.consistent = self._forms.forall(self.sets.any_index)  # with all that is heard
        self._lowest_first = [theory.moves[parameter] for parameter in reversed(self.sets.order)]
        free = set(theory.free_parameters)
        self._proposals = [move for move in self._lowest_first if move.parameter in free]

    @cached_property
    def changes(self) -> list[Change]:
        """The proposals that some form heard may lead the learner to keep."""
        return [change for change in map(self._where_accepted, self._proposals) if change.allowed.satisfiable()]

    @property
    def absorbing(self) -> Grammars:
        """The grammars that no move leaves. It is often the largest diagram of all, so it is the first to be tried."""
        absorbing = self.region
        for change in self.changes:
            absorbing &= ~change.grammars_of(change.movers)
            if absorbing.node_count() > MOST_NODES_ABSORBING:
                raise TooLargeError(
                    f"The traps of this theory outgrow the limit of {MOST_NODES_ABSORBING:,} nodes in a decision "
                    f"diagram. {_ADVICE}"
                )
            self.sets.tidy()
        return absorbing

    def within(self, closed: Grammars) -> Self:
        """Only the moves among some grammars that no move leaves."""
        changes = [change for change in self.changes if (change.movers & closed).satisfiable()]
        fewer = copy(self)
        fewer.region, fewer.changes = closed, changes
        return fewer

    def limited_to(self, work: int) -> Self:
        """The same moves with a budget of their own."""
        limited = copy(self)
        limited.budget = NodeBudget(work)
        return limited

    def without(self, frozen: Collection[int]) -> Self:
        """Only the moves that leave these parameters alone."""
        changes = [change for change in self.changes if change.parameter not in frozen]
        fewer = copy(self)
        fewer.changes = changes
        return fewer

    def sources(self, grammars: Grammars) -> Grammars:
        """The grammars that can get to these in one move."""
        return self._after_one_move(grammars, Change.sources)

    def destinations(self, grammars: Grammars) -> Grammars:
        return self._after_one_move(grammars, Change.destinations)

    def destinations_of_few(self, grammars: Grammars) -> Grammars:
        """The same, found form by form. It is slower, but needs no diagram of all the grammars that make a change."""
        erring, found = grammars & ~self._forms, self.sets.nothing
        for proposal in self._proposals:
            tried = proposal.destinations(erring)
            kept = tried if self.leniency else tried & self._forms
            found |= proposal.grammars_of(kept.exists(self.sets.any_index))
            self.budget.spend_step_on(tried)
            self.sets.tidy()
        return found

    def reaching(self, grammars: Grammars) -> Grammars:
        """The grammars that can get to these, in any number of moves."""
        if self.region == self.hidden.legal:
            return self._closure(grammars & self.region, Change.with_sources)
        return self._closure(grammars & self.region, lambda change, found: change.with_sources(found) & self.region)

    def reached_from(self, grammars: Grammars) -> Grammars:
        """The grammars must be in the region."""
        return self._closure(grammars, Change.with_destinations)

    def moved_by_each(self) -> list[Grammars]:
        """For each form heard, the settings that a learner may leave on hearing it. Some may be illegal."""
        moved = self.sets.nothing
        for proposal in self._proposals:
            kept = proposal.movers if self.leniency else proposal.sources(self._forms)
            moved |= proposal.grammars_of(kept) & ~self._forms
            self.sets.tidy()
        return self.sets.unindexed(moved, len(self._heard))

    @property
    def sure_to_move(self) -> Grammars:
        """The grammars that a learner leaves at the next sentence, whatever it hears and tries."""
        sure = self.region & ~self.sets.union(self._heard)
        for proposal in self._proposals:
            sure &= proposal.grammars_of(proposal.movers)
            if self.leniency < 1 and sure.satisfiable():
                sure &= ~proposal.grammars_of(proposal.sources(~self.consistent))
        return sure

    def _where_accepted(self, proposal: Change) -> Change:
        self.sets.tidy()
        if self.leniency:
            return proposal.only_if(~self.consistent)
        # Some form fails before the change, and is licensed after it.
        gaining = self._forms.apply_exists(BooleanOperator.IMP_STRICT, proposal.after(self._forms), self.sets.any_index)
        return proposal.only_if(gaining)

    def _after_one_move(self, grammars: Grammars, step: _Step) -> Grammars:
        found = self.sets.nothing
        for change in self.changes if grammars.satisfiable() else ():
            found |= change.grammars_of(step(change, grammars))
            self.budget.spend_step_on(found)
            self.sets.tidy()
        return found & self.region

    def _closure(self, found: Grammars, step: _Step) -> Grammars:
        """Each change in turn joins those below it, and they are all taken until none adds anything."""
        if found in (self.sets.nothing, self.region):
            return found
        changes, interacting = self._with_hidden_changes(), self._interacting
        for count, newest in enumerate(changes, 1):
            taken = changes[:count]
            parameters = {change.parameter for change in taken}
            waiting = {newest.parameter}  # those whose changes may add something
            while waiting:
                for change in (each for each in taken if each.parameter in waiting):
                    waiting.remove(change.parameter)
                    if (wider := step(change, found)) != found:
                        found = wider
                        waiting |= interacting[change.parameter] & parameters
                        self.budget.spend_step_on(found)
                        self.sets.tidy()
        return found

    def _with_hidden_changes(self) -> list[Change]:
        """The changes, and that a parameter may take any other value while it is suspended."""
        allowed = {change.parameter: change.allowed for change in self.changes}
        widened = (
            replace(move, allowed=allowed.get(move.parameter, self.sets.nothing) | ~self.hidden.applies[move.parameter])
            for move in self._lowest_first
        )
        return [change for change in widened if change.allowed.satisfiable()]

    @cached_property
    def _interacting(self) -> dict[int, set[int]]:
        """For each parameter, those whose changes may add something after its own: one looks at the other's value."""
        changes = self._with_hidden_changes()
        interacting: dict[int, set[int]] = {change.parameter: set() for change in changes}
        for change in changes:
            for other in interacting:
                if change.allowed.exists(self.hidden.variables[other]) != change.allowed:
                    interacting[change.parameter].add(other)
                    interacting[other].add(change.parameter)
            if change.is_flip:  # a second flip only undoes the first
                interacting[change.parameter].discard(change.parameter)
        return interacting
