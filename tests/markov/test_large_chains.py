"""Large components against closed forms, and against small chains that they lump to by symmetry."""

from functools import partial
from math import comb

import numpy as np
import pytest
from peers.rugged import rugged_chain
from sample_chains import line, with_stays
from scipy import sparse, stats

from triggerlab.markov import MarkovChain
from triggerlab.markov.censoring import censor_clusters, censor_sparsely
from triggerlab.markov.dense import Dense
from triggerlab.markov.iteration import Iteration
from triggerlab.markov.numbers import fractions
from triggerlab.markov.solver import SubchainSolver
from triggerlab.markov.subchains import MethodFailedError, cut_out
from triggerlab.support.errors import TooLargeError, TriggerlabError


def cube_and_line(bits, up, down):
    """A walk on a hypercube that sets each bit with chance up[level] and clears it with down[level], where the level
    counts the set bits; the walk of that level; and each corner's level."""
    corners, levels = np.arange(1 << bits), np.arange(bits + 1)
    level = np.bitwise_count(corners).astype(int)
    flipped = corners[:, None] ^ (1 << np.arange(bits))
    chances = np.where(flipped > corners[:, None], up[level, None], down[level, None])
    cube = sparse.coo_array((chances.ravel(), (np.repeat(corners, bits), flipped.ravel())))
    return with_stays(cube), with_stays(line(up * (bits - levels), down * levels)), level


def rates(bits, usual, **unusual):
    chances = np.full(bits + 1, usual / bits)
    chances[[int(level.removeprefix("at")) for level in unusual]] = list(unusual.values())
    return chances


@pytest.fixture
def low_limits(monkeypatch):
    """Treat two thousand states as a giant component is treated, so that dense elimination cannot step in."""
    monkeypatch.setattr("triggerlab.markov.solver._LARGEST_DENSE", 400)
    monkeypatch.setattr("triggerlab.markov.censoring._SMALL_ENOUGH", 100)


CUBES = {
    "plain": (rates(11, 0.5, at0=0), rates(11, 0.5, at11=0)),
    "chances down to 1e-50": (rates(11, 1e-7, at0=0), rates(11, 0.5, at11=0)),
    "a metastable corner": (rates(11, 0.5, at0=0.01, at1=1e-12), rates(11, 0.5, at11=0)),
    "two wells": (rates(11, 0.5, at5=1e-12, at0=0, at10=1e-13), rates(11, 0.5, at6=3e-12, at1=1e-13, at11=0)),
}


@pytest.mark.parametrize("name", CUBES)
def test_a_giant_component_agrees_with_its_levels_in_every_entry(name, low_limits):
    cube, levels, level = cube_and_line(11, *CUBES[name])
    found, expected = cube.reach(level == 11), levels.reach(np.arange(12) == 11)
    np.testing.assert_allclose(found.probability, expected.probability[level], rtol=1e-9)
    np.testing.assert_allclose(found.expected_steps, expected.expected_steps[level], rtol=1e-9)
    start = np.full(cube.size, 1 / cube.size)
    np.testing.assert_allclose(cube.absorption(start), levels.absorption(np.bincount(level, start)), rtol=1e-9)


@pytest.mark.parametrize("bridge", [0.01, 1e-12])
def test_a_giant_closed_class_is_in_detailed_balance(bridge, low_limits):
    up, down = rates(11, 0.3, at5=bridge), rates(11, 0.5, at6=2 * bridge)
    cube, _, level = cube_and_line(11, up, down)
    weights = np.cumprod([1, *(up[:-1] / down[1:])])[level]
    np.testing.assert_allclose(cube.long_run(level == 0), weights / weights.sum(), rtol=1e-9)


def test_iteration_refuses_what_it_cannot_prove():
    cube, _, level = cube_and_line(11, *CUBES["two wells"])
    subchain, outward = cut_out(cube.moves, np.flatnonzero(level % 11))
    with pytest.raises(MethodFailedError):
        Iteration(subchain, SubchainSolver, budget=300).solve(outward @ (level == 11), forward=False)


