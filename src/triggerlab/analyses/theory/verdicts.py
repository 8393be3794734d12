"""Is a target learnable in a theory too large to list, and if not, why? A verdict holds no diagrams, only numbers."""

from dataclasses import dataclass

from triggerlab.analyses.theory.chances import Chance, chances_after, long_run_chance
from triggerlab.analyses.theory.outcomes import outcomes_of
from triggerlab.analyses.theory.traps import TrapKind, trap_kinds, trapped
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.formulas import Family, families_in

FAMILIES = 4  # of doomed starts, and of each kind of trap


@dataclass(frozen=True)
class TheoryVerdict:
    """One target, over the scenario's starts. All but the `chances` is exact."""

    learnable: bool | None  # None where the input keeps a successful learner from settling
    chances: list[Chance]  # one a time
    model: Setting  # the target, or one best fit to the input
    forms: int  # how many are heard in the end
    successful: int  # grammars
    starts: int
    doomed: int
    at_risk: int
    can_waver: bool  # whether a learner may go in and out of success for ever
    doomed_families: list[Family]  # every start that meets one of their conditions is doomed
    doomed_in_families: int
    traps: list[TrapKind]  # those of which there are any
    all_counted: bool  # if not, there may be more archipelagos

    def count_of(self, kind: int) -> int:
        return sum(traps.count for traps in self.traps if traps.kind == kind)


@within_node_limit
def judge_theory(scenario: TheoryScenario, after: list[int], runs: int, seed: int) -> TheoryVerdict:
    """The chances are after each of some numbers of sentences or, with none, in the long run."""
    outcomes = outcomes_of(scenario)
    sets, doomed, found = outcomes.sets, outcomes.doomed, trapped(outcomes)
    families = families_in(sets, doomed, FAMILIES, among=outcomes.starts)
    return TheoryVerdict(
        learnable=outcomes.learnable,
        chances=chances_after(outcomes, after, runs, seed) if after else [long_run_chance(outcomes, runs, seed)],
        model=sets.first(outcomes.scenario.models),
        forms=len(outcomes.scenario.signal.forms),
        successful=sets.count(outcomes.scenario.goal),
        starts=sets.count(outcomes.starts),
        doomed=sets.count(doomed),
        at_risk=sets.count(outcomes.at_risk),
        can_waver=outcomes.wavering.satisfiable() and (outcomes.wavering & outcomes.visited).satisfiable(),
        doomed_families=families,
        doomed_in_families=sets.count(doomed & sets.union(family.condition.within(sets) for family in families)),
        traps=trap_kinds(outcomes, found, FAMILIES),
        all_counted=all(traps.are_all for traps in found.values()),
    )
