"""Yang's variational learner (Yang 2002): draw a grammar by weight, and reward it if it licenses the form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from triggerlab.core.environment import Environment
from triggerlab.core.guards import coverage
from triggerlab.core.learner import setting
from triggerlab.learners.weights.cohort import LICENSED, TALLY, TRIED, Cohort
from triggerlab.learners.weights.learner import WeightLearner
from triggerlab.learners.weights.reward import Reward
from triggerlab.learners.weights.stopping import Stopping
from triggerlab.learners.weights.tree import equal_weights, tree_of
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError

MOST_STEPS_A_DRAW = 50_000
MOST_LOCKSTEP_PARAMETERS = 21
LEAST_LOCKSTEP_RATE = 1e-4


@dataclass(frozen=True, kw_only=True)
class Variational(WeightLearner):
    """Draw each parameter's value by its weights, and reward those values if that grammar licenses the form."""

    name = "variational"
    source = "Yang 2002"
    default_sentences = 1_000_000
    batch_runs = 64  # enough to keep the lanes of the lockstep kernel busy

    rate: float = setting(0.001, "how far the weights move at an update")
    penalty: bool = setting(False, "yes: on a failure, move towards the values that were not drawn")
    batch: int = setting(1, "update only when successes lead failures, or trail them, by this many")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.batch <= 10**9, "batch must be from 1 to 10^9")

    def rule(self, space: Space, environment: Environment) -> Reward:
        tree, sets = tree_of(space), space.by_form
        legal = equal_weights(tree)[tree.slots].prod(axis=1).sum()  # the chance of a legal setting, at first
        if len(tree.slot) > MOST_STEPS_A_DRAW and len(space.parameters) > MOST_STEPS_A_DRAW * legal:
            raise TooLargeError(
                f"{space.name} has {len(space):,} grammars, but so few of its settings are legal that {self.name} "
                "would take too long to draw one. Use tla, or for rankings gla."
            )
        chances = coverage(sets, environment)
        return Reward(float(self.rate), self.penalty, self.batch, chances, sets.indptr, sets.indices)

    def head_start(self, space: Space, rule: Reward, stopping: Stopping) -> Callable[[Cohort], None] | None:
        binary = all(len(parameter.values) == 2 for parameter in space.parameters)
        # Float32 would round a smaller step unevenly, and a larger one could leap from set to set.
        steady = LEAST_LOCKSTEP_RATE <= self.rate <= 0.5 - self.threshold
        if not (binary and steady and len(space.parameters) <= MOST_LOCKSTEP_PARAMETERS):
            return None
        from triggerlab.learners.weights.lockstep import chances_by_setting, race  # loads Numba

        return partial(race, rule, tree_of(space), stopping, chances_by_setting(space, rule.coverage))

    def account(self, space: Space, before: Array, after: Array) -> tuple[str, str]:
        verdict = "licenses the form" if after[LICENSED] else "fails on the form"
        if after[TALLY] or abs(before[TALLY]) + 1 < self.batch:
            outcome = f"the count is {after[TALLY]:+d} of ±{self.batch}"
        elif after[LICENSED]:
            outcome = "its values gain weight"
        else:
            outcome = "its values lose weight" if self.penalty else "the weights stay"
        return space.names[after[TRIED]], f"the drawn grammar {verdict}, so {outcome}"
