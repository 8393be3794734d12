"""Making a report: its command, its refusals and what it leaves out."""

import html
import re
import shlex

import pytest
from running import run

import triggerlab as tl
from triggerlab.commands.report import coverage
from triggerlab.commands.report import sections as report_sections
from triggerlab.commands.report.coverage import command_line
from triggerlab.views.document import tables_in

QUICK = "--learner tla --learner tla:greedy=no --runs 5 --sentences 30"
TABLEAUX = "\t\t\tNoCoda\tMax\tDep\n\t\t\tNoCoda\tMax\tDep\ntat\ttat\t1\t1\t\t\n\tta\t\t\t1\t\n\ttata\t\t\t\t1\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def closing_command(text):
    return html.unescape(re.search('<code id="command">(.*?)</code>', text, re.DOTALL)[1])


def test_the_closing_command_makes_the_same_page_again(tmp_path):
    (tmp_path / "it's $a space.csv").write_text("grammar,P,form\n-A $x,0,a\n-A $x,0,c\nB's,1,b\nB's,1,c\n")
    page = tmp_path / "my page.html"
    ran = run(f"report {QUICK}", "it's $a space.csv", "--target", "-A $x", "--population", "B's", "-o", page.name)
    assert ran.status == 0
    assert "Wrote my page.html" in ran.err
    first = page.read_text("utf-8")
    page.unlink()
    program, *words = shlex.split(closing_command(first))
    assert program == "triggerlab"
    assert f"--seed {words[words.index('--seed') + 1]}" in ran.err
    assert run("", *words).status == 0
    assert page.read_text("utf-8") == first


def test_each_section_s_command_repeats_its_verdict_even_for_a_tableau_file_with_winners(tmp_path, quick):
    (tmp_path / "codas.txt").write_text(TABLEAUX)
    page = tl.report("codas.txt", **quick).page
    assert len(page.sections["noise"].data["targets"]) == len(page.targets) == 3
    for section in page.sections.values():
        ran = run(section.command.removeprefix("triggerlab "))
        assert " ".join(section.blocks[0].split()) in ran.prose


def test_a_space_made_in_python_is_named_in_a_call(quick):
    space = tl.define_space("tiny", {"P": ["0", "1"]}, lambda setting: [setting["P"]])
    assert closing_command(tl.report(space, **quick).html("x.html")) == (
        "triggerlab.report(space, learner=['tla', 'tla:greedy=no'], runs=5, sentences=30, seed=1, output='x.html')"
    )


def test_one_learner_is_compared_with_rivals():
    result = tl.report("v2", target="L5", learner="enumerative", runs=2, sentences=20, seed=1, workers=1)
    labels = [line["label"] for line in result.page.sections["comparison"].data["lines"]]
    assert labels == ["enumerative", "tla", "tla:greedy=no", "genetic", "variational"]
    assert result.verdict == tl.learnability("v2", learner="enumerative").verdict


def test_a_learner_that_starts_from_no_grammar_is_followed_through_its_states(quick):
    [target] = tl.report("v2", target="L5", **quick | {"learner": ["waiting", "tla"]}).page.targets
    [sample] = target["samples"]
    assert sample["label"] == "nothing set (its only start)"
    assert sample["steps"][-1]["kept"] == "P1=0,P2=1,P3=0"
    assert all(step["moved"] == ("is now set" in step["why"]) for step in sample["steps"])


def test_curves_are_the_chain_s(v2_report):
    curves = v2_report.page.targets[4]["curves"]
    for line, start in [(curves["lines"][2], "L3"), (curves["lines"][-1], "random")]:
        expected = tl.chain("v2", target="L5", start=start, after=curves["x"]).curve["probability"]
        assert line["values"] == pytest.approx(expected.to_list(), rel=1e-4)


def test_a_large_map_averages_runs_of_sources_and_targets(quick, monkeypatch):
    monkeypatch.setattr("triggerlab.commands.report.charts.MOST_HEAT_CELLS", 3)
    heat = tl.report("v2", target="L5", **quick).page.sections["heat"].data
    pairs = tl.learnability("v2").pairs["probability"].to_numpy().reshape(8, 8)
    assert heat["columns"] == ["L1 to L3", "L4 to L6", "L7 to L8"]
    assert heat["rows"] == ["L1 to L3", "L4", "L5", "L6", "L7 to L8"]
    assert heat["rowOfTarget"] == [2]
    for row, targets in [(0, pairs[:3]), (2, pairs[4:5])]:
        assert heat["values"][row] == pytest.approx([targets[:, k : k + 3].mean() for k in (0, 3, 6)], abs=1e-3)


def test_harm_to_a_sample_of_targets_is_not_marked_exact(quick, monkeypatch):
    for name, value in {"MOST_TARGETS": 4, "FEW_TARGETS": 3, "MOST_WORK_UNASKED": 0}.items():
        monkeypatch.setattr(f"triggerlab.analyses.repair.{name}", value)
    repairs = tl.report("v2", target="L5", **quick).page.sections["repairs"]
    verdict, [table] = repairs.blocks[0], tables_in(repairs.blocks)
    assert all("of the 3 checked" in text for text in [verdict, *table.frame["harms"]])
    assert "sample" in repairs.method


def test_a_command_is_quoted_for_cmd_exe_too():
    assert (
        command_line("chain", r"C:\my files\a.txt", target="A>>B")
        == r'triggerlab chain "C:\my files\a.txt" --target "A>>B"'
    )


def test_what_would_take_long_is_left_out_and_named(quick, monkeypatch):
    monkeypatch.setattr(coverage, "_MOST_SUMMARY_WORK", 0)
    monkeypatch.setattr(coverage, "_MOST_DETAIL_WORK", 0)
    monkeypatch.setattr(report_sections, "_MOST_WORK", 0)
    result = tl.report("stress-qi", **quick)
    aliased = ["latvian", "lakota", "maranungku", "swahili", "french", "weri", "macedonian"]
    assert result.verdict == tl.learnability("stress-qi", target=aliased).verdict
    assert "Solving all 48 targets would take long" in result.page.scope[0]
    assert result.page.scope[1].endswith("noise, repairs and change.")
    assert result.html().count("<strong>Left out.</strong>") == 3


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("report v2", "-o report.html"),
        ("report v2 -o v2.csv", ".html"),
        ("report v2 -o missing/v2.html", "no folder"),
        ("report v2 -o v2.html --target L9", "Did you mean"),
        ("report v2 -o v2.html --population L9", "Did you mean"),
        ("report v2 -o v2.html --learner variational", "--learner tla --learner variational"),
        ("report v2 -o v2.html --learner tla --learner gla", "needs constraints"),
        ("report ot-metrics -o v2.html", "simulate"),
        ("report stress -o v2.html --target all", "at most 64 targets"),
    ],
)
def test_a_mistake_is_refused_with_its_fix_and_writes_nothing(line, advice, tmp_path):
    ran = run(line)
    assert ran.status == 2
    assert advice in " ".join(ran.err.split())
    assert not list(tmp_path.iterdir())
