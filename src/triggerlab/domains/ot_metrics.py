"""Metrical stress in Optimality Theory: the twelve constraints of Tesar and Smolensky (2000).

As in that literature, a form reads `L1 L H2`, where 1 is main stress and 2 is secondary.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from triggerlab.domains.stress import word_lengths
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import offsets_of
from triggerlab.support.errors import TooLargeError

MOST_SYLLABLES = 6


class CandidateFoot(NamedTuple):
    first: int
    last: int
    head: int


class Footing(NamedTuple):
    """A word of some length, footed."""

    length: int
    feet: tuple[CandidateFoot, ...]
    main: CandidateFoot

    @property
    def stresses(self) -> list[str]:
        heads = {foot.head: "1" if foot == self.main else "2" for foot in self.feet}
        return [heads.get(syllable, "") for syllable in range(self.length)]


# Most constraints look at the feet alone.
ON_FEET: dict[str, Callable[[Footing], int]] = {
    "FtNonfinal": lambda parse: sum(foot.head == foot.last for foot in parse.feet),
    "Iambic": lambda parse: sum(foot.head != foot.last for foot in parse.feet),
    "Parse": lambda parse: parse.length - sum(foot.last - foot.first + 1 for foot in parse.feet),
    "WFL": lambda parse: parse.feet[0].first > 0,
    "WFR": lambda parse: parse.feet[-1].last < parse.length - 1,
    "Main-L": lambda parse: parse.main.first,
    "Main-R": lambda parse: parse.length - 1 - parse.main.last,
    "AFL": lambda parse: sum(foot.first for foot in parse.feet),
    "AFR": lambda parse: sum(parse.length - 1 - foot.last for foot in parse.feet),
    "Nonfinal": lambda parse: parse.feet[-1].last == parse.length - 1,
}
# The others ban a weight in some places.
ON_WEIGHT: dict[str, tuple[str, Callable[[Footing, int], bool]]] = {
    "WSP": ("H", lambda parse, syllable: all(foot.head != syllable for foot in parse.feet)),
    "FootBin": ("L", lambda parse, syllable: CandidateFoot(syllable, syllable, syllable) in parse.feet),
}
CONSTRAINTS = (
    *("WSP", "FtNonfinal", "Iambic", "Parse", "FootBin", "WFL"),
    *("WFR", "Main-L", "Main-R", "AFL", "AFR", "Nonfinal"),
)


def ot_metrics(syllables: str = "standard") -> RankingSpace:
    """By default every word of 2 to 5 light and heavy syllables, and those of six and of seven light ones."""
    standard = syllables == "standard"
    lengths = range(2, 6) if standard else word_lengths("ot-metrics", syllables)
    if lengths[-1] > MOST_SYLLABLES:
        raise TooLargeError(f"ot-metrics takes every word of up to {MOST_SYLLABLES} syllables. Try syllables=2-6.")
    words = {length: ["".join(word) for word in product("LH", repeat=length)] for length in lengths}
    if standard:
        words |= {6: ["L" * 6], 7: ["L" * 7]}
    tableaux = _tableaux(words)
    stress_of = np.zeros((len(tableaux.forms), max(words)), np.int8)
    for row, form in zip(stress_of, tableaux.forms):
        levels = [{"1": 2, "2": 1, "": 0}[syllable[1:]] for syllable in form.split()]
        row[: len(levels)] = levels
    return RankingSpace(name="ot-metrics", tableaux=tableaux, stress_of=stress_of)


def footings(length: int, start: int = 0) -> Iterator[tuple[CandidateFoot, ...]]:
    """Every way to place disjoint feet of one or two syllables from `start` on."""
    if start == length:
        yield ()
        return
    yield from footings(length, start + 1)
    for last in range(start, min(start + 2, length)):
        for head, rest in product(range(start, last + 1), footings(length, last + 1)):
            yield (CandidateFoot(start, last, head), *rest)


def _tableaux(words: dict[int, list[str]]) -> Tableaux:
    candidates, overt, violations, sizes = [], [], [], []
    for length, alike in words.items():
        parses = [Footing(length, feet, main) for feet in footings(length) for main in feet]
        structures, sounds = [_structure(parse) for parse in parses], [_sound(parse.stresses) for parse in parses]
        marks = {name: np.array([count(parse) for parse in parses]) for name, count in ON_FEET.items()}
        places = {
            name: np.array([[banned(parse, syllable) for syllable in range(length)] for parse in parses], np.int32)
            for name, (_, banned) in ON_WEIGHT.items()
        }
        for word in alike:
            marks |= {name: places[name] @ (np.array(list(word)) == weight) for name, (weight, _) in ON_WEIGHT.items()}
            violations.append(np.column_stack([marks[name] for name in CONSTRAINTS]))
            candidates += [structure.format(*word) for structure in structures]
            overt += [sound.format(*word) for sound in sounds]
            sizes.append(len(parses))
    numbers: dict[str, int] = {}
    form_of = np.array([numbers.setdefault(form, len(numbers)) for form in overt], np.int32)
    return Tableaux(
        constraints=CONSTRAINTS,
        inputs=[" ".join(word) for alike in words.values() for word in alike],
        offsets=offsets_of(np.array(sizes)),
        candidates=candidates,
        violations=np.concatenate(violations).astype(np.int32),
        forms=list(numbers),
        form_of=form_of,
    )


def _sound(stresses: Iterable[str]) -> str:
    """A template such as '{}1 {}', to be filled with a word's weights."""
    return " ".join(["{}" + stress for stress in stresses])


def _structure(parse: Footing) -> str:
    """A template such as '({}1 {}) {}'."""
    syllables = _sound(parse.stresses).split()
    for foot in parse.feet:
        syllables[foot.first] = "(" + syllables[foot.first]
        syllables[foot.last] += ")"
    return " ".join(syllables)
