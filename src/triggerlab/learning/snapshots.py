"""Copies of a learner's state at checkpoints, whatever arrays that state consists of."""

from collections.abc import Collection
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from triggerlab.core.learner import State
from triggerlab.support.arrays import Array


class Snapshots(NamedTuple):
    """A kernel sees the state's arrays as bytes, so that one loop copies them all."""

    parts: tuple[Array, ...]  # views of the state, a field each; empty if the field is not wanted
    copies: Array  # runs x checkpoints x bytes. With room for one checkpoint only, the last overwrites the others
    forms: Array  # runs x checkpoints: the last form heard

    def take(self, run: int, checkpoint: int, form: int) -> None:
        checkpoint = min(checkpoint, self.copies.shape[1] - 1)
        self.forms[run, checkpoint] = form
        filled = 0
        for part in self.parts:
            for place in range(len(part)):
                self.copies[run, checkpoint, filled + place] = part[place]
            filled += len(part)


def blank_snapshots(state: State, wanted: Collection[str], runs: int, checkpoints: int) -> Snapshots:
    """Fields that are not arrays, such as a NamedTuple of working space, are never copied."""
    arrays = _arrays_of(state)
    unit = np.dtype(object if any(array.dtype == object for array in arrays.values()) else np.uint8)
    parts = [array.reshape(-1).view(unit)[: None if name in wanted else 0] for name, array in arrays.items()]
    copies = np.empty((runs, checkpoints, sum(map(len, parts))), unit)
    return Snapshots(tuple(parts), copies, np.empty((runs, checkpoints), np.int64))


def states_in(snapshots: Snapshots, state: State, at: tuple[int | slice, int | slice]) -> State:
    """A state whose wanted arrays have the axes of `at` in front, which chooses runs and checkpoints."""
    copies = snapshots.copies[at]
    found, filled = {}, 0
    for (name, array), part in zip(_arrays_of(state).items(), snapshots.parts):
        if len(part):
            field = np.ascontiguousarray(copies[..., filled : filled + len(part)])
            found[name] = field.view(array.dtype).reshape(*copies.shape[:-1], *array.shape)
        filled += len(part)
    return state._replace(**found)


def each_state(snapshots: Snapshots, state: State) -> list[State]:
    """The first run's state at each checkpoint, if every array was wanted."""
    together = states_in(snapshots, state, np.s_[0, :])._asdict()
    copied = _arrays_of(state)
    columns = [
        field if name in copied and field.size else repeat(getattr(state, name)) for name, field in together.items()
    ]
    return [state._make(fields) for fields in islice(zip(*columns), snapshots.copies.shape[1])]


def _arrays_of(state: State) -> dict[str, Array]:
    return {name: field for name, field in state._asdict().items() if isinstance(field, np.ndarray)}
