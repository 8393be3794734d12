"""What a form tells a learner about the parameters.

A form is a global trigger for a value if every grammar that licenses it has that value. Otherwise it is
ambiguous if changing the parameter can gain or lose it, and irrelevant if not (Sakas and Fodor 2012).
"""

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, Mask, rows_of
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

AMBIGUOUS, IRRELEVANT = -1, -2
MOST_CLASSES = 200_000_000
MOST_COMPARISONS = 5 * 10**9
_ENTRIES_A_BLOCK = 2**23


@cached_on_owner(keep=1)
def form_classes(space: Space) -> Array:
    """Parameters x forms: the value that the form triggers, or AMBIGUOUS or IRRELEVANT."""
    count = len(space.parameters)
    changed, first, second = _language_changes(space)
    comparisons = space.sizes[first].sum(dtype=float) + space.sizes[second].sum(dtype=float)
    if count * len(space.forms) > MOST_CLASSES or comparisons > MOST_COMPARISONS:
        raise TooLargeError(
            f"{space.name} has too many forms and neighbours to classify every form. "
            "Use a subspace, or `triggers --pairs` with a --target."
        )
    classes = np.empty((count, len(space.forms)), np.int16)
    for parameter in tracked(range(count), count, "Classifying forms"):
        span = slice(*changed.searchsorted([parameter, parameter + 1]))
        relevant = _in_one_only(space, first[span], second[span])
        agreed = _agreed_value(space, parameter)
        classes[parameter] = np.where(agreed >= 0, agreed, np.where(relevant, AMBIGUOUS, IRRELEVANT))
    return classes


def _language_changes(space: Space) -> tuple[Array, ...]:
    """Each parameter, rising, with each two languages that it can turn into each other. A grammar stands for each."""
    moves, shape = space.changes, (len(space.parameters), len(space), len(space))
    sources, destinations = space.language_of[rows_of(moves.offsets)], space.language_of[moves.to]
    rising = sources < destinations
    changes = np.ravel_multi_index((moves.parameter[rising], sources[rising], destinations[rising]), shape)
    return np.unravel_index(np.unique(changes), shape)


def _agreed_value(space: Space, parameter: int) -> Array:
    """For each form, the value of all its licensers that do not suspend the parameter; else negative."""
    column, licensers = space.settings[:, parameter], space.by_form
    values, starts = np.append(column[licensers.indices], np.int16(SUSPENDED)), licensers.indptr[:-2]
    highest = np.maximum.reduceat(values, starts)
    lowest = np.minimum.reduceat(values.view(np.uint16), starts)  # unsigned, SUSPENDED is the largest
    return np.where((highest == lowest) & (np.diff(licensers.indptr[:-1]) > 0), highest, SUSPENDED)


def _in_one_only(space: Space, first: Array, second: Array) -> Mask:
    """The forms that one grammar of any of these pairs has and the other lacks."""
    found = np.zeros(len(space.forms), bool)
    step = max(1, _ENTRIES_A_BLOCK // int(space.sizes.max()))
    for start in range(0, len(first), step):
        pairs = slice(start, start + step)
        found[(space.licensed[first[pairs]] != space.licensed[second[pairs]]).indices] = True
    return found
