"""The cells of a text file, a workbook, or a Parquet or JSON table, whichever it is."""

import os
import re

from triggerlab.formats.file import File, as_file, split_sheet
from triggerlab.formats.sheets.delimited import read_delimited
from triggerlab.formats.sheets.frames import read_json, read_parquet
from triggerlab.formats.sheets.sheet import Sheet
from triggerlab.support.errors import TriggerlabError

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and xls
_JSON_RECORDS = rb'\s*\[?\s*\{\s*"(?:[^"\\]|\\.)*"\s*:'


def read_sheets(path: str | os.PathLike[str]) -> list[Sheet]:
    """The one sheet of a table, or the worksheet that is named, or each visible one that has anything on it."""
    file = as_file(path)
    if file.data.startswith(_WORKBOOK_SIGNATURES):
        from triggerlab.formats.sheets.workbook import read_workbook

        sheets = read_workbook(file)
    elif file.sheet:
        raise TriggerlabError(f"{file} names a worksheet, but the file is not a workbook. Leave out :{file.sheet}.")
    elif file.data.startswith(b"PAR1\x15"):
        sheets = [read_parquet(file)]
    elif re.match(_JSON_RECORDS, file.opening):
        sheets = [read_json(file)]
    else:
        sheets = [read_delimited(file)]
    if not any(sheets):
        raise TriggerlabError(f"{file} is empty. Check that it was saved.")
    return [sheet for sheet in sheets if sheet]


def names_worksheet(text: str) -> bool:
    """Whether it is `BOOK.xlsx:SHEET`, and the workbook has that sheet. A number there may be a share instead."""
    book, sheet = split_sheet(text)
    if sheet is None or not os.access(book, os.F_OK):
        return False
    from triggerlab.formats.sheets.workbook import has_sheet

    return has_sheet(File(book), sheet)
