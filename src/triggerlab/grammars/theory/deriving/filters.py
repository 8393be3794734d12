"""Which pieces the chart keeps, when not all of them are wanted."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from triggerlab.grammars.theory.limits import StringBudget

_TRIES_A_STRING = 50  # of pairs, in the time that it takes to build one string
_FEW = 40  # so few texts are quicker to try than to look up
_WORD_START = re.compile(r"[ \[]")


class Filter:
    """If a piece is kept, all the parts that it can be built from must be."""

    def __init__(self, keeps: Callable[[str], bool], most_words: int | None = None) -> None:
        self.keeps = keeps
        self.most_words = most_words  # in any derivation that it keeps, if there is a bound

    def pairs(self, lefts: Collection[str], rights: Collection[str], budget: StringBudget) -> Iterator[tuple[str, str]]:
        """Each left text, with each whole text that is kept among those that it makes with a right one."""
        budget.spend(len(lefts) * len(rights) // _TRIES_A_STRING)
        for left in lefts:
            for text in filter(self.keeps, map(left.__add__, rights)):
                yield left, text


class PiecesOfForms(Filter):
    """Every run of words and marks in some forms, as `FormWriter` writes it."""

    def __init__(self, forms: Iterable[str]) -> None:
        texts = {form if form.startswith("[") else f" {form}" for form in forms}
        most_words = max((text.count(" ") for text in texts), default=0)
        self._pieces = _beginnings(_endings(texts))
        super().__init__(self._pieces.__contains__, most_words)

    def pairs(self, lefts: Collection[str], rights: Collection[str], budget: StringBudget) -> Iterator[tuple[str, str]]:
        """Where both are many, few pieces go on from any one left text. Those stand together in alphabetical order."""
        if min(len(lefts), len(rights)) <= _FEW:
            yield from super().pairs(lefts, rights, budget)
            return
        lengths = sorted({right.count(" ") for right in rights})
        for left in lefts:
            runs = [self._by_length.get(left.count(" ") + length, []) for length in lengths]
            spans = [(run, bisect_left(run, left), bisect_left(run, left + "\U0010ffff")) for run in runs]
            candidates = sum(last - first for _, first, last in spans)
            if candidates > len(rights):
                yield from super().pairs([left], rights, budget)
                continue
            budget.spend(len(spans) + 2 * candidates // _TRIES_A_STRING)
            cut = len(left)
            for run, first, last in spans:
                yield from [(left, text) for text in run[first:last] if text[cut:] in rights]

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for piece in sorted(self._pieces):
            found[piece.count(" ")].append(piece)
        return found


def _endings(texts: set[str]) -> set[str]:
    """The texts, and what is left of each as its words and marks are taken from the front."""
    endings = set(texts)
    while texts:
        texts = {text[start.start() :] for text in texts if (start := _WORD_START.search(text, 1))} - endings
        endings |= texts
    return endings


def _beginnings(texts: set[str]) -> set[str]:
    """The same from the back, down to nothing."""
    beginnings = {"", *texts}
    while texts:
        texts = {text[: max(text.rfind(" "), text.rfind("["), 0)] for text in texts} - beginnings
        beginnings |= texts
    return beginnings