def test_a_giant_component_made_only_of_sticky_pairs(low_limits):
    cube, levels, level = cube_and_line(12, rates(12, 1e-12, at0=0), rates(12, 2e-12, at12=0))
    swaps = sparse.kron(sparse.eye_array(cube.size), [[0, 0.5], [0.5, 0]])
    pairs = with_stays(sparse.kron(cube.moves.as_sparse(), np.eye(2)) + swaps)
    expected = levels.reach(np.arange(13) == 12).probability[level]
    np.testing.assert_allclose(pairs.reach(np.repeat(level == 12, 2)).probability, np.repeat(expected, 2), rtol=1e-9)


@pytest.mark.parametrize("orders", [10, 40, 120])
def test_clusters_within_clusters(orders, low_limits):
    corners = np.arange(1024)
    chances = 10.0 ** (-orders * np.random.default_rng(1).random((1024, 10))) / 10 * (corners % 1023 > 0)[:, None]
    flipped = corners[:, None] ^ (1 << np.arange(10))
    chain = with_stays(sparse.coo_array((chances.ravel(), (np.repeat(corners, 10), flipped.ravel()))))
    subchain, outward = cut_out(chain.moves, corners[1:-1])
    expected = Dense(subchain).solve(outward @ (corners == 0), forward=False)
    np.testing.assert_allclose(chain.reach(corners == 0).probability[1:-1], expected, rtol=1e-9)


@pytest.mark.parametrize("forward", [False, True])
@pytest.mark.parametrize("censor", [censor_clusters, partial(censor_sparsely, most_states=400)])
def test_censoring_nested_clusters_agrees_with_elimination(censor, forward, low_limits):
    """Pairs within fours, which are joined in a ring and at random. The last four are outside."""
    states, firsts = np.arange(804), np.arange(0, 804, 4)
    sources = np.concatenate([states, states, firsts, firsts])
    random = np.random.default_rng(0)
    destinations = np.concatenate([states ^ 1, states ^ 2, np.roll(firsts, 1), random.permutation(firsts)])
    chances = np.repeat([0.5, 1e-6, 1e-13], [804, 804, 402]) * random.uniform(0.5, 1, len(sources))
    subchain, _ = cut_out(with_stays(sparse.coo_array((chances, (sources, destinations)))).moves, states[:-4])
    gains = random.random(800)
    expected = Dense(subchain).solve(gains, forward=forward)
    np.testing.assert_allclose(censor(subchain, SubchainSolver).solve(gains, forward=forward), expected, rtol=1e-9)


