"""The variational learner on binary parameters, with several runs in lockstep in the lanes of a vector.

At each step every lane draws a setting, looks up its chance of licensing a sentence, and updates its weights, with
no branch. An illegal setting is a step at which no sentence is heard. A lane gets attention of its own only when it
leaves its bands or reaches a pause, and takes on the next run when it is done.

Lanes hold float32s, which are precise near 0 but would stick near 1. So for each parameter a lane holds the weight
of the *minor* value, and swaps the two when that grows heavy. Without penalty, a minor value that gets too light for
any die to draw is gone for good. Each lane keeps its other, *live* parameters in its first rows, and a step visits
only as many rows as are live in some lane.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.learners.weights.cohort import TALLY, Cohort
from triggerlab.learners.weights.reward import Reward
from triggerlab.learners.weights.stopping import Bands, Stopping, new_bands, review
from triggerlab.learners.weights.tree import LEAST_WEIGHT, NO_GRAMMAR, Search, Tree, likeliest, new_search
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, lowest_bit
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.vectors import (
    LANES,
    Vector,
    advance_lanes,
    as_floats,
    bits_of,
    choose,
    load,
    look_up,
    marked,
    spread,
    store,
)

ONE = 2.0**16  # a weight of 1, so that 16 random bits are a die as they stand
CERTAIN = 2**30  # a chance of 1 in the table of settings
ILLEGAL = -1
_HEAVIEST_MINOR = 0.75
_LOWEST_DIE = 0.5 / ONE**2
_LONGEST_STRETCH = 2**30
_MOST_MISSES = 1_000  # after this many illegal settings in a row, a run is left to the rule, which takes a census
_EVERY_LANE = 2**LANES - 1

# The rows of `Lanes.counts`: each parameter's major value as a bit, how many parameters are live, the sentences
# to the next pause, the count towards a batch, and the illegal settings drawn since the last legal one.
MAJORS, LIVE, LEFT, COUNT, MISSES = range(5)


class Lanes(NamedTuple):
    """A column a lane. The first four have a row for each parameter, in the lane's own order."""

    minor: Array
    low: Array
    high: Array
    bit: Array  # 1 << the parameter's number
    streams: Array
    counts: Array
    run: Array
    pause: Array
    goal: Array  # how many sentences the run will have heard when none is left


class Track(NamedTuple):
    """What all the lanes share."""

    rule: Reward
    tree: Tree
    stopping: Stopping
    search: Search
    bands: Bands
    chances: Array  # for each setting, as bits: its chance of licensing a sentence, or ILLEGAL


def chances_by_setting(space: Space, coverage: Array) -> Array:
    return np.append(np.rint(coverage * CERTAIN), ILLEGAL).astype(np.int32)[_grammar_by_setting(space)]


@lru_cache(maxsize=2)
def _grammar_by_setting(space: Space) -> Array:
    grammars, codes = np.arange(len(space)), np.zeros(len(space), np.int64)
    for column in space.settings.T[::-1]:
        values = column[grammars]
        zero, one = values != 1, (values == 1) | (values == SUSPENDED)
        grammars, codes = np.r_[grammars[zero], grammars[one]], np.r_[2 * codes[zero], 2 * codes[one] + 1]
    table = np.full(2 ** len(space.parameters), NO_GRAMMAR, np.int32)
    table[codes] = grammars
    return table


def race(rule: Reward, tree: Tree, stopping: Stopping, chances: Array, cohort: Cohort) -> None:
    """Take fresh runs to their end, or to where they meet too few legal settings."""
    parameters = len(tree.suspendable)
    minor, low, high = (_rows(parameters, np.float32) for _ in range(3))
    bit, streams, counts = _rows(parameters, np.int32), _rows(4, np.uint32), _rows(5, np.int32)
    lanes = Lanes(minor, low, high, bit, streams, counts, *np.zeros((3, LANES), np.int64))
    track = Track(rule, tree, stopping, new_search(tree), new_bands(tree), chances)
    _race.compiled(track, lanes, cohort)


