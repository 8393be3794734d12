"""Distances between grammars, in which a suspended parameter matches every value."""

from collections.abc import Sequence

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
    """The grammar of a set that is the fewest changes from a model.

    Of those equally near, it is one with the fewest parameters that apply in it but are suspended in the model, and
    of those the first by its values, so that the order of the diagram makes no difference.
    """
    unchanged = [sets.matching(each, model[each]) for each in sets.order if model[each] != SUSPENDED]
    still_suspended = [sets.having(each, SUSPENDED) for each in sets.order if model[each] == SUSPENDED]
    grammars = _meeting_most(sets, _meeting_most(sets, grammars, unchanged), still_suspended)
    for parameter, values in enumerate(sets.values):
        with_each = (grammars & sets.having(parameter, value) for value in sorted(values))
        grammars = next(filter(Grammars.satisfiable, with_each))
    return sets.first(grammars)


def _meeting_most(sets: GrammarSets, grammars: Grammars, tests: list[Grammars]) -> Grammars:
    """The grammars of a set that fail the fewest of some tests, which come in the order of the diagram."""
    fewer = [sets.nothing] * (len(tests) + 1)
    while True:  # each round allows one more failure. Entry k is for the last k tests
        allowed = [sets.everything]
        for test, after_failing in zip(reversed(tests), fewer):
            allowed.append(test.ite(allowed[-1], after_failing))
        if (found := grammars & allowed[-1]).satisfiable() or allowed[-1].valid():
            return found
        fewer = allowed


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
