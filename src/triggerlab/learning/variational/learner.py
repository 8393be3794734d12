"""The settings of the variational learner, and the words of its traces. Its rule is in `rule.py`."""

from dataclasses import dataclass

import numpy as np

from triggerlab.core.learner import Step
from triggerlab.core.runs import Simulator
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.grammars.listed.triggers import AMBIGUOUS, IRRELEVANT
from triggerlab.learning.driver import driver_for
from triggerlab.learning.needs import parameters_in
from triggerlab.learning.parameter_weights.choices import Choices
from triggerlab.learning.parameter_weights.learner import ParameterWeightLearner
from triggerlab.learning.variational.lockstep import lockstep_simulator
from triggerlab.learning.variational.rule import LEAD, VariationalUpdate
from triggerlab.support.arrays import Array


@dataclass(frozen=True, kw_only=True)
class Variational(ParameterWeightLearner):
    """Draw each parameter's value by its weights, and reward those values if that grammar licenses the form."""

    name = "variational"
    source = "Yang 2002"
    default_sentences = 1_000_000
    batch_runs = 64  # enough to keep the lanes of the lockstep kernel busy
    memory_size = 1

    penalty: bool = setting(False, "yes: on a failure, move towards the values that were not drawn")
    batch: int = setting(1, "update only when successes lead failures, or trail them, by this many")
    irrelevant: float = setting(1.0, "multiplies the rate of a parameter to which the form is irrelevant")
    ambiguous: float = setting(1.0, "multiplies the rate of a parameter for which the form is ambiguous")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.batch <= 10**9, "batch must be from 1 to 10^9")
        for name, factor in (("irrelevant", self.irrelevant), ("ambiguous", self.ambiguous)):
            self.require(0 <= factor * self.rate <= 1, f"{name} must be from 0 to 1 / rate")

    @property
    def heeds_triggers(self) -> bool:
        return self.irrelevant != 1 or self.ambiguous != 1

    def update(self, situation: Situation, speech: Speech, choices: Choices) -> VariationalUpdate:
        rates = np.full((len(speech.forms), len(choices.first_node) - 1), float(self.rate))
        if self.heeds_triggers:
            classes = self._trigger_classes(situation, speech.forms)
            rates[classes == IRRELEVANT] *= self.irrelevant
            rates[classes == AMBIGUOUS] *= self.ambiguous
        return VariationalUpdate(rates, bool(self.penalty), int(self.batch))

    def accelerated(self, situation: Situation, sentences: int) -> Simulator | None:
        return lockstep_simulator(driver_for(self, situation, sentences))

    def account(self, situation: Situation, step: Step) -> tuple[str, str]:
        licensed = step.after.licenses(step.after.drawn, step.position)
        count = int(step.before.memory[LEAD]) + (1 if licensed else -1)
        if abs(count) < self.batch:
            outcome = f"the count is {count:+d} of ±{self.batch}"
        elif np.array_equal(step.before.weights, step.after.weights):
            outcome = "the weights stay"
        else:
            outcome = "its values gain weight" if licensed else "its values lose weight"
        verdict = "licenses the form" if licensed else "fails on the form"
        return situation.name_of(step.after.tested), f"the drawn grammar {verdict}, so {outcome}"

    def _trigger_classes(self, situation: Situation, forms: Array) -> Array:
        """Forms x parameters. A form that no grammar licenses is irrelevant to all."""
        known = forms != situation.space.outside
        classes = np.full((len(forms), len(parameters_in(situation))), IRRELEVANT)
        classes[known] = situation.trigger_classes(forms[known]).T
        return classes