@pytest.mark.parametrize("size", [200, 1000, 20_000])
def test_the_gamblers_ruin(size):
    money = np.arange(size + 1)
    bets = 0.5 * (money % size > 0)
    chain = with_stays(line(bets, bets))
    reach = chain.reach(money == size)
    np.testing.assert_allclose(reach.probability, money / size, rtol=1e-9)
    np.testing.assert_allclose(reach.expected_steps[1:], (size**2 - money[1:] ** 2) / 3, rtol=1e-9)
    np.testing.assert_allclose(chain.absorption(money == size // 4), [0.75, 0.25], rtol=1e-9)
    assert chain.decay_rate() == pytest.approx(np.cos(np.pi / size), abs=1e-13)


def test_a_drifting_walk_whose_shares_span_more_than_floats_do():
    chain = with_stays(line(np.full(2000, 0.5), np.full(2000, 0.25)))
    np.testing.assert_allclose(chain.long_run(np.arange(2000) == 0)[-900:], 0.5 ** np.arange(900, 0, -1), rtol=1e-9)


def test_the_decay_rate_of_a_drifting_walk():
    inner = np.arange(122) % 121 > 0
    expected = 0.4 + 2 * np.sqrt(0.05) * np.cos(np.pi / 121)
    assert with_stays(line(0.5 * inner, 0.1 * inner)).decay_rate() == pytest.approx(expected, abs=1e-12)


def test_a_small_stiff_rugged_chain_agrees_with_fractions():
    chain = MarkovChain(rugged_chain(9, stiff=True, seed=4))
    moves, inner, goal = chain.moves, chain.decomposition.transient, np.arange(chain.size) == 0
    equations = (np.diag(moves.leaving()) - moves.as_dense())[np.ix_(inner, inner)]
    chances, truth = fractions(moves.chances), fractions(goal)
    for _ in range(8):  # refine until the equations, checked in fractions, hold to 40 places
        residual = fractions(np.zeros(chain.size))
        np.add.at(residual, moves.sources(), chances * (truth[moves.destinations] - truth[moves.sources()]))
        truth[inner] += fractions(np.linalg.solve(equations, residual[inner].astype(float)))
    assert abs(residual).max() < 1e-40
    np.testing.assert_allclose(chain.reach(goal).probability, truth.astype(float), rtol=1e-10)


@pytest.mark.parametrize("forward", [False, True])
def test_iteration_agrees_with_elimination_on_a_stiff_rugged_chain(forward):
    chain = MarkovChain(rugged_chain(10, stiff=True, seed=5))
    subchain = cut_out(chain.moves, chain.decomposition.transient)[0]
    vector = np.random.default_rng(1).random(subchain.size - 1)
    found = Iteration(subchain, SubchainSolver).solve(vector, forward=forward)
    np.testing.assert_allclose(found, Dense(subchain).solve(vector, forward=forward), rtol=1e-10)


@pytest.mark.parametrize(("rate", "steps"), [(0.5, 20), (0.5, 10**9), (1e-5, 10**5), (1e-8, 10**9)])
def test_steps_on_thousands_of_states(rate, steps):
    cube, _, level = cube_and_line(11, rates(11, rate), rates(11, rate / 2))
    levels = np.arange(12)
    small = with_stays(line(rates(11, rate) * (11 - levels), rates(11, rate / 2) * levels))
    expected = small.after(levels == 0, steps) / [comb(11, each) for each in levels]
    assert abs(cube.after(level == 0, steps) - expected[level]).sum() < 1e-9
    np.testing.assert_allclose(cube.mean_after(level, steps), small.mean_after(levels, steps)[level], atol=1e-8)


@pytest.mark.parametrize("rate", [0.6, 1e-9])
def test_the_decay_rate_of_a_large_closed_class(rate):
    cube = cube_and_line(10, rates(10, rate), rates(10, rate / 2))[0]
    assert 1 - cube.decay_rate() == pytest.approx(1.5 * rate / 10, rel=1e-5)


def test_the_decay_rate_of_a_large_periodic_class():
    assert cube_and_line(10, rates(10, 1), rates(10, 1))[0].decay_rate() == pytest.approx(0.8)


def test_a_long_cycle_is_followed_exactly_or_refused():
    def cycle(size):
        return MarkovChain(sparse.eye_array(size, k=1) + sparse.eye_array(size, k=1 - size))

    assert cycle(300).after(np.arange(300) == 0, 10**9)[10**9 % 300] == 1
    with pytest.raises(TooLargeError, match="has not settled"):
        cycle(2000).after(np.arange(2000) == 0, 10**9)


def test_a_component_that_no_method_can_vouch_for_is_refused(monkeypatch, low_limits):
    monkeypatch.setattr("triggerlab.markov.censoring._MOST_REPRESENTATIVES", 1)
    cube, _, level = cube_and_line(11, *CUBES["two wells"])
    with pytest.raises(TriggerlabError, match="mixes too slowly"):
        cube.reach(level == 11).probability  # noqa: B018


@pytest.mark.parametrize("rate", [0.4, 1e-3, 1e-9])
def test_skipping_idle_steps_keeps_the_digits_of_the_least_chance(rate):
    """On a line that is only ever climbed, the number of moves is binomial."""
    size, steps = 2_000, 200
    line = MarkovChain(
        sparse.diags_array([np.append(np.full(size - 1, 1 - rate), 1), np.full(size - 1, rate)], offsets=[0, 1])
    )
    first, last = np.arange(size) == 0, np.arange(size) == size - 1
    expected = stats.binom.pmf(np.arange(30), steps, rate)
    np.testing.assert_allclose(line.after(first, steps)[:30], expected, rtol=1e-11)
    np.testing.assert_allclose(
        line.mean_after(last, steps)[-2:-30:-1], stats.binom.sf(np.arange(28), steps, rate), rtol=1e-9
    )
