"""A researcher's own learner, defined by what it does on hearing one form."""

import inspect
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import Field, dataclass, fields
from fractions import Fraction
from typing import Any, Self

import numpy as np

from triggerlab.core.learner import AnyScenario, Event, Learner, NoChainError, Simulator
from triggerlab.core.process import Process
from triggerlab.learners.finite.jumps import jump_simulator
from triggerlab.learners.finite.stepping import require_listed
from triggerlab.learners.own.chain import rule_process
from triggerlab.learners.own.rule import Follower
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError


class RuleLearner(Learner):
    """Subclass this and write `step`. Annotated attributes, such as `patience: int = 2`, become settings.

    A state is a grammar's name, unless `begin` and `grammar` say otherwise. Then it is any hashable value.
    """

    compiled = False

    def step(self, space: Space, state: Any, form: str) -> Mapping[Any, float | Fraction]:
        """Each next state with its chance. Answers are remembered, so they must depend on nothing else."""
        raise TriggerlabError(f"{type(self).__name__} needs a method step(self, space, state, form).")

    def begin(self, grammar: str) -> Hashable:
        """The state of a learner that starts with this grammar."""
        return grammar

    def grammar(self, state: Any) -> str:
        """The grammar that a learner in this state holds."""
        return state

    def process(self, scenario: ListedScenario) -> Process:
        return rule_process(self, scenario)

    def simulator(self, scenario: AnyScenario) -> Simulator:
        listed = require_listed(scenario)
        try:
            return jump_simulator(self.process(listed), listed)
        except NoChainError:
            return Follower(self, listed).simulate

    def trace(self, scenario: AnyScenario, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        return Follower(self, require_listed(scenario)).trace(key, sentences, hear)

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls) and "__dataclass_fields__" not in vars(cls):
            raise TriggerlabError(
                f"{cls.__name__} has its own __init__, so results could not record its settings. "
                "Declare each as an attribute instead, as in `patience: int = 2`."
            )
        if "name" not in vars(cls):
            cls.name = cls.__name__
        # Annotations that are text can only be read while the author's script is still running.
        with suppress(NameError):
            cls.__annotations__ = inspect.get_annotations(cls, eval_str=True)

    def __new__(cls, *_: Any, **__: Any) -> Self:
        cls.setting_fields()
        return super().__new__(cls)

    @classmethod
    def setting_fields(cls) -> tuple[Field[Any], ...]:
        """Make the class a dataclass if its author did not. This waits so that a decorator of theirs goes first."""
        if "__dataclass_fields__" not in vars(cls):
            inherited = getattr(cls, "__dataclass_params__", None)
            dataclass(kw_only=True, frozen=bool(inherited and inherited.frozen))(cls)
        return fields(cls)
