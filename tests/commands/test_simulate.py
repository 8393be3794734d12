import io
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from running import run
from toys import Dice

import triggerlab as tl

TWO = [Dice(), Dice(sides=10)]


def test_rates_and_medians_match_the_closed_form():
    row = tl.simulate("v2", learner=Dice(), target="L5", runs=200_000, sentences=61, after=20, seed=1).summary
    assert row.columns[:7] == [
        "target",
        "learner",
        "runs",
        "success",
        "success_low",
        "success_high",
        "median_sentences",
    ]
    assert row["success_low"][0] < 0.61 < row["success_high"][0]
    assert row["median_sentences"][0] == 31
    assert row["success_after_20"][0] == pytest.approx(0.2, abs=0.004)
    assert row["timed_out"][0] == 200_000 - row["successes"][0]


def test_the_summary_is_that_of_the_runs():
    result = tl.simulate("v2", learner=TWO, after=[3, 50], runs=1_501, seed=2)
    assert result.runs.columns[:6] == ["target", "learner", "run", "final", "success", "sentences"]
    assert result.runs["run"].to_list() == list(range(1, 1_502)) * 16
    assert (result.runs["success"] == (result.runs["final"] == result.runs["target"])).all()
    again = result.runs.group_by("target", "learner", maintain_order=True).agg(
        pl.col("success", "success_after_3", "success_after_50").mean(),
        median_sentences=pl.col("sentences").filter("success").median(),
    )
    assert_frame_equal(again, result.summary.select(again.columns))
    assert result.checkpoints.filter(after=3)["success"].equals(result.summary["success_after_3"])


def test_a_run_depends_on_seed_target_learner_and_number_alone():
    crowd = tl.simulate("v2", learner=TWO, runs=3_000, seed=5, workers=3).runs
    options = {"learner": Dice(), "target": "english", "runs": 700, "workers": 1}
    alone = tl.simulate("v2", seed=5, **options).runs
    assert alone.drop("label").equals(crowd.filter(target="L5", learner="dice").drop("label").head(700))
    assert not alone.equals(tl.simulate("v2", seed=6, **options).runs)


def test_a_drawn_seed_is_reported_and_replays():
    first = run("simulate v2 --runs 5 --sentences 30 --each --format csv")
    seed = next(word for word in first.err.replace(".", " ").split() if word.isdigit())
    assert run("simulate v2 --runs 5 --sentences 30 --each --format csv --seed", seed).rows == first.rows


@pytest.mark.parametrize("each", [False, True])
@pytest.mark.parametrize(
    "limit", ["commands.simulate.command._MOST_RUNS_HELD", "simulation.accumulator.MOST_BYTES_HELD"]
)
def test_runs_too_many_to_hold_are_still_the_same(monkeypatch, each, limit):
    options = {"learner": TWO, "runs": 2_500, "seed": 1, "each": each}
    held = tl.simulate("v2", **options).runs
    monkeypatch.setattr(f"triggerlab.{limit}", 10)
    assert tl.simulate("v2", **options).runs.equals(held)


def test_a_comparison_leaves_blank_what_is_past_a_learners_limit():
    class Patient(Dice):
        name, default_sentences = "patient", 500

    result = tl.simulate("v2", learner=[Dice(), Patient()], target="L1", seed=1)
    assert result.checkpoints["after"].to_list() == [10, 30, 80, 10, 30, 80, 100, 300, 500]
    assert result.summary["success_after_100"].to_list() == [None, 1]
    assert "Success after equal numbers of sentences" in result.text()
    assert "A blank is past" in result.text()


def test_after_raises_a_default_limit():
    assert tl.simulate("v2", learner=Dice(), target="L1", after=200, seed=1).summary["success"][0] == 1


def test_every_target_of_a_large_space_gets_fewer_runs_and_says_so():
    result = tl.simulate("stress", learner=Dice(), seed=1)
    assert set(result.summary["runs"]) == {80}
    assert "80 runs of up to 80 sentences for dice" in result.notices[0]
    assert "The hardest targets" in result.text()
    assert not tl.simulate("stress", learner=Dice(), runs=2, seed=1).notices


