"""Differences between sets of forms: how much of what is heard is in one set and not in another.

The sets are usually languages. They are cut down to the forms that are heard and packed as bitsets,
so the cost follows the input, not the whole space.
"""

import numpy as np
from scipy.sparse import csc_array

from triggerlab.core.environment import Environment
from triggerlab.support.arrays import Array, count_bits, lowest_bit
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import kernel

# Two more sets that any difference may take.
EVERYTHING = -1
NOTHING = -2

MOST_BITS = 2**34
_FULL_WORD = ~np.uint64(0)


def heard_bits(sets: csc_array, forms: Array) -> Array:
    """A row of uint64 words for each set, then for NOTHING and EVERYTHING: bit k says if it has forms[k]."""
    count = sets.shape[0]
    if count * len(forms) > MOST_BITS:
        raise TooLargeError(
            f"{count:,} grammars hearing {len(forms):,} different forms is past the limit of {MOST_BITS:,} pairs. "
            "Leave out --noise, or use a smaller space or input."
        )
    bits = np.empty((count + 2, -(-len(forms) // 64)), np.uint64)
    _pack.for_work(bits.size + len(forms) * len(sets.indices) / sets.shape[1])(sets.indptr, sets.indices, forms, bits)
    return bits


def bits_in(environment: Environment, sets: csc_array) -> Array:
    """`heard_bits`, kept with the environment for the next use of the same sets."""
    for _, part in environment.parts:
        if np.array_equal(part.forms, environment.forms):  # as noise is, whatever the target
            return bits_in(part, sets)
    kept = environment.memo.get("bits")
    if kept is None or kept[0] is not sets:
        kept = environment.memo["bits"] = sets, heard_bits(sets, environment.forms)
    return kept[1]


def difference_masses(sets: csc_array, environment: Environment, accepts: Array, rejects: Array) -> Array:
    """For each k, the total chance of the forms that are in set accepts[k] and not in set rejects[k]."""
    bits = bits_in(environment, sets)
    masses = np.zeros(len(accepts), environment.chances.dtype)
    work = len(accepts) * (4 * bits.shape[1] + (0 if environment.even else len(environment.forms) / 2))
    if environment.even and not environment.exact:
        _count.for_work(work)(bits, accepts, rejects, environment.chances[0], masses)
        return masses
    weigh = _weigh.plain if environment.exact else _weigh.for_work(work)
    word_masses = np.add.reduceat(environment.chances, np.arange(0, len(environment.forms), 64))
    weigh(bits, accepts, rejects, environment.chances, word_masses, masses)
    return masses


def coverage(sets: csc_array, environment: Environment) -> Array:
    """The share of what is heard that each set has."""
    each = np.arange(sets.shape[0], dtype=np.int32)
    return difference_masses(sets, environment, each, np.full_like(each, NOTHING))


def failure_rates(sets: csc_array, environment: Environment, which: Array) -> Array:
    """The share of what is heard that each of these sets lacks. It is 0 only if nothing is lacking."""
    return difference_masses(sets, environment, np.full(len(which), EVERYTHING, np.int32), which.astype(np.int32))


def difference_forms(bits: Array, accepts: int, rejects: int) -> Array:
    """The positions, among the forms heard, of those that are in the one set and not in the other."""
    met = (bits[accepts] & ~bits[rejects]).astype("<u8")
    return np.flatnonzero(np.unpackbits(met.view(np.uint8), bitorder="little"))


@kernel
def _pack(offsets: Array, members: Array, forms: Array, bits: Array) -> None:
    column = np.zeros(len(bits), np.uint64)  # one word of every set, small enough to stay in the cache
    for word in range(bits.shape[1]):
        for position in range(64 * word, min(64 * word + 64, len(forms))):
            form, bit = forms[position], np.uint64(1) << np.uint64(position & 63)
            column[EVERYTHING] |= bit
            for entry in range(np.uint32(offsets[form]), np.uint32(offsets[form + 1])):
                column[np.uint32(members[entry])] |= bit
        for row in range(len(column)):
            bits[row, word], column[row] = column[row], 0


@kernel
def _count(bits: Array, accepts: Array, rejects: Array, each: float, masses: Array) -> None:
    for pair in range(len(masses)):
        accepted, rejected, count = bits[accepts[pair]], bits[rejects[pair]], 0
        for word in range(len(accepted)):
            count += count_bits(accepted[word] & ~rejected[word])
        masses[pair] = count * each


@kernel
def _weigh(bits: Array, accepts: Array, rejects: Array, chances: Array, word_masses: Array, masses: Array) -> None:
    for pair in range(len(masses)):
        if pair and accepts[pair] == accepts[pair - 1] and rejects[pair] == rejects[pair - 1]:
            masses[pair] = masses[pair - 1]  # as for all the moves of a learner that is not greedy
            continue
        accepted, rejected, mass = bits[accepts[pair]], bits[rejects[pair]], masses[pair]
        for word in range(len(accepted)):
            met = accepted[word] & ~rejected[word]
            if met == _FULL_WORD:
                mass += word_masses[word]
                continue
            while met:
                mass += chances[64 * word + lowest_bit(met)]
                met &= met - np.uint64(1)
        masses[pair] = mass
