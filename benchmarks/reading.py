"""Reading large files, beside a plain script and the time that Polars takes only to parse them."""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from measure import python_cost, report

ROWS = 3_000_000
SENTENCES = 100_000
LOAD = "import triggerlab; triggerlab.load({path!r})"
PARSE = "import polars; polars.read_csv({path!r}, infer_schema=False)"
SCRIPT = """
import csv
languages, numbers = {{}}, {{}}
for row in csv.DictReader(open({path!r}, newline="")):
    form, weight = numbers.setdefault(row.pop("form"), len(numbers)), float(row.pop("weight", 1))
    languages.setdefault(tuple(row.values()), {{}})[form] = weight
"""
HEAR = """
import triggerlab
from triggerlab.formats.reading import read_input
read_input({path!r}, triggerlab.load({space!r}))
"""
LINES = """
parameter OV
Clause -> (Adv) S VP
VP -> V (O) (PP)  ; reversed if OV
treebank skip: head and not (upos=VERB and Mood=Ind)
treebank word V: head
treebank word S: deprel=nsubj
treebank word O: deprel=obj
treebank word Adv: deprel=advmod ; once
treebank word PP: deprel=obl ; once
"""
CONLLU = "import conllu\nfor sentence in conllu.parse_incr(open({path!r})): pass"
PYLANGACQ = """
import pathlib, pylangacq
for path in pathlib.Path({path!r}).iterdir():
    for utterance in pylangacq.CHAT.from_strs([path.read_text()], parallel=False, strict=False).utterances():
        [(token.word, token.pos, token.mor, token.gra.head, token.gra.rel) for token in utterance.tokens]
"""
UTTERANCE = """*MOT:\tshe takes two cups .
%mor:\tpron|she-Prs-Nom-S3 verb|take-Fin-Ind-Pres-S3 num|two noun|cup-Plur .
%gra:\t1|2|NSUBJ 2|0|ROOT 3|4|NUMMOD 4|2|OBJ 5|2|PUNCT
"""


def space_files(folder: Path) -> dict[str, Path]:
    """Files shaped like CoLAG: 13 parameters, 800 forms a grammar and 48,000 forms in all."""
    grammar, place = np.divmod(np.arange(ROWS), 800)
    rows = pl.DataFrame(
        {
            "grammar": grammar,
            **{f"P{k}": grammar >> k & 1 for k in range(13)},
            "form": (grammar * 997 + place * 59) % 48_000,
        }
    ).with_columns(form=pl.format("DEC Adv S Aux Verb O1 {}", "form"))
    tables = {
        "300,000 rows": rows.head(ROWS // 10),
        "3 million rows": rows,
        "3 million rows, shuffled": rows.sample(fraction=1, shuffle=True, seed=1),
        "3 million rows, weighted": rows.with_columns(weight=np.random.default_rng(1).integers(1, 10_000, ROWS)),
        "3 million rows, every weight different": rows.with_columns(weight=np.random.default_rng(1).random(ROWS)),
    }
    paths = {name: folder / f"{number}.csv" for number, name in enumerate(tables)}
    for name, table in tables.items():
        table.write_csv(paths[name])
    return paths


def treebank(folder: Path) -> Path:
    relations = ["advmod", "nsubj", "root", "obj", *["obl"] * 12]
    words = [
        f"{n}\tword\tword\tVERB\tVB\tMood=Ind|Tense=Past\t{3 * (kind != 'root')}\t{kind}\t3:{kind}\tSpaceAfter=No\n"
        for n, kind in enumerate(relations, 1)
    ]
    path = folder / "treebank.conllu"
    path.write_text(f"# text = A sentence.\n{''.join(words)}\n" * SENTENCES)
    return path


def compare(name: str, path: Path, ours: str, peer: str) -> dict[str, object]:
    own, other = python_cost(ours.format(path=str(path))), python_cost(peer.format(path=str(path)), repeats=1)
    return {
        "file": name,
        "seconds": own.seconds,
        "MB": round(own.megabytes),
        "script seconds": other.seconds,
        "script MB": round(other.megabytes),
        "speed-up": other.seconds / own.seconds,
    }


def space_rows(folder: Path) -> None:
    # A child's peak memory starts from its parent's, so the files are made in a process of their own.
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as maker:
        files = maker.submit(space_files, folder).result()
    rows = [
        {**compare(label, path, LOAD, SCRIPT), "Polars parse": python_cost(PARSE.format(path=str(path))).seconds}
        for label, path in files.items()
    ]
    report("Loading a space file, start-up included (target: 3 million rows in under 5 s)", rows)


def processor_cost(code: str, repeats: int) -> tuple[float, float]:
    """The mean CPU seconds of a whole process, and its peak megabytes."""
    before = sum(os.times()[2:4])
    megabytes = python_cost(code, repeats).megabytes
    return (sum(os.times()[2:4]) - before) / repeats, megabytes


def treebank_rows(folder: Path) -> None:
    path, theory = treebank(folder), folder / "lines.theory"
    theory.write_text(LINES)
    peer, _ = processor_cost(CONLLU.format(path=str(path)), repeats=1)
    rows = []
    for name, space in {"v2": "v2", "colag": "colag", "treebank lines": str(theory)}.items():
        seconds, megabytes = processor_cost(HEAR.format(path=str(path), space=space), repeats=3)
        rows.append({"mapping": name, "CPU seconds": seconds, "MB": round(megabytes), "speed-up": peer / seconds})
    title = f"Reading {SENTENCES:,} sentences, beside conllu's full parse, start-up included (target: 5 times as fast)"
    report(title, rows)


def chat_row(folder: Path) -> None:
    path = folder / "transcripts"
    path.mkdir()
    for number in range(SENTENCES // 1000):
        (path / f"{number}.cha").write_text(f"@UTF8\n@Begin\n@Participants:\tMOT Mother\n{UTTERANCE * 1000}@End\n")
    peer, _ = processor_cost(PYLANGACQ.format(path=str(path)), repeats=1)
    seconds, megabytes = processor_cost(HEAR.format(path=str(path), space="v2"), repeats=1)
    row = {"CPU seconds": seconds, "MB": round(megabytes), "pylangacq alone": peer}
    report(f"Reading {SENTENCES:,} CHAT utterances, beside only parsing them, start-up included", [row])


def main() -> None:
    """With the argument `treebank`, only that part is run."""
    with tempfile.TemporaryDirectory() as name:
        if "treebank" not in sys.argv:
            space_rows(Path(name))
        treebank_rows(Path(name))
        chat_row(Path(name))


if __name__ == "__main__":
    main()
