"""How a learner with ranking values finds an error: it ranks the constraints, speaks, and parses what it heard."""

from typing import NamedTuple

import numpy as np

from triggerlab.grammars.rankings.compiled import CompiledRankings
from triggerlab.grammars.rankings.evaluation import best_parse, sounds_like, winner
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.normals import normal
from triggerlab.support.streams import uniform

PARSES = ("rip", "rrip", "eip")
RIP, RRIP, EIP = range(3)
MOST_REDRAWS = 1_000
NOBODY = -1
_UNUSED = np.zeros(0)


class ValueState(NamedTuple):
    values: Array  # one a constraint
    own: Array  # one candidate: its own winner for the last input heard, or NOBODY
    parse: Array  # one candidate: after an error, the structure that it takes the form to have; otherwise NOBODY
    ranking: Array  # the one that gave its own winner
    parsing_ranking: Array
    noisy_values: Array
    tie_breakers: Array  # tiny amounts that order equal values when it is judged
    # Working space, which only a learner with weights needs.
    estimates: Array = _UNUSED
    rivals: Array = _UNUSED
    totals: Array = _UNUSED


class Ranker(NamedTuple):
    """Optimality Theory for a learner: constraints are ranked by their values, plus fresh noise at each evaluation."""

    space: CompiledRankings
    parsing: int  # RIP, RRIP or EIP
    noise: float  # its standard deviation; never 0, since it also breaks ties
    tie_break: float  # an amount too small to reorder unequal values
    first_values: Array
    spacing: float  # taken off the first values for each place down the starting ranking

    def errs(self, state: ValueState, form: int, stream: Array) -> bool:
        """Whether its own winner sounds unlike the form, and the form can be parsed."""
        contests, overt = self.space.contests, self.space.forms[form]
        state.own[0] = state.parse[0] = NOBODY
        if overt >= len(contests.word_of):  # no candidate has this form
            return False
        self.evaluate(state, stream, state.ranking)
        state.own[0] = self.say(state, contests.word_of[overt], stream)
        if sounds_like(contests, state.own[0], overt):
            return False
        state.parse[0] = self.interpret(state, overt, stream)
        return state.parse[0] != NOBODY

    def say(self, state: ValueState, word: int, stream: Array) -> int:
        """Its output under the ranking last evaluated."""
        return winner(self.space.contests, state.ranking, word)

    def interpret(self, state: ValueState, overt: int, stream: Array) -> int:
        """The best candidate with this overt form: under the ranking that erred, a fresh one, or one that gives it."""
        contests, ranking = self.space.contests, state.parsing_ranking
        if self.parsing == RIP:
            return best_parse(contests, state.ranking, overt)
        for _ in range(MOST_REDRAWS):
            self.evaluate(state, stream, ranking)
            if self.parsing == RRIP or sounds_like(contests, winner(contests, ranking, contests.word_of[overt]), overt):
                return best_parse(contests, ranking, overt)
        return NOBODY

    def evaluate(self, state: ValueState, stream: Array, ranking: Array) -> None:
        for constraint in range(len(state.values)):
            state.noisy_values[constraint] = state.values[constraint] + self.noise * normal(stream)
        rank_by(state.noisy_values, ranking)
        self.space.keep_fixed(ranking)

    def start(self, state: ValueState, stream: Array) -> None:
        self.space.draw_start(stream, state.ranking)
        for place in range(len(state.ranking)):
            constraint = state.ranking[place]
            state.values[constraint] = self.first_values[constraint] - place * self.spacing
            state.tie_breakers[place] = self.tie_break * uniform(stream)

    def judge(self, state: ValueState, out: Array) -> bool:
        """Its grammar is the order of its values, without noise."""
        for constraint in range(len(state.values)):
            state.noisy_values[constraint] = state.values[constraint] + state.tie_breakers[constraint]
        rank_by(state.noisy_values, out)
        self.space.keep_fixed(out)
        return self.space.succeeds(out)

    def new_state(self) -> ValueState:
        width = self.space.width
        return ValueState(
            values=np.zeros(width),
            own=np.zeros(1, np.int64),
            parse=np.zeros(1, np.int64),
            ranking=np.zeros(width, np.int32),
            parsing_ranking=np.zeros(width, np.int32),
            noisy_values=np.zeros(width),
            tie_breakers=np.zeros(width),
        )


@inlined
def rank_by(values: Array, ranking: Array) -> None:
    """Sort by counting who is higher, which has no branch for noise to make unpredictable."""
    for place in range(len(values)):
        ranking[place] = NOBODY
    for constraint in range(len(values)):
        value, higher = values[constraint], np.uint64(0)
        for rival in range(len(values)):
            higher += np.uint64(values[rival] > value)
        while ranking[higher] != NOBODY:  # only if two values are the very same float
            higher += np.uint64(1)
        ranking[higher] = constraint
