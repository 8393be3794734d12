"""One theory, listed and not, gives the same words and tables wherever both algorithms know the answer."""

import re
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

import triggerlab as tl
from triggerlab.grammars.theory.loading import unlisted_space
from triggerlab.views.document import Table

VERBS = Path(__file__).parents[1] / "verbs.theory"
COUNTS = ["learnable", "starts", "doomed", "at_risk", "successful", "traps"]
COUNTS += ["supersets", "unrefuted", "local_maxima", "archipelagos"]
MAIN_CLAUSES = {"S Aux O V": 1, "O Aux S V": 1}


@pytest.fixture(scope="module")
def spaces():
    listed = {"verbs": tl.load(VERBS), "v2": tl.load("v2")}
    return {name: (space, unlisted_space(space.theory, space.name)) for name, space in listed.items()}


def paragraphs(result):
    """Less the chances, which only the chain gives exactly."""
    text = "\n".join(block for block in result.blocks() if isinstance(block, str))
    return re.sub(r" From [^\n]*? of learners succeed.*?\.(?= |\n|$)|, which catch(es)? .*? of learners", "", text)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(("verbs", {"target": target}) for target in ("english", "italian", "german", "japanese")),
        ("verbs", {"target": ["italian", "german", "japanese"]}),
        ("verbs", {"target": "german", "input": MAIN_CLAUSES}),
        ("verbs", {"target": "german", "success": "grammar", "start": "VerbSecond=yes"}),
        ("verbs", {"target": "italian", "learner": ["tla", "tla:greedy=no"]}),
        ("verbs", {"target": "german", "learner": "tla:freeze=NullSubject,until=3"}),
        ("v2", {"target": "english"}),
        ("v2", {"target": "german"}),
    ],
)
def test_learnability_has_the_same_verdict_reasons_and_counts(spaces, name, options):
    listed, found = (tl.learnability(space, seed=1, **options) for space in spaces[name])
    assert unasided(paragraphs(found)) == unasided(paragraphs(listed))
    assert ("Why" in paragraphs(found)) == (not found.summary["learnable"].all())
    assert_frame_equal(found.summary[COUNTS], listed.summary[COUNTS])
    assert found.blocks()[-1] == listed.blocks()[-1]

    # The example of each family is one of the listed traps, and is explained alike.
    alike = ["kind", "differences", "failures", "fails_on", "why", "refuted_by"]
    for row in found.traps.filter(found.traps["kind"] != "archipelago")[alike].rows():
        assert unordered(row) in map(unordered, listed.traps[alike].rows())


def unasided(text):
    """`v2` is listed under the names L1 to L8, and gives its other names beside them."""
    return re.sub(r"english \(L5\)|english|L5", "english", re.sub(r"german \(L8\)|L8", "german", text))


def unordered(row):
    """Forms that are heard equally often are in the order of the space."""
    return [sorted(cell.split(", ")) if isinstance(cell, str) else cell for cell in row]


def test_an_exact_chance_is_worded_and_tabled_alike(spaces):
    listed, found = (tl.learnability(space, target="german", learner="tla:propose=any") for space in spaces["verbs"])
    assert "% of learners succeed" in found.verdict
    assert found.verdict == listed.verdict
    [whole], [part] = ([block for block in each.blocks() if isinstance(block, Table)] for each in (listed, found))
    assert_frame_equal(part.frame.drop("target"), whole.frame.drop("target", "expected_sentences"))


@pytest.mark.parametrize("target", ["german", ["english", "italian"]])
def test_triggers_have_the_same_words_and_tables(spaces, target):
    listed, found = (tl.triggers(space, target=target) for space in spaces["verbs"])
    names_and_structures = r" \([^()]*but with[^()]*\)| Of the \d+ forms that it shares.*"
    assert paragraphs(found) == re.sub(names_and_structures, "", paragraphs(listed))
    assert_frame_equal(found.summary.drop("target"), listed.summary.drop("target"))
    columns = found.forms.drop("target").columns
    assert_frame_equal(found.forms[columns], listed.forms[columns], check_row_order=False)


def test_default_values_are_found_worded_and_tabled_alike(spaces):
    listed, found = (tl.repair(space, target=["german", "english", "italian"]) for space in spaces["verbs"])
    assert found.verdict.partition("certain.")[:2] == listed.verdict.partition("certain.")[:2]
    assert found.blocks()[1:3] == listed.blocks()[1:3]
    alike = ["label", "learnable", "worst_case", "probability", "defaults", "fewest", "starts"]
    assert_frame_equal(found.cures[alike], listed.cures.filter(kind="default")[alike])


def test_the_report_gives_the_same_reasons_and_starts(spaces):
    options = {"target": "german", "learner": ["tla", "tla:greedy=no"], "runs": 2, "sentences": 10, "seed": 1}
    [listed], [found] = (tl.report(space, workers=1, **options).page.targets for space in spaces["verbs"])
    assert found["why"] == listed["why"]
    assert [each["label"] for each in found["samples"]] == ["a random start", *(s["label"] for s in listed["samples"])]


@pytest.mark.parametrize("command", [tl.learnability, tl.triggers, tl.repair])
@pytest.mark.parametrize("target", [None, "english", "german", ["english", "german"]])
def test_the_answer_fits_one_screen_without_whole_settings(spaces, command, target):
    for space in spaces["verbs"]:
        text = command(space, target=target).text().replace(str(VERBS), "verbs.theory")
        assert len(text.splitlines()) <= 30
        assert max(map(len, text.splitlines())) <= 100
        assert "=*" not in text
