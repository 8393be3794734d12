"""Text whose cells are parted by tabs, semicolons, commas or bars."""

import re
from pathlib import Path

import polars as pl

from triggerlab.formats.sheet import Sheet, check_extent, fault, sheet_of
from triggerlab.formats.text import read_text

_SEPARATORS = "\t;,|"
_CELLS_A_PIECE = 2**21
_SAMPLE = 2**16
_INSIDE_QUOTES = rb'[^"]*+(?:""[^"]*+)*+'


def read_delimited(path: str | Path) -> Sheet:
    source, data = str(path), read_text(path).encode()
    if declared := re.match(rb'"?sep=([\t -~])[^\n\w]*(?=\n)', data, re.IGNORECASE):
        separator, data = declared[1].decode(), data[declared.end() :]
    else:
        separator = _separator(data[:_SAMPLE].decode(errors="ignore").split("\n"))
    mark = re.escape(separator.encode())
    check_extent(source, data.count(b"\n"), 0)
    data = _with_regular_quotes(source, data, mark)
    try:
        return _parse(source, data, separator, _width(data[:_SAMPLE], separator))
    except pl.exceptions.ComputeError:  # a later row is longer than the first ones
        return _parse(source, data, separator, _width(data, separator))


def _separator(lines: list[str]) -> str:
    """The one that sets off a `form` heading, or else the one that is on most lines."""

    def evidence(separator: str) -> tuple[bool, int]:
        rows = [line.split(separator) for line in lines if separator in line]
        headed = any(cell.strip('"\xa0 ').casefold() in ("form", "forms") for row in rows for cell in row)
        return headed, len(rows)

    return max(_SEPARATORS, key=evidence)


def _with_regular_quotes(source: str, data: bytes, mark: bytes) -> bytes:
    """Polars needs every quote to be at the edge of a cell, or doubled. People pad them, and type them inside cells."""
    regular = rb'(?:[^"]*+(?<![^%b\n])"%b"(?![^%b\n]))*+[^"]*+' % (mark, _INSIDE_QUOTES, mark)
    if b'"' not in data or re.fullmatch(regular, data):
        return data

    def mend(cell: re.Match[bytes]) -> bytes:
        if cell["quoted"]:
            return cell["quoted"]
        if cell[0].lstrip().startswith(b'"'):
            problem = 'a cell opens a quote that it does not close. Close it, or write a real " as "" inside quotes.'
            raise fault(source, data.count(b"\n", 0, cell.start()) + 1, problem)
        return b'"%b"' % cell[0].replace(b'"', b'""')

    quoted = rb'(?: |\xc2\xa0)*+(?P<quoted>"%b")(?: |\xc2\xa0)*+(?![^%b\n])' % (_INSIDE_QUOTES, mark)
    return re.sub(rb'(?<![^%b\n])(?:%b|[^%b\n"]*+"[^%b\n]*+)' % (mark, quoted, mark, mark), mend, data)


def _width(data: bytes, separator: str) -> int:
    """The most cells in a row."""
    unquoted = re.sub(rb'"[^"]*+"?', b"", data)
    lines = pl.read_lines(unquoted or b"\n").to_series()
    return lines.to_frame().select(pl.first().str.count_matches(separator, literal=True).max()).item() + 1


def _parse(source: str, data: bytes, separator: str, width: int) -> Sheet:
    check_extent(source, data.count(b"\n"), width)
    schema = {str(column): pl.String for column in range(width)}
    cells = pl.scan_csv(
        data, has_header=False, separator=separator, schema=schema, missing_columns="insert", raise_if_empty=False
    )
    pieces = cells.collect_batches(chunk_size=_CELLS_A_PIECE // width)
    return sheet_of(source, pieces, separator, points_are_decimal=separator == ",")
