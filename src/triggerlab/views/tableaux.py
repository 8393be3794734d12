"""Tableaux as they are printed in a paper: in plain text, in HTML that pastes into Word, and in LaTeX."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len

from triggerlab.support.errors import printable
from triggerlab.views.latex.text import latex_text, with_font_advice

HAND = "☞"
_PACKAGES = r"% In the preamble: \usepackage{pifont,colortbl,arydshln,adjustbox}"
_ROWS_A_PAGE = 32


class Cell(NamedTuple):
    text: str
    shaded: bool = False


class CandidateRow(NamedTuple):
    label: str
    cells: list[Cell]
    wins: bool = False


@dataclass(frozen=True)
class PrintedTableau:
    """The first heading row has the input and the constraints; a second has their weights."""

    headings: list[CandidateRow]
    candidates: list[CandidateRow]
    solid: list[bool]  # for each column of cells, whether the rule before it is solid or dashed


def tableau_text(tableau: PrintedTableau) -> str:
    rows = [*tableau.headings, *tableau.candidates]
    labels = [printable(f"{HAND if row.wins else ' '} {row.label}") for row in rows]
    label_width = max(map(cell_len, labels))
    widths = [max(cell_len(printable(row.cells[column].text)) for row in rows) for column in range(len(tableau.solid))]
    lines = []
    for label, row in zip(labels, rows):
        line = label + " " * (label_width - cell_len(label) + 1)
        for cell, width, solid in zip(row.cells, widths, tableau.solid):
            line += ("│" if solid else "┆") + _centred(printable(cell.text), width + 2, "░" if cell.shaded else " ")
        lines.append(line + "│")
    rule = "┼".join("─" * width for width in [label_width + 1, *(width + 2 for width in widths)]) + "┤"
    lines.insert(len(tableau.headings), rule)
    return "\n".join(lines)


def _centred(text: str, width: int, filler: str) -> str:
    room = width - cell_len(text)
    return filler * (room // 2) + text + filler * (room - room // 2)


def tableaux_html(tableaux: Sequence[PrintedTableau]) -> str:
    """Every style stands on its own cell, since Word drops style sheets."""
    return "\n<p></p>\n".join(map(_tableau_html, tableaux))


def _tableau_html(tableau: PrintedTableau) -> str:
    rules = ["solid" if solid else "dashed" for solid in [*tableau.solid, True]]

    def cell_html(text: str, left: str, right: str, looks: str) -> str:
        edges = f"border-top:1px solid;border-bottom:1px solid;border-left:1px {left};border-right:1px {right}"
        return f'<td style="{edges};padding:2px 8px;white-space:nowrap;{looks}">{html.escape(printable(text))}</td>'

    lines = []
    for row in [*tableau.headings, *tableau.candidates]:
        line = cell_html(HAND if row.wins else "", "solid", "none", "padding-right:0")
        line += cell_html(row.label, "none", "solid", "text-align:left")
        for column, cell in enumerate(row.cells):
            looks = "text-align:center" + (";background-color:#d9d9d9;color:#000" if cell.shaded else "")
            line += cell_html(cell.text, rules[column], rules[column + 1], looks)
        lines.append(f"<tr>{line}</tr>")
    return "\n".join(['<table style="border-collapse:collapse">', *lines, "</table>"])


def tableaux_latex(tableaux: Sequence[PrintedTableau]) -> str:
    """A wide tableau is scaled to the line, and a long one goes on under its headings again."""
    pieces = [
        _tabular(tableau, tableau.candidates[start : start + _ROWS_A_PAGE])
        for tableau in tableaux
        for start in range(0, len(tableau.candidates), _ROWS_A_PAGE)
    ]
    return with_font_advice("\n".join([_PACKAGES, *pieces]))


def _tabular(tableau: PrintedTableau, candidates: list[CandidateRow]) -> str:
    columns = "|r@{\\,}l" + "".join("|c" if solid else ":c" for solid in tableau.solid) + "|"
    lines = [
        r"\par\medskip\noindent\adjustbox{max width=\linewidth}{%",
        rf"\begin{{tabular}}{{{columns}}} \hline",
        *(_latex_row(row) + r" \\" for row in tableau.headings),
        r"\hline\hline",
        *(_latex_row(row) + r" \\ \hline" for row in candidates),
        r"\end{tabular}}\par\medskip",
    ]
    return "\n".join(lines)


def _latex_row(row: CandidateRow) -> str:
    cells = [(r"\cellcolor[gray]{0.85}" if cell.shaded else "") + latex_text(cell.text) for cell in row.cells]
    return " & ".join([r"\ding{43}" if row.wins else "", latex_text(row.label), *cells])
