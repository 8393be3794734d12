"""The mixture of speakers that --population names."""

import math
import re
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from triggerlab.commands.shared.loading import Several, several
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.specs import read_share

Population: TypeAlias = Several[str | int] | Mapping[str, float]

_SHARE = re.compile(r"(?P<grammar>.+)[:=]\s*(?P<share>[-+./\deE]+%?)")


def read_population(space: Space, population: Population) -> Array:
    """Each grammar's share of the speakers."""
    if isinstance(population, Mapping):
        parts = [(space.find(grammar), read_share("A share", share)) for grammar, share in population.items()]
    else:
        parts = [part for text in several(population) for part in _read_speakers(space, str(text))]
    weights = [weight for _, weight in parts]
    if not 0 < sum(weights) < math.inf or min(weights) < 0:
        raise TriggerlabError("A population needs finite shares that are not negative or all 0, as in L5:0.7,L6:0.3.")
    return shares(np.bincount([grammar for grammar, _ in parts], weights, minlength=len(space)))


def _read_speakers(space: Space, text: str) -> list[tuple[int, float]]:
    """A grammar, a grammar with its share, or several of those between commas. A setting has commas too."""
    try:
        return [(space.find(text), 1.0)]
    except TriggerlabError as error:
        problem = error
    for pieces in ([text], text.split(",")):
        matches = [_SHARE.fullmatch(piece.strip()) for piece in pieces]
        if any(matches) and not all(matches):
            raise TriggerlabError(f"In {text!r}, give every grammar a share or none, as in L5:0.7,L6:0.3.")
        try:
            if all(matches):
                return [(space.find(m["grammar"]), read_share("A share", m["share"])) for m in matches if m]
            return [(space.find(piece), 1.0) for piece in pieces]
        except TriggerlabError as error:
            if ":" in text or "=" not in text:  # otherwise it was meant as a setting, and the first error says more
                problem = error
    raise problem
