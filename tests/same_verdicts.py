"""That a theory's diagrams give the verdict that its list gives."""

from triggerlab.analyses.learnability import explain, judge_all
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.theory.outcomes import outcomes_of
from triggerlab.analyses.theory.verdicts import trap_sets
from triggerlab.analyses.traps import examine, find_traps
from triggerlab.analyses.verdicts import Sampling
from triggerlab.commands.shared.study import plan
from triggerlab.support.parallel import Pool


def members(large, grammars):
    return set(large.sets.each(grammars))


def rows(space, mask):
    return set(map(tuple, space.settings[mask].tolist()))


def spelled(space, grammar):
    values = zip(space.parameters, space.settings[grammar].tolist())
    return ",".join(f"{parameter.name}={parameter.spell(value)}" for parameter, value in values)


def assert_same_verdict(space, large, **options):
    [listed], [scenario] = plan(space, **options).scenarios, plan(large, simulated=True, **options).scenarios
    chain, outcomes = SolvedChain(listed), outcomes_of(scenario)
    assert members(large, outcomes.scenario.goal) == rows(space, listed.goal)
    assert members(large, outcomes.starts) == rows(space, listed.starts)
    assert outcomes.settles == chain.settles
    assert members(large, outcomes.possible & large.sets.legal) == rows(space, chain.possible)
    assert members(large, outcomes.certain & large.sets.legal) == rows(space, chain.certain)

    traps, found = find_traps(chain), trap_sets(outcomes)
    assert members(large, large.sets.union(each.grammars for each in found.values())) == rows(space, traps.states)
    [by_chain], [by_sets] = (judge_all([each], [0], Sampling(runs=1), Pool(1)) for each in (listed, scenario))
    for name in ("starts", "doomed", "at_risk", "successful", "traps"):
        assert getattr(by_sets, name) == getattr(by_chain, name)

    explained = {grammar: trap for trap in examine(chain, traps) for grammar in rows(space, trap.grammars)}
    reasons, listed_reasons = explain(scenario, by_sets), explain(listed, by_chain)
    assert reasons.dooming_values == listed_reasons.dooming_values
    assert reasons.doomed_by_values == listed_reasons.doomed_by_values
    for kind in reasons.traps:
        trap = explained[large.find(kind.nearest.example)]
        for name in ("kind", "size", "varying", "failures", "neighbours", "refuting_form"):
            assert getattr(kind.nearest, name) == getattr(trap, name)
        assert trap.failures > len(trap.fails_on) or sorted(kind.nearest.fails_on) == sorted(trap.fails_on)
        for family, _ in kind.families:
            meeting = list(filter(family.condition.holds, rows(space, slice(None))))
            assert [explained[grammar].kind for grammar in meeting] == [trap.kind] * family.size
    if listed.target is not None:  # of several best fits, each algorithm takes its own first
        assert [kind.nearest.differences for kind in reasons.traps] == [
            kind.nearest.differences for kind in listed_reasons.traps
        ]
