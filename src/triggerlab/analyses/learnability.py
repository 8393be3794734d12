"""Is a target learnable, how surely and how fast?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import KINDS, Traps, find_traps
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, Number

Times = Sequence[int | None]  # numbers of sentences, or None for the long run


@dataclass(frozen=True)
class Verdict:
    """One target, over the scenario's starts."""

    learnable: bool | None  # None where noise keeps a learner from ever settling
    probabilities: list[Number]  # one a time
    expected_sentences: list[Number | None]
    sources: int
    doomed: int
    at_risk: int
    traps: list[int]  # how many of each kind
    caught: list[Number]  # the chance of ending in each kind


@dataclass(frozen=True)
class BySource:
    """One target at one time, an entry for each source."""

    sources: Array
    probability: Array
    expected_sentences: Array  # NaN where no learner succeeds


def judge(scenario: ListedScenario, times: Times = (None,)) -> Verdict:
    solution = SolvedChain(scenario)
    return verdict_on(solution, find_traps(solution), times)


def verdict_on(solution: SolvedChain, traps: Traps, times: Times = (None,)) -> Verdict:
    scenario = solution.scenario
    sources = solution.entries[scenario.starts]
    possible, certain = solution.possible[sources], solution.certain[sources]
    decidable = not scenario.noise and (solution.settles or scenario.clean)
    kinds = [traps.kinds == kind for kind in range(len(KINDS))]
    return Verdict(
        learnable=bool(solution.certain[solution.states.beginning(scenario.starts)].all()) if decidable else None,
        probabilities=[solution.probability(after) for after in times],
        expected_sentences=[solution.expected_sentences(after) for after in times],
        sources=len(sources),
        doomed=int(np.count_nonzero(~possible)),
        at_risk=int(np.count_nonzero(possible & ~certain)),
        traps=[int(np.count_nonzero(kind)) for kind in kinds],
        caught=[traps.caught[kind].sum() for kind in kinds],
    )


def by_source(scenario: ListedScenario, times: Times = (None,)) -> list[BySource]:
    solution = SolvedChain(scenario)
    return [pairs_of(solution, after) for after in times]


def pairs_of(solution: SolvedChain, after: int | None = None) -> BySource:
    sources = np.flatnonzero(solution.sources(after))
    states = solution.entries[sources]
    chance, sentences = (values[states] for values in solution.first_success)
    expected = np.divide(sentences, chance, out=np.full(len(states), np.nan, chance.dtype), where=chance > 0)
    return BySource(sources, solution.success(after)[states], expected)


def heat_row(scenario: ListedScenario, after: int | None, bins: int) -> Array:
    """The chance of success from each source, averaged over at most `bins` runs of consecutive sources."""
    solution = SolvedChain(scenario)
    return binned(solution.success(after)[solution.entries].astype(float), bins)


def binned(values: Array, bins: int) -> Array:
    """Means over equal runs of consecutive rows, so that at most `bins` are left."""
    width = -(-len(values) // bins)
    edges = np.arange(0, len(values), width)
    return (np.add.reduceat(values, edges).T / np.diff(edges, append=len(values))).T
