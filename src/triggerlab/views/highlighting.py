"""A theory in colour. The parser says what each word is, so `to` is a keyword in `move V to C` and a word in a rule."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from lark import Token
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Name, Operator, Punctuation, String, Text

from triggerlab.grammars.theory.reading.parser import keywords, tokens_of


class TheoryLexer(Lexer):
    """The lexer that Pygments finds for `theory` and for `.theory` files. What follows a mistake is left plain."""

    name = "triggerlab theory"
    aliases: ClassVar[list[str]] = ["theory"]
    filenames: ClassVar[list[str]] = ["*.theory"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        position = 0
        for line in text.splitlines(keepends=True):
            for kind, piece in _pieces(line):
                if piece:
                    yield position, kind, piece
                    position += len(piece)


def theory_html(text: str, marked_lines: Sequence[int] = ()) -> str:
    """With the line numbers that messages use. It has its own colours, for a dark page as for a light one."""
    look = {"noclasses": True, "linenos": "inline", "hl_lines": marked_lines, "prestyles": "color: black"}
    return highlight(text, TheoryLexer(stripnl=False), HtmlFormatter(**look))


def _pieces(line: str) -> Iterator[tuple[Any, str]]:
    code, mark, comment = line.partition("#")
    tokens, done = tokens_of(code), 0
    for place, token in enumerate(tokens):
        yield Text, code[done : token.start_pos]
        done = token.end_pos or 0
        if token.type != "NAME":
            yield _kind_of_sign(token), str(token)
        else:
            name, bracket, features = str(token).partition("[")
            yield _kind_of_name(tokens, place), name
            yield String, bracket + features
    yield Text, code[done:]
    yield Comment.Single, mark + comment


def _kind_of_sign(token: Token) -> Any:
    if token.isalpha():
        return Keyword if token.casefold() in keywords() else Operator.Word
    if token in ("<", ">"):
        return Name.Function
    return Operator if token.type == "_ARROW" or token in ("|", "=") else Punctuation


def _kind_of_name(tokens: list[Token], place: int) -> Any:
    """A rule's left side and a landing site stand out."""
    if place == 0:
        return Name.Class
    before = tokens[place - 1]
    brackets = [token for token in tokens[:place] if token in ("<", ">")]
    is_moved_to = before == ">" and brackets[-2:] != ["<", ">"]
    return Name.Function if before == "<" or before.type == "TO" or is_moved_to else Name
