"""The report on a theory that is not listed, against the report on the same theory listed."""

import re
from collections import Counter

import pytest

import triggerlab as tl
from triggerlab.analyses.verdicts import DOOMED, FATES, TRAP
from triggerlab.grammars.theory.loading import unlisted_space


@pytest.fixture(scope="module")
def theory():
    return unlisted_space(tl.load("v2").theory, "v2", "It is not listed.")


@pytest.fixture(scope="module")
def report(theory, quick):
    return tl.report(theory, target=["L5", "L1"], **quick)


@pytest.fixture(scope="module")
def forty(quick):
    return tl.report("forty", target="english", **quick)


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
    assert re.search(r"of 5 simulated learners succeed on L5 .*from a trap \(L2\)", page.inner_text("#noise-readout"))
    page.get_by_role("button", name="Local maximum family 1").click()
    assert "(P3=1). They agree with L5 on P2." in page.inner_text("#explanation")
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


def test_runs_and_sentences_are_used_even_at_the_comparison_s_defaults(theory, quick, monkeypatch):
    monkeypatch.setattr("triggerlab.commands.report.targets._MOST_SENTENCES", 1_000)
    monkeypatch.setattr("triggerlab.commands.report.sections._SAMPLED_LEVELS", (0, 0.01))
    options = {"learner": ["variational", "tla"], "target": "L1", "runs": 100, "sentences": 10_000}
    report = tl.report(theory, **quick | options)
    assert "runs=100, sentences=10000" in report.page.sections["overview"].command
    assert "after=10000" in report.page.sections["noise"].command
    assert "runs=100, sentences=10000, seed=1, output" in report.html()


def test_a_family_of_traps_and_a_cure_lead_with_the_key_s_words(visit, forty, window):
    page = visit(forty, **window)
    page.get_by_role("link", name="Traps").click()
    page.get_by_role("button", name="Superset family 1").click()
    assert page.inner_text("#explanation p").startswith(
        "Unlike english, its grammars are set without ‘A wh-item must be fronted’ (WHM=no). They agree with english on"
    )
    assert " and not " not in page.inner_text("#explanation")
    page.get_by_role("link", name="Repairs").click()
    words, option = (page.inner_text(f"#repairs {part}") for part in ("p:has(+ pre)", "pre"))
    glosses = {each.name: each.meaning.split(";")[0] for each in tl.load("forty").parameters}
    present, absent = words.split(", and without ")
    for name, value in re.findall(r"(\w+)=(\w+)", option):
        assert f"‘{glosses[name]}’" in (present if value == "yes" else absent)
    assert option.count("=") == words.count("‘") == 14


def test_the_key_explains_every_word_of_the_target_s_forms(visit, forty, window):
    page = visit(forty, **window)
    page.get_by_role("link", name="Key").click()
    glossed = {word for words in page.locator("#key dt:visible").all_inner_texts() for word in words.split(", ")}
    spoken = {word for form in tl.load("forty").language("english") for word in form.replace("[", " [").split()}
    assert {"FRAG", "Art", "Dem"} < spoken < glossed
    assert page.evaluate("document.documentElement.scrollWidth") == window["width"]


def test_the_bars_of_the_fates_are_clear_of_their_words(visit, forty, window):
    rows = visit(forty, **window).locator("table.fates tr")
    gaps = rows.evaluate_all("""rows => rows.map(row => {
        const words = new Range();
        words.selectNodeContents(row.cells[0]);
        return row.querySelector(".bar").getBoundingClientRect().left - words.getBoundingClientRect().right;
    })""")
    assert len(gaps) == 5
    assert min(gaps) > 0


def test_language_change_is_simulated_there_if_it_is_asked_for(visit, theory, report, quick):
    assert "change" not in report.page.sections
    asked = tl.report(theory, target="L5", population="L5", **quick)
    assert asked.page.sections["change"].blocks[0].startswith("In simulation, after 30 generations")
    page = visit(asked)
    page.get_by_role("link", name="Change", exact=True).click()
    assert "In simulation, after 30 generations" in page.inner_text("#change")
    assert page.locator("#change-chart svg").first.is_visible()
