"""A table as data: whole, at full precision, and written a piece at a time where the format allows."""

import io
import json
import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import polars as pl
import polars.selectors as cs

from triggerlab.support.errors import TooLargeError, TriggerlabError, listing
from triggerlab.support.formulas import FORMULA
from triggerlab.views.document import Table

ENDINGS = {
    ".txt": "table",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".md": "markdown",
    ".tex": "latex",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
BINARY_FORMATS = ("parquet", "xlsx")
TEXT_FORMATS = tuple(format for format in ENDINGS.values() if format not in BINARY_FORMATS)

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_MOST_ROWS = {"markdown": 100_000, "latex": 100_000, "xlsx": 1_000_000}
_ROWS_A_WRITE = 200_000
_LONGEST_EXCEL_CELL = 32_767
_LEAST_ROUNDED_BY_EXCEL = 10**15
_ROWS_A_GROUP = 2**17


def format_of(path: str | Path, endings: dict[str, str]) -> str:
    ending = Path(path).suffix.casefold()
    if ending not in endings:
        choices = listing(list(endings), last="or", most=20)
        raise TriggerlabError(f"The ending of {path} must say which format to write: {choices}.")
    return endings[ending]


def check_rows(format: str, rows: int) -> None:
    """For a table whose length is known before it is made."""
    if rows > _MOST_ROWS.get(format, rows):
        raise TooLargeError(f"{rows:,} rows are too many for {format}, which takes {_MOST_ROWS[format]:,}. Use csv.")


def delimited(frame: pl.DataFrame, *, header: bool = True, separator: str = ",") -> str:
    """CSV. Text that would run as a formula gets the apostrophe that spreadsheets use to mark text."""
    guarded = frame.cast({name: pl.String for name, kind in frame.schema.items() if kind in (pl.Enum, pl.Categorical)})
    # Looking is ten times quicker than replacing, and most columns have nothing to replace.
    risky = [text.name for text in guarded if text.dtype == pl.String and text.str.contains(f"^{FORMULA}").any()]
    guarded = guarded.with_columns(cs.by_name(risky).str.replace(f"^{FORMULA}", "'$1"))
    guarded.columns = pl.Series(frame.columns).str.replace(f"^{FORMULA}", "'$1").to_list()
    return guarded.write_csv(include_header=header, separator=separator)


def write_text(frames: Iterable[pl.DataFrame], format: str, stream: TextIO) -> None:
    """Write a table, given as one or more pieces."""
    if format == "markdown":
        from triggerlab.views.markup import markdown

        whole = whole_frame(frames, format)
        table = Table(whole, headings={name: name for name in whole.columns}, shorten="never")
        print(markdown(table), file=stream)
    elif format == "json":
        _write_json(_slices(frames), stream)
    elif format == "jsonl":
        stream.writelines("\n".join(_json_objects(piece)) + "\n" for piece in _slices(frames) if piece.height)
    else:
        for position, piece in enumerate(_slices(frames)):
            stream.write(delimited(piece, header=position == 0, separator=_SEPARATORS[format]))


def _slices(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """An empty frame is kept, for its header."""
    for frame in frames:
        yield from frame.iter_slices(_ROWS_A_WRITE) if frame.height else [frame]


def _write_json(pieces: Iterable[pl.DataFrame], stream: TextIO) -> None:
    """A list, with an object on each line."""
    stream.write("[")
    for position, piece in enumerate(piece for piece in pieces if piece.height):
        if position:
            stream.write(",\n")
        stream.write(",\n".join(_json_objects(piece)))
    stream.write("]\n")


def _json_objects(frame: pl.DataFrame) -> list[str]:
    """JSON has no infinite number, and Polars would write null. So it is text, which most languages can convert."""
    objects = frame.write_ndjson().rstrip("\n").split("\n")
    for column in frame.select(cs.float()):
        for row in column.is_infinite().arg_true():
            cells = json.loads(objects[row]) | {column.name: "Infinity" if column[row] > 0 else "-Infinity"}
            objects[row] = json.dumps(cells, ensure_ascii=False, separators=(",", ":"))
    return objects


def write_binary(frames: Iterable[pl.DataFrame], format: str, path: Path) -> None:
    if format == "parquet":
        # Parquet has no integers of 128 bits, and other programs would read them as bytes.
        _write_parquet((frame.cast({pl.Int128: pl.Decimal(38, 0)}) for frame in frames), path)
    else:
        path.write_bytes(_workbook(whole_frame(frames, format)))


def _workbook(table: pl.DataFrame) -> bytes:
    """It is made in memory, since XlsxWriter cannot clean up after a disk that fills."""
    from xlsxwriter import Workbook

    packed = io.BytesIO()
    with Workbook(packed, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([table.columns, *table.iter_rows()]):
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and len(cell) > _LONGEST_EXCEL_CELL:
                    raise TooLargeError(f"A cell under {table.columns[column]!r} is too long for xlsx. Use csv.")
                is_long = isinstance(cell, int) and abs(cell) >= _LEAST_ROUNDED_BY_EXCEL
                if is_long or isinstance(cell, str) or (isinstance(cell, float) and not math.isfinite(cell)):
                    sheet.write_string(row, column, str(cell))
                else:
                    sheet.write(row, column, cell)
    return packed.getvalue()


def whole_frame(frames: Iterable[pl.DataFrame], format: str) -> pl.DataFrame:
    pieces, rows = [], 0
    for frame in frames:
        pieces.append(frame)
        if (rows := rows + frame.height) > _MOST_ROWS[format]:
            raise TooLargeError(f"This table has over {_MOST_ROWS[format]:,} rows, too many for {format}. Use csv.")
    return pl.concat(pieces)


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """A row group at a time. The bytes depend on the rows alone, not on how they were cut into frames."""
    groups = _row_groups(frames)
    first = next(groups)
    try:
        if first.height < _ROWS_A_GROUP:
            first.write_parquet(path)
        else:
            _write_through_files(chain([first], groups), path)
    except pl.exceptions.ComputeError as error:
        if "os error" in str(error):  # Polars reports a full disk as an error of its own
            raise OSError(str(error).rpartition(": ")[2]) from error
        raise


def _write_through_files(groups: Iterable[pl.DataFrame], path: Path) -> None:
    """Polars streams only from files, so each group waits in one, on the disk that is to hold the whole."""
    with TemporaryDirectory(prefix=".", dir=path.parent if path.is_file() else None) as folder:
        parts = []
        for number, group in enumerate(groups):
            parts.append(Path(folder, f"{number}.arrow"))
            group.write_ipc(parts[-1], compression="lz4")
        pl.scan_ipc(parts, glob=False).sink_parquet(path, row_group_size=_ROWS_A_GROUP)


def _row_groups(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting, rows = [], 0
    for frame in frames:
        waiting.append(frame)
        rows += frame.height
        while rows >= _ROWS_A_GROUP:
            whole = pl.concat(waiting, rechunk=False)
            yield whole.head(_ROWS_A_GROUP).rechunk()
            waiting, rows = [whole.slice(_ROWS_A_GROUP)], rows - _ROWS_A_GROUP
    yield pl.concat(waiting, rechunk=True)
