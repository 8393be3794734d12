"""A theory's `treebank` lines, which say how a dependency tree gives forms, and their tests of a token.

They are applied in `formats/treebanks/lines.py`, which also lists the fields that a test may name.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from triggerlab.grammars.theory.reading.lines import Line, Name, Parsed, plain_text

Properties: TypeAlias = Mapping[str, Collection[str]]  # a token's fields and features, with their values


def comparable(text: str) -> str:
    """Tests heed neither the case of letters nor the shape of an apostrophe."""
    return text.lower() if text.isascii() else plain_text(text).casefold()


class TokenTest(NamedTuple):
    kind: str  # "head", "=", "not", "and" or "or"
    parts: tuple["TokenTest", ...] = ()
    name: str = ""  # this and the rest are for "="
    value: str = ""
    column: int = 0

    def passes(self, token: Properties, *, is_head: bool) -> bool:
        if self.kind == "head":
            return is_head
        if self.kind == "=":
            return comparable(self.value) in token.get(comparable(self.name), ())
        passed = (part.passes(token, is_head=is_head) for part in self.parts)
        return not any(passed) if self.kind == "not" else all(passed) if self.kind == "and" else any(passed)

    def comparisons(self) -> Iterator["TokenTest"]:
        if self.kind == "=":
            yield self
        for part in self.parts:
            yield from part.comparisons()

    def is_answerable(self, annotated: Collection[str]) -> bool:
        """Whether it means anything in a treebank that has only these fields and features. One side of `or` will do."""
        if self.kind == "=":
            return comparable(self.name) in annotated
        answerable = (part.is_answerable(annotated) for part in self.parts)
        return any(answerable) if self.kind == "or" else all(answerable)


class TreebankLine(NamedTuple):
    kind: str  # "heads", "word", "open" or "skip"
    test: TokenTest
    word: str
    once: bool
    written: Line

    @property
    def number(self) -> int:
        return self.written.number

    @property
    def place(self) -> str:
        return f"{self.written.source}, line {self.number}"


def read_token_test(line: Line, tree: Parsed, *, has_head: bool) -> TokenTest:
    """`has_head` is false on the line that chooses the heads."""
    if tree.kind != "token_test":
        kind = {"token_not": "not", "token_all": "and", "token_any": "or"}[tree.kind]
        return TokenTest(kind, tuple(read_token_test(line, part, has_head=has_head) for part in tree.children))
    name: Name = tree.children[0]
    value = ":".join(tree.children[1:])
    if name.endswith("!"):
        raise line.error(name.column, f"Write `not {name[:-1]}={value}` for `!=`.")
    if comparable(name) == "head" and value:
        raise line.error(name.column, "`head` takes no value. It passes for the head itself, and for no dependent.")
    if value:
        return TokenTest("=", name=str(name), value=value, column=name.column)
    if comparable(name) != "head":
        advice = "Write `head`, or a field or feature with its value, as in deprel=nsubj, upos=NOUN or PronType=Dem."
        raise line.error(name.column, f"`{name}` alone is no test. {advice}")
    if not has_head:
        raise line.error(name.column, "This line says which tokens are heads. For the root, write `deprel=root`.")
    return TokenTest("head")
