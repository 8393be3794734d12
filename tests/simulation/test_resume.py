import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
import toys
from running import run
from toys import Dice

import triggerlab as tl
from triggerlab.simulation.jobs import Job
from triggerlab.simulation.journal import Journal

SPACE = "grammar,P,form\nA,0,a\nA,0,c\nB,1,b\nB,1,c\n"
OPTIONS = {"learner": Dice(), "runs": 400, "each": True, "after": 7, "output": "runs.csv"}
VERSION_1 = Path(__file__).parent / "version-1" / "dice.unfinished"
TREEBANK = VERSION_1.with_name("speech.conllu")
JOURNAL = Path("runs.csv.unfinished")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GATE", str(tmp_path))
    Path("space.csv").write_text(SPACE)
    return tmp_path


def interrupt(space="space.csv", **options):
    """Ctrl-C, just after the first work is saved."""
    add = Journal.add

    def add_and_stop(journal, chunks):
        add(journal, chunks)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "add", add_and_stop)
        tl.simulate(space, **{**OPTIONS, **options})


def resume(space="space.csv", **options):
    return tl.simulate(space, resume=True, **{**OPTIONS, **options})


@pytest.mark.parametrize("each", [False, True])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_resumed_run_gives_the_same_bytes(ending, each):
    options = {**OPTIONS, "learner": [Dice(), Dice(sides=9)], "runs": 70_000, "each": each, "output": f"runs.{ending}"}
    interrupt(**options)
    assert not Path(options["output"]).exists()
    result = resume(**options, workers=3)
    whole = tl.simulate("space.csv", **{**options, "output": f"whole.{ending}"}, seed=result.seed, workers=1)
    assert Path(options["output"]).read_bytes() == Path(f"whole.{ending}").read_bytes()
    assert getattr(pl, f"read_{ending}")(options["output"]).equals(whole.table)
    assert {path.stem for path in Path().iterdir()} == {"space", "runs", "whole"}


def test_rows_that_outgrow_memory_come_from_the_journal(monkeypatch):
    options = {**OPTIONS, "runs": 70_000, "seed": 1}
    tl.simulate("space.csv", **{**options, "output": "held.parquet"})
    monkeypatch.setattr("triggerlab.simulation.accumulator.MOST_BYTES_HELD", 0)
    tl.simulate("space.csv", **{**options, "output": "streamed.parquet"})
    assert Path("streamed.parquet").read_bytes() == Path("held.parquet").read_bytes()


def test_finished_work_is_not_done_again(monkeypatch):
    interrupt(workers=1)
    done, job_run = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job, span: done.append(span.runs) or job_run(job, span))
    assert "Resumed after 256 finished runs." in resume().notices
    assert sum(done) == 800 - 256 + 64  # a few stored runs are checked


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_process_is_resumed(stop, folder):
    words = ["simulate", "space.csv", "--learner", f"{toys.__file__}:Gated", "--runs", "9000", "--each", "--seed", "1"]
    Path("runs.csv").write_text("older results")
    Path("closed").touch()
    command = [sys.executable, "-m", "triggerlab", *words, "--workers", "1", "-o", "runs.csv"]
    default_ctrl_c = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=default_ctrl_c) as process:
        try:
            toys.waiting_at(folder)
            assert "Another run is using" in run("", *words, "-o", "runs.csv", "--resume").err
            process.send_signal(getattr(signal, stop))
            said = process.communicate(timeout=60)[1]  # though its batch is still at the gate
        finally:
            process.kill()
    assert "Traceback" not in said
    assert ("--resume" in said) == (stop == "SIGINT")
    assert Path("runs.csv").read_text() == "older results"
    Path("closed").unlink()
    assert "Resumed after" in run("", *words, "-o", "runs.csv", "--resume").err
    assert Path("runs.csv").read_text() == run("", *words, "--format", "csv").out


@pytest.mark.parametrize(
    "change",
    [{"runs": 401}, {"seed": 2}, {"noise": 0.1}, {"target": "A"}, {"each": False}, {"learner": Dice(sides=3)},
     {"sentences": 9}, {"after": 8}, {"start": "A"}, {"input": {"a": 1}, "target": "all"}],
)  # fmt: skip
def test_another_job_is_refused_and_the_work_kept(change):
    interrupt(seed=1)
    before = JOURNAL.read_bytes()
    with pytest.raises(tl.TriggerlabError, match=f"differs from this one in --{next(iter(change))}"):
        resume(**change)
    assert JOURNAL.read_bytes() == before


def test_a_changed_later_input_is_refused():
    interrupt(target="B", input=["A", "B@20"])
    with pytest.raises(tl.TriggerlabError, match="differs from this one in --input"):
        resume(target="B", input=["A", "B@30"])
    assert "Resumed after" in resume(target="B", input=["A", "B@20"]).notices[-1]


