"""The grid, the ranking conditions and the losers of `typology`, against trying every ranking."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_tableaux import TABLEAUX, from_marks, languages, overt, random_marks

import triggerlab as tl


def meets(ranking, conditions):
    place = {chr(65 + constraint): place for place, constraint in enumerate(ranking)}
    sides = [[re.findall("[A-Z]", side) for side in each.split(">>")] for each in conditions.split(";") if ">>" in each]
    return all(min(map(place.get, above)) < min(map(place.get, below)) for above, below in sides)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_conditions_and_losers_are_those_of_every_ranking(seed, is_fixed):
    marks = random_marks(seed)
    space = from_marks(marks, overt=overt, fixed=["A>>B"] * is_fixed)
    every, result = languages(marks), tl.typology(space, arguments=True)
    allowed = {ranking: forms for ranking, forms in every.items() if not is_fixed or meets(ranking, "A >> B")}
    for forms, conditions, parsed in result.table.select("forms", "arguments", "parsed").rows():
        giving = {ranking for ranking, language in allowed.items() if language == set(forms.split(", "))}
        meeting = {ranking for ranking in every if meets(ranking, conditions)}
        assert meeting and (meeting <= giving if parsed else meeting == giving)
    losers = tl.typology(space, losers=True).table["form"]
    assert set(losers) == set(space.forms).difference(*allowed.values())


def test_the_grid_has_ties_and_inputs_named_like_its_own_columns():
    marks = {"share": {"a": [1, 0], "b": [1, 0], "c": [0, 1], "d": [1, 1]}, "language": {"e": [0, 0]}}
    lines = [" ".join(line.split()) for line in tl.typology(from_marks(marks)).text().splitlines()]
    assert "language rankings share share language for example" in lines
    assert "2 1 50% a ~ b e B >> A" in lines
    assert "1 candidate never wins: share -> d." in lines


def test_a_candidate_that_only_weights_let_win():
    space = from_marks({"x": {"a": [3, 0], "b": [1, 1], "c": [0, 3]}})
    assert tl.typology(space).losers["form"].to_list() == ["x -> b"]
    assert tl.typology(space, model="hg").losers.is_empty()


def test_a_wide_grid_says_what_it_leaves_out():
    assert re.search(r"The grid has \d+ of 28 inputs", tl.typology("ot-metrics:syllables=2-4").text())


@pytest.mark.parametrize(
    ("space", "options", "message"),
    [
        ("v2", {"arguments": True}, "has parameters, not constraints"),
        (TABLEAUX / "gang.txt", {"arguments": True, "model": "hg"}, "Leave out --model hg"),
        (TABLEAUX / "gang.txt", {"forms": True, "losers": True}, "Give one of them"),
    ],
)
def test_refusals(space, options, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.typology(space, **options)
