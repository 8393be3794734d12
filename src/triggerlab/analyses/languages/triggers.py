"""What a form tells a learner about the parameters.

A form is a global trigger for a value if every grammar that licenses it has that value. Otherwise it is
ambiguous if changing the parameter can gain or lose it, and irrelevant if not (Sakas and Fodor 2012).
A local trigger is a target's form that a source fails on and a neighbour nearer the target licenses
(Gibson and Wexler 1994).
"""

from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.languages.overlap import Languages, shared_counts
from triggerlab.core.guards import heard_bits
from triggerlab.core.parameters import SUSPENDED
from triggerlab.spaces.listed.space import MOST_PAIRS, Space
from triggerlab.support.arrays import Array, Mask, count_bits, lowest_bit, rows_of
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import kernel
from triggerlab.support.progress import tracked

AMBIGUOUS, IRRELEVANT = -1, -2
MOST_CLASSES = 200_000_000
MOST_COMPARISONS = 5 * 10**9
_ENTRIES_A_BLOCK = 2**23


def form_classes(languages: Languages) -> Array:
    """Parameters x forms: the value that the form triggers, or AMBIGUOUS or IRRELEVANT."""
    space, moves = languages.space, languages.space.moves
    width, count = len(space.parameters), len(languages)
    sources, destinations = languages.of[rows_of(moves.offsets)], languages.of[moves.to]
    rising = sources < destinations
    changes = np.unique(
        (moves.parameter[rising].astype(np.int64) * count + sources[rising]) * count + destinations[rising]
    )
    changed, first, second = np.unravel_index(changes, (width, count, count))
    if (
        width * len(space.forms) > MOST_CLASSES
        or (languages.sizes[first] + languages.sizes[second]).sum() > MOST_COMPARISONS
    ):
        raise TooLargeError(
            f"{space.name} has too many forms and neighbours to classify every form. "
            "Use --pairs with a --target, or a subspace."
        )
    classes = np.empty((width, len(space.forms)), np.int16)
    for parameter in tracked(range(width), width, "Classifying forms"):
        span = slice(*changed.searchsorted([parameter, parameter + 1]))
        relevant = _in_one_only(languages, first[span], second[span])
        agreed = _agreed_value(space, parameter)
        classes[parameter] = np.where(agreed >= 0, agreed, np.where(relevant, AMBIGUOUS, IRRELEVANT))
    return classes


def _agreed_value(space: Space, parameter: int) -> Array:
    """For each form, the value of all its licensers that do not suspend the parameter; else negative."""
    column, licensers = space.settings[:, parameter], space.by_form
    values, starts = np.append(column[licensers.indices], np.int16(SUSPENDED)), licensers.indptr[:-2]
    highest = np.maximum.reduceat(values, starts)
    lowest = np.minimum.reduceat(values.view(np.uint16), starts)  # unsigned, SUSPENDED is the largest
    return np.where((highest == lowest) & (np.diff(licensers.indptr[:-1]) > 0), highest, SUSPENDED)


def _in_one_only(languages: Languages, first: Array, second: Array) -> Mask:
    """The forms that one language of any of these pairs has and the other lacks."""
    found, step = np.zeros(len(languages.space.forms), bool), max(1, _ENTRIES_A_BLOCK // int(languages.sizes.max()))
    for start in range(0, len(first), step):
        pairs = slice(start, start + step)
        found[(languages.licensed[first[pairs]] != languages.licensed[second[pairs]]).indices] = True
    return found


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


def local_triggers(space: Space, target: int) -> LocalTriggers:
    licensed, moves = heard_bits(space.by_form, space.forms_of(target)), space.moves
    bits = np.zeros((len(space), licensed.shape[1]), np.uint64)
    counts, first, shared = np.zeros((3, len(space)), np.int64)
    gather = _gather_local.for_work(len(moves.to) * bits.shape[1])
    gather(licensed, moves.offsets, moves.to, space.distances(target), bits, counts, first, shared)
    return LocalTriggers(bits, counts, first, shared)


@kernel
def _gather_local(
    licensed: Array,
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
                    found[word] |= licensed[neighbour, word] & ~own[word]
        first[source] = -1
        for word in range(len(own)):
            if found[word] and first[source] < 0:
                first[source] = 64 * word + lowest_bit(found[word])
            counts[source] += count_bits(found[word])
            shared[source] += count_bits(own[word])
