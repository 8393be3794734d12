"""A document in a terminal. Everything is passed as literal text, so nothing in a name is read as markup."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from triggerlab.support.errors import printable
from triggerlab.views.document import Block, Table, shown_in

_WIDEST_PROSE = 100
_PIPED_WIDTH = 120
_PLAIN_SIGNS = str.maketrans(
    {"→": "->", "−": "-", "≈": "~", "─": "-", "│": "|", "├": "|", "└": "`"}
    | {"☞": ">", "░": ".", "┆": ":", "┤": "|", "┼": "+", "┬": "+", "┴": "+", "┌": "+", "┐": "+"}
)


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
        shown_in(block, _Terminal(console, paragraph_style="" if position else "bold"))


@dataclass(frozen=True)
class _Terminal:
    console: Console
    paragraph_style: str

    def paragraph(self, text: str) -> None:
        self._prose(text, self.paragraph_style)

    def note(self, text: str) -> None:
        self._prose(text, "dim")

    def verbatim(self, text: str) -> None:
        self.console.print(self._literal(text), soft_wrap=True)

    def table(self, table: Table) -> None:
        if table.title:
            self._prose(table.title, "bold")
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for heading, numeric in zip(table.header, table.numeric):
            grid.add_column(self._literal(heading), justify="right" if numeric else "left", overflow="fold")
        for row in table.cells:
            grid.add_row(*map(self._literal, row))
        self._trimmed(grid, self.console.width)
        if table.omission:
            self.note(table.omission)

    def _literal(self, text: str, style: str = "") -> Text:
        return literal(encodable(text, self.console.encoding), style)

    def _prose(self, text: str, style: str) -> None:
        self._trimmed(self._literal(text, style), min(self.console.width, _WIDEST_PROSE))

    def _trimmed(self, drawing: Text | RichTable, width: int) -> None:
        """Without the spaces that Rich leaves at the ends of lines."""
        for segments in self.console.render_lines(drawing, self.console.options.update_width(width), pad=False):
            line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
            line.rstrip()
            self.console.print(line, soft_wrap=True)
