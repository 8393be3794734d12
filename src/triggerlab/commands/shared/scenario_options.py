"""The options that describe a scenario, declared once for every command that takes them all."""

from collections.abc import Mapping
from typing import TypeAlias, TypedDict

from triggerlab.commands.shared.inputs import Inputs
from triggerlab.commands.shared.loading import LearnerLike, Several
from triggerlab.learning.catalogue import DEFAULT_LEARNER

Targets: TypeAlias = Several[str | int | Mapping[str, object]] | None
Learners: TypeAlias = Several[LearnerLike]
Without: TypeAlias = Several[str] | None
Counts: TypeAlias = Several[int | str] | None


class ScenarioOptions(TypedDict, total=False):
    target: Targets
    learner: Learners
    start: str | int
    success: str
    noise: float | str
    noise_model: str
    input: Inputs
    without: Without


DEFAULTS: ScenarioOptions = {
    "target": None,
    "learner": DEFAULT_LEARNER,
    "start": "random",
    "success": "language",
    "noise": 0,
    "noise_model": "speakers",
    "input": None,
    "without": None,
}
