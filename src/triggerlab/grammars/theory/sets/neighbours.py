"""Distances between grammars, in which a suspended parameter matches every value."""

from collections.abc import Sequence
from functools import cache

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets


def neighbours_of(sets: GrammarSets, setting: Sequence[int]) -> Grammars:
    """The legal grammars that differ from one in exactly one parameter."""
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
