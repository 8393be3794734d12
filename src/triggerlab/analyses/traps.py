"""Traps: closed classes with no successful grammar, which a learner can enter and never leave."""

from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.guards import EVERYTHING, bits_in, failure_rates, guard_forms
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
    closed_class, holds = solution.chain.decomposition.closed_class, solution.states.holds
    # One entry more, for the -1 of transient states.
    harmless = np.zeros(closed_class.max() + 2, bool)
    harmless[closed_class[solution.goal]] = harmless[-1] = True
    trapped = ~harmless[closed_class] & solution.visited
    states = np.flatnonzero(trapped)
    classes = closed_class[states]
    first = np.full(len(harmless), -1)
    first[classes[::-1]] = states[::-1]
    several = np.zeros(len(harmless), bool)
    several[classes[(holds[states] != holds[first[classes]]).any(axis=1)]] = True

    found = np.flatnonzero(first >= 0)
    held, scenario = holds[first[found]], solution.scenario
    content = failure_rates(scenario.space.by_form, scenario.environment, held.ravel()) == 0
    single = np.where(content.reshape(held.shape).any(axis=1), SUPERSET, LOCAL_MAXIMUM)
    caught = solution.absorption()[found] if len(found) else np.zeros(0)
    return Traps(found, np.where(several[found], ARCHIPELAGO, single), caught, trapped)


def examine(solution: SolvedChain, traps: Traps, most: int | None = None) -> list[Trap]:
    """The traps in detail, those that catch the most first."""
    space, heard = solution.scenario.space, solution.scenario.environment
    bits, closed = bits_in(heard, space.by_form), solution.chain.decomposition.closed
    examined = []
    for position in np.argsort(-traps.caught, kind="stable")[:most].tolist():
        held = np.unique(solution.states.holds[closed[traps.classes[position]]], axis=0)
        grammars = np.unique(held)
        failed, helped, around = np.zeros(len(heard.forms), bool), False, []
        for grammar in grammars.tolist():
            failed[guard_forms(bits, EVERYTHING, grammar)] = True
            around.append([other for other in space.moves.to[space.moves_of(grammar)] if other not in grammars])
            helped = helped or bool((bits[around[-1]] & ~bits[grammar]).any())
        failures = np.flatnonzero(failed)
        examined.append(
            Trap(
                name=", ".join(" + ".join(space.names_of(row)) for row in held),
                kind=int(traps.kinds[position]),
                caught=traps.caught[position],
                grammars=grammars,
                failures=heard.forms[failures[np.argsort(-heard.chances[failures], kind="stable")]],
                neighbours=np.unique(np.concatenate(around)).astype(int),
                helped=helped,
            )
        )
    return examined
