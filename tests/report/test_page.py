"""The page in a real browser, against the numbers that the API gives."""

import re
from itertools import pairwise, product

import numpy as np
import polars as pl
import pytest
from sample_spaces import syllable_rankings

import triggerlab as tl
from triggerlab.grammars.kinds import as_listed
from triggerlab.views.document import percent

PHONE = {"width": 390, "height": 700}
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

    tab_to("L7 (SOV-V2, bengali)")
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
        "change": tl.change("v2", population="L5"),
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


def test_a_large_space_has_a_map_with_a_cursor_and_says_what_it_left_out(visit, stress_report):
    page = visit(stress_report)
    assert "cover only latvian (1), 2 (lakota), 4," in page.inner_text("header")
    pairs = tl.learnability("stress-qi", target="3").pairs
    column = int((pairs["probability"] < 1).arg_max())
    for key in ["ArrowDown"] * 2 + ["ArrowRight"] * column + ["Enter"]:
        page.press(".map", key)
    source, chance = pairs["source", "probability"].row(column)
    assert page.inner_text("#heat-readout").startswith(f"Source {source}, target 3: {percent(chance)}. Its detail was")
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    assert (page.inner_text("#target .target-title"), page.evaluate("scrollY")) == ("4", scrolled)
    row = page.locator(".map .choosable .cells").nth(1)
    assert row.bounding_box()["height"] >= 24
    row.click()
    assert page.inner_text("#target .target-title") == "2 (lakota)"


def test_a_chain_too_large_to_draw_lists_its_traps(visit, quick):
    space = tl.define_space("islands", {f"P{k}": ["0", "1"] for k in range(7)}, lambda s: ["".join(s.values())])
    page = visit(tl.report(space, target=space.names[0], **quick))
    # Only the target's 7 neighbours can hear their way to it.
    assert page.locator("#diagram .legend li").all_inner_texts() == ["success (1)", "safe (7)", "trap (120)"]
    assert "The 12 largest of 120 traps" in page.inner_text("#diagram")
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
    assert page.is_visible("#sample-story table")
    assert page.inner_text("#sample-step h3") == "Before the first sentence"
    assert not page.is_visible("nav")


# The address


def test_controls_and_page_agree_after_back_and_from_a_link(visit, v2_report):
    page = visit(v2_report)
    page.select_option("#target-choice", index=2)
    page.fill("#noise-level", "11")
    page.select_option("#sample-choice", index=2)
    page.click("#sample-next")
    page.get_by_role("button", name="L5, at risk").click()
    page.get_by_role("link", name="Noise").click()
    address = page.evaluate("location.hash")
    assert address == "#target=L3&about=L5&noise=11&start=L8&step=1&at=noise"
    page.goto("about:blank")
    page.go_back()
    for shown in (page, linked := visit(v2_report, address=address)):
        assert shown.input_value("#target-choice").startswith(shown.inner_text("#target .target-title"))
        assert shown.inner_text("#noise-readout").startswith("At 11% noise, 66.6% of learners succeed on L3")
        assert shown.input_value("#noise-level") == "11"
        assert shown.inner_text("#explanation h3").startswith("L5")
        assert shown.inner_text("#sample-step h3") == "Sentence 1"
    assert is_in_view(linked.locator("#noise h2"))
    linked.evaluate("location.hash = 'target=L9&noise=x&step=-4&about=%'")
    linked.locator("#target .target-title", has_text="L5").wait_for()
    assert linked.inner_text("#noise-shown") == "0%"


def test_the_address_takes_any_name_of_a_grammar_and_says_what_the_page_lacks(visit, v2_report, stress_report, window):
    page = visit(v2_report, **window, address="#target=german&about=ENGLISH")
    assert page.inner_text("#target .target-title") == "L8 (SOV+V2, german)"
    assert page.inner_text("#explanation h3").startswith("L5")
    assert not page.is_visible("#address-notice")
    page = visit(stress_report, **window, address="#target=lakota")
    assert page.inner_text("#target .target-title") == "2 (lakota)"
    page = visit(stress_report, **window, address="#target=french&noise=99&at=noise")
    assert "asks for target=french and noise=99, which this page does not have" in page.inner_text("nav")
    assert is_in_view(page.locator("#noise h2"))
    page.get_by_role("link", name="Map").click()
    assert not page.is_visible("#address-notice")
    assert is_in_view(page.locator("#heat h2"))


