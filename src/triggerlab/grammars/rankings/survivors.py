"""Exact answers about all rankings at once, by searching over sets of surviving candidates.

Ranking one more constraint narrows each input's survivors. What the lower constraints can still do
depends on the survivors alone, so the many rankings that leave the same ones are followed together.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain

import numpy as np

from triggerlab.grammars.rankings.demotion import demote, winner_loser_pairs
from triggerlab.grammars.rankings.fixed import Ranking
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array
from triggerlab.support.errors import WorkBudget

# A step is one constraint applied to one input's survivors, where the answer is already known.
MOST_STEPS = 120_000_000
_STEPS_A_STATE, _STEPS_A_BOUND, _STEPS_A_NARROWING, _STEPS_A_NEW_SET, _STEPS_A_MEMBER = 16, 3, 30, 100, 10

State = tuple[int, ...]  # for each input, the number of its set of survivors
_Share = tuple[int | None, State, frozenset[int], int]  # the constraint placed, the node reached, and its rankings


@dataclass(frozen=True)
class Typology:
    """The distinct languages, from the one that most rankings give."""

    winners: Array  # languages x inputs: a contender that sounds like the language's winner
    counts: list[int]  # of rankings
    samples: list[Ranking]


class Survivors(dict[int, tuple[int, ...]]):
    """Numbered sets of one input's contenders. Looking one up gives the set that each constraint narrows it to."""

    def __init__(self, tableaux: Tableaux, refusal: str) -> None:
        self.members: list[list[int]] = []
        self.sizes: list[int] = []
        self._numbers: dict[tuple[int, int], int] = {}
        self._keys: list[tuple[int, int]] = []  # the input, and a bitset of its contenders
        self._contenders = [contenders.tolist() for contenders in tableaux.contenders]
        self._outcome_of = tableaux.outcome_of.tolist()
        self._superiors = tableaux.fixed.superiors
        self._width, self._budget = len(tableaux.constraints), WorkBudget(MOST_STEPS, refusal)
        self._levels = cache(lambda word: _levels(tableaux.violations[self._contenders[word]]))
        self.everyone = tuple(self._number(word, 2 ** len(row) - 1) for word, row in enumerate(self._contenders))

    def narrowings(self, state: State) -> list[tuple[int, State]]:
        """Each constraint that makes a difference here, and the state that it leads to."""
        return [step for step in enumerate(zip(*map(self.__getitem__, state))) if step[1] != state]

    def allowed_narrowings(self, state: State) -> list[tuple[int, State]]:
        """A constraint may come next once none of those that are fixed above it makes a difference."""
        steps = self.narrowings(state)
        deciding = {constraint for constraint, _ in steps}
        return [step for step in steps if deciding.isdisjoint(self._superiors[step[0]])]

    def budget_for(self, state: State, times: int = 1) -> None:
        """Count the work of narrowing a state. Counting it as soon as it is certain makes a refusal quick."""
        self._budget.spend(times * self._width * (len(state) + _STEPS_A_STATE))

    def __missing__(self, number: int) -> tuple[int, ...]:
        word, alive = self._keys[number]
        if self.sizes[number] == 1:
            self[number] = (number,) * self._width
        else:
            self._budget.spend(self._width * _STEPS_A_NARROWING)
            kept = [next(filter(None, map(alive.__and__, levels))) for levels in self._levels(word)]
            self[number] = tuple([self._number(word, each) for each in kept])
        return self[number]

    def _number(self, word: int, alive: int) -> int:
        """Survivors that all sound alike have nothing left to decide, and count as one set however they came about."""
        if (word, alive) not in self._numbers:
            self._budget.spend(_STEPS_A_NEW_SET + _STEPS_A_MEMBER * alive.bit_count())
            contenders, members, rest = self._contenders[word], [], alive
            while rest:
                members.append(contenders[rest.bit_length() - 1])
                rest ^= 1 << rest.bit_length() - 1
            outcomes = {self._outcome_of[member] for member in members}
            key = (word, alive)
            if len(outcomes) == 1:
                members = list(outcomes)
                key = (-1, members[0])
            if key not in self._numbers:
                self._numbers[key] = len(self._keys)
                self._keys.append(key)
                self.members.append(members)
                self.sizes.append(len(members))
            self._numbers[word, alive] = self._numbers[key]
        return self._numbers[word, alive]


