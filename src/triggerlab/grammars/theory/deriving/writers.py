"""How the chart writes a derivation down: as its form alone, or with tags among the words that record more."""

import re
from collections.abc import Iterable

from triggerlab.grammars.theory.written import Drawing, Item, Production

OPEN, CLOSE = "\2", "\3"  # no theory file has control characters
_TAG = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")


def tag(text: str) -> str:
    return f"{OPEN}{text}{CLOSE}"


def tags_in(text: str) -> list[str]:
    return _TAG.findall(text)


def only_tags(text: str) -> str:
    return "".join(map(tag, tags_in(text)))


def only_words(text: str) -> str:
    return _TAG.sub("", text)


TRACE, SILENCE = "t", "∅"
HOLE = "\0"  # where a landing site waits to be filled


class FormWriter:
    """This one writes the form alone, with a space before each word."""

    writes_phrases = False

    def word(self, word: str, silent: bool) -> str:
        if silent:
            return ""
        return word if word.startswith("[") else f" {word}"

    def phrase(self, rule: Production, text: str, silent: bool) -> Iterable[str]:
        """The ways to write what a rule has made. It is asked only if `writes_phrases`."""
        return (text,)

    def silenced(self, item: Item, text: str) -> str:
        return text

    def trace(self, item: Item, site: str, text: str) -> str:
        """What a moving item leaves behind."""
        return ""

    def carried(self, text: str) -> str:
        """What it takes to its landing site."""
        return text

    def site(self, name: str) -> str:
        return HOLE


_DAUGHTER = tag("")  # before each tree that has no mother yet


class TreeWriter(FormWriter):
    writes_phrases = True

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing

    def word(self, word: str, silent: bool) -> str:
        is_leaf = not (silent or word in self.drawing.hidden or word.startswith("["))
        return _DAUGHTER * is_leaf + super().word(word, silent)

    def phrase(self, rule: Production, text: str, silent: bool) -> Iterable[str]:
        if rule.symbol in self.drawing.hidden or text.count(_DAUGHTER) <= self.drawing.only_branches:
            return (text,)
        label = self.drawing.labels.get(rule.symbol, rule.symbol)
        return (_DAUGHTER + tag(f"[{label}") + text.replace(_DAUGHTER, "") + tag("]"),)

    def silenced(self, item: Item, text: str) -> str:
        return _DAUGHTER + tag(TRACE if item.symbol == TRACE else SILENCE)

    def trace(self, item: Item, site: str, text: str) -> str:
        return _DAUGHTER + tag(TRACE) if _DAUGHTER in text else ""
