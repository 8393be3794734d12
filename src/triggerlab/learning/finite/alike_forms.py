"""Chains built a class of forms at a time. Forms with the same licensers act alike on most learners."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from triggerlab.core.branches import Branches
from triggerlab.core.differences import NOTHING, coverage
from triggerlab.core.environment import Environment
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, first_equal


class AlikeForms(NamedTuple):
    examples: Array  # one form of each
    members: csc_array  # classes x all the forms of the space


def alike_forms(space: Space, forms: Array) -> AlikeForms:
    licensers = space.by_form[:, forms]
    examples, class_of = np.unique(first_equal(licensers.indptr, licensers.indices), return_inverse=True)
    entries = np.ones(len(forms), bool), (class_of.astype(np.int32), forms.astype(np.int32))
    return AlikeForms(forms[examples], csc_array(entries, shape=(len(examples), space.outside + 1)))


def heard_by_class(space: Space, environment: Environment) -> Environment:
    """One form stands for each class, with the chance of all its forms together."""
    forms, which = np.unique(space.class_of[environment.forms], return_inverse=True)
    return Environment(forms.astype(np.int32), np.bincount(which, environment.chances))


class _BranchesByClass(Branches):
    def masses(self, environment: Environment) -> Array:
        """A class's mass is found once, for all its branches."""
        return coverage(self.sets, environment)[self.accepts]


def branches_by_class(
    states: int, classes: AlikeForms, *, source: Array, heard: Array, to: Array, chance: Array
) -> Branches:
    """On a form of class heard[k], the learner goes from source[k] to to[k] with chance[k]."""
    rejects = np.full(len(source), NOTHING)
    return _BranchesByClass.gathered(
        states, source=source, chance=chance, accepts=heard, rejects=rejects, to=to, sets=classes.members
    )
