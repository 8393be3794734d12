"""What a change of theory does to some targets: to their forms, their verdicts and their traps."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from triggerlab.analyses.learnability import judge_all, verdict_on
from triggerlab.analyses.many_scenarios import solve_languages
from triggerlab.analyses.matching import Matching
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import find_traps
from triggerlab.analyses.verdicts import LONG_RUN, Sampling, Verdict
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.parallel import Pool


class FormChange(NamedTuple):
    gained: list[str]
    lost: list[str]


def form_change(matching: Matching, before: str, after: str) -> FormChange:
    """From a grammar of the first space to one of the second. The shortest forms come first."""
    old, new = set(matching.first.language(before)), set(matching.second.language(after))
    return FormChange(*(sorted(forms, key=lambda form: (form.count(" "), form)) for forms in (new - old, old - new)))


class Trapped(NamedTuple):
    """Each pair of a trap and a grammar that is held in it, in order of trap."""

    grammars: Array
    traps: Array


class SolvedTarget(NamedTuple):
    verdict: Verdict
    trapped: Trapped | None  # None in a theory that is too large to list


class Side(NamedTuple):
    """One of the two spaces, with its targets by name."""

    space: GrammarSpace
    scenarios: dict[str, Scenario]
    solved: dict[str, SolvedTarget]


def solve_side(space: GrammarSpace, scenarios: Sequence[Scenario], sampling: Sampling, pool: Pool) -> Side:
    solved: list[SolvedTarget] = []
    if scenarios and space.can_be_listed:
        solved = solve_languages(_solve_listed, cast("Sequence[ListedScenario]", scenarios), pool, "Solving")
    elif scenarios:
        solved = [SolvedTarget(verdict, None) for verdict in judge_all(scenarios, LONG_RUN, sampling, pool)]
    names = [scenario.target_name for scenario in scenarios]
    return Side(space, dict(zip(names, scenarios)), dict(zip(names, solved)))


def _solve_listed(scenario: ListedScenario) -> SolvedTarget:
    solution = SolvedChain(scenario)
    traps = find_traps(solution)
    states = np.flatnonzero(traps.states)
    trap_of_state = solution.chain.decomposition.closed_class[states, None].astype(np.int64)
    size = len(scenario.space)
    trap, grammar = np.divmod(np.unique(trap_of_state * size + solution.states.holds[states]), size)
    return SolvedTarget(verdict_on(solution, traps), Trapped(grammar.astype(np.int32), trap.astype(np.int32)))


def unmatched_traps(matching: Matching, ours: Trapped, theirs: Trapped) -> list[Array]:
    """Our traps, as arrays of grammars, in which no grammar corresponds to one that is trapped in theirs."""
    is_matched = matching.has_counterpart(ours.grammars, theirs.grammars)
    new = ~np.isin(ours.traps, ours.traps[is_matched])
    if not new.any():
        return []
    beginnings = np.flatnonzero(np.diff(ours.traps[new])) + 1
    return np.split(ours.grammars[new], beginnings)
