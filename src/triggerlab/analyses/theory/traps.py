"""Each kind of trap in a large theory: how many there are, conditions that describe them, and explained examples."""

from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.theory.archipelagos import TrapSet, find_archipelagos
from triggerlab.analyses.theory.outcomes import NeighbourOutcomes, Outcomes
from triggerlab.analyses.traps import ARCHIPELAGO, LOCAL_MAXIMUM, SUPERSET, UNREFUTED, likeliest_form
from triggerlab.grammars.theory.conditions import ParameterCondition, Setting
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.formulas import families_in
from triggerlab.grammars.theory.sets.neighbours import nearest


@dataclass(frozen=True)
class ExampleTrap:
    grammar: Setting  # of its grammars, the nearest to the target
    size: int  # how many grammars it has
    failures: list[str]  # the forms heard that one of them fails on, commonest first
    neighbours: int  # how many grammars are one change away
    changing: list[int]  # the parameters that keep changing in an archipelago
    refuting_form: str | None  # if it is unrefuted: a form of the target that it lacks


@dataclass(frozen=True)
class TrapFamily:
    """Every legal grammar that meets the condition is in a trap of one kind."""

    condition: ParameterCondition
    grammars: int
    example: ExampleTrap


@dataclass(frozen=True)
class TrapKind:
    kind: int  # a position in `analyses.traps.KINDS`
    count: int
    is_whole: bool  # if not, there are at least `count`
    grammars: int  # in all of them
    families: list[TrapFamily]  # a few large ones, the largest first. They may overlap
    example: ExampleTrap  # the nearest to the target


def trapped(outcomes: Outcomes) -> dict[int, TrapSet]:
    """For each kind, the grammars in the traps that can catch a learner from an allowed start, and their number."""
    single = {SUPERSET: outcomes.supersets, UNREFUTED: outcomes.unrefuted, LOCAL_MAXIMUM: outcomes.local_maxima}
    found = {kind: TrapSet(grammars, outcomes.sets.count(grammars), True) for kind, grammars in single.items()}
    if isinstance(outcomes, NeighbourOutcomes):
        found[ARCHIPELAGO] = find_archipelagos(outcomes)
    return found


@within_node_limit
def trap_kinds(outcomes: Outcomes, found: dict[int, TrapSet], most_families: int) -> list[TrapKind]:
    """The kinds of which any were `found`."""
    sets, kinds = outcomes.sets, []
    for kind, (grammars, count, is_whole) in found.items():
        if not count:
            continue
        families = [
            TrapFamily(condition, size, _example(outcomes, grammars & condition.within(sets), kind))
            for condition, size, _ in families_in(sets, grammars, most_families)
        ]
        example = _example(outcomes, grammars, kind)
        kinds.append(TrapKind(kind, count, is_whole, sets.count(grammars), families, example))
    return kinds


def _example(outcomes: Outcomes, grammars: Grammars, kind: int) -> ExampleTrap:
    scenario, sets = outcomes.scenario, outcomes.sets
    grammar = nearest(sets, grammars, sets.first(scenario.models))
    trap, changing = sets.only(grammar), []
    if kind == ARCHIPELAGO:
        assert isinstance(outcomes, NeighbourOutcomes)
        trap = outcomes.moves.reached_from(trap)
        changing = sorted(change.parameter for change in outcomes.moves.within(trap).changes)

    heard = scenario.signal
    is_failed = {licensers: (trap & ~licensers).satisfiable() for licensers in scenario.heard}
    failures = np.flatnonzero([is_failed[licensers] for licensers in scenario.licensers(heard.forms)])
    commonest_first = heard.forms[failures[np.argsort(-heard.chances[failures], kind="stable")]]
    return ExampleTrap(
        grammar=grammar,
        size=sets.count(trap),
        failures=[scenario.space.spell_form(form) for form in commonest_first.tolist()],
        neighbours=sets.count(scenario.space.theory.neighbours(trap) & ~trap),
        changing=changing,
        refuting_form=_refuting_form(scenario, trap) if kind == UNREFUTED else None,
    )


def _refuting_form(scenario: TheoryScenario, grammar: Grammars) -> str:
    assert scenario.target is not None
    language = scenario.space.weighted_language(scenario.target)
    licensers = zip(language, scenario.space.licensers(list(language)))
    lacked = [form for form, each in licensers if not (each & grammar).satisfiable()]
    return likeliest_form({form: float(language[form]) for form in lacked})
