"""Columns of result tables, from arrays that may hold fractions."""

import sys
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
import polars as pl

from triggerlab.support.arrays import Array, Number
from triggerlab.support.errors import TooLargeError


def number_column(values: Array | Iterable[Number | None], exact: bool) -> pl.Series:
    """Floats, or if `exact` fractions as text such as '2/5'. NaN and None are undefined."""
    if exact:
        return pl.Series([_fraction_text(value) for value in values], dtype=pl.String)
    return pl.Series(np.asarray(values if isinstance(values, np.ndarray) else list(values), float), nan_to_null=True)


def count_column(counts: Iterable[int | None], most: int) -> pl.Series:
    """Whole numbers of up to `most`, with every digit. Past the 38 digits that a number column holds, they are text."""
    if most >= 10**38:
        return pl.Series([None if count is None else str(count) for count in counts], dtype=pl.String)
    return pl.Series(list(counts), dtype=pl.Int64 if most < 2**63 else pl.Int128)


def as_floats(column: pl.Series) -> Array:
    """The reverse of `number_column`, for figures. What is undefined is NaN."""
    if column.dtype == pl.String:
        return np.array([np.nan if text is None else float(Fraction(text)) for text in column])
    return column.to_numpy()


def _fraction_text(value: Number | None) -> str | None:
    if value is None or value != value:
        return None
    try:
        return str(Fraction(value))
    except ValueError as error:
        limit = sys.get_int_max_str_digits()
        raise TooLargeError(f"These fractions have over {limit:,} digits. Leave out --exact.") from error


def unvaried(**counts: int) -> list[str]:
    """The label columns to leave out of a table: those that would have only one value."""
    return [name for name, count in counts.items() if count == 1]
