"""The report on a theory that is not listed, against the report on the same theory listed."""

import re
from collections import Counter

import pytest

import triggerlab as tl
from triggerlab.spaces.theory.loading import unlisted
from triggerlab.views.layout import DOOMED, FATES, TRAP


@pytest.fixture(scope="module")
def theory():
    return unlisted(tl.load("v2").theory, "v2", "It is not listed.")


@pytest.fixture(scope="module")
def report(theory, quick):
    return tl.report(theory, target=["L5", "L1"], **quick)


def test_its_counts_and_starts_are_the_listed_ones(report, v2_report):
    listed = {each["name"]: each["diagram"]["states"] for each in v2_report.page.targets}
    for target in report.page.targets:
        fates = {state["name"]: state["fate"] for state in listed[target["name"]]}
        expected = Counter(fates.values())
        expected[DOOMED] += expected[TRAP]
        assert Counter({each["fate"]: int(each["count"]) for each in target["fateCounts"]}) == expected
        random, *chosen = target["samples"]
        assert [each["label"] for each in chosen] == [f"{s['start']} ({FATES[fates[s['start']]]})" for s in chosen]
        assert len(chosen) == (1 if target["learnable"] else 3)
        assert random["label"] == "a random start"


def test_its_sampled_curve_has_the_exact_one_within_its_band(report):
    curves = report.page.targets[0]["curves"]
    exact = tl.chain("v2", target="L5", after=curves["x"]).curve["probability"]
    [line] = curves["lines"]
    assert all(low - 0.03 < each < high + 0.03 for low, each, high in zip(line["low"], exact, line["high"]))


def test_the_page_shows_traps_as_conditions_and_says_what_is_sampled(visit, report):
    page = visit(report, width=390, height=700)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    links = page.locator("nav a").evaluate_all("all => all.map(link => link.hash.slice(1))")
    assert links == page.locator("main > [id]").evaluate_all("all => all.map(section => section.id)")
    badges = [page.text_content(f"#{name} h2 .badge") for name in ("overview", "noise", "triggers", "comparison")]
    assert badges == ["exact counts, sampled chances", "sampled", "exact", "sampled"]
    assert "of 5 simulated learners succeed on L5 from a trap (L2)" in page.inner_text("#noise-readout")
    page.get_by_role("button", name="Local maximum family 1").click()
    assert "P1=1 and P2=1 and P3=1" in page.inner_text("#explanation")
    page.select_option("#sample-choice", index=1)
    page.click("#sample-skip")
    assert page.locator("#sample-diagram .changed").count() == 1
    assert not re.search("NaN|undefined|Verbatim", page.inner_text("main"))


def test_a_learner_with_no_verdict_is_simulated(visit, theory, quick):
    options = quick | {"learner": ["tla:memory=1", "tla"], "target": "L5"}
    report = tl.report(theory, **options)
    assert report.verdict == tl.simulate(theory, **options | {"learner": "tla:memory=1"}).verdict
    page = visit(report)
    assert page.text_content("#overview h2 .badge") == "sampled"
    assert "no exact verdict for tla:memory=1" in page.inner_text("header")
    page.click("#sample-next")
    assert page.inner_text("#sample-step h3") == "Sentence 1"


def test_language_change_is_refused_there(theory):
    with pytest.raises(tl.TriggerlabError, match="Leave out --population"):
        tl.report(theory, population="L5")
