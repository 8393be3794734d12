"""On a user's theory with long names, every command's readable result fits one screen and has no whole settings."""

from pathlib import Path

import pytest
from running import assert_fits_a_screen, run

from triggerlab.cli.application import COMMANDS

TESTS = Path(__file__).parents[1]
VERBS = (TESTS / "verbs.theory").read_text(encoding="utf-8")
TARGET = "--target ObjectBeforeVerb,VerbSecond,RichAgreement"
LINES = [
    "spaces",
    "learners",
    "show verbs.theory",
    "show verbs.theory --grammar VerbSecond",
    "triggers verbs.theory",
    f"triggers verbs.theory {TARGET}",
    "smoothness verbs.theory",
    "typology verbs.theory",
    "rank tableaux.csv",
    "weigh tableaux.csv",
    "learnability verbs.theory",
    f"learnability verbs.theory {TARGET}",
    f"chain verbs.theory {TARGET}",
    f"repair verbs.theory {TARGET}",
    "compare verbs.theory changed.theory",
    f"noise verbs.theory {TARGET} --noise 0 --noise 0.1",
    "change verbs.theory --population VerbSecond --generations 6",
    "corpus heard.csv --space verbs.theory",
    "simulate verbs.theory --runs 2 --sentences 20 --seed 1",
    f"simulate verbs.theory {TARGET} --learner variational --runs 2 --sentences 200 --seed 1",
    "generate verbs.theory --grammar VerbSecond --sentences 20 --seed 1",
    f"trace verbs.theory {TARGET} --seed 1",
    f"trace verbs.theory {TARGET} --learner variational --sentences 200 --seed 1",
]


@pytest.fixture(autouse=True, params=["with named grammars", "with none"])
def files(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    theory = VERBS if request.param == "with named grammars" else VERBS.partition("grammar english")[0]
    Path("verbs.theory").write_text(theory, encoding="utf-8")
    Path("changed.theory").write_text(theory.replace("move S, O to Topic", "move S to Topic"), encoding="utf-8")
    Path("heard.csv").write_text("form,weight\nS Aux V O,9\nO Aux S V,4\nQ What S V[+agr],3\nAux V,1\n")
    rows = [f"in{n},{name},{name == 'a':d},{name == 'b':d},{name == 'a':d}" for n in range(50) for name in "ab"]
    Path("tableaux.csv").write_text("\n".join(["input,candidate,frequency,Faith,Marked", *rows]))


@pytest.mark.parametrize("line", LINES)
def test_it_fits(line):
    ran = run(line)
    assert ran.status == 0, ran.err
    assert_fits_a_screen(ran.out)
    assert ",TenseFinal=" not in ran.out


def test_every_command_is_tried():
    """`report` writes a page, and `reproduce` takes no space: it is tried among the manual's examples."""
    commands = {name for panel in COMMANDS.values() for name in panel}
    assert {line.split()[0] for line in LINES} == commands - {"report", "reproduce"}


def test_a_trace_shows_each_grammar_tried():
    line = f"trace verbs.theory {TARGET} --start VerbSecond --hear 'S Aux V That S Not V[+agr]' --seed 1"
    (step,) = run(f"{line} --format csv").rows
    assert "VerbSecond=no" in step["tried"]
    tried = "english" if "grammar english" in Path("verbs.theory").read_text(encoding="utf-8") else "WhMovement=yes"
    assert f"V[+agr] {tried} the same" in " ".join(run(line).out.split())


@pytest.mark.parametrize("space", ["colag", "forty"])
def test_a_theory_of_many_parameters_only_names_its_sites(space):
    ran = run(f"show {space}")
    assert_fits_a_screen(ran.out)
    assert "Its landing sites: <" in ran.out
