"""A ranking space from a researcher's own constraints and candidates."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from triggerlab.domains.tableau_rows import Candidate, tableaux_from
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.spaces.rankings.tableaux import MOST_VIOLATIONS
from triggerlab.support.errors import TriggerlabError

Constraints = Mapping[str, Callable[[str, str], int]]
Candidates = Mapping[str, Iterable[str] | Mapping[str, float]]


def define_rankings(
    name: str, constraints: Constraints, candidates: Candidates, *, overt: Callable[[str], str] | None = None
) -> RankingSpace:
    """A space with a grammar for each ranking of the constraints. A form reads `input -> candidate`.

    Args:
        name: What to call the space in results.
        constraints: For each constraint, a function from an input and a candidate to its number of violations.
        candidates: For each input, its candidates, or a mapping from each to how often it is attested.
        overt: What is heard of a candidate that has hidden structure. By default all of it is.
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
        _rows(name, constraints, candidates, overt),
        lambda _, problem: TriggerlabError(f"In {name}, {problem}"),
    )
    return RankingSpace(name=name, tableaux=replace(tableaux, rows=None))


def _rows(
    source: str, constraints: Constraints, candidates: Candidates, overt: Callable[[str], str] | None
) -> Iterator[Candidate]:
    for word, rivals in candidates.items():
        count = 0
        if isinstance(rivals, Iterable) and not isinstance(rivals, str):
            for count, rival in enumerate(rivals, 1):
                frequency: Any = rivals[rival] if isinstance(rivals, Mapping) else 0
                if not (isinstance(frequency, Real) and 0 <= float(frequency) < math.inf):
                    raise TriggerlabError(f"In {source}, {rival!r} has the frequency {frequency!r}. Use 0 or more.")
                yield Candidate(
                    row=count,
                    input=_text(source, "an input", word),
                    name=_text(source, "a candidate", rival),
                    violations=[_marks(source, name, rival, judge(word, rival)) for name, judge in constraints.items()],
                    overt=_text(source, "an overt form", overt(rival)) if overt else None,
                    frequency=float(frequency),
                )
        if not count:
            raise TriggerlabError(f"In {source}, {word!r} needs a list of candidates, not {rivals!r}.")


def _text(source: str, role: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise TriggerlabError(f"In {source}, {role} must be text that is not empty, not {value!r}.")
    return value.strip()


def _marks(source: str, constraint: str, candidate: str, count: Any) -> int:
    is_number = isinstance(count, (int, float, np.integer, np.floating, np.bool_))
    if not (is_number and 0 <= count <= MOST_VIOLATIONS and count % 1 == 0):
        raise TriggerlabError(
            f"In {source}, {constraint} gives {candidate!r} {count!r} violations. Return a whole number, 0 or more."
        )
    return int(count)
