"""A table of what a learner hears: forms, and perhaps how often each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from triggerlab.core.environment import Input
from triggerlab.formats.selection import Criterion, Grouping
from triggerlab.formats.sheets.sheet import BLANK, Sheet
from triggerlab.formats.sheets.weights import read_weights, require_weights
from triggerlab.formats.table import FormTable, doubtful_weights, headed_as_weights, holds_numbers
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown

_TOTALS = ("total", "totals", "grand total", "sum")


def inputs_from_table(name: str, table: FormTable, where: Sequence[Criterion], by: Grouping | None) -> dict[str, Input]:
    """An input for each value in the column `by`, from the rows that pass the conditions."""
    if "form" not in table.columns:
        raise table.fault("an input has one form a row. Head the column `form`.")
    keys = [condition.key for condition in where] + ([by.key] if by else [])
    selecting = [_column(table, key) for key in keys]
    others = [column for column in table.others(["form"]) if column not in selecting]
    weight_column = _weight_column(table, others)
    unused = [column for column in others if column != weight_column]
    body = _select_rows(table, where)
    parts = {"": body}
    if by:
        values, _, value_of_row = body.labels(_column(table, by.key))
        numbers: dict[str, int] = {}
        part_of_row = np.array([numbers.setdefault(by.part_of(value), len(numbers)) for value in values])[value_of_row]
        parts = {part: body.only(part_of_row == numbers[part]) for part in by.in_order(numbers)}
    return {value: _input(name, replace(table, body=part), weight_column, unused) for value, part in parts.items()}


def with_heading_as_form(table: FormTable, heading: str) -> FormTable:
    """Work on hidden structure heads the forms `overt`, and their probabilities `p`."""
    ours = {heading: "form"} | ({"p": "weight"} if heading == "overt" and not headed_as_weights(table) else {})
    return replace(table, columns={ours.get(given, given): column for given, column in table.columns.items()})


def _input(name: str, table: FormTable, weight_column: int | None, unused: list[int]) -> Input:
    body, column = table.body, table.columns["form"]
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
    spelled = table.columns.get("sentence")
    if spelled is None or (body.columns[spelled] == BLANK).any():
        return Input(heard, name, _note(table, weight_column, unused, rows=len(body), forms=len(forms)))
    texts, _, text_of = body.labels(spelled)
    note = _note(table, weight_column, [each for each in unused if each != spelled], rows=len(body), forms=len(forms))
    note += f" {table.heading(spelled)!r} is used only for likelihoods, in a theory with a lexicon."
    return Input(heard, name, note, sentences=dict(zip(texts, np.bincount(text_of, weights).tolist())))


def _column(table: FormTable, key: str) -> int:
    if key.casefold() not in table.columns:
        raise unknown(f"column of {table.body.source} called", key, table.columns)
    return table.columns[key.casefold()]


def _select_rows(table: FormTable, where: Sequence[Criterion]) -> Sheet:
    body = table.body
    for condition in where:
        column = _column(table, condition.key)
        texts, _, text_of_row = body.labels(column)
        body = body.only(np.array([condition.holds(text) for text in texts])[text_of_row])
        if not body:
            raise TriggerlabError(f'No row of {body.source} is left after --where "{condition}". Select more of it.')
    return body


def _weight_column(table: FormTable, others: list[int]) -> int | None:
    if "weight" in table.columns:
        return table.columns["weight"]
    headed = headed_as_weights(table)
    if len(headed) == 1:
        return headed[0]
    if headed:
        raise doubtful_weights(table, headed)
    if "grammar" in table.columns:  # a space file's parameters are numbers too, but nobody means them as weights
        return None
    if numeric := [column for column in others if holds_numbers(table, column)]:
        raise doubtful_weights(table, numeric)
    return None


def _is_total(form: str, weights: Array) -> bool:
    return form.casefold().rstrip(":") in _TOTALS and bool(np.isclose(weights[-1], weights[:-1].sum(), rtol=0.02))


def _note(table: FormTable, weight_column: int | None, unused: list[int], *, rows: int, forms: int) -> str:
    weighing = "each row counts once" if weight_column is None else f"weighted by {table.heading(weight_column)!r}"
    below = f" below row {table.header.number}" if table.header.number > 1 else ""
    note = f"{counted(forms, 'form')} in {counted(rows, 'row')}{below}, {weighing}."
    if rows > forms:
        note += " The rows of a repeated form are added up."
    if unused:
        note += f" Not used: {listing([repr(table.heading(column)) for column in unused])}."
    return note
