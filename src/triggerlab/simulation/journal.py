"""A simulation's finished chunks on disk, so that it can be resumed and can outgrow memory.

It is an SQLite database, whose transactions survive a kill. docs/internals/unfinished.md gives the format.
"""

import json
import math
import sqlite3
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from triggerlab.simulation.jobs import Chunk
from triggerlab.simulation.rows import columns_of, runs_from
from triggerlab.simulation.scheduling import Span
from triggerlab.simulation.tallies import Histogram, Tally
from triggerlab.support.errors import TriggerlabError

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"TrLb")
_TABLES = (
    "CREATE TABLE job (description TEXT)",
    "CREATE TABLE pieces (scenario INTEGER, first INTEGER, runs INTEGER, layout TEXT, checksum INTEGER, data BLOB, "
    "PRIMARY KEY (scenario, first))",
)


def journal_path(output: Path) -> Path:
    return output.with_name(output.name + ".unfinished")


class Journal:
    """At `path`, and locked against other runs while open; or, with no path, in a temporary file."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        with self._explaining_errors():
            # Polars draws the rows of a Parquet file from a thread of its own.
            database = sqlite3.connect(path.absolute() if path else "", timeout=0, check_same_thread=False)
            self._database = database
            self.close = weakref.finalize(self, database.close)
            try:
                self._claim()
            except BaseException:
                self.close()
                raise

    @property
    def description(self) -> dict[str, Any] | None:
        """What the stored chunks are chunks of; None if there are none."""
        with self._explaining_errors():
            found = self._database.execute("SELECT description FROM job WHERE EXISTS (SELECT * FROM pieces)").fetchone()
            return found and json.loads(found[0])

    def begin(self, description: dict[str, Any]) -> None:
        with self._explaining_errors(), self._database:
            self._database.execute("DELETE FROM job")
            self._database.execute("INSERT INTO job VALUES (?)", [json.dumps(description)])

    def add(self, chunks: Iterable[Chunk]) -> None:
        with self._explaining_errors(), self._database:
            self._database.executemany("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?)", map(_encode, chunks))

    def rewrite(self, chunk: Chunk) -> None:
        """Store other contents for a span that is already there."""
        scenario, first, _, *contents = _encode(chunk)
        statement = "UPDATE pieces SET layout = ?, checksum = ?, data = ? WHERE scenario = ? AND first = ?"
        with self._explaining_errors(), self._database:
            self._database.execute(statement, [*contents, scenario, first])

    def chunks(self) -> Iterator[Chunk]:
        """In order of scenario and run."""
        with self._explaining_errors():
            for *span, layout, checksum, data in self._database.execute(
                "SELECT * FROM pieces ORDER BY scenario, first"
            ):
                if checksum != _checksum(Span(*span), layout, data):
                    raise sqlite3.DatabaseError("a checksum is wrong")
                yield _decode(Span(*span), layout, data)

    def delete(self) -> None:
        self.close()
        if self.path:
            self.path.unlink(missing_ok=True)

    def _claim(self) -> None:
        """Take the lock, and create the tables or check their format."""
        run = self._database.execute
        run("PRAGMA locking_mode = EXCLUSIVE")
        run("BEGIN EXCLUSIVE")
        if not run("SELECT * FROM sqlite_master").fetchone():
            marks = f"PRAGMA application_id = {_APPLICATION}", f"PRAGMA user_version = {FORMAT_VERSION}"
            for statement in (*_TABLES, *marks):
                run(statement)
        run("COMMIT")
        if run("PRAGMA application_id").fetchone() != (_APPLICATION,):
            raise sqlite3.DatabaseError("another program wrote it")
        if (version := run("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
            raise TriggerlabError(
                f"{self.path} is in format {version}, and this triggerlab reads format {FORMAT_VERSION}. "
                "Resume with the version that wrote it, or delete it to start again."
            )

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        name = self.path or "a temporary file"
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise TriggerlabError(f"Another run is using {name}. Let it finish, or write elsewhere.") from error
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL and self.path:
                raise TriggerlabError(
                    f"Cannot write {name}: the disk is full. Make room, and add --resume to carry on."
                ) from error
            raise TriggerlabError(f"Cannot use {name}: {error}. Check the folder's permissions and space.") from error
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise TriggerlabError(f"{name} cannot be resumed ({error}). Delete it to start again.") from error


def _encode(chunk: Chunk) -> tuple[Any, ...]:
    span, tally, rows = chunk
    arrays = {
        "tally.counts": np.array([tally.successes, tally.timed_out, *tally.successes_at], np.int64),
        "tally.sentences": np.array(tally.sentences, np.int64),
        **({} if tally.sums is None else {"tally.sums": tally.sums}),
        **(columns_of(rows) if rows else {}),
    }
    layout = json.dumps([[name, array.dtype.str, array.shape] for name, array in arrays.items()])
    data = b"".join([array.tobytes() for array in arrays.values()])
    return *span, layout, _checksum(span, layout, data), data


def _decode(span: Span, layout: str, data: bytes) -> Chunk:
    arrays, offset = {}, 0
    for name, kind, shape in json.loads(layout):
        arrays[name] = np.frombuffer(data, kind, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    counts = arrays.pop("tally.counts")
    tally = Tally(
        runs=span.runs,
        successes=int(counts[0]),
        timed_out=int(counts[1]),
        successes_at=counts[2:].copy(),  # a view would keep all the chunk's rows in memory
        sentences=Histogram(*arrays.pop("tally.sentences").copy()),
        sums=arrays.pop("tally.sums").copy() if "tally.sums" in arrays else None,
    )
    return Chunk(span, tally, runs_from(arrays) if arrays else None)


def _checksum(span: Span, layout: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(f"{span.scenario} {span.first} {span.runs} {layout}".encode()))
