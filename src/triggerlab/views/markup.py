"""Tables and documents as Markdown, LaTeX and HTML, with users' text escaped."""

import html
import re
from collections.abc import Callable, Iterable

from tabulate import tabulate

from triggerlab.support.errors import printable
from triggerlab.views.document import Block, Table, shown_in

_MATHEMATICS = {"σ": "sigma", "μ": "mu", "ω": "omega", "φ": "varphi", "◇": "diamond", "→": "rightarrow", "≫": "gg"}
_LATEX = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        **{"^": r"\^{}", "~": r"\textasciitilde{}", "\\": r"\textbackslash{}"},
        **{"<": r"\ensuremath{<}", ">": r"\ensuremath{>}"},
        **{symbol: rf"\ensuremath{{\{name}}}" for symbol, name in _MATHEMATICS.items()},
        # These would be read as options of the line break before them.
        **{"[": "{[}", "]": "{]}", "*": "{*}"},
        # These would turn into other characters.
        **{"|": r"\textbar{}", "'": r"\textquotesingle{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"},
    }
)
_DASH_LIGATURE = re.compile(r"-(?=-)")
_BEYOND_PDFLATEX = re.compile(r"[^\0-\x7f¡-©¬-º¼-ÏÑ-Ýß-ïñ-ýÿ‘’“”–—…]")
_UNICODE_ADVICE = "% Some characters here may need XeLaTeX or LuaLaTeX, and a font that has them."
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~]")


def markdown(table: Table) -> str:
    return _tabulated(table, "pipe", lambda text: _MARKDOWN.sub(r"\\\g<0>", _one_line(text)))


def latex(table: Table) -> str:
    """A tabular that needs no package."""
    return with_font_advice(_tabulated(table, "latex_raw", latex_text))


def latex_text(text: str) -> str:
    return _DASH_LIGATURE.sub(r"-\\/", _one_line(text).translate(_LATEX))


def with_font_advice(source: str) -> str:
    return f"{_UNICODE_ADVICE}\n{source}" if _BEYOND_PDFLATEX.search(source) else source


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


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
