"""Each kind of trap in a large theory: how many there are, short conditions that describe them, and an example."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from triggerlab.analyses.theory.archipelagos import find_archipelagos
from triggerlab.analyses.theory.outcomes import Outcomes
from triggerlab.analyses.traps import ARCHIPELAGO, LOCAL_MAXIMUM, SUPERSET
from triggerlab.spaces.theory.conditions import Setting
from triggerlab.spaces.theory.formulas import Family, families_in
from triggerlab.spaces.theory.limits import within_node_limit
from triggerlab.spaces.theory.sets import Grammars
from triggerlab.support.arrays import Array

_GRAMMARS_GIVEN = 16


@dataclass(frozen=True)
class ExampleTrap:
    """As `analyses.traps.Trap`, but where grammars are many, only the first few are given."""

    grammars: list[Setting]
    size: int
    failures: Array  # the forms heard that one of its grammars fails on, commonest first
    neighbours: list[Setting]
    neighbour_count: int
    changing: list[int]  # the parameters that keep changing in an archipelago


@dataclass(frozen=True)
class TrapKind:
    kind: int  # a position in `analyses.traps.KINDS`
    count: int
    is_whole: bool  # if not, there are at least `count`
    grammars: Grammars
    families: list[Family]  # every grammar of each is in a trap of this kind
    example: ExampleTrap


@within_node_limit
def trap_kinds(outcomes: Outcomes, families: int = 3) -> list[TrapKind]:
    """The kinds that can catch a learner from an allowed start."""
    sets, archipelagos = outcomes.sets, find_archipelagos(outcomes)
    found = [
        (SUPERSET, outcomes.supersets, sets.count(outcomes.supersets), True),
        (LOCAL_MAXIMUM, outcomes.local_maxima, sets.count(outcomes.local_maxima), True),
        (ARCHIPELAGO, archipelagos.grammars, archipelagos.number, archipelagos.are_all),
    ]
    return [
        TrapKind(kind, count, is_whole, grammars, families_in(sets, grammars, families), _example(outcomes, grammars))
        for kind, grammars, count, is_whole in found
        if count
    ]


@within_node_limit
def doomed_families(outcomes: Outcomes, most: int = 3) -> list[Family]:
    """Large families of starts that are all doomed, such as any grammar with SP and ItoC."""
    return families_in(outcomes.sets, outcomes.doomed, most, among=outcomes.scenario.starts)


def _example(outcomes: Outcomes, trapped: Grammars) -> ExampleTrap:
    scenario, sets = outcomes.scenario, outcomes.sets
    trap = outcomes.moves.reached_from(sets.only(_plainest(outcomes, trapped)))
    heard = scenario.signal
    is_failed = {licensers: (trap & ~licensers).satisfiable() for licensers in scenario.heard}
    failures = np.flatnonzero([is_failed[licensers] for licensers in scenario.licensers(heard.forms)])
    around = scenario.space.theory.neighbours(trap) & ~trap
    return ExampleTrap(
        grammars=list(islice(sets.each(trap), _GRAMMARS_GIVEN)),
        size=sets.count(trap),
        failures=heard.forms[failures[np.argsort(-heard.chances[failures], kind="stable")]],
        neighbours=list(islice(sets.each(around), _GRAMMARS_GIVEN)),
        neighbour_count=sets.count(around),
        changing=sorted(change.parameter for change in outcomes.moves.within(trap).changes),
    )


def _plainest(outcomes: Outcomes, grammars: Grammars) -> Setting:
    """A grammar that keeps the target's values wherever it can, so that the few that it lacks explain the trap."""
    sets = outcomes.sets
    for parameter, value in enumerate(sets.first(outcomes.scenario.models)):
        if (alike := grammars & sets.having(parameter, value)).satisfiable():
            grammars = alike
    return sets.first(grammars)
