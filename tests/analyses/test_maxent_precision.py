"""MaxEnt fits where floats are strained: deep rankings, rare inputs beside common ones, and weak priors."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from precise_maxent import can_vanish, precise_fit, strained_data
from sample_tableaux import from_marks

import triggerlab as tl
from triggerlab.analyses.weighted import maximum


def space_of(data, fixed=()):
    """Each tableau is a pair of violations and counts."""
    marks, frequencies = {}, {}
    for word, (violations, counts) in enumerate(data):
        marks[f"w{word}"] = {f"c{said}": list(map(int, row)) for said, row in enumerate(violations)}
        frequencies |= {(f"w{word}", f"c{said}"): int(count) for said, count in enumerate(counts)}
    return from_marks(marks, frequencies, fixed=fixed)


def chain_of(depth):
    """Each constraint must outweigh five violations of the next."""
    identity = np.eye(depth + 1)
    return space_of([([5 * identity[k + 1], identity[k]], [1, 0]) for k in range(depth)])


@pytest.mark.parametrize("depth", [9, 24, 60])
def test_a_deep_ranking_is_an_exact_fit_in_the_limit(depth):
    fit = tl.weigh(chain_of(depth))
    assert fit.log_likelihood == 0
    assert fit.table["status"].to_list()[:depth] == ["unbounded"] * depth
    assert fit.frequencies["predicted"].to_list() == [1, 0] * depth


def test_dropping_from_a_deep_ranking_leaves_every_contest_below_it_to_chance():
    assert tl.weigh(chain_of(9)).omissions["cost"].to_list() == pytest.approx(math.log(2) * np.arange(9, -1, -1))


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_whatever_a_ranking_gives_is_an_exact_fit(seed):
    random = np.random.default_rng(seed)
    tableaux = random.integers(1, 40, (30, 4, 16)) * (random.random((30, 4, 16)) < 0.2)
    distinct = [np.unique(each, axis=0) for each in tableaux]  # sorted, so the first wins under A >> B >> C...
    assert tl.weigh(space_of([(each, np.arange(len(each)) == 0) for each in distinct])).log_likelihood == 0


@pytest.mark.parametrize("common", [10**4, 10**8, 10**12])
def test_a_rare_input_counts_beside_a_common_one(common):
    def table(rare):
        return tl.weigh(space_of([([[0, 0], [1, 0]], [3 * common, common]), ([[0, 0], [0, 1]], rare)])).table

    assert table([9, 1])["weight"].to_list() == pytest.approx([math.log(3), math.log(9)], abs=1e-9)
    assert table([9, 1])["standard_error"][1] == pytest.approx(math.sqrt(1 / 9 + 1))
    assert table([9, 0])["status"].to_list() == ["estimated", "unbounded"]


def test_a_weak_prior_on_huge_counts():
    data = [
        ([[2, 1, 1, 1, 1], [1, 2, 1, 2, 1], [2, 2, 2, 1, 1], [1, 2, 0, 2, 0]], [27, 0, 0, 14]),
        ([[1, 2, 1, 0, 1], [2, 0, 1, 0, 1]], [3 * 10**9, 0]),
        ([[2, 2, 1, 0, 0], [2, 0, 1, 0, 0]], [0, 19 * 10**9]),
    ]
    fit = tl.weigh(space_of(data), negative=True, sigma=1000)
    assert fit.log_likelihood == pytest.approx(27 * math.log(27 / 41) + 14 * math.log(14 / 41), abs=1e-3)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([None, 3, 1000]), st.booleans())
def test_fits_are_those_of_ninety_digits(seed, negative, sigma, is_fixed):
    data, fixed = strained_data(seed), [(0, 1)] * is_fixed
    fit = tl.weigh(space_of(data, ["A>>B"] * is_fixed), negative=negative, sigma=sigma)
    _, shares, log_likelihood = precise_fit(data, sigma=sigma, negative=negative, fixed=fixed)
    assert fit.frequencies["predicted"].to_list() == pytest.approx(shares, rel=1e-5, abs=1e-18)
    assert fit.log_likelihood == pytest.approx(log_likelihood, rel=1e-10, abs=1e-6)
    if sigma is None:
        assert ("no finite optimum" in fit.verdict) == can_vanish(data, negative=negative, fixed=fixed).any()


def test_weights_that_fail_the_check_are_refused(monkeypatch):
    monkeypatch.setattr(maximum, "_MOST_STEPS", 1)
    with pytest.raises(tl.TriggerlabError, match="cannot be found reliably"):
        tl.weigh(space_of([([[0, 0], [1, 0]], [3 * 10**12, 10**12]), ([[0, 0], [0, 1]], [9, 1])]))


@pytest.mark.parametrize("sigma", [1, 10, 1000])
def test_what_the_data_determine_owes_nothing_to_the_prior(sigma):
    categorical = tl.weigh(space_of([([[1, 0], [0, 1]], [0, 20])]), sigma=sigma)
    assert categorical.combinations.is_empty() and "only the prior stops that" in categorical.verdict

    violations = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 1, 1]]
    [row] = tl.weigh(space_of([(violations, [30, 10, 0, 0])]), sigma=sigma).combinations.rows()
    assert row == ("A − B", pytest.approx(-math.log(3)), pytest.approx(math.sqrt(1 / 30 + 1 / 10)))


def test_the_recipe_for_the_maxent_grammar_tool():
    """At the optimum of its objective, the slope of the log-likelihood is that of w² / SIGMA2."""
    sigma2 = 8
    weight = tl.weigh(space_of([([[0, 0], [1, 0]], [9, 1])]), sigma=math.sqrt(sigma2 / 2)).weights["A"]
    assert 10 / (1 + math.exp(weight)) - 1 == pytest.approx(2 * weight / sigma2)
