"""A document in a terminal. Everything is passed as literal text, so nothing in a name is read as markup."""

from collections.abc import Iterable
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from triggerlab.support.errors import printable
from triggerlab.views.document import Block, Note, Table, Verbatim

_WIDEST_PROSE = 100
_PIPED_WIDTH = 120
_PLAIN_SIGNS = str.maketrans({"→": "->", "−": "-", "─": "-", "│": "|", "├": "|", "└": "`"})


def literal(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def encodable(text: str, encoding: str) -> str:
    """Text that a stream in this encoding can take. Letters that it lacks are given by their codes."""
    if encoding.lower().startswith("utf"):
        return text
    return text.translate(_PLAIN_SIGNS).encode(encoding, "backslashreplace").decode(encoding)


def print_document(blocks: Iterable[Block], stream: TextIO) -> None:
    console = Console(file=stream, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, _PIPED_WIDTH)
    for position, block in enumerate(blocks):
        if position:
            console.print()
        if isinstance(block, Table):
            _print_table(console, block)
        elif isinstance(block, Verbatim):
            console.print(_literal_for(console, block.text), soft_wrap=True)
        elif isinstance(block, Note):
            _print_prose(console, block.text, "dim")
        else:
            _print_prose(console, block, "" if position else "bold")


def _literal_for(console: Console, text: str, style: str = "") -> Text:
    return literal(encodable(text, console.encoding), style)


def _print_prose(console: Console, text: str, style: str) -> None:
    _print_trimmed(console, _literal_for(console, text, style), min(console.width, _WIDEST_PROSE))


def _print_trimmed(console: Console, drawing: Text | RichTable, width: int) -> None:
    """Without the spaces that Rich leaves at the ends of lines."""
    for segments in console.render_lines(drawing, console.options.update_width(width), pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def _print_table(console: Console, table: Table) -> None:
    if table.title:
        _print_prose(console, table.title, "bold")
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading, numeric in zip(table.header, table.numeric):
        grid.add_column(_literal_for(console, heading), justify="right" if numeric else "left", overflow="fold")
    for row in table.cells:
        grid.add_row(*(_literal_for(console, cell) for cell in row))
    _print_trimmed(console, grid, console.width)
    if table.omission:
        _print_prose(console, table.omission, "dim")
