"""An expectation-driven learner, after Nazarov and Jarosz: move the weights towards their posterior."""

from dataclasses import dataclass

import numpy as np

from triggerlab.core.environment import Environment
from triggerlab.core.learner import setting
from triggerlab.learners.weights.cohort import LICENSED
from triggerlab.learners.weights.diagrams import END, PARENT, diagrams_of
from triggerlab.learners.weights.learner import WeightLearner
from triggerlab.learners.weights.posterior import Posterior
from triggerlab.spaces.listed.space import Space
from triggerlab.support.alias_tables import alias_table
from triggerlab.support.arrays import Array


@dataclass(frozen=True, kw_only=True)
class Expectation(WeightLearner):
    """Move each parameter's weights towards their posterior, given that a drawn grammar licenses the form."""

    name = "expectation"
    source = "after Nazarov and Jarosz"
    default_sentences = 10_000
    sentence_cost = 1_000  # where diagrams have thousands of edges

    rate: float = setting(0.1, "how far the weights move towards the posterior")

    def rule(self, space: Space, environment: Environment) -> Posterior:
        forms, diagrams = environment.forms.astype(np.int64), diagrams_of(space, environment.forms)
        nodes = int(diagrams.edges[:, PARENT].max(initial=END)) + 1
        return Posterior(float(self.rate), forms, alias_table(environment.chances), diagrams, nodes)

    def account(self, space: Space, before: Array, after: Array) -> tuple[str, str]:
        if after[LICENSED]:
            return "", "the weights move towards the grammars that license the form"
        return "", "every grammar or none licenses the form, so the weights stay"
