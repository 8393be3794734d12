"""The settings of the genetic learner. Its rule is in `rule.py`."""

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
from triggerlab.learning.genetic.explanation import explanation
from triggerlab.learning.genetic.rule import GeneticRule, GeneticState
from triggerlab.learning.needs import listed_situation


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
        return explanation(situation, step)

    def state_name(self, situation: Situation, state: GeneticState) -> str:
        return " + ".join(situation.names_of(state.hypotheses))

    def process(self, situation: Situation) -> Process:
        return genetic_process(self._breeding, listed_situation(self, situation))

    def accelerated(self, situation: Situation, sentences: int) -> Simulator | None:
        return bitwise_simulator(self._breeding, situation) if in_listed_space(situation) else None

    @property
    def _breeding(self) -> Breeding:
        return Breeding(self.spec, self.population, self.sample, self.mutation, self.crossover)
