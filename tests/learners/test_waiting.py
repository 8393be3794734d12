"""The waiting learner, against its definition on lists of grammars and values from a separate implementation."""

import polars as pl
import pytest
from by_hand import random_spaces
from hypothesis import given, settings
from hypothesis import strategies as st

import triggerlab as tl
from triggerlab.learning.waiting.learner import Waiting

OPTIONS = {"learner": "waiting", "start": "WHM=1,ItoC=1,QInv=1"}


def by_definition(space, heard):
    values = {}
    for form in heard:
        fitting = [space.setting(name) for name in space.names if space.licenses(name, form)]
        fitting = [each for each in fitting if all(each[name] in (value, "*") for name, value in values.items())]
        for parameter in space.parameters:
            found = {each[parameter.name] for each in fitting} - {"*"}
            if len(found) == 1:
                values.setdefault(parameter.name, found.pop())
    return values


@settings(max_examples=25)
@given(random_spaces(), st.data())
def test_it_sets_what_the_definition_does_and_holds_the_nearest_grammar(space, data):
    heard = data.draw(st.lists(st.sampled_from(space.forms), min_size=1, max_size=4))
    last = tl.trace(space, target=space.names[0], learner="waiting", hear=heard, seed=1).events[-1]
    values = by_definition(space, heard)
    assert {each.name for each in space.parameters if last.details[f"set {each.name}"] >= 0} == set(values)

    def changes(name):
        setting = space.setting(name)
        if any(setting[each] not in (value, "*") for each, value in values.items()):
            return len(setting) + 1
        return sum(setting[p.name] not in (p.values[0], "*") for p in space.parameters if p.name not in values)

    assert changes(last.kept) == min(map(changes, space.names))


def test_a_parameter_that_a_later_one_suspends_is_no_disagreement():
    space = tl.define_space(
        "late",
        {"early": [0, 1], "late": [0, 1]},
        lambda setting: ["a"] if setting["late"] or setting["early"] else ["b"],
        suspended=lambda setting: ["early"] * setting["late"],
    )
    [event] = tl.trace(space, target=space.names[0], learner="waiting", hear="a", seed=1).events
    assert event.values == {"early=1": 1, "late=1": 0.5}


@pytest.mark.parametrize(
    ("target", "unset", "final", "sentences"),
    [
        ("english", "OPT NS NT WHM", "99", 13.4),
        ("french", "OPT NS NT WHM", "72", 8.4),
        ("german", "WHM QInv", "2253", 31.4),
        ("japanese", "VtoI AH", "3856", 8.7),
    ],
)
def test_colags_named_languages(target, unset, final, sentences):
    runs = tl.simulate("colag", target=target, runs=4_000, seed=1, **OPTIONS).runs
    never = [column.name.removeprefix("set ") for column in runs.select(pl.col("^set .*$")) if column.has_nulls()]
    assert (never, set(runs["final"])) == (unset.split(), {final})
    assert runs["sentences"].mean() == pytest.approx(sentences, rel=0.06)
    assert tl.learnability("colag", target=target, **OPTIONS).summary["learnable"][0]


def test_its_default_is_the_value_with_the_largest_share():
    def chance(start, learner="waiting"):
        return tl.learnability("v2", target="L5", learner=learner, start=start, after=0).summary["probability"].item()

    assert chance("P2=1") == chance("P2=1:0.6") == chance("P2=0:0.4") == 1
    assert chance("P2=0") == chance("P2=1:0") == 0
    with pytest.raises(tl.TriggerlabError, match="gives P2 no such value"):
        chance("P2=1:0.5")
    assert chance("P2=1:0", Waiting().as_in("0.2.0")) == 1
