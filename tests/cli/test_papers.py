"""What an author takes into a paper: names, LaTeX and figures."""

import pydoc
import random
import re
import shutil
from fractions import Fraction
from pathlib import Path

import polars as pl
import pytest
from matplotlib.figure import Figure
from running import run
from typesetting import assert_compiles_and_fits

import triggerlab as tl
from triggerlab.views.document import Table, chance
from triggerlab.views.latex.tables import latex_document

TABLEAUX = Path(__file__).parents[1] / "tableaux"


@pytest.fixture(scope="module")
def twins():
    """Grammars 00 and 01 have one language. Each goes by its setting, and 00 has an alias too."""
    languages = {(0, 0): ["a", "b"], (0, 1): ["a", "b"], (1, 0): ["a", "c"], (1, 1): ["d"]}
    parameters = {"p": [0, 1], "q": [0, 1]}
    return tl.define_space("twins", parameters, lambda s: languages[s["p"], s["q"]], aliases={"welsh": "00"})


def words(result):
    return " ".join(result.text().split())


def legends(figure):
    found = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    return [text.get_text() for legend in found for text in legend.get_texts()]


@pytest.mark.parametrize(("typed", "label"), [("English", "English"), ("L5", "L5"), ("P1=1,P2=1,P3=0", "SVO-V2")])
def test_whole_tables_keep_the_target_and_add_its_label(typed, label):
    typed = typed if "=" not in typed else tl.load("v2").setting("L5")
    learned = tl.learnability("v2", target=typed)
    for frame in learned.table, learned.pairs, learned.traps, tl.triggers("v2", target=typed).summary:
        assert frame.columns[-1] == "label"
        assert frame.select("target", "label").unique().rows() == [("L5", label)]


@pytest.mark.parametrize("command", ["learnability", "noise", "repair", "chain", "smoothness", "triggers"])
def test_the_given_name_is_what_a_reader_sees(command):
    result = getattr(tl, command)("v2", target="English")
    assert "English" in result.verdict
    has_a_target_column = command not in ("repair", "triggers")
    assert bool(re.search(r"^English &", result.text("latex"), re.M)) == has_a_target_column


def test_an_alias_stands_in_for_a_mere_setting(twins):
    result = tl.learnability(twins)
    assert re.search("^welsh ", result.text(), re.M)
    assert result.plot().axes[0].get_yticklabels()[0].get_text() == "welsh"


def test_a_trap_is_given_with_its_values():
    values = ", ".join(f"{name}={value}" for name, value in tl.load("v2").setting("L2").items())
    result = tl.learnability("v2", target="english")
    assert re.search(r"It is L2, which is english but with ‘[^’]+’ \(P1=1\) and ‘[^’]+’ \(P3=1\)", words(result))
    assert result.traps["setting"].to_list() == [values]


def test_ending_on_an_equivalent_grammar_is_said(twins):
    assert "the one other grammar with the same language" in tl.learnability(twins, target="welsh").verdict
    assert "other grammar" not in tl.learnability(twins, target="welsh", success="grammar").verdict
    assert "not the target itself" in tl.trace(twins, target="welsh", start="01", seed=1).verdict
    assert "not the target itself" not in tl.trace(twins, target="welsh", start="00", seed=1).verdict
    simulated = tl.simulate(twins, target="welsh", runs=50, seed=1)
    others = simulated.runs.filter("success", final="01").height
    assert 0 < others < 50
    assert f"{others} ended on another grammar with the same language (01)" in simulated.verdict


def test_only_a_short_fraction_is_printed():
    assert [chance(text) for text in ("19/30", "1", f"{10**40}/{3 * 10**40 + 1}")] == ["19/30", "1", "≈0.3333"]
    assert chance(1 - Fraction(1, 10**400)) == ">0.9999"
    assert chance(Fraction(1, 10**400)) == "<1e-300"
    result = tl.learnability("v2", target="english", after=100, exact=True)
    assert len(result.table["probability"][0]) > 100
    assert not re.search(r"\d{15}", result.text())