# What is in view


def is_in_view(locator):
    """Whether all of it is in the window, below the navigation bar, with no other part of the page over it."""
    return locator.evaluate("""element => {
        const box = element.getBoundingClientRect();
        const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return box.top >= document.querySelector("nav").offsetHeight && box.bottom <= innerHeight + 1
            && box.left >= 0 && box.right <= innerWidth && (element.closest("svg") ?? element).contains(top);
    }""")


def click_at(locator, edge):
    """With the mouse, as near to that edge of the window as the bar and the panel leave it uncovered."""
    point = locator.evaluate(
        """(element, block) => {
            element.scrollIntoView({block, inline: "center"});
            for (let tries = 0; tries < 60; tries++) {
                const box = element.getBoundingClientRect();
                const point = [box.x + box.width / 2, box.y + box.height / 2];
                if ((element.closest("svg") ?? element).contains(document.elementFromPoint(...point))) return point;
                scrollBy(0, block === "start" ? -10 : 10);
            }
        }""",
        edge,
    )
    assert point, "It is always covered."
    locator.page.mouse.click(*point)


@pytest.mark.parametrize("size", [PHONE, {"width": 1280, "height": 600}], ids=["phone", "laptop"])
def test_an_answer_is_in_view_wherever_its_question_was(visit, stress_report, size):
    page = visit(stress_report, **size)
    states = page.locator("#diagram .state")
    heights = states.evaluate_all("all => all.map(each => each.getBoundingClientRect().y)")
    highest, lowest = (states.nth(heights.index(end(heights))) for end in (min, max))
    for state, edge in product((highest, lowest), ("start", "end")):
        click_at(state, edge)
        assert is_in_view(page.locator("#explanation h3"))
        assert size != PHONE or is_in_view(state.locator(".shape"))
    click_at(page.locator("#diagram .arrow .head").last, "end")
    assert page.locator("#diagram .arrow.chosen").count() == 1
    assert is_in_view(page.locator("#explanation p").first)
    click_at(page.locator("#sample-skip"), "end")
    assert is_in_view(page.locator("#sample-step"))
    assert is_in_view(page.locator("#sample-skip"))
    click_at(page.locator(".map button").first, "end")
    assert is_in_view(page.locator("#target-panel h3"))


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def click_where_it_is(locator):
    """Unlike `locator.click`, this does not first scroll to it."""
    box = locator.bounding_box()
    locator.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_the_page_stays_put_while_the_target_menu_is_used(visit, v2_report, window):
    page = visit(v2_report, **window)
    click_where_it_is(page.get_by_role("link", name="Noise"))
    heading = page.locator("#noise h2")
    place = heading.bounding_box()["y"]
    assert is_in_view(heading)
    click_where_it_is(page.locator("#target-choice"))
    for key in ("ArrowDown", "Enter", "ArrowDown", "Shift+Tab", "Tab"):
        page.keyboard.press(key)
        settle(page)
        assert heading.bounding_box()["y"] == pytest.approx(place, abs=2)
    assert "succeed on L7" in page.inner_text("#noise-readout")


@pytest.mark.parametrize("figure", ["#heat-map", "#diagram"])
@pytest.mark.parametrize("which", ["v2_report", "stress_report"])
def test_neither_the_panel_nor_the_bar_hides_the_focus(visit, request, which, figure, window):
    page = visit(request.getfixturevalue(which), **window | {"height": 560})
    page.locator(f"{figure} :is(button, .state)").first.press("Enter")
    stops = min(page.locator(f"{figure} :is(button, .state)").count() - 1, 12)
    for key in ["Tab"] * stops + ["Shift+Tab"] * stops:
        page.keyboard.press(key)
        settle(page)
        top, bottom, ceiling, floor = page.locator(f"{figure} :focus").evaluate("""focus => {
            const [box, panel] = [focus, focus.closest(".columns").querySelector(".panel")]
                .map(each => each.getBoundingClientRect());
            const floor = panel.left < box.right ? Math.min(panel.top, innerHeight) : innerHeight;
            return [box.top, box.bottom, document.querySelector("nav").offsetHeight, floor];
        }""")
        assert ceiling <= top < bottom <= floor


