"""Running the command line inside the test process."""

import contextlib
import csv
import io
import shlex
from typing import NamedTuple

from triggerlab.cli.main import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def prose(self):
        """The output with its line breaks and padding closed up."""
        return " ".join(self.out.split())


def run(line, *more):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([*shlex.split(line), *map(str, more)])
        except SystemExit as stop:
            status = stop.code or 0
    return Ran(status, out.getvalue(), err.getvalue())


def assert_fits_a_screen(printed):
    """About 30 lines: the verdict and a few rows of each table are printed even if they need a little more."""
    lines = printed.splitlines()
    assert len(lines) <= 33, printed
    assert max(map(len, lines), default=0) <= 100, printed
