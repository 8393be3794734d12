"""Held-out data, rival models, cross-validation and tables of priors, against arithmetic and SciPy."""

import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from peers.weighted_peers import scipy_cross_validation, synthetic
from running import assert_fits_a_screen, run
from sample_tableaux import TABLEAUX, from_marks, overt
from scipy.stats import chi2

import triggerlab as tl
from triggerlab.analyses.weighted.held_out import token_folds

FULL = TABLEAUX / "vary_full.txt"
FILES = {
    "codas.csv": ",,,NoCoda,Max,Voice\nlop,lop,70,1,,\n,lo,30,,1,\nlob,lob,40,1,,1\n,lo,60,,1,\n",
    "plain.csv": ",,,Max,NoCoda\nlob,lo,60,1,\n,lob,40,,1\nlop,lop,70,,1\n,lo,30,1,\n",
    "other-data.csv": ",,,Max,NoCoda\nlob,lo,60,1,\n,lob,41,,1\nlop,lop,70,,1\n,lo,30,1,\n",
    "shares.csv": ",,,NoCoda,Max\nlop,lop,0.7,1,\n,lo,0.3,,1\n",
    "wugs.csv": ",,,voice,Max,NoCoda\nwug,wug,3,1,,1\n,wu,7,,1,\n",
    "unheard.csv": ",,,Voice,Max,NoCoda\nwug,wug,,1,,1\n,wu,,,1,\n",
    "clusters.csv": ",,,NoCoda,Max,Cluster\nwust,wust,3,1,,1\n,wu,7,,2,\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def test_held_out_tableaux_are_matched_by_their_constraints_names():
    fit = tl.weigh("codas.csv", test="wugs.csv")
    assert fit.test_log_likelihood == pytest.approx(3 * math.log(0.4) + 7 * math.log(0.6))
    assert fit.table["predicted"].to_list() == pytest.approx([0.4, 0.6])
    assert not fit.notices

    unheard = tl.weigh("codas.csv", test="unheard.csv")
    assert unheard.table["predicted"].to_list() == pytest.approx([0.4, 0.6])
    assert unheard.test_log_likelihood is None and "has no frequencies" in unheard.verdict


def test_a_test_need_not_use_every_constraint():
    Path("voiceless.csv").write_text(",,,Voice,Max,NoCoda\nwuk,wuk,3,,,1\n,wu,7,,1,\n")
    assert not tl.weigh("codas.csv", test="voiceless.csv").notices


def test_predictions_that_the_data_do_not_settle_are_named():
    Path("longer.csv").write_text(FILES["clusters.csv"].replace("Cluster", "Voice"))
    assert "The predictions for wust depend" in tl.weigh("codas.csv", test="longer.csv").notices[-1]
    assert not tl.weigh("codas.csv", test="longer.csv", sigma=10).notices


def test_an_unbounded_weight_rules_out_a_held_out_form():
    marks = {"x": {"a": [0, 0], "b": [1, 0], "c": [0, 1]}}
    space = from_marks(marks, {("x", "a"): 3, ("x", "b"): 1})
    assert tl.weigh(space, test=from_marks(marks, {("x", "c"): 1})).test_log_likelihood == -math.inf
    assert tl.weigh(space, test=from_marks(marks, {("x", "b"): 1})).test_log_likelihood == pytest.approx(-math.log(4))


def test_a_held_out_form_is_the_sum_of_its_parses():
    space = from_marks({"x": {"a": [0, 0], "b": [1, 0]}}, {("x", "a"): 3, ("x", "b"): 1})
    test = from_marks({"y": {"p/1": [0, 0], "p/2": [1, 0], "q/1": [0, 0]}}, {("y", "p/1"): 1}, overt)
    assert tl.weigh(space, test=test).test_log_likelihood == pytest.approx(math.log(4 / 7))


def test_the_fit_as_a_table():
    [row] = tl.weigh("codas.csv", fit=True).table.to_dicts()
    value = sum(count * math.log(count / 100) for count in (70, 30, 40, 60))
    expected = {"model": "codas.csv", "constraints": 3, "free": 2, "n": 200, "log_likelihood": value}
    expected |= {"aic": 4 - 2 * value, "aicc": 4 - 2 * value + 12 / 197, "bic": 2 * math.log(200) - 2 * value}
    assert row == pytest.approx(expected)
    assert tl.weigh("shares.csv", fit=True).table["aic"].to_list() == [None]


def test_omitting_a_constraint_is_weighing_the_file_without_it():
    omitted, rivals = tl.weigh("codas.csv", omit="voice"), tl.weigh(["plain.csv", "codas.csv"])
    smaller = 110 * math.log(0.55) + 90 * math.log(0.45)
    p = chi2.sf(2 * (omitted.log_likelihood - smaller), 1)
    assert omitted.table.select("model", "df", "p").rows()[1] == ("without Voice", 1, pytest.approx(p))
    assert rivals.table["p"].to_list() == pytest.approx([p, None])
    assert rivals.table["log_likelihood"][0] == pytest.approx(smaller)
    assert "the best is codas.csv" in run("weigh plain.csv codas.csv --test wugs.csv").out


def test_of_models_that_tie_the_best_is_the_smallest():
    result = tl.weigh("codas.csv", omit="NoCoda")
    assert "2 rows tie for best" in result.verdict and list(result.weights) == ["Max", "Voice"]


def test_a_dozen_rivals_fit_a_screen():
    assert_fits_a_screen(run("weigh codas.csv --omit Voice --omit NoCoda,Voice --folds 2 --vary sigma=1,3,10,30").out)


def test_the_likelihood_ratio_of_maxent_ot():
    table = tl.weigh([FULL, TABLEAUX / "vary_full_small.txt"]).table
    assert table["chi_square"][1] == pytest.approx(77.586453, abs=1e-5)


def test_nesting_goes_by_violations_and_not_by_names():
    def space(x, y, z):
        marks = {word: {"a": [0] * len(x), "b": row} for word, row in zip("xyz", (x, y, z))}
        return from_marks(marks, {(word, "a"): 20 + 9 * k for k, word in enumerate("xyz")} | dict.fromkeys(rare, 5))

    rare = [(word, "b") for word in "xyz"]
    full = space([1, 0, 0], [1, 1, 0], [1, 0, 1])
    merged, recounted = space([1, 0], [1, 1], [1, 1]), space([1, 0], [0, 1], [0, 1])
    assert tl.weigh([full, merged, recounted]).table["df"].to_list() == [None, 1, None]
    assert tl.weigh([full, merged, recounted], negative=True).table["df"].to_list() == [None, 1, 1]
    assert tl.weigh([full, merged], sigma=10).table["p"].is_null().all()


def test_omitting_keeps_a_fixed_ranking_that_went_through_the_constraint():
    space = from_marks({"x": {"a": [1, 0, 0], "b": [0, 0, 1]}}, {("x", "a"): 9, ("x", "b"): 1}, fixed="A>>B>>C")
    weights = tl.weigh(space, omit="B").models["without B"].weights
    assert weights["A"] - weights["C"] == pytest.approx(1)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=8), st.integers(2, 9), st.integers(0, 99))
