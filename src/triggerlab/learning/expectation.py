"""An expectation-driven learner, our reading of an idea of Nazarov and Jarosz.

On hearing a form, each parameter's weights move toward their posterior, given that a grammar drawn by those weights
licenses the form. Like the draw, the move is among the values that were open to the parameter.
"""

from dataclasses import dataclass
from typing import NamedTuple

from triggerlab.core.learner import Step
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.weights.chances import Chances, new_chances, weigh_choices
from triggerlab.learning.weights.child import LEAST_WEIGHT, Child
from triggerlab.learning.weights.choices import Choices
from triggerlab.learning.weights.learner import ParameterWeightLearner
from triggerlab.learning.weights.licensers import LicenserEdges, licenser_edges
from triggerlab.learning.weights.posterior import Posterior, add_posterior, new_posterior
from triggerlab.support.arrays import Array


class Workspace(NamedTuple):
    prior: Chances
    posterior: Posterior


class ExpectationUpdate(NamedTuple):
    rate: float
    licensers: LicenserEdges

    def learn(self, child: Child, form: int, stream: Array) -> bool:
        if not self.is_evidence(form):
            return False
        choices = child.choices
        prior, posterior = child.workspace.prior, child.workspace.posterior
        weigh_choices(choices, child.weights, prior)
        add_posterior(self.licensers, form, prior.of_value, posterior)

        for choice in range(len(choices.sizes)):
            met = posterior.of_choice[choice]
            if met == 0:
                continue
            parameter = choices.parameter_of[choice]
            for place in range(choices.sizes[choice]):
                value = choices.values[choice, place]
                gain = posterior.of_value[choice, value] - met * prior.of_value[choice, value]
                weight = child.weights[parameter, value] + self.rate * prior.total[choice] * gain
                child.weights[parameter, value] = max(weight, LEAST_WEIGHT)
                posterior.of_value[choice, value] = 0.0
            posterior.of_choice[choice] = 0.0
        return True

    def is_evidence(self, form: int) -> bool:
        """Whether some draws license the form and others do not."""
        return self.licensers.first[form] < self.licensers.end[form]

    def new_workspace(self, choices: Choices) -> Workspace:
        return Workspace(new_chances(choices), new_posterior(self.licensers, *choices.values.shape))


@dataclass(frozen=True, kw_only=True)
class Expectation(ParameterWeightLearner):
    """Move each parameter's weights towards their posterior, given that a drawn grammar licenses the form."""

    name = "expectation"
    source = "after Nazarov and Jarosz"
    default_sentences = 10_000
    sentence_cost = 1_000  # where diagrams have thousands of edges

    rate: float = setting(0.1, "how far the weights move towards the posterior")

    def update(self, situation: Situation, speech: Speech, choices: Choices) -> ExpectationUpdate:
        diagram = situation.licenser_diagram(speech.forms)
        # Under noise, every target has the same diagram.
        licensers = situation.space.cache.call(licenser_edges, diagram, choices)
        return ExpectationUpdate(float(self.rate), licensers)

    def account(self, situation: Situation, step: Step) -> tuple[str, str]:
        if step.rule.update.is_evidence(step.position):
            return "", "the weights move towards the grammars that license the form"
        return "", "every grammar or none licenses the form, so the weights stay"
