"""Text whose cells are parted by tabs, semicolons, commas or bars."""

import re
from collections.abc import Iterator

import polars as pl

from triggerlab.formats.file import File
from triggerlab.formats.sheets.sheet import CELLS_A_PIECE, Sheet, check_extent, fault, sheet_of
from triggerlab.support.errors import TriggerlabError

_SEPARATORS = "\t;,|"
_BYTES_A_BLOCK = 2**23
_SAMPLE = 2**16
_DECLARED_SEPARATOR = rb'"?sep=([\t -~])[^\n\w]*(?=\n)'  # as Excel reads it
_SPACED_HEADER = r'(?=.*"(forms?|input)")"[^"]*"( "[^"]*")+'  # as R's write.table writes it
_PADDING = rb"(?: |\xc2\xa0)*+"  # spaces and no-break spaces
_INSIDE_QUOTES = rb'[^"]*+(?:""[^"]*+)*+'


def read_delimited(file: File) -> Sheet:
    source, data = str(file), file.text.encode()
    if b"\0" in data:
        raise TriggerlabError(f"{source} is not plain text, or is UTF-16 with no byte-order mark. Save it as UTF-8.")
    if declared := re.match(_DECLARED_SEPARATOR, data, re.IGNORECASE):
        separator = declared[1].decode()
        data = data[declared.end() :]
    else:
        separator = _separator(data[:_SAMPLE].decode(errors="ignore").split("\n"))
    lines = data.count(b"\n")
    check_extent(source, lines, 0)
    data = _with_regular_quotes(source, data, separator)
    try:
        return _parse(source, data, separator, lines, _width(data[:_SAMPLE], separator))
    except pl.exceptions.ComputeError:  # a later row is longer than the first ones
        return _parse(source, data, separator, lines, _width(data, separator))


def _separator(lines: list[str]) -> str:
    """The one that sets off a `form` heading, or else the one that is on most lines."""
    if re.fullmatch(_SPACED_HEADER, lines[0], re.IGNORECASE):
        return " "

    def evidence(separator: str) -> tuple[bool, int]:
        rows = [line.split(separator) for line in lines if separator in line]
        headed = any(cell.strip('"\xa0 ').casefold() in ("form", "forms") for row in rows for cell in row)
        return headed, len(rows)

    return max(_SEPARATORS, key=evidence)


def _with_regular_quotes(source: str, data: bytes, separator: str) -> bytes:
    """Polars needs every quote to be at the edge of a cell, or doubled. People pad them, and type them inside cells."""
    if b'"' not in data or _is_regular(data, separator):
        return data

    def regular(cell: re.Match[bytes]) -> bytes:
        if cell["quoted"]:
            return cell["quoted"]
        # Between tabs, no cell needs quotes, and one that starts with " may well be a stressed word in X-SAMPA.
        if separator != "\t" and cell[0].lstrip().startswith(b'"'):
            problem = 'a cell opens a quote that it does not close. Close it, or write a real " as "" inside quotes.'
            raise fault(source, data.count(b"\n", 0, cell.start()) + 1, problem)
        return b'"%b"' % cell[0].replace(b'"', b'""')

    escaped = re.escape(separator.encode())
    in_cell = rb"[^%b\n]" % escaped
    quoted = rb'%b(?P<quoted>"%b")%b(?!%b)' % (_PADDING, _INSIDE_QUOTES, _PADDING, in_cell)
    with_stray_quote = rb'[^%b\n"]*+"%b*+' % (escaped, in_cell)
    return re.sub(rb"(?<!%b)(?:%b|%b)" % (in_cell, quoted, with_stray_quote), regular, data)


def _is_regular(data: bytes, separator: str) -> bool:
    """Whether every cell is wholly in quotes or has none. Polars matches this many times faster than `re`."""
    ends = rf"\x{ord(separator):02x}\n"
    cell = f'(?:"(?:[^"]|"")*"|[^"{ends}]*)'
    pattern = rf"\A(?:{cell}[{ends}])*{cell}\z"
    return all(pl.Series([block.decode()]).str.contains(pattern).item() for block in _blocks(data, _BYTES_A_BLOCK))


def _blocks(data: bytes, size: int) -> Iterator[bytes]:
    """Whole rows, about `size` bytes at a time. A line break after an odd number of quotes is inside a cell."""
    start = 0
    while start < len(data):
        stop = data.find(b"\n", start + size) + 1 or len(data)
        quotes = data.count(b'"', start, stop) if data.find(b'"', start, stop) >= 0 else 0
        while quotes % 2 and stop < len(data):
            next_stop = data.find(b"\n", stop) + 1 or len(data)
            quotes += data.count(b'"', stop, next_stop)
            stop = next_stop
        yield data[start:stop]
        start = stop


def _width(data: bytes, separator: str) -> int:
    """The most cells in a row."""
    unquoted = re.sub(rb'"[^"]*+"?', b"", data)
    mark = separator.encode()
    lines = (line for block in _blocks(unquoted, _BYTES_A_BLOCK) for line in block.split(b"\n"))
    return max((line.count(mark) for line in lines), default=0) + 1


def _parse(source: str, data: bytes, separator: str, lines: int, width: int) -> Sheet:
    check_extent(source, lines, width)
    schema = {str(column): pl.String for column in range(width)}
    # Polars fills short rows with blanks, provided that the first row is not short.
    header = separator.join(f'"{name}"' for name in schema).encode() + b"\n"
    bytes_a_row = len(data) / (lines + 1)
    size = min(_BYTES_A_BLOCK, int(bytes_a_row * CELLS_A_PIECE / width))
    pieces = (pl.read_csv(header + block, separator=separator, schema=schema) for block in _blocks(data, size))
    return sheet_of(source, pieces, separator, points_are_decimal=separator == ",")