def test_the_arrow_keys_keep_the_map_s_cursor_clear_of_the_panel(visit, stress_report):
    page = visit(stress_report, **PHONE | {"height": 500})
    for key in ["Enter"] + ["ArrowDown"] * 47:
        page.press(".map", key)
    cursor, panel = (page.locator(each).bounding_box() for each in (".cursor", "#target-panel"))
    assert 0 < cursor["y"] + cursor["height"] <= panel["y"]


def test_the_map_s_readout_is_never_of_a_cell_that_was_left(visit, stress_report, window):
    page = visit(stress_report, **window)
    rows = page.locator(".map .choosable .cells")
    rows.nth(2).hover()
    assert "target 4:" in page.inner_text("#heat-readout")
    page.mouse.move(0, 0)
    assert page.inner_text("#heat-readout").startswith("Point at a cell")
    rows.nth(2).click()
    rows.nth(1).hover()
    page.mouse.move(0, 0)
    source = re.match(r"Source (\w+), target 4:", page.inner_text("#heat-readout"))[1]
    chance = tl.learnability("stress-qi", target="6").pairs.filter(source=source)["probability"].item()
    page.press("#target-choice", "ArrowDown")
    assert page.inner_text("#heat-readout") == f"Source {source}, target 6: {percent(chance)}"


def test_turned_headings_keep_japanese_the_right_way_up(visit, quick, window):
    names = ["日本語の文法", "italiano"]
    space = tl.define_space("two", {"P": names}, lambda setting: [setting["P"]], names=lambda setting: setting["P"])
    heading = visit(tl.report(space, **quick), **window).locator(".turned th").first
    # Vertical text keeps such letters upright, so they are upside down just if the first is the lowest.
    tops = heading.evaluate("""heading => {
        const [text, letter] = [heading.querySelector("span").firstChild, new Range()];
        return [...text.data].map((_, k) => {
            letter.setStart(text, k);
            letter.setEnd(text, k + 1);
            return letter.getBoundingClientRect().top;
        });
    }""")
    assert tops == sorted(set(tops))


def test_every_link_and_control_is_tall_enough_for_a_finger(visit, v2_report, window):
    controls = visit(v2_report, **window).locator(":is(a, button, select, summary):visible")
    heights = controls.evaluate_all("all => all.map(each => each.getBoundingClientRect().height)")
    assert min(heights) >= 24


