"""The online learners of constraint weights, and Magri's update, against values from Praat 6.1.38."""

from dataclasses import replace

import numpy as np
import pytest
from sample_tableaux import from_marks

import triggerlab as tl

VARY = {
    "tak": {"tak": [1, 0, 0, 0], "ta": [0, 0, 1, 0]},
    "tAk": {"tAk": [1, 0, 0, 0], "tA": [0, 0, 1, 1]},
    "takt": {"takt": [1, 1, 0, 0], "tak": [1, 0, 1, 0], "ta": [0, 0, 2, 0]},
    "tAkt": {"tAkt": [1, 1, 0, 0], "tAk": [1, 0, 1, 1], "tA": [0, 0, 2, 2]},
}


def starting_from(space, values):
    return replace(space, tableaux=replace(space.tableaux, saved_values=np.array(values, float)))


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("hg:noise=0,", [48, 39, 31, 23, 9]),
        ("maxent:", [48, 39, 31, 23, 9]),
        ("gla:noise=0,", [49, 39, 31, 21, 9]),
        ("gla:noise=0,update=magri,", [49, 39, 30 + 2 / 3, 20 + 2 / 3, 10]),
    ],
)
def test_one_update_is_praats(spec, expected):
    space = from_marks({"w": {"heard": [2, 1, 0, 0, 1], "own": [0, 0, 1, 3, 0]}}, {("w", "heard"): 1})
    space = starting_from(space, [50, 40, 30, 20, 10])
    [event] = tl.trace(space, learner=f"{spec}plasticity=1", start="file", hear="w -> heard", seed=1).events
    assert list(event.values.values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spec", "shares"),
    [
        ("hg:noise=1,negative=yes,", [0.7602, 0.9257, 0.4754, 0.3175, 0.2071, 0.7983, 0.1419, 0.0598]),
        ("hg:noise=1,", [0.7595, 0.9349, 0.4735, 0.3164, 0.2101, 0.8095, 0.1408, 0.0496]),
        ("maxent:", [0.7307, 0.9243, 0.4232, 0.4218, 0.1550, 0.8052, 0.1801, 0.0147]),
    ],
)
def test_outputs_have_praats_shares(spec, shares):
    counts = {(word, said): 1 for word in VARY for said in VARY[word]}
    space = starting_from(from_marks(VARY, counts), [1, 2, 2, 1.5])
    learner = f"{spec}plasticity=0.0001"
    [fit] = tl.simulate(space, learner=learner, start="file", runs=1, sentences=1, seed=1).fits.values()
    predicted = dict(fit.frequencies.select("form", "predicted").rows())
    forms = ["tak -> tak", "tAk -> tAk", *(f"{word} -> {word[:n]}" for word in ("takt", "tAkt") for n in (4, 3, 2))]
    assert [predicted[form] for form in forms] == pytest.approx(shares, abs=0.007)


def test_weights_learn_a_gang_effect_that_no_ranking_gives():
    marks = {"one": {"x": [1, 0], "y": [0, 1]}, "two": {"x": [1, 0], "y": [0, 2]}}
    space = from_marks(marks, {("one", "y"): 1, ("two", "x"): 1})
    assert not tl.rank(space).consistent
    result = tl.simulate(space, learner=["hg", "maxent"], runs=20, sentences=4_000, seed=1)
    runs = result.runs
    assert runs["success"].all()
    assert ((runs["value B"] < runs["value A"]) & (runs["value A"] < 2 * runs["value B"])).all()
    untaught = tl.simulate(space, learner="hg", start="B,A", runs=5, sentences=1, seed=1)
    assert not untaught.runs["success"].any()


def test_maxent_finds_the_weights_of_greatest_likelihood():
    space = from_marks({"w": {"x": [0, 1], "y": [1, 0]}}, {("w", "x"): 8, ("w", "y"): 2})
    runs = tl.simulate(space, learner="maxent", runs=20, sentences=40_000, seed=1).runs
    assert (runs["value A"] - runs["value B"]).mean() == pytest.approx(np.log(4), abs=0.03)


@pytest.mark.parametrize(("update", "expected"), [("magri", [50, 40]), ("symmetric", [49, 39])])
def test_a_harmonically_bounded_form_is_treated_as_in_praat(update, expected):
    space = starting_from(from_marks({"w": {"heard": [1, 1], "own": [0, 0]}}, {("w", "heard"): 1}), [50, 40])
    learner = f"gla:noise=0,plasticity=1,update={update}"
    runs = tl.simulate(space, learner=learner, start="file", runs=1, sentences=1, seed=1).runs
    assert list(runs.select("value A", "value B").row(0)) == expected
