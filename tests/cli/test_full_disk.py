import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "triggerlab", "learnability", "v2", "--format"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("format", ["table", "csv"])
def test_a_full_disk_on_stdout_gets_one_message(format):
    with Path("/dev/full").open("w") as full:
        ran = subprocess.run([*COMMAND, format], stdout=full, stderr=subprocess.PIPE, text=True)
    assert ran.returncode == 2
    assert ran.stderr.startswith("Error: Cannot write the output: No space left")
    assert ran.stderr.count("\n") == 1


@pytest.mark.skipif(os.name == "nt", reason="POSIX pipes")
def test_a_reader_that_has_gone_is_no_error_to_report():
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*COMMAND, "csv"], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert ran.stderr == ""


WINDOWS_PIPE = """
import errno, io, os, sys

class Gone(io.FileIO):
    def write(self, data):
        if os.path.samestat(os.fstat(1), os.stat(os.devnull)):
            return len(data)
        raise OSError(errno.EINVAL, "Invalid argument")

sys.stdout = io.TextIOWrapper(io.BufferedWriter(Gone(1, "w", closefd=False)))
from triggerlab.cli.main import program
program()
"""


@pytest.mark.parametrize("words", ["learnability v2", "show stress --forms --format csv", "--help"])
def test_nor_is_it_where_a_broken_pipe_is_an_invalid_argument(words):
    ran = subprocess.run([sys.executable, "-c", WINDOWS_PIPE, *words.split()], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (1, "")
