"""Rankings as people type and read them: `A>>B>>C` or `A,B,C`."""

import re
from collections.abc import Iterable

from triggerlab.spaces.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, unknown

Ranking = tuple[int, ...]  # constraints, highest first

SAVED = "file"  # the ranking that a Praat file was saved with

_SEPARATOR = r"\s*(?:>>|≫|,|$)\s*"


def spell_ranking(tableaux: Tableaux, ranking: Iterable[int]) -> str:
    return ">>".join([tableaux.constraints[constraint] for constraint in ranking])


def ranking_change(tableaux: Tableaux, before: Array, after: Array) -> str:
    """Such as 'raising A above B'."""
    moved = [tableaux.constraints[constraint] for constraint in after[before != after]]
    return f"raising {moved[0]} above {moved[1]}" if len(moved) == 2 else f"moving {len(moved)} constraints"


def read_ranking(tableaux: Tableaux, text: str) -> Ranking:
    """The constraints that `text` names, in its order. It need not name them all."""
    if (values := saved_values(tableaux, text)) is not None:
        if len(set(values)) < len(values):
            raise TriggerlabError(f"Some of the file's ranking values are equal. Type a ranking in place of {text!r}.")
        return tuple((-values).argsort().tolist())
    ranking: list[int] = []
    rest = text.strip()
    while rest:
        constraint, rest = _first_constraint(tableaux, rest)
        if constraint in ranking:
            raise TriggerlabError(f"{text!r} ranks {tableaux.constraints[constraint]} twice. Keep one.")
        ranking.append(constraint)
    return tuple(ranking)


def saved_values(tableaux: Tableaux, text: str) -> Array | None:
    """The file's ranking values, if `text` asks for them."""
    return tableaux.saved_values if text.strip().casefold() == SAVED else None


def _first_constraint(tableaux: Tableaux, text: str) -> tuple[int, str]:
    """Names may contain commas, so the longest name that fits is taken, rather than splitting the text."""
    names = sorted(
        [*enumerate(tableaux.constraints), *enumerate(tableaux.long_names)], key=lambda named: -len(named[1])
    )
    for fold in (str, str.lower):
        for constraint, name in names:
            if fold(text[: len(name)]) == fold(name) and (gap := re.match(_SEPARATOR, text[len(name) :])):
                return constraint, text[len(name) + gap.end() :]
    advice = "Type a ranking from the top down, as A,B,C or 'A>>B>>C'."
    raise unknown("constraint", re.split(_SEPARATOR, text)[0], tableaux.constraints, advice)
