"""One learner's chains for many targets, laid side by side as the parts of one chain.

A small chain takes less time to solve than Python takes to hand it over. Many together are handed over once, and
threads can then share the work. Forms with the same licensers act alike, so each class of them is heard as one form.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.core.differences import EVERYTHING
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.kernels import helper, kernel

_BYTE = np.uint64(255)


class Speakers(NamedTuple):
    """Grammar g says forms[offsets[g]:offsets[g + 1]], with those `weights`, or evenly if there are none."""

    offsets: Array
    forms: Array
    weights: Array
    class_of: Array  # for each form, the first with the same licensers


class _Branches(NamedTuple):
    """`Branches` as a kernel takes them. Form f is in the sets members[form_offsets[f]:form_offsets[f + 1]]."""

    offsets: Array
    chance: Array
    accepts: Array
    rejects: Array
    to: Array
    form_offsets: Array
    members: Array


class _Chains(NamedTuple):
    offsets: Array
    to: Array
    chances: Array
    licenses_all: Mask


def side_by_side(branches: Branches, speakers: Speakers, targets: Array) -> tuple[MarkovChain, Mask]:
    """The chain whose k-th part hears the k-th target, and for each state whether it licenses all that it hears.

    State g of the branches is grammar g, and set g is its language.
    """
    size, room = len(branches.offsets) - 1, len(targets) * len(branches.to)
    accepts, rejects = branches.unsigned_sets
    sets = branches.sets
    arrays = _Branches(branches.offsets, branches.chance, accepts, rejects, branches.to, sets.indptr, sets.indices)
    chains = _Chains(
        offsets=np.zeros(len(targets) * size + 1, np.int64),
        to=np.empty(room, np.int32),
        chances=np.empty(room),
        licenses_all=np.empty(len(targets) * size, bool),
    )
    _build.for_work(10 * room)(arrays, speakers, targets, chains)
    count = chains.offsets[-1]
    return MarkovChain.from_moves(chains.offsets, chains.to[:count], chains.chances[:count]), chains.licenses_all


@kernel
def _build(branches: _Branches, speakers: Speakers, targets: Array, chains: _Chains) -> None:
    size = len(branches.offsets) - 1
    place_of = np.zeros(len(speakers.class_of), np.int32)
    opened = np.empty(len(branches.to) + 1, np.uint32)
    for part in range(len(targets)):
        first_state = part * size
        first_move = chains.offsets[first_state]
        classes, shares = _classes_heard(speakers, targets[part], place_of)
        bits = _licensing(branches, classes)
        _note_who_licenses_all(bits, chains.licenses_all[first_state:], size)
        count = _open_branches(branches, bits, opened, chains.offsets[first_state:])
        chances = chains.chances[first_move:]
        _weigh_branches(branches, bits, shares, opened[:count], chances)
        to = chains.to[first_move:]
        for move in range(count):
            chances[move] *= branches.chance[opened[move]]
            to[move] = first_state + branches.to[opened[move]]


@helper
def _classes_heard(speakers: Speakers, target: int, place_of: Array) -> tuple[Array, Array]:
    """One form of each class that the target says, and each class's share. `place_of` is all 0, and is left so."""
    first, end = speakers.offsets[target], speakers.offsets[target + 1]
    classes, shares = np.empty(end - first, np.int64), np.zeros(end - first + 64)
    count, total = 0, 0.0
    for entry in range(first, end):
        weight = speakers.weights[entry] if len(speakers.weights) else 1.0
        if weight > 0:
            heard = speakers.class_of[speakers.forms[entry]]
            if not place_of[heard]:
                classes[count] = heard
                count += 1
                place_of[heard] = count
            shares[place_of[heard] - 1] += weight
            total += weight
    for place in range(count):
        place_of[classes[place]] = 0
        shares[place] /= total
    return classes[:count], shares


@helper
def _licensing(branches: _Branches, classes: Array) -> Array:
    """Words x sets, ending with NOTHING and EVERYTHING: bit k of a set's words says if it has classes[k]."""
    bits = np.zeros(((len(classes) + 63) // 64, len(branches.offsets) + 1), np.uint64)
    for place in range(len(classes)):
        word, bit = bits[place // 64], np.uint64(1) << np.uint64(place % 64)
        word[EVERYTHING] |= bit
        form = classes[place]
        for entry in range(np.uint32(branches.form_offsets[form]), np.uint32(branches.form_offsets[form + 1])):
            word[np.uint32(branches.members[entry])] |= bit
    return bits


@helper
def _note_who_licenses_all(bits: Array, licenses_all: Mask, size: int) -> None:
    for state in range(size):
        licenses_all[state] = True
    for number in range(len(bits)):
        word = bits[number]
        for state in range(size):
            licenses_all[state] &= word[state] == word[EVERYTHING]


@helper
def _open_branches(branches: _Branches, bits: Array, opened: Array, offsets: Array) -> int:
    """List the branches that some form lets through, and carry `offsets` on over them. Gives their number."""
    is_open = np.zeros(len(branches.to), np.uint8)
    for number in range(len(bits)):
        word = bits[number]
        for branch in range(len(is_open)):
            is_open[branch] |= (word[branches.accepts[branch]] & ~word[branches.rejects[branch]]) != 0
    # Open branches come in no pattern, so write down every one and step past the open ones: a test would be slower.
    before = np.empty(len(is_open) + 1, np.uint32)
    count = before[0] = 0
    for branch in range(len(is_open)):
        opened[np.uint32(count)] = branch
        count += int(is_open[branch])
        before[branch + 1] = count
    for state in range(1, len(branches.offsets)):
        offsets[state] = offsets[0] + before[branches.offsets[state]]
    return count


@helper
def _weigh_branches(branches: _Branches, bits: Array, shares: Array, opened: Array, masses: Array) -> None:
    """The share of what is heard that lets each branch through, from a table of the sums for each byte of classes."""
    sums = np.zeros((8, 256))
    for move in range(len(opened)):
        masses[move] = 0
    for number in range(len(bits)):
        word = bits[number]
        for byte in range(8):
            for bit in range(8):
                for lower in range(1 << bit):
                    sums[byte, (1 << bit) + lower] = sums[byte, lower] + shares[64 * number + 8 * byte + bit]
        for move in range(len(opened)):
            met, mass = word[branches.accepts[opened[move]]] & ~word[branches.rejects[opened[move]]], 0.0
            for byte in range(8):
                mass += sums[byte, (met >> np.uint64(8 * byte)) & _BYTE]
            masses[move] += mass
