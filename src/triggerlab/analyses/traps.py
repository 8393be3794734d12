"""Traps: closed classes with no successful grammar, which a learner can enter and never leave."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.guards import EVERYTHING, bits_in, failure_rates, guard_forms
from triggerlab.core.learner import NoChainError
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, Mask, Number, rising_order

KINDS = ("superset", "local maximum", "archipelago", "unrefuted")
SUPERSET, LOCAL_MAXIMUM, ARCHIPELAGO, UNREFUTED = range(4)
NOUNS = ("superset", "local maximum", "archipelago", "unrefuted grammar")  # for each kind, in running text

Prospect: TypeAlias = Literal["certain", "possible", "never"]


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
    refuting_form: str | None  # if it is unrefuted: a form of the target that it lacks, and that is never heard


def find_traps(solution: SolvedChain) -> Traps:
    scenario, closed_class = solution.scenario, solution.chain.decomposition.closed_class

    def licenses_all(grammars: Array) -> Mask:
        return failure_rates(scenario.space.by_form, scenario.environment, grammars) == 0

    def includes_target(grammars: Array) -> Mask:
        space, target = scenario.space, scenario.target
        if target is None or np.isin(space.forms_of(target), scenario.environment.forms).all():
            return np.ones(len(grammars), bool)
        return space.successes(target, "superset")[grammars]

    holds = solution.states.holds
    classes, _, kinds = sort_traps(closed_class, solution.goal, solution.visited, holds, licenses_all, includes_target)
    caught = solution.absorption()[classes] if len(classes) else np.zeros(0)
    is_trap = np.zeros(closed_class.max() + 2, bool)  # one entry more, for the -1 of transient states
    is_trap[classes] = True
    return Traps(classes, kinds, caught, is_trap[closed_class])


def sort_traps(
    closed_class: Array,
    goal: Mask,
    visited: Mask,
    holds: Array,
    licenses_all: Callable[[Array], Mask],
    includes_target: Callable[[Array], Mask],
) -> tuple[Array, Array, Array]:
    """The closed classes that are traps, a state of each, and their kinds.

    `licenses_all` says which of some grammars license all that is heard, and `includes_target` which of those also
    license the target's other forms.
    """
    states = np.flatnonzero((closed_class >= 0) & visited)
    classes = closed_class[states]
    example = np.full(closed_class.max() + 1, -1)
    example[classes] = states
    wanders = np.zeros(len(example), bool)
    wanders[classes[(holds[states] != holds[example[classes]]).any(axis=1)]] = True
    example[classes[goal[states]]] = -1

    traps = np.flatnonzero(example >= 0)
    held = holds[example[traps]]
    never_errs = licenses_all(held.ravel()).reshape(held.shape)
    is_superset = never_errs.copy()
    is_superset[never_errs] = includes_target(held[never_errs])
    kinds = np.select([is_superset.any(axis=1), never_errs.any(axis=1)], [SUPERSET, UNREFUTED], LOCAL_MAXIMUM)
    kinds[wanders[traps]] = ARCHIPELAGO
    return traps, example[traps], kinds


def examine(solution: SolvedChain, traps: Traps, most: int | None = None) -> list[Trap]:
    """The traps in detail, those that catch the most first."""
    positions = rising_order(-traps.caught)[:most]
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
        refuting_form=_refuting_form(solution.scenario, grammars) if traps.kinds[position] == UNREFUTED else None,
    )


def _refuting_form(scenario: ListedScenario, grammars: Array) -> str:
    """A form of the target that as few as possible of a trap's grammars license. As a rule it has just one grammar."""
    space, target = scenario.space, scenario.target
    assert target is not None
    forms = space.forms_of(target)
    weights = np.ones(len(forms)) if space.weights is None else space.weights[space.entries_of(target)]
    unheard = ~np.isin(forms, scenario.environment.forms)
    forms, weights = forms[unheard], weights[unheard]
    licensers = np.sum([np.isin(forms, space.forms_of(grammar)) for grammar in grammars.tolist()], axis=0)
    lacked = licensers == licensers.min()
    return likeliest_form({space.forms[form]: weight for form, weight in zip(forms[lacked], weights[lacked])})


def likeliest_form(weights: Mapping[str, float]) -> str:
    """The one that a speaker uses most, and of several the shortest."""
    return min(weights, key=lambda form: (-weights[form], len(form.split()), form))


def prospect_from(scenario: Scenario, grammar: str) -> Prospect | None:
    """Whether a learner that holds this grammar will succeed. None where no quick chain of grammars tells."""
    if not in_listed_space(scenario) or scenario.noise or scenario.later or not scenario.learner.compiled:
        return None
    try:
        solution = SolvedChain(scenario)
    except NoChainError:
        return None
    if not solution.states.are_grammars:
        return None
    state = scenario.space.find(grammar)
    if not solution.chain.can_reach(solution.goal)[state]:
        return "never"
    if solution.phases or not solution.settles:  # the answer then depends on the time as well
        return None
    return "certain" if solution.certain[state] else "possible"
