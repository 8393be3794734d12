"""The hot loop of the learners whose constraints have real values."""

from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.compiled import draw_start
from triggerlab.spaces.rankings.compiled import RankingWalk
from triggerlab.spaces.rankings.evaluation import Contests, best_parse, sounds_like, winner
from triggerlab.support.alias_tables import draw
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.normals import normal
from triggerlab.support.streams import open_stream, uniform

PARSES = ("rip", "rrip", "eip")
_RRIP, _EIP = PARSES.index("rrip"), PARSES.index("eip")
MOST_REDRAWS = 1_000
NOBODY = -1


class Rule(NamedTuple):
    spread: float  # of the noise at each evaluation; never 0, since it also breaks ties
    tie_break: float  # a spread too small to reorder unequal values
    step: float
    demotes: bool  # below the highest constraint that prefers the heard structure, rather than by a step each way
    parse: int  # a place in PARSES


class Beginning(NamedTuple):
    values: Array
    spacing: float  # taken off them for each place down the starting ranking


class Log(NamedTuple):
    """Runs x checkpoints: the learner after that many sentences."""

    values: Array  # x constraints
    rankings: Array  # x constraints: by value without noise
    events: Array  # x 3: the last form heard, the learner's own winner, and on an error the parse; or NOBODY


@kernel
def learn(
    walk: RankingWalk,
    rule: Rule,
    beginning: Beginning,
    scripted: bool,
    key: Any,
    first: int,
    checkpoints: Array,
    log: Log,
) -> None:
    """If `scripted`, the walk's forms are heard in turn instead of being drawn."""
    contests, width = walk.contests, log.values.shape[2]
    stream, ranking = np.empty(4, np.uint64), np.empty(width, np.int32)
    values, lots, points = np.empty(width), np.empty(width), np.empty(width)
    for run in range(len(log.values)):
        open_stream(stream, key, first + run)
        draw_start(walk, stream, ranking)
        for place in range(width):
            values[ranking[place]] = beginning.values[ranking[place]] - place * beginning.spacing
            lots[place] = rule.tie_break * uniform(stream)  # drawn once, so checkpoints leave the stream alone
        heard, form, own, parse = 0, NOBODY, NOBODY, NOBODY
        for checkpoint in range(len(checkpoints)):
            for sentence in range(heard, checkpoints[checkpoint]):
                form = walk.forms[sentence if scripted else draw(walk.heard, 0, stream)]
                own, parse = _hear(contests, rule, stream, values, points, ranking, form)
            heard = checkpoints[checkpoint]
            for constraint in range(width):
                log.values[run, checkpoint, constraint] = values[constraint]
                points[constraint] = values[constraint] + lots[constraint]
            _order(points, log.rankings[run, checkpoint])
            event = log.events[run, checkpoint]
            event[0], event[1], event[2] = form, own, parse


@kernel
def count_wins(
    contests: Contests, values: Array, spread: float, key: Any, draws: int, words: Array, wins: Array
) -> None:
    """Count each candidate's wins for these inputs, under `draws` noisy rankings of each row of values."""
    stream, points, ranking = np.empty(4, np.uint64), np.empty(values.shape[1]), np.empty(values.shape[1], np.int32)
    for run in range(len(values)):
        open_stream(stream, key, run)
        for _ in range(draws):
            _evaluate(stream, values[run], spread, points, ranking)
            for word in words:
                wins[winner(contests, ranking, word)] += 1


@inlined
def _hear(
    contests: Contests, rule: Rule, stream: Array, values: Array, points: Array, ranking: Array, form: int
) -> tuple[int, int]:
    """Learn from one form. Under `rip` the parse differs from the winner just when the overt forms do."""
    if form >= len(contests.word_of):
        return NOBODY, NOBODY
    word = contests.word_of[form]
    _evaluate(stream, values, rule.spread, points, ranking)
    own = winner(contests, ranking, word)
    if sounds_like(contests, own, form):
        return own, NOBODY
    if rule.parse == _RRIP:
        _evaluate(stream, values, rule.spread, points, ranking)
    elif rule.parse == _EIP and not _redraw_until_said(contests, rule, stream, values, points, ranking, form):
        return own, NOBODY
    parse = best_parse(contests, ranking, form)
    if rule.demotes:
        _demote(values, contests.violations[parse], contests.violations[own], rule.step)
    else:
        _nudge(values, contests.violations[parse], contests.violations[own], rule.step)
    return own, parse


@inlined
def _redraw_until_said(
    contests: Contests, rule: Rule, stream: Array, values: Array, points: Array, ranking: Array, form: int
) -> bool:
    for _ in range(MOST_REDRAWS):
        _evaluate(stream, values, rule.spread, points, ranking)
        if sounds_like(contests, winner(contests, ranking, contests.word_of[form]), form):
            return True
    return False


@inlined
def _nudge(values: Array, heard: Array, own: Array, step: float) -> None:
    for constraint in range(len(values)):
        values[constraint] += step * (
            int(heard[constraint] < own[constraint]) - int(heard[constraint] > own[constraint])
        )


@inlined
def _demote(values: Array, heard: Array, own: Array, step: float) -> None:
    pivot = -np.inf
    for constraint in range(len(values)):
        if heard[constraint] < own[constraint]:
            pivot = max(pivot, values[constraint])
    for constraint in range(len(values)):
        if own[constraint] < heard[constraint] and pivot > -np.inf:
            values[constraint] = min(values[constraint], pivot - step)


@inlined
def _evaluate(stream: Array, values: Array, spread: float, points: Array, ranking: Array) -> None:
    """Rank the constraints by their values plus fresh noise."""
    for constraint in range(len(values)):
        points[constraint] = values[constraint] + spread * normal(stream)
    _order(points, ranking)


@inlined
def _order(points: Array, ranking: Array) -> None:
    """Sort by counting who is higher, which has no branch for noise to make unpredictable."""
    for place in range(len(points)):
        ranking[place] = NOBODY
    for constraint in range(len(points)):
        point, higher = points[constraint], np.uint64(0)
        for rival in range(len(points)):
            higher += np.uint64(points[rival] > point)
        while ranking[higher] != NOBODY:  # only if two points are the very same float
            higher += np.uint64(1)
        ranking[higher] = constraint
