"""How a learner with constraint weights finds an error. A candidate's penalty is the weighted sum of its violations.

In Harmonic Grammar the least penalty wins, under fresh noise on the weights. In MaxEnt a candidate is drawn with a
chance proportional to exp(-penalty).
"""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.grammars.rankings.evaluation import sounds_like
from triggerlab.grammars.rankings.goal import Goal
from triggerlab.learning.rankings.optimality import EIP, MOST_REDRAWS, NOBODY, RIP, Ranker, ValueState, rank_by
from triggerlab.learning.rankings.penalties import PenaltyTable
from triggerlab.support.arrays import Array
from triggerlab.support.normals import normal
from triggerlab.support.streams import below
from triggerlab.support.vectors import LANES, new_rows


class Weigher(NamedTuple):
    ranker: Ranker  # for what weights and ranking values have in common: how they start, and the tableaux
    draws: bool  # MaxEnt, and not Harmonic Grammar
    noise: float
    least_weight: float  # a lower weight counts as this much
    penalties: PenaltyTable
    goal: Goal

    def errs(self, state: ValueState, form: int, stream: Array) -> bool:
        contests, overt = self.ranker.space.contests, self.ranker.space.forms[form]
        state.own[0] = state.parse[0] = NOBODY
        if overt >= len(contests.word_of):  # no candidate has this form
            return False
        self.evaluate(state, stream, state.ranking)
        own = state.own[0] = self.say(state, contests.word_of[overt], stream)
        if self.ranker.parsing == RIP:
            parse = self.best_parse(state, overt)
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
                return self.best_parse(state, overt)
            said = self.say(state, contests.word_of[overt], stream)
            if sounds_like(contests, said, overt):
                return said
        return NOBODY

    def evaluate(self, state: ValueState, stream: Array, ranking: Array) -> None:
        for constraint in range(len(state.values)):
            noise = self.noise * normal(stream) if self.noise else 0.0
            state.noisy_values[constraint] = max(state.values[constraint] + noise, self.least_weight)

    def say(self, state: ValueState, word: int, stream: Array) -> int:
        """Its output under the weights last evaluated. Of candidates with equal violations, it gives the first."""
        weights = state.noisy_values
        if self.draws:
            chosen = self.penalties.draw_candidate(weights, word, state.estimates, state.totals, stream)
        else:
            chosen = self.any_best(
                state, self.penalties.shortlist(weights, word, state.estimates, state.rivals), stream
            )
        return self.ranker.space.contests.leader_of[chosen]

    def penalty(self, state: ValueState, candidate: int) -> float:
        violations = self.ranker.space.contests.violations[np.uint32(candidate)]
        penalty = 0.0
        for constraint in range(len(state.values)):
            penalty += state.noisy_values[constraint] * violations[constraint]
        return penalty

    def best_of(self, state: ValueState, candidates: Array) -> int:
        best, least = candidates[0], math.inf
        for place in range(len(candidates) if len(candidates) > 1 else 0):
            penalty = self.penalty(state, candidates[place])
            if penalty < least:
                best, least = candidates[place], penalty
        return best

    def best_parse(self, state: ValueState, overt: int) -> int:
        contests = self.ranker.space.contests
        first, end = contests.parse_offsets[overt], contests.parse_offsets[overt + 1]
        return self.best_of(state, contests.parses[first:end])

    def any_best(self, state: ValueState, rivals: Array, stream: Array) -> int:
        if len(rivals) == 1:
            return rivals[0]
        chosen, least, tied = rivals[0], math.inf, 0
        for rival in rivals:
            penalty = self.penalty(state, rival)
            if penalty < least:
                chosen, least, tied = rival, penalty, 1
            elif penalty == least:
                tied += 1
                chosen = rival if below(stream, tied) == 0 else chosen
        return chosen

    def start(self, state: ValueState, stream: Array) -> None:
        self.ranker.start(state, stream)

    def judge(self, state: ValueState, out: Array) -> bool:
        """It succeeds by its least penalised candidates, without noise. `out` gets the order of its weights."""
        for constraint in range(len(state.values)):
            state.noisy_values[constraint] = (
                max(state.values[constraint], self.least_weight) + state.tie_breakers[constraint]
            )
        rank_by(state.noisy_values, out)
        self.ranker.space.keep_fixed(out)
        for place in range(len(self.goal.ranking)):
            if out[place] != self.goal.ranking[place]:
                return False
        lost = 0.0
        for word in range(len(self.penalties.first_block) - 1):
            best = self.best_of(
                state, self.penalties.shortlist(state.noisy_values, word, state.estimates, state.rivals)
            )
            lost += self.goal.loss[self.ranker.space.contests.leader_of[best]]
            if lost > self.goal.allowance:
                return False
        return True

    def new_state(self) -> ValueState:
        blocks = np.diff(self.penalties.first_block).max()
        return self.ranker.new_state()._replace(
            estimates=new_rows(blocks + 1, np.float32),
            rivals=np.zeros(blocks * LANES, np.int32),
            totals=np.zeros(LANES),
        )
