"""What can be read off a CoLAG form without parsing it. Each test gives a verdict on many forms at once."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from triggerlab.support.arrays import Array, Mask

WORDS = S, O1, O2, O3, P, ADV, VERB, AUX, NOT, NEVER, KA = (
    "S", "O1", "O2", "O3", "P", "Adv", "Verb", "Aux", "Not", "Never", "ka",
)  # fmt: skip
WH, WA = "[+WH]", "[+WA]"
FORCES = ("DEC", "Q", "IMP")
_ABSENT = -2  # so that no word stands just after an absent one


class Cues:
    """A form is a force and then its words, as in 'Q O1[+WH] Aux S Verb'. The force is not a word."""

    def __init__(self, forms: Sequence[str]) -> None:
        self._place = {word: np.full(len(forms), _ABSENT) for word in WORDS}
        self._marked = {(word, mark): np.zeros(len(forms), bool) for word in WORDS for mark in (WH, WA)}
        self._length = np.zeros(len(forms), int)
        forces = []
        for row, form in enumerate(forms):
            force, *tokens = form.split() or [""]
            forces.append(force)
            self._length[row] = len(tokens)
            for place, token in enumerate(tokens):
                word, _, marks = token.partition("[")
                if word in self._place:
                    self._place[word][row] = place
                    if marks:
                        self._marked[word, WH][row] = WH in token
                        self._marked[word, WA][row] = WA in token
        self.dec, self.q, self.imp = (np.array(forces) == force for force in FORCES)

    def present(self, *words: str) -> Mask:
        return _all(self._place[word] >= 0 for word in words)

    def bare(self, *words: str) -> Mask:
        """Present, with no mark."""
        return self.present(*words) & ~_any(self._marked[word, mark] for word in words for mark in (WH, WA))

    def carries(self, word: str, mark: str) -> Mask:
        return self._marked[word, mark]

    def has(self, mark: str) -> Mask:
        return _any(self._marked[word, mark] for word in WORDS)

    def at(self, place: int, *alternatives: str) -> Mask:
        return _any(self._place[word] == place for word in alternatives)

    def first(self, *alternatives: str) -> Mask:
        return self.at(0, *alternatives)

    def last(self, word: str) -> Mask:
        return self._place[word] == self._length - 1

    def before(self, *words: str) -> Mask:
        """Each stands anywhere before the next."""
        return self.present(*words) & _all(gap > 0 for gap in self._gaps(words))

    def run(self, *words: str) -> Mask:
        """Each stands immediately before the next."""
        return self.present(*words) & _all(gap == 1 for gap in self._gaps(words))

    def apart(self, word: str, other: str) -> Mask:
        return self.present(word, other) & (abs(self._place[word] - self._place[other]) > 1)

    def between(self, word: str, one: str, other: str) -> Mask:
        return self.before(one, word, other) | self.before(other, word, one)

    @property
    def wh_question(self) -> Mask:
        return self.q & self.has(WH)

    @property
    def scrambled(self) -> Mask:
        head_first = self.before(O1, O2, P) & self.run(P, O3)
        head_last = self.run(O3, P) & self.before(P, O2, O1)
        return self.present(O1, O2, P, O3) & ~head_first & ~head_last

    def _gaps(self, words: Sequence[str]) -> list[Array]:
        return [self._place[later] - self._place[earlier] for earlier, later in pairwise(words)]


def _all(masks: Iterable[Mask]) -> Mask:
    return np.logical_and.reduce(list(masks))


def _any(masks: Iterable[Mask]) -> Mask:
    return np.logical_or.reduce(list(masks))
