"""How a learner with constraint weights finds an error. A candidate's penalty is the weighted sum of its violations.

In Harmonic Grammar the least penalty wins, under fresh noise on the weights. In MaxEnt a candidate is drawn with a
chance proportional to exp(-penalty).
"""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.learners.rankings.parsing import EIP, MOST_REDRAWS, NOBODY, RIP, Ranker, ValueState, rank_by
from triggerlab.spaces.rankings.evaluation import sounds_like
from triggerlab.spaces.rankings.goal import Goal
from triggerlab.support.arrays import Array
from triggerlab.support.normals import normal
from triggerlab.support.streams import below, uniform

_NEGLIGIBLE = 40.0  # a penalty this much above the least leaves a chance that rounding would lose


class Weigher(NamedTuple):
    ranker: Ranker  # for what weights and ranking values have in common: how they start, and the tableaux
    draws: bool  # MaxEnt, and not Harmonic Grammar
    noise: float
    least_weight: float  # a lower weight counts as this much
    offsets: Array  # of each input's candidates
    violations: Array  # constraints x candidates
    goal: Goal

    def errs(self, state: ValueState, form: int, stream: Array) -> bool:
        contests, overt = self.ranker.space.contests, self.ranker.space.forms[form]
        state.own[0] = state.parse[0] = NOBODY
        if overt >= len(contests.word_of):  # no candidate has this form
            return False
        self.evaluate(state, stream, state.ranking)
        own = state.own[0] = self.say(state, contests.word_of[overt], stream)
        if self.ranker.parsing == RIP:
            parse = self.least_penalised_parse(state, overt)
            state.parse[0] = NOBODY if contests.leader_of[parse] == own else parse
        elif not sounds_like(contests, own, overt):
            state.parse[0] = self.interpret(state, overt, stream)
        return state.parse[0] != NOBODY

    def interpret(self, state: ValueState, overt: int, stream: Array) -> int:
        """The best candidate with this overt form under fresh noise, or the first with it that the learner says."""
        contests = self.ranker.space.contests
        for _ in range(MOST_REDRAWS):
            self.evaluate(state, stream, state.ranking)
            if self.ranker.parsing != EIP:
                return self.least_penalised_parse(state, overt)
            said = self.say(state, contests.word_of[overt], stream)
            if sounds_like(contests, said, overt):
                return said
        return NOBODY

    def excess(self, state: ValueState, constraint: int) -> float:
        """After an error: how many more violations its own candidate has than what was heard."""
        return self.violations[constraint, state.own[0]] - self.violations[constraint, state.parse[0]]

    def evaluate(self, state: ValueState, stream: Array, ranking: Array) -> None:
        for constraint in range(len(state.values)):
            noise = self.noise * normal(stream) if self.noise else 0.0
            state.noisy_values[constraint] = max(state.values[constraint] + noise, self.least_weight)

    def say(self, state: ValueState, word: int, stream: Array) -> int:
        """Its output under the weights last evaluated. Of candidates with equal violations, it gives the first."""
        penalties = state.penalties[: self.offsets[word + 1] - self.offsets[word]]
        least = self.penalise(state, word, penalties)
        chosen = self.drawn(penalties, least, stream) if self.draws else self.any_best(penalties, least, stream)
        return self.ranker.space.contests.leader_of[self.offsets[word] + chosen]

    def penalise(self, state: ValueState, word: int, penalties: Array) -> float:
        """Fill in the penalty of each of an input's candidates, and give the least."""
        for candidate in range(len(penalties)):
            penalties[candidate] = 0.0
        for constraint in range(len(state.values)):
            weight, violations = state.noisy_values[constraint], self.violations[constraint, self.offsets[word] :]
            for candidate in range(len(penalties)):
                penalties[candidate] += weight * violations[candidate]
        least = math.inf
        for candidate in range(len(penalties)):
            least = min(least, penalties[candidate])
        return least

    def any_best(self, penalties: Array, least: float, stream: Array) -> int:
        chosen, tied = 0, 0
        for candidate in range(len(penalties)):
            if penalties[candidate] == least:
                tied += 1
                if tied == 1 or below(stream, tied) == 0:
                    chosen = candidate
        return chosen

    def drawn(self, penalties: Array, least: float, stream: Array) -> int:
        """Each candidate in turn takes over with its share of the total so far."""
        chosen, total = 0, 0.0
        for candidate in range(len(penalties)):
            if penalties[candidate] < least + _NEGLIGIBLE:
                chance = math.exp(least - penalties[candidate])
                total += chance
                if chance == total or uniform(stream) * total < chance:
                    chosen = candidate
        return chosen

    def least_penalised_parse(self, state: ValueState, overt: int) -> int:
        contests = self.ranker.space.contests
        best, least = NOBODY, math.inf
        for entry in range(contests.parse_offsets[overt], contests.parse_offsets[overt + 1]):
            parse, penalty = contests.parses[entry], 0.0
            for constraint in range(len(state.values)):
                penalty += state.noisy_values[constraint] * self.violations[constraint, parse]
            if penalty < least:
                best, least = parse, penalty
        return best

    def start(self, state: ValueState, stream: Array) -> None:
        self.ranker.start(state, stream)

    def judge(self, state: ValueState, out: Array) -> bool:
        """It succeeds by its least penalised candidates, without noise. `out` gets the order of its weights."""
        for constraint in range(len(state.values)):
            state.noisy_values[constraint] = max(state.values[constraint], self.least_weight) + state.lots[constraint]
        rank_by(state.noisy_values, out)
        self.ranker.space.keep_fixed(out)
        for place in range(len(self.goal.ranking)):
            if out[place] != self.goal.ranking[place]:
                return False
        lost = 0.0
        for word in range(len(self.offsets) - 1):
            penalties = state.penalties[: self.offsets[word + 1] - self.offsets[word]]
            least, best = self.penalise(state, word, penalties), 0
            while penalties[best] > least:
                best += 1
            lost += self.goal.loss[self.ranker.space.contests.leader_of[self.offsets[word] + best]]
            if lost > self.goal.allowance:
                return False
        return True

    def new_state(self) -> ValueState:
        return self.ranker.new_state()._replace(penalties=np.zeros(np.diff(self.offsets).max()))
