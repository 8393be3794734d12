"""One question's worth of choices: a learner in a situation."""

from dataclasses import dataclass

from triggerlab.core.learner import Learner
from triggerlab.core.situation import Situation


@dataclass(frozen=True, eq=False, kw_only=True)
class Scenario(Situation):
    learner: Learner
