"""The settings of the No-Defaults Learner, and its rules as the driver takes them: from `tables.py`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.core.favoured import first_weights
from triggerlab.core.learner import Holding, Learner, Step
from triggerlab.core.rule import SAME, Stop
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.space import GrammarSpace
from triggerlab.core.speech import Speech
from triggerlab.core.weight_columns import SET
from triggerlab.grammars.capabilities import is_listed
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.ndl.cues import FORCES
from triggerlab.learning.ndl.tables import (
    AFTER_ITOC,
    AT_ITOC,
    BEFORE_ITOC,
    FIRST_CHANGED,
    LAST_CHANGED,
    PARAMETERS,
    SCALE,
    SHIFT,
    SIDES,
    STAGE_READS,
    tables_for,
)
from triggerlab.learning.needs import listed_situation
from triggerlab.support.alias_tables import AliasTables, alias_tables, draw
from triggerlab.support.arrays import Array, Mask, offsets_of
from triggerlab.support.errors import listing

_COUNT = len(PARAMETERS)
_READS = np.array([[PARAMETERS.index(name) for name in reads] + [-1] * (3 - len(reads)) for reads in STAGE_READS])
_FIRST_CONTEXT = offsets_of(np.array([len(SIDES) ** len(reads) for reads in STAGE_READS]))
_JUST_BELOW, _JUST_ABOVE = np.nextafter(0.5, 0), np.nextafter(0.5, 1)
_UNSET = _ILLEGAL = -1


class NdlState(NamedTuple):
    weights: Array
    set_at: Array  # since which sentence each weight has been on its side of 0.5
    sides: Array
    lowest: Array  # a weight is on that side while it is within these two
    highest: Array
    contexts: Array  # one for each stage


class NdlRule(NamedTuple):
    map_of: Array
    maps: Array
    columns: AliasTables  # for each form, its column of `map_of`; the form outside the space stands for several
    first_weights: Array
    settings: Array  # of each grammar, in the rules' order
    grammar_of: Array  # for each setting, read as bits
    goal: Mask

    def hear(self, state: NdlState, form: int, heard: int, stream: Array) -> int:
        column = self.columns.offsets[np.uint64(form)]
        if self.columns.offsets[np.uint64(form + 1)] > column + 1:
            column = draw(self.columns, form, stream)
        self.apply_stage(state, BEFORE_ITOC, column, heard)
        self.apply_stage(state, AT_ITOC, column, heard)
        self.apply_stage(state, AFTER_ITOC, column, heard)
        return SAME

    def apply_stage(self, state: NdlState, stage: int, column: int, heard: int) -> None:
        linear = self.maps[self.map_of[state.contexts[stage], np.uint64(column)]]
        on_its_side = True
        for parameter in range(FIRST_CHANGED[stage], LAST_CHANGED[stage] + 1):
            weight = linear[SCALE, parameter] * state.weights[parameter] + linear[SHIFT, parameter]
            state.weights[parameter] = weight
            on_its_side &= (state.lowest[parameter] <= weight) & (weight <= state.highest[parameter])
        if not on_its_side:
            self.note_sides(state, heard + 1)

    def note_sides(self, state: NdlState, heard: int) -> None:
        for parameter in range(len(state.weights)):
            side = int(state.weights[parameter] > 0.5) - int(state.weights[parameter] < 0.5)
            if side != state.sides[parameter]:
                state.set_at[parameter] = heard if side else _UNSET
            state.sides[parameter] = side
            state.lowest[parameter] = 0.0 if side < 0 else _JUST_ABOVE if side else 0.5
            state.highest[parameter] = 1.0 if side > 0 else _JUST_BELOW if side else 0.5
        for stage in range(len(_READS)):
            context = 0
            for parameter in _READS[stage]:
                if parameter >= 0:
                    context = 3 * context + state.sides[parameter] + 1
            state.contexts[stage] = _FIRST_CONTEXT[stage] + context

    def begin(self, state: NdlState, stream: Array) -> int:
        for parameter in range(len(state.weights)):
            state.weights[parameter] = self.first_weights[parameter]
            state.sides[parameter] = 0
            state.set_at[parameter] = _UNSET
        self.note_sides(state, 0)
        return SAME

    def judge(self, state: NdlState, out: Array) -> bool:
        """Its grammar has 1 wherever the weight is high."""
        bits = 0
        for parameter in range(len(state.weights)):
            bits |= int(state.sides[parameter] > 0) << parameter
        out[0] = self.grammar_of[bits] if self.grammar_of[bits] != _ILLEGAL else self.nearest_legal(state)
        return self.goal[out[0]]

    def nearest_legal(self, state: NdlState) -> int:
        """The grammar whose values are least far from the weights in all."""
        nearest, least = 0, np.inf
        for grammar in range(len(self.settings)):
            distance = 0.0
            for parameter in range(len(state.weights)):
                distance += abs(state.weights[parameter] - self.settings[grammar, parameter])
            if distance < least - 1e-12:
                nearest, least = grammar, distance
        return nearest

    def new_state(self) -> NdlState:
        return NdlState(
            weights=np.zeros(_COUNT),
            set_at=np.zeros(_COUNT, np.int64),
            sides=np.zeros(_COUNT, np.int64),
            lowest=np.zeros(_COUNT),
            highest=np.zeros(_COUNT),
            contexts=np.zeros(len(_READS), np.uint64),
        )


@dataclass(frozen=True, kw_only=True)
class Ndl(Learner):
    """Read cues off each CoLAG form without parsing it, and move a weight for each parameter."""

    name = "ndl"
    source = "Howitt, Dey and Sakas 2021, by the rules of their 2019 code"
    default_runs = 100
    default_sentences = 100_000
    holds = Holding.PARAMETER_WEIGHTS
    stops = Stop.NEVER
    reported = ("weights", "set_at")
    thinned_trace = True

    rate: float = setting(0.08, "how far a clear cue moves a weight")
    slow: float = setting(0.0005, "how far a doubtful cue moves it")

    def __post_init__(self) -> None:
        self.require(0 <= self.rate <= 1 and 0 <= self.slow <= 1, "rate and slow must be from 0 to 1")

    def further_need(self, space: GrammarSpace) -> str:
        if is_listed(space):
            binary = sorted(parameter.name for parameter in space.parameters if len(parameter.values) == 2)
            has_them = len(space.parameters) == _COUNT and binary == sorted(PARAMETERS) and space.settings.min() >= 0
            if has_them and space.forms[0].startswith(FORCES):
                return ""
        return "just the 13 parameters of colag, and forms like its own"

    def rule(self, situation: Situation, speech: Speech) -> NdlRule:
        scenario = listed_situation(self, situation)
        space, places = scenario.space, _places(scenario)
        columns, map_of, maps = self._tables_for(scenario, speech)
        settings = np.ascontiguousarray(space.settings[:, places])
        grammar_of = np.full(2**_COUNT, _ILLEGAL, np.int32)
        grammar_of[settings @ (1 << np.arange(_COUNT))] = np.arange(len(space))
        weights = first_weights(space.parameters, scenario.start)[places, 1]
        return NdlRule(map_of, maps, columns, weights, settings, grammar_of, scenario.goal)

    def _tables_for(self, scenario: ListedScenario, speech: Speech) -> tuple[AliasTables, Array, Array]:
        """It needs no grammar to read a form, so it also learns from those of an input that are outside the space."""
        space = scenario.space
        inputs = [scenario.input, *(later for _, later in scenario.later)]
        outside = [found for heard in inputs if heard and (found := heard.outside(space.form_numbers))]
        extra = tuple(form for found in outside for form in found)
        tables = tables_for((*space.forms, *extra), float(self.rate), float(self.slow))

        counts = np.ones(len(speech.forms), int)
        counts[speech.forms == space.outside] = [len(found) for found in outside if not speech.scripted]
        forms = speech.forms.repeat(counts)
        is_extra = forms == space.outside
        forms[is_extra] += np.arange(is_extra.sum(), dtype=forms.dtype)
        weights = np.ones(len(forms))
        weights[is_extra] = [weight for found in outside for weight in found.values() if not speech.scripted]
        return alias_tables(offsets_of(counts), weights), tables.map_of.take(forms, axis=1), tables.maps

    def values(self, situation: Situation, states: NdlState) -> dict[str, Array]:
        parameters = listed_situation(self, situation).space.parameters
        return {
            f"{each.name}={each.values[1]}": states.weights[..., PARAMETERS.index(each.name)] for each in parameters
        }

    def details(self, situation: Situation, states: NdlState) -> dict[str, Array]:
        times = np.where(states.set_at == _UNSET, np.nan, states.set_at)
        settings = {SET + name: times[..., place] for place, name in enumerate(PARAMETERS)}
        return super().details(situation, states) | settings

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        change = step.after.weights - step.before.weights
        clauses = [
            f"{verb} {listing([PARAMETERS[place] for place in np.flatnonzero(moved)], most=_COUNT)}"
            for verb, moved in (("raised", change > 0), ("lowered", change < 0))
            if moved.any()
        ]
        return "", "; ".join(clauses) or "no weight moves"


def _places(scenario: ListedScenario) -> list[int]:
    """Where the space has each parameter of the rules."""
    names = [parameter.name for parameter in scenario.space.parameters]
    return [names.index(name) for name in PARAMETERS]
