"""The genetic learner of Turkel 1997, chapter 4."""

from dataclasses import dataclass

import numpy as np

from triggerlab.core.learner import AnyScenario, Event, Learner, Simulator, setting
from triggerlab.core.process import Process
from triggerlab.learners.finite.stepping import Ground
from triggerlab.learners.genetic.chain import genetic_process
from triggerlab.learners.genetic.explanation import genetic_trace
from triggerlab.learners.genetic.rule import Rules, stepping_simulator
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array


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

    def process(self, scenario: ListedScenario) -> Process:
        return genetic_process(self, scenario)

    def simulator(self, scenario: AnyScenario) -> Simulator:
        """A population changes at nearly every iteration, so there is nothing to jump over."""
        return stepping_simulator(*self._steps(scenario, None))

    def trace(self, scenario: AnyScenario, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        return genetic_trace(*self._steps(scenario, hear), key, sentences)

    def _steps(self, scenario: AnyScenario, hear: Array | None) -> tuple[Rules, Ground]:
        ground = Ground.of(scenario, hear, crossing=True)
        genes = scenario.space.genes.strings.shape[1] if isinstance(scenario, ListedScenario) else ground.width
        return Rules(self.population, self.sample, float(self.mutation), float(self.crossover), genes), ground
