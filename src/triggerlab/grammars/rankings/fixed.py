"""Fixed rankings: a partial order on the constraints, which every grammar respects.

The rankings that respect it are its linear extensions. They are counted, and drawn, by placing constraints from the
top down. Two things keep that small: constraints that no fixed ranking connects are counted apart, and constraints
with the same superiors and inferiors ("peers") are interchangeable.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import factorial
from typing import NamedTuple

import numpy as np

from triggerlab.support.arrays import Array, Mask, offsets_of
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import inlined, kernel
from triggerlab.support.streams import uniform

Ranking = tuple[int, ...]  # constraints, highest first
Placed = tuple[int, ...]  # how many of each set of peers are placed

MOST_PARTIAL_RANKINGS = 100_000


class Extensions(NamedTuple):
    """What a kernel needs to draw rankings uniformly. A state is what has been placed of one component."""

    component_of: Array  # for each constraint, or -1 if it is in no fixed ranking
    peers_of: Array  # for each constraint, the number of its set of peers
    first_state: Array  # of each component
    offsets: Array  # each state's choices
    peers: Array  # for each choice, the set that the next constraint comes from
    next_state: Array
    cumulative: Array  # the chance of this choice or an earlier one


class _Component:
    """Constraints that fixed rankings connect."""

    def __init__(self, members: list[int], above: Mask) -> None:
        alike: dict[tuple[bytes, bytes], list[int]] = {}
        for member in members:
            alike.setdefault((above[member].tobytes(), above[:, member].tobytes()), []).append(member)
        self.size, self.peers = len(members), list(alike.values())
        firsts = [peers[0] for peers in self.peers]
        self._superiors = [np.flatnonzero(above[firsts, first]).tolist() for first in firsts]
        self.nothing: Placed = (0,) * len(self.peers)
        self.counts: dict[Placed, int] = {}  # the orders of the constraints that are left
        self._count(self.nothing)

    def choices(self, placed: Placed) -> Iterator[tuple[int, int, Placed]]:
        """Each set of peers that may come next, how many it has left, and what is then placed."""
        left = [len(peers) - count for peers, count in zip(self.peers, placed)]
        for number, superiors in enumerate(self._superiors):
            if left[number] and not any(left[superior] for superior in superiors):
                yield number, left[number], (*placed[:number], placed[number] + 1, *placed[number + 1 :])

    def _count(self, placed: Placed) -> int:
        if placed not in self.counts:
            if len(self.counts) > MOST_PARTIAL_RANKINGS:
                raise TooLargeError(
                    "The fixed rankings are too tangled to count the rankings that keep them. Use fewer; "
                    "`rank` and `weigh` work without the count."
                )
            self.counts[placed] = sum(left * self._count(after) for _, left, after in self.choices(placed)) or 1
        return self.counts[placed]


@dataclass(frozen=True, eq=False)
class FixedRankings:
    """Pairs of constraints, the higher first, among `width` constraints. It is false if there are none."""

    width: int
    pairs: tuple[tuple[int, int], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.pairs)

    def with_order(self, order: Sequence[int]) -> "FixedRankings":
        """These and, as further fixed rankings, some constraints from the top down."""
        return FixedRankings(self.width, (*self.pairs, *pairwise(order)))

    @cached_property
    def above(self) -> Mask:
        """Constraints x constraints: whether the row must outrank the column, directly or not."""
        above = np.zeros((self.width, self.width), bool)
        for higher, lower in self.pairs:
            above[higher, lower] = True
        for middle in np.flatnonzero(above.any(axis=0) & above.any(axis=1)):
            above |= np.outer(above[:, middle], above[middle])
        return above

    @property
    def circle(self) -> list[int]:
        """The constraints that would have to outrank themselves."""
        return np.flatnonzero(self.above.diagonal()).tolist()

    @cached_property
    def involved(self) -> list[int]:
        return sorted({constraint for pair in self.pairs for constraint in pair})

    @cached_property
    def superiors(self) -> list[list[int]]:
        """For each constraint, those that must outrank it, in an order that respects the fixed rankings."""
        in_order = self.above.sum(axis=0).argsort(kind="stable")
        return [in_order[column[in_order]].tolist() for column in self.above.T]

    @cached_property
    def from_the_top(self) -> Array:
        """The pairs, each after any that ranks something above its higher constraint."""
        pairs = sorted(self.pairs, key=lambda pair: len(self.superiors[pair[0]]))
        return np.array(pairs, np.int32).reshape(-1, 2)

    def broken_by(self, order: Sequence[int]) -> tuple[int, int] | None:
        """A fixed ranking that these constraints, from the top down, go against."""
        order = list(order)
        broken = np.argwhere(np.tril(self.above[np.ix_(order, order)]))
        return (order[broken[0, 0]], order[broken[0, 1]]) if len(broken) else None

    def completed(self, top: Iterable[int]) -> Ranking:
        """A whole ranking that begins with `top`, with each constraint's superiors put in before it."""
        wanted = [*top, *range(self.width)]
        return tuple(dict.fromkeys(each for constraint in wanted for each in (*self.superiors[constraint], constraint)))

    @cached_property
    def count(self) -> int:
        """How many rankings respect the fixed ones."""
        count = factorial(self.width)
        for component in self._components:
            count = count // factorial(component.size) * component.counts[component.nothing]
        return count

    def next_shares(self, placed: frozenset[int]) -> dict[int, Fraction]:
        """Of the rankings that have placed these involved constraints, the share that place each other one next."""
        shares: dict[int, Fraction] = {}
        for component in self._components:
            state = tuple(len(placed.intersection(peers)) for peers in component.peers)
            turn = Fraction(component.size - sum(state), len(self.involved) - len(placed))
            for number, _, after in component.choices(state):
                share = turn * Fraction(component.counts[after], component.counts[state])
                shares |= {constraint: share for constraint in component.peers[number] if constraint not in placed}
        return shares

    def all_rankings(self) -> Array:
        """Rankings x constraints, in dictionary order."""
        rankings, placed = np.empty((1, 0), np.int32), np.zeros((1, self.width), bool)
        for _ in range(self.width):
            blocked = ~placed @ self.above
            rows, chosen = np.nonzero(~placed & ~blocked)
            rankings, placed = np.column_stack([rankings[rows], chosen]), placed[rows]
            placed[np.arange(len(rows)), chosen] = True
        return rankings.astype(np.int32)

    def allow_swaps(self, rankings: Array) -> Mask:
        """Rankings x swaps: whether the constraints at places k and k + 1 may change places."""
        return ~self.above[rankings[..., :-1], rankings[..., 1:]]

    def farthest_from(self, target: Ranking) -> Ranking:
        """A ranking as many swaps from the target as any is: its reverse, if nothing is fixed."""
        if not self:
            return target[::-1]
        place = {constraint: place for place, constraint in enumerate(target)}
        best: dict[frozenset[int], tuple[int, Ranking]] = {frozenset(range(self.width)): (0, ())}  # by what is left
        for _ in range(self.width):
            earlier, best = best, {}
            for left, (swaps, top) in earlier.items():
                for constraint in left:
                    if left.isdisjoint(self.superiors[constraint]):
                        passed = sum(place[other] < place[constraint] for other in left)
                        rest = left - {constraint}
                        best[rest] = max(best.get(rest, (0, ())), (swaps + passed, (*top, constraint)))
                if len(best) > MOST_PARTIAL_RANKINGS:
                    raise TooLargeError("Finding the farthest ranking takes too long. Give --start a ranking instead.")
        return best[frozenset()][1]

    def random_rankings(self, random: np.random.Generator, count: int) -> Array:
        """Rankings x constraints, drawn uniformly."""
        rankings = random.permuted(np.tile(np.arange(self.width, dtype=np.int32), (count, 1)), axis=1)
        if self:
            stream = random.integers(2**64, size=5, dtype=np.uint64)
            _respect_all.for_work(rankings.size)(self.extensions, stream, rankings)
        return rankings

    @cached_property
    def extensions(self) -> Extensions:
        component_of, peers_of = np.full((2, self.width), -1, np.int32)
        sizes: list[int] = []
        first_state, peers, next_state, cumulative = [], [], [], []
        for number, component in enumerate(self._components):
            for members in component.peers:
                component_of[members], peers_of[members] = number, members[0]
            states = {placed: len(sizes) + state for state, placed in enumerate(component.counts)}
            first_state.append(states[component.nothing])
            for placed, count in component.counts.items():
                choices, so_far = list(component.choices(placed)), 0
                sizes.append(len(choices))
                for chosen, left, after in choices:
                    so_far += left * component.counts[after]
                    peers.append(component.peers[chosen][0])
                    next_state.append(states[after])
                    cumulative.append(so_far / count)
        return Extensions(
            component_of=component_of,
            peers_of=peers_of,
            first_state=np.array(first_state, np.int32),
            offsets=offsets_of(np.array(sizes, np.int64)),
            peers=np.array(peers, np.int32),
            next_state=np.array(next_state, np.int32),
            cumulative=np.array(cumulative, float),
        )

    @cached_property
    def _components(self) -> list[_Component]:
        groups: list[set[int]] = []
        for pair in self.pairs:
            touched = [group for group in groups if not group.isdisjoint(pair)]
            groups = [*(group for group in groups if group not in touched), set(pair).union(*touched)]
        return [_Component(sorted(group), self.above) for group in groups]


@inlined
def respect(extensions: Extensions, stream: Array, ranking: Array) -> None:
    """Turn a uniform shuffle into a uniform ranking that respects the fixed ones. Each component keeps its places."""
    for component in range(len(extensions.first_state)):
        state = extensions.first_state[component]
        for place in range(len(ranking)):
            if extensions.component_of[ranking[place]] == component:
                choice, drawn = extensions.offsets[state], uniform(stream)
                while extensions.cumulative[choice] <= drawn:
                    choice += 1
                later = place
                while extensions.peers_of[ranking[later]] != extensions.peers[choice]:
                    later += 1
                ranking[place], ranking[later] = ranking[later], ranking[place]
                state = extensions.next_state[choice]


@kernel
def _respect_all(extensions: Extensions, stream: Array, rankings: Array) -> None:
    for row in range(len(rankings)):
        respect(extensions, stream, rankings[row])
