"""Dresher and Kaye's (1990) metrical theory: from a word's syllables to its feet, its tree and its stresses.

A word is a string of L (light), C (closed) and V (long vowel). Stress is 2 (main), 1 (secondary) or 0.
As in Turkel (1997), P10 asks whether feet are iterative. There is no defooting.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.core.derivation import Derivation, Stage, Tree
from triggerlab.core.parameters import Parameter
from triggerlab.support.arrays import Array

SIDES, ANSWERS = ("L", "R"), ("N", "Y")
PARAMETERS = (
    Parameter("P1", SIDES, "The word tree is strong on the left (L); the word tree is strong on the right (R)"),
    Parameter("P2", ("B", "U"), "Feet are binary (B); feet are unbounded (U)"),
    Parameter("P3", SIDES, "Feet are built from the left (L); feet are built from the right (R)"),
    Parameter("P4", SIDES, "Feet are strong on the left (L); feet are strong on the right (R)"),
    Parameter("P5", ANSWERS, "Feet are sensitive to quantity (Y)"),
    Parameter("P6", ("R", "N"), "The rime gives weight, so C and V are heavy (R); only a long nucleus is heavy (N)"),
    Parameter("P7", ANSWERS, "Only a heavy syllable heads a foot (Y)"),
    Parameter("P8A", ANSWERS, "There is an extrametrical syllable (Y)"),
    Parameter("P8", SIDES, "The first syllable is extrametrical (L); the last syllable is extrametrical (R)"),
    Parameter("P10", ANSWERS, "Feet are iterative, which gives secondary stress (Y)"),
)
_SIDE = {"L": "left", "R": "right"}


class Grammar(NamedTuple):
    """Each parameter's value, or '*'. The defaults are those of the quantity-insensitive subspace."""

    P1: str
    P3: str
    P4: str
    P8A: str
    P8: str
    P10: str
    P2: str = "B"
    P5: str = "N"
    P6: str = "*"
    P7: str = "*"


class Foot(NamedTuple):
    syllables: range
    head: int


class Parse(NamedTuple):
    """A word's metrical structure."""

    length: int
    feet: tuple[Foot, ...]
    main: int  # the syllable with main stress
    stressed: tuple[int, ...]

    @property
    def stresses(self) -> str:
        digits = ["0"] * self.length
        for syllable in self.stressed:
            digits[syllable] = "2" if syllable == self.main else "1"
        return "".join(digits)


def heavy_kinds(grammar: Grammar) -> str:
    return "" if grammar.P5 == "N" else "CV" if grammar.P6 == "R" else "V"


def weights_of(word: str, heavy: str) -> tuple[bool, ...]:
    return tuple(syllable in heavy for syllable in word)


def parse(grammar: Grammar, heavy: Sequence[bool]) -> Parse:
    """The structure of a word whose syllables have these weights."""
    visible = _visible(grammar, len(heavy))
    feet = tuple((_binary_feet if grammar.P2 == "B" else _unbounded_feet)(grammar, heavy, visible))
    heads = tuple(foot.head for foot in feet)
    main = (heads or visible)[0 if grammar.P1 == "L" else -1]
    return Parse(len(heavy), feet, main, heads if heads and grammar.P10 == "Y" else (main,))


def _visible(grammar: Grammar, length: int) -> range:
    return range(int(grammar.P8 == "L"), length - (grammar.P8 == "R")) if grammar.P8A == "Y" else range(length)


def _binary_feet(grammar: Grammar, heavy: Sequence[bool], visible: range) -> list[Foot]:
    feet, left = [], visible
    while left:
        pair = left[:2] if grammar.P3 == "L" else left[-2:]
        head, weak = (pair[0], pair[-1]) if grammar.P4 == "L" else (pair[-1], pair[0])
        if heavy[weak]:
            pair = left[:1] if grammar.P3 == "L" else left[-1:]
            head = pair[0]
        feet.append(Foot(pair, head))
        left = left[len(pair) :] if grammar.P3 == "L" else left[: -len(pair)]
    return feet if grammar.P3 == "L" else feet[::-1]


def _unbounded_feet(grammar: Grammar, heavy: Sequence[bool], visible: range) -> list[Foot]:
    if grammar.P7 == "Y":  # P4 is suspended, so nothing says which foot a light syllable would join
        return [Foot(range(head, head + 1), head) for head in visible if heavy[head]]
    edge = visible[0 if grammar.P4 == "L" else -1]
    heads = [syllable for syllable in visible if heavy[syllable] or syllable == edge]
    if grammar.P4 == "L":
        return [Foot(range(head, stop), head) for head, stop in zip(heads, [*heads[1:], visible.stop])]
    return [Foot(range(last + 1, head + 1), head) for last, head in zip([visible.start - 1, *heads], heads)]


