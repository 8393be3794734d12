"""Rankings as a rule sees them, however many they are. A grammar is a row of constraints, highest first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.core.compiled import copy_grammar, same_grammar
from triggerlab.grammars.listed.genes import splice
from triggerlab.grammars.rankings.evaluation import Contests, ranking_licenses
from triggerlab.grammars.rankings.fixed import Extensions, respect
from triggerlab.grammars.rankings.goal import Goal, meets_goal
from triggerlab.grammars.rankings.names import read_constraints
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.kernels import inlined
from triggerlab.support.specs import find_joined
from triggerlab.support.streams import below

MOST_GUESSES = 1_000_000


class CompiledRankings(NamedTuple):
    """The methods are those of `core.compiled.CompiledSpace`."""

    width: int
    gene_count: int
    forms: Array
    contests: Contests
    goal: Goal
    fixed_pairs: Array  # the higher constraint first, and from the top down
    fixed_above: Mask  # constraints x constraints
    has_one_ranking: bool
    rankings: Extensions
    starts: Extensions
    start_order: Array  # constraints that a start has in this order
    start_failing: bool
    frozen: Array  # pairs of constraints
    licensable: Mask  # for each of `forms`, if licensers will be proposed

    def blank_workspace(self) -> Array:
        return np.zeros(self.gene_count, np.int32)

    def draw_start(self, stream: Array, out: Array) -> None:
        while True:
            _draw_ranking(self.starts, stream, out)
            placed = 0
            for place in range(len(out)):
                if _place_of(self.start_order, out[place]) < len(self.start_order):
                    out[place] = self.start_order[placed]
                    placed += 1
            if not (self.start_failing and self.succeeds(out)):
                return

    def licenses(self, grammar: Array, form: int) -> bool:
        return ranking_licenses(self.contests, grammar, self.forms[form])

    def succeeds(self, grammar: Array) -> bool:
        return meets_goal(self.contests, self.goal, grammar)

    def propose_move(self, grammar: Array, stream: Array, workspace: Array, out: Array) -> bool:
        copy_grammar(grammar, out)
        place = below(stream, len(out) - 1)
        if self.fixed_above[out[place], out[place + 1]]:
            return False
        out[place], out[place + 1] = out[place + 1], out[place]
        return True

    def propose_other(self, grammar: Array, stream: Array, out: Array) -> bool:
        while not self.has_one_ranking:
            _draw_ranking(self.rankings, stream, out)
            if not same_grammar(grammar, out):
                return True
        return False

    def propose_licenser(self, form: int, stream: Array, out: Array) -> bool:
        while self.licensable[form]:
            _draw_ranking(self.rankings, stream, out)
            if self.licenses(out, form):
                return True
        return False

    def changes_frozen(self, grammar: Array, other: Array) -> bool:
        for pair in range(len(self.frozen)):
            first, second = self.frozen[pair, 0], self.frozen[pair, 1]
            before = _place_of(grammar, first) < _place_of(grammar, second)
            after = _place_of(other, first) < _place_of(other, second)
            if before != after:
                return True
        return False

    def cross(self, head: Array, tail: Array, cut: int, stream: Array, workspace: Array, out: Array) -> None:
        """A child keeps every fixed ranking, since both its parents do."""
        splice(head, tail, cut, True, out)

    def keep_fixed(self, ranking: Array) -> None:
        """Move each constraint down just past those that must outrank it."""
        for place in range(len(ranking) if len(self.fixed_pairs) else 0):
            free = place
            while _is_held_down(self.fixed_above, ranking, place, ranking[free]):
                free += 1
            for later in range(free, place, -1):
                ranking[later - 1], ranking[later] = ranking[later], ranking[later - 1]

    def demote_fixed(self, values: Array, gap: float) -> None:
        """Keep each constraint's value at least this far below those of the constraints that must outrank it."""
        for pair in range(len(self.fixed_pairs)):
            higher, lower = self.fixed_pairs[pair, 0], self.fixed_pairs[pair, 1]
            values[lower] = min(values[lower], values[higher] - gap)


def frozen_pairs(space: RankingSpace, names: Sequence[str]) -> Array:
    pairs = find_joined(names, lambda name: read_constraints(space.tableaux, name))
    if any(len(pair) != 2 for pair in pairs):
        example = ">>".join(space.constraints[:2])
        raise TriggerlabError(f'In a ranking, freeze takes the order of two constraints, as in "{example}".')
    return np.array(pairs, np.int32).reshape(-1, 2)


def licensable(space: RankingSpace, forms: Array) -> Mask:
    """Licensers are found by guessing, so a form must have none, or enough."""
    speakers = (np.array(space.typology.counts, object) / space.size).astype(float)
    share = np.append(speakers @ space.languages_of(space.typology.winners), 0)[forms]
    rare = forms[(share > 0) & (share < 1 / MOST_GUESSES)]
    if rare.size:
        raise TooLargeError(
            f"Under 1 in {MOST_GUESSES:,} rankings license {space.forms[rare[0]]!r}, which is too few to find one "
            "by guessing. Use a learner that does not need to: `triggerlab learners` lists them."
        )
    return share > 0


@inlined
def _is_held_down(above: Mask, ranking: Array, first: int, constraint: int) -> bool:
    """Whether one of its superiors stands at place `first` or later."""
    held = False
    for place in range(first, len(ranking)):
        held |= above[ranking[place], constraint]
    return held


@inlined
def _draw_ranking(extensions: Extensions, stream: Array, out: Array) -> None:
    for item in range(len(out)):
        place = below(stream, item + 1)
        out[item] = out[place]
        out[place] = item
    respect(extensions, stream, out)


@inlined
def _place_of(ranking: Array, constraint: int) -> int:
    """Its place, or the ranking's length if it has none."""
    place = 0
    while place < len(ranking) and ranking[place] != constraint:
        place += 1
    return place
