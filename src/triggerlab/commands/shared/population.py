"""The mixture of speakers that --population names."""

import math
import re
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from triggerlab.commands.shared.loading import Several, is_grammar, several
from triggerlab.commands.shared.targets import EVERY_TARGET, refuse_clash
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, shares
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.specs import read_share

Population: TypeAlias = Several[str | int] | Mapping[str, float]

_SHARE = re.compile(r"(?P<grammar>.+)(?P<mark>[:=])\s*(?P<share>[-+./\deE]+%?)\s*")


def read_population(space: Space, population: Population) -> Array:
    """Each grammar's share of the speakers."""
    if isinstance(population, Mapping):
        parts = [(str(grammar), read_share("A share", share)) for grammar, share in population.items()]
    else:
        parts = [part for text in several(population) for part in _read_speakers(space, str(text).strip())]
    weights = [weight for _, weight in parts]
    if not 0 < sum(weights) < math.inf or min(weights) < 0:
        raise TriggerlabError("A population needs finite shares that are not negative or all 0, as in L5:0.7,L6:0.3.")
    speakers = np.zeros(len(space))
    for name, weight in parts:
        grammars = _grammars_called(space, name)
        speakers[grammars] += weight / len(grammars)
    return shares(speakers)


def _grammars_called(space: Space, name: str) -> Array:
    """One grammar, or for `all` every one that has something to say."""
    if name.strip() != EVERY_TARGET:
        return np.array([space.find(name)])
    refuse_clash(space, EVERY_TARGET, "--population all means every grammar")
    return np.flatnonzero(space.sizes)


def _read_speakers(space: Space, text: str) -> list[tuple[str, float]]:
    """Grammars between commas, all with shares or all without. A setting has commas too, and ends at its share."""
    if is_grammar(text, space):
        return [(text, 1.0)]
    speakers = []
    unfinished: list[str] = []
    for piece in text.split(","):
        ending = _SHARE.fullmatch(piece)
        if ending and (ending["mark"] == ":" or not _gives_a_value(space, piece)):
            speakers.append((",".join([*unfinished, ending["grammar"]]), read_share("A share", ending["share"])))
            unfinished = []
        else:
            unfinished.append(piece)
    if not speakers:
        is_one_setting = len(space.parameters) > 1 and any(_gives_a_value(space, piece) for piece in unfinished)
        return [(name, 1.0) for name in ([text] if is_one_setting else unfinished)]
    if unfinished or any(_lists_several(space, name) for name, _ in speakers):
        raise TriggerlabError(f"In {text!r}, give every grammar a share or none, as in L5:0.7,L6:0.3.")
    return speakers


def _gives_a_value(space: Space, piece: str) -> bool:
    """Whether it is part of a setting, as NS=1, NS and `not NS` are."""
    name = piece.partition("=")[0].strip().removeprefix("not ").strip().casefold()
    return any(parameter.name.casefold() == name for parameter in space.parameters) and name not in space.aliases


def _lists_several(space: Space, text: str) -> bool:
    first, comma, _ = text.partition(",")
    return bool(comma) and not _gives_a_value(space, first) and not is_grammar(text, space)
