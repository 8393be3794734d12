"""The lines of a theory file, before and after they are parsed."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from unicodedata import normalize

from triggerlab.support.errors import TriggerlabError, printable

# What word processors make of primes, hyphens and arrows, and the characters that they hide in a text.
_TYPED = str.maketrans(
    dict.fromkeys("’‘′´`ʼʹ", "'")
    | dict.fromkeys("″”“", "''")
    | dict.fromkeys("–—−‐‑", "-")
    | dict.fromkeys("⟶➔➝➞⇒⟹\uf0e0\uf0e8\uf0ae", "→")  # the last three are Word's, in Wingdings and Symbol
    | dict.fromkeys("\ufeff\u200b\u2060\u00ad\u200e\u200f")
)
_WINGDINGS_ARROW = re.compile(r"^(\s*\S+\s+)[àè](?=\s+[^\s:,;])")  # Word's arrows, once their font is lost
_WIDEST_QUOTE = 100


@dataclass(frozen=True)
class Line:
    source: str
    number: int
    text: str  # without its comment, and with plain primes
    comment: str

    def error(self, column: int, problem: str) -> TriggerlabError:
        return TriggerlabError(f"{self.source}, line {self.number}, column {column}: {problem}\n{self._quote(column)}")

    def _quote(self, column: int) -> str:
        first = max(0, column - _WIDEST_QUOTE + 20)
        shown = printable(re.sub(r"\s", " ", self.text[first : first + _WIDEST_QUOTE]))
        return f"    {shown}\n    {' ' * (column - 1 - first)}^"


def plain_text(text: str) -> str:
    """With plain primes, hyphens and arrows, so that a name typed in a command is the name that the file has."""
    return normalize("NFC", text).translate(_TYPED)


def lines_of(text: str, source: str) -> list[Line]:
    lines = []
    for number, raw in enumerate(normalize("NFC", text).splitlines(), 1):
        code, _, comment = raw.partition("#")
        code = plain_text(code).rstrip()
        if "->" not in code and "→" not in code:
            code = _WINGDINGS_ARROW.sub(r"\1→", code)
        lines.append(Line(source, number, code, comment.strip()))
    return lines


class Name(str):
    """A name as it stands in a line."""

    column: int


class Parsed(NamedTuple):
    """A part of a line, of a kind that `theory.lark` names. Its children are names, and further parts."""

    kind: str
    children: list[Any]

    @classmethod
    def of(cls, outline: list[Any]) -> Self:
        """From nested lists, as JSON can hold them: [kind, children] for a part, and [text, column] for a name."""
        kind, children = outline
        return cls(kind, [_name(*child) if isinstance(child[1], int) else cls.of(child) for child in children])


def _name(text: str, column: int) -> Name:
    name = Name(text)
    name.column = column
    return name
