"""The part of a sheet that lies under a header with a `form` or `forms` column, and which column has the weights."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from triggerlab.formats.sheets.sheet import BLANK, Row, Sheet, distinct, fault
from triggerlab.support.errors import TriggerlabError, listing

MOST_TITLE_ROWS = 50
FORM_HEADINGS = ("form", "forms")
REMARKS = ("notes", "note", "comment", "comments", "remark", "remarks")

WEIGHT_HEADINGS = (
    *("weight", "weights", "count", "counts", "frequency", "frequencies", "freq"),
    *("tokens", "n", "probability", "share"),
)


@dataclass(frozen=True, eq=False)
class FormTable:
    body: Sheet
    header: Row
    columns: dict[str, int]  # by heading in lower case, without the ignored ones

    def heading(self, column: int) -> str:
        return " ".join(self.header.cells[column].split())

    def others(self, known: Collection[str]) -> list[int]:
        return [column for heading, column in self.columns.items() if heading not in known]

    def fault(self, problem: str) -> TriggerlabError:
        """The error for the header."""
        return fault(self.body.source, self.header.number, problem)


def find_header(sheet: Sheet, headings: Collection[str] = FORM_HEADINGS) -> Row | None:
    """The fullest of the first rows that has one of these headings. Any above it are titles."""
    rows = islice(sheet.rows(), MOST_TITLE_ROWS + 1)
    headers = [row for row in rows if any(cell.casefold() in headings for cell in row.cells)]
    return min(headers, key=lambda row: row.cells.count(""), default=None)


def rows_above(header: Row, sheet: Sheet) -> list[Row]:
    """The rows above the header that are too full to be titles."""
    above = takewhile(lambda row: row.number < header.number, sheet.rows())
    return [row for row in above if row.cells.count("") <= header.cells.count("") and len(row.cells) > 1]


def no_header(sheet: Sheet, example: str) -> TriggerlabError:
    number, cells = next(sheet.rows())
    found = listing([repr(cell[:30]) for cell in cells if cell])
    return fault(sheet.source, number, f"no column is headed `form`: the row has {found}. Use a header like {example}.")


def table_under(header: Row, sheet: Sheet) -> FormTable:
    top = int(sheet.numbers.searchsorted(header.number))
    body = sheet.only(slice(top + 1, None))
    if len(sheet.columns) > 1:  # files that were joined end to end repeat their header
        differences = [rest != whole[top] for rest, whole in zip(body.columns, sheet.columns)]
        body = body.only(np.logical_or.reduce(differences))
    if _lacks_heading_of_row_names(header, body):
        header = Row(header.number, ["", *header.cells[:-1]])
    table = FormTable(body, header, {})
    if not body:
        raise table.fault("there is nothing under the header. Add its rows.")
    for column in range(len(sheet.columns)):
        heading = table.heading(column).casefold()
        if heading in table.columns:
            raise table.fault(f"two columns are headed {table.heading(column)!r}. Rename or remove one.")
        if not heading:
            _check_unheaded(body, column)
        elif is_read(heading):
            table.columns[heading] = column
    if "form" in table.columns and "forms" in table.columns:
        raise table.fault("there is a `form` and a `forms` column. Keep one.")
    return table


def is_read(heading: str) -> bool:
    return heading.casefold() not in ("", *REMARKS) and not heading.startswith("#")


def _lacks_heading_of_row_names(header: Row, body: Sheet) -> bool:
    """R's write.table numbers the rows, and writes a header that is one cell short."""
    *headings, last = header.cells
    if last or not all(headings) or not body or not body.separator:
        return False
    if body.separator == "," and headings[-1].casefold() in ("forms", *REMARKS):
        return False  # more likely a comma in the last cell, which should have been quoted
    return bool(body.columns[-1].all()) and _counts_rows(body)


def _check_unheaded(body: Sheet, column: int) -> None:
    filled = body.columns[column] != BLANK
    if filled.any() and not (column == 0 and _counts_rows(body)):
        raise body.fault(
            filled.argmax(),
            f"{body.text_at(column, filled.argmax())[:60]!r} is in column {column + 1}, which has no heading. Give "
            "it one (`notes` is ignored)"
            + (f", or quote cells that hold {body.separator!r}." if body.separator else "."),
        )


def _counts_rows(body: Sheet) -> bool:
    """Whether the first column holds the row numbers that R and pandas write."""
    texts = body.texts_at(0, np.arange(len(body)))
    return all(map(str.isdecimal, texts)) and len(set(texts)) == len(texts)


def headed_as_weights(table: FormTable) -> list[int]:
    return [column for heading, column in table.columns.items() if heading in WEIGHT_HEADINGS]


def distinct_texts(table: FormTable, column: int) -> list[str]:
    """The different texts in a column, apart from blanks."""
    rows, _ = distinct(table.body.columns[column])
    return [text for text in table.body.texts_at(column, rows) if text]


def holds_numbers(table: FormTable, column: int) -> bool:
    """Whether most of its distinct cells start like numbers."""
    texts = distinct_texts(table, column)
    numbers = sum(text.lstrip("-+.,")[:1].isdecimal() for text in texts)
    return 2 * numbers > len(texts)


def doubtful_weights(table: FormTable, columns: list[int]) -> TriggerlabError:
    headings = listing([repr(table.heading(column)) for column in columns], last="or")
    return table.fault(
        f"the weights may be in {headings}. Head their column `weight`, and start any other such heading with #."
    )
