"""Text whose cells are parted by tabs, semicolons, commas or bars."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from triggerlab.formats.sheets.sheet import Sheet, check_extent, fault, sheet_of
from triggerlab.formats.text import read_text

_SEPARATORS = "\t;,|"
_CELLS_A_PIECE = 2**21
_BYTES_A_BLOCK = 2**22
_SAMPLE = 2**16
_PADDING = rb"(?: |\xc2\xa0)*+"  # spaces and no-break spaces
_INSIDE_QUOTES = rb'[^"]*+(?:""[^"]*+)*+'


def read_delimited(path: str | Path) -> Sheet:
    source, data = str(path), read_text(path).encode()
    if declared := re.match(rb'"?sep=([\t -~])[^\n\w]*(?=\n)', data, re.IGNORECASE):
        separator, data = declared[1].decode(), data[declared.end() :]
    else:
        separator = _separator(data[:_SAMPLE].decode(errors="ignore").split("\n"))
    check_extent(source, data.count(b"\n"), 0)
    data = _with_regular_quotes(source, data, separator)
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


def _with_regular_quotes(source: str, data: bytes, separator: str) -> bytes:
    """Polars needs every quote to be at the edge of a cell, or doubled. People pad them, and type them inside cells."""
    if b'"' not in data or _is_regular(data, separator):
        return data

    def mend(cell: re.Match[bytes]) -> bytes:
        if cell["quoted"]:
            return cell["quoted"]
        if cell[0].lstrip().startswith(b'"'):
            problem = 'a cell opens a quote that it does not close. Close it, or write a real " as "" inside quotes.'
            raise fault(source, data.count(b"\n", 0, cell.start()) + 1, problem)
        return b'"%b"' % cell[0].replace(b'"', b'""')

    inside = rb"[^%b\n]" % re.escape(separator.encode())  # a character of a cell
    quoted = rb'%b(?P<quoted>"%b")%b(?!%b)' % (_PADDING, _INSIDE_QUOTES, _PADDING, inside)
    with_stray_quote = rb'[^%b\n"]*+"%b*+' % (re.escape(separator.encode()), inside)
    return re.sub(rb"(?<!%b)(?:%b|%b)" % (inside, quoted, with_stray_quote), mend, data)


def _is_regular(data: bytes, separator: str) -> bool:
    """Whether every cell is wholly in quotes or has none. Polars matches this many times faster than `re`."""
    ends = rf"\x{ord(separator):02x}\n"
    cell = f'(?:"(?:[^"]|"")*"|[^"{ends}]*)'
    pattern = rf"\A(?:{cell}[{ends}])*{cell}\z"

    def matches(lines: bytes) -> bool:
        return pl.Series([lines.decode()]).str.contains(pattern).item()

    # Blocks take little memory, and are enough unless one ends inside a cell.
    return all(map(matches, _blocks(data))) or matches(data)


def _blocks(data: bytes) -> Iterator[bytes]:
    """Whole lines, a few megabytes at a time."""
    start = 0
    while start < len(data):
        stop = data.find(b"\n", start + _BYTES_A_BLOCK) + 1 or len(data)
        yield data[start:stop]
        start = stop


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
