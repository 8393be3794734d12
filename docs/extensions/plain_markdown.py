"""The pages are plain Markdown, so that they read well in the repository. This adds what a site needs."""

import re
from pathlib import Path

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

from triggerlab.views.highlighting import TheoryLexer

_FILE = re.compile(r'^```(?P<language>\w+) title="(?P<name>[^"]+)"$', re.M)
_SECTION = re.compile(r"^## (?P<title>.+?)\n(?P<body>.*?)(?=^## |\Z)", re.M | re.S)
_LISTED_PAGE = re.compile(r"^- \[(?P<title>[^]]+)\]\((?P<page>[^)#]+)\.md\)", re.M)


def setup(app: Sphinx) -> None:
    for language in ("csv", "tsv", "conllu"):
        app.add_lexer(language, TextLexer)
    app.add_lexer("theory", TheoryLexer)
    app.connect("source-read", _prepare)


def _prepare(app: Sphinx, page: str, source: list[str]) -> None:
    text = source[0]
    if page == "index":
        text += _navigation(text)
    elif page == "changelog":
        text = (Path(app.srcdir).parent / "CHANGELOG.md").read_text(encoding="utf-8").replace("](docs/", "](")
    source[0] = _FILE.sub(r"```{code-block} \g<language>\n:caption: '`\g<name>`'", text)


def _navigation(index: str) -> str:
    """The sidebar has the sections of the first page, and the pages that each of them lists."""
    lines = []
    for section in _SECTION.finditer(index):
        lines += ["", "```{toctree}", ":hidden:", f":caption: {section['title']}", ""]
        lines += [f"{link['title']} <{link['page']}>" for link in _LISTED_PAGE.finditer(section["body"])]
        lines += ["```"]
    return "\n".join(lines)
