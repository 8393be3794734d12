"""Finding the optimal candidate under a ranking: an int32 array of constraints, highest first.

An input's contenders stand in blocks of up to 64, each a bitset. A constraint sorts a block into levels,
by violations, and keeps the first level that holds a survivor.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array, lowest_bit, offsets_of, rows_of
from triggerlab.support.kernels import inlined, kernel


class Contests(NamedTuple):
    """Tableaux as kernels take them."""

    blocks: Array  # offsets: each input's blocks
    members: Array  # blocks x 64: candidates
    first_level: Array  # blocks x constraints: where its levels begin
    levels: Array  # uint64
    violations: Array
    leader_of: Array
    word_of: Array
    parse_offsets: Array
    parses: Array


def contests_of(tableaux: Tableaux) -> Contests:
    sizes = np.array([len(contenders) for contenders in tableaux.contenders])
    contenders, blocks, starts = np.concatenate(tableaux.contenders), offsets_of(-(-sizes // 64)), offsets_of(sizes)
    word = rows_of(starts)
    block, lane = np.divmod(64 * blocks[word] + np.arange(len(contenders)) - starts[word], 64)
    members = np.zeros((blocks[-1], 64), np.int32)
    members[block, lane] = contenders

    width = len(tableaux.constraints)
    cell = block[:, None] * width + np.arange(width)
    marks = tableaux.violations[contenders]
    severity = np.unique(marks).searchsorted(marks)  # in the same order as the violations, but whole and from 0
    keys, level = np.unique((cell << 32 | severity).ravel(), return_inverse=True)
    levels = np.zeros(len(keys), np.uint64)
    np.bitwise_or.at(levels, level, np.repeat(np.uint64(1) << lane.astype(np.uint64), width))
    first_level = (keys >> 32).searchsorted(np.arange(blocks[-1] * width)).astype(np.uint32).reshape(-1, width)
    return Contests(
        blocks,
        members,
        first_level,
        levels,
        tableaux.violations,
        tableaux.leader_of,
        tableaux.word_of,
        *tableaux.parses,
    )


@inlined
def beats(violations: Array, ranking: Array, candidate: int, rival: int) -> bool:
    for place in range(len(ranking)):
        constraint = ranking[place]
        if violations[candidate, constraint] != violations[rival, constraint]:
            return bool(violations[candidate, constraint] < violations[rival, constraint])
    return False


@inlined
def winner(contests: Contests, ranking: Array, word: int) -> int:
    """The optimal candidate for an input; of several that tie, their leader."""
    best = -1
    for block in range(contests.blocks[word], contests.blocks[word + 1]):
        alive = ~np.uint64(0)
        for place in range(len(ranking)):
            level = np.uint64(contests.first_level[np.uint64(block), np.uint32(ranking[place])])
            while not alive & contests.levels[level]:
                level += np.uint64(1)
            alive &= contests.levels[level]
            if not alive & (alive - np.uint64(1)):
                break
        best_of_block = contests.members[block, lowest_bit(alive)]
        if best < 0 or beats(contests.violations, ranking, best_of_block, best):
            best = best_of_block
    return best


@inlined
def sounds_like(contests: Contests, leader: int, form: int) -> bool:
    """Whether this candidate, or one that ties with it, has the overt form."""
    for entry in range(contests.parse_offsets[form], contests.parse_offsets[form + 1]):
        if contests.leader_of[np.uint32(contests.parses[np.uint64(entry)])] == leader:
            return True
    return False


@inlined
def ranking_licenses(contests: Contests, ranking: Array, form: int) -> bool:
    """The number after the last form stands for those outside the space."""
    if form >= len(contests.word_of):
        return False
    return sounds_like(contests, winner(contests, ranking, contests.word_of[form]), form)


@inlined
def best_parse(contests: Contests, ranking: Array, form: int) -> int:
    """Robust interpretive parsing: the best of the candidates that have the overt form."""
    best = contests.parses[contests.parse_offsets[form]]
    for entry in range(contests.parse_offsets[form] + 1, contests.parse_offsets[form + 1]):
        if beats(contests.violations, ranking, contests.parses[entry], best):
            best = contests.parses[entry]
    return best


def winners_under(contests: Contests, rankings: Array) -> Array:
    """Rankings x inputs: the winner."""
    rankings = np.array(rankings, np.int32, order="C")
    found = np.empty((len(rankings), len(contests.blocks) - 1), np.int32)
    _find_winners.for_work(20 * found.size)(contests, rankings, found)
    return found


@kernel
def _find_winners(contests: Contests, rankings: Array, found: Array) -> None:
    for row in range(len(rankings)):
        ranking = rankings[row]
        for word in range(found.shape[1]):
            found[row, word] = winner(contests, ranking, word)
