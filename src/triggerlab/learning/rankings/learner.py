"""The base of the learners that give each constraint a real value, and change the values when they err."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, cast

import numpy as np

from triggerlab.core.learner import Holding, Learner, Step
from triggerlab.core.rule import Stop
from triggerlab.core.settings import setting
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.grammars.rankings.names import saved_values
from triggerlab.grammars.rankings.scenario import RankingScenario
from triggerlab.learning.rankings.harmony import Weigher
from triggerlab.learning.rankings.optimality import MOST_REDRAWS, NOBODY, PARSES, Ranker, ValueState
from triggerlab.learning.rankings.penalties import penalty_table
from triggerlab.learning.rankings.rule import (
    PLASTICITY_MEANING,
    PRAAT_SENTENCES,
    Evaluator,
    PlasticitySetting,
    steps_of,
)
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing

Parse: TypeAlias = Literal["rip", "rrip", "eip"]
PARSE_MEANING = (
    "how hidden structure is guessed. rip: under the ranking just used; rrip: under a fresh one; "
    "eip: under a fresh one that gives the form"
)
NOISE_MEANING = "the standard deviation of the noise added to each value at each evaluation"
FIRST_VALUE = 100.0
_TIE_BREAK = 1e-4  # as a share of the smallest step


@dataclass(frozen=True, kw_only=True)
class ValueLearner(Learner):
    """It hears all its sentences, and is judged on its values, without noise."""

    default_runs = 100
    holds = Holding.RANKING_VALUES
    stops = Stop.NEVER
    reported = ("values",)

    def evaluator(self, situation: Situation, speech: Speech) -> Evaluator:
        """How it speaks and parses."""
        raise NotImplementedError

    def values(self, situation: Situation, states: ValueState) -> dict[str, Array]:
        constraints = with_rankings(situation).space.constraints
        return {name: states.values[..., place] for place, name in enumerate(constraints)}

    def explain(self, situation: Situation, step: Step) -> tuple[str, str]:
        tableaux = with_rankings(situation).space.tableaux
        [own], [parse] = step.after.own, step.after.parse
        if own == NOBODY:
            return "", "no candidate has this form"
        tried = tableaux.candidates[own]
        if parse == NOBODY and step.form in tableaux.form_of[tableaux.tied(own)]:
            return tried, "its own winner has the form heard"
        if parse == NOBODY:
            return tried, f"an error, but none of {MOST_REDRAWS:,} more evaluations gave the form"
        change = step.after.values - step.before.values
        clauses = [
            f"{verb} {listing([tableaux.constraints[constraint] for constraint in np.flatnonzero(moved)])}"
            for verb, moved in (("raised", change > 0), ("lowered", change < 0))
            if moved.any()
        ]
        outcome = "; ".join(clauses) or "no constraint prefers that"
        return tried, f"an error against {tableaux.candidates[parse]}: {outcome}"


@dataclass(frozen=True, kw_only=True)
class GradualLearner(ValueLearner):
    """An error moves its values by small steps."""

    default_sentences = PRAAT_SENTENCES

    parse: Parse = setting("rrip", PARSE_MEANING)
    plasticity: PlasticitySetting = setting("falling", PLASTICITY_MEANING)
    noise: float = setting(2.0, NOISE_MEANING)
    spacing: float = setting(10.0, "the gap between first values, if --start is not random")

    def __post_init__(self) -> None:
        least = min(steps_of(self.plasticity))
        self.require(1e-4 <= least <= 1_000, "plasticity must be from 0.0001 to 1,000, or falling")
        self.require(0 <= self.noise <= 1_000, "noise must be from 0 to 1,000")
        self.require(least / 100 <= self.spacing <= 1e6, "spacing must be from plasticity / 100 to 1,000,000")

    def ranker(self, situation: Situation, speech: Speech, lowest: float | None = None) -> Ranker:
        least = min(steps_of(self.plasticity))
        return ranker(
            situation, speech, parse=self.parse, noise=self.noise, step=least, spacing=self.spacing, lowest=lowest
        )


def ranker(
    situation: Situation,
    speech: Speech,
    *,
    parse: Parse,
    noise: float,
    step: float,
    spacing: float,
    lowest: float | None = None,
) -> Ranker:
    """`step` is the least by which a value changes.

    From a random start all values are equal, and otherwise `spacing` apart: down from 100, or up from `lowest`.
    """
    scenario = with_rankings(situation)
    saved = saved_values(scenario.space.tableaux, scenario.start)
    if saved is not None:
        scenario = replace(scenario, start="random")
    gap = 0.0 if scenario.start == "random" else float(spacing)
    highest = FIRST_VALUE if lowest is None else lowest + gap * (scenario.width - 1)
    return Ranker(
        space=scenario.compiled_space(speech.forms),
        parsing=PARSES.index(parse),
        noise=float(noise or _TIE_BREAK * step),
        tie_break=_TIE_BREAK * step,
        first_values=np.full(scenario.width, highest, float) if saved is None else saved,
        spacing=gap,
    )


def weigher(situation: Situation, ranker: Ranker, *, draws: bool, noise: float, least: float) -> Weigher:
    tableaux = with_rankings(situation).space.tableaux
    return Weigher(
        ranker=ranker,
        draws=draws,
        noise=float(noise),
        least_weight=least,
        penalties=penalty_table(tableaux),
        goal=ranker.space.goal,
    )


def with_rankings(situation: Situation) -> RankingScenario:
    """A learner that `needs_tableaux` is only ever placed in such a situation."""
    return cast(RankingScenario, situation)
