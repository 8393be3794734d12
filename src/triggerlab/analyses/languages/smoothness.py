"""Whether neighbouring grammars have similar languages (Turkel 1997, chapter 2).

A grammar is smooth if the mean distance to its neighbours' languages is below the mean distance to
those of all the other grammars.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.languages.overlap import Languages, languages_in, shared_counts
from triggerlab.core.space import GrammarSpace
from triggerlab.grammars.listed.space import Space, licensing
from triggerlab.support.arrays import Array, Mask, first_equal, rows_of
from triggerlab.support.errors import TriggerlabError, unknown
from triggerlab.support.progress import tracked

# Means that are equal on paper may differ in their last bits.
_TIE = 1e-12

MEASURES = {
    "mdt": "the share of words that two grammars say differently",
    "gds": "the distance between main stresses plus the differences in secondary stress, for the mean word",
    "jaccard": "the share of two grammars' forms that only one of them licenses",
}
MAIN_STRESS = 2


@dataclass(frozen=True)
class Distances:
    """Each grammar's mean distance to its neighbours and to the rest; NaN where it has none."""

    neighbours: Array
    non_neighbours: Array

    @property
    def defined(self) -> Mask:
        return ~np.isnan(self.neighbours + self.non_neighbours)

    @property
    def smooth(self) -> Mask:
        return self.neighbours < self.non_neighbours - _TIE


def mean_distances(space: Space, measure: str, grammars: Array | None = None) -> Distances:
    """For these grammars, or all. The matrix of distances is never held whole."""
    grammars = np.arange(len(space)) if grammars is None else grammars
    languages, moves = languages_in(space), space.changes
    rows, row_of = np.unique(languages.of[grammars], return_inverse=True)
    row_of_grammar = np.full(len(space), -1, np.int32)
    row_of_grammar[grammars] = row_of
    sources = rows_of(moves.offsets)
    wanted = np.flatnonzero(row_of_grammar[sources] >= 0)
    wanted = wanted[np.argsort(row_of_grammar[sources[wanted]], kind="stable")]
    from_row, to_language = row_of_grammar[sources[wanted]], languages.of[moves.to[wanted]]
    totals, steps, done = np.empty(len(rows)), np.empty(len(wanted)), 0
    blocks_of = {"jaccard": _jaccard, "mdt": _mdt, "gds": _gds}[measure]
    for block in blocks_of(languages, rows):
        totals[done : done + len(block)] = block @ languages.counts
        span = slice(*from_row.searchsorted([done, done + len(block)]))
        steps[span] = block[from_row[span] - done, to_language[span]]
        done += len(block)
    near = np.bincount(sources[wanted], steps, len(space))[grammars]
    degrees = np.diff(moves.offsets)[grammars]
    return Distances(_mean(near, degrees), _mean(np.maximum(totals[row_of] - near, 0), len(space) - 1 - degrees))


def _mean(totals: Array, counts: Array) -> Array:
    return np.divide(totals, counts, out=np.full(len(totals), np.nan), where=counts > 0)


def _jaccard(languages: Languages, rows: Array) -> Iterator[Array]:
    done = 0
    for shared in shared_counts(languages.licensed, rows):
        yield jaccard(shared, languages.sizes[rows[done : done + len(shared)], None], languages.sizes)
        done += len(shared)


def _mdt(languages: Languages, rows: Array) -> Iterator[Array]:
    """A word with several forms is said alike only if it has the same ones."""
    forms, offsets = _by_word(languages)
    words = (len(offsets) - 1) // len(languages)
    said = forms if len(forms) == len(offsets) - 1 else first_equal(offsets, forms)
    ways = licensing(np.repeat(np.arange(len(languages)), words), said, (len(languages), said.max() + 1))
    return ((words - shared) / words for shared in shared_counts(ways, rows))


def _gds(languages: Languages, rows: Array) -> Iterator[Array]:
    forms, offsets = _by_word(languages)
    if len(forms) != len(offsets) - 1:
        raise TriggerlabError(
            f"gds needs one stress pattern for each word, and in {languages.space.name} some tie. Use --measure mdt."
        )
    assert languages.space.stress_of is not None
    stresses = np.ascontiguousarray(languages.space.stress_of)
    _, first, pattern_of = np.unique(
        stresses.view(f"V{stresses.strides[0]}").ravel(), return_index=True, return_inverse=True
    )
    patterns = stresses[first]
    apart = np.array([stress_distance(pattern, patterns).astype(np.int16) for pattern in patterns])
    said = pattern_of[forms].astype(np.int32).reshape(len(languages), -1)
    for row in tracked(rows, len(rows), "Comparing languages"):
        yield apart.take(said[row] * np.int32(len(patterns)) + said).mean(axis=1)[None]


def _by_word(languages: Languages) -> tuple[Array, Array]:
    """Entries and offsets: the forms of each language's first word, then its second, and so on."""
    word_of, licensed = languages.space.word_of, languages.licensed
    assert word_of is not None
    slots = rows_of(licensed.indptr) * np.int64(word_of.max() + 1) + word_of[licensed.indices]
    order = np.argsort(slots, kind="stable")
    return licensed.indices[order], np.append(np.flatnonzero(np.diff(slots[order], prepend=-1)), len(order))


# How different two languages are. Each function compares arrays element by element.


def measure_for(space: GrammarSpace, asked: str | None) -> str:
    """The measure that was asked for, if the space has what it needs; by default mdt, or else jaccard."""
    has_words, has_stress = (getattr(space, table, None) is not None for table in ("word_of", "stress_of"))
    plainest = "mdt" if has_words else "jaccard"
    measure = plainest if asked is None else asked.strip().casefold()
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    if measure == "mdt" and not has_words:
        raise TriggerlabError(f"mdt compares how words are said, and {space.name} has no words. Use --measure jaccard.")
    if measure == "gds" and not has_stress:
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
