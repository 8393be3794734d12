"""Tables whose columns have names and types: Parquet, JSON, and the data frames of Polars and pandas."""

import io
from itertools import chain
from typing import Any

import polars as pl

from triggerlab.formats.file import File
from triggerlab.formats.sheets.sheet import CELLS_A_PIECE, THOUSANDS_POINT, Sheet, check_extent, sheet_of
from triggerlab.support.errors import TriggerlabError


def read_parquet(file: File) -> Sheet:
    try:
        table = pl.scan_parquet(io.BytesIO(file.data))
        check_extent(str(file), table.select(pl.len()).collect().item(), len(table.collect_schema()))
        return _sheet(str(file), table.collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise TriggerlabError(f"{file} is a Parquet file, but is cut short or damaged. Write it again.") from error


def read_json(file: File) -> Sheet:
    """A list with an object for each row, or such objects one to a line."""
    text = file.text.strip()
    read = pl.read_json if text.startswith("[") else pl.read_ndjson
    try:
        frame = read(io.BytesIO(text.encode()), infer_schema_length=None)
    except pl.exceptions.PolarsError as error:
        raise TriggerlabError(
            f'{file} is not a JSON table, or is cut short. Write a list of rows, as in [{{"form": "S V", "count": 3}}].'
        ) from error
    check_extent(str(file), *frame.shape)
    return _sheet(str(file), frame)


def file_of(frame: Any) -> File:
    """A Polars or pandas frame as a file in memory, so that it serves wherever a file does."""
    table = frame.lazy().collect() if isinstance(frame, pl.DataFrame | pl.LazyFrame) else _from_pandas(frame)
    if table.is_empty():
        raise TriggerlabError("The data frame has no rows. Give it one for each form.")
    if objects := [column.name for column in table if column.dtype == pl.Object]:
        raise TriggerlabError(f"The data frame's column {objects[0]!r} holds Python objects. Make it text or numbers.")
    parquet = io.BytesIO()
    table.write_parquet(parquet, compression="uncompressed", statistics=False)
    return File("the data frame", parquet.getvalue())


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Polars's own conversion would need pyarrow."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()  # as after groupby("form")
    columns: dict[str, pl.Series] = {}
    for heading, column in frame.items():
        if str(heading) in columns:
            raise TriggerlabError(f"Two columns of the data frame are headed {heading!r}. Rename or remove one.")
        values = column.to_numpy()
        if values.dtype.kind in "biuf":
            columns[str(heading)] = pl.Series(values, nan_to_null=True)
        else:
            cells = [None if missing else _spell(value) for value, missing in zip(values, column.isna())]
            columns[str(heading)] = pl.Series(cells, dtype=pl.String)
    return pl.DataFrame(columns)


def _spell(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple | set) else str(value)


def _sheet(source: str, frame: pl.DataFrame) -> Sheet:
    """The column names are row 1."""
    header = pl.DataFrame({name: [name] for name in frame.columns})
    pieces = frame.iter_slices(CELLS_A_PIECE // max(frame.width, 1))
    texts = (pl.DataFrame([_as_text(source, column) for column in piece]) for piece in pieces)
    # A cell that holds a number is never ambiguous.
    ambiguous = any(column.str.contains(THOUSANDS_POINT).any() for column in frame if column.dtype == pl.String)
    return sheet_of(source, chain([header], texts), points_are_decimal=not ambiguous)


def _as_text(source: str, column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    try:
        if column.dtype == pl.List:  # a grammar's forms
            return column.cast(pl.List(pl.String)).list.join(", ")
        if not column.dtype.is_nested():
            return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        pass
    raise TriggerlabError(f"In {source}, {column.name!r} does not hold text or numbers. Give each row one value.")
