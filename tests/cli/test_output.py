import io
import json
import os
import stat
import subprocess
import sys

import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from running import run

import triggerlab as tl
from triggerlab.cli.application import COMMANDS

AWKWARD = ["[bold]a[/]", "<b>$x_1$ & |y|", "=1+1", "\x1b[31mʃ", "_\\z%"]


@pytest.fixture(scope="module")
def awkward():
    space = tl.define_space("$odd$", {"p": range(5)}, lambda s: [AWKWARD[s["p"]]], names=lambda s: AWKWARD[s["p"]])
    return tl.learnability(space)


def test_csv_and_json_hold_the_whole_table_at_full_precision(tmp_path):
    frame = tl.learnability("v2").pairs
    assert json.loads(run("learnability v2 --pairs --format json").out) == frame.to_dicts()
    for ending, read in {"csv": pl.read_csv, "parquet": pl.read_parquet, "json": pl.read_json}.items():
        ran = run("learnability v2 --pairs -o", tmp_path / f"pairs.{ending}")
        assert (ran.status, ran.out) == (0, "")
        assert read(tmp_path / f"pairs.{ending}").equals(frame)


def test_what_is_infinite_is_told_from_what_is_missing(tmp_path):
    tableaux = tmp_path / "tableaux.csv"
    tableaux.write_text(",,,Up,Down,Idle\nx,a,1,,,\n,b,,1,,\ny,a,1,,1,\n,b,,,,\n")
    fit = tl.weigh(tableaux, negative=True)
    assert [row["weight"] for row in json.loads(fit.text("json"))] == ["Infinity", "-Infinity", None]
    assert [line.split(",")[1] for line in fit.text("csv").splitlines()[1:]] == ["inf", "-inf", ""]
    assert [line.split("|")[2].strip() for line in fit.text("markdown").splitlines()[2:]] == ["inf", "-inf", ""]
    for format, infinity in {"table": "∞", "html": "∞", "latex": r"\infty"}.items():
        assert fit.text(format).count(infinity) == 2
    fit.save(tmp_path / "fit.parquet")
    assert pl.read_parquet(tmp_path / "fit.parquet")["weight"].to_list() == [float("inf"), float("-inf"), None]
    fit.save(tmp_path / "fit.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "fit.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert [row[1] for row in sheet.to_python()[1:]] == ["inf", "-inf", ""]


def test_an_empty_table_keeps_its_header():
    assert run("learnability v2 --target L1 --traps --format csv").out.startswith("target,trap,kind,probability")
    assert json.loads(run("learnability v2 --target L1 --traps --format json").out) == []
    assert "trap" in run("learnability v2 --target L1 --traps --format latex").out


def test_names_stay_text(awkward, tmp_path):
    assert "[bold]a[/]" in awkward.text()
    assert "\x1b" not in awkward.text()
    assert r"\<b\>\$x\_1\$ \& \|y\|" in awkward.text("markdown")
    assert r"\_\textbackslash{}z\%" in awkward.text("latex")
    assert "\n'=1+1," in awkward.text("csv")
    assert "&lt;b&gt;$x_1$ &amp; |y|" in awkward._repr_html_()
    assert [row["target"] for row in json.loads(awkward.text("json"))] == AWKWARD
    awkward.save(tmp_path / "names.xlsx")
    _, *rows = (
        CalamineWorkbook.from_path(tmp_path / "names.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert [row[0] for row in rows[:3]] == AWKWARD[:3]


def test_dollars_are_not_mathematics_in_a_figure(awkward):
    labels = awkward.plot().axes[0].get_yticklabels()
    assert labels[1]._preprocess_math(labels[1].get_text()) == (AWKWARD[1], False)


@pytest.mark.parametrize(("ending", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_the_ending_chooses_the_figure_format(ending, magic, tmp_path):
    assert run("learnability v2 --plot", tmp_path / f"heat.{ending}").status == 0
    assert (tmp_path / f"heat.{ending}").read_bytes().startswith(magic)


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fail(frames, format, stream):
        stream.write("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("triggerlab.commands.shared.result.write_text", fail)
    (tmp_path / "old.csv").write_text("whole")
    assert "No space left" in run("learnability v2 -o", tmp_path / "old.csv").err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.csv", "whole")]


posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and file modes")


@posix
def test_output_follows_a_link_and_keeps_a_private_file_private(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    assert run("learnability v2 -o", link).status == 0
    assert link.is_symlink()
    assert real.read_text().startswith("target,")
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@posix
@pytest.mark.parametrize("line", ["learnability v2 --format csv", "simulate v2 --runs 2 --seed 1 --format csv"])
def test_a_pipe_is_written_to_and_not_replaced(line, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert run(line, "-o", pipe).status == 0
        assert reader.read() == run(line).out == run(line, "-o", "-").out
    assert [path.is_fifo() for path in tmp_path.iterdir()] == [True]


def test_a_read_only_file_is_left_alone(tmp_path, monkeypatch):
    (kept := tmp_path / "kept.csv").write_text("whole")
    monkeypatch.setattr(os, "access", lambda path, mode: path != kept)  # an administrator may write to anything
    assert "read-only" in run("learnability v2 -o", kept).err
    assert kept.read_text() == "whole"


@pytest.mark.parametrize(
    ("code", "words"), [("x = 1\n{}['P9']", "at line 2 with KeyError: 'P9'"), ("\n\nx = (", "SyntaxError")]
)
def test_a_failing_script_gets_one_message(code, words, tmp_path):
    (tmp_path / "mine.py").write_text(code)
    ran = run("learnability", tmp_path / "mine.py:x")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert words in ran.err


def test_a_script_imports_its_neighbours(tmp_path):
    (tmp_path / "beside_it.py").write_text("import triggerlab\nspace = triggerlab.load('v2')")
    (tmp_path / "mine.py").write_text("from beside_it import space")
    assert len(tl.load(f"{tmp_path}/mine.py:space")) == 8


def test_output_never_replaces_the_space_that_is_read(tmp_path):
    path = tmp_path / "space.csv"
    run("show v2 --forms -o", path)
    before = path.read_text()
    assert run("learnability", path, "-o", path).status == 2
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("learnability v3", "Did you mean v2?"),
        ("learnability v2 --learner tal", "Did you mean tla"),
        ("learnability v2 --learner tla:greedy=maybe", "yes or no"),
        ("learnability v2 --learner tla:gredy=no", "Did you mean greedy"),
        ("learnability v2 --learner tla:freeze=P9", "no parameter 'P9'"),
        ("learnability v2 --noise 8", "0.08 or 8%"),
        ("learnability v2 --noise nan", "must be a number"),
        ("learnability v2 --noise 1/0", "must be a number"),
        ("learnability v2 --after -1", "whole number"),
        ("learnability v2 --after 1e99999999", "whole number"),
        ("learnability v2 --start farthst", "farthest"),
        ("learnability v2 --success all", "language"),
        ("learnability v2 --format stata", "csv"),
        ("learnability v2 -o result.doc", ".csv"),
        ("learnability v2 -o no/such/folder.csv", "no folder"),
        ("learnability v2 --plot heat.gif", ".png"),
        ("learnability v2 --learner gla", "ot-metrics"),
        ("chain v2", "--target"),
        ("chain v2 --target L1 --explain L1", "L1:L2"),
        ("change v2 --population L5:-1", "negative"),
        ("change v2 --population L5:1,L9:2", "L9"),
        ("change v2 --population L5:1e308,L6:1e308", "finite"),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(line, words):
    ran = run(line)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert words in ran.err


@pytest.mark.parametrize("command", [name for names in COMMANDS.values() for name in names])
def test_every_command_has_help_with_examples(command):
    assert f"triggerlab {command}" in run(f"{command} --help").prose.partition("Examples:")[2]
    assert command in run("--help").out


def test_the_readable_output_says_which_parameters_a_file_gave(tmp_path):
    (tmp_path / "two.csv").write_text("head,notes,form\nfirst,x,V O\nlast,y,O V\n")
    assert run("learnability", tmp_path / "two.csv").prose.endswith("two.csv: head.")


def test_version():
    assert run("--version").out == f"triggerlab {tl.__version__}\n"


@pytest.mark.parametrize("job", ["learnability v2", "repair v2", "simulate v2", "change v2 --population L5"])
def test_a_small_job_loads_nothing_heavy(job):
    code = f"""
import sys
from triggerlab.cli.main import main
try:
    main({job.split()})
finally:
    print([name for name in ("numba", "matplotlib", "jinja2", "distributed", "scipy.stats") if name in sys.modules])
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, encoding="utf-8", check=True)
    assert ran.stdout.splitlines()[-1] == "[]"


def test_a_column_that_never_varies_is_pointed_out_even_in_csv(tmp_path):
    (tmp_path / "two.csv").write_text("head,source,form\nfirst,book,V O\nlast,book,O V\n")
    assert "differ in source" in run("learnability --format csv", tmp_path / "two.csv").err


def test_a_closed_pipe_does_not_cost_the_figure(tmp_path):
    command = [sys.executable, "-m", "triggerlab", "learnability", "v2", "--plot", tmp_path / "heat.png"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        child.stdout.close()
    assert (tmp_path / "heat.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_result_prints_in_any_encoding(encoding, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    result = tl.chain("v2", target="L5", explain="L1:L2")
    print(result)
    result.write(stream)
    print(tl.show("stress-qi", grammar=1, derive=True))
    printed = stream.buffer.getvalue().decode(encoding)
    assert printed.count("P(L1 -> L2)") == 2
    assert "\\u03c3" in printed
