"""Tables of names and amounts: who listens to whom, who speaks which grammar, and how common each type is."""

import os
from typing import NamedTuple

import numpy as np

from triggerlab.formats.file import as_file
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.weights import read_weights
from triggerlab.formats.table import FormTable, find_header, holds_numbers, table_under
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, listing


class Rows(NamedTuple):
    source: str
    texts: dict[str, list[str]]  # by heading
    amounts: Array
    numbers: Array  # as a spreadsheet shows them
    notices: list[str]


def read_network(path: str | os.PathLike[str]) -> Rows:
    return _read(path, needed=("listener", "speaker"), optional=(), amount="weight")


def read_speakers(path: str | os.PathLike[str]) -> Rows:
    return _read(path, needed=("grammar",), optional=("node",), amount="share")


def read_attested(path: str | os.PathLike[str]) -> Rows:
    return _read(path, needed=("type",), optional=(), amount="count", may_name_rows=True)


def _read(
    path: str | os.PathLike[str],
    *,
    needed: tuple[str, ...],
    optional: tuple[str, ...],
    amount: str,
    may_name_rows: bool = False,
) -> Rows:
    """Without a column of amounts, every row has 1. Another column may have been meant as one, unless it names rows."""
    file = as_file(path)
    headings = ",".join([*optional, *needed, amount])
    with file.adding_notices_to_errors():
        headed = [(header, sheet) for sheet in read_sheets(file) if (header := find_header(sheet, needed))]
        if not headed:
            raise TriggerlabError(f"No row of {file} could be the header. Give one, such as {headings}.")
        if len(headed) > 1:
            example = f"{file}:{headed[0][1].name}"
            raise TriggerlabError(f"Several sheets of {file} have such a table. Name one, as in {example}.")
        table = table_under(*headed[0])
        if missing := [heading for heading in needed if heading not in table.columns]:
            raise table.fault(f"no column is headed `{missing[0]}`. Use a header like {headings}.")
        unused = {column: repr(table.heading(column)) for column in table.others([*needed, *optional, amount])}
        doubtful = [name for column, name in unused.items() if not may_name_rows or holds_numbers(table, column)]
        if doubtful and amount not in table.columns:
            advice = f"Head it `{amount}`, or start its heading with #."
            raise table.fault(f"{listing(doubtful)} would not be read. {advice}")
        texts = {heading: _texts(table, heading) for heading in (*needed, *optional) if heading in table.columns}
        amounts = _amounts(table, amount)
    notices = [f"In {table.body.source}, not used: {listing(list(unused.values()))}."] if unused else []
    return Rows(table.body.source, texts, amounts, table.body.numbers, [*file.notices, *notices])


def _texts(table: FormTable, heading: str) -> list[str]:
    texts, rows, which = table.body.labels(table.columns[heading])
    if "" in texts:
        raise table.body.fault(rows[texts.index("")], f"the {heading} is blank. Fill it in, or remove the row.")
    return [texts[each] for each in which.tolist()]


def _amounts(table: FormTable, heading: str) -> Array:
    if heading not in table.columns:
        return np.ones(len(table.body))
    amounts = read_weights(table.body, table.columns[heading])
    if np.isnan(amounts).any():
        raise table.body.fault(int(np.isnan(amounts).argmax()), f"the {heading} is blank. Fill it in.")
    return amounts
