"""How different two languages are (Turkel 1997, chapter 2). Each function compares arrays element by element.

mdt       the share of words that they say differently
gds       the mean, over words, of `stress_distance`
jaccard   1 - shared forms / all forms
"""

from typing import TYPE_CHECKING

import numpy as np

from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, unknown

if TYPE_CHECKING:
    from triggerlab.spaces.rankings.space import RankingSpace

MEASURES = {
    "mdt": "the share of words that two grammars say differently",
    "gds": "the distance between main stresses plus the differences in secondary stress, for the mean word",
    "jaccard": "the share of two grammars' forms that only one of them licenses",
}
MAIN_STRESS = 2


def measure_for(space: "Space | RankingSpace", asked: str | None) -> str:
    """The measure that was asked for, if the space has what it needs; by default mdt, or else jaccard."""
    plainest = "jaccard" if space.word_of is None else "mdt"
    measure = plainest if asked is None else asked.strip().casefold()
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    if measure == "mdt" and space.word_of is None:
        raise TriggerlabError(f"mdt compares how words are said, and {space.name} has no words. Use --measure jaccard.")
    if measure == "gds" and space.stress_of is None:
        raise TriggerlabError(f"gds compares stress patterns, and {space.name} has none. Use --measure {plainest}.")
    return measure


def jaccard(shared: Array, first_size: Array, second_size: Array) -> Array:
    return 1 - shared / (first_size + second_size - shared)


def stress_distance(first: Array, second: Array) -> Array:
    """How far apart the main stresses are, plus the syllables that differ where neither form has main stress.

    The last axis is the syllables, as in `stress_of`.
    """
    first_main, second_main = first == MAIN_STRESS, second == MAIN_STRESS
    secondary = (first != second) & ~first_main & ~second_main
    return np.abs(first_main.argmax(axis=-1) - second_main.argmax(axis=-1)) + secondary.sum(axis=-1)
