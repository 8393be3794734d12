"""A grid of tidy text cells that remember their row numbers.

Cells repeat a great deal, so each is stored as the number of its text, and each text is tidied once.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.formulas import FORMULA

Position: TypeAlias = int | np.integer  # among a sheet's rows, from 0

BLANK = 0
MOST_ROWS = 20_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 300_000_000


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


def check_extent(source: str, rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    for count, most, noun in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > most:
            raise TooLargeError(f"{source} has {count:,} {noun}, and the limit is {most:,}. Use a part of it.")


def _tidy(texts: pl.Series) -> pl.Series:
    """Remove the differences that nobody can see: padding, kinds and runs of spaces, and Unicode normal forms."""
    visible = texts.str.replace_all("[\ufeff\u200b]", "").str.normalize("NFC")
    return visible.str.replace_all(r"[^\S\n]{2,}|[^\S\n ]", " ").str.strip_chars()


def cell_type() -> pl.Categorical:
    """A column type whose numbering of texts belongs to one sheet."""
    return pl.Categorical(pl.Categories.random())


def sheet_of(source: str, cells: pl.DataFrame, kind: pl.Categorical, separator: str = "") -> Sheet:
    """The sheet whose row 1 is the first of `cells`, which are of this `cell_type` and are used up."""
    spellings = _tidy(pl.concat([pl.Series([""]), kind.categories.to_series().fill_null("")]))
    if separator:
        spellings = spellings.str.replace(f"^'{FORMULA}", "$1")
    texts = spellings.unique(maintain_order=True)
    places = spellings.cast(pl.Enum(texts)).to_physical().to_numpy()
    numbers, filled, columns = np.arange(1, cells.height + 1, dtype=np.int32), np.zeros(cells.height, bool), []
    for name in cells.columns:
        columns.append(places.take((cells.drop_in_place(name).to_physical() + 1).fill_null(BLANK).to_numpy()))
        filled |= columns[-1] != BLANK
    while columns and not columns[-1].any():
        columns.pop()
    return Sheet(source, numbers, columns, texts.to_list(), separator).only(filled)


def distinct(*columns: Array) -> tuple[Array, Array]:
    """Where each distinct row of these columns first appears, in order, and which of them every row is."""
    if len(columns) == 1:  # small whole numbers need no hashing
        firsts = np.full(int(columns[0].max(initial=0)) + 1, len(columns[0]), np.int32)
        np.minimum.at(firsts, columns[0], np.arange(len(columns[0]), dtype=np.int32))
        first = firsts[columns[0]]
    else:
        table = pl.DataFrame(list(columns), orient="col")
        first = table.with_row_index().select(pl.first("index").over(table.columns)).to_series().to_numpy()
    opens = first == np.arange(len(first), dtype=np.int32)
    return np.flatnonzero(opens), (np.cumsum(opens, dtype=np.int32) - 1)[first]
