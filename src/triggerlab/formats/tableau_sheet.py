"""A sheet of tableaux without what people and programs put around them: comments, titles, row numbers and settings."""

import re
from dataclasses import replace

import numpy as np

from triggerlab.formats.sheets.sheet import BLANK, Sheet
from triggerlab.formats.table import MOST_TITLE_ROWS
from triggerlab.formats.tableau_columns import CANDIDATE, FIRST_CONSTRAINT, FREQUENCY, INPUT, heads_inputs
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing

_COMMENT = "/**"  # OT-Help drops any line that has it
_FOOTER = "[end of tableaux]"  # OT-Help's settings follow it
_MISSING = "NA"  # R's blank
_CANDIDATE_NUMBERS = "cand#"  # OTWorkplace's heading


def bare_tableaux(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """The header and the candidates, from the column of inputs on; and notices of what else might have mattered."""
    sheet, on_comments = _without_comments(sheet)
    sheet, on_footer = _without_footer(_without_row_numbers(_without_title(sheet)))
    return _with_missing_as_blank(sheet), [*on_comments, *on_footer]


def _without_comments(sheet: Sheet) -> tuple[Sheet, list[str]]:
    marked = [place for place, text in enumerate(sheet.texts) if _COMMENT in text]
    if not marked:
        return sheet, []
    is_comment = np.any([np.isin(column, marked) for column in sheet.columns], axis=0)
    if is_comment.all():
        return sheet, []
    comments = sheet.only(is_comment).rows()
    doubtful = [str(number) for number, cells in comments if not "".join(cells).startswith(_COMMENT)]
    notice = f"In {sheet.source}, the whole of a row with {_COMMENT} is a comment, as in OT-Help: {listing(doubtful)}."
    return sheet.only(~is_comment), [notice] if doubtful else []


def _without_title(sheet: Sheet) -> Sheet:
    """From the first row that could name two constraints."""
    filled = sum((column[:MOST_TITLE_ROWS] != BLANK).astype(np.int16) for column in sheet.columns[FIRST_CONSTRAINT:])
    return sheet.only(slice(int(np.argmax(np.asarray(filled) >= 2)), None))


def _without_row_numbers(sheet: Sheet) -> Sheet:
    """As R, pandas and OTWorkplace write them. They cannot be inputs, since each would have just one candidate."""
    header = next(sheet.rows()).cells
    if len(header) <= FIRST_CONSTRAINT + 1 or not (header[1] and header[2]):
        return sheet
    if header[0].casefold() != _CANDIDATE_NUMBERS and not _numbers_rows(sheet):
        return sheet
    if all(header[:-1]) and not header[-1] and sheet.columns[-1][1:].any():  # R's write.table gives them no heading
        return replace(
            sheet, columns=[np.r_[left[:1], right[1:]] for left, right in zip(sheet.columns, sheet.columns[1:])]
        )
    return sheet if heads_inputs(header[0]) else replace(sheet, columns=sheet.columns[1:])


def _numbers_rows(sheet: Sheet) -> bool:
    places = sheet.columns[0][1:]
    if len(places) < 2 or np.bincount(places).max() > 1:
        return False
    return all(re.fullmatch(r"\d+", sheet.texts[place]) for place in places.tolist())


def _without_footer(sheet: Sheet) -> tuple[Sheet, list[str]]:
    words, first_rows, _ = sheet.labels(INPUT)
    ends = [int(row) for word, row in zip(words, first_rows) if word.casefold() == _FOOTER and row]
    if not ends:
        return sheet, []
    footer = [" ".join(filter(None, cells)) for _, cells in sheet.only(slice(ends[0] + 1, None)).rows()]
    unread = [line for line in footer if line.casefold() != "[minimal weight] 1"]  # which is ours too
    notice = f"In {sheet.source}, what follows {_FOOTER} is not used: {listing(unread, most=4)}."
    return sheet.only(slice(ends[0])), [notice] if unread else []


def _with_missing_as_blank(sheet: Sheet) -> Sheet:
    """A constraint or a candidate may really be called NA, and so may an input."""
    if _MISSING not in sheet.texts or len(sheet) < 2:
        return sheet
    missing = sheet.texts.index(_MISSING)
    headings = 1 if sheet.text_at(INPUT, 1) or sheet.text_at(CANDIDATE, 1) else 2
    blanked = list(range(FREQUENCY, len(sheet.columns)))
    if _means_as_above(sheet.columns[INPUT][headings:], missing):
        blanked.append(INPUT)
    columns = list(sheet.columns)
    for column in blanked:
        cells = columns[column] = columns[column].copy()
        cells[headings:][cells[headings:] == missing] = BLANK
    return replace(sheet, columns=columns)


def _means_as_above(inputs: Array, missing: int) -> bool:
    """Whether NA stands where blanks would: never first, and after most of the other inputs."""
    others = inputs != missing
    followed = others[:-1] & ~others[1:]
    return bool(others[:1].any() and inputs.all() and 2 * followed.sum() > others.sum())
