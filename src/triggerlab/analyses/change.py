"""Reading a population's history: the variants that compete in it, and which of them lead."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.normals import Z_95

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Variants:
    """What competes in a population: the values of one parameter, or else the languages.

    Each language is counted once, since no hearer can tell equivalent grammars apart.
    """

    space: Space
    founders: Array  # each grammar's share of the first generation
    parameter: int | None = None
    typed: tuple[str, ...] = ()  # what the user called the founders

    @property
    def kind(self) -> str:
        return "language" if self.parameter is None else "value"

    @cached_property
    def of_grammar(self) -> Array:
        """Each grammar's variant, numbered in the space's order."""
        keys = self.space.language_of if self.parameter is None else self.space.settings[:, self.parameter]
        return np.unique(keys, return_inverse=True)[1]

    def __len__(self) -> int:
        return int(self.of_grammar.max()) + 1

    def grammars(self, variant: int) -> Array:
        return np.flatnonzero(self.of_grammar == variant)

    def representative(self, variant: int) -> int:
        """The grammar that it is called after: the founders' commonest, or one with an alias, or else the first."""
        aliased = set(self.space.aliases.values())
        return max(self.grammars(variant).tolist(), key=lambda grammar: (self.founders[grammar], grammar in aliased))

    def value(self, variant: int) -> tuple[str, str]:
        """The parameter's name, and the value that this variant is."""
        assert self.parameter is not None
        parameter = self.space.parameters[self.parameter]
        return parameter.name, parameter.spell(self.space.settings[self.representative(variant), self.parameter])

    def shares(self, history: Array) -> Array:
        """With variants in place of grammars on the last axis. A share is exactly 1 if nobody else speaks."""
        populations = history.reshape(-1, history.shape[-1])
        totals = np.array([np.bincount(self.of_grammar, population) for population in populations])
        return (totals / totals.sum(axis=1, keepdims=True)).reshape(*history.shape[:-1], -1)


def leading(shares: Array, runs: int | None = None) -> list[int]:
    """The largest share, and those that tie with it: to rounding, or among `runs` children to sampling error."""
    gaps = shares.max() - shares
    error = Z_95 * np.sqrt((shares.max() + shares - gaps**2) / runs) if runs else 0.0
    tied = np.flatnonzero((gaps <= _ROUNDING + error) & (shares > 0))
    return tied[np.argsort(gaps[tied].round(9), kind="stable")].tolist()
