"""Small chains against fractions, brute force and closed forms."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from triggerlab.markov import MarkovChain
from triggerlab.support.errors import TooLargeError, TriggerlabError

HALF = Fraction(1, 2)


@st.composite
def matrices(draw, weights=(0, 0, 0, 0, 1, 2, 5, Fraction(1, 10**9), Fraction(1, 10**20))):
    size = draw(st.integers(1, 7))
    rows = np.array([[Fraction(draw(st.sampled_from(weights))) for _ in range(size)] for _ in range(size)])
    rows += np.diag(rows.sum(axis=1) == 0).astype(object)
    return rows / rows.sum(axis=1, keepdims=True)


def mask(size, *states):
    return np.isin(np.arange(size), states)


def uniform(size):
    return np.full(size, Fraction(1, size))


def paths(matrix):
    return np.linalg.matrix_power((matrix > 0) + np.eye(len(matrix)), len(matrix)) > 0


@given(matrices())
def test_the_graph_agrees_with_brute_force(matrix):
    chain, joined, size = MarkovChain(matrix), paths(matrix), len(matrix)
    recurrent = (joined <= joined.T).all(axis=1)
    classes = sorted({tuple(np.flatnonzero(joined[state])) for state in np.flatnonzero(recurrent)})
    assert [tuple(states) for states in chain.decomposition.closed] == classes
    assert chain.decomposition.transient.tolist() == np.flatnonzero(~recurrent).tolist()
    assert (chain.reachable(mask(size, 0)) == joined[0]).all()
    assert (chain.can_reach(mask(size, 0)) == joined[:, 0]).all()
    assert chain.is_closed(mask(size, 0, 1)) == (not joined[:2, 2:].any())


@given(matrices())
def test_exact_reach_solves_its_equations(matrix):
    goal = mask(len(matrix), 0)
    reach = MarkovChain(matrix).reach(goal)
    chance = reach.probability
    assert all(isinstance(each, Fraction) for each in chance)
    assert (chance == np.where(goal, 1, matrix @ chance)).all()
    assert ((chance > 0) == paths(matrix)[:, 0]).all()
    assert (reach.possible == (chance > 0)).all()
    assert (reach.certain == (chance == 1)).all()
    assert [steps is None for steps in reach.expected_steps] == list(chance == 0)
    weighted = np.where(chance > 0, reach.expected_steps, 0) * chance
    assert (weighted == np.where(goal, 0, chance + matrix @ weighted)).all()


@given(matrices())
def test_the_exact_long_run_is_stationary_and_the_same_both_ways(matrix):
    chain, start = MarkovChain(matrix), uniform(len(matrix))
    values, shares = np.arange(len(matrix)) - 2, chain.long_run(start)
    assert shares.sum() == 1
    assert (shares @ matrix == shares).all()
    assert shares @ values == start @ chain.long_run_mean(values)
    for states, chance in zip(chain.decomposition.closed, chain.absorption(start), strict=True):
        assert chance == start @ chain.reach(mask(len(matrix), *states)).probability == shares[states].sum()


@given(matrices())
def test_floats_keep_twelve_digits_however_stiff(matrix):
    def answers(chain):
        goal, start = mask(chain.size, 0), uniform(chain.size)
        reach = chain.reach(goal)
        parts = reach.probability, reach.expected_steps, chain.long_run(start), chain.long_run_mean(goal)
        return np.concatenate(parts).astype(float)

    np.testing.assert_allclose(answers(MarkovChain(matrix.astype(float))), answers(MarkovChain(matrix)), rtol=1e-12)


@given(matrices(), st.integers(0, 9))
def test_steps_agree_with_matrix_powers(matrix, steps):
    start, values = uniform(len(matrix)), np.arange(len(matrix)) - 2
    power = np.linalg.matrix_power(matrix, steps)
    exact, floats = MarkovChain(matrix), MarkovChain(matrix.astype(float))
    assert (exact.after(start, steps) == start @ power).all()
    assert (exact.mean_after(values, steps) == power @ values).all()
    assert exact.curve(start, values, [0, steps]).tolist() == [start @ values, start @ power @ values]
    np.testing.assert_allclose(floats.after(start, steps), (start @ power).astype(float), atol=1e-14)
    np.testing.assert_allclose(floats.mean_after(values, steps), (power @ values).astype(float), atol=1e-13)


@given(matrices(weights=(0, 0, 1, 2, 5)))
def test_the_decay_rate_is_the_largest_modulus_below_one(matrix):
    moduli = abs(np.linalg.eigvals(matrix.astype(float)))
    assert MarkovChain(matrix).decay_rate() == pytest.approx(moduli[moduli < 1 - 1e-9].max(initial=0), abs=1e-4)


@given(matrices(weights=(0, 0, 1, 2, 5)), st.sampled_from([HALF, Fraction(9, 10), 1]), st.booleans())
def test_steps_to_confidence_is_the_first_step_that_is_enough(matrix, confidence, slowest):
    goal, start = mask(len(matrix), 0), uniform(len(matrix))
    found = MarkovChain(matrix).steps_to_confidence(goal, confidence, None if slowest else start)
    reached, enough = goal.astype(object), []
    for _ in range(40 if found is None else found + 1):
        enough.append((reached.min() if slowest else start @ reached) >= confidence)
        reached = np.where(goal, 1, matrix @ reached)
    assert not any(enough[:-1])
    assert enough[-1] == (found is not None)


@pytest.mark.parametrize("rare", [1e-6, 1e-12, 1e-130])
def test_a_rare_exit_is_an_exit(rare):
    chain = MarkovChain([[0, 1 - rare, rare, 0], [1 - 3 * rare, 0, 0, 3 * rare], [0, 0, 1, 0], [0, 0, 0, 1]])
    reach, leaves = chain.reach(mask(4, 2)), 4 * rare - 3 * rare**2
    assert chain.decomposition.transient.tolist() == [0, 1]
    assert reach.probability[0] == pytest.approx(rare / leaves, rel=1e-14)
    assert reach.expected_steps[0] == pytest.approx(2 / leaves - 1, rel=1e-14)
    assert chain.decay_rate() == pytest.approx(np.sqrt(1 - leaves), abs=1e-15)
    assert chain.decay_rate() < 1


@pytest.mark.parametrize("steps", [10**9, 10**12, 10**13, 10**30])
def test_very_many_steps_with_a_very_rare_exit(steps):
    chain = MarkovChain([[1 - 1e-12, 1e-12], [0, 1]])
    assert chain.after([1, 0], steps)[1] == pytest.approx(-np.expm1(steps * np.log1p(-1e-12)), rel=1e-12)


def test_confidence_with_a_very_rare_exit():
    steps = MarkovChain([[1 - 1e-9, 1e-9], [0, 1]]).steps_to_confidence(mask(2, 1), 0.99)
    assert steps == np.ceil(np.log(0.01) / np.log1p(-1e-9))


def test_a_closed_two_cycle():
    chain = MarkovChain([[0, 1, 0], [1, 0, 0], [0.25, 0, 0.75]])
    assert chain.long_run([0, 0, 1]).tolist() == [0.5, 0.5, 0]
    assert chain.after([1, 0, 0], 10**9 + 1).tolist() == [0, 1, 0]
    assert chain.decay_rate() == 0.75
    assert chain.reach(mask(3, 2)).probability.tolist() == [0, 0, 1]


def test_stored_zeros_are_not_moves_and_the_matrix_is_left_alone():
    matrix = sparse.csr_array(([0.0, 1.0, 0.25, 0.5, 0.25], [1, 0, 0, 1, 0], [0, 2, 5]), shape=(2, 2))
    chain = MarkovChain(matrix)
    assert chain.decomposition.closed_class.tolist() == [0, -1]
    assert chain.matrix.toarray().tolist() == [[1, 0], [0.5, 0.5]]
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([1, 0, 0, 1, 0], [0, 1, 0.25, 0.5, 0.25])


def test_from_moves_tidies_and_leaves_the_rest_to_staying():
    chain = MarkovChain.from_moves(
        np.array([0, 4, 5]), np.array([1, 0, 1, 1, 0], np.int32), np.array([0, 2, 1, 2, 0]) / 8
    )
    assert [part.tolist() for part in chain.moves] == [[0, 1, 1], [1], [3 / 8]]
    assert chain.stay.tolist() == [5 / 8, 1]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0.5, 0.5]], "square"),
        ([], "square"),
        (None, "square"),
        ([[1], [0.5, 0.5]], "equal length"),
        ([["1"]], "real numbers"),
        (sparse.eye_array(2, dtype=complex), "real numbers"),
        ([[1, 0], [1.5, -0.5]], "Row 1, column 1"),
        ([[1, 0], [np.nan, 1]], "Row 1, column 0"),
        ([[1, 0], [0, np.inf]], "Row 1 .* sums to inf"),
        (sparse.csr_array((2, 2)), "Row 0 .* sums to 0"),
        (sparse.csr_array(([1.0], [5], [0, 1]), shape=(1, 1)), "damaged"),
        ([[HALF, Fraction(1, 3)], [0, 1]], "sums to 5/6"),
    ],
)
def test_bad_matrices_are_refused(matrix, message):
    with pytest.raises(TriggerlabError, match=message):
        MarkovChain(matrix)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda chain: chain.reach([0, 1]), "Boolean mask"),
        (lambda chain: chain.reach([True]), "Boolean mask"),
        (lambda chain: chain.long_run([1, 1]), "sum to 1"),
        (lambda chain: chain.long_run_mean([1, np.nan]), "finite"),
        (lambda chain: chain.after([1, 0], -1), "whole number"),
        (lambda chain: chain.after([1, 0], 1.5), "whole number"),
        (lambda chain: chain.curve([1, 0], [0, 1], [2, 1]), "increasing"),
        (lambda chain: chain.steps_to_confidence([True, False], 99), "from 0 to 1"),
    ],
)
def test_bad_questions_are_refused(ask, message):
    with pytest.raises(TriggerlabError, match=message):
        ask(MarkovChain([[0.5, 0.5], [0, 1]]))


def test_fractions_that_would_take_too_long_are_refused():
    with pytest.raises(TooLargeError, match="floating point"):
        MarkovChain([[HALF, HALF], [0, 1]]).after([1, 0], 10**9)
    ring = (np.roll(np.eye(400, dtype=int), 1, 0) + np.roll(np.eye(400, dtype=int), -1, 0)) * HALF
    with pytest.raises(TooLargeError, match="floating point"):
        MarkovChain(ring).reach(mask(400, 0))


def test_times_beyond_floating_point_are_refused():
    chain = MarkovChain([[1, 1e-200, 0], [1, 0, 1e-200], [0, 0, 1]])
    assert chain.reach(mask(3, 2)).probability.tolist() == [1, 1, 1]
    with pytest.raises(TriggerlabError, match="1e308"):
        chain.reach(mask(3, 2)).expected_steps  # noqa: B018


def test_a_chance_is_never_made_of_underflowed_numbers():
    chain = MarkovChain([[1, 1e-161, 0, 0], [1, 0, 1e-161, 2e-161], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert chain.reach(mask(4, 2)).probability == pytest.approx([1 / 3, 1 / 3, 1, 0], rel=1e-14)


def test_a_small_chain_loads_nothing_heavy():
    code = (
        "import sys, scipy.sparse; unavoidable = set(sys.modules);"  # older SciPy loads its solvers with this
        "from triggerlab.markov import MarkovChain;"
        "chain = MarkovChain([[.5, .5, 0], [.25, .5, .25], [0, 0, 1]]); goal = [False, False, True];"
        "chain.reach(goal).expected_steps, chain.after([1, 0, 0], 10**9), chain.decay_rate();"
        "assert not {'numba', 'scipy.linalg', 'scipy.sparse.linalg'} & (set(sys.modules) - unavoidable)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_only_closed_class_within_reach_is_certain():
    chain = MarkovChain([[1, 0, 0, 0], [0, 1, 0, 0], [0.1, 0, 0.2, 0.7], [0.3, 0, 0.3, 0.4]])
    assert chain.absorption([0.1, 0, 0.2, 0.7]).tolist() == [1, 0]
