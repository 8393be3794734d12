"""Marks that a `Spelling` writes among the words of a string, to record how it was derived."""

import re

OPEN, CLOSE = "\2", "\3"  # no theory file has control characters
_MARK = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")


def mark(text: str) -> str:
    return f"{OPEN}{text}{CLOSE}"


def marks_in(text: str) -> list[str]:
    return _MARK.findall(text)


def only_marks(text: str) -> str:
    return "".join(map(mark, marks_in(text)))


def only_words(text: str) -> str:
    return _MARK.sub("", text)
