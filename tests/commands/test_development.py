"""`simulate --order` and `--development`."""

import numpy as np
import polars as pl
import pytest
from running import run
from scipy import stats
from scipy.stats import spearmanr

import triggerlab as tl
from triggerlab.core.weight_columns import SET

V2 = tl.load("v2")
SMALL = {"seed": 1, "workers": 1}


def test_shares_follow_the_exact_chain():
    result = tl.simulate("v2", target="L5", development=True, after=[0, 3, 10, 40], runs=2_000, sentences=40, **SMALL)
    assert result.table.columns[:8] == ["target", "learner", "sentences", "parameter", "value", "mean", "low", "high"]
    chain = tl.chain("v2", target="L5").markov
    for sentences, parameter, value, mean, low, high in result.development[:, 2:8].rows():
        holds = [V2.setting(name)[parameter] == value for name in V2.names]
        assert value == V2.setting("L5")[parameter]
        assert mean == pytest.approx(chain.after(np.full(8, 1 / 8), sentences) @ holds, abs=0.04)
        assert low <= mean <= high


def test_mean_weights_are_those_of_the_runs():
    options = {"target": "L5", "learner": "variational:rate=0.1", "runs": 12, "sentences": 40, **SMALL}
    curves, runs = tl.simulate("v2", development=True, **options).development, tl.simulate("v2", **options).runs
    assert curves.filter(sentences=0)["mean", "low", "high"].unique().rows() == [(0.5, 0.5, 0.5)]
    for parameter, value, mean, low, high in curves.filter(sentences=40)[:, 3:8].rows():
        second = runs[f"weight {parameter}=1"].to_numpy()
        weights = second if value == "1" else 1 - second
        interval = np.clip(stats.t.interval(0.95, 11, weights.mean(), stats.sem(weights)), 0, 1)
        assert [mean, low, high] == pytest.approx([weights.mean(), *interval], abs=1e-6)


def test_a_curve_does_not_depend_on_how_the_runs_are_shared_out(monkeypatch):
    options = {"target": "L8", "learner": "expectation", "runs": 9, "sentences": 12, "development": True, **SMALL}
    whole = tl.simulate("v2", **options).development
    monkeypatch.setattr("triggerlab.simulation.jobs._MOST_RUNS_A_FIRST_TASK", 1)
    assert tl.simulate("v2", **options).development.equals(whole)


@pytest.mark.parametrize(("sentences", "scale"), [(5_000, "log"), (12, "linear")])
def test_the_axis_is_logarithmic_where_learning_is_early(sentences, scale):
    result = tl.simulate("v2", target=["L1", "L8"], development=True, runs=200, sentences=sentences, **SMALL)
    assert [(axes.get_xscale(), len(axes.collections)) for axes in result.plot().axes] == [(scale, 3)] * 2


@pytest.mark.parametrize("learner", ["tla", "tla:memory=1", "enumerative", "genetic"])
def test_a_grammar_learner_sets_a_parameter_at_its_last_change(learner):
    options = {"target": "L5", "learner": learner, "runs": 1, "sentences": 48, "noise": 0.2, "workers": 1}
    for seed in range(3):
        order = tl.simulate("v2", order=True, seed=seed, **options).order
        curves = tl.simulate("v2", development=True, after=range(49), seed=seed, **options).development
        for parameter, right, wrong, since in order["parameter", "set_right", "set_wrong", "median_sentences"].rows():
            held = curves.filter(parameter=parameter)["mean"].to_numpy()
            assert (right, wrong) == (held[-1], 1 - held[-1])
            assert since == max(np.flatnonzero(np.diff(held)) + 1, default=0)


def test_the_order_is_for_each_target_and_tells_right_from_wrong():
    result = tl.simulate("v2", target=["L5", "L8"], order=True, start="L2", runs=30, sentences=200, **SMALL)
    trapped, learned = result.order.partition_by("target")
    assert dict(trapped["parameter", "set_wrong"].rows()) == {"P1": 1, "P2": 0, "P3": 1}  # L2 is a trap for L5
    assert learned["set_right"].to_list() == [1, 1, 1]
    assert learned["median_sentences"].is_sorted()
    assert "set wrong" in result.text()
    assert len(result.plot().axes) == 4  # the order for each, and then time against evidence


