"""What `simulate` and `trace` ask of a weight learner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from triggerlab.core.environment import Environment
from triggerlab.core.learner import Batch, Event, Learner, Runs, Simulator, setting
from triggerlab.learners.weights.cohort import Cohort, carry_on, new_cohort
from triggerlab.learners.weights.columns import details_of
from triggerlab.learners.weights.history import history
from triggerlab.learners.weights.posterior import Posterior
from triggerlab.learners.weights.reward import Reward
from triggerlab.learners.weights.stopping import Stopping, stopping_rule
from triggerlab.learners.weights.tree import tree_of
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError

LEAST_THRESHOLD = 1e-9


@dataclass(frozen=True, kw_only=True)
class WeightLearner(Learner):
    """Holds a weight for each value of each parameter, at first equal. Its grammar is its most probable legal one."""

    default_runs = 100

    rate: float
    threshold: float = setting(0.02, "a parameter is set once a value has all but this much weight; 0: never stop")

    def __post_init__(self) -> None:
        self.require(0 < self.rate <= 1, "rate must be above 0 and at most 1")
        self.require(
            self.threshold == 0 or LEAST_THRESHOLD <= self.threshold < 0.5,
            f"threshold must be 0, or from {LEAST_THRESHOLD:g} to below 0.5",
        )

    def rule(self, space: Space, environment: Environment) -> Reward | Posterior:
        """What the kernel needs to hear a sentence."""
        raise NotImplementedError

    def account(self, space: Space, before: Array, after: Array) -> tuple[str, str]:
        """From a run's notes on either side of a sentence: the grammar that it tried, and what came of that."""
        raise NotImplementedError

    def head_start(self, space: Space, rule: Any, stopping: Stopping) -> Callable[[Cohort], None] | None:
        """A faster way, if there is one, to take fresh runs as far as it can. The rule takes them on from there."""
        return None

    def simulator(self, scenario: ListedScenario) -> Simulator:
        stopping = self._stopping(scenario)
        space, goal = scenario.space, scenario.goal
        tree, rule = tree_of(space), self.rule(space, scenario.environment)
        head_start = self.head_start(space, rule, stopping)

        def simulate(batch: Batch) -> Runs:
            runs = np.arange(batch.first, batch.first + batch.count)
            cohort = new_cohort(tree, batch.key, runs, np.append(batch.checkpoints, batch.sentences))
            if head_start:
                head_start(cohort)
            carry_on(rule, tree, stopping, cohort)
            return Runs(
                final=cohort.held[:, -1],
                success=goal[cohort.held[:, -1]],
                sentences=cohort.heard,
                timed_out=~cohort.stopped & stopping.stops,
                grammar_at=cohort.held[:, :-1],
                success_at=goal[cohort.held[:, :-1]],
                details=details_of(space.parameters, cohort.weights, cohort.set_at),
            )

        return simulate

    def trace(self, scenario: ListedScenario, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        """A long history is thinned to evenly spaced sentences and the last one."""
        stopping = self._stopping(scenario)
        environment = scenario.environment if hear is None else Environment.of(np.bincount(hear))
        rule = self.rule(scenario.space, environment)
        return history(scenario, rule, stopping, self.account, key, sentences if hear is None else len(hear), hear)

    def _stopping(self, scenario: ListedScenario) -> Stopping:
        if not isinstance(scenario, ListedScenario):
            raise TriggerlabError(f"{self.name} needs a space whose grammars can be listed. For rankings, use gla.")
        if scenario.start != "random":
            raise TriggerlabError(
                f"{self.name} starts with equal weights, not from a grammar, so --start {scenario.start} has no "
                "meaning for it. Use --start random, or a learner such as tla."
            )
        return stopping_rule(scenario.space, self.threshold, stops=scenario.allows_stopping)
