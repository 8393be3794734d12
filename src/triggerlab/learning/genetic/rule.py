"""The genetic learner (Turkel 1997, chapter 4).

In one iteration, each hypothesis of a population is scored on its own sample of fresh forms. Parents are then drawn
in proportion to their scores. Each may mutate by one move, each pair may swap tails, and the children take over.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.compiled import CompiledSpace, Workspace, copy_grammar, same_grammar
from triggerlab.core.rule import CHANGED, SAME
from triggerlab.support.alias_tables import position_of
from triggerlab.support.arrays import Array
from triggerlab.support.streams import below, uniform

NO_CUT = 0


class GeneticState(NamedTuple):
    hypotheses: Array  # a grammar each
    scores: Array  # how many of its forms each has licensed
    turn: Array  # one number: how many forms this iteration has had
    totals: Array  # of the last iteration's scores, running
    chosen: Array  # which hypothesis each parent is
    parents: Array  # after mutation
    cuts: Array  # for each pair, where it crossed over
    workspace: Workspace


class GeneticRule(NamedTuple):
    space: CompiledSpace
    population: int
    turns: Array  # for each form of an iteration, the hypothesis that is scored on it
    mutation: float
    crossover: float

    def hear(self, state: GeneticState, form: int, heard: int, stream: Array) -> int:
        turn = state.turn[0]
        hypothesis = self.turns[np.uint64(turn)]
        state.scores[hypothesis] += self.space.licenses(state.hypotheses[hypothesis], form)
        state.turn[0] = turn + 1
        if turn + 1 < len(self.turns):
            return SAME
        self.end_iteration(state)
        self.select_parents(state, stream)
        self.cross_parents(state, stream)
        return CHANGED

    def select_parents(self, state: GeneticState, stream: Array) -> None:
        total = state.totals[self.population - 1]
        for parent in range(self.population):
            chosen = position_of(state.totals, uniform(stream)) if total else below(stream, self.population)
            state.chosen[parent] = chosen
            mutates = uniform(stream) < self.mutation
            grammar, mutant = state.hypotheses[chosen], state.parents[parent]
            if not (mutates and self.space.propose_move(grammar, stream, state.workspace, mutant)):
                copy_grammar(grammar, mutant)

    def cross_parents(self, state: GeneticState, stream: Array) -> None:
        for parent in range(self.population):
            pair = parent // 2
            partner = min(parent ^ 1, self.population - 1)  # an odd one out has only itself
            if parent % 2 == 0:
                state.cuts[pair] = self.draw_cut(stream) if partner != parent else NO_CUT
            head, tail, child = state.parents[parent], state.parents[partner], state.hypotheses[parent]
            if state.cuts[pair] == NO_CUT or same_grammar(head, tail):
                copy_grammar(head, child)
            else:
                self.space.cross(head, tail, state.cuts[pair], stream, state.workspace, child)

    def draw_cut(self, stream: Array) -> int:
        inner_cuts = self.space.gene_count - 1
        if inner_cuts > 0 and uniform(stream) < self.crossover:
            return 1 + below(stream, inner_cuts)
        return NO_CUT

    def end_iteration(self, state: GeneticState) -> None:
        total = 0
        for hypothesis in range(self.population):
            total += state.scores[hypothesis]
            state.totals[hypothesis] = total
            state.scores[hypothesis] = 0
        state.turn[0] = 0

    def begin(self, state: GeneticState, stream: Array) -> int:
        for hypothesis in range(self.population):
            self.space.draw_start(stream, state.hypotheses[hypothesis])
        self.end_iteration(state)
        return SAME  # it converges only at the end of an iteration

    def judge(self, state: GeneticState, out: Array) -> bool:
        """It succeeds when all hypotheses do. Until then it holds the first that fails."""
        for hypothesis in range(self.population):
            if not self.space.succeeds(state.hypotheses[hypothesis]):
                copy_grammar(state.hypotheses[hypothesis], out)
                return False
        copy_grammar(state.hypotheses[0], out)
        return True

    def new_state(self) -> GeneticState:
        return GeneticState(
            hypotheses=np.zeros((self.population, self.space.width), np.int32),
            scores=np.zeros(self.population, np.int64),
            turn=np.zeros(1, np.int64),
            totals=np.zeros(self.population, np.int64),
            chosen=np.zeros(self.population, np.int64),
            parents=np.zeros((self.population, self.space.width), np.int32),
            cuts=np.zeros((self.population + 1) // 2, np.int64),
            workspace=self.space.blank_workspace(),
        )
