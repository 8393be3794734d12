"""The distinct languages of a space, and how many forms each two of them share.

Grammars with one language are compared once, and so are forms that the same languages license.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, first_equal, offsets_of
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

MOST_STEPS = 10**10  # a step is about one addition in a sparse product
_STEPS_A_PAIR = 5
_DENSE_SPEEDUP = 50
_MOST_DENSE_CELLS = 2**26
_CELLS_A_BLOCK = 2**21


@dataclass(frozen=True, eq=False)
class Languages:
    """The distinct languages, numbered in the order of the first grammar that has each."""

    space: Space
    first: Array  # grammar of each language
    of: Array  # each grammar's language
    counts: Array  # of grammars

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def licensed(self) -> csr_array:
        return self.space.licensed[self.first]

    @cached_property
    def sizes(self) -> Array:
        return self.space.sizes[self.first]

    @cached_property
    def counts_by_form(self) -> Array:
        """How many languages have each form."""
        return np.bincount(self.licensed.indices, minlength=len(self.space.forms))

    @cached_property
    def form_lengths(self) -> Array:
        return np.array([len(form) for form in self.space.forms])

    @cached_property
    def members(self) -> csr_array:
        """Languages x grammars."""
        return csr_array((np.ones(len(self.of), bool), np.argsort(self.of, kind="stable"), offsets_of(self.counts)))


def languages_in(space: Space) -> Languages:
    first, language_of, counts = np.unique(space.language_of, return_inverse=True, return_counts=True)
    return Languages(space, first, language_of, counts)


def telling_forms(languages: Languages, language: int) -> tuple[list[int], list[int]]:
    """Forms that a language has, and forms that it lacks, which together set it apart from all the others.

    Each in turn rules out the most of those that are left. Of equals, one that it has comes first, then a short one.
    """
    own = languages.licensed[[language]].toarray()[0]
    rivals = np.flatnonzero(np.arange(len(languages)) != language)
    sharing = languages.counts_by_form - own
    chosen = []
    while len(rivals):
        ruled_out = np.where(own, len(rivals) - sharing, sharing)
        best = np.flatnonzero(ruled_out == ruled_out.max())
        form = int(best[np.lexsort((languages.form_lengths[best], ~own[best]))[0]])
        chosen.append(form)
        has_form = np.isin(languages.first[rivals], languages.space.licensers_of(form))
        rivals = rivals[has_form == own[form]]
        sharing = np.bincount(languages.licensed[rivals].indices, minlength=len(own))
    return [form for form in chosen if own[form]], [form for form in chosen if not own[form]]


def shared_counts(sets: csr_array, rows: Array) -> Iterator[Array]:
    """How many members each of these rows shares with every row, as consecutive blocks of one matrix."""
    count = sets.shape[0]
    _check(len(rows) * count * _STEPS_A_PAIR, len(rows), count)
    columns, repeats = _merged_columns(sets, rows)
    left = sets[rows][:, columns].astype(np.int32)
    left.data *= repeats[left.indices]
    right = sets[:, columns].T.tocsr()
    steps = float(np.diff(right.indptr)[left.indices].sum())
    dense_steps = len(rows) * count * len(columns) / _DENSE_SPEEDUP
    # Single precision holds whole numbers exactly up to 2^24.
    dense = dense_steps < steps and count * len(columns) <= _MOST_DENSE_CELLS and repeats.sum() < 2**24
    _check(dense_steps if dense else steps, len(rows), count)
    right = right.astype(np.float32).toarray() if dense else right.astype(np.int32)
    starts = range(0, len(rows), max(1, _CELLS_A_BLOCK // count))
    for start in tracked(starts, len(starts), "Comparing languages"):
        block = left[start : start + starts.step]
        if dense:
            yield (block.astype(np.float32).toarray() @ right).astype(np.int32)
        else:
            yield (block @ right).toarray()


def _merged_columns(sets: csr_array, rows: Array) -> tuple[Array, Array]:
    """The columns that these rows use, each with how many it stands for. Equal ones are merged where that pays."""
    uses = np.bincount(sets[rows].indices, minlength=sets.shape[1])
    used = np.flatnonzero(uses)
    if float(uses @ np.bincount(sets.indices, minlength=sets.shape[1])) < 1_000 * len(used):
        return used, np.ones(len(used), np.int32)
    by_column = sets.tocsc()[:, used]
    kept, repeats = np.unique(first_equal(by_column.indptr, by_column.indices), return_counts=True)
    return used[kept], repeats.astype(np.int32)


def _check(steps: float, rows: int, count: int) -> None:
    if steps > MOST_STEPS:
        raise TooLargeError(
            f"Comparing {rows:,} languages with {count:,} takes over {MOST_STEPS:,} steps. "
            "Choose a few grammars with --target."
        )
