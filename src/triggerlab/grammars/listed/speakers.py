"""What the speakers of listed grammars say."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from triggerlab.core.environment import Environment
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, first_equal, is_exact, numbers, shares, spans
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.errors import TriggerlabError, as_typed


def speaker(space: Space, grammar: int, exact: bool = False) -> Environment:
    """One grammar's forms, evenly or by the space's weights."""
    forms = space.forms_of(grammar)
    if not len(forms):
        raise TriggerlabError(f"{space.names[grammar]} has no forms, so nothing can be heard. Choose another --target.")
    weights = np.ones(len(forms)) if space.weights is None else space.weights[space.entries_of(grammar)]
    return Environment(forms[weights > 0], shares(weights[weights > 0], exact))


@cached_on_owner(keep=1)
def all_speakers(space: Space) -> Environment:
    """What is heard among equally many speakers of each grammar."""
    return community(space, shares(np.ones(len(space))))


def community(space: Space, population: Array) -> Environment:
    """What is heard among speakers who have each grammar in the given shares."""
    exact = is_exact(population)
    speaking = np.flatnonzero((space.sizes > 0) & (population > 0))  # a theory may leave a grammar with no forms
    if not len(speaking):
        raise TriggerlabError(
            f"None of these speakers' grammars has any form. `show {as_typed(space.name)}` gives their sizes."
        )
    population, sizes = population[speaking], space.sizes[speaking]
    entries, offsets = spans(space.licensed.indptr, speaking)
    if space.weights is None:
        spoken = np.repeat(population / numbers(sizes, exact), sizes)
    else:
        weights = numbers(space.weights[entries], exact)
        spoken = weights * np.repeat(population / np.add.reduceat(weights, offsets[:-1]), sizes)
    heard = np.zeros(len(space.forms), spoken.dtype)
    np.add.at(heard, space.licensed.indices[entries], spoken)
    return Environment.of(heard)


@cached_on_owner(keep=1)
def form_likelihoods(space: Space, forms: Array) -> tuple[Array, csc_array]:
    """Each form's class, and grammars x classes: the chance that a speaker says any one form of the class."""
    distinct, which = np.unique(forms, return_inverse=True)
    if space.weights is not None:
        return which, _chances_by_form(space)[:, distinct]
    licensers = space.by_form[:, distinct]
    examples, class_of = np.unique(first_equal(licensers.indptr, licensers.indices), return_inverse=True)
    licensers = licensers[:, examples]
    chances = 1 / space.sizes[licensers.indices]
    return class_of[which], csc_array((chances, licensers.indices, licensers.indptr), shape=licensers.shape)


@cached_on_owner(keep=1)
def _chances_by_form(space: Space) -> csc_array:
    assert space.weights is not None
    totals = np.add.reduceat(space.weights, space.licensed.indptr[:-1])
    entries = space.weights / np.repeat(totals, space.sizes), space.licensed.indices, space.licensed.indptr
    chances = csr_array(entries, shape=(len(space), space.outside + 1)).tocsc()
    chances.eliminate_zeros()
    return chances
