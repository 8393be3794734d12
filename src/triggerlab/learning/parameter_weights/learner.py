"""The base of learners that hold a weight for each value of each parameter. A subclass gives its `update`."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np

from triggerlab.core.favoured import first_weights
from triggerlab.core.learner import Holding, Learner, Step
from triggerlab.core.rule import Rule, Stop
from triggerlab.core.runs import Runs
from triggerlab.core.settings import Settings, setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.core.weight_columns import SET, WEIGHT, named_weights, weights_in
from triggerlab.learning.needs import listed_situation, parameters_in
from triggerlab.learning.parameter_weights.child import LEAST_WEIGHT, Child
from triggerlab.learning.parameter_weights.choices import Choices
from triggerlab.learning.parameter_weights.draws import new_draw
from triggerlab.learning.parameter_weights.grammars import grammars_in, mean_shares
from triggerlab.learning.parameter_weights.rule import Update, WeightRule
from triggerlab.learning.parameter_weights.stopping import UNSET, languages_in
from triggerlab.support.arrays import Array
from triggerlab.support.streams import new_stream, open_stream

LEAST_THRESHOLD = 1e-9


@dataclass(frozen=True, kw_only=True)
class WeightSettings(Settings):
    """Those of every learner with weights, whether ours or a researcher's."""

    memory_size: ClassVar[int] = 0  # how many numbers `child.memory` has

    rate: float = setting(0.001, "how far the weights move at an update")
    threshold: float = setting(0.02, "a parameter is set once a value has all but this much weight; 0: never stop")
    illegal: Literal["avoid", "redraw"] = setting(
        "avoid", "avoid: draw each parameter among the values that are still legal; redraw: draw all again if illegal"
    )

    def __post_init__(self) -> None:
        require = partial(Settings.require, self)  # a researcher may have a method of that name
        require(0 < self.rate <= 1, "rate must be above 0 and at most 1")
        require(self.illegal in ("avoid", "redraw"), "illegal must be avoid or redraw")
        require(
            self.threshold == 0 or LEAST_THRESHOLD <= self.threshold < 0.5,
            f"threshold must be 0, or from {LEAST_THRESHOLD:g} to below 0.5",
        )


@dataclass(frozen=True, kw_only=True)
class ParameterWeightLearner(WeightSettings, Learner):
    """Holds a weight for each value of each parameter. Its grammar has the heaviest values that are legal."""

    default_runs = 100
    holds = Holding.PARAMETER_WEIGHTS
    stops = Stop.WHEN_DONE
    reported = ("weights", "set_at")
    thinned_trace = True

    def update(self, situation: Situation, speech: Speech, choices: Choices) -> Update:
        """What it does on hearing one form."""
        raise NotImplementedError

    def account(self, situation: Situation, step: Step) -> tuple[str, str]:
        """For a trace: the grammar that it tried, if any, and what came of the sentence."""
        return "", "the weights stay" if np.array_equal(step.before.weights, step.after.weights) else "the weights move"

    def rule(self, situation: Situation, speech: Speech) -> WeightRule:
        weights = first_weights(parameters_in(situation), situation.start)
        redraws, may_stop = self.illegal == "redraw", self.threshold > 0 and situation.allows_stopping
        choices, grammars = grammars_in(situation, redraws=redraws)
        return WeightRule(
            update=self.update(situation, speech, choices),
            space=situation.compiled_space(speech.forms),
            choices=choices,
            grammars=grammars,
            languages=languages_in(situation, redraws=redraws, needed=may_stop),
            first_weights=np.maximum(weights, LEAST_WEIGHT),
            threshold=float(self.threshold),
            may_stop=may_stop,
            memory_size=self.memory_size,
        )

    def stop_rule(self, situation: Situation, rule: Rule[Child]) -> Stop:
        return super().stop_rule(situation, rule) if self.threshold else Stop.NEVER

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        tried, why = self.account(situation, step)
        return tried, f"{why}; every parameter that matters is now set" if step.after.finished[0] else why

    def values(self, situation: Situation, states: Child) -> dict[str, Array]:
        return named_weights(parameters_in(situation), states.weights)

    def details(self, situation: Situation, states: Child) -> dict[str, Array]:
        weights = {WEIGHT + name: column for name, column in self.values(situation, states).items()}
        times = np.where(states.set_at == UNSET, np.nan, states.set_at)
        return weights | {SET + each.name: times[..., place] for place, each in enumerate(parameters_in(situation))}

    def speech_shares(self, situation: Situation, runs: Runs) -> Array:
        """Once grown, it speaks by its weights. This is each listed grammar's share of what these runs would say."""
        space = listed_situation(self, situation).space
        weights = np.maximum(weights_in(space.parameters, runs.details), LEAST_WEIGHT)
        return mean_shares(space, weights, redraws=self.illegal == "redraw")

    def drawn_grammars(self, situation: Situation, runs: Runs, key: np.uint64) -> Array:
        """A row for each run: a grammar that it might use, drawn by its final weights."""
        weights = np.maximum(weights_in(parameters_in(situation), runs.details), LEAST_WEIGHT)
        choices, grammars = grammars_in(situation, redraws=self.illegal == "redraw")
        draw, stream = new_draw(choices, grammars), new_stream()
        values, had = np.zeros((2, weights.shape[1]), np.int32)
        drawn = np.zeros((len(weights), situation.width), np.int32)
        with np.errstate(over="ignore"):  # the generator wraps round on purpose
            for run, grammar in enumerate(drawn):
                open_stream(stream, key, run)
                draw.draw_values(choices, weights[run], stream, values, had)
                grammars.find_grammar(choices, values, grammar)
        return drawn

    @property
    def stream_name(self) -> str:
        """Both ways to draw use the same random numbers, so they give the same runs where every setting is legal."""
        return self.with_settings(illegal="avoid").spec

    def as_in(self, version: str) -> Self:
        return self.with_settings(illegal="redraw") if version == "0.1.0" else self
