"""Tables and documents as Markdown, LaTeX and HTML, with users' text escaped."""

import html
import re
from collections.abc import Callable, Iterable

from tabulate import LATEX_ESCAPE_RULES, tabulate

from triggerlab.views.document import Block, Note, Table, Verbatim

# Brackets and stars would be read as options of the line break before them.
_LATEX = str.maketrans({**LATEX_ESCAPE_RULES, "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "})
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~]")


def markdown(table: Table) -> str:
    return _tabulated(table, "pipe", lambda text: _MARKDOWN.sub(r"\\\g<0>", text).replace("\n", " "))


def latex(table: Table) -> str:
    return _tabulated(table, "latex_raw", lambda text: text.translate(_LATEX))


def notebook_html(blocks: Iterable[Block]) -> str:
    # The classes keep a notebook's MathJax from reading dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block_html, blocks))}</div>'


def _block_html(block: Block) -> str:
    if isinstance(block, Table):
        title = f"<p><b>{html.escape(block.title)}</b></p>" if block.title else ""
        omission = _block_html(Note(block.omission)) if block.omission else ""
        return title + _tabulated(block, "unsafehtml", html.escape) + omission
    if isinstance(block, Verbatim):
        return f"<pre>{html.escape(block.text)}</pre>"
    if isinstance(block, Note):
        return f"<p><small>{html.escape(block.text)}</small></p>"
    return f"<p>{html.escape(block)}</p>"


def _tabulated(table: Table, style: str, escape: Callable[[str], str]) -> str:
    rows = [[escape(cell) for cell in row] for row in table.cells]
    sides = ["right" if numeric else "left" for numeric in table.numeric] if rows else None
    return tabulate(rows, list(map(escape, table.header)), style, disable_numparse=True, colalign=sides)
