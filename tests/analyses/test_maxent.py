"""MaxEnt fits against maxent.ot, R's glm, Praat, and a direct search on the definition."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from peers.weighted_peers import scipy_maxent, synthetic
from sample_tableaux import TABLEAUX, from_marks, overt, random_marks
from scipy.optimize import minimize
from scipy.special import logsumexp

import triggerlab as tl
from triggerlab.analyses.weighted import likelihood
from triggerlab.analyses.weighted.maxent import Prior, fit_maxent
from triggerlab.grammars.rankings.tableaux import Tableaux

FULL = TABLEAUX / "vary_full.txt"


@pytest.mark.parametrize(
    ("options", "weights", "log_likelihood"),
    [
        ({}, [0, 1.743975, 0.778748, 1.431077], -344.74231),
        ({"mu": 0, "sigma": 1}, [0, 1.623002, 0.730740, 1.371064], -344.89791),
    ],
)
def test_the_fits_of_maxent_ot(options, weights, log_likelihood):
    fit = tl.weigh(FULL, **options)
    assert fit.table["weight"].to_list() == pytest.approx(weights, abs=2e-5)
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=5e-5)
    assert fit.table["standard_error"].is_null().to_list() == [True, False, False, False]


def test_the_fit_of_glm():
    table = tl.weigh(FULL, negative=True).table
    assert table["weight"].to_list() == pytest.approx([-0.037774, 1.698798, 0.749064, 1.418280], abs=2e-6)
    assert table["standard_error"].to_list() == pytest.approx([0.327645, 0.456687, 0.287130, 0.211082], abs=2e-6)


def test_dropping_a_constraint_is_fitting_the_smaller_file():
    full, small = tl.weigh(FULL, drop=True), tl.weigh(TABLEAUX / "vary_full_small.txt")
    assert (full.aic, small.aic) == pytest.approx((697.48463, 773.07108), abs=1e-5)
    assert full.bic == pytest.approx(4 * math.log(500) + 2 * 344.74231, abs=1e-4)
    dropped = full.table.row(3, named=True)
    assert (dropped["log_likelihood"], dropped["chi_square"]) == pytest.approx((-383.53554, 77.586453), abs=1e-5)


def test_weights_that_are_not_identified():
    fit = tl.weigh(TABLEAUX / "vary.txt")
    assert fit.log_likelihood == pytest.approx(-275.921793, abs=1e-6)
    assert "*Coda, *Complex and Max are not identified" in fit.verdict
    assert fit.combinations["combination"].to_list() == ["*Coda − Max", "*Complex − Max"]
    assert fit.table["standard_error"].is_null().to_list() == [True, True, True, False]
    assert "one choice among many" in tl.show(TABLEAUX / "vary.txt", tableaux=True, model="maxent").notices[-1]
    assert "the prior settles that" in tl.weigh(TABLEAUX / "vary.txt", sigma=10).verdict


def test_a_bound_may_settle_weights_that_the_data_leave_open():
    """Only A + B is determined. The data would have it below 0, so each is 0."""
    marks = {"x": {"a": [1, 1, 0], "b": [0, 0, 0]}, "y": {"a": [0, 0, 1], "b": [0, 0, 0]}}
    frequencies = {("x", "a"): 3, ("x", "b"): 1, ("y", "a"): 1, ("y", "b"): 3}
    fit = tl.weigh(from_marks(marks, frequencies))
    assert fit.table["status"].to_list() == ["at bound", "at bound", "estimated"]
    assert fit.weights == pytest.approx({"A": 0, "B": 0, "C": math.log(3)})
    assert "the bounds on the weights settle that" in fit.verdict
    assert "A and B are not identified" in tl.weigh(from_marks(marks, frequencies), negative=True).verdict


def test_an_exact_fit_has_no_finite_optimum():
    fit = tl.weigh(TABLEAUX / "gang.txt")
    assert "no finite optimum" in fit.verdict
    assert (fit.log_likelihood, fit.table["weight"].to_list()) == (0, [math.inf] * 3)
    assert set(tl.weigh(TABLEAUX / "gang.txt", sigma=10).table["status"]) == {"estimated"}


def test_one_unbounded_weight_leaves_the_others_estimated():
    marks = {"x": {"a": [0, 0], "b": [1, 0], "never": [0, 1]}}
    table = tl.weigh(from_marks(marks, {("x", "a"): 30, ("x", "b"): 10})).table
    assert table["weight"].to_list() == pytest.approx([math.log(3), math.inf])
    assert table["standard_error"].to_list() == pytest.approx([math.sqrt(1 / 30 + 1 / 10), None])


def test_a_very_unlikely_candidate_is_not_an_unbounded_weight():
    marks = {"x": {"a": [0, 0], "b": [1, 0], "c": [0, 1], "never": [90, 0]}}
    fit = tl.weigh(from_marks(marks, {("x", "a"): 30, ("x", "b"): 10, ("x", "c"): 3}))
    assert fit.table["weight"].to_list() == pytest.approx([math.log(3), math.log(10)])


def test_shares_get_no_standard_errors():
    fit = tl.weigh(from_marks({"x": {"a": [0, 1], "b": [1, 1]}}, {("x", "a"): 0.75, ("x", "b"): 0.25}))
    assert fit.weights["A"] == pytest.approx(math.log(3))
    assert fit.table["standard_error"].is_null().all() and "not counts" in fit.text()


def test_a_prior_for_each_constraint():
    weights = tl.weigh(FULL, sigma=[100, "Max=0.0001"], mu={"Max": 3}).weights
    assert weights["Max"] == pytest.approx(3, abs=1e-4) and weights["*Complex"] > 3


def test_fixed_rankings_hold():
    space = from_marks({"x": {"a": [1, 0], "b": [0, 1]}}, {("x", "a"): 9, ("x", "b"): 1}, fixed="A>>B")
    weights = tl.weigh(space).weights
    assert weights["A"] - weights["B"] == pytest.approx(1)


def log_likelihood_of(marks, heard, weights):
    total = 0.0
    for word, rivals in marks.items():
        harmonies = {said: -np.dot(row, weights) for said, row in rivals.items()}
        for form in {overt(said) for said in rivals}:
            parses = [harmony for said, harmony in harmonies.items() if overt(said) == form]
            total += heard.get(f"{word} -> {form}", 0) * (logsumexp(parses) - logsumexp(list(harmonies.values())))
    return total


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_no_search_finds_a_better_fit(seed, hidden, negative):
    marks, random = random_marks(seed, words=2), np.random.default_rng(seed)
    if not hidden:
        marks = {word: {said.replace("/", ""): row for said, row in rivals.items()} for word, rivals in marks.items()}
    space = from_marks(marks, overt=overt)
    heard = {form: int(random.integers(0, 4)) for form in space.forms} | {space.forms[0]: 2}
    fit = tl.weigh(space, input=heard, negative=negative, restarts=2, seed=1)
    weights = np.array(list(fit.weights.values()))
    assert fit.log_likelihood == pytest.approx(log_likelihood_of(marks, heard, weights), abs=1e-6)
    bounds = [(None if negative else 0, None)] * len(weights)
    options = {"maxiter": 5}
    peer = minimize(lambda w: -log_likelihood_of(marks, heard, w), weights, bounds=bounds, options=options)
    assert -peer.fun <= fit.log_likelihood + 1e-5
    if not hidden:  # a weak prior's weights stay put as it weakens further just if there is a finite optimum
        weak, weaker = (tl.weigh(space, input=heard, negative=negative, sigma=sigma).weights for sigma in (1e2, 1e4))
        assert ("no finite optimum" in fit.verdict) == (max(abs(weak[name] - weaker[name]) for name in weak) > 0.5)


def test_hidden_structure_is_summed_over():
    fit = tl.weigh(TABLEAUX / "hidden-column.txt", seed=1)
    assert fit.frequencies["predicted"].to_list() == pytest.approx([0, 1, 0], abs=1e-6)
    assert "no finite optimum" in fit.verdict


def test_a_large_file_starts_from_a_sample_and_ends_as_scipy_does(monkeypatch):
    monkeypatch.setattr(likelihood, "_LEAST_SAMPLED", 1_000)
    violations, frequencies, starts = synthetic(400, 10, 6)
    names = [""] * len(frequencies)
    tableaux = Tableaux(
        constraints=tuple("ABCDEF"),
        inputs=names[: len(starts)],
        offsets=np.r_[starts, len(names)],
        candidates=names,
        violations=violations,
        forms=names,
        form_of=np.arange(len(names)),
    )
    fit = fit_maxent(tableaux, frequencies, Prior(np.zeros(6), np.full(6, 10.0)))
    weights, log_likelihood, information = scipy_maxent(violations, frequencies, starts, 10)
    assert fit.likelihood.sample is not None
    assert (*fit.weights, fit.log_likelihood) == pytest.approx((*weights, log_likelihood), abs=1e-5)
    assert fit.standard_errors == pytest.approx(np.sqrt(np.linalg.inv(information).diagonal()), rel=1e-5)


def test_predicted_shares_are_praats(tmp_path):
    parselmouth = pytest.importorskip("parselmouth")
    call = parselmouth.praat.call
    grammar = call("Create place assimilation grammar")
    call(grammar, "Set decision strategy", "MaximumEntropy")
    for constraint, weight in enumerate([1.0, 0.3, 2.0], 1):
        call(grammar, "Set ranking", constraint, weight, weight)
    grammar.save(str(tmp_path / "grammar"), "TEXT")
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (1)")
    call(grammar, "To PairDistribution", 40_000, 0.0).save(str(tmp_path / "spoken"), "TEXT")
    table = tl.show(tmp_path / "grammar", tableaux=True, grammar="file", input=tmp_path / "spoken").table
    assert table["predicted"].to_list() == pytest.approx(table["observed"].to_list(), abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mu": 1}, "Add --sigma"),
        ({"sigma": 0}, "must be above 0"),
        ({"sigma": "wide"}, "needs a number"),
        ({"sigma": [1, 2]}, "given twice"),
        ({"sigma": "Maxx=1"}, "no constraint 'Maxx'"),
        ({"model": "hg", "sigma": 1}, "--sigma is for --model maxent"),
        ({"winners": "commonest"}, "--winners is for --model hg"),
        ({"model": "ot"}, "no model 'ot'"),
        ({"winners": "attested"}, "--winners is for --model hg"),
        ({"model": "hg", "restarts": 10}, "--restarts is for --model maxent"),
        ({"model": "hg", "target": "saved", "winners": "attested"}, "--winners chooses among attested forms"),
        ({"model": "hg", "seed": 1}, "--seed is for --model maxent"),
        ({"model": "hg", "target": "Max,*Coda,*Complex,MaxStress", "winners": "commonest"}, "Give one"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.weigh(FULL, **options)
