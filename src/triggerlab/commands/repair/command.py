"""`repair`: the smallest cures for unlearnable targets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.analyses.repair import MOST_TARGETS, Prescription, prescribe
from triggerlab.commands.repair import words as view
from triggerlab.commands.shared.loading import SpaceLike
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Counts, Learners, Study, Targets, one_count, plan
from triggerlab.support.errors import TooLargeError
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ALL = "(all)"
_SCHEMA = {
    "target": pl.String,
    "kind": pl.String,
    "cure": pl.String,
    "learnable": pl.Boolean,
    "worst_case": pl.Float64,
    "probability": pl.Float64,
    "harmed": pl.Int64,
    "largest_loss": pl.Float64,
    "harms": pl.String,
}


@command
def repair(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = "tla",
    success: str = "language",
    until: int | str = 50,
    after: Counts = 300,
) -> "Repair":
    """For each unlearnable target, the best default values, maturation freeze, added form and level of noise.

    A freeze lasts `until` sentences, and noise is judged `after` that many.
    """
    study = plan(space, target=target, learner=learner, success=success)
    study.require_one_learner()
    if len(study.scenarios) > MOST_TARGETS:
        raise TooLargeError(
            f"repair takes at most {MOST_TARGETS} targets at once, and this is {len(study.scenarios):,}. "
            f"Choose some, as in --target {study.scenarios[0].space.example!r}."
        )
    frozen, heard = read_count("--until", until, least=1), one_count(after)
    prescription = prescribe(study.scenarios, frozen, heard)
    return Repair(
        study=study,
        prescription=prescription,
        scenario={**study.record, "until": frozen, "after": heard},
        notices=(*study.notices, *view.omissions(prescription)),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Repair(Result):
    study: Study
    prescription: Prescription

    @cached_property
    def cures(self) -> pl.DataFrame:
        """A row a cure. `worst_case` is the chance of success from the worst start that it allows."""
        rows = [
            (
                remedy.target or _ALL,
                remedy.cure.kind,
                remedy.cure.description,
                remedy.score.certain if remedy.cure.after is None else None,
                remedy.score.worst,
                remedy.score.mean,
                len(remedy.losses),
                max(remedy.losses.values(), default=0.0),
                view.harms(remedy),
            )
            for remedy in self.prescription.remedies
        ]
        return pl.DataFrame(rows, _SCHEMA, orient="row")

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.cures

    def blocks(self) -> list[Block]:
        return view.repair_blocks(self.prescription, self.cures, self.study.scenarios[0])

    def plot(self) -> "Figure":
        """Each target's worst case under each kind of cure."""
        from triggerlab.commands.repair.figure import repair_figure

        return repair_figure(self.prescription, self.study.space.name)
