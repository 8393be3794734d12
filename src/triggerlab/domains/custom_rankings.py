"""A ranking space from a researcher's own constraints and candidates."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from triggerlab.domains.tableau_rows import Candidate, Tableau, tableaux_from, with_fixed
from triggerlab.grammars.rankings.names import read_constraints
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import MOST_VIOLATIONS, SILENCE
from triggerlab.support.errors import TriggerlabError

Constraints = Mapping[str, Callable[[str, str], float]]
Candidates = Mapping[str, Iterable[str] | Mapping[str, float]]


def define_rankings(
    name: str,
    constraints: Constraints,
    candidates: Candidates,
    *,
    overt: Callable[[str], str] | None = None,
    fixed: str | Iterable[str] = (),
) -> RankingSpace:
    """A space with a grammar for each ranking of the constraints. A form reads `input -> candidate`.

    Args:
        name: What to call the space in results.
        constraints: For each constraint, a function from an input and a candidate to its number of violations.
        candidates: For each input, its candidates, or a mapping from each to how often it is attested.
        overt: What is heard of a candidate that has hidden structure. By default all of it is.
        fixed: Rankings that every grammar keeps, such as `"*Dorsal >> *Labial >> *Coronal"`.
    """
    if not isinstance(constraints, Mapping) or not all(map(callable, constraints.values())):
        raise TriggerlabError(
            f"{name} needs constraints such as {{'Max': lambda given, said: len(given) - len(said)}}."
        )
    if not isinstance(candidates, Mapping):
        raise TriggerlabError(f"{name} needs each input's candidates, such as {{'pat': ['pat', 'pa']}}.")
    tableaux = tableaux_from(
        name,
        [_text(name, "a constraint's name", constraint) for constraint in constraints],
        _tableaux(name, constraints, candidates, overt),
        lambda _, problem: TriggerlabError(f"In {name}, {problem}"),
    )
    for order in [fixed] if isinstance(fixed, str) else fixed:
        tableaux = with_fixed(name, tableaux, pairwise(read_constraints(tableaux, order)))
    return RankingSpace(name=name, tableaux=replace(tableaux, rows=None))


def _tableaux(
    source: str, constraints: Constraints, candidates: Candidates, overt: Callable[[str], str] | None
) -> Iterator[Tableau]:
    for word, rivals in candidates.items():
        rows: list[Candidate] = []
        for rival in rivals if isinstance(rivals, Iterable) and not isinstance(rivals, str) else ():
            name = _text(source, "a candidate", rival) or SILENCE
            heard = (_text(source, "an overt form", overt(rival)) or SILENCE) if overt else name
            violations = [
                _marks(source, constraint, rival, judge(word, rival)) for constraint, judge in constraints.items()
            ]
            frequency = _frequency(source, rival, rivals[rival]) if isinstance(rivals, Mapping) else 0.0
            rows.append(Candidate(len(rows) + 1, name, np.array(violations), heard, frequency))
        if not rows:
            raise TriggerlabError(f"In {source}, {word!r} needs a list of candidates, not {rivals!r}.")
        yield Tableau(_text(source, "an input", word) or SILENCE, rows)


def _text(source: str, role: str, value: object) -> str:
    if not isinstance(value, str):
        raise TriggerlabError(f"In {source}, {role} must be text, not {value!r}.")
    return value.strip()


def _frequency(source: str, candidate: str, frequency: Any) -> float:
    if not (isinstance(frequency, Real) and 0 <= float(frequency) < math.inf):
        raise TriggerlabError(f"In {source}, {candidate!r} has the frequency {frequency!r}. Use 0 or more.")
    return float(frequency)


def _marks(source: str, constraint: str, candidate: str, count: Any) -> float:
    if not (isinstance(count, Real | np.bool_) and abs(float(count)) <= MOST_VIOLATIONS):
        raise TriggerlabError(
            f"In {source}, {constraint} gives {candidate!r} {count!r} violations. Return a number, such as 0, 2 or 0.5."
        )
    return float(count)
