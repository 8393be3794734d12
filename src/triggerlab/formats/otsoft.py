"""OTSoft's tableau files, as text or xlsx.

Row 1 has three ignored cells and then the constraints; an optional row 2 has their abbreviations.
Each later row has an input (blank: as above), a candidate, a frequency and violations (blank: 0).
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from triggerlab.domains.tableau_rows import Candidate, tableaux_from
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.sheet import BLANK, Sheet, fault
from triggerlab.formats.sheets.weights import read_weights
from triggerlab.formats.table import REMARKS
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.spaces.rankings.tableaux import MOST_VIOLATIONS, check_tableaux_size
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, listing

_INPUT, _CANDIDATE, _FREQUENCY, _FIRST_CONSTRAINT = range(4)
_UNREADABLE = -1
_FREQUENCY_HEADING = re.compile(r"freq|count|token|weight|prob|observ|attest|win|^[fnp#%]$", re.IGNORECASE)


def read_otsoft(path: str | Path) -> RankingSpace:
    """The space of all rankings of the file's constraints, which go by their abbreviations if they have any."""
    sheets = [sheet for sheet in read_sheets(path) if len(sheet.columns) > _FIRST_CONSTRAINT]
    if not sheets:
        raise TriggerlabError(f"{path} has no constraints. Name them in row 1, from the fourth column on.")
    if len(sheets) > 1:
        raise TriggerlabError(f"{path} has tableaux on {len(sheets)} worksheets. Save each in a file of its own.")
    long_names, short_names, body = _split(sheets[0])
    check_tableaux_size(body.source, constraints=sum(map(bool, short_names)), candidates=len(body))
    used = _constraint_columns(body, short_names)
    names = [short_names[column] for column in used]
    tableaux = tableaux_from(body.source, names, _candidates(body, used, names), partial(fault, body.source))
    return RankingSpace(
        name=Path(path).name,
        description=f"Tableaux in OTSoft's format, with the constraints {listing(names, most=16)}.",
        tableaux=replace(tableaux, long_names=tuple(long_names[column] or short_names[column] for column in used)),
    )


def _split(sheet: Sheet) -> tuple[list[str], list[str], Sheet]:
    """Each column's name and abbreviation, and the rows below them. Any title above them is passed over."""
    filled = sum((column != BLANK).astype(np.int16) for column in sheet.columns[_FIRST_CONSTRAINT:])
    sheet = sheet.only(slice(int(np.argmax(np.asarray(filled) >= 2)), None))
    header, *below = (row.cells for row in islice(sheet.rows(), 2))
    if header[_CANDIDATE] and all(_marks(cell) != _UNREADABLE for cell in header[_FIRST_CONSTRAINT:]):
        raise sheet.fault(0, "this looks like a candidate. Above it, name the constraints from the fourth column on.")
    if header[_FREQUENCY] and not any(header[:_FREQUENCY]) and not _FREQUENCY_HEADING.search(header[_FREQUENCY]):
        problem = f"{header[_FREQUENCY]!r} stands over the frequencies. Begin the constraints in the fourth column"
        raise sheet.fault(0, f"{problem}, after the input, the candidate and the frequency, which may be blank.")
    abbreviated = bool(below) and below[0][_CANDIDATE] in ("", header[_CANDIDATE])
    abbreviations = below[0] if abbreviated else header
    if abbreviated and abbreviations[_INPUT] not in ("", header[_INPUT]):
        raise sheet.fault(1, "the candidate is blank. Name it in the second column.")
    names = [short or long for short, long in zip(abbreviations, header)]
    names[:_FIRST_CONSTRAINT] = [""] * _FIRST_CONSTRAINT
    return header, names, sheet.only(slice(2 if abbreviated else 1, None))


def _constraint_columns(body: Sheet, names: list[str]) -> list[int]:
    for column in range(_FIRST_CONSTRAINT, len(names)):
        if not names[column] and len(filled := np.flatnonzero(body.columns[column] != BLANK)):
            raise body.fault(filled[0], f"column {column + 1} has no constraint above it. Name one, or clear the cell.")
    return [column for column, name in enumerate(names) if name and name.casefold() not in REMARKS]


def _candidates(body: Sheet, used: list[int], names: list[str]) -> Iterator[Candidate]:
    frequencies = np.nan_to_num(read_weights(body, _FREQUENCY)).tolist()
    violations, word = _violations(body, used, names), ""
    (inputs, _, givens), (candidates, _, saids) = body.labels(_INPUT), body.labels(_CANDIDATE)
    for row, (given, said) in enumerate(zip(givens.tolist(), saids.tolist())):
        word, name = inputs[given] or word, candidates[said]
        if not word:
            raise body.fault(row, "the first candidate has no input. Give it in the first column.")
        if not name:
            raise body.fault(row, "the candidate is blank. Name it in the second column, or delete the row.")
        yield Candidate(int(body.numbers[row]), word, name, violations[row].tolist(), frequency=frequencies[row])


def _violations(body: Sheet, used: list[int], names: list[str]) -> Array:
    if not used:
        raise TriggerlabError(f"{body.source} has no constraints. Name them in row 1, from the fourth column on.")
    cells = np.column_stack([body.columns[column] for column in used])
    violations = np.array([_marks(text) for text in body.texts], np.int32)[cells]
    if (violations == _UNREADABLE).any():
        row, column = np.argwhere(violations == _UNREADABLE)[0]
        raise body.fault(
            row,
            f"{body.texts[cells[row, column]]!r} under {names[column]} is not a count of violations. Give a whole "
            "number, 0 or more: negative and fractional violations are not supported.",
        )
    return violations


def _marks(text: str) -> int:
    """A count such as 2 or 2.0, or marks as in a printed tableau, such as *!*. '1.000' might be a thousand."""
    if re.fullmatch(r"(\*!?)*", text):
        return text.count("*")
    count = re.fullmatch(r"\+?([0-9]{1,10})(?:[.,](?!000$)0+)?", text)
    return int(count[1]) if count and int(count[1]) <= MOST_VIOLATIONS else _UNREADABLE
