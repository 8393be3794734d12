"""Files past each limit are refused by a process with too little memory to load them."""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
from saving import write, write_workbook

from triggerlab.formats.file import MOST_BYTES
from triggerlab.formats.sheets.sheet import MOST_CELLS, MOST_COLUMNS, MOST_ROWS
from triggerlab.grammars.listed.space import MOST_GRAMMARS, MOST_PAIRS, MOST_PARAMETERS, MOST_VALUES
from triggerlab.grammars.rankings import tableaux

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))  # this counts room that is only reserved, too
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from triggerlab.formats.reading import read_input, read_space
from triggerlab.support.errors import TooLargeError
for path in sys.argv[1:]:
    try:
        (read_input if path.endswith(".conllu") else read_space)(path)
    except TooLargeError as error:
        print(json.dumps([path, str(error)]))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
assert int(peak.split()[1]) < 2**20, peak  # kilobytes
"""
LIMITS = {
    "bytes.csv": MOST_BYTES,
    "bytes.conllu": MOST_BYTES,
    "rows.csv": MOST_ROWS,
    "columns.csv": MOST_COLUMNS,
    "cells.csv": MOST_CELLS,
    "parameters.csv": MOST_PARAMETERS,
    "values.csv": MOST_VALUES,
    "grammars.csv": MOST_GRAMMARS,
    "pairs.csv": MOST_PAIRS,
    "unpacked.xlsx": MOST_BYTES,
    "corner.xlsx": 20_000_000,
    "constraints.OTGrammar": tableaux.MOST_CONSTRAINTS,
    "candidates.OTGrammar": tableaux.MOST_CANDIDATES,
    "violations.OTGrammar": tableaux.MOST_CELLS,
    "constraints.txt": tableaux.MOST_CONSTRAINTS,
    "candidates.txt": tableaux.MOST_CANDIDATES,
    "violations.txt": tableaux.MOST_CELLS,
}
PRAAT = 'File type = "ooTextFile"\nObject class = "OTGrammar"\n'


def write_oversized_tableaux(folder):
    shapes = {
        "constraints": (tableaux.MOST_CONSTRAINTS + 1, 2),
        "candidates": (2, tableaux.MOST_CANDIDATES + 1),
        "violations": (100, tableaux.MOST_CELLS // 100 + 1),
    }
    for name, (width, height) in shapes.items():
        constraints = [f"C{number}" for number in range(width)]
        rows = "".join(f"word\tsaid{number}\t\t1\n" for number in range(height))
        write(folder, "\t\t\t" + "\t".join(constraints) + "\n" + rows, f"{name}.txt")
        values = "".join(f'"{constraint}" 100 100\n' for constraint in constraints)
        write(folder, f'{PRAAT}{width}\n{values}0\n1\n"word" {height}\n', f"{name}.OTGrammar")


def write_oversized(folder):
    for name in ("bytes.csv", "bytes.conllu"):
        os.truncate(write(folder, "P,form\n", name), LIMITS[name] + 1)
    write(folder, "P,form\n" + "0\n" * MOST_ROWS, "rows.csv")
    write(folder, "P," * MOST_COLUMNS + "form\n", "columns.csv")
    write(folder, "P,form\n" + "0,x\n" * (MOST_CELLS // 1_000) + "," * 1_500 + "x\n", "cells.csv")
    parameters = range(MOST_PARAMETERS + 1)
    write(folder, "".join(f"P{n}," for n in parameters) + "form\n" + "0," * len(parameters) + "x\n", "parameters.csv")
    write(folder, "P,form\n" + "".join(f"{n},x\n" for n in range(MOST_VALUES + 1)), "values.csv")
    numbers = np.arange(MOST_GRAMMARS + 1)
    settings = {"P": numbers % 128, "Q": numbers // 128 % 128, "R": numbers // 128**2}
    pl.DataFrame(settings).with_columns(form=pl.lit("x")).write_csv(folder / "grammars.csv")
    write(folder, 'P,forms\n0,"' + "," * MOST_PAIRS + 'x"\n', "pairs.csv")
    write_workbook(folder / "corner.xlsx", [["P", "form"]], prepare=lambda sheet: sheet.write("BXA1000000", "x"))
    with zipfile.ZipFile(write_workbook(folder / "unpacked.xlsx", [["P", "form"]]), "a") as archive:
        archive.writestr("xl/large.xml", "x")
        archive.getinfo("xl/large.xml").file_size = MOST_BYTES  # as the archive's index states it


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oversized")
    write_oversized(folder)
    write_oversized_tableaux(folder)
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}  # each thread's stack counts toward the cap
    command = [sys.executable, "-c", CAPPED, *LIMITS]
    ran = subprocess.run(command, cwd=folder, env={**os.environ, **threads}, capture_output=True, text=True)
    for name in LIMITS:
        (folder / name).unlink()
    assert ran.returncode == 0, ran.stderr
    return dict(map(json.loads, ran.stdout.splitlines()))


@pytest.mark.parametrize("name", LIMITS)
def test_a_file_past_a_limit_is_refused(refusals, name):
    assert name in refusals[name]
    assert f"the limit is {LIMITS[name]:,}" in refusals[name]
