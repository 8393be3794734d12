"""Simulated runs as named columns, to cut, join and store."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from triggerlab.core.runs import Runs
from triggerlab.support.arrays import Array

_COLUMNS = ("final", "success", "sentences", "timed_out", "success_at")
_DETAIL = "details."


def columns_of(runs: Runs) -> dict[str, Array]:
    details = {_DETAIL + name: column for name, column in runs.details.items()}
    return {name: getattr(runs, name) for name in _COLUMNS} | details


def runs_from(columns: Mapping[str, Array]) -> Runs:
    details = {name.removeprefix(_DETAIL): column for name, column in columns.items() if name.startswith(_DETAIL)}
    return Runs(**{name: columns[name] for name in _COLUMNS}, values_at={}, details=details)


def first_rows(runs: Runs | None, count: int) -> Runs | None:
    """The first runs. If that is not all of them they are copied, so that the rest can be freed."""
    if runs is None or count <= 0:
        return None
    if count >= len(runs.success):
        return runs_from(columns_of(runs))
    return runs_from({name: column[:count].copy() for name, column in columns_of(runs).items()})


def joined(parts: Sequence[Runs]) -> Runs:
    """One learner's runs, end to end."""
    columns = [columns_of(part) for part in parts]
    return runs_from({name: np.concatenate([part[name] for part in columns]) for name in columns[0]})


def bytes_in(runs: Runs) -> int:
    return sum(column.nbytes for column in columns_of(runs).values())


def each_run(runs: Runs) -> Iterator[Runs]:
    columns = columns_of(runs)
    for row in range(len(runs.success)):
        yield runs_from({name: column[row : row + 1] for name, column in columns.items()})
