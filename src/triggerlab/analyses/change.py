"""Language change (Niyogi and Berwick 1995): children hear the whole population, and become the next one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.situation import NO_OTHER_GRAMMARS
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.speakers import community
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.parallel import Pool
from triggerlab.support.progress import tracked

Upbringing = Callable[[ListedScenario, int], Array]  # from what a generation hears, and its number, to its grammars


def follow(scenario: ListedScenario, population: Array, count: int, upbringing: Upbringing) -> Array:
    """The share of each grammar in generations 0 to `count`."""
    history = [population]
    for generation in tracked(range(1, count + 1), count, "Raising generations"):
        history.append(upbringing(among(scenario, history[-1]), generation))
    return np.array(history)


def among(scenario: ListedScenario, population: Array) -> ListedScenario:
    """What a population's children hear. Under noise, each speaker gives that share to the other grammars equally."""
    if scenario.noise:
        if len(population) == 1:
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        strangers = np.maximum(1 - population, 0) / (len(population) - 1)
        population = (1 - scenario.noise) * population + scenario.noise * strangers
    return replace(scenario, heard=community(scenario.space, population), noise=0.0)


def solved(after: int) -> Upbringing:
    return lambda scenario, _: SolvedChain(scenario).grammar_shares(after)


def simulated(after: int, runs: int, seed: int, pool: Pool) -> Upbringing:
    """Each generation is `runs` children, so chance drift adds to the change."""
    from triggerlab.analyses.simulated import tally_runs

    def upbringing(scenario: ListedScenario, generation: int) -> Array:
        [tally] = tally_runs([scenario], runs=runs, sentences=after, seed=seed, pool=pool, labels=[generation])
        return tally.finals.dense(len(scenario.space)) / runs

    return upbringing
