"""The mixture of speakers that --population names."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from triggerlab.commands.shared.loading import Several, is_grammar, several
from triggerlab.commands.shared.targets import EVERY_TARGET, refuse_clash
from triggerlab.core.space import Grammar
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.sets.flat import draw_settings
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.specs import read_share

Population: TypeAlias = Several[str | int] | Mapping[str, float]

FOUNDERS_SAMPLED = 1_000  # for `all`, in a theory that has more grammars and is not listed

_SHARE = re.compile(r"(?P<grammar>.+)(?P<mark>[:=])\s*(?P<share>[-+./\deE]+%?)\s*")


def read_population(space: Space | TheorySpace, population: Population) -> dict[Grammar, float]:
    """Each grammar's share of the speakers."""
    if isinstance(population, Mapping):
        parts = [(str(grammar), read_share("A share", share)) for grammar, share in population.items()]
    else:
        parts = [part for text in several(population) for part in _read_speakers(space, str(text).strip())]
    weights = [weight for _, weight in parts]
    if not 0 < sum(weights) < math.inf or min(weights) < 0:
        raise TriggerlabError("A population needs finite shares that are not negative or all 0, as in L5:0.7,L6:0.3.")
    speakers: dict[Grammar, float] = defaultdict(float)
    for name, weight in parts:
        grammars = _grammars_called(space, name)
        for grammar in grammars:
            speakers[grammar] += weight / len(grammars) / sum(weights)
    return speakers


def _grammars_called(space: Space | TheorySpace, name: str) -> Sequence[Grammar]:
    """One grammar, or for `all` every one that has something to say."""
    if name.strip() != EVERY_TARGET:
        return [space.find(name)]
    refuse_clash(space, EVERY_TARGET, "--population all means every grammar")
    if isinstance(space, Space):
        return np.flatnonzero(space.sizes).tolist()
    if space.size <= FOUNDERS_SAMPLED:
        return list(space.sets.each(space.sets.legal))
    return draw_settings(space.sets, space.sets.legal, FOUNDERS_SAMPLED, key=np.uint64(0))


def _read_speakers(space: Space | TheorySpace, text: str) -> list[tuple[str, float]]:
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


def _gives_a_value(space: Space | TheorySpace, piece: str) -> bool:
    """Whether it is part of a setting, as NS=1, NS and `not NS` are."""
    name = piece.partition("=")[0].strip().removeprefix("not ").strip().casefold()
    return any(parameter.name.casefold() == name for parameter in space.parameters) and name not in space.aliases


def _lists_several(space: Space | TheorySpace, text: str) -> bool:
    first, comma, _ = text.partition(",")
    return bool(comma) and not _gives_a_value(space, first) and not is_grammar(text, space)
