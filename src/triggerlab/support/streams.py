"""Random streams for kernels: xoshiro256++, seeded by SplitMix64 (Blackman and Vigna 2021).

Every run has its own stream, fixed by a key and the run's number, so no result depends on how
runs are shared out among workers.
"""

import hashlib
import secrets
from typing import Any

import numpy as np

from triggerlab.support.arrays import Array
from triggerlab.support.kernels import helper, inlined
from triggerlab.support.vectors import Generator, Vector


def fresh_seed() -> int:
    return secrets.randbelow(10**9)


def stream_key(seed: int, *labels: object) -> np.uint64:
    """The key for a seed, target and learner."""
    text = "\0".join(map(str, (seed, *labels)))
    return np.uint64(int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little"))


@inlined
def seed_word(key: Any, run: int, word: int) -> Any:
    """Word 0 to 3 of a run's first state."""
    bits = key + np.uint64(4 * run + word + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def seed_words(keys: Any, runs: Any, word: int) -> Array:
    """The same, for an array of keys or of runs."""
    with np.errstate(over="ignore"):  # it wraps round on purpose
        return seed_word(keys, runs, word)


@helper
def new_stream() -> Array:
    """Room for the generator's four words, and for the run's constant."""
    return np.empty(5, np.uint64)


@inlined
def open_stream(stream: Array, key: Any, run: int) -> None:
    """Set a `new_stream` to the start of a run's."""
    for word in range(4):
        stream[word] = seed_word(key, run, word)
    stream[4] = seed_word(~key, run, 0)


@inlined
def run_constant(stream: Array) -> Any:
    """64 random bits that stay the same throughout a run, for breaking ties without using up the stream."""
    return stream[4]


@inlined
def advance(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any, Any]:
    """64 random bits and the next state."""
    total = a + d
    bits = ((total << np.uint64(23)) | (total >> np.uint64(41))) + a
    c, d, shifted = c ^ a, d ^ b, b << np.uint64(17)
    return bits, a ^ d, b ^ c, c ^ shifted, (d << np.uint64(45)) | (d >> np.uint64(19))


@inlined
def random_bits(stream: Array) -> Any:
    bits, stream[0], stream[1], stream[2], stream[3] = advance(stream[0], stream[1], stream[2], stream[3])
    return bits


@inlined
def uniform(stream: Array) -> Any:
    """A float in [0, 1), from 53 bits."""
    return as_uniform(random_bits(stream))


@inlined
def as_uniform(bits: Any) -> Any:
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@inlined
def below(stream: Array, count: int) -> int:
    """An integer from 0 to count - 1."""
    return int(uniform(stream) * count)


@inlined
def advance_lanes(generator: Generator) -> tuple[Vector, Generator]:
    """32 random bits a lane and the next state, by xoshiro128++ (Blackman and Vigna 2021)."""
    a, b, c, d = generator
    total = a + d
    bits = ((total << 7) | (total >> 25)) + a
    c, d, shifted = c ^ a, d ^ b, b << 9
    return bits, (a ^ d, b ^ c, c ^ shifted, (d << 11) | (d >> 21))