def test_a_legend_spells_out_a_default_that_sets_a_series_apart():
    result = tl.noise("v2", target="L5", learner=["tla", "tla:greedy=no"], noise=0.1)
    assert legends(result.plot()) == ["tla:greedy=yes, 300 sentences", "tla:greedy=no, 300 sentences"]
    assert result.table["learner"].to_list() == ["tla", "tla:greedy=no"]
    several = tl.learnability("v2", target="L5", learner=["tla", "tla:greedy=no", "tla:propose=any"])
    assert [axes.get_title("left") for axes in several.plot().axes[:2]] == ["tla (defaults)", "tla:greedy=no"]


@pytest.mark.parametrize(
    "result",
    [
        lambda: tl.learnability("v2"),
        lambda: tl.learnability("v2", target="L5", vary={"greedy": [True, False]}),
        lambda: tl.chain("v2", target="L5"),
        lambda: tl.change("v2", population="english", generations=3),
        lambda: tl.compare("v2", "v2"),
        lambda: tl.smoothness("v2"),
        lambda: tl.simulate("v2", target="L5", runs=5, seed=1),
        lambda: tl.trace("v2", target="L5", seed=1),
        lambda: tl.rank(TABLEAUX / "args.txt"),
        lambda: tl.weigh(TABLEAUX / "vary.txt"),
    ],
)
def test_a_result_draws_on_the_given_axes_and_nowhere_else(result):
    figure = Figure()
    other, own = figure.subplots(1, 2)
    assert result().plot(ax=own) is figure
    assert own.has_data()
    assert not (other.has_data() or figure.legends or figure.texts)


def test_a_list_of_axes_chooses_among_panels():
    axes = Figure().subplots()
    chain = tl.chain("v2", target="English")
    assert "from English" in legends(chain.plot(ax=[None, axes]))
    with pytest.raises(tl.TriggerlabError, match="takes 1 to 2, not 3"):
        chain.plot(ax=[axes] * 3)
    with pytest.raises(tl.TriggerlabError, match="takes 2, not 1"):
        tl.learnability("v2", learner=["tla", "tla:greedy=no"]).plot(ax=axes)
    with pytest.raises(tl.TriggerlabError, match="Matplotlib axes"):
        chain.plot(ax=Figure())


def test_latex_has_the_rows_that_a_screen_leaves_out():
    result = tl.learnability("v2", pairs=True, after=[1, 2, 3])
    assert " of 192 rows" in result.text()
    assert len(re.findall(r"^L\d .* \\\\$", result.text("latex"), re.M)) == 192
    assert "longtable" not in tl.learnability("v2").text("latex")


def random_table(draw):
    def text():
        letters = draw.choice(["abc def ", "WM", "il, ", "*[]_&%$#^~{}\\<>|'`\"- σ→é"])
        return "".join(draw.choices(letters, k=draw.choice([1, 8, 30, 90]))).strip()

    def column():
        return [text() for _ in range(3)] if draw.random() < 0.5 else [draw.gauss(0, 10**5) for _ in range(3)]

    return Table(pl.DataFrame({f"{text()[:30]} {number}": column() for number in range(draw.randint(1, 14))}))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_fits_the_page_and_breaks_across_pages(tmp_path):
    draw = random.Random(1)
    sources = [
        run("learnability v2 --format latex").out,
        run("learnability v2 --traps --exact --format latex").out,
        run("learnability v2 --vary noise=0,0.1 --vary greedy=yes,no --after 50 --target L5 --format latex").out,
        run("learnability v2 --pairs --after 1 --after 2 --after 3 --format latex").out,
        run("chain v2 --target english --exact --format latex").out,
        run("learners --format latex").out,
        *(latex_document([random_table(draw)]) for _ in range(25)),
    ]
    assert not any("XeLaTeX" in source for source in sources)
    body = "\n\n\\clearpage\n".join(sources)
    source = f"\\documentclass[11pt]{{article}}\\usepackage{{longtable}}\\begin{{document}}\n{body}\n\\end{{document}}"
    assert_compiles_and_fits(source, tmp_path)


def test_letters_that_pdflatex_lacks_get_advice():
    assert latex_document([Table(pl.DataFrame({"form": ["ʃa"]}))]).startswith("% Some characters here may need XeLaTeX")


def test_completion_offers_what_the_manual_names():
    assert {name for name in dir(tl) if not name.startswith("_")} == set(tl.__all__)


def test_help_opens_with_a_signature_that_can_be_read():
    signature = pydoc.render_doc(tl.simulate, renderer=pydoc.plaintext).splitlines()[2]
    assert signature.startswith("simulate(space, *, target=None, learner='tla',")
