"""Simulations that triggerlab 0.1.0 and 0.2.0 began. NAME.csv.gz is what each gave when it was not interrupted."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest

import triggerlab as tl
from triggerlab.grammars.theory import speakers
from triggerlab.simulation.jobs import Job
from triggerlab.simulation.journal import Journal

STORED = Path(__file__).parent / "version-1"
RANKING = "WSP,FtNonfinal,Iambic,Parse,FootBin,WFL,WFR,Main-L,Main-R,AFL,AFR,Nonfinal"
TREEBANK = {"input": STORED / "speech.conllu", "sentences": 30}  # which each release reads in its own way
FIRST_RELEASE = {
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
    "first-treebank": ("v2", {"target": "L5", **TREEBANK}),
}
SECOND_RELEASE = {
    "forty": ("forty", {"target": "english", "success": "superset", "sentences": 2_000}),
    "forty-weights": ("forty", {"target": "english", "learner": "variational", "sentences": 100, "runs": 80}),
    "ndl": ("colag", {"target": "english", "learner": "ndl", "sentences": 200, "runs": 80}),
    "bayes": ("v2", {"target": "L5", "learner": "bayes", "sentences": 3}),
    "waiting": ("v2", {"target": "L5", "learner": "waiting", "sentences": 5, "start": "P2=1:0"}),
    "hg": (STORED / "codas.txt", {"learner": "hg", "sentences": 20}),
    "maxent": (STORED / "codas.txt", {"learner": "maxent", "sentences": 20}),
    "magri": (STORED / "bounded.txt", {"learner": "gla:update=magri", "sentences": 50, "runs": 120}),
    "parses": (STORED / "feet.OTGrammar", {"input": STORED / "iambs.PairDistribution", "learner": "edcd"}),
    "own-weights": ("v2", {"target": "L5", "learner": f"{STORED / 'rewarding.py'}:Rewarding", "sentences": 50}),
    "stages": ("v2", {"target": "L5", "input": ["L8", "L5@10"], "sentences": 30}),
    "first-sentence": ("v2", {"target": "L5", "input": ["L8", "L5@1"], "sentences": 30}),
    "treebank": ("v2", {"target": "L5", **TREEBANK}),
    "forty-treebank": ("forty", {"target": "english", **TREEBANK}),
    "pinned": (STORED / "pinned.theory", {"target": "german", "sentences": 100}),
    "pinned-genetic": (STORED / "pinned.theory", {"target": "german", "learner": "genetic", "sentences": 1_000}),
    "large-pinned": (STORED / "large-pinned.theory", {"target": "P3=1", "sentences": 200}),
    "large-noise": (STORED / "large-pinned.theory", {"target": "P3=1", "sentences": 100, "noise": 0.1}),
    "sluicing": (STORED / "sluicing.theory", {"target": "Ellipsis=yes,NS=yes", "sentences": 100}),
    "large-sluicing": (STORED / "large-sluicing.theory", {"target": "Ellipsis=yes,NS=yes", "sentences": 500}),
}
SUMMARIES = {  # by 0.2.0 too, but their output is not a table of runs
    "development": ("v2", {"target": "L5", "learner": "variational", "sentences": 300, "development": True}),
    "order": ("v2", {"target": "L5", "learner": "variational:rate=0.1", "sentences": 300, "order": True}),
    "varied": ("v2", {"target": "L5", "vary": "noise=0,0.1", "sentences": 30}),
}
COMMANDS = FIRST_RELEASE | SECOND_RELEASE | SUMMARIES
JOURNAL = Path("runs.csv.unfinished")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def resume(name, **changes):
    space, options = COMMANDS[name]
    options = {"runs": 300, "each": name not in SUMMARIES, "seed": 1997, "workers": 1, **options, **changes}
    return tl.simulate(space, **options, output="runs.csv", resume=True)


def stored_runs():
    with closing(sqlite3.connect(JOURNAL)) as database:
        return database.execute("SELECT sum(runs) FROM pieces").fetchone()[0]


def test_every_stored_simulation_has_its_command():
    assert {path.stem for path in STORED.glob("*.unfinished")} == {*COMMANDS, "dice"}


def finish(name):
    """How many runs were stored, the table now, and the table then."""
    shutil.copy(STORED / f"{name}.unfinished", JOURNAL)
    kept = stored_runs()
    notices = resume(name).notices
    assert f"Resumed after {kept} finished runs." in notices
    assert f"{'0.1.0' if name in FIRST_RELEASE else '0.2.0'} began this" in " ".join(notices)
    names = dict.fromkeys(["target", "final", "label"], pl.String)
    paths = "runs.csv", STORED / f"{name}.csv.gz"
    return kept, *(pl.read_csv(path, infer_schema_length=None, schema_overrides=names) for path in paths)


@pytest.mark.parametrize("name", FIRST_RELEASE | SECOND_RELEASE)
def test_it_is_finished_by_the_command_that_began_it(name):
    kept, now, then = finish(name)
    then = then.drop("learner")
    assert now.select("target", "run").equals(then.select("target", "run"))
    assert now.select(then.columns).head(kept).rows() == then.head(kept).rows()
    # The later runs may come from other streams, but not from another distribution.
    for column in then.select(cs.by_name("success", "sentences") - cs.string(), cs.starts_with("value ")).columns:
        later, expected = now[column][kept:].cast(float), then[column].cast(float)
        if len(later):
            assert abs(later.mean() - expected.mean()) <= 5 * expected.std() / len(later) ** 0.5, column


@pytest.mark.parametrize(
    ("name", "rows", "column", "error"),
    [
        ("development", ["parameter", "sentences"], "mean", 0.005),
        ("order", ["parameter"], "set_right", 0.1),
        ("varied", ["noise", "runs"], "success", 0.15),
    ],
)
def test_a_summary_takes_in_the_stored_runs(name, rows, column, error):
    _, now, then = finish(name)
    both = then.join(now, rows)
    assert len(both) == len(then) == len(now)
    assert (both[column] - both[f"{column}_right"]).abs().max() < error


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


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("pinned", "a move may pick a parameter that has one value"),
        ("large-pinned", "a move may pick a parameter that has one value"),
        ("sluicing", "what moves out of a silent phrase stays silent"),
        ("large-sluicing", "what moves out of a silent phrase stays silent"),
    ],
)
def test_an_old_definition_is_kept_and_named(name, notice):
    shutil.copy(STORED / f"{name}.unfinished", JOURNAL)
    assert notice in " ".join(resume(name).notices)


def test_noise_that_is_a_sample_may_be_another_one(monkeypatch):
    monkeypatch.setattr(speakers, "_MOST_STRINGS", 1)
    shutil.copy(STORED / "large-noise.unfinished", JOURNAL)
    assert "another sample of speakers" in " ".join(resume("large-noise").notices)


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
    with pytest.raises(
        tl.TriggerlabError, match=f"differs from this one in --{next(iter(change))}.* 0.1.0, which began"
    ):
        resume("gla", **change)
    assert JOURNAL.read_bytes() == (STORED / "gla.unfinished").read_bytes()


@pytest.mark.parametrize("name", ["first-treebank", "treebank"])
def test_another_treebank_or_speaker_is_refused(name):
    shutil.copy(STORED / f"{name}.unfinished", JOURNAL)
    Path("less.conllu").write_text(TREEBANK["input"].read_text("utf-8").split("\n\n", 1)[1], "utf-8")
    for change in {"input": "less.conllu"}, {"without": "Aux"}:
        with pytest.raises(tl.TriggerlabError, match=f"differs from this one in .*--{next(iter(change))}"):
            resume(name, **change)
