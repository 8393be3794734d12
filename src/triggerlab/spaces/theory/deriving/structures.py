"""Each form's surface trees, for all grammars at once: what strong equivalence compares.

They are the last trees of `derivations`, but written as brackets while the chart is built, which is far quicker.
"""

from collections.abc import Iterable

from triggerlab.spaces.theory.deriving.derivations import SILENCE, TRACE
from triggerlab.spaces.theory.deriving.marks import mark
from triggerlab.spaces.theory.deriving.spelling import Spelling
from triggerlab.spaces.theory.written import Drawing, Item, Production

_DAUGHTER = mark("")  # before each tree that has no mother yet


class Brackets(Spelling):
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
        return (_DAUGHTER + mark(f"[{label}") + text.replace(_DAUGHTER, "") + mark("]"),)

    def silenced(self, item: Item, text: str) -> str:
        return _DAUGHTER + mark(TRACE if item.symbol == TRACE else SILENCE)

    def trace(self, item: Item, site: str, text: str) -> str:
        return _DAUGHTER + mark(TRACE) if _DAUGHTER in text else ""
