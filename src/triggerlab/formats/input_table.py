"""A table of what a learner hears: forms, and perhaps how often each."""

import numpy as np

from triggerlab.core.environment import Input
from triggerlab.formats.sheets.sheet import BLANK, distinct
from triggerlab.formats.sheets.weights import read_weights, require_weights
from triggerlab.formats.table import Table
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted, listing

WEIGHT_HEADINGS = ("weight", "weights", "count", "counts", "frequency", "freq", "tokens", "n", "probability", "share")
_TOTALS = ("total", "totals", "grand total", "sum")


def input_from_table(name: str, table: Table) -> Input:
    if "form" not in table.columns:
        raise table.fault("an input has one form a row. Head the column `form`.")
    body, column, weight_column = table.body, table.columns["form"], _weight_column(table)
    if weight_column is None:
        body = body.only(body.columns[column] != BLANK)
        weights = np.ones(len(body))
    else:
        body = body.only((body.columns[column] != BLANK) | (body.columns[weight_column] != BLANK))
        weights = read_weights(body, weight_column)
        require_weights(body, weights)
    forms, rows, form_of = body.labels(column)
    if "" in forms:
        raise body.fault(rows[forms.index("")], "there is a weight but no form. Add the form, or remove the row.")
    if not weights.any():
        raise table.fault("no form under this header has a weight above 0. Add one.")
    if len(forms) > 1 and _is_total(body.text_at(column, -1), weights):
        raise body.fault(-1, "this looks like the total of the rows above. Remove it.")
    heard = dict(zip(forms, np.bincount(form_of, weights).tolist()))
    return Input(heard, name, _note(table, weight_column, rows=len(body), forms=len(forms)))


def _weight_column(table: Table) -> int | None:
    found = [column for heading, column in table.columns.items() if heading in WEIGHT_HEADINGS]
    if "weight" in table.columns or len(found) == 1:
        return table.columns.get("weight", found[0])
    # The parameters of a space file are numbers too, but nobody means them as weights.
    others = [] if "grammar" in table.columns else table.others(["form"])
    if doubtful := found or [column for column in others if _holds_numbers(table, column)]:
        headings = listing([repr(table.heading(column)) for column in doubtful], last="or")
        raise table.fault(f"the weights may be in {headings}. Head their column `weight`, or start a heading with #.")
    return None


def _holds_numbers(table: Table, column: int) -> bool:
    texts = table.body.texts_at(column, distinct(table.body.columns[column])[0])
    return 2 * sum(text.lstrip("-+.,")[:1].isdecimal() for text in texts) > sum(map(bool, texts))


def _is_total(form: str, weights: Array) -> bool:
    return form.casefold().rstrip(":") in _TOTALS and bool(np.isclose(weights[-1], weights[:-1].sum(), rtol=0.02))


def _note(table: Table, weight_column: int | None, *, rows: int, forms: int) -> str:
    weighing = "each row counts once" if weight_column is None else f"weighted by {table.heading(weight_column)!r}"
    below = f" below row {table.header.number}" if table.header.number > 1 else ""
    note = f"{counted(forms, 'form')} in {counted(rows, 'row')}{below}, {weighing}."
    if rows > forms:
        note += " The rows of a repeated form are added up."
    if unused := [repr(table.heading(column)) for column in table.others(["form"]) if column != weight_column]:
        note += f" Not used: {listing(unused)}."
    return note