@dataclass(frozen=True)
class MetricalTheory:
    parameters: tuple[Parameter, ...]
    words: tuple[str, ...]
    weighted: bool  # whether a form spells out the word's syllables

    def grammar(self, setting: Sequence[int]) -> Grammar:
        return Grammar(**{parameter.name: parameter.spell(code) for parameter, code in zip(self.parameters, setting)})

    def form(self, word: str, digits: str) -> str:
        return f"{word} {digits}" if self.weighted else digits

    def structures(self, setting: Sequence[int]) -> Iterator[tuple[str, Hashable]]:
        return ((self.form(word, parsed.stresses), parsed) for word, parsed in self._parsed(self.grammar(setting)))

    def derivations(self, setting: Sequence[int]) -> Iterator[Derivation]:
        grammar = self.grammar(setting)
        for word, parsed in self._parsed(grammar):
            stages = _stages(grammar, word if self.weighted else "σ" * len(word), parsed)
            yield Derivation(self.form(word, parsed.stresses), stages)

    def parses(self, settings: Sequence[Sequence[int]]) -> tuple[list[Parse], Array]:
        """The parses that occur, and grammars x words: the one that each grammar gives each word.

        A grammar sees only which syllables are heavy, so words that look alike to it are parsed once.
        """
        grammars = list(map(self.grammar, settings))
        looks = {heavy: self._shapes(heavy) for heavy in set(map(heavy_kinds, grammars))}
        numbers: dict[Parse, int] = {}
        chosen = np.empty((len(grammars), len(self.words)), np.int32)
        for row, grammar in zip(chosen, grammars):
            shapes, shape_of = looks[heavy_kinds(grammar)]
            row[:] = np.array([numbers.setdefault(parse(grammar, shape), len(numbers)) for shape in shapes])[shape_of]
        return list(numbers), chosen

    def _shapes(self, heavy: str) -> tuple[list[tuple[bool, ...]], Array]:
        """The distinct sequences of weights, and each word's."""
        numbers: dict[tuple[bool, ...], int] = {}
        shape_of = [numbers.setdefault(weights_of(word, heavy), len(numbers)) for word in self.words]
        return list(numbers), np.array(shape_of)

    def _parsed(self, grammar: Grammar) -> Iterator[tuple[str, Parse]]:
        heavy = heavy_kinds(grammar)
        return ((word, parse(grammar, weights_of(word, heavy))) for word in self.words)


def _stages(grammar: Grammar, word: str, parsed: Parse) -> tuple[Stage, ...]:
    """The steps of Turkel's Figure 1. A node is strong (s) or weak (w), and <σ> is extrametrical."""
    visible = _visible(grammar, len(word))
    bare = [syllable if place in visible else f"<{syllable}>" for place, syllable in enumerate(word)]
    footed = {place for foot in parsed.feet for place in foot.syllables}
    heads = [foot.head for foot in parsed.feet]

    def marked(strong: Sequence[int]) -> list[str]:
        return [
            f"{label}({'s' if place in strong else 'w'})" if place in footed or place in strong else label
            for place, label in enumerate(bare)
        ]

    def forest(labels: Sequence[str], ranked: bool = False) -> tuple[Tree, ...]:
        trees = {place: Tree(label) for place, label in enumerate(labels)}
        for foot in parsed.feet:
            label = f"Ft({'s' if foot.head == parsed.main else 'w'})" if ranked else "Ft"
            trees[foot.syllables[0]] = Tree(label, tuple(trees.pop(place) for place in foot.syllables))
        return tuple(trees[place] for place in sorted(trees))

    trees = [
        tuple(map(Tree, bare)),
        forest(bare),
        forest(marked(heads)),
        (Tree("Wd", forest(marked([*heads, parsed.main]), ranked=True)),),
        (Tree("Wd", forest(marked(parsed.stressed), ranked=True)),),
    ]
    return tuple(map(Stage, _actions(grammar, len(word)), trees))


def _actions(grammar: Grammar, length: int) -> list[str]:
    aside = f"the {_SIDE[grammar.P8]}most extrametrical (P8A, P8)" if grammar.P8A == "Y" else "none extrametrical (P8A)"
    weight = {"": "", "V": "; V is heavy (P5, P6)", "CV": "; C and V are heavy (P5, P6)"}[heavy_kinds(grammar)]
    if grammar.P2 == "B":
        feet = f"Binary feet built from the {_SIDE[grammar.P3]} (P3)"
    else:
        feet = f"Unbounded feet, one for each heavy syllable{'' if grammar.P7 == 'Y' else ' and the edge'} (P2, P7)"
    strong = "heavy syllable (P7)" if grammar.P7 == "Y" else f"{_SIDE[grammar.P4]} (P4)"
    iteration = "Iterative: weak feet keep" if grammar.P10 == "Y" else "Not iterative: weak feet lose"
    return [
        f"{length} syllables, {aside}{weight}",
        feet,
        f"Feet strong on the {strong}",
        f"Word tree strong on the {_SIDE[grammar.P1]} (P1)",
        f"{iteration} their stress (P10)",
    ]
