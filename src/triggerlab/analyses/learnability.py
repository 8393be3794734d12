"""Is a target learnable, how surely and how fast, and if not, why?

`judge`, `judge_all` and `explain` take a scenario of any size. A listed one is solved here, from its Markov chain, and
a theory too large to list in `analyses/theory/`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from triggerlab.analyses.many_scenarios import solve_languages
from triggerlab.analyses.many_targets import judge_side_by_side
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import KINDS, Traps, find_traps, model_of, nearest_grammar, nearest_trap
from triggerlab.analyses.verdicts import (
    AT_RISK,
    DOOMED,
    FEW,
    LONG_RUN,
    SAFE,
    Chance,
    Reasons,
    Sampling,
    Times,
    TrapKind,
    Verdict,
    dooming_values,
)
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.parallel import Pool


def judge_all(scenarios: Sequence[Scenario], times: Times, sampling: Sampling, pool: Pool) -> list[Verdict]:
    """The scenarios are in one space."""
    if not scenarios[0].space.can_be_listed:
        from triggerlab.analyses.theory.verdicts import judge_unlisted  # which loads the diagrams' library

        return judge_unlisted(scenarios, times, sampling)
    listed = cast("Sequence[ListedScenario]", scenarios)
    if list(times) == [None] and (together := judge_side_by_side(listed, pool, len)):
        return [verdict for verdict, _ in together]
    return solve_languages(partial(_judge_listed, times=times), listed, pool, "Solving")


def explain(scenario: Scenario, verdict: Verdict) -> Reasons:
    """A listed scenario is solved again, since reasons are wanted for few of its many targets."""
    if verdict.reasons:
        return verdict.reasons
    solution = SolvedChain(replace(cast(ListedScenario, scenario)))  # a copy, whose caches are freed afterwards
    return reasons_in(solution, find_traps(solution))


# From a Markov chain


def _judge_listed(scenario: ListedScenario, times: Times) -> Verdict:
    solution = SolvedChain(scenario)
    return verdict_on(solution, find_traps(solution), times)


def verdict_on(solution: SolvedChain, traps: Traps, times: Times = LONG_RUN) -> Verdict:
    scenario = solution.scenario
    starts = solution.entries[scenario.starts]
    possible, certain = solution.possible[starts], solution.certain[starts]
    decidable = not scenario.noise and (solution.settles or scenario.clean)
    kinds = [traps.kinds == kind for kind in range(len(KINDS))]
    return Verdict(
        learnable=bool(solution.certain[solution.states.beginning(scenario.starts)].all()) if decidable else None,
        chances=[Chance.exactly(solution.probability(after)) for after in times],
        starts=len(starts),
        doomed=_count(~possible),
        at_risk=_count(possible & ~certain),
        successful=_count(scenario.goal),
        traps=[_count(kind) for kind in kinds],
        caught=[traps.caught[kind].sum() for kind in kinds],
        expected_sentences=[solution.expected_sentences(after) for after in times],
    )


def reasons_in(solution: SolvedChain, traps: Traps) -> Reasons:
    scenario, space, entries = solution.scenario, solution.scenario.space, solution.entries
    model, starts = model_of(scenario), scenario.starts
    possible, certain = solution.possible[entries], solution.certain[entries]
    doomed, at_risk = starts & ~possible, starts & possible & ~certain

    def having(parameter: int, value: int) -> Array:
        return space.settings[:, parameter] == value

    values, doomed_by_values = dooming_values(space.parameters, starts, doomed, having, _count)
    few = {fate: np.flatnonzero(each) for fate, each in {DOOMED: doomed, AT_RISK: at_risk}.items()}
    moving = starts & (np.diff(solution.chain.moves.offsets) > 0)[entries] & ~scenario.goal
    fates = {
        AT_RISK: moving & at_risk,
        SAFE: moving & certain,
        DOOMED: moving & doomed if (moving & doomed).any() else doomed,
    }
    return Reasons(
        model=model,
        forms=len(scenario.environment.forms),
        traps=[TrapKind(*nearest_trap(solution, traps, kind)) for kind in np.unique(traps.kinds).tolist()],
        dooming_values=values,
        doomed_by_values=doomed_by_values,
        doomed_families=values,
        few_starts={fate: space.names_of(each) for fate, each in few.items() if 0 < len(each) <= FEW},
        nearest_starts={
            fate: space.names[nearest_grammar(space, np.flatnonzero(each), model)]
            for fate, each in fates.items()
            if each.any()
        },
    )


def _count(mask: Array) -> int:
    return int(np.count_nonzero(mask))


# Source by source, which needs a list


@dataclass(frozen=True)
class BySource:
    """One target at one time, an entry for each source."""

    sources: Array
    probability: Array
    expected_sentences: Array  # NaN where no learner succeeds


def by_source(scenario: ListedScenario, times: Times = LONG_RUN) -> list[BySource]:
    solution = SolvedChain(scenario)
    return [_by_source_at(solution, after) for after in times]


def _by_source_at(solution: SolvedChain, after: int | None) -> BySource:
    sources = np.flatnonzero(solution.sources(after))
    states = solution.entries[sources]
    chance, sentences = (values[states] for values in solution.first_success)
    expected = np.divide(sentences, chance, out=np.full(len(states), np.nan, chance.dtype), where=chance > 0)
    return BySource(sources, solution.success(after)[states], expected)


def heat_row(scenario: ListedScenario, after: int | None, bins: int) -> Array:
    """The chance of success from each source, averaged over at most `bins` runs of consecutive sources."""
    solution = SolvedChain(scenario)
    return bin_means(solution.success(after)[solution.entries].astype(float), bins)


def judge_with_heat_rows(scenarios: Sequence[ListedScenario], bins: int, pool: Pool) -> list[tuple[Verdict, Array]]:
    """Each verdict and `heat_row` in the long run, from one solution of the chain."""
    together = judge_side_by_side(scenarios, pool, partial(bin_means, bins=bins))
    return together or solve_languages(partial(_judge_with_heat_row, bins=bins), scenarios, pool, "Solving")


def _judge_with_heat_row(scenario: ListedScenario, bins: int) -> tuple[Verdict, Array]:
    solution = SolvedChain(scenario)
    return verdict_on(solution, find_traps(solution)), bin_means(solution.success()[solution.entries], bins)


def bin_means(values: Array, bins: int) -> Array:
    """Means over equal runs of consecutive rows, so that at most `bins` are left."""
    width = -(-len(values) // bins)
    edges = np.arange(0, len(values), width)
    return (np.add.reduceat(values, edges).T / np.diff(edges, append=len(values))).T
