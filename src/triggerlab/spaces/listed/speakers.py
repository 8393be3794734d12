"""What the speakers of listed grammars say."""

from functools import lru_cache

import numpy as np

from triggerlab.core.environment import Environment
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, is_exact, numbers, shares
from triggerlab.support.errors import TriggerlabError


def speaker(space: Space, grammar: int, exact: bool = False) -> Environment:
    """One grammar's forms, evenly or by the space's weights."""
    forms = space.forms_of(grammar)
    if not len(forms):
        raise TriggerlabError(f"{space.names[grammar]} has no forms, so nothing can be heard. Choose another --target.")
    weights = np.ones(len(forms)) if space.weights is None else space.weights[space.entries_of(grammar)]
    return Environment(forms[weights > 0], shares(weights[weights > 0], exact))


@lru_cache(maxsize=1)
def all_speakers(space: Space) -> Environment:
    """What is heard among equally many speakers of each grammar."""
    return community(space, shares(np.ones(len(space))))


def community(space: Space, population: Array) -> Environment:
    """What is heard among speakers who have each grammar in the given shares."""
    exact = is_exact(population)
    speaking = np.flatnonzero(space.sizes)  # a theory's rules may leave a grammar with no forms
    population, sizes = population[speaking], space.sizes[speaking]
    if not population.any():
        raise TriggerlabError(f"None of these speakers' grammars has any form. `show {space.name}` gives their sizes.")
    if space.weights is None:
        spoken = np.repeat(population / numbers(sizes, exact), sizes)
    else:
        weights = numbers(space.weights, exact)
        spoken = weights * np.repeat(population / np.add.reduceat(weights, space.licensed.indptr[speaking]), sizes)
    heard = np.zeros(len(space.forms), spoken.dtype)
    np.add.at(heard, space.licensed.indices, spoken)
    return Environment.of(heard)
