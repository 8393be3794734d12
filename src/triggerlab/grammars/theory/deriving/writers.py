"""How the chart writes a derivation down: as its form alone, or with tags among the words that record more."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from triggerlab.grammars.theory.productions import Item, Production, spell_values
from triggerlab.grammars.theory.written import Drawing

TRACE, SILENCE = "t", "∅"
HOLE = "\0"  # where a landing site waits to be filled
OPEN, CLOSE = "\2", "\3"  # around a tag. No theory file has control characters

_TAG = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")


def tag(text: str) -> str:
    return f"{OPEN}{text}{CLOSE}"


def tags_in(text: str) -> list[str]:
    return _TAG.findall(text)


def only_tags(text: str) -> str:
    return "".join(map(tag, tags_in(text)))


def only_words(text: str) -> str:
    return _TAG.sub("", text)


class Hole(NamedTuple):
    """A landing site that waits to be filled."""

    site: str
    onward: str = ""  # the site to which what lands here moves on, if it does


class FormWriter:
    """This one writes the form alone, with a space before each word."""

    writes_phrases = False
    tells_derivations_apart = False  # whether it writes one form in many ways, and so perhaps in endlessly many

    def word(self, word: Item, silent: bool) -> str:
        if silent:
            return ""
        return word.symbol if word.symbol.startswith("[") else f" {word.symbol}"

    def phrase(self, rule: Production, text: str, holes: tuple[Hole, ...]) -> Iterable[str]:
        """The ways to write what a rule has made, once these holes are filled. It is asked only if `writes_phrases`."""
        return (text,)

    def silent_item(self, item: Item, text: str) -> str:
        return text

    def site(self, hole: Hole) -> str:
        return HOLE

    def traces(self, item: Item, site: str, text: str) -> Iterable[str]:
        """The ways to write what a moving item leaves behind."""
        return ("",)

    def mover(self, text: str) -> str:
        """What it takes to its landing site."""
        return text

    def later_trace(self, mover: str) -> str:
        """What it leaves at a site from which it moves on."""
        return ""

    def gist(self, text: str) -> str:
        """Going round a cycle of rules that adds no words is worth recording only if it changes this."""
        return text


_DAUGHTER = tag("")  # before each tree that has no mother yet


class TreeWriter(FormWriter):
    """Each form's surface trees, for all grammars at once: what strong equivalence compares.

    They are the last trees of `derivations.py`, but written as brackets while the chart is built, which is far quicker.
    """

    writes_phrases = tells_derivations_apart = True

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing

    def word(self, word: Item, silent: bool) -> str:
        is_leaf = not (silent or word.name in self.drawing.hidden or word.symbol.startswith("["))
        return _DAUGHTER * is_leaf + super().word(word, silent)

    def phrase(self, rule: Production, text: str, holes: tuple[Hole, ...]) -> Iterable[str]:
        if rule.name in self.drawing.hidden or text.count(_DAUGHTER) <= self.drawing.only_branches:
            return (text,)
        label = self.drawing.labels.get(rule.name, rule.name) + spell_values(rule.values)
        return (_DAUGHTER + tag(f"[{label}") + text.replace(_DAUGHTER, "") + tag("]"),)

    def silent_item(self, item: Item, text: str) -> str:
        return _DAUGHTER + tag(TRACE if item.symbol == TRACE else SILENCE)

    def traces(self, item: Item, site: str, text: str) -> Iterable[str]:
        return (self.later_trace(text),)

    def later_trace(self, mover: str) -> str:
        return _DAUGHTER + tag(TRACE) if _DAUGHTER in mover else ""

    def gist(self, text: str) -> str:
        return only_words(text)
