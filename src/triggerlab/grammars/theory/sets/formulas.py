"""Short conditions that describe a set of grammars.

Illegal settings are free to fall on either side, which is what keeps a formula short.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.theory.conditions import (
    ALWAYS,
    NEVER,
    NO_AND_YES,
    And,
    Not,
    Or,
    ParameterCondition,
    Setting,
    Test,
)
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets

_MOST_TERMS = 12
_EXAMPLES_GIVEN = 3

Values: TypeAlias = list[Test]  # a conjunction


class Formula(NamedTuple):
    condition: ParameterCondition
    is_whole: bool  # if not, no short formula was found: this one holds only for a part of the set


class Family(NamedTuple):
    """All the grammars that have certain values."""

    condition: ParameterCondition
    size: int
    example: Setting


@within_node_limit
def formula_for(sets: GrammarSets, grammars: Grammars, among: Grammars | None = None) -> Formula:
    """A condition that holds for these grammars, and for no others `among` the legal ones."""
    among = sets.legal if among is None else among
    return _formula(sets, among & grammars, among & ~grammars)


@within_node_limit
def families_in(sets: GrammarSets, grammars: Grammars, most: int, among: Grammars | None = None) -> list[Family]:
    """Large parts of a set that each have a short description, the largest first. They may overlap."""
    among = sets.legal if among is None else among
    families = []
    for values in islice(_cover(sets, among & grammars, among & ~grammars), 2 * most):
        members = among & And.of(values).within(sets)
        condition = And.of([_worded(sets, test) for test in values])
        families.append(Family(condition, sets.count(members), sets.first(members)))
    return sorted(families, key=lambda family: -family.size)[:most]


def _formula(sets: GrammarSets, inside: Grammars, outside: Grammars) -> Formula:
    if not inside.satisfiable():
        return Formula(NEVER, True)
    if not outside.satisfiable():
        return Formula(ALWAYS, True)
    if necessary := _common(sets, inside, outside):
        rest = _formula(sets, inside, outside & And.of(necessary).within(sets))
        return Formula(And.of([*(_worded(sets, each) for each in necessary), rest.condition]), rest.is_whole)
    if lacking := _common(sets, outside, inside):
        rest = _formula(sets, inside & And.of(lacking).within(sets), outside)
        sufficient = [_worded(sets, _opposite(each)) for each in lacking]
        return Formula(Or.of([*sufficient, rest.condition]), rest.is_whole)
    inside, outside = _without_needless_parameters(sets, inside, outside)
    ways_in = list(islice(_cover(sets, inside, outside), _MOST_TERMS + 1))
    ways_out = list(islice(_cover(sets, outside, inside), _MOST_TERMS + 1))
    wholes = [
        _factored(sets, _irredundant(sets, ways, covered), negated)
        for ways, covered, negated in [(ways_in, inside, False), (ways_out, outside, True)]
        if len(ways) <= _MOST_TERMS
    ]
    if wholes:
        return Formula(min(wholes, key=lambda condition: len(list(condition.tests()))), True)
    return Formula(_factored(sets, sorted(ways_in, key=len)[:_EXAMPLES_GIVEN], False), False)


def _common(sets: GrammarSets, inside: Grammars, outside: Grammars) -> list[ParameterCondition]:
    """The tests that all of one set pass, leaving out any that would rule out no more of the other."""
    passed: list[ParameterCondition] = []
    for parameter, values in enumerate(sets.values):
        absent = [value for value in values if not (inside & sets.having(parameter, value)).satisfiable()]
        if len(absent) == len(values) - 1:
            passed.extend(Test(parameter, value) for value in values if value not in absent)
        else:
            passed.extend(Not(Test(parameter, value)) for value in absent)
    wanted = outside & And.of(passed).within(sets)
    for test in sorted(passed, key=lambda test: next(test.tests()).value != SUSPENDED):
        others = [other for other in passed if other != test]
        if outside & And.of(others).within(sets) == wanted:
            passed = others
    return passed


def _without_needless_parameters(sets: GrammarSets, inside: Grammars, outside: Grammars) -> tuple[Grammars, Grammars]:
    for parameter in reversed(sets.order):
        variables = sets.variables_of([parameter])
        wider_inside, wider_outside = inside.exists(variables), outside.exists(variables)
        if not (wider_inside & wider_outside).satisfiable():
            inside, outside = wider_inside, wider_outside
    return inside, outside


def _cover(sets: GrammarSets, inside: Grammars, outside: Grammars) -> Iterator[Values]:
    """Conjunctions that hold for none of one set, until they take in all of the other."""
    # A value is given up before the one that it depends on, so that a condition names the top of a hierarchy.
    dependents = {parameter: len(sets.theory.dependents(parameter)) for parameter in sets.order}
    orders = [sorted(order, key=dependents.__getitem__) for order in (sets.order, sets.order[::-1])]
    while inside.satisfiable():
        example = _typical(sets, inside)
        tries = [needed_values(sets, example, outside, order) for order in orders]
        values = min(tries, key=len)
        yield values
        inside &= ~And.of(values).within(sets)


def _typical(sets: GrammarSets, grammars: Grammars) -> Setting:
    """The grammar that is reached by always taking the value that leaves the most."""
    setting, variables = [0] * len(sets.order), sets.manager.num_vars()
    for parameter in sets.order:
        branches = sets.branches(grammars, parameter)
        sizes = [branch.sat_count_float(variables) if variables < 1000 else branch.satisfiable() for branch in branches]
        best = sizes.index(max(sizes))
        setting[parameter], grammars = sets.values[parameter][best], branches[best]
    return tuple(setting)


def needed_values(sets: GrammarSets, example: Setting, outside: Grammars, order: Sequence[int]) -> Values:
    """Values of one grammar that keep a set out, none of which could be spared. They are given up in this order."""
    later = [sets.everything]
    for parameter in reversed(order):
        later.append(later[-1] & sets.having(parameter, example[parameter]))
    later.pop()
    kept = []
    for parameter in order:
        if (outside & later.pop()).satisfiable():
            kept.append(Test(parameter, example[parameter]))
            outside &= kept[-1].within(sets)
    return sorted(kept, key=lambda test: test.parameter)


def _irredundant(sets: GrammarSets, terms: list[Values], covered: Grammars) -> list[Values]:
    for term in sorted(terms, key=len, reverse=True):
        others = [other for other in terms if other != term]
        if not (covered & ~sets.union(And.of(other).within(sets) for other in others)).satisfiable():
            terms = others
    return terms


def _factored(sets: GrammarSets, terms: list[Values], negated: bool) -> ParameterCondition:
    """Any of the terms or, if `negated`, none of them. A test that several share is written once."""
    any_of, all_of = (And.of, Or.of) if negated else (Or.of, And.of)
    parts = []
    while terms:
        if not all(terms):
            return all_of([])
        [(shared, _)] = Counter(test for term in terms for test in term).most_common(1)
        rests = [[test for test in term if test != shared] for term in terms if shared in term]
        parts.append(all_of([_worded(sets, Not(shared) if negated else shared), _factored(sets, rests, negated)]))
        terms = [term for term in terms if shared not in term]
    return any_of(parts)


def _opposite(literal: ParameterCondition) -> ParameterCondition:
    [test] = literal.tests()
    return Not(test) if literal == test else test


def _worded(sets: GrammarSets, literal: ParameterCondition) -> ParameterCondition:
    """A test or its negation as people write it: `not NS` for `NS=no`, and `head=last` for `not head=first`."""
    [test] = literal.tests()
    if len(sets.values[test.parameter]) > 2:
        return literal
    value = test.value if literal == test else 1 - test.value
    if sets.theory.parameters[test.parameter].values == NO_AND_YES and value == 0:
        return Not(Test(test.parameter, 1))
    return Test(test.parameter, value)
