"""A theory with no file: `tl.theory`, the `%%theory` cell, and their colours."""

import re
import sys
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import loky
import nbformat
import polars as pl
import pytest
from IPython.core.interactiveshell import InteractiveShell
from pygments.token import Comment, Keyword, Name, Operator, String
from traitlets.config import Config

import triggerlab as tl
from triggerlab.domains.written import FOLDER
from triggerlab.grammars.theory.reading.parser import keywords
from triggerlab.simulation.journal import Journal
from triggerlab.views.highlighting import TheoryLexer

ROOT = Path(__file__).parents[2]
SECOND = """
    # Verb second, at $5 & <b>up</b>.
    parameter head: first, last
    parameter V2
    Clause -> <Topic if V2> <C if V2> S VP
    VP     -> V (O)    ; reversed if head=last
    move V to C
    move S, O to Topic
    grammar german: V2, head=last
"""
UNLISTED = SECOND + "".join(f"parameter P{each}\nClause -> w{each} ; if P{each}\n" for each in range(22))
SAMPLED = {"target": "german", "runs": 20, "seed": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))


@pytest.fixture
def shell(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython puts its own there
    yield InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    "command",
    [
        lambda space: tl.show(space),
        lambda space: tl.triggers(space),
        lambda space: tl.smoothness(space),
        lambda space: tl.typology(space),
        lambda space: tl.learnability(space),
        lambda space: tl.compare(space, space),
        lambda space: tl.chain(space, target="german"),
        lambda space: tl.repair(space, target="german"),
        lambda space: tl.noise(space, target="german", noise=0.1),
        lambda space: tl.change(space, population="german", generations=2),
        lambda space: tl.trace(space, target="german", seed=1),
        lambda space: tl.simulate(space, **SAMPLED),
        lambda space: tl.corpus(pl.DataFrame({"form": ["O V S"], "weight": [2]}), space=space),
        lambda space: tl.generate(space, grammar="german", sentences=5, seed=1),
    ],
)
def test_text_gives_what_its_file_gives(command):
    Path("second.theory").write_text(SECOND)
    expected = command("second.theory").text()
    Path("second.theory").unlink()
    assert command(tl.theory(SECOND, name="second.theory")).text() == expected


def test_a_report_is_of_the_text_even_under_a_built_in_name():
    page = tl.report(tl.theory(SECOND, name="v2"), **SAMPLED).html()
    assert "Verb second, at $5" in page
    assert "<b>up</b>" not in page
    assert "SVO-V2" not in page


def test_another_process_gets_the_space():
    spaces = [tl.theory(SECOND), tl.theory(UNLISTED)]
    with loky.ProcessPoolExecutor(1) as process:
        there = list(process.map(lambda space: tl.learnability(space, target="german").verdict, spaces))
    assert there == [tl.learnability(space, target="german").verdict for space in spaces]


@pytest.mark.parametrize("text", [SECOND, UNLISTED], ids=["listed", "unlisted"])
def test_a_stored_simulation_resumes_with_the_same_text_alone(text, monkeypatch):
    options, add = {**SAMPLED, "runs": 400, "sentences": 20, "each": True, "output": "runs.csv"}, Journal.add

    def add_and_stop(journal, chunks):
        add(journal, chunks)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "add", add_and_stop)
        tl.simulate(tl.theory(text), **options)
    with pytest.raises(tl.TriggerlabError, match="differs from this one in the space"):
        tl.simulate(tl.theory(text.replace("(O)", "O")), **options, resume=True)
    assert "Resumed after" in " ".join(tl.simulate(tl.theory(text), **options, resume=True).notices)


def test_a_file_and_a_text_are_not_mistaken_for_each_other():
    with pytest.raises(tl.TriggerlabError, match=r"use triggerlab\.load"):
        tl.theory("mine.theory")
    with pytest.raises(tl.TriggerlabError, match=r"use triggerlab\.theory"):
        tl.show(SECOND)
    with pytest.raises(tl.TooLargeError, match="bytes"):
        tl.theory(SECOND * 5_000)


