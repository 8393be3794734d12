"""Which column of a table says how often each form is used."""

from triggerlab.formats.sheets.sheet import distinct
from triggerlab.formats.table import FormTable
from triggerlab.support.errors import TriggerlabError, listing

WEIGHT_HEADINGS = (
    *("weight", "weights", "count", "counts", "frequency", "frequencies", "freq"),
    *("tokens", "n", "probability", "share"),
)


def headed_as_weights(table: FormTable) -> list[int]:
    return [column for heading, column in table.columns.items() if heading in WEIGHT_HEADINGS]


def distinct_texts(table: FormTable, column: int) -> list[str]:
    """Those that are not blank."""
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
