"""The ideal learner, against its definition worked in fractions and values from a separate implementation."""

from fractions import Fraction
from math import prod

import polars as pl
import pytest
from situations import awkward

import triggerlab as tl
from triggerlab.learners.bayes import Bayes


@pytest.mark.parametrize("error", [Fraction(0), Fraction(1, 20)])
def test_the_posterior_is_the_definition(error):
    space, heard = awkward(), ["a", "b", "a"]
    chances = {}
    for number, name in enumerate(space.names):
        weights = dict(zip(space.language(name), map(int, space.weights[space.entries_of(number)])))
        said = {form: Fraction(weights.get(form, 0), sum(weights.values())) for form in heard}
        prior = 3 if number == 1 else 1
        chances[name] = prior * prod((1 - error) * said[form] + error / len(space.forms) for form in heard)
    learner = Bayes(error=float(error), prior=(f"{space.names[1]}:3",))
    last = tl.trace(space, target=space.names[0], success="grammar", learner=learner, hear=heard, seed=1).events[-1]
    assert last.details["posterior"] == pytest.approx(chances[space.names[0]] / sum(chances.values()))
    assert chances[last.kept] == max(chances.values())


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [(5, [0.406, 0.519, 0.400, 0.542]), (10, [0.757, 0.782, 0.695, 0.841]), (20, [0.961, 0.952, 0.923, 0.968])],
)
def test_the_size_principle_finds_colags_languages(sentences, expected):
    targets = ["english", "french", "german", "japanese"]
    learner = "bayes:error=0,choose=draw"
    runs = tl.simulate("colag", target=targets, learner=learner, runs=1_500, sentences=sentences, seed=1).runs
    means = runs.group_by("target", maintain_order=True).agg(pl.col("posterior", "success").mean())
    assert means["posterior"].to_list() == pytest.approx(expected, abs=0.03)
    assert means["success"].to_list() == pytest.approx(means["posterior"].to_list(), abs=0.04)


def test_a_favoured_value_has_its_share_of_the_prior_whatever_is_illegal():
    heard = {"IMP Verb": 1}
    [event] = tl.trace("colag", input=heard, learner="bayes:error=0.999999999999", start="NS=0:0.8", sentences=1).events
    assert event.values["NS=1"] == pytest.approx(0.2)
