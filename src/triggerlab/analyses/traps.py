"""Traps: closed classes with no successful grammar, which a learner can enter and never leave."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.guards import EVERYTHING, bits_in, failure_rates, guard_forms
from triggerlab.core.learner import NoChainError
from triggerlab.core.scenario import Scenario
from triggerlab.spaces.capabilities import in_listed_space
from triggerlab.support.arrays import Array, Mask, Number

KINDS = ("superset", "local maximum", "archipelago")
SUPERSET, LOCAL_MAXIMUM, ARCHIPELAGO = range(3)


@dataclass(frozen=True)
class Traps:
    """The traps that can catch a learner from an allowed start, an entry each."""

    classes: Array  # its number among the chain's closed classes
    kinds: Array  # a position in KINDS
    caught: Array  # the chance of ending in it
    states: Mask  # every state that is in one of them


@dataclass(frozen=True)
class Trap:
    """One trap, with what explains it."""

    name: str
    kind: int
    caught: Number
    grammars: Array
    failures: Array  # the forms heard that one of its grammars fails on, commonest first
    neighbours: Array  # the grammars that are one change away
    helped: bool  # whether one of those licenses a form that its own neighbour in the trap fails on


def find_traps(solution: SolvedChain) -> Traps:
    scenario, closed_class = solution.scenario, solution.chain.decomposition.closed_class

    def licenses_all(grammars: Array) -> Mask:
        return failure_rates(scenario.space.by_form, scenario.environment, grammars) == 0

    classes, _, kinds = sort_traps(closed_class, solution.goal, solution.visited, solution.states.holds, licenses_all)
    caught = solution.absorption()[classes] if len(classes) else np.zeros(0)
    is_trap = np.zeros(closed_class.max() + 2, bool)  # one entry more, for the -1 of transient states
    is_trap[classes] = True
    return Traps(classes, kinds, caught, is_trap[closed_class])


def sort_traps(
    closed_class: Array, goal: Mask, visited: Mask, holds: Array, licenses_all: Callable[[Array], Mask]
) -> tuple[Array, Array, Array]:
    """The closed classes that are traps, a state of each, and their kinds."""
    states = np.flatnonzero((closed_class >= 0) & visited)
    classes = closed_class[states]
    example = np.full(closed_class.max() + 1, -1)
    example[classes] = states
    wanders = np.zeros(len(example), bool)
    wanders[classes[(holds[states] != holds[example[classes]]).any(axis=1)]] = True
    example[classes[goal[states]]] = -1

    traps = np.flatnonzero(example >= 0)
    held = holds[example[traps]]
    never_errs = licenses_all(held.ravel()).reshape(held.shape).any(axis=1)
    kinds = np.where(never_errs, SUPERSET, LOCAL_MAXIMUM)
    kinds[wanders[traps]] = ARCHIPELAGO
    return traps, example[traps], kinds


def examine(solution: SolvedChain, traps: Traps, most: int | None = None) -> list[Trap]:
    """The traps in detail, those that catch the most first."""
    positions = np.argsort(-traps.caught, kind="stable")[:most]
    return [_examined(solution, traps, position) for position in positions.tolist()]


def _examined(solution: SolvedChain, traps: Traps, position: int) -> Trap:
    space, heard = solution.scenario.space, solution.scenario.environment
    bits = bits_in(heard, space.by_form)
    states = solution.chain.decomposition.closed[traps.classes[position]]
    held = np.unique(solution.states.holds[states], axis=0)
    grammars = np.unique(held)

    failed = np.zeros(len(heard.forms), bool)
    inside, neighbours, helped = set(grammars.tolist()), set(), False
    for grammar in grammars.tolist():
        failed[guard_forms(bits, EVERYTHING, grammar)] = True
        outside = [other for other in space.moves.to[space.moves_of(grammar)].tolist() if other not in inside]
        neighbours.update(outside)
        helped = helped or bool((bits[outside] & ~bits[grammar]).any())
    failures = np.flatnonzero(failed)
    commonest_first = np.argsort(-heard.chances[failures], kind="stable")
    return Trap(
        name=", ".join(" + ".join(space.names_of(row)) for row in held),
        kind=int(traps.kinds[position]),
        caught=traps.caught[position],
        grammars=grammars,
        failures=heard.forms[failures[commonest_first]],
        neighbours=np.array(sorted(neighbours), int),
        helped=helped,
    )


def is_doomed(scenario: Scenario, grammar: str) -> bool:
    """Whether a learner that holds this grammar can never succeed. False where no quick chain of grammars tells."""
    if not in_listed_space(scenario) or scenario.noise or scenario.later or not scenario.learner.compiled:
        return False
    try:
        solution = SolvedChain(scenario)
    except NoChainError:
        return False
    return solution.states.are_grammars and not solution.chain.can_reach(solution.goal)[scenario.space.find(grammar)]
