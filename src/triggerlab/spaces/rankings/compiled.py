"""The walk through rankings that are too many to list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.core import compiled as walks
from triggerlab.core.compiled import copy_grammar, same_grammar
from triggerlab.spaces.listed.genes import splice
from triggerlab.spaces.rankings.evaluation import Contests, ranking_licenses
from triggerlab.spaces.rankings.names import read_ranking
from triggerlab.spaces.rankings.scenario import Goal, RankingScenario, meets_goal
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.alias_tables import AliasTables, alias_table
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import below

MOST_GUESSES = 1_000_000


class RankingWalk(NamedTuple):
    forms: Array
    heard: AliasTables
    contests: Contests
    goal: Goal
    start_order: Array
    start_failing: bool
    frozen: Array  # pairs of constraints
    licensable: Mask  # for each of `forms`, if licensers will be proposed


def ranking_walk(
    scenario: RankingScenario,
    hear: Array | None,
    *,
    freeze: Sequence[str] = (),
    parsing: bool = False,
    judged: bool = True,
) -> RankingWalk:
    """A walk that is not `judged` is spared the search for the rankings that fit its input best."""
    space, heard = scenario.space, scenario.environment
    forms = np.asarray(heard.forms if hear is None else hear, np.int32)
    return RankingWalk(
        forms=forms,
        heard=alias_table(heard.chances),
        contests=space.contests,
        goal=scenario.goal if judged else Goal(np.empty(0), 0.0, np.empty(0, np.int32)),
        start_order=scenario.start_order,
        start_failing=scenario.start == "others",
        frozen=np.array([_pair(space, name) for name in freeze], np.int32).reshape(-1, 2),
        licensable=_licensable(space, forms) if parsing else np.zeros(0, bool),
    )


def _pair(space: RankingSpace, name: str) -> tuple[int, ...]:
    pair = read_ranking(space.tableaux, name)
    if len(pair) != 2:
        example = ">>".join(space.constraints[:2])
        raise TriggerlabError(f"In a ranking, freeze takes the order of two constraints, as in {example!r}.")
    return pair


def _licensable(space: RankingSpace, forms: Array) -> Mask:
    """Licensers are found by guessing, so a form must have none, or enough."""
    speakers = (np.array(space.typology.counts, object) / space.size).astype(float)
    share = np.append(speakers @ space.languages_of(space.typology.winners), 0)[forms]
    if (rare := forms[(share > 0) & (share < 1 / MOST_GUESSES)]).size:
        raise TooLargeError(
            f"Under 1 in {MOST_GUESSES:,} rankings license {space.forms[rare[0]]!r}, which is too few to find one "
            "by guessing. Use propose=any, or the learner edcd."
        )
    return share > 0


@inlined
def _shuffle(stream: Array, out: Array) -> None:
    for item in range(len(out)):
        place = below(stream, item + 1)
        out[item] = out[place]
        out[place] = item


@inlined
def _place_of(ranking: Array, constraint: int) -> int:
    """Its place, or the ranking's length if it has none."""
    place = 0
    while place < len(ranking) and ranking[place] != constraint:
        place += 1
    return place


@walks.draw_start.register(RankingWalk)
def _draw_start(walk: RankingWalk, stream: Array, out: Array) -> None:
    while True:
        _shuffle(stream, out)
        placed = 0
        for place in range(len(out)):
            if _place_of(walk.start_order, out[place]) < len(walk.start_order):
                out[place] = walk.start_order[placed]
                placed += 1
        if not (walk.start_failing and meets_goal(walk.contests, walk.goal, out)):
            return


@walks.licenses.register(RankingWalk)
def _licenses(walk: RankingWalk, grammar: Array, form: int) -> bool:
    return ranking_licenses(walk.contests, grammar, walk.forms[form])


@walks.succeeds.register(RankingWalk)
def _succeeds(walk: RankingWalk, grammar: Array) -> bool:
    return meets_goal(walk.contests, walk.goal, grammar)


@walks.propose_move.register(RankingWalk)
def _propose_move(walk: RankingWalk, stream: Array, grammar: Array, out: Array) -> bool:
    copy_grammar(grammar, out)
    place = below(stream, len(out) - 1)
    out[place], out[place + 1] = out[place + 1], out[place]
    return True


@walks.propose_other.register(RankingWalk)
def _propose_other(walk: RankingWalk, stream: Array, grammar: Array, out: Array) -> bool:
    while True:
        _shuffle(stream, out)
        if not same_grammar(grammar, out):
            return True


@walks.propose_licenser.register(RankingWalk)
def _propose_licenser(walk: RankingWalk, stream: Array, form: int, out: Array) -> bool:
    while walk.licensable[form]:
        _shuffle(stream, out)
        if ranking_licenses(walk.contests, out, walk.forms[form]):
            return True
    return False


@walks.thaws.register(RankingWalk)
def _thaws(walk: RankingWalk, grammar: Array, other: Array) -> bool:
    for pair in range(len(walk.frozen)):
        first, second = walk.frozen[pair, 0], walk.frozen[pair, 1]
        before = _place_of(grammar, first) < _place_of(grammar, second)
        if before != (_place_of(other, first) < _place_of(other, second)):
            return True
    return False


@walks.cross.register(RankingWalk)
def _cross(walk: RankingWalk, stream: Array, head: Array, tail: Array, cut: int, spare: Array, out: Array) -> None:
    splice(head, tail, cut, True, out)
