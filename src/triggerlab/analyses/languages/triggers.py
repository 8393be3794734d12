"""The triggers that a language has, and the languages that are subsets of others.

A local trigger is a target's form that a source fails on and a neighbour nearer the target licenses
(Gibson and Wexler 1994).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.languages.overlap import Languages, shared_counts
from triggerlab.core.differences import heard_bits
from triggerlab.grammars.listed.space import MOST_PAIRS, Space
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.support.arrays import Array, Mask, count_bits, lowest_bit
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import kernel


@dataclass(frozen=True)
class TargetLanguage:
    """A target's forms, or those of an input that are heard in their place, in a space of any size."""

    name: str
    setting: Setting | None  # None for an input that has no target
    forms: list[str]
    classes: Array  # parameters x forms: the value that the form triggers, or AMBIGUOUS or IRRELEVANT
    licensers: Sequence[int]  # for each form, how many grammars license it


class Relatives(NamedTuple):
    """How many other grammars have more than a target's forms, only some of them, and just the same."""

    supersets: int
    subsets: int
    equivalents: int


def triggered_values(languages: Languages, classes: Array) -> Mask:
    """Grammars x parameters: whether the grammar's language has a global trigger for the parameter."""
    return np.column_stack([languages.licensed @ (column >= 0) for column in classes])[languages.of]


def proper_subsets(languages: Languages, rows: Array) -> tuple[Array, Array]:
    """Pairs of languages, smaller and larger, of which at least one is among `rows`, in order."""
    sizes, found, done, total = languages.sizes, [], 0, 0
    unlisted = ~np.isin(np.arange(len(languages)), rows)
    for shared in shared_counts(languages.licensed, rows):
        block, done = rows[done : done + len(shared)], done + len(shared)
        row, other = np.nonzero(shared == np.minimum(sizes[block, None], sizes))
        row = block[row]
        upward, downward = sizes[row] < sizes[other], (sizes[row] > sizes[other]) & unlisted[other]
        found += [np.stack([row, other])[:, upward], np.stack([other, row])[:, downward]]
        if (total := total + upward.sum() + downward.sum()) > MOST_PAIRS:
            raise TooLargeError(f"Over {MOST_PAIRS:,} pairs of languages are subsets. Choose a few with --target.")
    smaller, larger = np.hstack(found)
    order = np.lexsort([larger, smaller])
    return smaller[order], larger[order]


@dataclass(frozen=True)
class LocalTriggers:
    """For one target, a row a source."""

    bits: Array  # the target's forms that are local triggers, as in `heard_bits`
    counts: Array
    first: Array  # the position of one among the target's forms, or -1
    shared: Array  # how many of the target's forms the source licenses


def local_triggers(space: Space, target: int, heard: Array | None = None) -> LocalTriggers:
    """If only some forms are `heard`, the target's others are no triggers."""
    forms, moves = space.forms_of(target), space.changes
    licensed = heard_bits(space.by_form, forms)
    is_heard = np.zeros(64 * licensed.shape[1], bool)
    is_heard[: len(forms)] = True if heard is None else np.isin(forms, heard)
    usable = np.packbits(is_heard, bitorder="little").view("<u8")
    bits = np.zeros((len(space), licensed.shape[1]), np.uint64)
    counts, first, shared = np.zeros((3, len(space)), np.int64)
    gather = _gather_local.for_work(len(moves.to) * bits.shape[1])
    gather(licensed, usable, moves.offsets, moves.to, space.distances(target), bits, counts, first, shared)
    return LocalTriggers(bits, counts, first, shared)


@kernel
def _gather_local(
    licensed: Array,
    usable: Array,
    offsets: Array,
    to: Array,
    distances: Array,
    bits: Array,
    counts: Array,
    first: Array,
    shared: Array,
) -> None:
    for source in range(len(bits)):
        own, found = licensed[source], bits[source]
        for neighbour in to[offsets[source] : offsets[source + 1]]:
            if distances[neighbour] < distances[source]:
                for word in range(len(own)):
                    found[word] |= licensed[neighbour, word] & ~own[word] & usable[word]
        first[source] = -1
        for word in range(len(own)):
            if found[word] and first[source] < 0:
                first[source] = 64 * word + lowest_bit(found[word])
            counts[source] += count_bits(found[word])
            shared[source] += count_bits(own[word])
