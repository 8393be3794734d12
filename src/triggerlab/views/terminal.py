"""A document in a terminal, on one screen. Everything is literal text, so nothing in a name is read as markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TextIO

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from triggerlab.support.errors import printable
from triggerlab.views.document import Block, DrawnDerivation, Table, key_count, shown_in

SCREEN_LINES, SCREEN_WIDTH = 30, 100

_LINES_NEVER_CUT = 12  # a table of no more lines is left whole
_FEWEST_ROWS, _FEWEST_LINES = 3, 8  # what a larger one keeps, even if the screen is full
_NARROWEST_TEXT = 16
_GAP = "  "  # between columns
_PLAIN_SIGNS = str.maketrans(
    {"→": "->", "−": "-", "≈": "~", "─": "-", "│": "|", "├": "|", "└": "`"}
    | {"☞": ">", "░": ".", "┆": ":", "┤": "|", "┼": "+", "┬": "+", "┴": "+", "┌": "+", "┐": "+"}
    | dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789"))
)
_WORD = re.compile(r"\s*\S+")
_PART_OF_A_NAME = re.compile(r".+?(?:,(?=\D)|>>|$)")  # a setting may break after a comma, and a ranking after >>


class Line(NamedTuple):
    text: str
    style: str = ""


def encodable(text: str, encoding: str) -> str:
    """Text that a stream in this encoding can take. Letters that it lacks are given by their codes."""
    if encoding.lower().startswith("utf"):
        return text
    return text.translate(_PLAIN_SIGNS).encode(encoding, "backslashreplace").decode(encoding)


def print_document(blocks: Sequence[Block], stream: TextIO) -> None:
    console = Console(file=stream, highlight=False)
    screen = _Screen(console.width if console.is_terminal else max(console.width, SCREEN_WIDTH), console.encoding)
    for position, lines in enumerate(screen.fit(blocks)):
        if position:
            console.print()
        is_verdict = not position and isinstance(blocks[0], str)
        for line in lines:
            console.print(Text(line.text, style="bold" if is_verdict else line.style), soft_wrap=True)


@dataclass(frozen=True)
class _Screen:
    width: int
    encoding: str

    def fit(self, blocks: Sequence[Block]) -> list[list[Line]]:
        """Each block's lines. Tables that may be shortened share the lines that the other blocks leave."""
        drawn = [shown_in(block, self) for block in blocks]
        tables = {place: each for place, each in enumerate(blocks) if isinstance(each, Table) and each.gives_way}
        tables = {place: table for place, table in tables.items() if len(drawn[place]) > _LINES_NEVER_CUT}
        while tables and sum(map(len, drawn)) + len(drawn) - 1 > SCREEN_LINES:
            tallest = max(tables, key=lambda place: len(drawn[place]))
            table = tables.pop(tallest)
            if table.rows_shown > _FEWEST_ROWS and len(drawn[tallest]) > _FEWEST_LINES:
                tables[tallest] = replace(table, most_rows=table.rows_shown - 1)
                drawn[tallest] = self.table(tables[tallest])
        return drawn

    def paragraph(self, text: str) -> list[Line]:
        return self._prose(text, "")

    def note(self, text: str) -> list[Line]:
        return self._prose(text, "dim")

    def verbatim(self, text: str) -> list[Line]:
        return list(map(Line, self._printed(text).split("\n")))

    def derivation(self, drawn: DrawnDerivation) -> list[Line]:
        from triggerlab.views.trees.text import draw_derivation

        return self.verbatim(draw_derivation(drawn.derivation, every_tree=drawn.every_tree))

    def table(self, table: Table) -> list[Line]:
        rows = table.cells
        texts = zip(table.header, *rows)
        columns = [_Column(list(map(self._printed, each)), numeric) for each, numeric in zip(texts, table.numeric)]
        lines = self._prose(table.title, "bold") if table.title else []
        for position, part in enumerate(_parts(columns, key_count(rows), self.width)):
            lines += [Line("")] * bool(position) + self._grid(part)
        return lines + (self.note(table.omission) if table.omission else [])

    def _grid(self, columns: Sequence["_Column"]) -> list[Line]:
        widths = _widths(columns, self.width)
        heading, *rows = zip(*(column.padded(width) for column, width in zip(columns, widths)))
        lines = [Line(text, "bold") for text in _side_by_side(heading, widths, at_foot=True)]
        lines.append(Line(self._printed("─") * _total(widths)))
        return lines + [Line(text) for row in rows for text in _side_by_side(row, widths)]

    def _prose(self, text: str, style: str) -> list[Line]:
        return [Line(line, style) for line in wrap(self._printed(text), min(self.width, SCREEN_WIDTH))]

    def _printed(self, text: str) -> str:
        return encodable(printable(text).expandtabs(), self.encoding)


