"""The base of the learners that give each constraint a real value, and change the values when they err."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, cast

import numpy as np

from triggerlab.core.learner import Learner, Step
from triggerlab.core.rule import Stop
from triggerlab.core.situation import Situation
from triggerlab.core.speech import Speech
from triggerlab.learners.rankings.parsing import MOST_REDRAWS, NOBODY, PARSES, Ranker, ValueState
from triggerlab.spaces.rankings.names import saved_values
from triggerlab.spaces.rankings.scenario import RankingScenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing

Parse: TypeAlias = Literal["rip", "rrip", "eip"]
PARSE_MEANING = (
    "how hidden structure is guessed. rip: under the ranking just used; rrip: under a fresh one; "
    "eip: under a fresh one that gives the form"
)
FIRST_VALUE = 100.0
_TIE_BREAK = 1e-4  # as a share of the smallest step


@dataclass(frozen=True, kw_only=True)
class ValueLearner(Learner):
    """It hears all its sentences, and is judged on its values, without noise."""

    needs_tableaux = True
    default_runs = 100
    stops = Stop.NEVER
    starts_from_grammar = False
    value_name = "value"
    reported = ("values",)

    def evaluator(self, situation: Situation, speech: Speech) -> Ranker:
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
        if step.form in tableaux.form_of[tableaux.tied(own)]:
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


def ranker(situation: Situation, speech: Speech, *, parse: Parse, noise: float, step: float, spacing: float) -> Ranker:
    """`step` is the least by which a value changes. From a random start all values are equal."""
    scenario = with_rankings(situation)
    saved = saved_values(scenario.space.tableaux, scenario.start)
    if saved is not None:
        scenario = replace(scenario, start="random")
    return Ranker(
        space=scenario.compiled_space(speech.forms),
        parsing=PARSES.index(parse),
        noise=float(noise or _TIE_BREAK * step),
        tie_break=_TIE_BREAK * step,
        first_values=np.full(scenario.width, FIRST_VALUE) if saved is None else saved,
        spacing=0.0 if scenario.start == "random" else float(spacing),
    )


def with_rankings(situation: Situation) -> RankingScenario:
    """A learner that `needs_tableaux` is only ever placed in such a situation."""
    return cast(RankingScenario, situation)