def test_on_a_phone_everything_is_visible_or_says_that_it_scrolls(visit, ranking_report):
    page = visit(ranking_report, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for selector in ("#repairs td", "#diagram .state"):
        edges = page.locator(selector).evaluate_all("all => all.map(each => each.getBoundingClientRect().right)")
        assert 0 < max(edges) <= PHONE["width"]
    page.set_viewport_size({"width": 300, "height": 600})
    frame = page.locator("#diagram .overflows")
    assert "scroll" in frame.evaluate("frame => getComputedStyle(frame, '::before').content")
    target = page.locator("#diagram .state").first
    target.evaluate("state => scrollBy(0, state.getBoundingClientRect().y - 300)")
    assert is_in_view(target.locator(".shape"))


@pytest.mark.parametrize("size", [PHONE, {}], ids=["phone", "desktop"])
def test_rankings_are_whole_and_break_only_between_constraints(visit, ranking_report, size):
    page = visit(ranking_report, **size)
    page.locator("#diagram .state .shape").nth(6).click()
    name = page.locator("#diagram .names li").nth(6).inner_text()
    assert page.inner_text("#explanation h3").startswith(f"{name} (state 7)")
    assert page.locator(".map button").all_inner_texts() == [each["name"] for each in ranking_report.page.targets]
    assert "…" not in page.inner_text("#heat") + page.inner_text("#target")
    broken = page.locator("main").evaluate("""main => {
        const [walker, range, found] = [document.createTreeWalker(main, NodeFilter.SHOW_TEXT), new Range(), []];
        while (walker.nextNode())
            for (const word of walker.currentNode.data.matchAll(/Onset|NoCoda|Max|Dep/g)) {
                range.setStart(walker.currentNode, word.index);
                range.setEnd(walker.currentNode, word.index + word[0].length);
                if (new Set([...range.getClientRects()].map(box => box.y)).size > 1) found.push(word.input);
            }
        return found;
    }""")
    assert broken == []
    if not size:
        widths = page.locator("#target-choice").evaluate("""menu => {
            const free = menu.cloneNode(true);
            free.style.cssText = "position: fixed; max-width: none";
            menu.after(free);
            return [menu.offsetWidth, free.offsetWidth];
        }""")
        assert widths[0] == widths[1]


def test_each_of_a_few_grammars_has_its_whole_name_in_the_smoothness_chart(visit, ranking_report):
    page = visit(ranking_report, **PHONE)
    names = page.locator("#smoothness-chart th")
    expected = tl.smoothness(ranking_report.coverage.loaded).summary["grammar"].to_list()
    assert [name.removesuffix(" not smooth") for name in names.all_inner_texts()] == expected
    boxes = [name.bounding_box() for name in names.all()]
    assert all(above["y"] + above["height"] <= below["y"] + 1 for above, below in pairwise(boxes))


# Teaching


def test_every_unlearnable_target_offers_a_doomed_start(v2_report):
    doomed = tl.learnability("v2").pairs.filter(probability=0)
    for target in v2_report.page.targets:
        offered = {each["start"] for each in target["samples"] if "doomed" in each["label"]}
        assert offered <= set(doomed.filter(target=target["name"])["source"])
        assert len(offered) == (not target["learnable"])


def test_the_page_says_what_its_names_mean(visit, v2_report, stress_report):
    page = visit(v2_report)
    key = " ".join(page.inner_text("#key").split())
    assert all(parameter.meaning in key for parameter in tl.load("v2").parameters)
    assert "L5 SVO-V2, english P1=0, P2=1, P3=0" in key
    assert "The learner is tla. The Triggering Learning Algorithm." in key
    assert {"farthest start", "archipelago", "local maximum"} <= set(page.locator("#terms dt").all_inner_texts())
    assert "greedy=no (no: keep the change even if it fails too)" in page.inner_text("#comparison dl")
    assert "20100" in stress_report.page.key.introduction


def test_the_linguistic_terms_of_the_key_are_explained(visit, v2_report, stress_report, window):
    for report, expected in [(v2_report, {"specifier", "complement"}), (stress_report, {"foot"})]:
        page = visit(report, **window)
        page.get_by_role("link", name="What the other terms mean").click()
        assert is_in_view(page.locator("#terms h2"))
        assert {"grammar", *expected} <= set(page.locator("#terms dt").all_inner_texts())


def test_a_user_s_glosses_are_in_the_key_as_typed(visit, quick, tmp_path):
    path = tmp_path / "mine.theory"
    path.write_text("parameter P\nS -> a b ; reversed if P\nword a # <b>One</b> & only\nword a # twice\nword b # Two")
    page = visit(tl.report(path, **quick))
    assert page.locator("#key dl div").all_inner_texts() == ["a <b>One</b> & only; twice", "b Two"]


def test_the_doomed_of_the_figure_add_up_to_the_verdict_s(visit, v2_report, quick, window):
    page = visit(v2_report, **window)
    assert "2 are doomed" in page.inner_text("#target-verdict")
    assert "the verdict counts 2 doomed: 1 trapped already, and 1 not yet" in page.inner_text("#diagram")

    def language(setting):  # a learner with A=1 hears ‘a’ and may set B=1, but can then do no more
        return ["a", "b"] if "1" not in setting.values() else ["a"] if setting["A"] + setting["B"] == "11" else ["c"]

    space = tl.define_space("bars", dict.fromkeys("ABCDEFG", ("0", "1")), language)
    page = visit(tl.report(space, target=space.names[0], **quick), **window)
    counts = dict(re.findall(r"(\w+) \((\d+)\)", page.inner_text("#diagram .legend")))
    total = int(counts["doomed"]) + int(counts["trap"])
    assert f"{total} are doomed" in page.inner_text("#target-verdict")
    assert f"{total} doomed: {counts['trap']} trapped already, and {counts['doomed']} not" in page.inner_text(
        "#diagram"
    )


def test_a_safe_learner_that_has_not_yet_learned_is_said_to_be_certain_to(visit, quick, window, monkeypatch):
    monkeypatch.setattr("triggerlab.commands.report.samples._SENTENCES_IF_DRAWN", 1)
    options = quick | {"seed": 3}  # its one sentence leaves the learner where it is
    page = visit(tl.report("v2", target="L7", **options), **window, address="#start=L8&at=sample")
    assert page.input_value("#sample-choice") == "L8 (safe)"
    page.click("#sample-next")
    assert re.search("has not learned L7.* it is certain to learn it in the end", page.inner_text("#sample-step"))


def test_a_safe_start_tells_what_lies_ahead_where_the_trace_cannot(quick, monkeypatch):
    monkeypatch.setattr("triggerlab.commands.report.samples._SENTENCES_IF_DRAWN", 1)
    monkeypatch.setattr("triggerlab.commands.report.samples._SENTENCES_IF_LISTED", 1)
    [target] = tl.report("v2", target="L7", **quick | {"learner": ["tla:freeze=P1,until=2", "tla"]}).page.targets
    [safe] = [each for each in target["samples"] if "safe" in each["label"]]
    assert safe["ending"].count("certain to learn it") == 1


def test_every_dotted_line_is_in_a_legend(visit, v2_report, window):
    page = visit(v2_report, **window)
    for figure, line, label in [("#diagram", ".edge", "neighbours"), ("#noise-curves", ".marker", "chosen level")]:
        assert label in page.inner_text(f"{figure} .legend li:has({line})")


def test_what_the_target_menu_does_not_change_says_so(visit, v2_report, window):
    page = visit(v2_report, **window)
    before = [page.inner_text(section) for section in ("#change", "#comparison")]
    page.press("#target-choice", "ArrowDown")
    assert [page.inner_text(section) for section in ("#change", "#comparison")] == before
    assert all("The Target menu does not change" in text for text in before)


def test_repairs_show_each_gain_and_every_target_s_rows(visit, stress_report):
    page = visit(stress_report)
    cures = tl.repair("stress-qi", target=stress_report.coverage.targets).cures
    shown = page.locator("#repairs tbody tr:visible")
    page.select_option("#target-choice", index=6)
    assert shown.count() == cures.filter(pl.col("target").is_in(["(all)", "11"])).height < cures.height
    page.check("#every-cure")
    assert all(cure.startswith(("start", "add")) for cure in shown.locator("td:nth-child(2)").all_inner_texts())
    means = [cell.split(" → ") for cell in shown.locator("td:nth-child(5)").all_inner_texts()]
    assert np.array(means, float) == pytest.approx(cures["probability_before", "probability"].to_numpy(), abs=1e-4)


def test_small_things(visit, v2_report):
    page = visit(v2_report)
    assert page.inner_text("#heat .source") == "triggerlab learnability v2 --pairs"
    assert "at 11% noise" in page.inner_text("#noise-readout")
    assert "11% noise" in page.locator("#repairs tr.chosen").last.inner_text()

    page.get_by_role("button", name="L1 → L2").press("Enter")
    page.get_by_role("button", name="About L2").press("Enter")
    assert page.locator("#explanation :focus").inner_text().startswith("L2")

    page.select_option("#sample-choice", index=2)
    while page.get_attribute("#sample-skip", "aria-disabled") == "false":
        page.click("#sample-skip")
    assert page.inner_text("#sample-step code") == "learnability --traps"
    assert "`" not in page.inner_text("main")

    page.locator("#noise-bars").get_by_role("button", name="L3").press("Enter")
    assert page.locator("#noise-bars :focus").inner_text() == page.inner_text("#target .target-title")


def test_only_what_can_be_chosen_looks_as_if_it_can(visit, quick):
    page = visit(tl.report("v2", target="L5", **quick))
    cursors = page.locator("table.heat tbody td:last-child").evaluate_all(
        "all => all.map(each => getComputedStyle(each).cursor)"
    )
    assert [cursor == "pointer" for cursor in cursors] == [name == "L5" for name in tl.load("v2").names]