def _rows(count: int, kind: type) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    room: Array = np.zeros(count * LANES + 16, kind)
    return room[-room.ctypes.data % 64 // 4 :][: count * LANES].reshape(count, LANES)


@kernel
def _race(track: Track, lanes: Lanes, cohort: Cohort) -> None:
    busy, started = 0, 0
    while busy or started < len(cohort.heard):
        if started < len(cohort.heard) and busy != _EVERY_LANE:
            lane = lowest_bit(np.uint64(busy ^ _EVERY_LANE))
            _enter(lanes, lane, cohort, started)
            busy, started, due, strayed = busy | 1 << lane, started + 1, 1 << lane, 1 << lane
        else:
            due, strayed = _step_until_due(track, lanes, busy)
        while due:
            lane = lowest_bit(np.uint64(due))
            due ^= 1 << lane
            if not _attend(track, lanes, lane, cohort, strayed >> lane & 1):
                busy ^= 1 << lane


@inlined
def _step_until_due(track: Track, lanes: Lanes, busy: int) -> tuple[int, int]:
    """Step until some busy lanes need attention. Gives those, and the lanes that have left their bands."""
    rule, counts, streams = track.rule, lanes.counts, lanes.streams
    state = load(streams, 0), load(streams, 1), load(streams, 2), load(streams, 3)
    left, count, misses = load(counts, LEFT), load(counts, COUNT), load(counts, MISSES)
    reward, penalty = spread(np.float32(rule.rate)), spread(np.float32(rule.rate * rule.penalty))
    due = strayed = rows = 0
    for lane in range(LANES):
        rows = max(rows, counts[LIVE, lane] * (busy >> lane & 1))
    while not due:
        minors, die, state = _draw(lanes, rows, state)
        chance = look_up(track.chances, minors ^ load(counts, MAJORS))
        illegal = chance == ILLEGAL
        left, misses = choose(illegal, left, left - 1), choose(illegal, misses + 1, 0)
        count = choose(illegal, count, choose(die < chance, count + 1, count - 1))
        rewarded, failed = count == rule.batch, count == -rule.batch
        count = choose((rewarded | failed) ^ True, count, 0)
        rate = choose(rewarded, reward, choose(failed, penalty, 0))
        strayed = marked(_update(lanes, rows, choose(failed, minors ^ -1, minors), rate))
        due = (strayed | marked((left == 0) | (misses == _MOST_MISSES))) & busy
    for row in range(4):
        store(streams, row, state[row])
    store(counts, LEFT, left)
    store(counts, COUNT, count)
    store(counts, MISSES, misses)
    return due, strayed


@inlined
def _draw(lanes: Lanes, rows: int, state: tuple[Vector, ...]) -> tuple[Vector, Vector, tuple[Vector, ...]]:
    """A bit for each parameter that drew its minor value, a die from 0 to CERTAIN, and the generator's next state.

    Each die has 16 leading bits of its own. They share the trailing bits, which matter only if the leading ones tie
    with a weight. So each die is uniform, and they are independent but for a double tie, at odds of 1 in 2^32.
    """
    bits, a, b, c, d = advance_lanes(*state)
    die, trailing = bits_of(bits >> 2), (as_floats(bits & 0xFFFF) + 0.5) * (1 / ONE)
    minors, live = spread(np.int32(0)), load(lanes.counts, LIVE)
    for row in range(0, rows, 2):
        bits, e, f, g, h = advance_lanes(a, b, c, d)
        spare = live <= row  # such lanes must not use up their streams, or their runs would depend on the others
        if marked(spare):
            e, f, g, h = choose(spare, a, e), choose(spare, b, f), choose(spare, c, g), choose(spare, d, h)
        a, b, c, d = e, f, g, h
        minors = minors | _drawn_bit(lanes, row, as_floats(bits >> 16) + trailing)
        if row + 1 < rows:
            minors = minors | _drawn_bit(lanes, row + 1, as_floats(bits & 0xFFFF) + trailing)
    return minors, die, (a, b, c, d)


@inlined
def _drawn_bit(lanes: Lanes, row: int, die: Vector) -> Vector:
    return choose(die < load(lanes.minor, row), load(lanes.bit, row), 0)


@inlined
def _update(lanes: Lanes, rows: int, gaining: Vector, rate: Vector) -> Vector:
    """Move each minor weight up if its bit is in `gaining`, and else down. Says which lanes have left their bands."""
    inside = spread(np.int32(-1))
    for row in range(rows):
        weight, loses = load(lanes.minor, row), (gaining & load(lanes.bit, row)) == 0
        weight = weight + rate * (choose(loses, spread(np.float32(ONE * LEAST_WEIGHT)), ONE) - weight)
        store(lanes.minor, row, weight)
        # The sign bit of a difference does the work of a comparison.
        inside = inside & bits_of(load(lanes.low, row) - weight) & bits_of(weight - load(lanes.high, row))
    return inside >= 0


@inlined
def _enter(lanes: Lanes, lane: int, cohort: Cohort, run: int) -> None:
    lanes.run[lane], lanes.pause[lane], lanes.goal[lane], lanes.counts[:, lane] = run, 0, 0, 0
    for row in range(len(lanes.minor)):
        lanes.minor[row, lane], lanes.bit[row, lane] = ONE / 2, 1 << row
    for word in range(4):
        lanes.streams[word, lane] = cohort.streams[run, word] >> np.uint64(32)


@inlined
def _attend(track: Track, lanes: Lanes, lane: int, cohort: Cohort, strayed: int) -> bool:
    """Bring the cohort up to date with a lane, and say whether its run goes on."""
    run, heard = lanes.run[lane], lanes.goal[lane] - lanes.counts[LEFT, lane]
    weights, luck = cohort.weights[run], cohort.luck[run]
    _read_weights(lanes, lane, weights)
    cohort.heard[run], cohort.notes[run, TALLY] = heard, lanes.counts[COUNT, lane]
    if strayed:  # never at a mere pause, so that checkpoints do not change a run
        track.bands.high[:] = np.inf
        if review(track.tree, track.stopping, track.search, track.bands, weights, cohort.set_at[run], heard, luck):
            cohort.stopped[run] = True
            cohort.held[run, lanes.pause[lane] :] = likeliest(track.tree, track.search, weights, luck)
            return False
        _write_weights(lanes, lane, weights, track.bands, 0.0 if track.rule.penalty else _LOWEST_DIE)
    while heard == cohort.pauses[lanes.pause[lane]]:
        cohort.held[run, lanes.pause[lane]] = likeliest(track.tree, track.search, weights, luck)
        lanes.pause[lane] += 1
        if lanes.pause[lane] == len(cohort.pauses):
            return False
    lanes.goal[lane] = min(cohort.pauses[lanes.pause[lane]], heard + _LONGEST_STRETCH)
    lanes.counts[LEFT, lane] = lanes.goal[lane] - heard
    return lanes.counts[MISSES, lane] < _MOST_MISSES


@inlined
def _read_weights(lanes: Lanes, lane: int, weights: Array) -> None:
    for row in range(len(lanes.minor)):
        parameter, weight = lowest_bit(np.uint64(lanes.bit[row, lane])), np.float64(lanes.minor[row, lane]) / ONE
        major = 2 * parameter + (lanes.counts[MAJORS, lane] >> parameter & 1)
        weights[major], weights[major ^ 1] = 1 - weight, weight


@inlined
def _write_weights(lanes: Lanes, lane: int, weights: Array, bands: Bands, gone: float) -> None:
    """Live parameters fill the rows from the top, and those whose minor weight is at most `gone` from the bottom."""
    majors, live = 0, 0
    for parameter in range(len(lanes.minor)):
        major = 2 * parameter + int(weights[2 * parameter + 1] > 0.5)
        minor, majors = major ^ 1, majors | major % 2 << parameter
        if weights[minor] > gone:
            row, weight, low = live, weights[minor], max(bands.low[minor], 1 - bands.high[major], gone)
            live += 1
        else:
            row, weight, low = len(lanes.minor) - 1 - parameter + live, LEAST_WEIGHT, 0.0
        lanes.minor[row, lane], lanes.bit[row, lane], lanes.low[row, lane] = ONE * weight, 1 << parameter, ONE * low
        lanes.high[row, lane] = ONE * min(bands.high[minor], 1 - bands.low[major], _HEAVIEST_MINOR)
    lanes.counts[MAJORS, lane], lanes.counts[LIVE, lane] = majors, live
