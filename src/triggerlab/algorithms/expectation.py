"""An expectation-driven learner, after Nazarov and Jarosz: move the weights towards their posterior."""

from dataclasses import dataclass

import numpy as np

from triggerlab.algorithms.weights.cohort import LICENSED
from triggerlab.algorithms.weights.diagrams import END, diagrams_of
from triggerlab.algorithms.weights.learner import WeightLearner
from triggerlab.algorithms.weights.posterior import Posterior
from triggerlab.core.environment import Environment
from triggerlab.core.learner import setting
from triggerlab.core.space import Space
from triggerlab.support.arrays import Array


@dataclass(frozen=True, kw_only=True)
class Expectation(WeightLearner):
    """Move each parameter's weights towards their posterior, given that a drawn grammar licenses the form."""

    name = "expectation"
    source = "after Nazarov and Jarosz"
    default_sentences = 10_000

    rate: float = setting(0.1, "how far the weights move towards the posterior")

    def rule(self, space: Space, environment: Environment) -> Posterior:
        diagrams, count = diagrams_of(space, environment.forms), len(environment.forms)
        bounds = np.append(np.cumsum(environment.chances)[:-1], np.inf)
        guide = bounds.searchsorted(np.arange(count) / count)
        nodes = int(diagrams.parent.max(initial=END)) + 1
        return Posterior(float(self.rate), environment.forms.astype(np.int64), bounds, guide, diagrams, nodes)

    def account(self, space: Space, before: Array, after: Array) -> tuple[str, str]:
        if after[LICENSED]:
            return "", "the weights move towards the grammars that license the form"
        return "", "every grammar or none licenses the form, so the weights stay"
