"""Tableaux from their rows, wherever those come from, refusing rows that contradict each other."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.spaces.rankings.tableaux import Tableaux, check_tableaux_size
from triggerlab.support.errors import TriggerlabError


class Candidate(NamedTuple):
    row: int
    input: str
    name: str
    violations: Sequence[int]
    overt: str | None = None  # if `name` has hidden structure
    frequency: float = 0.0


def tableaux_from(
    source: str, constraints: Sequence[str], rows: Iterable[Candidate], fault: Callable[[int, str], TriggerlabError]
) -> Tableaux:
    """A form reads `input -> overt`. A row that repeats another exactly counts once."""
    _check_constraints(source, constraints)
    starts: dict[str, int] = {}
    forms: dict[str, int] = {}
    rivals: dict[tuple[str, str | None], Candidate] = {}
    names: list[str] = []
    violations, form_of, frequencies, numbers = array("i"), array("i"), array("d"), array("i")
    word, first_form = None, 0
    for row in rows:
        if row.input != word:
            if row.input in starts:
                raise fault(row.row, f"the input {row.input!r} has an earlier tableau. Join the two, or rename one.")
            word, first_form, rivals = row.input, len(forms), {}
            starts[word] = len(names)
        if (earlier := rivals.setdefault((row.name, row.overt), row)) is not row:
            if earlier[1:] != row[1:]:
                raise fault(row.row, f"{word!r} already has a different candidate {row.name!r}. Rename or drop one.")
            continue
        form = f"{word} -> {row.overt or row.name}"
        if forms.setdefault(form, len(forms)) < first_form:
            raise fault(row.row, f"the form {form!r} could belong to two inputs. Take ' -> ' out of their names.")
        names.append(row.name)
        check_tableaux_size(source, constraints=len(constraints), candidates=len(names))
        violations.extend(row.violations)
        form_of.append(forms[form])
        frequencies.append(row.frequency)
        numbers.append(row.row)
    if not names:
        raise TriggerlabError(f"{source} has no candidates. Add an input and the candidates for it.")
    return Tableaux(
        constraints=tuple(constraints),
        inputs=list(starts),
        offsets=np.array([*starts.values(), len(names)], np.int64),
        candidates=names,
        violations=np.array(violations, np.int32).reshape(len(names), -1),
        forms=list(forms),
        form_of=np.array(form_of, np.int32),
        frequencies=np.array(frequencies) if any(frequencies) else None,
        rows=np.array(numbers),
    )


def _check_constraints(source: str, constraints: Sequence[str]) -> None:
    check_tableaux_size(source, constraints=len(constraints))
    if len(constraints) < 2:
        raise TriggerlabError(f"{source} has nothing to rank. Give it at least two constraints.")
    for name in constraints:
        if not name:
            raise TriggerlabError(f"In {source}, a constraint has no name. Give it one.")
        if constraints.count(name) > 1:
            raise TriggerlabError(f"In {source}, two constraints are called {name!r}. Rename one.")
