"""Chains with drift, deep wells and chances near the end of floating point, against closed forms and fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_chains import line, reflecting, ruin, with_stays
from scipy import sparse

from triggerlab.markov import MarkovChain
from triggerlab.markov.krylov import _doublings, summed_size
from triggerlab.markov.sparse_lu import SparseLU
from triggerlab.markov.subchains import MethodFailedError, cut_out
from triggerlab.support.errors import TooLargeError, TriggerlabError

LAZY_CYCLE = [[0.4, 0.6, 0], [0, 0.4, 0.6], [0.6, 0, 0.4]]


def walk_rate(up, down, length):
    return 1 - up - down + 2 * np.sqrt(up * down) * np.cos(np.pi / length)


@pytest.mark.parametrize("size", [40, 300, 400, 2000])
@pytest.mark.parametrize(("up", "down"), [(0.45, 0.05), (0.6, 0.4), (1e-9, 0.3)])
def test_the_decay_rate_of_a_walk_with_drift(size, up, down):
    assert ruin(size, up, down).decay_rate() == pytest.approx(walk_rate(up, down, size - 1), abs=1e-13)
    assert reflecting(size, up, down).decay_rate() == pytest.approx(walk_rate(up, down, size), abs=1e-13)


@pytest.mark.parametrize("size", [60, 110])
def test_the_decay_rate_of_a_walk_with_drift_that_is_not_reversible(size):
    """Beside an independent cycle, a walk keeps its own rate."""
    for walk, length in (ruin, size - 1), (reflecting, size):
        chain = MarkovChain(sparse.kron(walk(size, 0.45, 0.05).matrix, LAZY_CYCLE))
        assert chain.decay_rate() == pytest.approx(walk_rate(0.45, 0.05, length), abs=1e-11)


def test_a_decay_rate_that_rounding_moves_is_refused():
    """A memory of the last five tosses forgets in five steps: its rate is 0, and LAPACK finds about 1e-4."""
    memory = np.zeros((32, 32))
    for state in range(32):
        memory[state, [2 * state % 32, (2 * state + 1) % 32]] = 0.3, 0.7
    with pytest.raises(TooLargeError, match="rounding alone moves it"):
        MarkovChain(memory).decay_rate()


def test_expected_steps_where_the_chance_underflows():
    """Given that it is ruined, the walk drifts down as fast as it otherwise drifts up."""
    steps = ruin(2000, 0.6, 0.4).reach(np.arange(2000) == 0).expected_steps
    np.testing.assert_allclose(steps[:1900], 5 * np.arange(1900), rtol=1e-11)


@pytest.mark.parametrize("size", [81, 361, 5001])
def test_two_wells_deeper_than_floats_reach(size):
    state = np.arange(size)
    downhill, uphill = 0.5, 0.5 * 10 ** (-1600 / (size - 1))  # each well is 1e-400 deep
    falls_right = state // (size // 4) % 2 == 0
    up = np.where(falls_right, downhill, uphill)
    walk = with_stays(line(up, up[::-1]))
    shares = walk.long_run(state == 0)
    assert shares[[size // 4, 3 * (size // 4)]] == pytest.approx(
        [(1 - uphill / downhill) / (1 + uphill / downhill) / 2] * 2
    )
    stopped = walk.absorbing(state % (size - 1) == 0)
    np.testing.assert_allclose(stopped.absorption(state == size // 2), [0.5, 0.5], rtol=1e-11)
    chance = stopped.reach(state == 0).probability
    np.testing.assert_allclose(chance + chance[::-1], 1, rtol=1e-11)
    assert chance[size // 4] == pytest.approx(3 / 4, abs=0.1)


@st.composite
def extreme_chains(draw):
    """The same chain in floats and in fractions."""
    size = draw(st.integers(2, 6))
    rates = st.sampled_from([0, 0, 0, 0, 0.125, 0.1, 1e-20, 1e-150, 1e-160, 1e-300])
    rows = sparse.csr_array([[draw(rates) for _ in range(size)] for _ in range(size)], dtype=float)
    floats = with_stays(rows)
    offsets, destinations, chances = floats.moves
    return floats, MarkovChain.from_moves(offsets, destinations, np.array([*map(Fraction, chances)], object))


@settings(max_examples=150)
@given(extreme_chains())
def test_floats_agree_with_fractions_or_refuse_a_time_that_they_cannot_hold(chains):
    def agree(answer):
        found, truth = map(answer, chains)
        np.testing.assert_allclose(found, truth.astype(float), rtol=1e-11, atol=1e-280)

    size = chains[0].size
    goal, start = np.arange(size) == 0, np.arange(size) == size - 1
    agree(lambda chain: chain.reach(goal).probability)
    agree(lambda chain: chain.absorption(start))
    agree(lambda chain: chain.long_run(start))
    agree(lambda chain: chain.long_run_mean(goal))
    exact = chains[1].reach(goal)
    if exact.expected_steps[exact.possible].max() < 1e308:
        agree(lambda chain: chain.reach(goal).expected_steps)
    else:
        with pytest.raises(TriggerlabError, match="1e308"):
            chains[0].reach(goal).expected_steps  # noqa: B018


@pytest.mark.parametrize(("steps", "left"), [(10**295, np.exp(-1)), (10**300, 0), (10**400, 0)])
def test_an_exit_near_the_least_float_is_taken_in_the_end(steps, left):
    after = MarkovChain([[1, 1e-295], [0, 1]]).after([1, 0], steps)
    assert after == pytest.approx([left, 1 - left], abs=1e-12)


def test_steps_that_only_an_underflowed_path_decides_are_refused():
    chain = MarkovChain([[1, 1e-200, 0], [1, 0, 1e-200], [0, 0, 1]])
    with pytest.raises(TooLargeError, match="has not settled"):
        chain.after([1, 0, 0], 10**500)
    with pytest.raises(TooLargeError, match="has not settled"):
        chain.steps_to_confidence([False, False, True], 0.5)


def test_the_krylov_bound_covers_an_oscillation_that_samples_would_miss():
    angle = 2 * np.pi / 8
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    truth = abs(np.sin(angle * np.arange(2**14))).sum()  # zero at every multiple of 4
    assert truth <= summed_size(np.array([0.0, 1.0]), _doublings(turn - np.eye(2), 14)) <= 1.3 * truth


def grid(across, along):
    """Two independent walks, of which one moves at a time."""
    return with_stays(sparse.kronsum(along.moves.as_sparse(), across.moves.as_sparse()) / 2)


def test_a_walk_on_a_grid_is_ruined_as_one_on_a_line_is():
    side = 90
    chain = grid(reflecting(side, 0.5, 0.5), ruin(side, 0.5, 0.5))
    money = np.arange(side**2) % side
    reach = chain.reach(money == side - 1)
    np.testing.assert_allclose(reach.probability, money / (side - 1), rtol=1e-9)
    expected = 2 * ((side - 1) ** 2 - money**2) / 3
    np.testing.assert_allclose(reach.expected_steps[money > 0], expected[money > 0], rtol=1e-9)
    start = np.arange(side**2) == 30
    assert chain.long_run(start)[money == side - 1].sum() == pytest.approx(30 / (side - 1), rel=1e-9)


def test_sparse_factors_refuse_what_subtraction_has_spoilt():
    state = np.arange(41)
    up = np.where(state < 20, 0.45, 0.05) * (state % 40 > 0)
    chain = grid(reflecting(10, 0.5, 0.5), with_stays(line(up, up[::-1])))
    subchain, outward = cut_out(chain.moves, chain.decomposition.transient)
    with pytest.raises(MethodFailedError):
        SparseLU(subchain, 10).solve(outward @ (np.arange(410) % 41 == 0), forward=False)


def test_two_wells_on_a_grid_are_left_as_two_on_a_line_are():
    state = np.arange(161)
    up = np.where(state // 40 % 2 == 0, 0.4, 0.1) * (state % 160 > 0)
    walk = with_stays(line(up, 0.5 * (up > 0) - up))
    chance = grid(reflecting(45, 0.5, 0.5), walk).reach(np.tile(state == 0, 45)).probability
    np.testing.assert_allclose(chance, np.tile(walk.reach(state == 0).probability, 45), rtol=1e-9)
