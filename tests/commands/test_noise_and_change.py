from fractions import Fraction
from pathlib import Path
from unittest import mock

import by_hand
import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from running import run

import triggerlab as tl
from triggerlab.core.learner import NoChainError
from triggerlab.grammars.listed import scenario as listed_scenario

REFERENCE = Path(__file__).parents[1] / "reference"


@pytest.fixture
def unsolvable(monkeypatch):
    """Makes a command take the path of a learner with no chain."""
    checks = {"noise": "is_solvable", "change": "has_exact_outcomes"}
    return lambda command: monkeypatch.setattr(
        f"triggerlab.commands.{command}.command.{checks[command]}", lambda *_: False
    )


def test_the_thesis_peaks():
    best = tl.noise("v2").best.filter("noise_helps")
    assert best["target"].to_list() == ["L3", "L5", "L7", "(mean)"]
    assert best["best_noise"].to_list() == [0.11, 0.11, 0.12, 0.08]
    assert best["probability"].round(4).to_list()[:3] == [0.6658, 0.5468, 0.6438]


def test_foreign_noise_is_never_a_form_of_the_target():
    v2, share = tl.load("v2"), Fraction(1, 5)
    target = by_hand.speech(v2, "L5")
    foreign = {
        form: chance for form, chance in by_hand.noisy_speech(v2, "L5", Fraction(1)).items() if form not in target
    }
    heard = {form: (1 - share) * chance for form, chance in target.items()}
    heard |= {form: share * chance / sum(foreign.values()) for form, chance in foreign.items()}
    expected = np.linalg.matrix_power(np.array(by_hand.tla_matrix(v2, heard), float), 300)[3, 4]
    [row] = run("noise v2 --target L5 --noise 20% --noise-model foreign --format csv").rows
    assert float(row["probability"]) == pytest.approx(expected, rel=1e-11)


def test_simulated_noise_brackets_the_exact_curve_and_says_that_it_is_sampled(unsolvable):
    options = {"target": ["L3", "L5"], "noise": [0, 0.05, 0.3], "after": [30, 300]}
    exact = tl.noise("v2", **options).summary
    unsolvable("noise")
    sampled = tl.noise("v2", runs=20_000, seed=3, **options)
    np.testing.assert_allclose(sampled.summary["probability"], exact["probability"], atol=0.015)
    assert (sampled.summary["runs"] == 20_000).all()
    assert "simulated" in sampled.text()


def test_change_equals_the_independently_computed_table():
    for start, *shares in pl.read_csv(REFERENCE / "computed-v2-change.csv").iter_rows():
        last = tl.change("v2", population=start, after=64).summary.filter(generation=30)
        np.testing.assert_allclose(last["share"], shares, atol=5.1e-7)


@pytest.mark.parametrize(
    "population",
    [{"L5": 3, "L6": 1}, "L5:0.75,L6:0.25", "english=75%, L6=25%", ["P1=0,P2=1,P3=0:3", "L6"], "L5,L5,L5,L6"],
)
def test_a_mixture_may_be_written_in_several_ways(population):
    first = tl.change("v2", population=population, generations=0).history[0]
    assert first.tolist() == [0, 0, 0, 0, 0.75, 0.25, 0, 0]


@pytest.mark.parametrize("learner", ["tla", "genetic", "tla:hypotheses=2"])
def test_a_simulated_generation_agrees_with_the_exact_one(learner, unsolvable):
    options = {"population": {"L5": 1, "L8": 1}, "generations": 1, "learner": learner, "after": 40}
    exact = tl.change("v2", **options).history
    unsolvable("change")
    sampled = tl.change("v2", runs=20_000, seed=1, **options)
    np.testing.assert_allclose(sampled.history, exact, atol=0.015)
    assert sampled.verdict.startswith("In simulation")


def test_weight_learners_are_simulated_and_replay():
    options = {"population": "L8", "learner": "expectation", "generations": 2, "runs": 200}
    first = tl.change("v2", **options)
    assert first.summary.equals(tl.change("v2", seed=first.seed, **options).summary)
    with pytest.raises(NoChainError, match="simulate"):
        tl.learnability("v2", learner="expectation")


def test_noise_may_be_a_fraction():
    typed, given = (tl.chain("v2", target="L5", noise=level, exact=True) for level in ("1/3", Fraction(1, 3)))
    v2 = tl.load("v2")
    expected = by_hand.tla_matrix(v2, by_hand.noisy_speech(v2, "L5", Fraction(1, 3)))[0][1]
    assert typed.transitions.equals(given.transitions)
    assert Fraction(given.transitions.filter(source="L1", destination="L2")["probability"].item()) == expected


def test_a_task_a_target_gives_the_same_curves(monkeypatch):
    options = {"target": ["L3", "L5"], "noise": [0, 0.05, 0.3], "after": [30, 300]}
    together = tl.noise("v2", **options).summary
    monkeypatch.setattr("triggerlab.analyses.noise.FEW_TARGETS", 0)
    np.testing.assert_allclose(tl.noise("v2", **options).summary["probability"], together["probability"], rtol=1e-12)


