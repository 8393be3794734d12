"""The cells of a tableau that hold violations: numbers, which may be negative or fractional, or marks such as *!*."""

import math
import re
from collections.abc import Mapping

import numpy as np

from triggerlab.formats.sheets.sheet import Sheet
from triggerlab.grammars.rankings.tableaux import MOST_VIOLATIONS, compact
from triggerlab.support.arrays import Array

_NUMBER = re.compile(r"([-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)(?:/([1-9][0-9]*))?!?")
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


def violations_in(text: str) -> float:
    """What a cell means, or NaN if it is no count of violations. A blank is 0."""
    if re.fullmatch(r"(\* ?!? ?)*", text):
        return text.count("*")
    number = _NUMBER.fullmatch(text.replace("−", "-"))
    value = float(number[1].replace(",", ".")) / float(number[2] or 1) if number else math.nan
    return value + 0.0 if abs(value) <= MOST_VIOLATIONS else math.nan  # adding 0 makes -0 plain 0


def read_violations(body: Sheet, constraints: Mapping[int, str]) -> Array:
    """Rows x constraints, from the columns that have these constraints above them."""
    used = np.zeros(len(body.texts), bool)
    for column in constraints:
        used[body.columns[column]] = True
    texts = {place: body.texts[place] for place in np.flatnonzero(used).tolist()}
    values = np.zeros(len(body.texts))
    values[used] = [violations_in(text) for text in texts.values()]

    def refuse(places: list[int], problem: str) -> None:
        for column, name in constraints.items() if places else ():
            if len(rows := np.flatnonzero(np.isin(body.columns[column], places))):
                raise body.fault(rows[0], f"{body.text_at(column, rows[0])!r} under {name} {problem}")

    refuse(
        np.flatnonzero(np.isnan(values)).tolist(),
        "is not a count of violations. Give a number such as 2, -1 or 0.5, or marks such as **. "
        "If the column is not a constraint, head it `notes`.",
    )
    refuse(
        _doubtful(texts, points_are_decimal=body.points_are_decimal),
        "may have decimals or thousands. Add a 0 after decimals, or leave out the thousands mark.",
    )
    values = compact(values)
    return np.column_stack([values[body.columns[column]] for column in constraints])


def _doubtful(texts: Mapping[int, str], *, points_are_decimal: bool) -> list[int]:
    """Such as 1,250, unless another cell shows that its mark is the decimal one."""
    marks = {place: match[1] for place, text in texts.items() if (match := _MAYBE_THOUSANDS.fullmatch(text))}
    decimal = {mark for place, text in texts.items() if place not in marks for mark in ".," if mark in text}
    if points_are_decimal:
        decimal.add(".")
    return [place for place, mark in marks.items() if mark not in decimal]
