"""Changes of one parameter, for all grammars at once. Their sets are read with `hidden` values.

A change touches the variables of its own parameter alone. Those that it brings into play show the values that were
hidden, and since a grammar has all its hidden values, it comes to each of its neighbours.

A binary parameter just flips. One with more values has spare variables, which say which value it takes next.
"""

from dataclasses import dataclass, replace
from typing import Self

from oxidd.bdd import BDDSubstitution
from oxidd.util import BooleanOperator

from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.hidden import HiddenValues
from triggerlab.support.caching import cached_property


@dataclass(frozen=True, eq=False)
class Change:
    hidden: HiddenValues
    parameter: int
    dependents: list[int]
    allowed: Grammars  # the settings that make it, with the next value if there is a choice
    spare: Grammars  # those variables, for `exists`
    forward: BDDSubstitution
    backward: BDDSubstitution

    @cached_property
    def is_flip(self) -> bool:
        return self.spare.valid()

    @cached_property
    def movers(self) -> Grammars:
        """The settings that make it."""
        return self.allowed.exists(self.spare)

    def after(self, settings: Grammars) -> Grammars:
        """The condition that it leads to one of these."""
        return settings.substitute(self.forward)

    def only_if(self, condition: Grammars) -> Self:
        return replace(self, allowed=self.allowed & condition)

    def keeping_defaults(self) -> Self:
        """Only where each parameter that it brings into play has its default, if it has one."""
        hidden, change = self.hidden, self
        for dependent in self.dependents:
            if (default := hidden.sets.theory.parameters[dependent].default) is not None:
                comes_into_play = ~hidden.applies[dependent] & self.after(hidden.applies[dependent])
                change = change.only_if(comes_into_play.imp(hidden.holding[dependent][default]))
        return change

    # From settings to settings, with the hidden values as they are

    def sources(self, settings: Grammars) -> Grammars:
        return self.allowed.apply_exists(BooleanOperator.AND, self.after(settings), self.spare)

    def destinations(self, settings: Grammars) -> Grammars:
        made = self.allowed & settings
        return (made if self.is_flip else made.exists(self.hidden.variables[self.parameter])).substitute(self.backward)

    def with_sources(self, settings: Grammars) -> Grammars:
        if self.is_flip:  # a mover joins if either value is in the set, which is quicker to find
            return self.allowed.ite(settings.exists(self.hidden.variables[self.parameter]), settings)
        return settings | self.sources(settings)

    def with_destinations(self, settings: Grammars) -> Grammars:
        return settings | self.destinations(settings)

    def grammars_of(self, settings: Grammars) -> Grammars:
        """Some of its sources or destinations, with any hidden values."""
        return self.hidden.with_any_hidden(settings, self.dependents)


def changes_of(hidden: HiddenValues) -> list[Change]:
    """For each parameter, in the order of declaration, the change to every neighbour that differs in it.

    It leaves out the bans that it does not affect: it is right for legal grammars, and keeps them legal.
    """
    changes = []
    for parameter, applies in enumerate(hidden.applies):
        change = _to_any_other_value(hidden, parameter).only_if(applies)
        for unbanned in hidden.unbanned:
            if (unbanned_after := change.after(unbanned)) != unbanned:
                change = change.only_if(unbanned & unbanned_after)
        changes.append(change)
        hidden.tidy()
    return changes


def _to_any_other_value(hidden: HiddenValues, parameter: int) -> Change:
    sets, bits, spare = hidden.sets, hidden.value_bits(parameter), hidden.sets.spare[parameter]
    if spare:
        forward = Grammars.make_substitution(zip(bits, map(sets.manager.var, spare)))
        backward = Grammars.make_substitution(zip(spare, map(sets.manager.var, bits)))
    else:
        forward = backward = Grammars.make_substitution(zip(bits, map(sets.manager.not_var, bits)))
    differs = sets.union(holding & ~holding.substitute(forward) for holding in hidden.holding[parameter])
    return Change(hidden, parameter, sets.theory.dependents(parameter), differs, sets.cube(spare), forward, backward)
