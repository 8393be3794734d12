"""The worksheets of an Excel workbook: the one that is named, or else those that are visible."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from triggerlab.formats.file import File, check_size
from triggerlab.formats.sheets.sheet import THOUSANDS_POINT, Sheet, check_extent, fault, sheet_of
from triggerlab.support.errors import TriggerlabError, check_limits, unknown

MOST_WORKSHEET_CELLS = 20_000_000  # every cell up to the last one that is filled becomes a Python object
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError),
    *(KeyError, EOFError, NotImplementedError, OSError, RuntimeError, UnicodeError),
)


def read_workbook(file: File) -> list[Sheet]:
    try:
        archive = _archive(file)
        book = CalamineWorkbook.from_filelike(BytesIO(file.data))
        names = _names_to_read(file, book)
        sheets = []
        for name in names:
            source = f"{file}, sheet {name!r}" if len(names) > 1 else str(file)
            sheets.append(replace(_worksheet(source, book, name), name=name))
            if archive and "xl/workbook.xml" in archive.namelist():  # as in xlsx, but not ods or xlsb
                _require_results(source, archive, name)
        return sheets
    except _DAMAGE as error:
        raise TriggerlabError(
            f"{file} is damaged, or is not an Excel workbook ({error}). Save its table as .xlsx or CSV."
        ) from error


def has_sheet(file: File, name: str) -> bool:
    try:
        names = CalamineWorkbook.from_filelike(BytesIO(file.data)).sheet_names
    except _DAMAGE:  # which reading it will report
        return False
    return bool(_sheets_called(name, names))


def _names_to_read(file: File, book: CalamineWorkbook) -> list[str]:
    worksheets = {sheet.name: sheet.visible for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet}
    if file.sheet is None:
        return [name for name, visible in worksheets.items() if visible == SheetVisibleEnum.Visible]
    if named := _sheets_called(file.sheet, list(worksheets)):
        return named
    raise unknown("worksheet", file.sheet, worksheets, f"Correct it in {file}.")


def _sheets_called(wanted: str, names: list[str]) -> list[str]:
    """Case does not count, as in Excel."""
    return [name for name in names if name.strip().casefold() == wanted.strip().casefold()][:1]


def _archive(file: File) -> zipfile.ZipFile | None:
    """An old xls workbook is none."""
    if not file.data.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(BytesIO(file.data))
    check_size(str(file), sum(part.file_size for part in archive.infolist()), "unpacked bytes")
    return archive


def _require_results(source: str, archive: zipfile.ZipFile, name: str) -> None:
    if cell := next(_uncalculated_cells(archive, name), None):
        raise TriggerlabError(
            f"In {source}, the formula in cell {cell} has never been calculated. Open the workbook in a spreadsheet, "
            "recalculate it and save it; or write the value itself."
        )


def _worksheet(source: str, book: CalamineWorkbook, name: str) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except CalamineError as error:
        if "limit exceeded" in str(error):  # the library's own limit, which is higher
            _check_cells(source, MOST_WORKSHEET_CELLS + 1)
        raise
    last_row, last_column = sheet.end or (0, 0)
    _check_cells(source, (last_row + 1) * (last_column + 1))
    check_extent(source, last_row + 1, last_column + 1)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if left <= last_column:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    columns: dict[str, pl.Series] = {}
    ambiguous = False  # a cell that holds a number never is
    for place, cells in enumerate(zip(*rows)):
        kinds = set(map(type, cells))
        if CellError in kinds:
            row_number, broken = next((n, cell) for n, cell in enumerate(cells, 1) if isinstance(cell, CellError))
            problem = f"the formula in column {_letters(place)} gives {broken.value}."
            raise fault(source, row_number, f"{problem} Correct it; type text such as +V2 with a ' before it.")
        typed = pl.Series([cell for cell in set(cells) if isinstance(cell, str)], dtype=pl.String)
        ambiguous |= typed.str.contains(THOUSANDS_POINT).any()
        columns[str(place)] = pl.Series(_spell_column(cells, kinds), dtype=pl.String)
    return sheet_of(source, [pl.DataFrame(columns)], points_are_decimal=not ambiguous)


def _check_cells(source: str, cells: int) -> None:
    advice = "Clear any stray cell far from the table, or save it as CSV."
    check_limits(source, [(cells, MOST_WORKSHEET_CELLS, "cells")], advice)


def _spell_column(cells: tuple[object, ...], kinds: set[type]) -> list[str]:
    if bool in kinds:  # True equals 1, so the two would share an entry below
        return list(map(_spell, cells))
    spellings = {cell: _spell(cell) for cell in set(cells)}
    return [spellings[cell] for cell in cells]


def _spell(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _letters(column: int) -> str:
    """A column's name in a spreadsheet, from A for column 0."""
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _uncalculated_cells(archive: ZipFile, sheet_name: str) -> Iterator[str]:
    """The addresses, such as B3, of formulas that were never calculated, as in a workbook that a script wrote.

    Calamine gives only saved results, so to it such a cell looks blank, or 0.
    """
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    xml = archive.read(_part_of(archive, book, sheet_name))
    if b"/f>" not in xml and b":f>" not in xml:  # most worksheets have no formula, and parsing is slow
        return
    # Some libraries save 0 as every result, and ask the spreadsheet to calculate them on opening.
    awaits_calculation = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    no_results = ("", "0") if awaits_calculation else ("",)
    for _, element in ElementTree.iterparse(BytesIO(xml)):
        if element.tag.endswith("}row"):
            for cell in element.iterfind("{*}c[{*}f]"):
                gives_text = cell.get("t") in ("str", "inlineStr")  # which may well be empty
                if cell.findtext("{*}v", "") in no_results and not gives_text:
                    yield cell.get("r", "?")
            element.clear()


def _part_of(archive: ZipFile, book: ElementTree.Element, sheet_name: str) -> str:
    """Where a worksheet is in the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    link_of = {
        sheet.get("name"): value
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    return posixpath.join("/xl", targets[link_of[sheet_name]]).lstrip("/")
