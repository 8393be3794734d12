"""Simulations that triggerlab 0.1.0 began. NAME.csv.gz is what it gave when it was not interrupted."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import triggerlab as tl
from triggerlab.simulation.jobs import Job
from triggerlab.simulation.journal import Journal

STORED = Path(__file__).parent / "version-1"
RANKING = "WSP,FtNonfinal,Iambic,Parse,FootBin,WFL,WFR,Main-L,Main-R,AFL,AFR,Nonfinal"
COMMANDS = {
    "tla": ("v2", {"target": "L5", "learner": "tla"}),
    "tla-memory": ("v2", {"target": "L5", "learner": "tla:memory=2"}),
    "enumerative": ("v2", {"target": "L5", "learner": "enumerative"}),
    "genetic": ("v2", {"target": "L5", "learner": "genetic"}),
    "variational": (
        STORED / "hierarchy.csv",
        {"target": "english", "learner": "variational:rate=0.01", "sentences": 20_000},
    ),
    "expectation": (STORED / "hierarchy.csv", {"target": "english", "learner": "expectation", "sentences": 200}),
    "edcd": (STORED / "codas.txt", {"learner": "edcd"}),
    "gla": (STORED / "codas.txt", {"learner": "gla"}),
    "escapes": (STORED / "escapes.OTGrammar", {"target": r"*\ng,KEEP,*\ic", "learner": "edcd"}),
    "own": ("v2", {"target": "L5", "learner": f"{STORED / 'counting.py'}:Counting"}),
    "colag": ("colag", {"target": "english", "learner": "variational", "sentences": 20_000}),
    "stress": ("stress", {"target": "latin", "learner": "tla"}),
    "ot-metrics": ("ot-metrics", {"target": RANKING, "learner": "gla:parse=rip"}),
}
JOURNAL = Path("runs.csv.unfinished")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def resume(name, **changes):
    space, options = COMMANDS[name]
    options = {**options, "runs": 300, "each": True, "seed": 1997, "workers": 1, **changes}
    return tl.simulate(space, **options, output="runs.csv", resume=True)


def stored_runs():
    with closing(sqlite3.connect(JOURNAL)) as database:
        return database.execute("SELECT sum(runs) FROM pieces").fetchone()[0]


def test_every_stored_simulation_has_its_command():
    assert {path.stem for path in STORED.glob("*.unfinished")} == {*COMMANDS, "dice"}


@pytest.mark.parametrize("name", COMMANDS)
def test_it_is_finished_by_the_command_that_began_it(name):
    shutil.copy(STORED / f"{name}.unfinished", JOURNAL)
    kept = stored_runs()
    result = resume(name)
    assert f"Resumed after {kept} finished runs." in result.notices
    assert any("0.1.0 began this" in notice for notice in result.notices)

    now = pl.read_csv("runs.csv", infer_schema_length=None)
    then = pl.read_csv(STORED / f"{name}.csv.gz", infer_schema_length=None).drop("learner")
    assert now.select("target", "run").equals(then.select("target", "run"))
    assert now.select(then.columns).head(kept).rows() == then.head(kept).rows()
    # The later runs may come from other streams, but not from another distribution.
    for column in ("success", "sentences"):
        later, expected = now[column][kept:].cast(float), then[column].cast(float)
        if len(later):
            assert abs(later.mean() - expected.mean()) <= 5 * expected.std() / len(later) ** 0.5


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("gla", "gla:plasticity=0.1 for 300 runs of up to 10,000 sentences"),
        ("expectation", "expectation:illegal=redraw for 300 runs of up to 200 sentences"),
    ],
)
def test_the_old_defaults_are_kept_and_named(name, kept):
    shutil.copy(STORED / f"{name}.unfinished", JOURNAL)
    assert kept in " ".join(resume(name).notices)


def test_a_new_column_is_empty_for_the_runs_that_were_kept(monkeypatch):
    run = Job.run

    def run_with_more(job, span):
        chunk = run(job, span)
        return chunk._replace(rows=replace(chunk.rows, details={"luck": np.ones(span.runs)}))

    monkeypatch.setattr(Job, "run", run_with_more)
    shutil.copy(STORED / "tla.unfinished", JOURNAL)
    kept = stored_runs()
    assert resume("tla").runs["luck"].to_list() == [None] * kept + [1] * (300 - kept)


def test_it_can_be_interrupted_again(monkeypatch):
    add = Journal.add

    def add_and_stop(journal, chunks):
        add(journal, chunks)
        raise KeyboardInterrupt

    shutil.copy(STORED / "gla.unfinished", JOURNAL)
    resume("gla")
    once = Path("runs.csv").read_text()

    shutil.copy(STORED / "gla.unfinished", JOURNAL)
    before = stored_runs()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "add", add_and_stop)
        resume("gla")
    assert stored_runs() > before
    resume("gla")
    assert Path("runs.csv").read_text() == once


@pytest.mark.parametrize("change", [{"sentences": 500}, {"learner": "gla:plasticity=1"}, {"learner": ["gla", "edcd"]}])
def test_other_options_are_still_refused(change):
    shutil.copy(STORED / "gla.unfinished", JOURNAL)
    with pytest.raises(tl.TriggerlabError, match=f"differs from this one in --{next(iter(change))}"):
        resume("gla", **change)
    assert JOURNAL.read_bytes() == (STORED / "gla.unfinished").read_bytes()
