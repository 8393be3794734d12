"""Phrase structure before word order is chosen, so that one phrase serves all eight orders of CoLAG.

An order is three bits, SP, HIP and HCP. Each reverses the two parts of the phrases that it governs.
"""

from functools import cached_property

from triggerlab.core.derivation import Tree

FIXED, HCP, HIP, SP = 0, 1, 2, 4
ORDERS = range(8)


class Phrase:
    """A label over parts, with its pronounced `words` in each order. Every word starts with a space."""

    def __init__(self, label: str, parts: tuple["Phrase", ...], reversed_by: int, words: list[str]) -> None:
        self.label, self.parts, self.reversed_by, self.words = label, parts, reversed_by, words

    def in_order(self, order: int) -> tuple["Phrase", ...]:
        return self.parts[::-1] if order & self.reversed_by else self.parts

    def tree(self, order: int) -> Tree:
        return Tree(self.label, tuple(part.tree(order) for part in self.in_order(order)))

    @cached_property
    def brackets(self) -> list[str]:
        """The tree in each order, as text."""
        if not self.parts:
            return [self.label] * len(ORDERS)
        first, second = self.parts[0].brackets, self.parts[1].brackets
        return [
            f"[{self.label} {b} {a}]" if order & self.reversed_by else f"[{self.label} {a} {b}]"
            for order, a, b in zip(ORDERS, first, second)
        ]


def word(text: str) -> Phrase:
    return Phrase(text, (), FIXED, [f" {text}"] * len(ORDERS))


def unpronounced(label: str) -> Phrase:
    return Phrase(label, (), FIXED, [""] * len(ORDERS))


def merge(label: str, first: Phrase | None, second: Phrase, reversed_by: int) -> Phrase:
    """The two together, or the second alone if there is no first."""
    if first is None:
        return second
    words = [b + a if order & reversed_by else a + b for order, a, b in zip(ORDERS, first.words, second.words)]
    return Phrase(label, (first, second), reversed_by, words)
