"""Columns of result tables that name a space's grammars, forms and parameters."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl

from triggerlab.core.parameters import Parameter
from triggerlab.formats.space_table import parameter_heading
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, offsets_of, rows_of

_ROWS_A_FRAME = 250_000


def text_column(texts: Sequence[str | None]) -> pl.Series:
    return pl.Series(texts, dtype=pl.String)


def joined(names: pl.Series, entries: Array, offsets: Array) -> pl.Series:
    """For each row of a flat array, its entries' names with commas between; null if it has none."""
    rows = pl.DataFrame({"row": rows_of(offsets), "name": names.gather(entries)})
    found = rows.group_by("row", maintain_order=True).agg(pl.col("name").str.join(", "))
    return text_column([None] * (len(offsets) - 1)).scatter(found["row"], found["name"])


def parameter_columns(
    parameters: Sequence[Parameter], codes: Array, marks: Sequence[str], taken: Collection[str]
) -> dict[str, pl.Series]:
    """A column for each parameter, from a row of `codes` each. Code -1 is the last of `marks`, and so on.

    `taken` has the headings of the table's other columns.
    """
    columns = {}
    for parameter, column in zip(parameters, codes):
        spellings = text_column([*parameter.values, *marks])
        columns[parameter_heading(parameter.name, taken)] = spellings.gather(column)
    return columns


def setting_columns(space: Space, grammars: Array, taken: Collection[str]) -> dict[str, pl.Series]:
    return parameter_columns(space.parameters, space.settings[grammars].T, ["*"], taken)


def in_pieces(items: Array, rows_each: Array) -> Iterator[Array]:
    """The items in runs that each make a frame of moderate size."""
    piece_of = offsets_of(rows_each)[:-1] // _ROWS_A_FRAME
    return iter(np.split(items, np.flatnonzero(np.diff(piece_of)) + 1))
