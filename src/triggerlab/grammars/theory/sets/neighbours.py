"""Which grammars are neighbours, as a relation between each variable and its twin.

A move changes one parameter. Only the parameters that depend on that one can change with it, by being suspended
or by coming into play, so a move's relation needs twins for those alone. It leaves out the demands on other
parameters, which a legal grammar meets already: it is right for legal grammars, and keeps them legal.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from oxidd.bdd import BDDSubstitution
from oxidd.util import BooleanOperator

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TooLargeError

MOST_NODES_A_CHANGE = 2**18


@dataclass(frozen=True)
class ParameterChange:
    """Some moves on one parameter."""

    parameter: int
    pairs: Grammars  # a grammar, and in the twins the neighbour that it moves to
    variables: Grammars
    twins: Grammars
    to_twins: BDDSubstitution
    from_twins: BDDSubstitution
    is_flip: bool  # the parameter has two values and no dependents, so a grammar has at most one move on it

    def after(self, grammars: Grammars) -> Grammars:
        """The pairs whose second grammar is in this set."""
        return grammars.substitute(self.to_twins)

    @cached_property
    def movers(self) -> Grammars:
        return self.pairs.exists(self.twins)

    def sources(self, grammars: Grammars) -> Grammars:
        """The settings that can move into this set. They are legal if it is."""
        return self.pairs.apply_exists(BooleanOperator.AND, self.after(grammars), self.twins)

    def destinations(self, grammars: Grammars) -> Grammars:
        return self.pairs.apply_exists(BooleanOperator.AND, grammars, self.variables).substitute(self.from_twins)

    def with_sources(self, grammars: Grammars, region: Grammars | None = None) -> Grammars:
        """Some legal grammars, and those that can move to them from anywhere, or from a region that holds them."""
        # A grammar that can flip joins the set if either value puts it there. That is faster, as it needs no twins.
        found = self.movers & grammars.exists(self.variables) if self.is_flip else self.sources(grammars)
        return grammars | (found if region is None else found & region)

    def with_destinations(self, grammars: Grammars) -> Grammars:
        return grammars | self.destinations(grammars)


def changes_of(sets: GrammarSets) -> list[ParameterChange]:
    """For each parameter, in the order of declaration, the moves to every neighbour that differs in it."""
    demands = [(set(demand.mentioned()), demand.within(sets)) for demand in sets.theory.legality()]
    return [_change(sets, parameter, demands) for parameter in range(len(sets.order))]


def neighbours_of(sets: GrammarSets, setting: Sequence[int]) -> Grammars:
    """Those of one grammar, which need no relation."""
    no_difference, one_difference = sets.everything, sets.nothing
    for parameter in reversed(sets.order):
        if setting[parameter] != SUSPENDED:
            alike = sets.matching(parameter, setting[parameter])
            one_difference = alike.ite(one_difference, no_difference)
            no_difference &= alike
    return sets.legal & one_difference


def nearest(sets: GrammarSets, grammars: Grammars, model: Sequence[int]) -> Setting:
    """The grammar of a set that is the fewest changes from a model: a shortest path through the set's diagram.

    Of those equally near, it is one with the fewest parameters that apply in it but are suspended in the model, and
    of those the first by its values, so that the order of the diagram makes no difference.
    """

    @cache
    def best(node: Grammars, place: int) -> tuple[int, int, tuple[int, ...]]:
        """From this place in the order on: how many parameters change, how many come into play, and the values."""
        if place == len(sets.order):
            return 0, 0, (0,) * len(model)
        parameter, ways = sets.order[place], []
        for value, child in zip(sets.values[parameter], sets.branches(node, parameter)):
            if not child.satisfiable():
                continue
            changed, in_play, later = best(child, place + 1)
            if model[parameter] == SUSPENDED:
                in_play += value != SUSPENDED
            else:
                changed += value not in (model[parameter], SUSPENDED)
            ways.append((changed, in_play, (*later[:parameter], value, *later[parameter + 1 :])))
        return min(ways)

    *_, values = best(grammars, 0)
    return values


def farthest_from(sets: GrammarSets, grammars: Grammars) -> Grammars:
    """The legal grammars that differ in the most parameters from the nearest of these."""
    each = [sets.variables_of([parameter]) for parameter in range(len(sets.order))]
    near = grammars
    for parameter, variables in enumerate(each):  # a suspended parameter matches every value
        suspended = sets.having(parameter, SUSPENDED)
        near |= (near.exists(variables) & suspended) | (near & suspended).exists(variables)
    farthest = sets.legal
    while (farther := sets.legal & ~near).satisfiable():
        farthest = farther
        near = sets.union(near.exists(variables) for variables in each)
        sets.tidy()
    return farthest


def _change(sets: GrammarSets, parameter: int, demands: list[tuple[set[int], Grammars]]) -> ParameterChange:
    dependents = sets.theory.dependents(parameter)
    affected = [parameter, *dependents]
    variables = [variable for each in affected for variable in sets.variables[each]]
    to_twins = Grammars.make_substitution([(variable, sets.manager.var(variable + 1)) for variable in variables])
    from_twins = Grammars.make_substitution([(variable + 1, sets.manager.var(variable)) for variable in variables])
    parts = [({dependent}, _alike(sets, dependent)) for dependent in dependents]
    for mentioned, meeting in demands:
        if mentioned.intersection(affected):
            parts.append((mentioned, meeting & meeting.substitute(to_twins)))
    pairs = ~_alike(sets, parameter)
    for _, part in sorted(parts, key=lambda part: -min(map(sets.order.index, part[0]))):  # the lowest first
        pairs &= part
        if pairs.node_count() > MOST_NODES_A_CHANGE:
            raise _too_many_dependents(sets, parameter)
    sets.tidy()
    before, after = sets.variables_of(affected), sets.variables_of(affected, True)
    is_flip = not dependents and len(sets.theory.parameters[parameter].values) == 2
    return ParameterChange(parameter, pairs, before, after, to_twins, from_twins, is_flip)


def _too_many_dependents(sets: GrammarSets, parameter: int) -> TooLargeError:
    return TooLargeError(
        f"Changing {sets.theory.parameters[parameter].name} affects so much of this theory that its decision diagram "
        f"outgrows the limit of {MOST_NODES_A_CHANGE:,} nodes. Use `simulate`, or a part of the hierarchy."
    )


def _alike(sets: GrammarSets, parameter: int) -> Grammars:
    """The pairs in which a parameter does not count as a difference."""
    same = [sets.having(parameter, value) & sets.having(parameter, value, True) for value in sets.values[parameter]]
    return sets.union([*same, sets.having(parameter, SUSPENDED), sets.having(parameter, SUSPENDED, True)])
