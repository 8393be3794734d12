"""Random numbers for the lanes of a vector."""

from triggerlab.support.kernels import inlined
from triggerlab.support.vectors import Array, Vector, first_of, only


@inlined
def advance_lanes(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[Vector, Vector, Vector, Vector, Vector]:
    """32 random bits a lane and the next state, by xoshiro128++ (Blackman and Vigna 2021)."""
    total = a + d
    bits = ((total << 7) | (total >> 25)) + a
    c, d, shifted = c ^ a, d ^ b, b << 9
    return bits, a ^ d, b ^ c, c ^ shifted, (d << 11) | (d >> 21)


@inlined
def fill_with_words(generators: Array, lane: int, words: Array) -> None:
    """The next outputs of one lane's generator, whose state is a column of `generators`."""
    a, b = only(generators[0, lane]), only(generators[1, lane])
    c, d = only(generators[2, lane]), only(generators[3, lane])
    for place in range(len(words)):
        bits, a, b, c, d = advance_lanes(a, b, c, d)
        words[place] = first_of(bits)
    generators[0, lane], generators[1, lane] = first_of(a), first_of(b)
    generators[2, lane], generators[3, lane] = first_of(c), first_of(d)
