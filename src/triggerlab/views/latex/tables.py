"""A result's tables for a paper. A short one is a tabular that needs no package, and a long one a longtable."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from triggerlab.support.errors import one_line
from triggerlab.views.document import Block, DrawnDerivation, Table, key_count, shown_in, tables_in
from triggerlab.views.latex.fitting import LINE, Column, Layout, layouts, lines_of, pieces_of, width_of
from triggerlab.views.latex.text import latex_text, with_font_advice
from triggerlab.views.trees.forest import NEEDS_FOREST, forest_of

_LINES_A_PAGE = 30
_COMMENT_WIDTH = 110
_NEEDS_LONGTABLE = r"% This goes on over pages, so it must not be in a float. In the preamble: \usepackage{longtable}"
_ADVICE_ON_OPTIONS = re.compile(r"\.? --\w.*")
_MINUS = re.compile(r"(?<![\w.])-(?=\d)")


def latex_document(blocks: Sequence[Block]) -> str:
    """Every row of the tables, and the trees. The words are comments, to write a caption from."""
    paper = _Paper(has_several=len(tables_in(blocks)) > 1)
    return with_font_advice("\n".join(filter(None, (shown_in(block, paper) for block in blocks))))


@dataclass(frozen=True)
class _Paper:
    has_several: bool  # tables, which then need their titles

    def paragraph(self, text: str) -> str:
        return textwrap.fill(one_line(text), _COMMENT_WIDTH, initial_indent="% ", subsequent_indent="% ")

    def note(self, text: str) -> str:
        return self.paragraph(text)

    def verbatim(self, text: str) -> str:
        return ""

    def derivation(self, drawn: DrawnDerivation) -> str:
        stages = drawn.derivation.stages
        steps = [f"{number}. {'; '.join([each.action, *each.reasons])}" for number, each in enumerate(stages, 1)]
        comments = map(self.paragraph, [drawn.derivation.form, *steps])
        return "\n".join(["", *comments, NEEDS_FOREST, forest_of(stages[-1].trees)])

    def table(self, table: Table) -> str:
        rows = table.spell_rows(table.frame)
        columns = [
            Column.of(_typeset(heading, False), [_typeset(row[place], numeric) for row in rows], numeric)
            for place, (heading, numeric) in enumerate(zip(table.header, table.numeric))
        ]
        parts = ["\n\\par\\medskip\n".join(map(_tabular, layouts(columns, key_count(rows))))]
        title = _ADVICE_ON_OPTIONS.sub("", table.title)
        if title:
            parts.insert(0, _visible(title) + r"\nopagebreak\smallskip" if self.has_several else self.paragraph(title))
        if (table.total_rows or 0) > len(rows):
            parts.append(_visible(f"These are {len(rows):,} of {table.total_rows:,} rows."))
        return "\n".join([*parts, r"\par\bigskip"] if self.has_several else parts)


def _visible(text: str) -> str:
    return rf"\par{{\noindent\raggedright {_breakable(_typeset(text, False))}\par}}"


def _typeset(text: str, numeric: bool) -> str:
    """With the signs that print has and a keyboard lacks."""
    text = one_line(text).replace(">>", "≫").replace(" -> ", " → ")
    return _MINUS.sub("−", text) if numeric else text


def _tabular(layout: Layout) -> str:
    placed = list(zip(layout.columns, layout.widths))
    kinds = "".join(_column_kind(column, width, layout.size.scale) for column, width in placed)
    heading = [r"\hline", _row([_heading(column, width) for column, width in placed]), r"\hline"]
    rows = [_row(cells) for cells in zip(*(_cells(column, width) for column, width in placed))]
    if len(rows) <= _LINES_A_PAGE and _height(layout) <= _LINES_A_PAGE:
        lines = [rf"\noindent\begin{{tabular}}{{@{{}}{kinds}@{{}}}}", *heading, *rows, r"\hline", r"\end{tabular}}"]
    else:
        opening = [_NEEDS_LONGTABLE, rf"\begin{{longtable}}[l]{{@{{}}{kinds}@{{}}}}", _measuring_row(placed)]
        lines = [*opening, *heading, r"\endhead", r"\hline", r"\endfoot", *rows, r"\end{longtable}}"]
    return "\n".join([rf"{{\setlength{{\tabcolsep}}{{{layout.size.gap / 2:g}em}}{layout.size.command}%", *lines])


def _measuring_row(placed: list[tuple[Column, float]]) -> str:
    """Without it, a longtable's headings and rows line up only after LaTeX has run twice."""
    widest = ["" if width < column.whole else max(set(column.cells), key=_by_width) for column, width in placed]
    return " & ".join(map(latex_text, widest)) + r" \kill % not printed: it sets the widths"


def _by_width(cell: str) -> tuple[float, str]:
    return width_of(cell), cell


def _height(layout: Layout) -> int:
    """In lines of text."""
    heights = [
        [len(lines_of(cell, width)) for cell in each.cells] for each, width in zip(layout.columns, layout.widths)
    ]
    return sum(map(max, zip(*heights)))


def _column_kind(column: Column, width: float, scale: float) -> str:
    if width < column.whole:
        return rf"p{{{width * scale / LINE:.3f}\linewidth}}"
    return "r" if column.numeric else "l"


def _heading(column: Column, width: float) -> str:
    if width_of(column.heading) <= width:
        return latex_text(column.heading)
    side = "r" if column.numeric and width >= column.whole else "l"
    lines = r"\\".join(map(latex_text, lines_of(column.heading, width)))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}"


def _cells(column: Column, width: float) -> list[str]:
    if width < column.whole:
        return [rf"\raggedright {_breakable(cell)}" for cell in column.cells]
    return [latex_text(cell) for cell in column.cells]


def _breakable(text: str) -> str:
    pieces = [latex_text(piece) for piece in pieces_of(text)]
    return "".join(piece if piece.endswith(" ") else piece + r"\allowbreak{}" for piece in pieces[:-1]) + pieces[-1]


def _row(cells: Sequence[str]) -> str:
    """After \\raggedright, the usual two backslashes would end a line of the cell, and not the row."""
    return " & ".join(cells) + (r" \tabularnewline" if cells[-1].startswith(r"\raggedright") else r" \\")
