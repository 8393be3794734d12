"""A chain after a given number of steps."""

from collections.abc import Callable, Iterator

import numpy as np

from triggerlab.markov.moves import Moves
from triggerlab.markov.numbers import check_fraction_work, is_exact
from triggerlab.support.errors import TooLargeError


class Evolution:
    def __init__(self, moves: Moves, stay: np.ndarray, *, forward: bool, limit: Callable[..., np.ndarray]) -> None:
        self._moves, self._stay, self._forward = moves, stay, forward
        self._powers: list[np.ndarray] = []

    def at(self, vector: np.ndarray, counts: list[int]) -> Iterator[np.ndarray]:
        size, (_, destinations, chances), sources = len(vector), self._moves, self._moves.sources()
        into, out_of = (destinations, sources) if self._forward else (sources, destinations)
        if is_exact(vector):
            check_fraction_work(len(chances) * counts[-1] * (1 + counts[-1] / 100), f"{counts[-1]:,} steps")
        for steps in np.diff([0, *counts]).tolist():
            if is_exact(vector) or steps * (len(chances) + 1000) < size**3:
                for _ in range(steps):
                    vector, moved = vector * self._stay, vector[out_of] * chances
                    np.add.at(vector, into, moved)
            else:
                for bit in range(steps.bit_length()):
                    if steps >> bit & 1:
                        vector = self._leap(vector, bit)
            yield vector

    def first(self, vector: np.ndarray, enough: Callable[[np.ndarray], bool]) -> int | None:
        vector = vector.astype(float)
        if enough(vector):
            return 0
        top = next((bit for bit in range(200) if enough(self._leap(vector, bit))), None)
        if top is None:
            return None
        steps = 0
        for bit in reversed(range(top)):
            if not enough(later := self._leap(vector, bit)):
                vector, steps = later, steps + (1 << bit)
        return steps + 1

    def _leap(self, vector: np.ndarray, bit: int) -> np.ndarray:
        if len(vector) > 4096:
            raise TooLargeError("Too many steps for a chain of this size.")
        if not self._powers:
            self._powers.append(self._moves.as_sparse().toarray() + np.diag(self._stay.astype(float)))
        while len(self._powers) <= bit:
            square = self._powers[-1] @ self._powers[-1]
            self._powers.append(square / square.sum(axis=1, keepdims=True))
        return vector @ self._powers[bit] if self._forward else self._powers[bit] @ vector
