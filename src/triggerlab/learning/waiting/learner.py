"""The waiting learner, as the commands meet it. Its rule is in `rule.py`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triggerlab.core.favoured import favoured_values, first_weights
from triggerlab.core.learner import Holding, Learner, Step
from triggerlab.core.parameters import Parameter
from triggerlab.core.process import Process
from triggerlab.core.rule import Stop
from triggerlab.core.situation import ROUNDING, Situation
from triggerlab.core.speech import Speech
from triggerlab.core.weight_columns import SET, named_weights
from triggerlab.learning.finite.alike_forms import alike_forms
from triggerlab.learning.needs import listed_situation, parameters_in
from triggerlab.learning.parameter_weights.grammars import grammars_in
from triggerlab.learning.waiting.agreement import UNSET, agreement_in
from triggerlab.learning.waiting.chain import waiting_process
from triggerlab.learning.waiting.rule import WaitingRule, WaitingState, values_phrase
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.streams import seed_word


@dataclass(frozen=True, kw_only=True)
class Waiting(Learner):
    """Set a parameter, for good, only when every grammar that could have produced the form agrees on it."""

    name = "waiting"
    source = "our definition, after Sakas and Fodor 2012"
    holds = Holding.PARAMETER_WEIGHTS
    stops = Stop.WHEN_DONE
    reported = ("values", "set_at")

    def rule(self, situation: Situation, speech: Speech) -> WaitingRule:
        return self._rule(situation, speech.forms, may_stop=situation.allows_stopping)

    def process(self, situation: Situation) -> Process:
        listed = listed_situation(self, situation)
        classes = alike_forms(listed.space, listed.environment.forms)
        return waiting_process(self._rule(listed, classes.examples, may_stop=False), classes, listed)

    def values(self, situation: Situation, states: WaitingState) -> dict[str, Array]:
        """As weights: 1 or 0 once a parameter is set, and equal until then."""
        parameters = parameters_in(situation)
        counts = np.array([len(parameter.values) for parameter in parameters])
        values = states.values[..., None]
        weights = np.where(values == UNSET, 1 / counts[:, None], values == np.arange(counts.max()))
        return named_weights(parameters, weights)

    def details(self, situation: Situation, states: WaitingState) -> dict[str, Array]:
        times = np.where(states.set_at == UNSET, np.nan, states.set_at)
        settings = {SET + each.name: times[..., place] for place, each in enumerate(parameters_in(situation))}
        return super().details(situation, states) | settings

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        new = np.where(step.before.values == UNSET, step.after.values, UNSET)
        if (new == UNSET).all():
            return "", "it settles no parameter that is unset"
        return "", f"every grammar that fits has {values_phrase(parameters_in(situation), new)}, which is now set"

    def as_in(self, version: str) -> "Waiting":
        return _AsInSecondRelease() if version == "0.2.0" else self

    def _default(self, parameters: Sequence[Parameter], parameter: int, start: str) -> int:
        """The value to which the start gives the largest share."""
        shares = first_weights(parameters, start)[parameter]
        largest = np.flatnonzero(np.isclose(shares, shares.max(), rtol=ROUNDING, atol=0))
        if len(largest) > 1:
            raise TriggerlabError(
                f"waiting takes the value with the largest share as its default, and --start {start} gives "
                f"{parameters[parameter].name} no such value. Name the default, and leave out its share."
            )
        return int(largest[0])

    def _preferences(self, defaults: Array, values: int) -> Array:
        """Each parameter's default, and then its other values in order."""
        return np.argsort(np.arange(values) != defaults[:, None], axis=1, kind="stable")

    def _rule(self, situation: Situation, forms: Array, *, may_stop: bool) -> WaitingRule:
        parameters = parameters_in(situation)
        defaults = np.zeros(len(parameters), np.int32)
        for parameter in favoured_values(parameters, situation.start):
            defaults[parameter] = self._default(parameters, parameter, situation.start)
        choices, grammars = grammars_in(situation, redraws=True)
        licensers = situation.licenser_diagram(forms, strict=True)
        return WaitingRule(
            agreement=situation.space.cache.call(agreement_in, licensers),
            defaults=defaults,
            preferences=self._preferences(defaults, choices.values.shape[1]),
            may_stop=may_stop,
            space=situation.compiled_space(forms[:1]),
            choices=choices,
            grammars=grammars,
        )


class _AsInSecondRelease(Waiting):
    """For finishing a simulation that 0.2.0 began. It ignored the shares of a start, and broke ties by a hash."""

    def _default(self, parameters: Sequence[Parameter], parameter: int, start: str) -> int:
        value, _ = favoured_values(parameters, start)[parameter]
        return value

    def _preferences(self, defaults: Array, values: int) -> Array:
        keys = np.arange(len(defaults) * values).reshape(-1, values)
        return np.argsort(~seed_word(np.uint64(0), keys, 0), axis=1)  # type: ignore[arg-type]
