"""Which grammar each row of a space file belongs to, from its name and parameter cells."""

import re
import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED, SUSPENDED_MARKS, Parameter, spell_settings
from triggerlab.formats.sheets.sheet import BLANK, Sheet, distinct
from triggerlab.spaces.listed.moves import overlapping_pair
from triggerlab.spaces.listed.space import check_size
from triggerlab.support.arrays import Array

_LOOKALIKES = ("◊", "⋄", "♢", "∗")  # of the marks for a suspended parameter
_BITS = {"0.0": "0", "1.0": "1"}  # however a spreadsheet or pandas spells them


class Grammars(NamedTuple):
    parameters: tuple[Parameter, ...]
    settings: Array
    names: list[str]
    of_row: Array


def read_grammars(cells: Sheet, headings: list[str], *, continued: bool) -> Grammars:
    """`cells` has the names, then a column for each heading. If `continued`, a blank row repeats the one above."""
    spelled, spelling_of_row = _spellings(cells, continued)
    spelled = _completed(spelled, headings)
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
    return Grammars(parameters, settings, names, grammar_of[spelling_of_row])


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


def _completed(spelled: Sheet, headings: list[str]) -> Sheet:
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
    """The same for spellings that probably mean one value: Yes and yes, 1 and 1.0, a hyphen and a dash."""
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
