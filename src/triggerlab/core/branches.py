"""A finite learner as data: in each state, what it may try and which forms let it through."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csc_array

from triggerlab.core.differences import difference_masses
from triggerlab.core.environment import Environment
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array
from triggerlab.support.caching import cached_property


@dataclass(frozen=True, eq=False, kw_only=True)
class Branches:
    """State s has branches offsets[s] to offsets[s + 1].

    On hearing a form, the learner goes `to` a state with a branch's `chance` if the form is in the set
    `accepts` and not in the set `rejects`. Otherwise it stays. The sets are rows of `sets` (the space's
    languages, as a rule), or EVERYTHING or NOTHING.
    """

    offsets: Array
    chance: Array
    accepts: Array
    rejects: Array
    to: Array
    sets: csc_array
    rivals: Array | None = None  # if the chance depends on the form: what each form divides it by
    error_driven: bool = False  # whether they serve any input, and a grammar moves only on a form that it fails on

    @classmethod
    def gathered(
        cls,
        size: int,
        *,
        source: Array,
        chance: Array,
        accepts: Array,
        rejects: Array,
        to: Array,
        sets: csc_array,
        rivals: Array | None = None,
    ) -> "Branches":
        """From branches in any order, each with its source state. Those with no chance are dropped."""
        order: Array | slice = slice(None)
        if (source[1:] < source[:-1]).any() or not chance.all():
            order = np.argsort(source, kind="stable")
            order = order[chance[order] > 0]
        return cls(
            offsets=source[order].searchsorted(np.arange(size + 1, dtype=source.dtype)),
            chance=chance[order],
            accepts=np.ascontiguousarray(accepts[order], np.int32),
            rejects=np.ascontiguousarray(rejects[order], np.int32),
            to=np.ascontiguousarray(to[order], np.int32),
            sets=sets,
            rivals=rivals,
        )

    def chain(self, environment: Environment) -> MarkovChain:
        """Each branch adds its chance times the mass of the forms that let it through."""
        return MarkovChain.from_moves(self.offsets, self.to, self.chance * self.masses(environment))

    def masses(self, environment: Environment) -> Array:
        if not environment.parts:
            return difference_masses(self.sets, self.discounted(environment), self.accepts, self.rejects)
        for _, part in environment.parts:
            if part not in self._masses_of_parts:
                self._masses_of_parts[part] = self.masses(part)
        return np.sum([share * self._masses_of_parts[part] for share, part in environment.parts], axis=0)

    @cached_property
    def _masses_of_parts(self) -> WeakKeyDictionary[Environment, Array]:
        """The same parts are mixed at each level of noise."""
        return WeakKeyDictionary()

    @cached_property
    def unsigned_sets(self) -> tuple[Array, Array]:
        """`accepts` and `rejects`, with NOTHING and EVERYTHING numbered after the other sets."""
        count = self.sets.shape[0] + 2
        return (self.accepts % count).astype(np.uint32), (self.rejects % count).astype(np.uint32)

    def discounted(self, environment: Environment) -> Environment:
        """The forms heard, with their chances divided among `rivals`."""
        if self.rivals is None:
            return environment
        return Environment(environment.forms, environment.chances / self.rivals[environment.forms])
