"""Doomed and at-risk starts by AEON (`biodivine_aeon`), a library for asynchronous Boolean networks.

The TLA's moves are such a network: a parameter flips where that gains a form that is heard, and leaves the grammar
legal. The parameters must have two values and always apply. AEON is given the forms' conditions in its own diagrams,
and the order of the variables that triggerlab found.
"""

from functools import reduce
from typing import NamedTuple

from biodivine_aeon import (
    AsynchronousGraph,
    Bdd,
    BddVariable,
    BddVariableSet,
    BooleanNetwork,
    ColoredVertexSet,
    Reachability,
)
from oxidd.bdd import BDDFunction

from triggerlab.grammars.theory.scenario import TheoryScenario


class Conditions(NamedTuple):
    variables: BddVariableSet
    heard: list[Bdd]
    legal: Bdd
    goal: Bdd


def conditions_of(scenario: TheoryScenario) -> Conditions:
    sets = scenario.space.sets
    variables = BddVariableSet([f"p{parameter}" for parameter in sets.order])
    copies = {sets.nothing: variables.mk_false(), sets.everything: variables.mk_true()}

    def copy(node: BDDFunction) -> Bdd:
        if node not in copies:
            is_set = variables.mk_literal(f"p{sets.top_parameter(node)}", True)
            copies[node] = Bdd.if_then_else(is_set, copy(node.cofactor_true()), copy(node.cofactor_false()))
        return copies[node]

    return Conditions(variables, list(map(copy, scenario.heard)), copy(sets.legal), copy(scenario.goal))


def network_of(conditions: Conditions) -> AsynchronousGraph:
    variables, heard, legal, _ = conditions
    supports = [licensers.support_set() for licensers in heard]
    regulations, functions = [], []
    for variable, name in zip(variables.variable_ids(), variables.variable_names()):
        is_set = variables.mk_literal(variable, True)
        affected = (licensers for licensers, support in zip(heard, supports) if variable in support)
        gains = (_after_flip(licensers, variable, is_set).l_and_not(licensers) for licensers in affected)
        flips = reduce(Bdd.l_or, gains, variables.mk_false()).l_and(_after_flip(legal, variable, is_set).l_iff(legal))
        update = is_set.l_xor(flips)
        regulations += [f"{variables.get_variable_name(other)} -?? {name}" for other in update.support_set()]
        functions.append(str(update.to_expression()))
    return AsynchronousGraph(BooleanNetwork(variables.variable_names(), regulations, None, functions))


def _after_flip(grammars: Bdd, variable: BddVariable, is_set: Bdd) -> Bdd:
    return Bdd.if_then_else(is_set, grammars.r_restrict({variable: False}), grammars.r_restrict({variable: True}))


def aeon_counts(conditions: Conditions, graph: AsynchronousGraph) -> dict[str, int]:
    context = graph.symbolic_context()
    legal, goal = (
        ColoredVertexSet(context, context.bdd_variable_set().transfer_from(each, conditions.variables))
        for each in (conditions.legal, conditions.goal)
    )
    doomed = legal.minus(Reachability.backward_superset(graph, goal))
    at_risk = Reachability.backward_superset(graph, doomed).minus(doomed)
    return {"doomed": doomed.cardinality(), "at_risk": at_risk.cardinality()}
