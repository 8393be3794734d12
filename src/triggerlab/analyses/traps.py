"""Traps: closed classes with no successful grammar, which a learner can enter and never leave."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.differences import EVERYTHING, bits_in, difference_forms, failure_rates
from triggerlab.core.learner import NoChainError
from triggerlab.core.parameters import SUSPENDED
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import Setting, differing_values
from triggerlab.support.arrays import Array, Mask, Number, rising_order

KINDS = ("superset", "local maximum", "archipelago", "unrefuted")
SUPERSET, LOCAL_MAXIMUM, ARCHIPELAGO, UNREFUTED = range(4)
NOUNS = ("superset", "local maximum", "archipelago", "unrefuted grammar")  # for each kind, in running text
FORMS_KEPT = 20  # of those that a trap fails on

Prospect: TypeAlias = Literal["certain", "possible", "never"]


@dataclass(frozen=True)
class Traps:
    """The traps of a Markov chain that can catch a learner from an allowed start, an entry each."""

    classes: Array  # its number among the chain's closed classes
    kinds: Array  # a position in KINDS
    caught: Array  # the chance of ending in it
    states: Mask  # every state that is in one of them


@dataclass(frozen=True, kw_only=True)
class Trap:
    """One trap, with what explains it, in a space of any size."""

    kind: int
    example: str  # the name of its grammar that is nearest to the target
    differences: dict[int, int]  # that grammar's values that are not the target's
    size: int  # how many grammars it has
    varying: list[int]  # the parameters in which they differ
    failures: int  # how many of the forms heard one of them fails on
    fails_on: list[str]  # the commonest of those
    neighbours: int  # how many grammars are one change away
    refuting_form: str | None  # if it is unrefuted: a form of the target that it lacks, and that is never heard
    helped: bool = False  # whether a neighbour would mend an error, though this learner never moves to it


@dataclass(frozen=True, kw_only=True)
class ListedTrap(Trap):
    name: str  # all its states
    caught: Number
    grammars: Array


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


def examine(solution: SolvedChain, traps: Traps, most: int | None = None) -> list[ListedTrap]:
    """The traps in detail, those that catch the most first."""
    model, positions = model_of(solution.scenario), rising_order(-traps.caught)[:most]
    return [_trap_at(solution, traps, position, model) for position in positions.tolist()]


def nearest_trap(solution: SolvedChain, traps: Traps, kind: int) -> tuple[ListedTrap, int]:
    """Of the traps of one kind, the nearest to the target, and how many grammars they have in all."""
    space, model = solution.scenario.space, model_of(solution.scenario)
    closed_class = solution.chain.decomposition.closed_class
    states = np.flatnonzero(np.isin(closed_class, traps.classes[traps.kinds == kind]))
    held = solution.states.holds[states]
    grammars = np.unique(held)
    has_nearest = (held == nearest_grammar(space, grammars, model)).any(axis=1)
    [position] = np.flatnonzero(traps.classes == closed_class[states[has_nearest][0]])
    return _trap_at(solution, traps, int(position), model), len(grammars)


def model_of(scenario: ListedScenario) -> Setting:
    """The values of the target, or of one best fit to the input."""
    return tuple(scenario.space.settings[scenario.models.argmax()].tolist())


def nearest_grammar(space: Space, grammars: Array, model: Setting) -> int:
    """The fewest changes from a model. Ties go to the fewest parameters brought into play, and then to first values."""
    if len(grammars) == 1:
        return int(grammars[0])
    settings, applies = space.settings[grammars], np.array(model) != SUSPENDED
    changed = ((settings != model) & (settings != SUSPENDED) & applies).sum(axis=1)
    in_play = ((settings != SUSPENDED) & ~applies).sum(axis=1)
    near = np.flatnonzero(changed == changed.min())
    return int(grammars[near[np.lexsort((*settings[near].T[::-1], in_play[near]))[0]]])


def _trap_at(solution: SolvedChain, traps: Traps, position: int, model: Setting) -> ListedTrap:
    space, heard = solution.scenario.space, solution.scenario.environment
    kind, bits = int(traps.kinds[position]), bits_in(heard, space.by_form)
    states = solution.chain.decomposition.closed[traps.classes[position]]
    held = np.unique(solution.states.holds[states], axis=0)
    grammars = np.unique(held)

    failed = np.zeros(len(heard.forms), bool)
    inside, neighbours, helped = set(grammars.tolist()), set(), False
    for grammar in grammars.tolist():
        failed[difference_forms(bits, EVERYTHING, grammar)] = True
        outside = [other for other in space.moves.ends_from(grammar).tolist() if other not in inside]
        neighbours.update(outside)
        helped = helped or bool((bits[outside] & ~bits[grammar]).any())
    failures = np.flatnonzero(failed)
    commonest_first = heard.forms[failures[np.argsort(-heard.chances[failures], kind="stable")]]
    example = nearest_grammar(space, grammars, model)
    return ListedTrap(
        kind=kind,
        example=space.names[example],
        differences=differing_values(space.settings[example].tolist(), model),
        size=len(grammars),
        varying=_varying_parameters(space.settings[grammars]) if kind == ARCHIPELAGO else [],
        failures=len(failures),
        fails_on=[space.spell_form(form) for form in commonest_first[:FORMS_KEPT].tolist()],
        neighbours=len(neighbours),
        refuting_form=_refuting_form(solution.scenario, grammars) if kind == UNREFUTED else None,
        helped=helped,
        name=", ".join(" + ".join(space.names_of(row)) for row in held),
        caught=traps.caught[position],
        grammars=grammars,
    )


def _varying_parameters(settings: Array) -> list[int]:
    return np.flatnonzero(((settings != settings.max(axis=0)) & (settings != SUSPENDED)).any(axis=0)).tolist()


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
