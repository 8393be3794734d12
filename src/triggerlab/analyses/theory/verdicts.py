"""The verdict in a theory too large to list, with its reasons. It holds no diagrams, only numbers and examples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from triggerlab.analyses.theory.archipelagos import TrapSet, find_archipelagos
from triggerlab.analyses.theory.chances import (
    MOST_RUNS,
    TooManySentencesError,
    chances_after,
    long_run_chance,
    no_worst_start,
    simulated_chances,
)
from triggerlab.analyses.theory.outcomes import NeighbourOutcomes, Outcomes, check_decidable, outcomes_of
from triggerlab.analyses.theory.proofs import find_trap
from triggerlab.analyses.traps import (
    ARCHIPELAGO,
    FORMS_KEPT,
    KINDS,
    LOCAL_MAXIMUM,
    SUPERSET,
    UNREFUTED,
    Trap,
    likeliest_form,
)
from triggerlab.analyses.verdicts import (
    AT_RISK,
    DOOMED,
    FEW,
    SAFE,
    Chance,
    Family,
    Reasons,
    Sampling,
    Times,
    TrapKind,
    Verdict,
    dooming_values,
)
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.theory.conditions import Setting, differing_values
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets
from triggerlab.grammars.theory.sets.formulas import families_in
from triggerlab.grammars.theory.sets.neighbours import nearest
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked


def judge_unlisted(scenarios: Sequence[Scenario], times: Times, sampling: Sampling) -> list[Verdict]:
    """What must be refused is refused before any is solved."""
    theories = cast("Sequence[TheoryScenario]", scenarios)
    for scenario in theories:
        check_decidable(scenario)
    if sampling.runs > MOST_RUNS:
        raise TooLargeError(f"--runs can be at most {MOST_RUNS:,} here, which is enough for three digits.")
    return [_verdict(scenario, times, sampling) for scenario in tracked(theories, len(theories), "Solving")]


def _verdict(scenario: TheoryScenario, times: Times, sampling: Sampling) -> Verdict:
    last = scenario.at_last_stage()
    _ = last.goal, last.starts  # if even these outgrow the diagrams, no learner can be simulated
    try:
        return _counted_verdict(scenario, times, sampling)
    except TooManySentencesError:
        raise
    except TooLargeError:
        pass  # the error holds on to the diagrams until this block is left
    scenario.space.sets.free_nodes()
    return _sampled_verdict(scenario, times, sampling)


@within_node_limit
def _counted_verdict(scenario: TheoryScenario, times: Times, sampling: Sampling) -> Verdict:
    outcomes = outcomes_of(scenario)
    sets, traps = outcomes.sets, trap_sets(outcomes)
    after = [each for each in times if each is not None]
    return Verdict(
        learnable=outcomes.learnable,
        chances=chances_after(outcomes, after, *sampling) if after else [long_run_chance(outcomes, *sampling)],
        starts=sets.count(outcomes.starts),
        doomed=sets.count(outcomes.doomed),
        at_risk=sets.count(outcomes.at_risk),
        successful=sets.count(outcomes.scenario.goal),
        traps=[traps[kind].number for kind in range(len(KINDS))],
        all_counted=traps[ARCHIPELAGO].are_all,
        can_waver=outcomes.oscillating.satisfiable() and (outcomes.oscillating & outcomes.visited).satisfiable(),
        reasons=_reasons(outcomes, traps),
    )


@within_node_limit
def _sampled_verdict(scenario: TheoryScenario, times: Times, sampling: Sampling) -> Verdict:
    """Where the moves outgrow the diagrams, nothing is counted. One trap still proves a target unlearnable."""
    last, sets, allowed = scenario.at_last_stage(), scenario.space.sets, check_decidable(scenario)
    last_change = max(allowed.frozen_until, *(before for before, _ in scenario.schedule))
    long_enough = last_change + scenario.learner.default_sentences
    asked = [long_enough if each is None else each for each in times]
    checkpoints = sorted({*asked, long_enough})
    sampled, failures = simulated_chances(scenario, checkpoints, *sampling)
    chances = [sampled[checkpoints.index(each)] for each in asked]
    if None in times:
        chances = [replace(chances[0], cut_off=long_enough)]

    model, trap = sets.first(last.models), find_trap(scenario, allowed, failures)
    if scenario.start == "worst":
        if trap is None or scenario.later:
            raise no_worst_start(scenario)
        chances = [Chance.exactly(0.0)] * len(times)  # a learner may start in the trap
    traps = [] if trap is None else [_describe(last, _kind_of(last, trap), trap, nearest(sets, trap, model), model)]
    return Verdict(
        learnable=False if traps else None,
        chances=chances,
        starts=sets.count(last.starts),
        doomed=None,
        at_risk=None,
        successful=sets.count(last.goal),
        traps=[sum(each.kind == kind for each in traps) for kind in range(len(KINDS))],
        all_counted=False,
        reasons=Reasons(model, len(last.signal.forms), [TrapKind(each, each.size) for each in traps]),
    )


def _kind_of(scenario: TheoryScenario, trap: Grammars) -> int:
    if scenario.space.sets.count(trap) > 1:
        return ARCHIPELAGO
    if not (trap & scenario.consistent).satisfiable():
        return LOCAL_MAXIMUM
    return SUPERSET if (trap & scenario.including_target).satisfiable() else UNREFUTED


def trap_sets(outcomes: Outcomes) -> dict[int, TrapSet]:
    """For each kind, the grammars in the traps that can catch a learner from an allowed start, and their number."""
    single = {SUPERSET: outcomes.supersets, UNREFUTED: outcomes.unrefuted, LOCAL_MAXIMUM: outcomes.local_maxima}
    traps = {kind: TrapSet(grammars, outcomes.sets.count(grammars), True) for kind, grammars in single.items()}
    can_wander = isinstance(outcomes, NeighbourOutcomes)
    none = TrapSet(outcomes.sets.nothing, 0, True)
    return traps | {ARCHIPELAGO: find_archipelagos(cast(NeighbourOutcomes, outcomes)) if can_wander else none}


def _reasons(outcomes: Outcomes, traps: dict[int, TrapSet]) -> Reasons:
    scenario, space, sets = outcomes.scenario, outcomes.scenario.space, outcomes.sets
    model, doomed = sets.first(scenario.models), outcomes.doomed
    values, doomed_by_values = dooming_values(space.parameters, outcomes.starts, doomed, sets.having, sets.count)
    few = {DOOMED: doomed, AT_RISK: outcomes.at_risk}
    moving = outcomes.starts & ~outcomes.absorbing & ~scenario.goal
    fates = {
        AT_RISK: moving & outcomes.at_risk,
        SAFE: moving & outcomes.certain,
        DOOMED: moving & doomed if (moving & doomed).satisfiable() else doomed,
    }
    return Reasons(
        model=model,
        forms=len(scenario.signal.forms),
        traps=[_trap_kind(outcomes, kind, each.grammars, model) for kind, each in sorted(traps.items()) if each.number],
        dooming_values=values,
        doomed_by_values=doomed_by_values,
        doomed_families=_families(sets, doomed, among=outcomes.starts),
        few_starts={
            fate: [space.name_of(start) for start in sets.each(each)]
            for fate, each in few.items()
            if 0 < sets.count(each) <= FEW
        },
        nearest_starts={
            fate: space.name_of(nearest(sets, each, model)) for fate, each in fates.items() if each.satisfiable()
        },
    )


def _families(sets: GrammarSets, grammars: Grammars, among: Grammars | None = None) -> list[Family]:
    return [
        Family(condition, {parameter: example[parameter] for parameter in condition.mentioned()}, size)
        for condition, size, example in families_in(sets, grammars, FEW, among)
    ]


def _trap_kind(outcomes: Outcomes, kind: int, grammars: Grammars, model: Setting) -> TrapKind:
    sets = outcomes.sets
    families = [
        (family, _nearest_trap(outcomes, kind, grammars & family.condition.within(sets), model))
        for family in _families(sets, grammars)
    ]
    return TrapKind(_nearest_trap(outcomes, kind, grammars, model), sets.count(grammars), families)


def _nearest_trap(outcomes: Outcomes, kind: int, grammars: Grammars, model: Setting) -> Trap:
    sets = outcomes.sets
    grammar = nearest(sets, grammars, model)
    trap = sets.only(grammar)
    if kind == ARCHIPELAGO:
        moves = cast(NeighbourOutcomes, outcomes).moves
        trap = sets.legal & moves.reached_from(moves.hidden.read(trap))
    return _describe(outcomes.scenario, kind, trap, grammar, model)


def _describe(scenario: TheoryScenario, kind: int, trap: Grammars, grammar: Setting, model: Setting) -> Trap:
    """`grammar` is the one of the trap that is nearest to the model."""
    space, sets, heard = scenario.space, scenario.space.sets, scenario.signal
    is_failed = {licensers: (trap & ~licensers).satisfiable() for licensers in scenario.heard}
    failures = np.flatnonzero([is_failed[licensers] for licensers in scenario.licensers(heard.forms)])
    commonest_first = heard.forms[failures[np.argsort(-heard.chances[failures], kind="stable")]]
    return Trap(
        kind=kind,
        example=space.name_of(grammar),
        differences=differing_values(grammar, model),
        size=sets.count(trap),
        varying=_varying_parameters(scenario, trap) if kind == ARCHIPELAGO else [],
        failures=len(failures),
        fails_on=[space.spell_form(form) for form in commonest_first[:FORMS_KEPT].tolist()],
        neighbours=sets.count(space.theory.proposals(trap) & ~trap),
        refuting_form=_refuting_form(scenario, trap) if kind == UNREFUTED else None,
    )


def _varying_parameters(scenario: TheoryScenario, grammars: Grammars) -> list[int]:
    having = scenario.space.sets.having
    return [
        position
        for position, parameter in enumerate(scenario.space.parameters)
        if sum((grammars & having(position, code)).satisfiable() for code in range(len(parameter.values))) > 1
    ]


def _refuting_form(scenario: TheoryScenario, grammar: Grammars) -> str:
    assert scenario.target is not None
    language = scenario.space.weighted_language(scenario.target)
    licensers = zip(language, scenario.space.licensers(list(language)))
    lacked = [form for form, each in licensers if not (each & grammar).satisfiable()]
    return likeliest_form({form: float(language[form]) for form in lacked})