def wrap(text: str, width: int) -> list[str]:
    """Lines that break between words. Only a word that is wider than a whole line is cut."""
    if "\n" in text:
        return [line for part in text.split("\n") for line in wrap(part, width)]
    if cell_len(text) <= width:
        return [text.rstrip()]
    lines = [""]
    for word in _WORD.findall(text):
        for piece in [word] if cell_len(word.lstrip()) <= width else _PART_OF_A_NAME.findall(word):
            if cell_len(lines[-1] + piece) <= width:
                lines[-1] += piece
            else:
                lines += chop_cells(piece.lstrip(), width)
    return list(filter(None, lines))


class _Column:
    def __init__(self, texts: list[str], numeric: bool) -> None:
        """The heading comes first."""
        self.texts, self.numeric = texts, numeric
        heading, *cells = [max(map(cell_len, text.split("\n"))) for text in texts]
        pieces = (piece for text in texts for word in text.split() for piece in _PART_OF_A_NAME.findall(word))
        longest_piece = max(map(cell_len, pieces), default=1)
        of_cells = max([longest_piece, *cells])
        on_two_lines = next((width for width in range(of_cells, heading) if len(wrap(texts[0], width)) <= 2), of_cells)
        self.widest = max(of_cells, heading)
        self.narrowest = max(longest_piece, min(of_cells, _NARROWEST_TEXT))
        # As room runs out: its heading takes two lines, its cells wrap, its heading takes more, its words are cut.
        self.floors = (on_two_lines, on_two_lines if on_two_lines > of_cells else self.narrowest, self.narrowest, 2)

    def padded(self, width: int) -> list[list[str]]:
        """The lines of each text."""

        def pad(line: str) -> str:
            spaces = " " * (width - cell_len(line))
            return spaces + line if self.numeric else line + spaces

        return [list(map(pad, wrap(text, width))) for text in self.texts]


def _parts(columns: Sequence[_Column], keys: int, width: int) -> Iterator[list[_Column]]:
    """A table that is too wide goes on below, with its first `keys` columns again if they leave room."""
    repeated = list(columns[:keys])
    while len(repeated) > 1 and _total([each.narrowest for each in repeated]) > width * 0.6:
        repeated.pop()
    part = list(repeated)
    for column in columns[len(repeated) :]:
        if len(part) > len(repeated) and _total([each.narrowest for each in (*part, column)]) > width:
            yield part
            part = list(repeated)
        part.append(column)
    if part:
        yield part


def _widths(columns: Sequence[_Column], width: int) -> list[int]:
    """The widest column gives way first, down to each of its floors in turn."""
    widths = [min(column.widest, width) for column in columns]
    for floors in zip(*(column.floors for column in columns)):
        while _total(widths) > width and (loose := [place for place, low in enumerate(floors) if widths[place] > low]):
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _side_by_side(cells: Sequence[list[str]], widths: Sequence[int], *, at_foot: bool = False) -> list[str]:
    height = max(map(len, cells))
    blanks = [[" " * width] * (height - len(cell)) for cell, width in zip(cells, widths)]
    filled = [blank + cell if at_foot else cell + blank for cell, blank in zip(cells, blanks)]
    return [_GAP.join(parts).rstrip() for parts in zip(*filled)]
