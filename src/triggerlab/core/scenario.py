"""One question's worth of choices: a space, what is heard, a learner, where it starts and what counts as success."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import ClassVar, Self

import numpy as np

from triggerlab.core.environment import Environment, Input, community, mixture, speaker
from triggerlab.core.guards import coverage
from triggerlab.core.learner import Learner
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, Mask, shares
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TriggerlabError, unknown

STARTS = ("random", "others", "farthest", "worst")
SUCCESSES = ("language", "grammar", "superset")
NOISE_MODELS = ("speakers", "foreign")
NO_OTHER_GRAMMARS = "Noise comes from other grammars, and there are none here. Use a larger space, or no noise."
ROUNDING = 1e-13  # sums of chances that are equal on paper may differ in their last bits


@dataclass(frozen=True, eq=False, kw_only=True)
class Conditions:
    """The choices that mean the same in listed and unlisted spaces."""

    learner: Learner
    start: str = "random"  # one of STARTS, a grammar, or fixed values
    success: str = "language"
    noise: float = 0.0
    noise_model: str = "speakers"  # under "foreign", noise is never a form of the target
    input: Input | None = None

    _free_of_noise: ClassVar[tuple[str, ...]] = ("signal", "goal")

    def __post_init__(self) -> None:
        if self.success not in SUCCESSES:
            raise unknown("kind of success", self.success, SUCCESSES)
        if self.noise_model not in NOISE_MODELS:
            raise unknown("noise model", self.noise_model, NOISE_MODELS)
        if not 0 <= self.noise <= 1:
            raise TriggerlabError(f"Noise is a share from 0 to 1, such as 0.08 or 8%, not {self.noise:g}.")

    @cached_property
    def signal(self) -> Environment:
        """What is heard apart from noise."""
        raise NotImplementedError

    @cached_property
    def background(self) -> Environment:
        """What the noise consists of."""
        raise NotImplementedError

    @cached_property
    def environment(self) -> Environment:
        return mixture(self.signal, self.background, self.noise) if self.noise else self.signal

    def at_noise(self, level: float) -> Self:
        """The same at another level of noise, sharing the work that does not depend on it."""
        other = replace(self, noise=level)
        shared = [*self._free_of_noise, "background"] if level else self._free_of_noise
        vars(other).update({name: getattr(self, name) for name in shared})
        return other


@dataclass(frozen=True, eq=False, kw_only=True)
class Scenario(Conditions):
    space: Space
    target: int | None  # None with an `input`: whichever grammars license the most of it
    exact: bool = False
    heard: Environment | None = None  # replaces speakers and input alike, as when a population changes

    _free_of_noise = ("signal", "goal", "models", "starts")

    @property
    def target_name(self) -> str:
        return "input" if self.target is None else self.space.names[self.target]

    def names_of(self, grammars: Array) -> list[str]:
        return self.space.names_of(grammars)

    @cached_property
    def models(self) -> Mask:
        """The target, or without one the grammars that license the most input."""
        if self.target is not None:
            return self.space.only(self.target)
        covered = coverage(self.space.by_form, self.signal)
        return covered == covered.max() if self.exact else covered >= covered.max() * (1 - ROUNDING)

    @cached_property
    def goal(self) -> Mask:
        """The grammars that count as success. Among mixed speakers there is no target, so none does."""
        if self.heard is not None:
            return np.zeros(len(self.space), bool)
        if self.target is None or self.success == "grammar":
            return self.models
        if self.success == "language":
            return self.space.language_of == self.space.language_of[self.target]
        return self.space.shared_forms(self.target) == self.space.sizes[self.target]

    @cached_property
    def signal(self) -> Environment:
        if self.heard is not None:
            return self.heard
        if self.input is not None:
            return self.input.environment(self.space.form_numbers, self.exact)
        assert self.target is not None
        return speaker(self.space, self.target, self.exact)

    @cached_property
    def background(self) -> Environment:
        if self.models.all():
            raise TriggerlabError(NO_OTHER_GRAMMARS)
        others = community(self.space, shares(~self.models, self.exact))
        if self.noise_model == "speakers":
            return others
        foreign = ~np.isin(others.forms, self.space.licensed[self.models].indices)
        if not foreign.any():
            raise TriggerlabError(
                f"{self.target_name} licenses every form, so no noise is foreign to it. Use --noise-model speakers."
            )
        return Environment(others.forms[foreign], others.chances[foreign] / others.chances[foreign].sum())

    @cached_property
    def clean(self) -> bool:
        """Whether a successful grammar licenses all that is heard. Only then does a finite learner stop at success."""
        if self.noise or self.heard is not None:
            return False
        if self.input is None:
            return True
        covered = self.space.by_form[:, self.signal.forms].sum(axis=1)
        return bool((covered[self.goal] == len(self.signal.forms)).all())

    @cached_property
    def starts(self) -> Mask:
        """The grammars that a learner starts from, each as likely. Analyses narrow 'worst' to one of them."""
        if self.start in ("random", "worst"):
            return np.ones(len(self.space), bool)
        if self.start == "others":
            if self.goal.all():
                raise TriggerlabError(f"Every grammar succeeds for {self.target_name}. Use --start random.")
            return ~self.goal
        if self.start == "farthest":
            return self.distances == self.distances.max()
        return self.space.matching(self.start)

    @cached_property
    def distances(self) -> Array:
        """How many parameters each grammar has wrong."""
        return reduce(np.minimum, map(self.space.distances, np.flatnonzero(self.models).tolist()))
