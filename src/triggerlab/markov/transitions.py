"""A chain's transitions between different states, as compressed sparse rows.

The chance of staying is never stored: it is whatever the transitions leave. So an exit of 1e-130 keeps all its digits.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import sparse

from triggerlab.markov.numbers import runner, zeros
from triggerlab.support.arrays import is_exact, offsets_of, rows_of
from triggerlab.support.kernels import inlined, kernel

_ROUNDING = 1e-15


class Transitions(NamedTuple):
    """State i moves to `destinations[offsets[i]:offsets[i + 1]]`: other states, each once, with positive chances."""

    offsets: np.ndarray
    destinations: np.ndarray
    chances: np.ndarray

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def sources(self) -> np.ndarray:
        return rows_of(self.offsets)

    def leaving(self) -> np.ndarray:
        """Each state's chance of moving."""
        totals = zeros(self.size, self.chances)
        movers = np.flatnonzero(np.diff(self.offsets))
        totals[movers] = np.add.reduceat(self.chances, self.offsets[movers])
        return totals

    def staying(self) -> np.ndarray:
        """Each state's chance of staying."""
        return staying_given(self.leaving())

    def stopped_at(self, mask: np.ndarray) -> "Transitions":
        """Without the transitions of these states."""
        counts = np.diff(self.offsets)
        kept = np.repeat(~mask, counts)
        return Transitions(offsets_of(counts * ~mask), self.destinations[kept], self.chances[kept])

    def in_floats(self) -> "Transitions":
        return self._replace(chances=self.chances.astype(float, copy=False))

    def reversed(self) -> "Transitions":
        """The same transitions listed by destination. Floats only."""
        return Transitions.of(self.as_sparse().T.tocsr())

    @staticmethod
    def of(matrix: sparse.csr_array) -> "Transitions":
        """The positive entries off the diagonal."""
        return tidy(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data)

    def as_sparse(self) -> sparse.csr_array:
        # SciPy sorts rows in place, so it gets copies.
        parts = self.chances.astype(float), self.destinations.copy(), self.offsets.astype(np.int32)
        return sparse.csr_array(parts, shape=(self.size, self.size))

    def as_dense(self) -> np.ndarray:
        square = np.zeros((self.size, self.size))
        square[self.sources(), self.destinations] = self.chances
        return square


def staying_given(leaving: np.ndarray) -> np.ndarray:
    """What is only the rounding of a full row is not a chance."""
    left = 1 - leaving
    return np.where(left > (0 if is_exact(left) else _ROUNDING), left, zeros(len(left), left))


@inlined
def entries(offsets: np.ndarray, state: int) -> range:
    """Where a state's transitions are. An unsigned index needs no test for counting from the end."""
    return range(np.uint64(offsets[state]), np.uint64(offsets[state + 1]))


def tidy(offsets: np.ndarray, destinations: np.ndarray, chances: np.ndarray) -> Transitions:
    """Drop zeros and self-entries, and add up repeated destinations."""
    tidied = Transitions(np.empty_like(offsets), np.empty_like(destinations), np.empty_like(chances))
    count = runner(_tidy, chances, len(chances))(offsets, destinations, chances, tidied)
    kept = tidied.chances[:count]
    if is_exact(kept):
        kept[:] = [Fraction(chance) for chance in kept]
    return Transitions(tidied.offsets, tidied.destinations[:count], kept)


@kernel
def _tidy(offsets: np.ndarray, destinations: np.ndarray, chances: np.ndarray, tidied: Transitions) -> int:
    new_offsets, new_destinations, new_chances = tidied.offsets, tidied.destinations, tidied.chances
    size = len(offsets) - 1
    written_at = np.full(size, -1)
    count = new_offsets[0] = 0
    for state in range(size):
        first = count
        for entry in entries(offsets, state):
            destination, chance = np.uint32(destinations[entry]), chances[entry]
            if written_at[destination] >= first:
                new_chances[written_at[destination]] += chance
                continue
            # Zeros come in no pattern, so write every entry and step past the real ones: a branch would be slower.
            real = int((chance > 0) & (destination != state))
            new_destinations[np.uint64(count)], new_chances[np.uint64(count)] = destination, chance
            written_at[destination] = (count + 1) * real - 1
            count += real
        new_offsets[state + 1] = count
    return count
