"""The page in a real browser, against the numbers that the API gives."""

import re

import polars as pl
import pytest
from sample_spaces import syllable_rankings

import triggerlab as tl
from triggerlab.spaces.kinds import as_listed
from triggerlab.views.document import percent

AWKWARD_NAMES = ["</script><b>A", "B & $1 \"q\" 'r'"]
AWKWARD_FORMS = ["ˈʃə.ŋa $x$ &amp; <b>y</b>", "<!--<script> {{ 7 }}  \\n"]


def share(text):
    return float(text.removesuffix("%")) / 100


def test_the_heat_map_shows_every_pair(visit, v2_report):
    shown = visit(v2_report).locator("table.heat tbody td").all_inner_texts()
    expected = tl.learnability("v2").pairs["probability"].to_list()
    assert [share(cell) for cell in shown] == pytest.approx(expected, abs=5e-4)
    assert shown.count("0%") == 6


def test_choosing_a_target_marks_its_traps_and_threatened_starts(visit, v2_report):
    page = visit(v2_report)
    page.locator("table.heat").get_by_role("button", name="L3").click()
    assert page.inner_text("#target-verdict") == tl.learnability("v2", target="L3").verdict
    assert page.input_value("#target-choice") == "L3 (OVS-V2): unlearnable"
    labels = page.locator("#diagram .state").evaluate_all("all => all.map(each => each.ariaLabel)")
    fates = dict(label.split(", ") for label in labels)
    assert fates == {
        **dict.fromkeys(["L1", "L2", "L4"], "safe"),
        **dict.fromkeys(["L5", "L7"], "at risk"),
        **dict.fromkeys(["L6", "L8"], "trap"),
        "L3": "success",
    }


def test_fates_and_curves_differ_without_colour(visit, v2_report):
    page = visit(v2_report)
    shapes = page.locator("#diagram .legend .shape").evaluate_all("all => all.map(each => each.getAttribute('d'))")
    assert len(shapes) == len(set(shapes)) == 5
    looks = page.locator("#curves .legend svg").evaluate_all(
        "all => all.map(key => key.firstChild.getAttribute('stroke-dasharray') + key.lastChild.getAttribute('d'))"
    )
    assert len(looks) == len(set(looks)) == 9


def test_every_arrow_gives_its_arithmetic_and_forms(visit, v2_report):
    page = visit(v2_report)
    moves = tl.chain("v2", target="L5", exact=True).transitions.filter(pl.col("source") != pl.col("destination"))
    assert page.locator("#diagram .arrow").count() == moves.height
    for source, destination, chance in moves.rows():
        page.get_by_role("button", name=f"{source} → {destination}, {chance}", exact=True).locator("text").click()
        explained = tl.chain("v2", target="L5", explain=f"{source}:{destination}")
        assert explained.verdict in page.inner_text("#explanation")
        assert page.locator("#explanation .form").all_inner_texts() == explained.table["form"].to_list()


def test_the_keyboard_alone_reaches_targets_states_and_arrows(visit, v2_report):
    page = visit(v2_report)

    def tab_to(label):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == label:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {label}")

    tab_to("L7 (SOV-V2)")
    assert "L7 (SOV-V2) is unlearnable" in page.inner_text("#target-verdict")
    tab_to("L3, at risk")
    assert "92.3% of learners succeed" in page.inner_text("#explanation")
    page.locator("#diagram .arrow").first.press("Space")
    assert page.inner_text("#explanation h3").startswith("L1 → ")


def test_the_slider_shows_each_target_at_that_noise(visit, v2_report):
    page = visit(v2_report)
    page.select_option("#target-choice", index=6)
    for _ in range(8):
        page.press("#noise-level", "ArrowRight")
    expected = tl.noise("v2", noise=0.08).summary["probability"]
    assert page.inner_text("#noise-shown") == "8%"
    assert page.inner_text("#noise-readout strong") == percent(expected[6])
    bars = [share(cell) for cell in page.locator("#noise-bars .number").all_inner_texts()]
    assert bars == pytest.approx([*expected, expected.mean()], abs=5e-4)


def test_the_sample_learner_is_the_trace_that_its_command_gives(visit, v2_report):
    page = visit(v2_report)
    start = page.input_value("#sample-choice").split()[0]
    assert page.inner_text("#sample-command") == (
        f"triggerlab trace v2 --target L5 --start {start} --sentences 100 --seed 1"
    )
    events = tl.trace("v2", target="L5", start=start, sentences=100, seed=1).events
    page.click("#sample-next")
    assert page.inner_text("#sample-step .heard") == events[0].heard
    page.click("#sample-back")
    page.click("#sample-skip")
    move = next(event for event in events if event.kept != event.held)
    assert page.inner_text("#sample-step h3") == f"Sentence {move.sentence}"
    assert page.text_content("#sample-diagram .state.chosen text") == move.kept
    assert page.locator("#sample-log tbody tr").count() == move.sentence


