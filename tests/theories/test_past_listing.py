"""`change` and `smoothness` in a theory that is not listed, against their exact results when it is."""

import numpy as np
import polars as pl
import pytest
from random_theories import random_theory

import triggerlab as tl
from triggerlab.analyses.theory import change as unlisted_change
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.support.errors import TooLargeError, TriggerlabError


def both(seed=None):
    listed = tl.load("v2") if seed is None else theory_space(random_theory(seed, weights=True), "random")
    return listed, unlisted_space(listed.theory, listed.name)


def shares_by_setting(result):
    """Generations x settings, whatever the grammars are called."""
    found = {}
    for generation, grammar, share in result.summary.select("generation", "grammar", "share").iter_rows():
        found[generation, tuple(result.space.setting(grammar).values())] = share
    return found


def largest_gap(first, second):
    first, second = shares_by_setting(first), shares_by_setting(second)
    return max(abs(first.get(key, 0) - second.get(key, 0)) for key in first | second)


@pytest.mark.parametrize(
    "options",
    [
        {"population": "english"},
        {"population": "english:0.7,german:0.3", "noise": 0.2},
        {"population": "all", "teachers": 1},
    ],
)
def test_a_simulated_population_follows_the_exact_one(options):
    listed, unlisted = both()
    exact = tl.change(listed, after=16, generations=3, **options)
    simulated = tl.change(unlisted, after=16, generations=3, runs=20_000, seed=1, **options)
    assert exact.seed is None
    assert 0 < largest_gap(exact, simulated) < 0.02
    assert simulated.verdict.startswith("In simulation")


def test_a_sample_of_the_speech_has_no_bias(monkeypatch):
    monkeypatch.setattr(unlisted_change, "SPEAKERS_HEARD", 3)
    monkeypatch.setattr(unlisted_change, "_MOST_FORMS_WHOLE", 0)
    monkeypatch.setattr(unlisted_change, "FORMS_SAMPLED", 5)
    listed, unlisted = both()
    options = {"population": "all", "after": 1, "generations": 1, "parameter": "P3"}
    exact = tl.change(listed, **options).summary["share"]
    sampled = [tl.change(unlisted, runs=300, seed=seed, **options).summary["share"] for seed in range(60)]
    assert np.mean(sampled, axis=0) == pytest.approx(exact.to_numpy(), abs=0.02)


def test_adults_with_weights_speak_as_they_do_in_a_listed_theory():
    listed, unlisted = both()
    options = {"population": "german", "learner": "variational:rate=0.05", "after": 30, "generations": 2}
    assert largest_gap(*(tl.change(space, runs=4000, seed=1, **options) for space in (listed, unlisted))) < 0.03
    with pytest.raises(TriggerlabError, match="needs the grammars listed"):
        tl.change(unlisted, teachers=1, runs=10, **options)


def test_grammars_with_the_founders_language_are_counted_together(tmp_path):
    path = tmp_path / "idle.theory"
    path.write_text("parameter A, Idle\nS -> x y ; reversed if A\ngrammar founder: A\n")
    unlisted = unlisted_space(tl.load(path).theory, "idle")
    result = tl.change(unlisted, population="founder", after=64, generations=2, runs=200, seed=1)
    assert result.summary.filter(generation=2).height == 2
    assert "the language of founder still leads, going from 100% of the population to 100%" in result.verdict


def test_too_many_generations_are_refused_before_any_is_raised():
    with pytest.raises(TooLargeError, match="at most 223 generations"):
        tl.change("forty", population="english", generations=1000)


@pytest.mark.parametrize("seed", [0, 9, 16])
def test_sampled_smoothness_agrees_with_the_exact(seed):
    listed, unlisted = both(seed)
    every = tl.smoothness(listed, target="all").summary.drop_nulls()
    exact = every.head(4)
    sampled = tl.smoothness(unlisted, target=exact["grammar"].to_list(), samples=600, seed=seed)
    table = sampled.summary
    assert table["neighbours"].to_list() == pytest.approx(exact["neighbours"].to_list())
    margin = table["non_neighbours_high"] - table["non_neighbours"]
    assert ((table["non_neighbours"] - exact["non_neighbours"]).abs() <= 2 * margin + 1e-9).all()
    near = sampled.whole_space.neighbours
    assert near.mean == pytest.approx(every.select(pl.mean("neighbours")).item(), abs=2 * near.margin)
    assert "600 random grammars" in sampled.text()


def test_a_theory_has_only_the_jaccard_distance():
    with pytest.raises(TriggerlabError, match="Use --measure jaccard"):
        tl.smoothness("forty", measure="mdt")


def many_switches():
    rules = "".join(f"parameter P{n}\nS -> a{n} b{n} ; reversed if P{n}\n" for n in range(21))
    return tl.theory(f"{rules}grammar plain\ngrammar other: P0")


def test_a_change_among_many_parameters_says_which_are_drawn():
    result = tl.change(many_switches(), population="plain", after=1, generations=1, seed=1)
    assert result.lines["all others"].tolist() == [0, 1]
    assert "under 0.1%" not in result.verdict  # one child in a thousand
    assert result.plot().axes[1].get_legend().get_title().get_text().startswith("16 of 21")


def test_the_smoothness_of_a_few_grammars_is_not_claimed_for_all():
    assert "all 2 grammars tried are smooth" in tl.smoothness(many_switches(), samples=100, seed=1).verdict
