"""A table as data: whole, at full precision, and written a piece at a time where the format allows."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import polars as pl
import polars.selectors as cs

from triggerlab.support.errors import TooLargeError, TriggerlabError, listing
from triggerlab.support.formulas import FORMULA
from triggerlab.views.document import Table
from triggerlab.views.parquet import write_parquet

ENDINGS = {
    ".txt": "table",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".md": "markdown",
    ".tex": "latex",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
TEXT_FORMATS = ("table", "csv", "tsv", "json", "markdown", "latex")
MOST_ROWS = {"markdown": 100_000, "latex": 100_000, "xlsx": 1_000_000}

_ROWS_A_WRITE = 200_000


def format_of(path: str | Path, endings: dict[str, str]) -> str:
    ending = Path(path).suffix.casefold()
    if ending not in endings:
        choices = listing(list(endings), last="or", most=20)
        raise TriggerlabError(f"The ending of {path} must say which format to write: {choices}.")
    return endings[ending]


def delimited(frame: pl.DataFrame, *, header: bool = True, separator: str = ",") -> str:
    """CSV. Text that would run as a formula gets the apostrophe that spreadsheets use to mark text."""
    guarded = frame.with_columns(
        (cs.string() | cs.enum() | cs.categorical()).cast(pl.String).str.replace(f"^{FORMULA}", "'$1")
    )
    guarded.columns = pl.Series(frame.columns).str.replace(f"^{FORMULA}", "'$1").to_list()
    return guarded.write_csv(include_header=header, separator=separator)


def write_text(frames: Iterable[pl.DataFrame], format: str, stream: TextIO) -> None:
    """Write a table, given as one or more pieces."""
    if format in ("markdown", "latex"):
        from triggerlab.views import markup

        whole = _gathered(frames, format)
        table = Table(whole, headings={name: name for name in whole.columns}, most_rows=whole.height)
        stream.write(getattr(markup, format)(table) + "\n")
        return
    pieces = (piece for frame in frames for piece in (frame.iter_slices(_ROWS_A_WRITE) if frame.height else [frame]))
    if format == "json":
        stream.write("[")
        for position, piece in enumerate(piece for piece in pieces if piece.height):
            stream.write(",\n" * bool(position) + piece.write_ndjson().rstrip("\n").replace("\n", ",\n"))
        stream.write("]\n")
        return
    for position, piece in enumerate(pieces):
        stream.write(delimited(piece, header=not position, separator="\t" if format == "tsv" else ","))


def write_binary(frames: Iterable[pl.DataFrame], format: str, path: Path) -> None:
    if format == "parquet":
        write_parquet(frames, path)
        return
    from xlsxwriter import Workbook

    whole = _gathered(frames, format)
    with path.open("wb") as file, Workbook(file, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([whole.columns, *whole.iter_rows()]):
            for column, cell in enumerate(cells):
                (sheet.write_string if isinstance(cell, str) else sheet.write)(row, column, cell)


def _gathered(frames: Iterable[pl.DataFrame], format: str) -> pl.DataFrame:
    pieces, rows = [], 0
    for frame in frames:
        pieces.append(frame)
        if (rows := rows + frame.height) > MOST_ROWS[format]:
            raise TooLargeError(f"This table has over {MOST_ROWS[format]:,} rows, too many for {format}. Use csv.")
    return pl.concat(pieces)
