"""`repair`: cures for unlearnable targets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.analyses.many_scenarios import refuse_if_long
from triggerlab.analyses.repair import CuresFound, find_cures
from triggerlab.commands.repair import words as view
from triggerlab.commands.repair.theories import TheoryRepair, theory_repair
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Counts, Learners, Study, Targets, one_count, plan
from triggerlab.grammars.capabilities import has_diagrams
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.parallel import Pool
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ALL = "(all)"
_UNTIL, _AFTER = 50, 300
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
    "checked": pl.Int64,
    "worst_case_before": pl.Float64,
    "probability_before": pl.Float64,
}

EXAMPLES = ("repair v2", "repair colag --target english", "repair forty", "repair my-space.csv --until 200")
OPTIONS = {"until": option(str, "M", "How many sentences a maturation freeze lasts.")}


@command(OPTIONS)
def repair(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = DEFAULT_LEARNER,
    success: str = "language",
    until: int | str = _UNTIL,
    after: Counts = _AFTER,
    workers: int | None = None,
) -> "Repair | TheoryRepair":
    """For each unlearnable target, the best of the default values, freezes, added forms and noise levels tried.

    A freeze lasts `until` sentences, and noise is judged `after` that many.
    In a theory too large to list, it finds the fewest default values.
    """
    loaded, frozen, heard = load(space), read_count("--until", until, least=1), one_count(after)
    if has_diagrams(loaded):
        return theory_repair(plan(loaded, simulated=True, target=target, learner=learner, success=success))

    study = plan(loaded, target=target, learner=learner, success=success)
    return listed_repair(study, Pool(workers), frozen, heard)


def listed_repair(
    study: Study[ListedScenario], pool: Pool, frozen: int = _UNTIL, heard: int = _AFTER, most_work: float = math.inf
) -> "Repair":
    study.require_one_learner()
    if not study.chosen:
        refuse_if_long(study.scenarios)
    found = find_cures(study.scenarios, frozen, heard, pool, most_work)
    return Repair(
        study=study,
        found=found,
        labels=study.grammar_labels,
        scenario={**study.record, "until": frozen, "after": heard},
        notices=(*study.notices, *view.omissions(found)),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Repair(Result):
    study: Study[ListedScenario]
    found: CuresFound

    @cached_property
    def cures(self) -> pl.DataFrame:
        """A row a cure. `worst_case` is the chance of success from the worst start that it allows.

        `harmed` and `largest_loss` are of the `checked` targets, which are all but in a very large space.
        `worst_case_before` and `probability_before` are what the same targets get with no cure.
        """
        everyone = len(self.study.scenarios[0].space.default_targets())
        rows = [
            {
                "target": each.target or _ALL,
                "kind": each.cure.kind,
                "cure": each.cure.description,
                "learnable": each.score.certain if each.cure.after is None else None,
                "worst_case": each.score.worst,
                "probability": each.score.mean,
                "harmed": len(each.harm.losses),
                "largest_loss": max(each.harm.losses.values(), default=0.0),
                "harms": view.harms(each.harm, self.labels),
                "checked": each.harm.sample or everyone,
                "worst_case_before": each.before.worst,
                "probability_before": each.before.mean,
            }
            for each in self.found.cures
        ]
        return self.labels.added(pl.DataFrame(rows, _SCHEMA))

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.cures

    def blocks(self) -> list[Block]:
        return view.repair_blocks(self.found, self.cures, self.study.scenarios[0], self.labels)

    def plot(self, ax: Panels = None) -> "Figure":
        """Each target's worst case under each kind of cure."""
        from triggerlab.commands.repair.figure import repair_figure

        return repair_figure(ax, self.found, self.study.space.name, self.labels)