def test_noise_starts_at_random_among_unlisted_rankings_that_fit_an_input(tmp_path):
    names = "\t".join("ABCDEFGHI")
    (tmp_path / "nine.txt").write_text(f"\t\t\t{names}\nin\tfaithful\t1\t1\n\tchanged\t0\t\t1\n")
    assert tl.noise(tmp_path / "nine.txt", noise=0.1, runs=5, after=20, seed=1).scenario["start"] == "random"


def test_a_noisy_generation_depends_on_the_one_before_and_not_on_the_founder():
    history = tl.change("v2", population="L5", noise=0.2, generations=5).history
    v2 = tl.load("v2")
    first = np.array(by_hand.tla_matrix(v2, by_hand.noisy_speech(v2, "L5", Fraction(1, 5))), float)
    np.testing.assert_allclose(history[1], np.linalg.matrix_power(first, 128).mean(axis=0))
    assert history[4].argmax() != history[0].argmax()
    restarted = tl.change("v2", population=dict(zip(v2.names, history[4])), noise=0.2, generations=1)
    np.testing.assert_allclose(restarted.history[1], history[5])


def test_options_may_be_generators():
    assert tl.noise("v2", target=iter(["L5"]), noise=0).summary["target"].to_list() == ["L5"]
    assert tl.change("v2", population="L5", learner=iter(["genetic"]), generations=0).scenario["learner"] == ["genetic"]


def test_a_scattered_population_is_not_said_to_have_a_leader():
    assert "no language dominates" in tl.change("stress", population="latin", after=1, generations=1).verdict


@pytest.mark.parametrize("learner", ["genetic", "tla:hypotheses=2", "variational:rate=0.3,threshold=0.2"])
def test_a_curve_has_no_cliff_at_zero_noise(learner):
    result = tl.noise("v2", target="L5", learner=learner, noise=[0, 1e-9], runs=400, after=100, seed=1)
    clean, noisy = result.summary["probability"]
    assert clean == pytest.approx(noisy, abs=0.08 if result.sampled else 1e-6)
    assert "hears every sentence at every level" in " ".join(result.text().split())


@given(by_hand.random_spaces(), st.sampled_from([0.01, 0.4, 0.7, 1]))
@settings(max_examples=15)
def test_noise_that_targets_share_is_each_ones_own(space, level):
    assume(len(space) > 1)
    options = {"noise": level, "after": 7, "start": "random"}
    own = tl.learnability(space, **options).summary["probability"]
    with mock.patch.object(listed_scenario, "_FEWEST_PAIRS_TO_SHARE_NOISE", 0):
        shared = tl.noise(space, **options).summary["probability"]
    np.testing.assert_allclose(shared, own, atol=1e-12)


def test_a_verdict_on_noise_is_about_the_levels_tried():
    assert "more noise than 1% helps" in tl.noise("v2", noise=[0.01, 0.1]).verdict
    assert "does not help tla to learn L1, at the levels tried" in tl.noise("v2", target="L1", noise=[0, 0.1]).verdict


@pytest.fixture
def with_equivalents():
    """Q makes no difference where P is 0."""
    languages = {"00": ["a"], "01": ["a"], "10": ["b"], "11": ["c"]}
    return tl.define_space("twins", {"P": (0, 1), "Q": (0, 1)}, lambda s: languages["{P}{Q}".format(**s)])


def test_the_headline_the_table_and_the_chart_all_count_languages(with_equivalents):
    result = tl.change(with_equivalents, population={"00": 3, "01": 3, "10": 4}, after=0, generations=1)
    assert "the language of 00 still leads, going from 60% of the population to 50%" in result.verdict
    assert result.blocks()[1].cells == [["0", "0.6000", "0.4000", "0"], ["1", "0.5000", "0.2500", "0.2500"]]
    drawn = {line.get_label(): line.get_ydata().tolist() for line in result.plot().axes[0].lines}
    assert drawn == {"00 +1": [0.6, 0.5], "10": [0.4, 0.25], "11": [0, 0.25]}


def test_a_tie_is_called_one(unsolvable):
    options = {"population": "L5", "start": "P1=1", "after": 0, "generations": 1}
    verdict = tl.change("v2", **options).verdict
    assert "tie for the lead, with 25% each" in verdict
    assert "leads" not in verdict
    unsolvable("change")
    assert "tie for the lead, within sampling error" in tl.change("v2", **options, seed=2).verdict


def test_each_varied_value_has_the_history_that_it_has_alone():
    options = {"population": "L5", "generations": 3}
    result = tl.change("v2", vary={"neutral": [0, 0.5], "noise": [0, 0.1]}, **options)
    assert result.summary.columns == ["neutral", "noise", "generation", "grammar", "share"]
    alone = tl.change("v2", learner="tla:neutral=0.5", noise=0.1, **options).summary
    assert result.summary.filter(neutral=0.5, noise=0.1).drop("neutral", "noise").equals(alone)
    assert len(result.plot().axes[0].lines) == len(result.verdict.splitlines()) == 4
