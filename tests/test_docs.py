"""The examples in the README, the manual and the notebook run, and print what they show."""

import ast
import doctest
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
from running import run

import triggerlab as tl
from triggerlab.cli.application import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r'^```(?P<language>\w*)(?: title="(?P<file>[^"]+)")?\n(?P<body>.*?)^```$', re.M | re.S)
MAKING = runpy.run_path(ROOT / "docs" / "make_notebook.py")


def squeezed(text):
    return " ".join(re.sub("─+", "─", text).split())


def check_console(body):
    for session in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.M)[1:]:
        line, _, shown = session.partition("\n")
        program, *words = shlex.split(line, comments=True)
        assert program == "triggerlab"
        ran = run("", *words)
        assert ran.status == (2 if "Error:" in shown else 0), f"{line}\n{ran.err}"
        printed = squeezed(ran.out + ran.err)
        for piece in (piece for shown_line in shown.splitlines() for piece in shown_line.split("...")):
            assert squeezed(piece) in printed, line


def check_python(body, names, page):
    if not body.startswith(">>>"):
        *statements, last = ast.parse(body).body
        exec(compile(ast.Module(statements, []), page.name, "exec"), names)
        # The last statement is displayed, as a notebook would.
        exec(compile(ast.Interactive([last]), page.name, "single"), names)
        return
    test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert not doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False).failed
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in FENCE.finditer(page.read_text(encoding="utf-8")):
        if block["language"] == "diff":
            file = Path(block["file"])
            file.write_text(MAKING["patched"](file.read_text(encoding="utf-8"), block["body"]), encoding="utf-8")
        elif block["file"]:
            Path(block["file"]).write_text(block["body"], encoding="utf-8")
        if block["language"] == "python":
            check_python(block["body"], names, page)
        elif block["language"] == "console":
            check_console(block["body"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    links = [link for link in re.findall(r"\]\(([^)#\s]+)", prose) if "://" not in link]
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("contents", ["docs/index.md", "README.md"])
def test_the_contents_list_every_page(contents):
    links = re.findall(r"\]\(([^)#\s]+)", (ROOT / contents).read_text(encoding="utf-8"))
    listed = {(ROOT / contents).parent / link for link in links}
    unlisted = [page.name for page in (ROOT / "docs").rglob("*.md") if page not in listed]
    assert set(unlisted) <= {"index.md" if contents == "docs/index.md" else "changelog.md"}


@pytest.mark.parametrize("name", MAKING["NOTEBOOKS"])
def test_a_notebook_is_its_page(name):
    stored = json.loads((ROOT / "docs" / name).read_text(encoding="utf-8"))
    assert stored == MAKING["notebook"](MAKING["NOTEBOOKS"][name]()), "run docs/make_notebook.py"


def made_from_code(name):
    pytest.importorskip("sphinx", reason="needs the docs extra")
    filled = runpy.run_path(ROOT / "docs" / "extensions" / "from_code.py")["filled"]
    return filled((ROOT / "docs" / "reference" / name).read_text(encoding="utf-8"))


def test_the_reference_has_every_public_name():
    documented = re.findall(r":: triggerlab\.(\w+)$", made_from_code("api.md"), re.M)
    assert sorted(documented) == sorted(tl.__all__)


def test_the_reference_has_each_option_that_help_shows():
    sections = dict(re.findall(r"^### `(\w+)`$(.*?)^```sh", made_from_code("commands.md"), re.M | re.S))
    assert list(sections) == [name for names in COMMANDS.values() for name in names]
    for command, section in sections.items():
        shown = set(re.findall(r"^│[ *]{1,4}(--[\w-]+)", run(command, "--help").out, re.M))
        assert set(re.findall(r"^\| `(--[\w-]+)", section, re.M)) == shown - {"--help"}