def test_a_cell_makes_a_space_and_tests_its_judgements(shell):
    shell.run_cell("%load_ext triggerlab")
    assert shell.run_cell(f"%%theory mine{SECOND}").result.verdict.startswith("mine has 4 grammars")
    assert shell.user_ns["mine"].language("german") == ["O V S", "S V", "S V O"]
    tested = shell.run_cell(f"%%theory mine{SECOND}judgement german: * O V S").result
    assert "Line 10: german licenses ‘O V S’" in tested.text()
    page = tested._repr_html_()
    assert "<b>up</b>" not in page
    assert re.search(r"background-color: #ffffcc\"><span[^>]*>10</span><span[^>]*>judgement", page)


def test_a_mistake_names_the_cells_line_and_leaves_no_earlier_draft(shell, capsys):
    shell.run_cell("%load_ext triggerlab")
    shell.run_cell(f"%%theory mine{SECOND}")
    assert not shell.run_cell("%%theory mine\nparameter head: first, last\n\nVP -> V O ; reversed if head=lats").success
    said = capsys.readouterr()
    assert "mine, line 4, column 30: There is no value of head called 'lats'" in said.err
    assert "Traceback" not in said.out + said.err
    assert "mine" not in shell.user_ns
    assert not shell.run_cell(f"%%theory my theory{SECOND}").success
    assert "as in `%%theory mine`" in capsys.readouterr().err


def test_the_exercises_run_and_lead_to_the_built_in_theory(shell):
    notebook = nbformat.read(ROOT / "docs" / "how-to" / "clause.ipynb", as_version=4)
    nbformat.validate(notebook)
    failures = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            ran = shell.run_cell(cell.source)
            ran.raise_error()
            if cell.source.startswith("%%theory"):
                failures.append(ran.result.table.filter(holds=False)["expected"].to_list())
                assert ran.result.notices == ()
                assert ("<img" in ran.result._repr_html_()) == bool(failures[-1])
    assert failures == [[False]] * 5 + [[]]  # each exercise has one overgeneration

    mine, clause = shell.user_ns["mine"], tl.load("clause")
    assert len(mine) == len(clause)
    assert all(mine.language(name) == clause.language(name) for name in clause.aliases)
    assert {tuple(mine.language(name)) for name in mine.names} == {
        tuple(clause.language(name)) for name in clause.names
    }


def words_of_kind(text, kind):
    return [word for found, word in TheoryLexer().get_tokens(text) if found is kind]


def test_a_word_is_coloured_by_what_it_does():
    text = "move V[fin] to C ; if not X  # a, b\nmove -> to <T if X> word>T (if)\n"
    assert words_of_kind(text, Keyword) == ["move"]
    assert words_of_kind(text, Operator.Word) == ["to", "if", "not", "if"]
    assert words_of_kind(text, Name.Class) == ["move"]
    assert words_of_kind(text, Name.Function) == ["C", "<", "T", ">", ">", "T"]
    assert words_of_kind(text, String) == ["[fin]"]
    assert words_of_kind(text, Comment.Single) == ["# a, b\n"]
    assert words_of_kind("\n".join(keywords()), Keyword) == keywords()
    assert {"parameter", "judgment", "treebank"} <= set(keywords()) and "to" not in keywords()


def test_colouring_loses_no_text_even_of_a_faulty_theory():
    texts = [path.read_text("utf-8") for path in FOLDER.glob("*.theory")]
    for text in [*texts, "S -> [a ) b\n; weight\nmove to to to\n\x07 é – > <\n"]:
        words = [word for _, word in TheoryLexer().get_tokens(text)]
        assert ("".join(words), set(map(type, words))) == (text, {str})


def test_pygments_is_told_of_the_lexer():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    [(name, value)] = project["entry-points"]["pygments.lexers"].items()
    assert name in EntryPoint(name, value, "pygments.lexers").load().aliases