@pytest.mark.parametrize(
    ("space", "heard", "others"),
    [
        ("clause", {"without": "Embedded"}, [{"without": None}, {"without": "Not"}, {"without": "Embedded,Not"}]),
        ("v2", {"input": TREEBANK}, [{"input": None}, {"input": "less.conllu"}, {"without": "Aux"}]),
        # A table of the same forms shows that words such as [+AGR] are absent, and the treebank does not.
        ("forty", {"input": TREEBANK, "runs": 300, "sentences": 2, "after": 1}, [{"input": "forms.csv"}]),
    ],
)
def test_it_resumes_only_with_what_was_heard(space, heard, others):
    options = {"target": "english", "learner": "tla", "sentences": 20, "seed": 1, "workers": 1, **heard}
    Path("less.conllu").write_text(TREEBANK.read_text("utf-8").split("\n\n", 1)[1], "utf-8")
    if space == "forty":
        tl.corpus(TREEBANK, space=space, forms=True).save("forms.csv")
    interrupt(space, **options)
    for other in others:
        with pytest.raises(tl.TriggerlabError, match=f"differs from this one in .*--{next(iter(other))}"):
            resume(space, **options | other)
    assert "Resumed after" in resume(space, **options).notices[-1]
    whole = tl.simulate(space, **{**OPTIONS, **options, "output": None})
    assert Path("runs.csv").read_text() == whole.text("csv")


def test_a_full_disk_keeps_the_work_so_far(monkeypatch):
    add = Journal.add

    def add_and_fill(journal, chunks):
        add(journal, chunks)
        journal._database.execute("PRAGMA max_page_count = 1")  # SQLite then allows no more than it has

    with monkeypatch.context() as patch, pytest.raises(tl.TriggerlabError, match=r"the disk is full.*--resume"):
        patch.setattr(Journal, "add", add_and_fill)
        tl.simulate("space.csv", **{**OPTIONS, "runs": 9000})
    assert "Resumed after" in resume(runs=9000).notices[-1]


def test_a_changed_space_file_is_refused():
    interrupt()
    Path("space.csv").write_text(SPACE + "B,1,a\n")
    with pytest.raises(tl.TriggerlabError, match="in the space"):
        resume()


def test_a_changed_learner_is_refused():
    class Loaded(Dice):
        def accelerated(self, scenario, sentences):
            return Dice(sides=7).accelerated(scenario, sentences)

    interrupt()
    with pytest.raises(tl.TriggerlabError, match="no longer gives the runs"):
        resume(learner=Loaded())


def test_a_changed_script_is_refused():
    script = Path(shutil.copy(toys.__file__, "mine.py"))
    interrupt(learner="mine.py:Dice")
    script.write_text(script.read_text().replace("wait / self.sides", "wait / 2"))
    with pytest.raises(tl.TriggerlabError, match="the learner's script"):
        resume(learner="mine.py:Dice")


def test_a_fresh_run_does_not_destroy_an_unfinished_one():
    interrupt()
    with pytest.raises(tl.TriggerlabError, match="Add --resume"):
        tl.simulate("space.csv", **OPTIONS)
    assert "Resumed after" in resume().notices[-1]


def test_resume_starts_a_new_job_but_does_not_repeat_a_finished_one():
    assert "new run" in resume().notices[-1]
    with pytest.raises(tl.TriggerlabError, match="is finished"):
        resume()


def test_format_version_1_is_resumed():
    shutil.copy(VERSION_1, JOURNAL)
    result = resume()
    assert (result.seed, result.notices[-1]) == (1997, "Resumed after 256 finished runs.")
    whole = tl.simulate("space.csv", **{**OPTIONS, "output": None}, seed=1997)
    assert Path("runs.csv").read_text() == whole.text("csv")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("PRAGMA user_version = 2", "format 2"),
        ("PRAGMA application_id = 0", "another program"),
        ("UPDATE pieces SET first = 1", "checksum"),
        ("UPDATE job SET description = '{'", "cannot be resumed"),
        (None, "cannot be resumed"),
    ],
)
def test_an_unreadable_journal_is_refused_and_left_alone(damage, words):
    JOURNAL.write_bytes(VERSION_1.read_bytes() if damage else b"Someone's notes. " * 100)
    if damage:
        with closing(sqlite3.connect(JOURNAL)) as database, database:
            database.execute(damage)
    before = JOURNAL.read_bytes()
    with pytest.raises(tl.TriggerlabError, match=words):
        resume()
    assert JOURNAL.read_bytes() == before