def test_every_token_is_in_one_fold_and_the_folds_are_even(counts, folds, seed):
    dealt = np.array(list(token_folds(np.array(counts, float), folds, seed)))
    assert dealt.sum(axis=0).tolist() == counts and np.ptp(dealt.sum(axis=1)) <= 1


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.booleans())
def test_cross_validation_is_a_loop_of_scipy_fits(seed, with_no_prior):
    violations, counts, starts = synthetic(60, 4, 4, seed)
    sigmas = [0.3, 3, math.inf] if with_no_prior else [0.3, 3, 30]
    marks = {f"w{word:02}": dict(zip("abcd", rows.tolist())) for word, rows in enumerate(violations.reshape(60, 4, 4))}
    heard = dict(zip([(word, said) for word in marks for said in "abcd"], counts))
    folds = np.zeros((4, len(counts)))
    folds[:, counts > 0] = list(token_folds(counts[counts > 0], 4, 1))
    result = tl.weigh(from_marks(marks, heard), folds=4, vary={"sigma": sigmas}, seed=1)
    scores = result.table["test_log_likelihood"].to_list()
    if not result.notices:  # SciPy has no limits
        assert scores == pytest.approx(scipy_cross_validation(violations, folds, starts, sigmas), abs=1e-3)
    alone = tl.weigh(from_marks(marks, heard), sigma=3).estimates.select("weight", "standard_error")
    assert np.allclose(result.models["sigma=3"].estimates[alone.columns], alone, atol=1e-5, equal_nan=True)


def test_leaving_one_out_owes_nothing_to_the_token_that_is_left_out():
    """Without its one token, y says nothing of B. With one of its two, it makes B 0 or unbounded."""
    marks = {"x": {"a": [0, 0], "b": [1, 0]}, "y": {"a": [0, 0], "b": [0, 1]}}
    common = {("x", "a"): 6, ("x", "b"): 2}
    result = tl.weigh(from_marks(marks, common | {("y", "a"): 1}), folds=9, seed=1)
    expected = 6 * math.log(5 / 7) + 2 * math.log(1 / 7) + math.log(1 / 2)
    assert result.table["test_log_likelihood"][0] == pytest.approx(expected / 9)
    assert "leave open or unbounded" in result.notices[-1]
    result = tl.weigh(from_marks(marks, common | {("y", "a"): 1, ("y", "b"): 1}), folds=10, seed=1)
    assert result.table["test_log_likelihood"][0] == -math.inf


