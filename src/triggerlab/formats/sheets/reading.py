"""The cells of a text or xlsx file, whichever it is."""

from pathlib import Path

from triggerlab.formats.sheets.delimited import read_delimited
from triggerlab.formats.sheets.sheet import Sheet
from triggerlab.formats.text import read_bytes
from triggerlab.support.errors import TriggerlabError


def read_sheets(path: str | Path) -> list[Sheet]:
    """The one sheet of a text file, or each visible worksheet that has anything on it."""
    if read_bytes(path, first=4) == b"PK\x03\x04":
        from triggerlab.formats.sheets.workbook import read_workbook

        sheets = read_workbook(path)
    else:
        sheets = [read_delimited(path)]
    if not any(sheets):
        raise TriggerlabError(f"{path} is empty. Check that it was saved.")
    return [sheet for sheet in sheets if sheet]
