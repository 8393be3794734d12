"""A researcher's own learner with weights, defined by how it moves them on hearing one form."""

import inspect
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from triggerlab.core.learner import Learner
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.core.speech import Speech
from triggerlab.learning.driver import driver_for
from triggerlab.learning.own.settings import OwnSettings, StandIn
from triggerlab.learning.parameter_weights.child import Child
from triggerlab.learning.parameter_weights.choices import Choices
from triggerlab.learning.parameter_weights.learner import ParameterWeightLearner, WeightSettings
from triggerlab.support.arguments import Kind, kind_and_fields, users_kind
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.fingerprints import Ingredients, Methods, is_users, names_in


class WeightLearner(OwnSettings, WeightSettings):
    """Subclass this and write `learn`. Annotated attributes, such as `boost: float = 0.2`, become settings."""

    def learn(self, child: Child, form: int, stream: Array) -> None:
        """Hear one form, and move the child's weights."""
        raise NotImplementedError

    def tables(self, space: GrammarSpace, forms: Sequence[str]) -> Mapping[str, Any]:
        """What `learn` needs to know of the space, by name. Each becomes an attribute, and lists become arrays.

        `learn` is given a form as its position in `forms`.
        """
        return {}

    def as_learner(self) -> Learner:
        return FollowedWeights(self)


class OwnUpdate(NamedTuple):
    own: WeightLearner  # a copy that has its tables

    def learn(self, child: Child, form: int, stream: Array) -> bool:
        self.own.learn(child, form, stream)
        return True

    def new_workspace(self, choices: Choices) -> tuple[()]:
        return ()


@dataclass(frozen=True)
class FollowedWeights(StandIn, ParameterWeightLearner):
    """What the commands are given for a WeightLearner."""

    definition: WeightLearner

    default_sentences = 100_000

    def __post_init__(self) -> None:
        for name in ("rate", "threshold", "illegal", "memory_size"):
            object.__setattr__(self, name, getattr(self.definition, name))

    def prepare(self, situation: Situation) -> None:
        """The finding goes to other processes with the learner, so that they do not try again."""
        object.__setattr__(self, "compiled", driver_for(self, situation, 1).compiles())

    def update(self, situation: Situation, speech: Speech, choices: Choices) -> OwnUpdate:
        own, space = copy(self.definition), situation.space
        if type(own).learn is WeightLearner.learn:
            raise TriggerlabError(f"{self.name} needs a method learn(self, child, form, stream).")
        if any("random" in names_in(method) for method in _methods_reached(own).values()):
            raise TriggerlabError(
                f"{self.name} uses `random`, so a seed could not repeat its results. Use child.uniform(stream)."
            )
        tables = own.tables(space, [space.spell_form(form) for form in speech.forms.tolist()])
        vars(own).update({name: _as_array(table) for name, table in tables.items()})
        return OwnUpdate(own)


@kind_and_fields.register
def _as_kernels_see_it(learner: WeightLearner) -> tuple[Kind, tuple[Any, ...]]:
    """Only the methods and attributes that `learn` reaches."""
    methods = _methods_reached(learner)
    names = [name for function in Ingredients(methods.values()).functions for name in names_in(function)]
    fields = {name: getattr(learner, name) for name in names if name not in methods and hasattr(learner, name)}
    return users_kind(learner.name, tuple(fields), methods), tuple(fields.values())


def _methods_reached(learner: WeightLearner) -> Methods:
    """`learn`, and the learner's methods that it calls, directly or not."""
    methods = dict(inspect.getmembers_static(learner, lambda each: isinstance(each, FunctionType) and is_users(each)))
    reached = Ingredients([type(learner).learn], [methods]).functions
    return {name: method for name, method in methods.items() if method in reached}


def _as_array(table: Any) -> Any:
    """Only a list of numbers, or of equally long lists of them."""
    if isinstance(table, list):
        try:
            array = np.array(table)
        except ValueError:
            return table
        return array if array.dtype.kind in "biuf" else table
    return table
