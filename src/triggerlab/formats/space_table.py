"""A space file: a row for each grammar and form, or for each grammar and a list of forms."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from triggerlab.core.parameters import SUSPENDED, SUSPENDED_MARKS, Parameter, spell_settings
from triggerlab.formats.sheets.sheet import BLANK, Sheet, distinct
from triggerlab.formats.sheets.weights import read_weights, require_weights
from triggerlab.formats.table import (
    REMARKS,
    WEIGHT_HEADINGS,
    FormTable,
    distinct_texts,
    doubtful_weights,
    headed_as_weights,
    holds_numbers,
)
from triggerlab.grammars.listed.moves import overlapping_pair
from triggerlab.grammars.listed.space import Space, check_size, licensing
from triggerlab.support.arrays import Array, offsets_of, rows_of

_OWN_COLUMNS = ("grammar", "form", "forms", *REMARKS)
NOT_PARAMETERS = (*_OWN_COLUMNS, *WEIGHT_HEADINGS)
_PREFIX = "parameter "

_LOOKALIKES = ("◊", "⋄", "♢", "∗")  # of the marks for a suspended parameter
_BITS = {"0.0": "0", "1.0": "1"}  # however a spreadsheet or pandas spells them


class _Grammars(NamedTuple):
    parameters: tuple[Parameter, ...]
    settings: Array
    names: list[str]
    of_row: Array


def parameter_heading(name: str, taken: Collection[str] = NOT_PARAMETERS) -> str:
    """The heading of a parameter's column: 'parameter NAME', if its name alone would mean something else.

    `taken` has the table's other headings, in lower case. In any table, `target` is a column of grammars.
    """
    clashes = name.casefold() in taken or name == "target" or name.startswith("#")
    return _PREFIX + name if clashes or parameter_called(name, taken) != name else name


def parameter_called(heading: str, taken: Collection[str] = NOT_PARAMETERS) -> str:
    """The reverse of `parameter_heading`."""
    name = heading.removeprefix(_PREFIX)
    return name if name != heading and parameter_heading(name, taken) == heading else heading


def space_from_table(name: str, table: FormTable) -> Space:
    body, columns = table.body, table.columns
    form_column = columns["form" if "form" in columns else "forms"]
    weight_column = _weight_column(table)
    grammars = _grammars(table, form_column, weight_column)
    _refuse_rankings(table, grammars)
    if "form" in columns:
        forms, licensed = _single_forms(body, form_column, grammars)
    else:
        forms, licensed = _listed_forms(body, form_column, grammars)
    _refuse_silent(body, grammars, np.diff(licensed.indptr), "has no forms. Give it one, or remove the grammar.")
    weights, notices = None, []
    if weight_column is not None and body.columns[weight_column].any():
        weights = _weights(table, weight_column, grammars, licensed)
        if weight_column != columns.get("weight"):
            heading = table.heading(weight_column)
            notices.append(f"In {name}, {heading!r} is how often a form is used. If it is a parameter, rename it.")
    return Space(
        name=name,
        parameters=grammars.parameters,
        settings=grammars.settings,
        names=grammars.names,
        forms=forms,
        licensed=licensed,
        weights=weights,
        notices=tuple(notices),
    )


def _weight_column(table: FormTable) -> int | None:
    found = [column for column in headed_as_weights(table) if not _is_parameter(table, column)]
    if len(found) > 1:
        raise doubtful_weights(table, found)
    return found[0] if found else None


def _is_parameter(table: FormTable, column: int) -> bool:
    """A parameter of nouns may well be called N or count. Its values are then words, or 0 and 1."""
    if table.heading(column).casefold() not in ("n", "count", "share", "weights"):
        return False
    values = set(distinct_texts(table, column)) - set(SUSPENDED_MARKS)
    return values == {"0", "1"} or (bool(values) and not holds_numbers(table, column))


def _grammars(table: FormTable, form_column: int, weight_column: int | None) -> _Grammars:
    body = table.body
    parameters = [column for column in table.others(_OWN_COLUMNS) if column != weight_column]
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
    return _read_grammars(
        cells, [parameter_called(table.heading(column)) for column in parameters], continued=continued
    )


def _refuse_rankings(table: FormTable, grammars: _Grammars) -> None:
    """`show --forms` gives rankings a column for each pair of constraints, but a learner swaps only adjacent ones."""
    parameters = grammars.parameters
    are_orders = all(">>" in each.name and set(each.values) <= {"yes", "no"} for each in parameters)
    if are_orders and all(">>" in name for name in grammars.names):
        raise table.fault(
            "these are the languages of rankings, and the table lacks the tableaux that their learners need. Give the "
            "file of tableaux itself. To treat each pair of constraints as a parameter, take >> out of the headings."
        )


def _single_forms(body: Sheet, column: int, grammars: _Grammars) -> tuple[list[str], csr_array]:
    filled = body.columns[column] != BLANK
    forms, _, form_of = body.only(filled).labels(column)
    return forms, licensing(grammars.of_row[filled], form_of, (len(grammars.names), len(forms)))


def _listed_forms(body: Sheet, column: int, grammars: _Grammars) -> tuple[list[str], csr_array]:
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


def _weights(table: FormTable, weight_column: int, grammars: _Grammars, licensed: csr_array) -> Array:
    """The weight of each entry of `licensed`."""
    if "forms" in table.columns:
        raise table.fault("a weight belongs to one form. Head the column `form`, and give each form its own row.")
    column = table.columns["form"]
    filled = table.body.columns[column] != BLANK
    stray = ~filled & (table.body.columns[weight_column] != BLANK)
    if stray.any():
        raise table.body.fault(stray.argmax(), "there is a weight but no form. Add the form, or remove the row.")
    body, grammar_of = table.body.only(filled), grammars.of_row[filled]
    given = read_weights(body, weight_column)
    require_weights(body, given)
    _, form_of = distinct(body.columns[column])
    pairs = grammar_of.astype(np.int64) * licensed.shape[1] + form_of
    order = np.argsort(pairs, kind="stable")
    repeats = np.diff(pairs[order], prepend=-1) == 0
    clash = repeats & (np.diff(given[order], prepend=0) != 0)
    if clash.any():
        first, row = order[clash.argmax() - 1], order[clash.argmax()]
        raise body.fault(
            row,
            f"{grammars.names[grammar_of[row]]} gives {body.text_at(column, row)!r} the weight {given[row]:g} here "
            f"and {given[first]:g} in row {body.numbers[first]}. Keep one, or add them up.",
        )
    totals = np.bincount(grammar_of, given)
    _refuse_silent(table.body, grammars, totals, "has only weights of 0. Give a form of it more.")
    return given[order[~repeats]]


def _refuse_silent(body: Sheet, grammars: _Grammars, amounts: Array, problem: str) -> None:
    if not amounts.all():
        grammar = int(amounts.argmin())
        raise body.fault((grammars.of_row == grammar).argmax(), f"{grammars.names[grammar]} {problem}")


# Which grammar each row of a space file belongs to, from its name and parameter cells.


def _read_grammars(cells: Sheet, headings: list[str], *, continued: bool) -> _Grammars:
    """`cells` has the names, then a column for each heading. If `continued`, a blank row repeats the one above."""
    spelled, spelling_of_row = _spellings(cells, continued)
    spelled = _fill_in_by_name(spelled, headings)
    columns = [_parameter(spelled, column, name) for column, name in enumerate(headings, 1)]
    parameters, codes = zip(*columns)
    rows, grammar_of = distinct(*(column - SUSPENDED for column in codes))
    check_size(cells.source, grammars=len(rows))
    settings = np.stack(codes, axis=1)[rows]
    given = _names(spelled, grammar_of, headings)
    names = [given.get(grammar, text) for grammar, text in enumerate(spell_settings(parameters, settings))]
    if overlap := overlapping_pair(settings):
        first, second = overlap
        raise spelled.fault(
            rows[second],
            f"no parameter tells {names[second]} from {names[first]} (row {spelled.numbers[rows[first]]}), since a "
            "suspended one matches every value. Make them differ in a parameter that both set.",
        )
    if 0 < len(given) < len(names) and len(set(names)) < len(names):
        taken = set(given.values())
        unnamed = next(g for g, name in enumerate(names) if g not in given and name in taken)
        raise spelled.fault(rows[unnamed], f"this grammar has no name, and another is {names[unnamed]!r}. Name it.")
    return _Grammars(parameters, settings, names, grammar_of[spelling_of_row])


def _spellings(cells: Sheet, continued: bool) -> tuple[Sheet, Array]:
    """The few distinct rows, and which of them each row is or continues."""
    opens = np.arange(len(cells)) == 0  # the rows that differ from the one above
    filled = np.zeros(len(cells), bool)
    for column in cells.columns:
        opens[1:] |= column[1:] != column[:-1]
        filled |= column != BLANK
    if not (filled[0] if continued else filled.all()):
        raise cells.fault(filled.argmin(), "the parameters are blank. Give each a value, or remove the row.")
    opens &= filled
    runs = cells.only(opens)
    rows, which = distinct(*runs.columns)
    is_first = np.isin(np.arange(len(runs)), rows)
    run_of_row = np.cumsum(opens, dtype=np.int32) - 1
    return runs.only(is_first), which[run_of_row]


def _fill_in_by_name(spelled: Sheet, headings: list[str]) -> Sheet:
    """A row with only a name takes its setting from another row with that name."""
    names, *values = spelled.columns
    bare = ~np.logical_or.reduce([column != BLANK for column in values])
    donors = np.full(len(spelled.texts), -1)
    donors[names[~bare]] = np.flatnonzero(~bare)
    source = np.where(bare & (donors[names] >= 0), donors[names], np.arange(len(spelled)))
    values = [column[source] for column in values]
    blank = np.stack(values, axis=1) == BLANK
    if blank.any():
        row, column = divmod(int(blank.argmax()), len(headings))
        raise spelled.fault(
            source[row],
            f"{headings[column]} is blank. Give it a value, or * if it is suspended. "
            "If the column is not a parameter, start its heading with #.",
        )
    return replace(spelled, columns=[names, *values])


def _parameter(spelled: Sheet, column: int, name: str) -> tuple[Parameter, Array]:
    """A parameter with its values (numbers in rising order, words as they come), and each row's code."""
    texts, rows, which = spelled.labels(column)
    values = [text for text in texts if text not in (*SUSPENDED_MARKS, *_LOOKALIKES)]
    check_size(f"{spelled.source}, column {name},", values=len(values))
    if not values:
        raise spelled.fault(0, f"{name} is suspended in every grammar. Remove the column.")
    spellings: dict[str, str] = {}
    for text, row in zip(texts, rows):
        if (other := spellings.setdefault(_gist(text), text)) != text:
            raise spelled.fault(row, f"{name} is {text!r} here and {other!r} above. Spell them alike, or rename one.")
    if {_gist(value) for value in values} == set(_BITS):
        texts = [_BITS.get(_gist(text), text) for text in texts]
        values = list(_BITS.values())
    if all(map(str.isdecimal, values)):
        values.sort(key=lambda value: (len(value), value))
    codes = np.array([values.index(text) if text in values else SUSPENDED for text in texts], np.int16)
    return Parameter(name, tuple(values)), codes[which]


