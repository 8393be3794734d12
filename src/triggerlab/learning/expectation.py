"""An expectation-driven learner, our reading of an idea of Nazarov and Jarosz.

On hearing a form, each parameter's weights move toward their posterior, given that a grammar drawn by those weights
licenses the form. Like the draw, the move is among the values that were open to the parameter.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import END
from triggerlab.core.learner import Step
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learning.parameter_weights.child import LEAST_WEIGHT, Child
from triggerlab.learning.parameter_weights.choices import Chances, Choices, new_chances, weigh_choices
from triggerlab.learning.parameter_weights.learner import ParameterWeightLearner
from triggerlab.learning.parameter_weights.licensers import CHILD, CHOICE, PARENT, VALUE, LicenserEdges, licenser_edges
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined

_NEAR_UNDERFLOW = 1e-250


class Workspace(NamedTuple):
    prior: Chances
    posterior: "Posterior"


class ExpectationUpdate(NamedTuple):
    rate: float
    licensers: LicenserEdges

    def learn(self, child: Child, form: int, stream: Array) -> bool:
        if not self.is_evidence(form):
            return False
        choices = child.choices
        prior, posterior = child.workspace.prior, child.workspace.posterior
        weigh_choices(choices, child.weights, prior)
        _add_posterior(self.licensers, form, prior.of_value, posterior)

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
        return Workspace(new_chances(choices), _new_posterior(self.licensers, *choices.values.shape))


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


# The posterior is exact: one pass up the form's diagram and one down, as in the forward-backward algorithm.


class Posterior(NamedTuple):
    """A choice counts as met only on the paths where it makes a difference. On the others, it tells nothing."""

    of_value: Array  # choices x values: the posterior chance of meeting the choice and taking the value
    of_choice: Array  # and of meeting it at all
    below: Array  # for each node, the chance of getting from it to the end
    above: Array  # for each node, the posterior chance of passing it, divided by `below`


def _new_posterior(licensers: LicenserEdges, choices: int, values: int) -> Posterior:
    below, above = np.zeros((2, licensers.nodes))
    return Posterior(np.zeros((choices, values)), np.zeros(choices), below, above)


@inlined
def _add_posterior(licensers: LicenserEdges, form: int, prior: Array, posterior: Posterior) -> None:
    """Add to the first two arrays of `posterior`. The form must have edges, and `prior` is choices x values."""
    edges = licensers.edges[licensers.first[form] : licensers.end[form]]
    below, above = posterior.below, posterior.above
    node, total = edges[0, PARENT], 0.0
    below[END], above[END] = 1.0, 0.0
    for edge in range(len(edges)):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        so_far = total if parent == node else 0.0
        node, total = parent, so_far + prior[edges[edge, CHOICE], edges[edge, VALUE]] * below[child]
        below[node], above[node] = total, 0.0
    if total < _NEAR_UNDERFLOW:
        _add_by_logarithms(edges, prior, posterior)
        return
    above[node] = 1 / total
    for edge in range(len(edges) - 1, -1, -1):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        choice, value = edges[edge, CHOICE], edges[edge, VALUE]
        passing = above[parent] * prior[choice, value]
        above[child] += passing
        _add_edge(posterior, choice, value, passing * below[child])


@inlined
def _add_by_logarithms(edges: Array, prior: Array, posterior: Posterior) -> None:
    below, above = posterior.below, posterior.above
    for edge in range(len(edges)):
        below[edges[edge, PARENT]], above[edges[edge, CHILD]] = -np.inf, -np.inf
    below[END] = 0.0
    for edge in range(len(edges)):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        step = math.log(prior[edges[edge, CHOICE], edges[edge, VALUE]])
        below[parent] = np.logaddexp(below[parent], step + below[child])
    root = edges[-1, PARENT]
    above[root] = -below[root]
    for edge in range(len(edges) - 1, -1, -1):
        parent, child = edges[edge, PARENT], edges[edge, CHILD]
        choice, value = edges[edge, CHOICE], edges[edge, VALUE]
        passing = above[parent] + math.log(prior[choice, value])
        above[child] = np.logaddexp(above[child], passing)
        _add_edge(posterior, choice, value, math.exp(passing + below[child]))


@inlined
def _add_edge(posterior: Posterior, choice: int, value: int, chance: float) -> None:
    posterior.of_value[choice, value] += chance
    posterior.of_choice[choice] += chance
