"""A grid of tidy text cells that remember their row numbers.

Cells repeat a great deal, so each is stored as the number of its text, and each text is tidied once.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError, check_limits
from triggerlab.support.formulas import FORMULA

Position: TypeAlias = int | np.integer  # among a sheet's rows, from 0

BLANK = 0
MOST_ROWS = 20_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 300_000_000
CELLS_A_PIECE = 2**21  # how many are held as text at once
THOUSANDS_POINT = r"\.[0-9]{3}$"  # or a decimal point
_SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#N/A", "#NUM!", "#NULL!", "#ERROR!"}


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it, from 1
    cells: list[str]  # one for each column of the sheet; "" is blank


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of a text file or a worksheet that are not blank."""

    source: str  # the file, and the worksheet if there are several
    numbers: Array
    columns: list[Array]  # each cell's place in `texts`
    texts: list[str]
    separator: str = ""  # none in a worksheet
    points_are_decimal: bool = False  # whether 1.234 cannot be over a thousand
    name: str = ""  # of a worksheet

    def __len__(self) -> int:
        return len(self.numbers)

    def rows(self) -> Iterator[Row]:
        for row, number in enumerate(self.numbers):
            yield Row(int(number), [self.texts[column[row]] for column in self.columns])

    def text_at(self, column: int, row: Position) -> str:
        return self.texts[self.columns[column][row]]

    def texts_at(self, column: int, rows: Array) -> list[str]:
        return [self.texts[place] for place in self.columns[column][rows].tolist()]

    def labels(self, column: int) -> tuple[list[str], Array, Array]:
        """A column's distinct texts, where each first appears, and which of them every row has."""
        rows, which = distinct(self.columns[column])
        texts = self.texts_at(column, rows)
        for text, row in zip(texts, rows):
            if "\n" in text:
                raise self.fault(row, f"{text[:60]!r} has a line break in it. Remove it, or close the quote before it.")
            if text in _SPREADSHEET_ERRORS:
                raise self.fault(row, f"{text} is a spreadsheet's error. Type text such as +V2 with a ' before it.")
        return texts, rows, which

    def only(self, rows: slice | Mask) -> "Sheet":
        if not isinstance(rows, slice) and rows.all():
            return self
        return replace(self, numbers=self.numbers[rows], columns=[column[rows] for column in self.columns])

    def fault(self, row: Position, problem: str) -> TriggerlabError:
        """The error for the row at this position."""
        return fault(self.source, self.numbers[row], problem)


def fault(source: object, number: int, problem: str) -> TriggerlabError:
    return TriggerlabError(f"{source}, row {number}: {problem}")


def check_extent(source: str, rows: int, columns: int) -> None:
    limits = [(rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns"), (rows * columns, MOST_CELLS, "cells")]
    check_limits(source, limits, "Use a part of it.")


def sheet_of(source: str, pieces: Iterable[pl.DataFrame], separator: str = "", *, points_are_decimal: bool) -> Sheet:
    """The sheet with these text cells, given a few rows at a time from row 1 on."""
    categories, codes = _encode(pieces)
    texts, places = _tidy(categories.cast(pl.String), marked=bool(separator))
    category_codes = categories.to_physical().to_numpy()
    place_of_code = np.zeros(int(category_codes.max()) + 1, places.dtype)
    place_of_code[category_codes] = places
    columns = [_narrow(place_of_code.take(np.concatenate(codes.pop(name)))) for name in list(codes)]
    while columns and not columns[-1].any():
        columns.pop()
    height = len(columns[0]) if columns else 0
    filled = reduce(np.logical_or, columns, np.zeros(height, bool))
    numbers = np.arange(1, height + 1, dtype=np.int32)
    return Sheet(source, numbers, columns, texts, separator, points_are_decimal).only(filled)


def _encode(pieces: Iterable[pl.DataFrame]) -> tuple[pl.Series, dict[str, list[Array]]]:
    """The distinct spellings as categories, blank first, and each column's cells as Polars's codes for them."""
    # A text keeps its code for as long as a categorical series lives.
    categories = [pl.Series([""], dtype=pl.Categorical)]
    blank = categories[0].to_physical().item()
    codes: dict[str, list[Array]] = {}
    for piece in pieces:
        # Most cells repeat the one above, and need not be looked up.
        differs = pl.all().ne_missing(pl.all().shift())
        starts_run = piece.select(differs | (pl.int_range(pl.len()) == 0))
        for cells, starts in zip(piece, starts_run):
            runs = cells.filter(starts).cast(pl.Categorical)
            categories.append(runs.unique().drop_nulls())
            run_codes = runs.to_physical().fill_null(blank).to_numpy()
            lengths = np.diff(np.flatnonzero(starts.to_numpy()), append=piece.height)
            codes.setdefault(cells.name, []).append(_narrow(run_codes).repeat(lengths))
    met = pl.concat(categories, rechunk=True)
    firsts, _ = distinct(met.to_physical().to_numpy())
    return met[firsts], codes


def _tidy(spellings: pl.Series, *, marked: bool) -> tuple[list[str], Array]:
    """Texts without the differences that nobody can see, and each spelling's place among them.

    These are padding, kinds and runs of spaces, Unicode normal forms and, if `marked`, the apostrophe before a formula.
    """
    suspects = spellings.str.contains("[^ -~]|^[ ']| $|  ").arg_true()
    tidy = spellings[suspects].str.replace_all("[\ufeff\u200b]", "").str.normalize("NFC")
    tidy = tidy.str.replace_all(r"[^\S\n]{2,}|[^\S\n ]", " ").str.strip_chars()
    if marked:
        tidy = tidy.str.replace(f"^'{FORMULA}", "$1")
    if tidy.equals(spellings[suspects]):
        return spellings.to_list(), _narrow(np.arange(len(spellings)))
    spellings = spellings.scatter(suspects, tidy)
    firsts, places = distinct(spellings)
    return spellings[firsts].to_list(), _narrow(places)


def _narrow(places: Array) -> Array:
    return places.astype(np.min_scalar_type(places.max(initial=BLANK)), copy=False)


def distinct(*columns: Array | pl.Series) -> tuple[Array, Array]:
    """Where each distinct row of these columns first appears, in order, and which of them every row is."""
    if len(columns) == 1 and isinstance(columns[0], np.ndarray):  # small whole numbers need no hashing
        firsts = np.full(int(columns[0].max(initial=0)) + 1, len(columns[0]), np.int32)
        np.minimum.at(firsts, columns[0], np.arange(len(columns[0]), dtype=np.int32))
        first = firsts[columns[0]]
    else:
        table = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
        first = table.with_row_index().select(pl.first("index").over(table.columns)).to_series().to_numpy()
    opens = first == np.arange(len(first), dtype=np.int32)
    return np.flatnonzero(opens), (np.cumsum(opens, dtype=np.int32) - 1)[first]
