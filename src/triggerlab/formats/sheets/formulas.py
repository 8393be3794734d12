"""Formulas that were never calculated, as in a workbook that a script wrote.

The workbook reader gives only saved results, so to it such a cell looks blank, or 0.
"""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile


def uncalculated_cells(archive: ZipFile, sheet_name: str) -> Iterator[str]:
    """Their addresses, such as B3."""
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
