"""Reading a population's history: its languages, and which of them lead."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.normals import Z_95

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Languages:
    """The languages of a space, each counted once, since no hearer can tell equivalent grammars apart."""

    space: Space
    founders: Array  # each grammar's share of the first generation

    @cached_property
    def of_grammar(self) -> Array:
        """Each grammar's language, numbered in the space's order."""
        return np.unique(self.space.language_of, return_inverse=True)[1]

    def __len__(self) -> int:
        return int(self.of_grammar.max()) + 1

    def grammars(self, language: int) -> Array:
        return np.flatnonzero(self.of_grammar == language)

    def namesake(self, language: int) -> int:
        """The grammar that it is called after: the founders' commonest, or one with an alias, or else the first."""
        aliased = set(self.space.aliases.values())
        return max(self.grammars(language).tolist(), key=lambda grammar: (self.founders[grammar], grammar in aliased))

    def shares(self, history: Array) -> Array:
        """From generations x grammars to generations x languages. A share is exactly 1 if nobody else speaks."""
        totals = np.array([np.bincount(self.of_grammar, generation) for generation in history])
        return totals / totals.sum(axis=1, keepdims=True)


def leading(shares: Array, runs: int | None = None) -> list[int]:
    """The largest share, and those that tie with it: to rounding, or among `runs` children to sampling error."""
    gaps = shares.max() - shares
    error = Z_95 * np.sqrt((shares.max() + shares - gaps**2) / runs) if runs else 0.0
    tied = np.flatnonzero((gaps <= _ROUNDING + error) & (shares > 0))
    return tied[np.argsort(gaps[tied].round(9), kind="stable")].tolist()
