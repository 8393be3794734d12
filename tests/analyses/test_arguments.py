"""Ranking arguments against every permutation, and the tableaux that show them."""

import shutil
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import run
from sample_tableaux import TABLEAUX, from_marks, optima, random_marks
from typesetting import assert_compiles_and_fits

import triggerlab as tl
from triggerlab.analyses.rankings import arguments


def meets(order, above, below):
    return min(map(order.index, above), default=len(order)) < order.index(below)


def test_the_arguments_of_otsoft():
    found = tl.rank(TABLEAUX / "args.txt", arguments=True)
    assert sorted(found.table.select("above", "below", "input").rows()) == [
        ("A", "B", "i1"),
        ("B", "C", "i2"),
        ("C or D", "E", "i4"),
    ]
    assert sorted(found.most_informative) == ["(C or D) >> E", "A >> {B, C}", "B >> C"]
    assert "At least one of C and D must outrank E." in found.text()
    assert sorted(text.get_text() for text in found.plot().axes[0].texts if text.get_text()) == [*"ABCDE", "or"]


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_the_arguments_hold_of_just_the_rankings_that_fit(seed):
    marks, orders = random_marks(seed, width=5, words=5), list(permutations(range(5)))
    winners = {word: optima(rivals, orders[seed % 120]) for word, rivals in marks.items()}

    def fits(order):
        return all(optima(marks[word], order) == winners[word] for word in marks)

    found = tl.rank(from_marks(marks, {(word, said): 1 for word in marks for said in winners[word]}), arguments=True)
    edges = [
        ([ord(name) - 65 for name in above.split(" or ")], ord(below) - 65) for above, below, *_ in found.table.rows()
    ]
    holding = {order: [meets(order, *edge) for edge in edges] for order in orders}
    assert [all(holding[order]) for order in orders] == list(map(fits, orders))
    for place in range(len(edges)):  # no edge follows from the others
        assert any(held.count(False) == 1 and not held[place] for held in holding.values())
    for row in found.table.rows(named=True):
        assert row["below"] in row["prefer_loser"]
        assert row["given"] or set(row["prefer_winner"].split(", ")) == set(row["above"].split(" or "))
    needless = [chr(65 + gone) for gone in range(5) if any(map(fits, permutations(set(range(5)) - {gone})))]
    assert found.unnecessary == needless


def test_a_fixed_ranking_is_an_argument():
    table = tl.rank(TABLEAUX / "fixed-rankings.OTGrammar", arguments=True).table
    assert table.select("above", "below", "input").rows() == [
        ("*Dorsal", "*Labial", "(fixed ranking)"),
        ("*Labial", "KeepPlace", "bu"),
    ]


def test_too_many_arguments_are_refused(monkeypatch):
    monkeypatch.setattr(arguments, "MOST_STEPS", 30)
    with pytest.raises(tl.TooLargeError, match="too many ranking arguments"):
        tl.rank(TABLEAUX / "args.txt").arguments.head()


ODD = {"<i>&_%": {"[won]": [1, 2, 1], "$late": [1, 4, 0], "#early": [7, 0, 0]}}


def test_a_ranked_tableau():
    assert (
        "  <i>&_% │ A  │   B   │ C │\n"
        "─────────┼────┼───────┼───┤\n"
        "☞ [won]  │ *  │  **   │░*░│\n"
        "  $late  │ *  │ ***!* │░░░│\n"
        "  #early │ 7! │░░░░░░░│░░░│\n"
    ) in tl.show(from_marks(ODD), tableaux=True, grammar="A,B,C").text()


def test_a_weighted_tableau():
    shown = tl.show(TABLEAUX / "gang.txt", tableaux=True, model="hg", form="pad")
    assert shown.table.select("candidate", "winner", "harmony").rows() == [("pad", False, -4), ("pa", True, -3)]
    assert "  weight │  3   │   2   │   2    │    │" in shown.text()


def test_html_keeps_names_as_text():
    page = tl.show(from_marks(ODD, {("<i>&_%", "[won]"): 1}), tableaux=True).text("html")
    assert "&lt;i&gt;&amp;_%" in page and "<i>" not in page and page.count("#d9d9d9") == 4


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_and_fits_the_page(tmp_path):
    ranked = tl.show(from_marks(ODD, {("<i>&_%", "[won]"): 1}), tableaux=True).text("latex")
    weights = dict.fromkeys(tl.load("ot-metrics:syllables=3").constraints, 1)
    wide = tl.show("ot-metrics:syllables=3", tableaux=True, grammar=weights, form="L L L").text("latex")
    preamble = ranked.partition("In the preamble: ")[2].partition("\n")[0]
    source = f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{ranked}{wide}\\end{{document}}"
    assert_compiles_and_fits(source, tmp_path)


@pytest.mark.parametrize(
    "line",
    ["rank args.txt --arguments --plot a.svg", "weigh vary.txt --plot a.svg", "show args.txt --tableaux -o a.html"],
)
def test_on_the_command_line(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command, name, *options = line.split()
    assert run(command, TABLEAUX / name, *options).status == 0
    assert (tmp_path / options[-1]).stat().st_size > 1_000
