"""Tables and documents as Markdown and HTML, with users' text escaped."""

import html
import re
from collections.abc import Callable, Iterable

from tabulate import tabulate

from triggerlab.support.errors import one_line
from triggerlab.views.document import Block, Table, shown_in

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~]")


def markdown(table: Table) -> str:
    return _tabulated(table, "pipe", lambda text: _MARKDOWN.sub(r"\\\g<0>", one_line(text)))


def html_page(title: str, body: str) -> str:
    """A file that a browser or Word opens. `body` is HTML already."""
    head = f'<head><meta charset="utf-8"><title>{html.escape(title)}</title></head>'
    return f"<!DOCTYPE html>\n<html>\n{head}\n<body>\n{body}\n</body>\n</html>"


def notebook_html(blocks: Iterable[Block]) -> str:
    body = "".join(shown_in(block, _Html()) for block in blocks)
    # The classes keep a notebook's MathJax from reading dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


class _Html:
    def paragraph(self, text: str) -> str:
        return f"<p>{html.escape(text)}</p>"

    def note(self, text: str) -> str:
        return f"<p><small>{html.escape(text)}</small></p>"

    def verbatim(self, text: str) -> str:
        return f"<pre>{html.escape(text)}</pre>"

    def table(self, table: Table) -> str:
        title = f"<p><b>{html.escape(table.title)}</b></p>" if table.title else ""
        omission = self.note(table.omission) if table.omission else ""
        return title + _tabulated(table, "unsafehtml", html.escape) + omission


def _tabulated(table: Table, style: str, escape: Callable[[str], str]) -> str:
    rows = [[escape(cell) for cell in row] for row in table.cells]
    sides = ["right" if numeric else "left" for numeric in table.numeric] if rows else None
    return tabulate(rows, list(map(escape, table.header)), style, disable_numparse=True, colalign=sides)
