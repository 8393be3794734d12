"""`repair`: the smallest cures for unlearnable targets."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.analyses.repair import MOST_TARGETS, Prescription, Remedy, prescribe
from triggerlab.api.loading import SpaceLike
from triggerlab.api.result import Result
from triggerlab.api.study import Counts, Learners, Study, Targets, one_count, plan
from triggerlab.support.errors import TooLargeError, counted, listing
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.wording import agreeing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ALL = "(all)"
_ROWS_SHOWN = 28
_CURES_NAMED = 3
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
    return Repair(
        study=study,
        prescription=prescribe(study.scenarios, frozen, heard),
        scenario={**study.record, "until": frozen, "after": heard},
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
                _harms(remedy),
            )
            for remedy in self.prescription.remedies
        ]
        return pl.DataFrame(rows, _SCHEMA, orient="row")

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.cures

    def blocks(self) -> list[Block]:
        ailing, name, learner = list(self.prescription.unlearnable), self.study.space.name, self.study.learners[0]
        if not ailing:
            return [f"In {name}, every target asked about is learnable by {learner.spec}. There is nothing to repair."]
        opening = f"In {name}, {listing(ailing)} {agreeing(len(ailing), 'is', 'are')} unlearnable by {learner.spec}."
        if not self.prescription.remedies:
            return [f"{opening} No default value, freeze, added form or level of noise helps."]
        shown = self.cures.select("target", "cure", "learnable", "worst_case", "harms")
        if long := shown.height > _ROWS_SHOWN:
            remedies, cheapest = self.prescription.remedies, self._cheapest
            shown = shown.filter(pl.Series([r.target is None or r is cheapest[r.target] for r in remedies]))
        everyone = len(self.study.scenarios[0].space.default_targets())
        checked = self.prescription.bystanders
        scope = "every target" if checked == everyone else f"{checked} evenly spaced targets of {everyone:,}"
        return [
            f"{opening} {self._advice}",
            Table(shown, "The cheapest cures" * long, {}, {"worst_case": chance}, _ROWS_SHOWN, self.cures.height),
            Note(
                "Each row is the best cure of its kind that was found; a kind that does not help is left out. The "
                "worst case is the exact chance of success from the worst start that the cure allows. Harm is a fall "
                f"in the chance of success, or a quarter more sentences to reach it, and was checked on {scope}."
            ),
        ]

    def plot(self) -> "Figure":
        """Each target's worst case under each kind of cure."""
        from triggerlab.views.figures.repair import repair_figure

        return repair_figure(self.prescription, self.study.space.name)

    @property
    def _advice(self) -> str:
        ailing, remedies = self.prescription.unlearnable, self.prescription.remedies
        general = [remedy for remedy in remedies if remedy.target is None or len(ailing) == 1]
        each = self._separate_cures * (len(ailing) > 1)
        if not general:
            return f"No one cure helps them all.{each}"
        best = max(general, key=_merit)
        effect = (
            "makes success certain" if best.score.certain else f"lifts the worst case to {percent(best.score.worst)}"
        )
        if not best.score.certain and best.score.worst == 0:
            effect = f"lifts mean success to {percent(best.score.mean)}, though some starts stay doomed"
        harm = f"It lowers success for {counted(len(best.losses), 'target')}." if best.losses else "No target loses."
        return f"The best {'cure for all at once' if each else 'cure'}, {best.cure.description}, {effect}. {harm}{each}"

    @cached_property
    def _cheapest(self) -> dict[str | None, Remedy]:
        return {remedy.target: remedy for remedy in sorted(self.prescription.remedies, key=_merit)}

    @property
    def _separate_cures(self) -> str:
        ailing = self.prescription.unlearnable
        cured = [
            self._cheapest[name] for name in ailing if name in self._cheapest and self._cheapest[name].score.certain
        ]
        count = f" One at a time, {len(cured)} of the {len(ailing)} can be made learnable"
        if not cured:
            return f"{count}."
        if len(cured) <= _CURES_NAMED:
            return f"{count}, most cheaply thus: {'; '.join(f'for {r.target}, {r.cure.description}' for r in cured)}."
        served = defaultdict(list)
        for remedy in self.prescription.remedies:
            if remedy.target and remedy.score.certain:
                served[remedy.cure.description].append(remedy.target)
        widest = max(served, key=lambda cure: len(served[cure]))
        return f"{count}; the one change that cures most ({listing(served[widest])}) is to {widest}."


def _merit(remedy: Remedy) -> tuple[bool, float, int, int]:
    """Of cures that work equally well, the cheapest harms the fewest targets."""
    return remedy.score.certain, round(remedy.score.worst, 9), -len(remedy.losses), -len(remedy.delays)


def _harms(remedy: Remedy) -> str:
    parts = []
    if remedy.losses:
        parts.append(f"lowers {_worst_hit(remedy.losses)} by up to {max(remedy.losses.values()):.2g}")
    if remedy.delays:
        parts.append(f"slows {_worst_hit(remedy.delays)} by up to {max(remedy.delays.values()):,.0f} sentences")
    return "; ".join(parts) or "nothing"


def _worst_hit(harms: dict[str, float]) -> str:
    return listing(list(harms)) if len(harms) <= 4 else counted(len(harms), "target")
