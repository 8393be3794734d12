"""The genetic learner's chain: a state is the whole population, and a step is selection, mutation and crossover."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from triggerlab.core.differences import coverage, failure_rates
from triggerlab.core.environment import Environment
from triggerlab.core.process import Phase, Process, States
from triggerlab.grammars.listed.genes import next_fit, splice
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.finite.matrices import SparseMatrix, sum_of, tuples_of
from triggerlab.learning.needs import check_chain_size
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array, number, numbers, rows_of
from triggerlab.support.caching import cached_on_owner

MOST_STATES = 5_000
MOST_TERMS = 10_000_000
MOST_EXACT_TERMS = 200_000


class Breeding(NamedTuple):
    """The settings that decide the chain."""

    spec: str
    population: int
    sample: int
    mutation: float
    crossover: float


def genetic_process(genetic: Breeding, scenario: ListedScenario) -> Process:
    _check_size(genetic, scenario)
    states = States(holds=tuples_of(len(scenario.space), genetic.population), needs_all=True)
    offspring = _offspring(scenario.space, genetic, scenario.exact)

    def chain_hearing(heard: Sequence[Environment]) -> MarkovChain:
        return _selection(genetic, scenario, states.holds, heard).then(offspring).chain()

    sentences_a_step = genetic.population * genetic.sample
    chain = chain_hearing([scenario.environment] * sentences_a_step)
    return Process(
        states=states,
        chain=chain.absorbing(states.succeeding(scenario.goal)) if scenario.stops_at_success else chain,
        initial_phase=Phase(chain, 1, judged=False),
        sentences_a_step=sentences_a_step,
        chain_hearing=chain_hearing,
    )


def _check_size(genetic: Breeding, scenario: ListedScenario) -> None:
    space, population = scenario.space, genetic.population
    states = len(space) ** population
    check_chain_size(genetic.spec, space, states, MOST_STATES, "states")
    matings, scorings = population**population, (genetic.sample + 1) ** population
    mutants = (1 + int(np.diff(space.moves.offsets).max())) ** population
    children = min(states, mutants * space.genes.strings.shape[1] ** (population // 2))
    terms = max(states * matings * children, (states + matings) * scorings * population)
    most, what = (MOST_EXACT_TERMS, "terms in fractions") if scenario.exact else (MOST_TERMS, "terms")
    check_chain_size(genetic.spec, space, terms, most, what)


def _selection(genetic: Breeding, scenario: ListedScenario, holds: Array, heard: Sequence[Environment]) -> SparseMatrix:
    """From each population to its parents, sum_of over the scores that its hypotheses may get."""
    population, size = genetic.population, len(scenario.space)
    scorings, matings = tuples_of(genetic.sample + 1, population), tuples_of(population, population)
    fitness = numbers(np.where(scorings.any(axis=1, keepdims=True), scorings, 1), scenario.exact)
    fitness /= fitness.sum(axis=1, keepdims=True)
    samples = [tuple(heard[first : first + genetic.sample]) for first in range(0, len(heard), genetic.sample)]
    scores = {sample: _sample_scores(sample, scenario) for sample in set(samples)}
    by_hypothesis = np.stack([scores[sample] for sample in samples])
    scored = by_hypothesis[np.arange(population), holds[:, None], scorings].prod(axis=2)
    chance = scored @ fitness[:, matings].prod(axis=2)
    parents = holds[:, matings] @ size ** np.arange(population)[::-1]
    return sum_of(
        [SparseMatrix(len(holds), np.arange(len(holds)).repeat(len(matings)), parents.ravel(), chance.ravel())]
    )


def _sample_scores(sample: Sequence[Environment], scenario: ListedScenario) -> Array:
    """Grammars x scores, for one form from each of these environments. They differ where the input changes."""
    scores, *others = [score_chances(count, scenario, heard) for heard, count in Counter(sample).items()]
    for more in others:
        scores = np.array([np.convolve(one, other) for one, other in zip(scores, more)])
    return scores


def score_chances(sample: int, scenario: ListedScenario, heard: Environment | None = None) -> Array:
    """Grammars x scores: the binomial chance of licensing that many of the forms."""
    sets, heard = scenario.space.by_form, heard or scenario.environment
    licensed, failed = coverage(sets, heard), failure_rates(sets, heard, np.arange(len(scenario.space)))
    kind = int if scenario.exact else float
    ways = np.array([kind(math.comb(sample, score)) for score in range(sample + 1)], licensed.dtype)
    # These powers are repeated products, which every CPU rounds alike.
    return ways * np.vander(licensed, sample + 1, increasing=True) * np.vander(failed, sample + 1)


@cached_on_owner(keep=2)
def _offspring(space: Space, genetic: Breeding, exact: bool) -> SparseMatrix:
    """From parents to children. It is the same for every target. An odd parent out only mutates."""
    moves, rate = space.moves, number(genetic.mutation, exact)
    moved = SparseMatrix(len(space), rows_of(moves.offsets), moves.to, 1 / numbers(moves.odds, exact))
    mutation = sum_of(
        [SparseMatrix.identity(len(space), exact).times(1 - rate), moved.remainder().times(rate), moved.times(rate)]
    )
    pairs, odd = divmod(genetic.population, 2)
    parts = [mutation] * odd
    if pairs:
        parts = [sum_of([mutation.kronecker(mutation).then(_crossover(genetic, space, exact))])] * pairs + parts
    return sum_of([reduce(SparseMatrix.kronecker, parts)])


def _crossover(genetic: Breeding, space: Space, exact: bool) -> SparseMatrix:
    genes, size = space.genes, len(space)
    cuts = range(1, genes.strings.shape[1])
    if not cuts:
        return SparseMatrix.identity(size**2, exact)

    @cache
    def fits(string: tuple[int, ...]) -> list[int]:
        rows = [-1]
        while (row := next_fit(genes, np.array(string), rows[-1] + 1)) >= 0:
            rows.append(row)
        return genes.grammar[rows[1:]].tolist()

    def children(head: int, tail: int, cut: int) -> list[int]:
        child = np.empty_like(genes.strings[head])
        splice(genes.strings[head], genes.strings[tail], cut, genes.are_orders, child)
        return fits(tuple(child.tolist())) or [head]

    entries = []
    for first, second, cut in product(range(size), range(size), cuts):
        broods = list(product(children(first, second, cut), children(second, first, cut)))
        entries += [(first * size + second, one * size + other, len(cuts) * len(broods)) for one, other in broods]
    source, to, odds = np.array(entries).T
    rate, crossed = number(genetic.crossover, exact), SparseMatrix(size**2, source, to, 1 / numbers(odds, exact))
    return sum_of([SparseMatrix.identity(size**2, exact).times(1 - rate), crossed.times(rate)])
