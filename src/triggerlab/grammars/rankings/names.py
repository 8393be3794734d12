"""Rankings as people type and read them: `A>>B>>C` or `A,B,C`. Weights are `A=2,B=0.5,C=0`."""

import re
from collections.abc import Iterable

import numpy as np

from triggerlab.grammars.rankings.escapes import in_letters
from triggerlab.grammars.rankings.fixed import Ranking as Ranking
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError, listing, unknown

SAVED = "file"  # the ranking that a Praat file was saved with

_HOW_TO_RANK = 'Type a ranking from the top down, as A,B,C or "A>>B>>C".'
_SEPARATOR = r"\s*(?:>>|≫|,|$)\s*"
_WEIGHT = re.compile(r"(.+?)=\s*([-+]?(?:\d{1,12}\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*(?:,|$)")


def spell_ranking(tableaux: Tableaux, ranking: Iterable[int]) -> str:
    return ">>".join([tableaux.constraints[constraint] for constraint in ranking])


def spell_weights(tableaux: Tableaux, weights: Iterable[float]) -> str:
    return ",".join([f"{name}={weight:.6g}" for name, weight in zip(tableaux.constraints, weights)])


def read_weights(tableaux: Tableaux, text: str) -> Array:
    """Every constraint's weight."""
    if (saved := saved_values(tableaux, text)) is not None:
        if tableaux.saved_model == "ot":
            raise TriggerlabError(f"The file's values are a ranking, not weights. Type weights in place of {SAVED!r}.")
        return saved
    weights = np.full(len(tableaux.constraints), np.nan)
    if _WEIGHT.sub("", text).strip():
        example = spell_weights(tableaux, [2, 0.5])
        raise TriggerlabError(f'{text!r} is not a list of weights. Give each constraint one, as in "{example}".')
    for name, weight in _WEIGHT.findall(text):
        constraint = constraint_called(tableaux, name)
        if not np.isnan(weights[constraint]):
            raise TriggerlabError(f"{text!r} weighs {tableaux.constraints[constraint]} twice. Keep one.")
        weights[constraint] = float(weight)
    if missing := [name for name, weight in zip(tableaux.constraints, weights) if np.isnan(weight)]:
        raise TriggerlabError(f"{text!r} leaves out {listing(missing, most=16)}. Give every constraint a weight.")
    for pair in tableaux.fixed_pairs:
        if weights[pair[0]] <= weights[pair[1]]:
            fixed = spell_ranking(tableaux, pair)
            raise TriggerlabError(f"{text!r} goes against the fixed ranking {fixed}. Correct it.")
    return weights


def ranking_change(tableaux: Tableaux, before: Array, after: Array) -> str:
    """Such as 'raising A above B'."""
    moved = [tableaux.constraints[constraint] for constraint in after[before != after]]
    return f"raising {moved[0]} above {moved[1]}" if len(moved) == 2 else f"moving {len(moved)} constraints"


def read_ranking(tableaux: Tableaux, text: str) -> Ranking:
    """The constraints that `text` names, in its order, which the fixed rankings must allow. It need not name all."""
    values = saved_values(tableaux, text)
    ranking = read_constraints(tableaux, text) if values is None else _saved_ranking(tableaux, values)
    if broken := tableaux.fixed.broken_by(ranking):
        raise TriggerlabError(f"{text!r} goes against the fixed ranking {spell_ranking(tableaux, broken)}. Reorder it.")
    return ranking


def read_constraints(tableaux: Tableaux, text: str, option: str = "") -> tuple[int, ...]:
    """A ranking, or the list that follows an `option`."""
    advice = f"Put commas between them, as in {option} A,B." if option else _HOW_TO_RANK
    constraints: list[int] = []
    rest = in_letters(text.strip())
    while rest:
        constraint, rest = _first_constraint(tableaux, rest, advice)
        if constraint in constraints:
            raise TriggerlabError(
                f"{text!r} {'names' if option else 'ranks'} {tableaux.constraints[constraint]} twice. Keep one."
            )
        constraints.append(constraint)
    return tuple(constraints)


def constraint_called(tableaux: Tableaux, name: str) -> int:
    if (constraint := find_constraint(tableaux, name)) is None:
        raise unknown("constraint", name, tableaux.constraints)
    return constraint


def find_constraint(tableaux: Tableaux, name: str) -> int | None:
    """By its name or abbreviation, in any case, and in letters or Praat's escapes."""
    for fold in (str, str.lower):
        for constraint, spelling in _spellings(tableaux):
            if fold(spelling) == fold(in_letters(name.strip())):
                return constraint
    return None


def has_saved_ranking(tableaux: Tableaux) -> bool:
    """Whether the file's ranking values settle every winner."""
    values = tableaux.saved_values
    return values is not None and tableaux.saved_model == "ot" and _ties_are_idle(tableaux, values)


def _saved_ranking(tableaux: Tableaux, values: Array) -> Ranking:
    if tableaux.saved_model != "ot":
        raise TriggerlabError(f"The file's values are weights, not a ranking. Type a ranking in place of {SAVED!r}.")
    ranking = (-values).argsort(kind="stable")
    if not _ties_are_idle(tableaux, values):
        raise TriggerlabError(f"Some of the file's ranking values are equal. Type a ranking in place of {SAVED!r}.")
    completed = tableaux.fixed.completed(ranking.tolist())
    return completed if np.array_equal(values[list(completed)], values[ranking]) else tuple(ranking.tolist())


def _ties_are_idle(tableaux: Tableaux, values: Array) -> bool:
    """Whether every order of the constraints with equal values gives the same winners."""
    if len(set(values)) == len(values):
        return True
    for alive in tableaux.contenders:
        for value in np.unique(values)[::-1]:
            marks = tableaux.violations[np.ix_(alive, values == value)]
            alive = alive[(marks == marks.min(axis=0)).all(axis=1)]
            if not len(alive):
                return False
    return True


def saved_values(tableaux: Tableaux, text: str) -> Array | None:
    """The file's ranking values, if `text` asks for them."""
    return tableaux.saved_values if text.strip().casefold() == SAVED else None


def _spellings(tableaux: Tableaux) -> list[tuple[int, str]]:
    named = [*enumerate(tableaux.constraints), *enumerate(tableaux.long_names)]
    return [(constraint, in_letters(name)) for constraint, name in named]


def _first_constraint(tableaux: Tableaux, text: str, advice: str) -> tuple[int, str]:
    """Names may contain commas, so the longest name that fits is taken, rather than splitting the text."""
    names = sorted(_spellings(tableaux), key=lambda named: -len(named[1]))
    for fold in (str, str.lower):
        for constraint, name in names:
            if fold(text[: len(name)]) == fold(name) and (gap := re.match(_SEPARATOR, text[len(name) :])):
                return constraint, text[len(name) + gap.end() :]
    raise unknown("constraint", re.split(_SEPARATOR, text)[0], tableaux.constraints, advice)
