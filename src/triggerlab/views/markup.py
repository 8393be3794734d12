"""Tables and documents as Markdown and HTML, with users' text escaped."""

import base64
import html
import re
from collections.abc import Callable, Iterable

from tabulate import tabulate

from triggerlab.support.errors import one_line
from triggerlab.views.document import Block, DrawnDerivation, Table, shown_in
from triggerlab.views.trees.text import draw_derivation

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~]")


def markdown(table: Table) -> str:
    return _tabulated(table, "pipe", lambda text: _MARKDOWN.sub(r"\\\g<0>", one_line(text)))


def html_page(title: str, body: str) -> str:
    """A file that a browser or Word opens. `body` is HTML already."""
    head = f'<head><meta charset="utf-8"><title>{html.escape(title)}</title></head>'
    return f"<!DOCTYPE html>\n<html>\n{head}\n<body>\n{body}\n</body>\n</html>"


def notebook_html(blocks: Iterable[Block]) -> str:
    return without_mathjax("".join(shown_in(block, _Html()) for block in blocks))


def without_mathjax(body: str) -> str:
    """The classes keep a notebook's MathJax from reading dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def folded(title: str, body: str) -> str:
    """What opens at a click on its title. `body` is HTML already."""
    return f"<details><summary>{html.escape(title)}</summary>{body}</details>"


class _Html:
    def paragraph(self, text: str) -> str:
        return f"<p>{html.escape(text)}</p>"

    def note(self, text: str) -> str:
        return f"<p><small>{html.escape(text)}</small></p>"

    def verbatim(self, text: str) -> str:
        return f"<pre>{html.escape(text)}</pre>"

    def derivation(self, drawn: DrawnDerivation) -> str:
        from triggerlab.views.trees.figure import can_draw, svg_of

        form, stages = drawn.derivation.form, drawn.derivation.stages
        as_text = self.verbatim(draw_derivation(drawn.derivation, every_tree=drawn.every_tree))
        if not can_draw(stages[-1].trees):
            return as_text
        source = base64.b64encode(svg_of(drawn.derivation)).decode()
        picture = f'<img alt="The tree of {html.escape(form)}" src="data:image/svg+xml;base64,{source}">'
        steps = "".join(f"<li>{'<br>'.join(map(html.escape, [each.action, *each.reasons]))}</li>" for each in stages)
        each_tree = folded("The tree at each step", as_text) if drawn.every_tree and stages[1:] else ""
        return f"<p><b>{html.escape(form)}</b></p>{picture}<ol>{steps}</ol>{each_tree}"

    def table(self, table: Table) -> str:
        title = f"<p><b>{html.escape(table.title)}</b></p>" if table.title else ""
        omission = self.note(table.omission) if table.omission else ""
        return title + _tabulated(table, "unsafehtml", html.escape) + omission


def _tabulated(table: Table, style: str, escape: Callable[[str], str]) -> str:
    rows = [[escape(cell) for cell in row] for row in table.cells]
    sides = ["right" if numeric else "left" for numeric in table.numeric] if rows else None
    return tabulate(rows, list(map(escape, table.header)), style, disable_numparse=True, colalign=sides)
