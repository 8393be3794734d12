"""Language change (Niyogi and Berwick 1995): children hear the whole population, and become the next one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.situation import NO_OTHER_GRAMMARS
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.listed.speakers import community
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.normals import Z_95
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import tracked

Acquisition = Callable[[ListedScenario, int], Array]  # from what a generation hears, and its number, to its grammars

_ROUNDING = 1e-9


def follow(scenario: ListedScenario, population: Array, count: int, acquisition: Acquisition) -> Array:
    """The share of each grammar in generations 0 to `count`."""
    history = [population]
    for generation in tracked(range(1, count + 1), count, "Raising generations"):
        history.append(acquisition(among(scenario, history[-1]), generation))
    return np.array(history)


def among(scenario: ListedScenario, population: Array) -> ListedScenario:
    """What a population's children hear. Under noise, each speaker gives that share to the other grammars equally."""
    if scenario.noise:
        if len(population) == 1:
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        strangers = np.maximum(1 - population, 0) / (len(population) - 1)
        population = (1 - scenario.noise) * population + scenario.noise * strangers
    return replace(scenario, heard=community(scenario.space, population), noise=0.0)


def solved(after: int) -> Acquisition:
    return lambda scenario, _: SolvedChain(scenario).grammar_shares(after)


def simulated(after: int, runs: int, seed: int, pool: Pool) -> Acquisition:
    """Each generation is `runs` children, so chance drift adds to the change."""
    from triggerlab.analyses.simulated import tally_runs

    def acquisition(scenario: ListedScenario, generation: int) -> Array:
        [tally] = tally_runs([scenario], runs=runs, sentences=after, seed=seed, pool=pool, labels=[generation])
        return tally.finals.dense(len(scenario.space)) / runs

    return acquisition


@dataclass(frozen=True, eq=False)
class Languages:
    """The languages of a space, each counted once, since no hearer can tell equivalent grammars apart."""

    space: Space
    founders: Array  # each grammar's share of the first generation

    @cached_property
    def of_grammar(self) -> Array:
        """Each grammar's language, numbered in the space's order."""
        return np.unique(self.space.language_of, return_inverse=True)[1]

    def __len__(self) -> int:
        return int(self.of_grammar.max()) + 1

    def grammars(self, language: int) -> Array:
        return np.flatnonzero(self.of_grammar == language)

    def namesake(self, language: int) -> int:
        """The grammar that it is called after: the founders' commonest, or one with an alias, or else the first."""
        aliased = set(self.space.aliases.values())
        return max(self.grammars(language).tolist(), key=lambda grammar: (self.founders[grammar], grammar in aliased))

    def shares(self, history: Array) -> Array:
        """From generations x grammars to generations x languages. A share is exactly 1 if nobody else speaks."""
        totals = np.array([np.bincount(self.of_grammar, generation) for generation in history])
        return totals / totals.sum(axis=1, keepdims=True)


def leading(shares: Array, runs: int | None = None) -> list[int]:
    """The largest share, and those that tie with it: to rounding, or among `runs` children to sampling error."""
    gaps = shares.max() - shares
    error = Z_95 * np.sqrt((shares.max() + shares - gaps**2) / runs) if runs else 0.0
    tied = np.flatnonzero((gaps <= _ROUNDING + error) & (shares > 0))
    return tied[np.argsort(gaps[tied].round(9), kind="stable")].tolist()
