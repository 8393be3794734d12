"""The visible worksheets of an xlsx file."""

import re
import zipfile
import zlib
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Literal
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl

from triggerlab.formats.sheets.sheet import THOUSANDS_POINT, Sheet, check_extent, fault, sheet_of
from triggerlab.formats.text import MOST_BYTES, read_bytes
from triggerlab.support.errors import TriggerlabError, check_limits

MOST_WORKSHEET_CELLS = 20_000_000
_OFF_THE_GRID = rb' r="(?:[A-Za-z]{4}|[A-Za-z]{0,3}\d{8})'
_BROKEN_FORMULA = rb' r="([A-Z]+)(\d+)"(?:[^<>]* t="e"|(?![^<>]*"str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>)'
_DAMAGE = (
    *(fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError),
    *(LookupError, EOFError, OSError, RuntimeError, UnicodeError),
)


def read_workbook(path: str | Path) -> list[Sheet]:
    data = read_bytes(path)
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        unpacked = sum(part.file_size for part in archive.infolist())
        check_limits(str(path), [(unpacked, MOST_BYTES, "unpacked bytes")], "Save it as CSV.")
        parts, book = _visible_parts(archive), fastexcel.read_excel(data)
        return [
            _worksheet(f"{path}, sheet {name!r}" if len(parts) > 1 else str(path), book, name, archive.read(part))
            for name, part in parts.items()
        ]
    except _DAMAGE as error:
        raise TriggerlabError(f"{path} is damaged, or is not an xlsx workbook. Save it as .xlsx or CSV.") from error


def _visible_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where each worksheet is in the archive. fastexcel shows neither merged cells nor errors, but its XML does."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links if link.attrib["Type"].endswith("/worksheet")}
    return {
        sheet.attrib["name"]: str(PurePosixPath("/xl", targets[value]))[1:]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in targets and sheet.get("state", "visible") == "visible"
    }


def _worksheet(source: str, book: fastexcel.ExcelReader, name: str, xml: bytes) -> Sheet:
    if re.search(_OFF_THE_GRID, xml):  # the parser would try to make room for it
        raise TriggerlabError(f"{source} is damaged: a cell lies outside the worksheet. Save it again.")
    height, left, right = _extent(xml)
    check_extent(source, height, right + 1, MOST_WORKSHEET_CELLS)
    if broken := re.search(_BROKEN_FORMULA, xml):
        problem = f"the formula in column {broken[1].decode()} gives an error or nothing."
        raise fault(source, int(broken[2]), f"{problem} Mend it; type text such as +V2 with a ' before it.")

    def load(kind: Literal["string", "float", "boolean"]) -> pl.DataFrame:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()

    texts = load("string")
    margin = [pl.repeat(None, texts.height, dtype=pl.String, eager=True)] * left
    columns = _unmerged(margin + [_unrounded(text, number) for text, number in zip(texts, load("float"))], xml)
    # A cell that holds a number is never ambiguous. Only such cells have a truth value.
    doubtful = [text.str.contains(THOUSANDS_POINT) for text in texts]
    typed_as_text = any(cells.any() for cells in doubtful) and any(
        (cells & truth.is_null()).any() for cells, truth in zip(doubtful, load("boolean"))
    )
    cells = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    return sheet_of(source, [cells], points_are_decimal=not typed_as_text)


def _unmerged(columns: list[pl.Series], xml: bytes) -> list[pl.Series]:
    """The columns with the text of each merged cell in all of its rows."""
    sources = [np.arange(len(column), dtype=np.int32) for column in columns]
    for letters, first, last in re.findall(rb'mergeCell ref="([A-Z]{1,3})([1-9]\d{0,8}):[A-Z]+(\d{1,9})"', xml):
        if (place := _column_number(letters.decode())) < len(columns):
            sources[place][int(first) : int(last)] = int(first) - 1
    return [column.gather(rows) for column, rows in zip(columns, sources)]


def _extent(xml: bytes) -> tuple[int, int, int]:
    """The last row and the first and last columns that hold a value. Every cell between them takes memory."""
    cells = pl.Series([xml.decode()]).str.extract_all(r' r="[A-Z]{1,3}\d{1,9}"[^<>/]*><(?:\w+:)?(?:v|is|f)\b').item()
    columns = [_column_number(letters) for letters in cells.str.extract("([A-Z]+)").unique()] or [0]
    return cells.str.extract(r"(\d+)").cast(int).max() or 0, min(columns), max(columns)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _unrounded(text: pl.Series, number: pl.Series) -> pl.Series:
    """fastexcel spells numbers with nine decimals, which would make a small weight 0."""
    rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
    return number.cast(pl.String).zip_with(rounded, text)