def test_each_section_gives_its_command_s_verdict_and_says_if_it_is_sampled(visit, v2_report, quick):
    page = visit(v2_report)
    results = {
        "smoothness": tl.smoothness("v2"),
        "triggers": tl.triggers("v2"),
        "repairs": tl.repair("v2"),
        "comparison": tl.simulate("v2", **quick),
        "change": tl.change("v2", population="english"),
    }
    for name, result in results.items():
        assert page.text_content(f"#{name} .finding") == result.verdict
        assert page.text_content(f"#{name} h2 .badge") == ("exact" if result.seed is None else "sampled")
    assert page.locator("main > :last-child #command").inner_text().startswith("triggerlab report v2 ")


def test_names_and_forms_show_as_typed(visit, quick):
    languages = dict(zip(AWKWARD_NAMES, AWKWARD_FORMS))
    space = tl.define_space(
        "<b>two</b>",
        {"<i>P": AWKWARD_NAMES},
        lambda setting: [languages[setting["<i>P"]]],
        names=lambda setting: setting["<i>P"],
    )
    page = visit(tl.report(space, **quick))
    assert page.title() == page.inner_text("h1") == "Learning <b>two</b>"
    assert page.locator("table.heat button").all_inner_texts() == AWKWARD_NAMES
    assert page.locator("#diagram .state text").all_text_contents() == AWKWARD_NAMES
    for position, form in enumerate(AWKWARD_FORMS):
        page.select_option("#target-choice", index=position)
        page.locator("#diagram .state .shape").nth(1 - position).click()
        page.click("#sample-next")
        assert page.inner_text("#explanation .form") == page.inner_text("#sample-step .form") == form
        assert form in page.locator("#triggers td").all_inner_texts()
    assert page.locator("b, i").count() == 0


def test_a_large_space_has_a_map_with_a_cursor_and_says_what_it_left_out(visit, quick):
    page = visit(tl.report("stress-qi", target=["1", "2"], **quick))
    assert "cover only 1 (latvian) and 2 (lakota)" in page.inner_text("header")
    pairs = tl.learnability("stress-qi", target="3").pairs
    column = int((pairs["probability"] < 1).arg_max())
    for key in ["ArrowDown"] * 2 + ["ArrowRight"] * column + ["Enter"]:
        page.press("#heat-map canvas", key)
    source, chance = pairs["source", "probability"].row(column)
    assert page.inner_text("#heat-readout").startswith(f"Source {source}, target 3: {percent(chance)}. Its detail was")
    box = page.locator("#heat-map canvas").bounding_box()
    page.click("#heat-map canvas", position={"x": 50, "y": box["height"] * 1.5 / 48})
    assert page.inner_text("#target .target-title") == "2 (lakota)"


def test_a_chain_too_large_to_draw_lists_its_traps(visit, quick):
    space = tl.define_space("islands", {f"P{k}": ["0", "1"] for k in range(7)}, lambda s: ["".join(s.values())])
    page = visit(tl.report(space, target=space.names[0], **quick))
    # Only the target's 7 neighbours can hear their way to it.
    assert page.locator("#diagram .legend li").all_inner_texts() == ["success (1)", "safe (7)", "trap (120)"]
    assert "The 12 largest of 120 traps" in page.inner_text("#explanation")
    chosen = page.locator(".traps button").nth(3)
    chosen.click()
    assert page.inner_text("#explanation h3").startswith(chosen.inner_text().split(":")[0])


@pytest.mark.parametrize("rows", ["A,0,0,a", "A,0,0,a\nB,1,1,b", "A,0,0,a\nB,0,1,a"], ids=["one", "apart", "same"])
def test_degenerate_spaces_draw_every_target(visit, quick, tmp_path, rows):
    path = tmp_path / "space.csv"
    path.write_text(f"grammar,P,Q,form\n{rows}\n")
    page = visit(tl.report(path, **quick))
    for position, name in enumerate(tl.load(path).names):
        page.select_option("#target-choice", index=position)
        assert page.inner_text("#target-verdict") == tl.learnability(path, target=name).verdict
    assert not re.search("NaN|undefined<|Infinity", page.inner_html("main"))


def test_long_names_are_numbered_in_the_diagram_and_listed_whole(visit, quick):
    space = syllable_rankings()
    page = visit(tl.report(space, **quick), width=390)
    assert page.locator("#diagram .names li").all_inner_texts() == list(as_listed(space).names)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_it_fits_a_phone_and_unfolds_on_paper(visit, v2_report):
    page = visit(v2_report, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert not page.is_visible("#noise details table")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.is_visible("#noise details table")
    assert page.is_visible("#sample-log table")
    assert not page.is_visible("nav")
