"""A researcher's own learner with weights, defined by how it moves them on hearing one form."""

import logging
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.core.speech import Speech, drawn_speech
from triggerlab.learning.own.settings import OwnSettings
from triggerlab.learning.own.translation import OwnUpdate, Way, attributes_used, first_way_that_compiles, translated
from triggerlab.learning.weights.child import Child
from triggerlab.learning.weights.choices import Choices
from triggerlab.learning.weights.learner import ParameterWeightLearner
from triggerlab.learning.weights.rule import WeightRule
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError


class WeightLearner(OwnSettings, ParameterWeightLearner):
    """Subclass this and write `learn`. Annotated attributes, such as `boost: float = 0.2`, become settings."""

    default_sentences = 100_000

    def learn(self, child: Child, form: int, stream: Array) -> None:
        """Hear one form, and move the child's weights."""
        raise NotImplementedError

    def tables(self, space: GrammarSpace, forms: Sequence[str]) -> Mapping[str, Any]:
        """What `learn` needs to know of the space, by name. Each becomes an attribute, and lists become arrays.

        `learn` is given a form as its position in `forms`.
        """
        return {}

    def prepare(self, situation: Situation) -> None:
        self.rule(situation, drawn_speech(situation.schedule, 1))

    def rule(self, situation: Situation, speech: Speech) -> WeightRule:
        rule = super().rule(situation, speech)
        own = rule.update.own  # type: ignore[attr-defined]
        if "_way" not in vars(self):
            self._note(*first_way_that_compiles(own, rule))
        way: Way | None = vars(self)["_way"]
        return rule._replace(update=OwnUpdate(translated(own, way))) if way else rule

    def update(self, situation: Situation, speech: Speech, choices: Choices) -> OwnUpdate:
        """The rule as plain Python, in a copy of the learner that has its tables."""
        if type(self).learn is WeightLearner.learn:
            raise TriggerlabError(f"{self.name} needs a method learn(self, child, form, stream).")
        if "random" in attributes_used(self):
            raise TriggerlabError(
                f"{self.name} uses `random`, so a seed could not repeat its results. Use child.uniform(stream)."
            )
        space, own = situation.space, copy(self)
        tables = self.tables(space, [space.spell_form(form) for form in speech.forms.tolist()])
        vars(own).update({name: _as_array(table) for name, table in tables.items()})
        return OwnUpdate(own)

    def _note(self, way: Way | None, reason: str) -> None:
        """The finding goes to a cluster's workers with the learner, so that they do not say it again."""
        vars(self).update(_way=way, compiled=way is not None)
        if reason:
            logging.getLogger("triggerlab").warning(
                f"{self.name} runs in plain Python, which is far slower, because Numba cannot compile it. {reason}"
            )


def _as_array(table: Any) -> Any:
    """Only a list of numbers, or of equally long lists of them."""
    if isinstance(table, list):
        try:
            array = np.array(table)
        except ValueError:
            return table
        return array if array.dtype.kind in "biuf" else table
    return table
