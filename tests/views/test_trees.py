"""Derivations as trees with arrows: in LaTeX, in a figure and in a notebook."""

import base64
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch
from random_theories import random_theory
from running import run
from typesetting import assert_compiles_and_fits

import triggerlab as tl
from triggerlab.views.trees.figure import derivations_figure
from triggerlab.views.trees.layout import layout_of, leaves_of

# Remnant movement, movement to the right, sluicing, and names that LaTeX, Matplotlib or HTML could take for markup.
AWKWARD = r"""
parameter Odd
CP    -> <Top> <C> TP | <Wh> {Asked}
TP    -> <Subj> <Scr> vP <T>
Asked -> S V What>Wh
vP    -> D&P>Subj VP>Top Aux>T
VP    -> Obj>Scr $x^2$ V_1%\par [a=b,<i>]
Obj   -> Dét N~"--'
D&P   -> σ
move <T> to C
"""
LONG_QUESTION = {"grammar": "swedish", "form": "Q What V[+fin] S[sg] That S[pl] Not V[+fin]"}
ROLL_UP = {"grammar": "A=noun,B=whole,C=whole", "form": "N Adj Num Dem"}


@pytest.fixture(scope="module")
def shown():
    return [
        tl.show("clause", **LONG_QUESTION),
        tl.show("cinque", **ROLL_UP),
        tl.show(tl.theory(AWKWARD), grammar="Odd=no", derive=True),
        tl.show(tl.theory("parameter P\nS -> <X> a B>X\nB -> b c\nhide S, B"), grammar="P=no", derive=True),
        tl.show("stress-qi", grammar=1, form="20000"),
    ]


def arrows_of(result):
    """Each as the positions of its ends among the leaves, and the words in the box that it ends at."""
    layout = layout_of(next(iter(result.derive(result.forms))).stages[-1].trees)
    leaves = leaves_of(layout.roots)
    return {
        (leaves.index(each.tail.leaf), " ".join(leaf.label for leaf in leaves_of([each.head.box.site])))
        if each.head.box
        else (leaves.index(each.tail.leaf), leaves.index(each.head.leaf))
        for each in layout.arrows
    }


def test_an_arrow_goes_from_each_trace_to_the_next_place_in_its_chain(shown):
    question, roll_up, _, hidden, _ = map(arrows_of, shown)
    assert question == {(10, 5), (5, 1), (4, 2)}  # Q What V S t t That S Not V t
    assert roll_up == {(2, 0), (4, "N Adj t"), (6, "N Adj t Num t")}  # N Adj t Num t Dem t
    assert hidden == {(3, "b c")}


def crossings(figure):
    """The labels that an arrow, a box or another label runs into, as Matplotlib has drawn them."""
    [axes], renderer = figure.axes, FigureCanvasAgg(figure).get_renderer()
    labels = [(text.get_text(), text.get_window_extent(renderer).padded(-1)) for text in axes.texts]
    outlines = [each for each in axes.patches if isinstance(each, PathPatch | FancyBboxPatch)]
    lines = [each.get_transform().transform_path(each.get_path()) for each in outlines]
    crossed = [text for text, extent in labels if any(line.intersects_bbox(extent, filled=False) for line in lines)]
    outside = [text for text, extent in labels if not all(figure.bbox.contains(*at) for at in extent.corners())]
    return crossed + outside + [a for (a, one), (_, other) in combinations(labels, 2) if one.overlaps(other)]


def test_no_arrow_crosses_a_word(shown):
    assert [crossings(result.plot()) for result in shown] == [[]] * len(shown)
    arrows = 0
    for seed in range(25):
        space = tl.theory(random_theory(seed, silence=seed % 2))
        derivations = [each for setting in space.settings[::3] for each in space.theory.derivations(setting)]
        if derivations:
            figure = derivations_figure(None, [max(derivations, key=lambda each: len(each.stages))])
            arrows += sum(isinstance(each, PathPatch) for each in figure.axes[0].patches)
            assert crossings(figure) == [], seed
    assert arrows >= 20


def test_a_tree_fits_the_users_axes(shown):
    figure = Figure(figsize=(3, 2))
    assert shown[0].plot(ax=figure.subplots()) is figure
    figure.set_dpi(400)
    assert crossings(figure) == []


def test_names_stay_text_in_a_figure_and_a_notebook(shown):
    assert {"$x^2$", r"V_1%\par", "[a=b,<i>]"} <= {text.get_text() for text in shown[2].plot().axes[0].texts}
    page = shown[2]._repr_html_()
    assert "<i>" not in page
    pictures = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert [ElementTree.fromstring(base64.b64decode(each)).tag[-3:] for each in pictures] == ["svg", "svg"]
    assert "Aux moves on to C" in page


def test_letters_that_a_picture_would_lose_are_text_in_a_notebook():
    page = tl.show(tl.theory("parameter P\nS -> <X> 我 ʃɪp>X"), grammar="P=no", derive=True)._repr_html_()
    assert "<img" not in page
    assert "ʃɪp₁" in page


def has_forest():
    return shutil.which("kpsewhich") and subprocess.run(["kpsewhich", "forest.sty"], capture_output=True).stdout


@pytest.mark.skipif(not has_forest(), reason="needs pdflatex and forest")
def test_forests_compile_and_fit_the_page(shown, tmp_path):
    starred = tl.theory("parameter P\nS -> <X> a b>X\ngrammar g\njudgement g: * b a")
    body = "".join(result.text("latex") for result in [*shown, tl.show(starred, judgements=True)])
    assert (body.count(r"\begin{forest}"), body.count("-latex")) == (7, 13)
    assert "XeLaTeX" not in body
    preamble = re.search(r"% In the preamble: (.*)", body)[1]
    source = f"\\documentclass[11pt]{{article}}{preamble}\\begin{{document}}\n{body}\\end{{document}}"
    assert_compiles_and_fits(source, tmp_path)


def test_the_command_line_draws_a_derivation_and_nothing_else(tmp_path):
    assert run("show v2 --grammar german --form 'O V S' --plot", tmp_path / "tree.pdf").status == 0
    assert (tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")
    refused = run("show v2 --grammar english --form 'O V S' --plot", tmp_path / "none.pdf")
    assert (refused.status, "Only a derivation has a figure" in refused.err) == (2, True)
    assert not (tmp_path / "none.pdf").exists()


def test_a_figure_says_when_it_has_only_some_derivations():
    texts = [text.get_text() for text in tl.show("clause", grammar="english", derive=True).plot().axes[0].texts]
    assert any(text.endswith("derives 280 forms. Only some are drawn.") for text in texts)


def test_a_huge_tree_is_refused_for_print_and_is_text_in_a_notebook():
    rules = "parameter P\nS -> " + "A " * 30 + "\nA -> " + "a " * 20
    result = tl.show(tl.theory(rules), grammar="P=no", derive=True)
    with pytest.raises(tl.TooLargeError, match="631 nodes"):
        result.text("latex")
    assert "<pre>" in result._repr_html_()