def test_rival_files_get_the_same_folds_whatever_the_order_of_their_rows():
    rivals = tl.weigh(["codas.csv", "plain.csv"], folds=5, sigma=10, seed=3).table
    omitted = tl.weigh("codas.csv", omit="Voice", folds=5, sigma=10, seed=3).table
    assert rivals["test_log_likelihood"].to_list() == pytest.approx(omitted["test_log_likelihood"].to_list())
    drawn = tl.weigh("codas.csv", folds=5)
    assert drawn.table.equals(tl.weigh("codas.csv", folds=5, seed=drawn.seed).table)
    assert drawn.plot().axes[0].get_xlabel().startswith("held-out")


@pytest.mark.parametrize("ending", ["csv", "json", "xlsx", "parquet"])
def test_weights_that_were_written_are_read(ending):
    fit = tl.weigh(FULL, negative=True)
    fit.save(path := f"weights.{ending}")
    shown = tl.show(FULL, tableaux=True, grammar=path).table
    assert shown["predicted"].to_list() == pytest.approx(fit.frequencies["predicted"].to_list())
    assert tl.weigh(FULL, mu=path, sigma=0.01, negative=True).weights == pytest.approx(fit.weights)


def test_a_table_of_priors_is_the_same_as_typing_them():
    Path("priors.csv").write_text("Priors\n\nConstraint;Mu;Sigma\nmax;1,5;0,1\nVoice;-1;\n")
    typed = tl.weigh("codas.csv", sigma=[2, "Max=0.1"], mu={"Max": 1.5, "Voice": -1}).weights
    assert tl.weigh("codas.csv", sigma=["priors.csv", 2]).weights == typed
    assert tl.weigh("codas.csv", sigma=["priors.csv", 2], mu="priors.csv").weights == typed
    frame = pl.DataFrame({"constraint": ["Max", "Voice"], "mu": [1.5, -1], "sigma": [0.1, None]})
    assert tl.weigh(["codas.csv", "plain.csv"], sigma=[frame, 2]).models["codas.csv"].weights == typed


@pytest.mark.parametrize(
    ("line", "table", "message"),
    [
        ("codas.csv --test clusters.csv", "", "has Cluster, for which there is no weight, and lacks Voice"),
        ("codas.csv other-data.csv", "", "codas.csv, row 4: 'lob -> lob' has a frequency of 40, but other-data.csv"),
        ("shares.csv --folds 2", "", "shares.csv, row 2: 'lop -> lop' has a frequency of 0.7"),
        ("codas.csv --folds 201", "", "only 200 tokens"),
        ("codas.csv --folds 1", "", "from 2"),
        ("codas.csv --folds 2 --test wugs.csv", "", "Give one of them"),
        ("codas.csv --fit --drop", "", "--drop and --fit each choose the table"),
        ("codas.csv --omit Voise", "", "Did you mean Voice?"),
        ("codas.csv --omit Voice,Max,NoCoda", "", "but not all"),
        ("codas.csv plain.csv --omit Voice", "", "rivals of one file"),
        ("codas.csv plain.csv --model hg", "", "takes one file"),
        ("codas.csv --vary noise=1,2", "", "can vary sigma and mu"),
        ("codas.csv --vary sigma=1,2 --sigma 3", "", "both for every constraint"),
        ("codas.csv --vary mu=1,2", "", "Add --sigma"),
        ("codas.csv --sigma t.csv", "constraint,sigma\nMax,1\nDep,1", "t.csv, row 3: There is no constraint 'Dep'"),
        ("codas.csv --sigma t.csv", "constraint,sigma\nMax,1\nmax,2", "row 3: --sigma is given twice"),
        ("codas.csv --sigma t.csv", "constraint,sigma\nMax,-1", "row 2: --sigma must be above 0"),
        ("codas.csv --sigma t.csv", "constraint,sigma\nMax,wide", "row 2: 'wide' is not a number"),
        ("codas.csv --sigma t.csv", "constraint;sigma\nMax;1,000", "row 2: '1,000' may have decimals or thousands"),
        ("codas.csv --sigma t.csv", "constraint,mu,sigma2\nMax,0,200", "row 1: `sigma2` is a variance"),
        ("codas.csv --sigma t.csv", "Max,0,200\nVoice,0,200", "could be the header"),
        ("codas.csv --sigma 1 --mu t.csv", "constraint,weight\nMax,inf", "row 2: the weight of Max is infinite"),
    ],
)
def test_refusals(line, table, message):
    Path("t.csv").write_text(table)
    ran = run(f"weigh {line}")
    assert ran.status == 2 and message in " ".join(ran.err.split())


def test_a_table_of_weights_must_have_every_constraint():
    Path("t.csv").write_text("constraint,weight\nMax,1\nVoice,2\n")
    with pytest.raises(tl.TriggerlabError, match="no row below is for NoCoda"):
        tl.show("codas.csv", tableaux=True, grammar="t.csv")
