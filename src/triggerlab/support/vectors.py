"""Short vectors for kernels that run several learners in lockstep, one to a lane.

In plain Python a vector is a NumPy array of LANES numbers. Compiled, it is an LLVM vector: it stays in registers,
each operator is one SIMD instruction on any processor, and the bits are the same. A scalar operand takes the
vector's type. `vector_types.py` teaches Numba all this.
"""

from typing import Any, TypeAlias

import numpy as np

LANES = 16
Array: TypeAlias = np.ndarray
Vector: TypeAlias = Any
Generator: TypeAlias = tuple[Vector, Vector, Vector, Vector]  # the state of a random stream in each lane


def new_rows(count: int, kind: type) -> Array:
    """Rows of LANES zeros, of a 32-bit type. They start on a cache line, so that no vector straddles two."""
    padded: Array = np.zeros((count + 1) * LANES, kind)
    first = -padded.ctypes.data % 64 // padded.itemsize
    return padded[first : first + count * LANES].reshape(count, LANES)


def load(rows: Array, row: int) -> Vector:
    """One row of a C-ordered array that has LANES columns."""
    return rows[row].copy()


def store(rows: Array, row: int, vector: Vector) -> None:
    rows[row] = vector


def spread(value: Any) -> Vector:
    return np.full(LANES, value)


def as_floats(vector: Vector) -> Vector:
    """Unsigned whole numbers as np.float32."""
    return vector.astype(np.float32)


def bits_of(vector: Vector) -> Vector:
    """The same bits as np.int32. Positive floats keep their order."""
    return vector.view(np.int32)


def choose(mask: Vector, yes: Vector, no: Vector) -> Vector:
    """`no` may be a scalar. So may all three, for code that serves one run as well as several."""
    return np.where(mask, yes, no)


def look_up(table: Array, places: Vector) -> Vector:
    return table[places]


def marked(mask: Vector) -> int:
    """A bit for each lane."""
    return int(mask @ (1 << np.arange(LANES)))