def test_the_order_has_each_value_s_share_of_evidence_and_the_quartiles_of_its_time():
    options = {"target": "english", "learner": "variational:rate=0.05", "runs": 21, **SMALL}
    heard = {"S V O": 50, "S Aux V": 25, "Adv S V": 20, "O V S": 4, "V V": 1}
    for given, shares in (None, [1 / 2, 2 / 3, 1 / 2]), (heard, [0.2, 0, 0.2]):
        result = tl.simulate("v2", order=True, input=given, **options)
        assert result.order.sort("parameter")["share"].to_list() == pytest.approx(shares)
    for parameter, *quartiles in result.order["parameter", "lower_quartile", "upper_quartile"].rows():
        times = sorted(result.runs[SET + parameter])
        assert quartiles == [times[5], times[15]]


def test_the_rank_correlation_is_spearman_s_with_what_is_not_set_right_last():
    result = tl.simulate("clause", target="swedish", learner="variational:rate=0.05", order=True, runs=9, **SMALL)
    rows = result.order.drop_nulls("share")  # Swedish suspends TFinal and NS
    times = [time if right > 0.5 else 1e9 for time, right in rows["median_sentences", "set_right"].rows()]
    expected = spearmanr(rows["share"], times).statistic
    assert result.correlations["parameters", "rank_correlation"].row(0) == (6, pytest.approx(expected))
    assert f"evidence and time is {expected:.2f}, over 6 parameters" in result.text()
    named = " ".join(text.get_text() for text in result.plot().axes[1].texts).replace(",", "").split()
    assert set(rows["parameter"]) <= set(named)


def test_the_order_uses_every_run(monkeypatch):
    monkeypatch.setattr("triggerlab.simulation.accumulator._MOST_SAMPLED_A_SCENARIO", 2)
    result = tl.simulate("v2", target="L8", learner="variational:rate=0.2", order=True, runs=9, sentences=300, **SMALL)
    medians = dict(result.order["parameter", "median_sentences"].rows())
    assert medians == {name: result.runs[f"set {name}"].median() for name in ("P1", "P2", "P3")}


def test_one_table_at_a_time():
    assert "different tables" in run("simulate v2 --order --development").err


@pytest.mark.parametrize("options", [{"noise": 0.1}, {"input": "L5@9"}, {"input": ["L5", "L1"]}])
def test_a_learner_that_hears_every_sentence_has_no_median(options):
    result = tl.simulate("v2", target="L5", runs=40, sentences=50, **options, **SMALL)
    assert result.summary.select(pl.col("successes") > 0, "median_sentences").row(0) == (True, None)
    assert "hears them all, so there is no median" in " ".join(result.text().split())


def test_a_sweep_of_the_order_is_drawn_against_the_varied_value():
    options = {"target": "L8", "learner": ["variational", "tla"], "runs": 9, "sentences": 500, **SMALL}
    result = tl.simulate("v2", order=True, vary={"rate": [0.001, 0.05, 0.1]}, **options)
    assert "variational:rate=0.001 sets parameters" in str(result)  # although that is the default
    swept, baseline = result.plot().axes
    assert (swept.get_xlabel(), len(baseline.lines)) == ("rate", 3)
    for line in swept.lines:
        medians = result.order.filter(learner="variational", parameter=line.get_label())["median_sentences"]
        np.testing.assert_array_equal(line.get_xydata().T, [[0.001, 0.05, 0.1], medians.to_numpy()])


def test_a_parameter_that_most_runs_leave_unset_is_marked_so():
    result = tl.simulate("v2", target="L8", learner="waiting", order=True, runs=200, sentences=1, **SMALL)
    marked = {line.get_label(): line.get_ydata().tolist() for line in result.plot().axes[0].lines}
    unset = result.order["share_set"].is_between(0, 0.5, closed="none").arg_true().to_list()
    assert marked["mostly left unset"] == unset != []


def test_many_parameters_have_a_panel_each():
    result = tl.simulate("stress", target="latin", development=True, runs=5, sentences=100, **SMALL)
    values = result.development["parameter", "value"].unique(maintain_order=True).rows()
    assert [axes.get_title("left") for axes in result.plot().axes] == [f"{name}={value}" for name, value in values]
