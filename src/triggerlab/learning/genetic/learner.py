"""The settings of the genetic learner, and the words of its traces. Its rule is in `rule.py`."""

from dataclasses import dataclass

import numpy as np

from triggerlab.core.learner import Learner, Step
from triggerlab.core.process import Process
from triggerlab.core.runs import Simulator
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.learning.genetic.bitwise import bitwise_simulator
from triggerlab.learning.genetic.chain import Breeding, genetic_process
from triggerlab.learning.genetic.rule import GeneticRule, GeneticState
from triggerlab.learning.needs import listed_situation
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing


@dataclass(frozen=True, kw_only=True)
class Genetic(Learner):
    """Score several grammars on fresh forms, then breed from the best, with mutation and crossover."""

    name = "genetic"
    source = "Turkel 1997, after Clark 1992"

    population: int = setting(2, "how many grammars are held")
    sample: int = setting(4, "how many forms each is scored on in an iteration")
    mutation: float = setting(0.25, "the chance that a parent makes one move")
    crossover: float = setting(0.5, "the chance that a pair of parents swap tails")

    def __post_init__(self) -> None:
        self.require(1 <= self.population <= 10_000, "population must be from 1 to 10,000")
        self.require(1 <= self.sample <= 1_000, "sample must be from 1 to 1,000")
        self.require(0 <= self.mutation <= 1, "mutation must be a chance from 0 to 1")
        self.require(0 <= self.crossover <= 1, "crossover must be a chance from 0 to 1")

    @property
    def stopped_from_outside(self) -> bool:
        """Mutation would go on, whatever the population held."""
        return True

    def rule(self, situation: Situation, speech: Speech) -> GeneticRule:
        space = situation.compiled_space(speech.forms, crossing=True)
        turns = np.repeat(np.arange(self.population, dtype=np.uint32), self.sample)
        return GeneticRule(space, self.population, turns, float(self.mutation), float(self.crossover))

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        return _explain(situation, step)

    def state_name(self, situation: Situation, state: GeneticState) -> str:
        return " + ".join(situation.names_of(state.hypotheses))

    def process(self, situation: Situation) -> Process:
        return genetic_process(self._breeding, listed_situation(self, situation))

    def accelerated(self, situation: Situation, sentences: int) -> Simulator | None:
        return bitwise_simulator(self._breeding, situation) if in_listed_space(situation) else None

    @property
    def _breeding(self) -> Breeding:
        return Breeding(self.spec, self.population, self.sample, self.mutation, self.crossover)


def _explain(situation: Situation, step: Step) -> tuple[str, str]:
    sample = len(step.rule.turns) // step.rule.population
    hypothesis, tested = divmod(int(step.before.turn[0]), sample)
    breeds = step.after.turn[0] == 0
    scores = np.diff(step.after.totals, prepend=0) if breeds else step.after.scores
    score, earlier = scores[hypothesis], step.before.scores[hypothesis]
    verb = "licenses it" if score > earlier else "fails"
    clauses = [f"hypothesis {hypothesis + 1} {verb}: {score} of {tested + 1}"]
    if breeds:
        clauses += _breeding_clauses(situation, step, scores)
    return situation.name_of(step.before.hypotheses[hypothesis]), "; ".join(clauses)


def _breeding_clauses(situation: Situation, step: Step, scores: Array) -> list[str]:
    state = step.after
    chosen = listing([str(hypothesis + 1) for hypothesis in state.chosen])
    clauses = [f"on scores of {listing([str(score) for score in scores])}, the parents drawn are hypotheses {chosen}"]
    for place, parent in enumerate(state.parents):
        if (parent != step.before.hypotheses[state.chosen[place]]).any():
            result = f" to {situation.name_of(parent)}" if situation.width == 1 else ""  # longer names fill a line
            clauses.append(f"parent {place + 1} mutates{result}")
    for pair, cut in enumerate(state.cuts.tolist()):
        couple = slice(2 * pair, 2 * pair + 2)
        if (state.hypotheses[couple] != state.parents[couple]).any():
            clauses.append(f"parents {2 * pair + 1} and {2 * pair + 2} cross over after {situation.gene_name(cut - 1)}")
    return clauses
