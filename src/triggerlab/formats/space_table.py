"""A space file: a row for each grammar and form, or for each grammar and a list of forms."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from triggerlab.formats.grammar_columns import Grammars, read_grammars
from triggerlab.formats.sheets.sheet import BLANK, Sheet, distinct
from triggerlab.formats.sheets.weights import read_weights, require_weights
from triggerlab.formats.table import REMARKS, Table
from triggerlab.spaces.listed.space import Space, check_size, licensing
from triggerlab.support.arrays import Array, offsets_of, rows_of

NOT_PARAMETERS = ("grammar", "form", "forms", "weight", *REMARKS)


def space_from_table(name: str, table: Table) -> Space:
    body, columns = table.body, table.columns
    form_column = columns["form" if "form" in columns else "forms"]
    grammars = _grammars(table, form_column)
    if "form" in columns:
        forms, licensed = _single_forms(body, form_column, grammars)
    else:
        forms, licensed = _listed_forms(body, form_column, grammars)
    _refuse_silent(body, grammars, np.diff(licensed.indptr), "has no forms. Give it one, or remove the grammar.")
    weighted = "weight" in columns and body.columns[columns["weight"]].any()
    return Space(
        name=name,
        parameters=grammars.parameters,
        settings=grammars.settings,
        names=grammars.names,
        forms=forms,
        licensed=licensed,
        weights=_weights(table, grammars, licensed) if weighted else None,
    )


def _grammars(table: Table, form_column: int) -> Grammars:
    body, parameters = table.body, table.others(NOT_PARAMETERS)
    if not parameters:
        raise table.fault(
            "no column is a parameter. Add one for each, as in `grammar,P1,P2,form`. "
            "A table of what is heard goes after --input."
        )
    check_size(body.source, parameters=len(parameters))
    names = body.columns[table.columns["grammar"]] if "grammar" in table.columns else np.zeros(len(body), np.uint8)
    cells = replace(body, columns=[names, *(body.columns[column] for column in parameters)])
    # A lone cell at the left edge is more likely a footnote than one more form.
    continued = form_column > min(table.columns.values())
    return read_grammars(cells, [table.heading(column) for column in parameters], continued=continued)


def _single_forms(body: Sheet, column: int, grammars: Grammars) -> tuple[list[str], csr_array]:
    filled = body.columns[column] != BLANK
    forms, _, form_of = body.only(filled).labels(column)
    return forms, licensing(grammars.of_row[filled], form_of, (len(grammars.names), len(forms)))


def _listed_forms(body: Sheet, column: int, grammars: Grammars) -> tuple[list[str], csr_array]:
    rows, _ = distinct(grammars.of_row, body.columns[column])
    cells = pl.Series(body.texts).gather(body.columns[column][rows])
    lengths = cells.str.count_matches(",", literal=True).to_numpy() + 1
    check_size(body.source, pairs=int(lengths.sum()))
    owners = rows[rows_of(offsets_of(lengths))]
    parts = cells.str.split(",").explode().str.strip_chars()
    if (unclear := parts.str.contains("[;\n]")).any():
        place = unclear.arg_max() or 0
        raise body.fault(
            owners[place],
            f"{parts[place][:60]!r} looks like several forms. Put commas between them, or use a `form` column.",
        )
    filled = parts != ""
    forms = parts.filter(filled).unique(maintain_order=True)
    form_of = parts.filter(filled).cast(pl.Enum(forms)).to_physical().to_numpy()
    shape = len(grammars.names), len(forms)
    return forms.to_list(), licensing(grammars.of_row[owners[filled.to_numpy()]], form_of, shape)


def _weights(table: Table, grammars: Grammars, licensed: csr_array) -> Array:
    """The weight of each entry of `licensed`."""
    if "forms" in table.columns:
        raise table.fault("a weight belongs to one form. Head the column `form`, and give each form its own row.")
    column, weight_column = table.columns["form"], table.columns["weight"]
    filled = table.body.columns[column] != BLANK
    if (stray := ~filled & (table.body.columns[weight_column] != BLANK)).any():
        raise table.body.fault(stray.argmax(), "there is a weight but no form. Add the form, or remove the row.")
    body, grammar_of = table.body.only(filled), grammars.of_row[filled]
    given = read_weights(body, weight_column)
    require_weights(body, given)
    pairs = grammar_of.astype(np.int64) * licensed.shape[1] + distinct(body.columns[column])[1]
    order = np.argsort(pairs, kind="stable")
    repeats = np.diff(pairs[order], prepend=-1) == 0
    if (clash := repeats & (np.diff(given[order], prepend=0) != 0)).any():
        first, row = order[clash.argmax() - 1], order[clash.argmax()]
        raise body.fault(
            row,
            f"{grammars.names[grammar_of[row]]} gives {body.text_at(column, row)!r} the weight {given[row]:g} here "
            f"and {given[first]:g} in row {body.numbers[first]}. Keep one, or add them up.",
        )
    totals = np.bincount(grammar_of, given)
    _refuse_silent(table.body, grammars, totals, "has only weights of 0. Give a form of it more.")
    return given[order[~repeats]]


def _refuse_silent(body: Sheet, grammars: Grammars, amounts: Array, problem: str) -> None:
    if not amounts.all():
        grammar = int(amounts.argmin())
        raise body.fault((grammars.of_row == grammar).argmax(), f"{grammars.names[grammar]} {problem}")
