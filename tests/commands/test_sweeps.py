"""--vary, in `learnability` and `simulate`."""

import numpy as np
import polars as pl
import pytest
from running import run

import triggerlab as tl
from triggerlab.simulation.journal import Journal


def test_each_cell_of_the_grid_is_that_scenario():
    grid = tl.learnability("v2", target=["L5", "L1"], vary={"memory": [0, 1], "noise": [0, 0.1]}, after=20).summary
    assert grid.columns[:4] == ["target", "memory", "noise", "after"]
    assert (grid.height, grid.schema["memory"], grid.schema["noise"]) == (8, pl.Int64, pl.Float64)
    for target, memory, noise, probability in grid["target", "memory", "noise", "probability"].rows():
        alone = tl.learnability("v2", target=target, learner=f"tla:memory={memory}", noise=noise, after=20)
        assert probability == pytest.approx(alone.summary["probability"][0], rel=1e-12)


def test_the_command_line_and_python_agree():
    typed = run("learnability v2 --target L5 --vary noise=0,5% --vary greedy=yes,no --pairs --format csv")
    called = tl.learnability(
        "v2", target="L5", vary={"noise": np.array([0, 0.05]), "greedy": [True, False]}, pairs=True
    )
    assert typed.out == called.text("csv")
    assert {(row["noise"], row["greedy"]) for row in typed.rows} == {
        (noise, greedy) for noise in ("0.0", "0.05") for greedy in ("yes", "no")
    }


def test_a_learner_without_the_setting_is_a_baseline():
    result = tl.learnability("v2", target="L5", learner=["tla", "enumerative"], vary="memory=0,1")
    assert result.summary["learner", "memory"].rows() == [("tla", 0), ("tla", 1), ("enumerative", None)]
    assert result.plot().axes[0].get_xlabel() == "memory"


def test_varied_noise_keeps_one_stopping_rule():
    result = tl.learnability("v2", target="L5", learner="genetic", vary={"noise": [0, 1e-9]}, after=800)
    clean, noisy = result.summary["probability"]
    assert clean == pytest.approx(noisy, abs=1e-6)


def test_runs_that_differ_only_in_the_value_share_their_draws():
    options = {"target": "L5", "learner": "tla:freeze=P3", "runs": 60, "sentences": 40, "seed": 1}
    result = tl.simulate("v2", vary={"until": [41, 42]}, **options)  # neither freeze ends, so the learners are alike
    one, other = result.runs.partition_by("until", include_key=False)
    assert one.equals(other)
    assert 0 < one["success"].mean() < 1
    assert result.summary["learner", "until"].rows() == [("tla:freeze=P3", 41), ("tla:freeze=P3", 42)]


def test_a_sweep_agrees_with_the_chain_and_is_drawn_against_its_value():
    scenario = {"target": "L5", "vary": {"noise": [0.3, 0.001, 0.05]}, "after": 30}
    result = tl.simulate("v2", runs=1_000, sentences=30, seed=2, **scenario)
    exact = tl.learnability("v2", **scenario).summary["probability"].to_numpy()
    assert abs(result.summary["success"].to_numpy() - exact).max() < 0.06
    axes = result.plot().axes[0]
    assert (axes.get_xlabel(), axes.get_xscale()) == ("noise", "log")
    assert list(axes.lines[0].get_xdata()) == [0.001, 0.05, 0.3]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--vary memroy=1,2", "Did you mean memory"),
        ("--vary memory", "needs values"),
        ("--vary memory=1,x", "whole number"),
        ("--vary memory=1 --vary memory=2", "names memory twice"),
        ("--vary memory=1,hypotheses=2", "once for each"),
        ("--vary memory=1,2 --learner tla:memory=3", "Leave it out of one"),
        ("--vary noise=0,0.1 --noise 0.2", "Leave one out"),
        ("--vary noise=0,2", "from 0 to 1"),
        ("--input L1@50 --sentences 20", "would never be heard"),
    ],
)
def test_mistakes_are_named(options, advice):
    ran = run(f"simulate v2 --target L5 --runs 2 {options}")
    assert (ran.status, ran.out) == (2, "")
    assert advice in ran.err


def test_a_stored_simulation_records_the_new_options(tmp_path, monkeypatch):
    options = {"target": ["L5", "L1"], "runs": 20, "sentences": 30, "seed": 1, "workers": 1}
    options |= {"vary": {"noise": [0.1, 0.2]}, "input": ["L5=L5:2", "L5=L6:1", "L8@9"], "development": True}
    output, add = tmp_path / "curves.csv", Journal.add

    def interrupted(journal, chunks):
        add(journal, list(chunks)[:1])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add", interrupted)
        with pytest.raises(KeyboardInterrupt):
            tl.simulate("v2", output=output, **options)
    for change, option in [
        ({"vary": {"noise": [0.1, 0.3]}}, "--vary"),
        ({"input": ["L5=L5:1", "L5=L6:1", "L8@9"]}, "--input"),
        ({"input": ["L5=L5:2", "L5=L6:1", "L8@10"]}, "--input"),
        ({"development": False}, "--development"),
    ]:
        with pytest.raises(tl.TriggerlabError, match=f"differs from this one in .*{option}"):
            tl.simulate("v2", output=output, resume=True, **options | change)
    assert "Resumed after" in tl.simulate("v2", output=output, resume=True, **options).notices[-1]
    assert output.read_text() == tl.simulate("v2", **options).text("csv")
