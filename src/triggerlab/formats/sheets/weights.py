"""A column of frequencies, spelled as any country's spreadsheet does."""

from collections.abc import Callable

import numpy as np
import polars as pl

from triggerlab.formats.sheets.sheet import THOUSANDS_POINT, Sheet, distinct
from triggerlab.support.arrays import Array

_LARGEST = 1e300  # so that no sum overflows


def read_weights(sheet: Sheet, column: int) -> Array:
    """Each row's number, 0 or more, or NaN where it is blank. Only their proportions count."""
    return read_numbers(sheet, column, as_frequencies=True)


def read_numbers(sheet: Sheet, column: int, *, as_frequencies: bool = False) -> Array:
    """Each row's number, or NaN where it is blank. One decimal mark must fit the whole column."""
    rows, which = distinct(sheet.columns[column])
    texts = pl.Series(sheet.texts_at(column, rows), dtype=pl.String)

    def refuse(wrong: Array, problem: str) -> None:
        if wrong.any():
            first = int(wrong.argmax())
            raise sheet.fault(rows[first], f"{texts[first]!r} {problem}")

    values = texts.cast(pl.Float64, strict=False).to_numpy()
    if not np.isfinite(values).all() or _may_group_thousands(texts):
        values = _in_any_spelling(texts, refuse, sheet.points_are_decimal, as_frequencies)
    refuse((values < 0) & as_frequencies, "is a negative weight. Use 0 or more.")
    refuse(values > _LARGEST, "is too large a weight. Scale the column down.")
    return values[which]


def require_weights(sheet: Sheet, weights: Array) -> None:
    if (blank := np.isnan(weights)).any():
        raise sheet.fault(blank.argmax(), "the weight is blank. Give every form a weight, or remove the column.")


def _may_group_thousands(texts: pl.Series) -> bool:
    """Whether there are points, each with three digits after it."""
    return 0 < texts.str.contains(".", literal=True).sum() == texts.str.contains(THOUSANDS_POINT).sum()


def _in_any_spelling(
    texts: pl.Series, refuse: Callable[[Array, str], None], points_are_decimal: bool, as_frequencies: bool
) -> Array:
    point = _values(texts, decimal=".", thousands=",")
    comma = _values(texts, decimal=",", thousands=".")
    filled = (texts != "").to_numpy()
    not_point, not_comma = filled & np.isnan(point), filled & np.isnan(comma)
    refuse(not_point & not_comma, "is not a number. Write a weight such as 3, 0.25, 1/4 or 25%.")
    if not_point.any():
        refuse(not_comma, f"does not go with {texts[int(not_point.argmax())]!r}. Use one decimal mark in the column.")
        return comma
    # Two readings of frequencies agree if they scale every one alike, since only proportions count.
    direction = (point > comma).astype(int) - (point < comma)
    scalings = direction[filled & (point != 0)]
    if not not_comma.any() and (len(np.unique(scalings)) > 1 or not as_frequencies):
        unsure = texts.str.contains("," if points_are_decimal else "[.,]").to_numpy() & (point != comma)
        refuse(unsure, "may have decimals or thousands. Add a 0 after decimals, or leave out the thousands mark.")
    return point


def _values(texts: pl.Series, decimal: str, thousands: str) -> Array:
    """What each text means where numbers have these marks, or NaN."""
    whole = f"[0-9]*|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+"
    number = f"(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    parts = texts.str.replace("−", "-").str.extract_groups(f"^([-+]?{number})(?: ?(%)| ?/ ?([1-9][0-9]*))?$").struct
    plain = parts[0].str.replace_all(f"[{thousands} '’]", "").str.replace(",", ".")
    divisor = parts[1].str.replace("%", "100").fill_null(parts[2]).fill_null("1")
    return (plain.cast(pl.Float64, strict=False) / divisor.cast(pl.Float64)).to_numpy()
