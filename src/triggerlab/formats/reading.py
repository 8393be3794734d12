"""Which reader a file needs. It is known by what is in it, whatever its name."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from triggerlab.core.environment import Input
from triggerlab.formats.input_table import WEIGHT_HEADINGS, input_from_table
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.sheet import Row, Sheet
from triggerlab.formats.space_table import NOT_PARAMETERS, space_from_table
from triggerlab.formats.table import MOST_TITLE_ROWS, Table, find_header, is_read, no_header, table_under
from triggerlab.formats.text import read_bytes
from triggerlab.spaces.listed.space import Space
from triggerlab.support.errors import TriggerlabError, listing

if TYPE_CHECKING:
    from triggerlab.spaces.rankings.space import RankingSpace

_OPENING = 2**14


def read_space(path: str | Path) -> "Space | RankingSpace":
    """The space in a space file, a CUNY CoLAG file, a Praat OTGrammar or an OTSoft file."""
    if re.search(rb'\A[^\n]*"ooTextFile|\AooBinaryFile', _opening(path)):
        from triggerlab.formats.praat import read_praat

        return read_praat(path)
    if _is_treebank(path):
        raise TriggerlabError(f"{path} is a treebank, not a space. Give it to `corpus`, or after --input.")
    sheets = read_sheets(path)
    if table := _table(sheets, _has_parameters):
        return space_from_table(str(path), table)
    from triggerlab.formats.cuny import find_layout, space_from_cuny

    if found := find_layout(sheets[0]):
        return space_from_cuny(str(path), *found)
    if any(map(_has_tableaux, sheets)):
        from triggerlab.formats.otsoft import read_otsoft

        return read_otsoft(path)
    raise no_header(sheets[0], "`grammar,P1,P2,form`")


def read_input(path: str | Path) -> Input:
    """What a learner hears, from a table of forms, a treebank or a CUNY CoLAG file."""
    if _is_treebank(path):
        from triggerlab.formats.treebank import read_treebank

        return read_treebank(path)
    sheets = read_sheets(path)
    if table := _table(sheets, lambda header: not _has_parameters(header)):
        return input_from_table(str(path), table)
    from triggerlab.formats.cuny import find_layout, input_from_cuny

    if found := find_layout(sheets[0]):
        return input_from_cuny(str(path), *found)
    raise no_header(sheets[0], "`form,weight`")


def _is_treebank(path: str | Path) -> bool:
    first_word = rb"^1(\t[^\t\n]+){5}\t\d+\t[a-z][^\t\n]*(\t[^\t\n]+){2}$"
    return Path(path).suffix.casefold() == ".conllu" or bool(
        re.search(first_word, opening := _opening(path), re.MULTILINE) and b"\t0\troot\t" in opening
    )


def _opening(path: str | Path) -> bytes:
    """The ASCII at the start of a file, which is the same in every encoding."""
    return read_bytes(path, first=_OPENING).translate(None, bytes([0, *range(128, 256)]))


def _table(sheets: list[Sheet], suits: Callable[[Row], bool]) -> Table | None:
    """The one table in a file. A workbook may hold a space and an input side by side."""
    headed = [(header, sheet) for sheet in sheets if (header := find_header(sheet))]
    found = [(header, sheet) for header, sheet in headed if suits(header)] or headed
    if len(found) > 1:
        sources = listing([sheet.source for _, sheet in found])
        raise TriggerlabError(f"There are tables of forms in {sources}. Hide all but one sheet, or save one as CSV.")
    return table_under(*found[0]) if found else None


def _has_parameters(header: Row) -> bool:
    return any(is_read(cell) and cell.casefold() not in (*NOT_PARAMETERS, *WEIGHT_HEADINGS) for cell in header.cells)


def _has_tableaux(sheet: Sheet) -> bool:
    """OTSoft's layout: constraint names from column 4 on, and below them an input, a candidate and only numbers."""
    rows = [cells for _, cells in islice(sheet.rows(), MOST_TITLE_ROWS)]
    if len(sheet.columns) < 4 or any(cell.casefold() == "grammar" for cells in rows for cell in cells[:3]):
        return False
    numbers_only = (re.fullmatch(r"[-\d.,*! ]*", "".join(cells[2:])) for cells in rows[2:])
    return any(cells[3] and not any(cells[:3]) for cells in rows[:3]) or (len(rows) > 2 and all(numbers_only))
