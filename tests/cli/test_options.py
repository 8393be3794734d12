"""Options mean the same in Python and on the command line, and none is dropped."""

import inspect
import subprocess
import sys

import pytest
from running import run

import triggerlab as tl
from triggerlab.cli.application import COMMANDS
from triggerlab.cli.binding import options_of

NAMES = [name for names in COMMANDS.values() for name in names]
SPACE = "grammar,p,form\nA,0,a\nB,1,b\n"


@pytest.mark.parametrize("name", NAMES)
def test_python_help_explains_each_argument_as_the_command_line_does(name):
    function, options = getattr(tl, name), options_of(name)
    documented = " ".join(function.__doc__.split())
    for argument in inspect.signature(function).parameters:
        assert f"{argument}: {options[argument].help}" in documented


def test_the_scenario_options_are_in_the_signature():
    parameters = inspect.signature(tl.simulate).parameters
    assert (parameters["learner"].default, parameters["noise_model"].default) == ("tla", "speakers")
    with pytest.raises(TypeError, match=r"simulate\(\) got an unexpected keyword argument 'nois'"):
        tl.simulate("v2", nois=0.1)


def test_python_does_not_load_the_command_line():
    program = "import sys, triggerlab as tl; tl.simulate.__doc__; tl.spaces(); sys.exit('typer' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize(
    "line",
    [
        "learnability v2 --noise 0.1 --noise 0.2",
        "learnability v2 --start L1 --start L2",
        "learnability v2 --format csv --format json",
        "simulate v2 --seed 1 --seed 2",
        "simulate v2 --runs 1 --runs 2",
        "show v2 --grammar L1 --grammar L2",
        "show v2 -o a.csv -o b.csv",
        "chain v2 --target L5 --explain L1:L2 --explain L2:L1",
    ],
)
def test_a_second_value_is_refused(line):
    ran = run(line)
    assert (ran.status, ran.out) == (2, "")
    assert "takes one value" in ran.err


@pytest.mark.parametrize(
    "given", [{"noise": [0.1, 0.2]}, {"start": ("L1", "L2")}, {"success": ["grammar", "language"]}]
)
def test_a_list_is_refused_where_one_value_is_taken(given):
    with pytest.raises(tl.TriggerlabError, match="takes one value"):
        tl.learnability("v2", **given)


def test_a_list_of_one_is_its_value():
    assert tl.learnability("v2", noise=[0.1]).table.equals(tl.learnability("v2", noise=0.1).table)


def test_a_setting_may_be_a_dict():
    assert tl.learnability("v2", target={"P1": 0, "P2": 1, "P3": 0}).summary["target"].to_list() == ["L5"]


@pytest.mark.parametrize(
    "line",
    [
        "show kept.csv --forms -o kept.csv",
        "learnability own.csv --input A --input kept.csv -o kept.csv",
        "learnability own.csv --input A:1 --input kept.csv:2@5 -o ./kept.csv",
        "simulate own.csv --input A=kept.csv -o kept.csv",
        "learnability own.csv --learner tla --learner kept.py:Mine:rate=1 -o kept.py --format csv",
        "show kept.py:space -o kept.py --format csv",
        "learnability kept.svg --plot kept.svg",
    ],
)
def test_a_file_that_is_read_is_never_replaced(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("own.csv", "kept.csv", "kept.py", "kept.svg"):
        (tmp_path / name).write_text(SPACE)
    assert "is also being read" in run(line).err
    assert {path.read_text() for path in tmp_path.iterdir()} == {SPACE}


def test_python_keeps_a_file_that_is_read(tmp_path):
    path = tmp_path / "own.csv"
    path.write_text(SPACE)
    with pytest.raises(tl.TriggerlabError, match="is also being read"):
        tl.simulate(path, output=str(path))


@pytest.mark.parametrize("line", ["--help", "simulate --help"])
def test_help_gives_no_type_for_a_flag(line):
    said = run(line).out
    assert "--help" in said
    assert "bool" not in said.casefold()