def _gist(value: str) -> str:
    """One text for spellings that probably mean one value: Yes and yes, 1 and 1.0, a hyphen and a dash."""
    plain = unicodedata.normalize("NFKC", value).casefold().replace("−", "-").replace("–", "-")
    is_number = re.fullmatch(r"-?(0|[1-9][0-9]{0,8})([.,][0-9]{1,6})?(e[-+][0-9]{1,2})?", plain)  # 01 is not 1
    return str(float(plain.replace(",", "."))) if is_number else plain


def _names(spelled: Sheet, grammar_of: Array, headings: list[str]) -> dict[int, str]:
    """The name of each grammar that has one."""
    texts, first_rows, which = spelled.labels(0)
    named = spelled.columns[0] != BLANK
    clash = named & (grammar_of != grammar_of[first_rows[which]])
    if clash.any():
        row = clash.argmax()
        first = first_rows[which[row]]
        column = next(c for c, cells in enumerate(spelled.columns) if cells[row] != cells[first])
        raise spelled.fault(
            row,
            f"{texts[which[row]]} has {headings[column - 1]} = {spelled.text_at(column, row)} here and "
            f"{spelled.text_at(column, first)} in row {spelled.numbers[first]}. Give a grammar one setting. "
            "If the column is not a parameter, head it `weight` or start its heading with #.",
        )
    names: dict[int, str] = {}
    for name, row, grammar in zip(texts, first_rows.tolist(), grammar_of[first_rows].tolist()):
        if name and names.setdefault(grammar, name) != name:
            other = first_rows[texts.index(names[grammar])]
            raise spelled.fault(
                row,
                f"{name} has the same setting as {names[grammar]} (row {spelled.numbers[other]}). "
                "Give them one name, or add a parameter that tells them apart.",
            )
    return names