def _levels(violations: Array) -> list[list[int]]:
    """For each constraint, bitsets of the rows that violate it equally often, from the least."""
    found = []
    for column in violations.T.tolist():
        rows: dict[int, int] = defaultdict(int)
        for row, marks in enumerate(column):
            rows[marks] |= 1 << row
        found.append([rows[marks] for marks in sorted(rows)])
    return found


def typology_of(tableaux: Tableaux, name: str) -> Typology:
    """Of the constraints that still make a difference, each comes next in equally many rankings."""
    survivors = Survivors(
        tableaux,
        f"The rankings of {name} give too many languages to list them all. Use fewer inputs or constraints; "
        "`rank`, `smoothness`, and `simulate` with a --target and no --noise work without the list.",
    )
    fixed, size_of = tableaux.fixed, survivors.sizes.__getitem__
    involved, next_shares = frozenset(fixed.involved), cache(fixed.next_shares)
    # A node is a state, and the constraints in fixed rankings that are still to be placed.
    counts = {(survivors.everyone, involved): fixed.count}
    # Larger nodes go first, so each has all its rankings counted before it passes them on.
    waiting: list[tuple[int, Ranking, State, frozenset[int]]] = [(0, (), survivors.everyone, involved)]
    languages = []
    while waiting:
        _, top, state, unplaced = heapq.heappop(waiting)
        count, steps = counts.pop((state, unplaced)), survivors.narrowings(state)
        if not unplaced:
            passed_on: list[_Share] = [
                (constraint, after, unplaced, count // len(steps)) for constraint, after in steps
            ]
        else:
            passed_on = _shared_out(count, state, dict(steps), unplaced, next_shares(involved - unplaced))
        if not passed_on:
            languages.append((-count, fixed.completed(top), state))
        for constraint, after, left, share in passed_on:
            before = counts.get((after, left), 0)
            counts[after, left] = before + share
            if not before:
                survivors.budget_for(after)
                size = sum(map(size_of, after)) + len(left)
                heapq.heappush(waiting, (-size, top if constraint is None else (*top, constraint), after, left))
    languages.sort()
    first_member = np.array([members[0] for members in survivors.members], np.int32)
    return Typology(
        winners=first_member[np.array([state for _, _, state in languages])],
        counts=[-count for count, _, _ in languages],
        samples=[sample for _, sample, _ in languages],
    )


def _shared_out(
    count: int, state: State, narrowed: dict[int, State], unplaced: frozenset[int], shares: dict[int, Fraction]
) -> list[_Share]:
    """A node's rankings, by what comes next. A constraint in a fixed ranking counts even if it decides nothing."""
    if unplaced.isdisjoint(narrowed):  # none of them will ever make a difference
        return [(None, state, frozenset(), count)]
    free = [constraint for constraint in narrowed if constraint not in unplaced]
    each = Fraction(count, len(free) + len(unplaced))
    return [
        *((constraint, narrowed[constraint], unplaced, int(each)) for constraint in free),
        *(
            (constraint, narrowed.get(constraint, state), unplaced - {constraint}, int(each * len(unplaced) * share))
            for constraint, share in shares.items()
        ),
    ]


def least_loss(tableaux: Tableaux, loss: Array, refusal: str) -> Ranking:
    """A ranking whose winners have the least total `loss`, which must be equal for candidates that sound alike.

    Often every input can have its best candidate. Otherwise the search goes by the least loss that survivors allow.
    """
    ideal = [contenders[loss[contenders].argmin()] for contenders in tableaux.contenders]
    strata, undecided = demote(winner_loser_pairs(tableaux, np.isin(tableaux.leader_of, ideal)))
    if not undecided:
        return tuple(chain(*strata))
    survivors, losses = Survivors(tableaux, refusal), loss.tolist()
    floor = cache(lambda number: min([losses[member] for member in survivors.members[number]]))
    waiting: list[tuple[float, int, Ranking, State]] = [(0.0, 0, (), survivors.everyone)]
    seen = set()
    while True:
        _, _, top, state = heapq.heappop(waiting)
        survivors.budget_for(state, times=_STEPS_A_BOUND)
        allowed = survivors.allowed_narrowings(state)
        steps = [(sum(map(floor, after)), constraint, after) for constraint, after in allowed]
        if not steps:
            return tableaux.fixed.completed(top)
        for bound, constraint, narrowed in steps:
            if narrowed not in seen:
                seen.add(narrowed)
                heapq.heappush(waiting, (bound, -len(top), (*top, constraint), narrowed))
