"""An input that is made of others, as a bilingual child's is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triggerlab.core.environment import Environment, Input
from triggerlab.support.arrays import shares


@dataclass(frozen=True, eq=False)
class Mixture(Input):
    """Each part takes its share of the sentences, however many its own file counts."""

    parts: tuple[tuple[float, Input], ...] = ()

    @classmethod
    def of(cls, parts: Sequence[tuple[float, Input]], source: str) -> Self:
        weights: dict[str, float] = defaultdict(float)
        for share, part in parts:
            total = sum(part.weights.values())
            for form, weight in part.weights.items():
                weights[form] += share * (weight / total)
        return cls(dict(weights), source, parts=tuple(parts))

    def environment(self, form_numbers: Mapping[str, int], exact: bool = False) -> Environment:
        """From the parts, since `weights` has been rounded."""
        part_shares = shares(np.array([share for share, _ in self.parts]), exact)
        heard = np.zeros(len(form_numbers) + 1, part_shares.dtype)
        for share, (_, part) in zip(part_shares, self.parts):
            environment = part.environment(form_numbers, exact)
            heard[environment.forms] += share * environment.chances
        return Environment.of(heard)
