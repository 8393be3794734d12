"""The ideal learner, against its definition worked in fractions and values from a separate implementation."""

from fractions import Fraction
from math import prod

import polars as pl
import pytest
from situations import awkward

import triggerlab as tl
from triggerlab.learning.bayes import Bayes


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


def first_weights(space, start, learner="bayes"):
    space = tl.load(space)
    uninformative = {"target": space.names[0], "input": {"no grammar's form": 1, space.forms[0]: 1e-12}, "sentences": 1}
    result = tl.simulate(space, learner=learner, start=start, runs=1, each=True, **uninformative)
    return result.runs.row(0, named=True)


@pytest.mark.parametrize(("null_subject", "obligatory_topic"), [(0.2, 0.3), (0.49, 0.5), (1, 0)])
def test_the_prior_has_the_shares_that_the_start_gives(null_subject, obligatory_topic):
    weights = first_weights("colag", f"NS=1:{null_subject},OPT=0:{obligatory_topic}")
    assert (weights["weight NS=1"], weights["weight OPT=1"]) == pytest.approx((null_subject, 1 - obligatory_topic))


def test_a_value_that_no_grammar_has_takes_no_share():
    space = tl.define_space("three", {"P": ["a", "b", "c"]}, lambda s: [s["P"]], legal=lambda s: s["P"] != "c")
    assert first_weights(space, "P=a:0.6")["weight P=a"] == pytest.approx(0.6)
    with pytest.raises(tl.TriggerlabError, match="cannot be scaled"):
        first_weights(space, "P=c:0.6")


def test_shares_that_cannot_hold_together_are_refused():
    """No grammar of CoLAG has both null subjects and obligatory topics, so their shares add up to at most 1."""
    start = "NS=1:0.7,OPT=0:0.7"
    with pytest.raises(tl.TriggerlabError, match=f"cannot be scaled to the shares in --start {start}"):
        first_weights("colag", start)
    assert first_weights("colag", start, Bayes().as_in("0.2.0"))["weight OPT=1"] == pytest.approx(0.3)


def test_a_prior_may_name_a_grammar_with_a_plus():
    assert first_weights("v2", "random", "bayes:prior=SVO+V2:4+VOS+V2:2")["weight P3=1"] == pytest.approx(8 / 12)
