"""What readable output calls a grammar."""

from pathlib import Path

import pytest

import triggerlab as tl
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.views.labels import brief_headings, labels_in

VERBS = Path(__file__).parents[1] / "verbs.theory"


@pytest.fixture(scope="module")
def verbs():
    return tl.load(VERBS)


@pytest.fixture(scope="module")
def nameless(tmp_path_factory):
    path = tmp_path_factory.mktemp("nameless") / "nameless.theory"
    path.write_text(VERBS.read_text(encoding="utf-8").partition("grammar english")[0], encoding="utf-8")
    return tl.load(path)


def name_of(space, typed):
    return space.names[space.find(typed)]


def test_a_grammar_is_described_from_the_nearest_named_one(verbs):
    labels = labels_in(verbs)
    assert labels.short(name_of(verbs, "german")) == "german"
    assert labels.short(name_of(verbs, "WhMovement,RichAgreement")) == "english but with RichAgreement=yes"
    assert labels.short(name_of(verbs, "ObjectBeforeVerb")) == "japanese but with TenseFinal=no"
    glossed = labels.phrase(name_of(verbs, "ObjectBeforeVerb"), glossed=True)
    assert glossed == "japanese but without ‘T follows its complement’ (TenseFinal=no)"


def test_with_no_named_grammar_it_goes_by_the_values_that_are_not_first(nameless):
    labels = labels_in(nameless)
    assert labels.short(name_of(nameless, "VerbSecond,WhMovement")) == "VerbSecond=yes and WhMovement=yes"
    assert labels.phrase(nameless.names[0]) == "the grammar with all first values"


def test_no_two_grammars_have_one_label(verbs, nameless):
    for space in (verbs, nameless):
        assert len(set(labels_in(space).shorts(space.names))) == len(space) == 108


def test_labels_are_the_same_whether_or_not_the_theory_is_listed(verbs):
    unlisted = TheorySpace(name="verbs", theory=verbs.theory)
    assert labels_in(unlisted).shorts(unlisted.names_of(verbs.settings)) == labels_in(verbs).shorts(verbs.names)


def test_a_description_can_be_typed(verbs):
    unlisted = TheorySpace(name="verbs", theory=verbs.theory)
    for grammar, label in enumerate(labels_in(verbs).shorts(verbs.names)):
        assert verbs.find(label) == grammar
        assert list(unlisted.find(label)) == verbs.settings[grammar].tolist()


def test_short_names_and_other_text_stay(verbs):
    assert labels_in(tl.load("colag")).shorts(["611", "612"]) == ["english", "612"]
    assert labels_in(verbs).shorts(["input", "12345678", "a, b"]) == ["input", "12345678", "a, b"]


def test_each_grammar_of_a_group_is_described(verbs):
    group = f"{name_of(verbs, 'english')}, {name_of(verbs, 'ObjectBeforeVerb')}"
    assert labels_in(verbs).short(group) == "english; japanese but with TenseFinal=no"


def test_whole_tables_keep_the_names(verbs):
    result = tl.learnability(verbs, target="german", pairs=True)
    assert result.table["source"].to_list() == list(verbs.names)
    assert "TenseFinal=*" not in result.text() + result.text("latex") + result._repr_html_()


def test_a_long_heading_is_numbered_and_explained():
    headings, (key,) = brief_headings(["english", "english but with NS=yes"])
    assert (headings, key.text) == (["english", "[1]"], "[1] english but with NS=yes.")