def test_the_worst_start_is_the_exact_one():
    row = run("simulate v2 --target L5 --start worst --runs 20 --sentences 50 --seed 1 --format csv").rows[0]
    assert (row["success"], row["median_sentences"]) == ("0.0", "")


def test_weight_learners_add_columns_and_the_order_of_setting():
    result = tl.simulate("v2", learner=[Dice(), "variational:rate=0.3"], target="L8", runs=3, sentences=300, seed=1)
    assert result.runs["weight P1=1"].is_null().to_list() == [True] * 3 + [False] * 3
    assert result.runs["roll"].is_null().to_list() == [False] * 3 + [True] * 3
    medians = dict(result.setting_order["parameter", "median_sentences"].rows())
    assert medians == {name: result.runs[f"set {name}"].median() for name in ("P1", "P2", "P3")}
    assert "sets parameters" in result.text()


def test_a_median_that_is_only_the_limit_is_marked():
    ran = run("simulate v2 --learner variational --target L8 --runs 4 --sentences 150 --seed 1")
    assert "timed out" in ran.prose
    assert "took a median" not in ran.prose


def test_varying_input_is_judged_by_frequencies(tmp_path):
    (path := tmp_path / "variation.txt").write_text("\t\t\tA\tB\nx\ta\t3\t\t1\n\tb\t1\t1\t\n")
    result = tl.simulate(path, learner="gla", runs=3, sentences=1_500, seed=1)
    assert result.summary["success"].to_list() == [None]
    assert result.runs["success"].null_count() == 3
    assert result.fits["gla"].frequencies["predicted"].to_list() == pytest.approx([0.75, 0.25], abs=0.12)
    assert "judged by frequencies" in result.verdict
    assert result.plot().axes[1].lines[-1].get_xdata().tolist() == [0.75, 0.25]


@pytest.mark.parametrize(("space", "learners"), [("v2", TWO), ("stress-qi", TWO[:1])])
def test_figures_draw_the_summary(space, learners):
    result = tl.simulate(space, learner=learners, seed=1)
    figure, rates = result.plot(), result.summary.filter(learner="dice")["success"]
    figure.savefig(io.BytesIO(), dpi=30)
    left = figure.axes[0]
    drawn = left.lines[0].get_ydata() if space == "v2" else left.patches[0].get_data().values
    assert sorted(drawn) == sorted(rates)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--runs 0", "--runs must be"),
        ("--sentences many", "--sentences must be"),
        ("--sentences 10 --after 20", "past --sentences"),
        ("--resume", "-o"),
        ("--learner variational --start worst", "favour some values"),
        ("--each --runs 1e9 -o runs.xlsx", "too many for xlsx"),
        ("-o runs.doc", "ending"),
        ("-o nowhere/runs.csv", "no folder"),
        ("--learner variational --start L1 -o runs.csv", "favour some values"),
    ],
)
def test_mistakes_are_named_and_leave_no_files(options, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run(f"simulate v2 {options}")
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err
    assert not list(tmp_path.iterdir())


def test_a_seed_is_any_kind_of_integer(tmp_path):
    saved = tl.simulate("v2", runs=np.int64(3), seed=np.int64(1), output=tmp_path / "rates.csv")
    assert saved.summary.equals(tl.simulate("v2", runs=3, seed=1).summary)
    with pytest.raises(tl.TriggerlabError, match="integer"):
        tl.simulate("v2", seed=1.5)


def test_the_shares_of_evidence_do_not_run_together():
    space = tl.theory("parameter A, B\nS -> a b ; reversed if A\nS -> c d ; reversed if B\nS -> e")
    result = tl.simulate(space, target="A=no,B=no", order=True, runs=20, seed=1)
    assert "Too few parameters" in str(result)
    figure = result.plot()
    figure.draw_without_rendering()
    boxes = [label.get_window_extent().padded(2) for label in figure.axes[-1].get_xticklabels()]
    assert len(boxes) > 2 and not any(left.overlaps(right) for left, right in pairwise(boxes))
