"""`repair`: cures for unlearnable targets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack, cast

import polars as pl

from triggerlab.analyses.cures import CuresFound
from triggerlab.analyses.repair import MOST_TARGETS, find_cures
from triggerlab.commands.repair.words import ALL, Advice, harms
from triggerlab.commands.shared.columns import count_column
from triggerlab.commands.shared.inputs import Inputs
from triggerlab.commands.shared.loading import SpaceLike
from triggerlab.commands.shared.options import option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result, whole_table
from triggerlab.commands.shared.scenario_options import ScenarioOptions, Without
from triggerlab.commands.shared.study import Counts, Learners, Study, Targets, one_count, plan_for_verdicts
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.kinds import default_targets
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.parallel import Pool
from triggerlab.support.specs import read_count
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    "defaults": pl.Int64,
    "fewest": pl.Boolean,
}
_NEEDING_A_LIST = ("largest_loss", "worst_case_before", "probability_before")

EXAMPLES = ("repair v2", "repair colag --target english", "repair forty", "repair my-space.csv --until 200")
OPTIONS = {"until": option(str, "M", "How many sentences a maturation freeze lasts.")}


@command(OPTIONS)
def repair(
    space: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = DEFAULT_LEARNER,
    success: str = "language",
    input: Inputs = None,
    without: Without = None,
    until: int | str = _UNTIL,
    after: Counts = _AFTER,
    workers: int | None = None,
) -> "Repair":
    """For each unlearnable target, the best of the default values, freezes, added forms and noise levels tried.

    A freeze lasts `until` sentences, and noise is judged `after` that many. A kind of cure that does not help is left
    out. The worst case is the chance of success from the worst start, and the mean is over all the starts.
    With an `input`, a form is added to what is heard, and not to the target's language.
    In a theory too large to list, it finds the fewest default values.
    """
    frozen, heard = read_count("--until", until, least=1), one_count(after)
    options: ScenarioOptions = {"target": target, "learner": learner, "success": success, "input": input}
    options["without"] = without
    return repair_of(space, Pool(workers), frozen, heard, **options)


def repair_of(
    space: SpaceLike,
    pool: Pool,
    frozen: int = _UNTIL,
    heard: int = _AFTER,
    most_work: float = math.inf,
    **options: Unpack[ScenarioOptions],
) -> "Repair":
    """As `repair`, for a caller that may have less time for harm: `most_work` is that of `find_cures`."""
    study = plan_for_verdicts(space, **options)
    study.require_one_learner()
    found = find_cures(study.scenarios, frozen, heard, pool, most_work)
    return Repair(
        study=study,
        found=found,
        labels=study.grammar_labels,
        scenario=study.record if found.defaults_only else {**study.record, "until": frozen, "after": heard},
        notices=(*study.notices, *omissions(found, study.space.name)),
    )


def omissions(found: CuresFound, space: str) -> list[str]:
    notices = [f"Cures of the kind '{kind}' were left out. {reason}" for kind, reason in found.untried.items()]
    if not found.one_by_one:
        notices.append(
            f"With over {MOST_TARGETS} unlearnable targets, cures were sought only for all at once. "
            "Give --target for a target's own."
        )
    if found.defaults_only and found.unlearnable:
        notices.append(
            f"{space} is too large to list, so only default values are tried, and --until and --after are not used. "
            "`learnability` can judge a freeze or an added input, and `noise` a level of noise."
        )
    return notices


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Repair(Result):
    study: Study[Scenario]
    found: CuresFound

    @whole_table
    def cures(self) -> pl.DataFrame:
        """A row a cure. `worst_case` is the chance of success from the worst of the `starts` that it allows.

        `harmed` and `largest_loss` are of the `checked` targets, which are all but in a very large space.
        `worst_case_before` and `probability_before` are what the same targets get with no cure.
        Default values have their number in `defaults`, and whether it is proved the `fewest`.
        """
        space, cures = self._space, self.found.cures
        everyone = None if self.found.defaults_only else len(default_targets(space))
        rows = [
            {
                "target": each.target or ALL,
                "kind": each.cure.kind,
                "cure": each.cure.description,
                "learnable": each.learnable,
                "worst_case": each.score.worst,
                "probability": each.score.mean,
                "harmed": each.harm.count,
                "largest_loss": max(each.harm.losses.values(), default=0.0),
                "harms": harms(each.harm, self.labels.typed),
                "checked": everyone if each.harm.sample is None else each.harm.sample,
                "worst_case_before": each.before and each.before.worst,
                "probability_before": each.before and each.before.mean,
                "defaults": len(each.cure.values) if each.cure.kind == "default" else None,
                "fewest": each.cure.are_fewest,
            }
            for each in cures
        ]
        frame = pl.DataFrame(rows, _SCHEMA).with_columns(
            starts=count_column([each.starts for each in cures], space.size)
        )
        return frame.drop(_NEEDING_A_LIST) if self.found.defaults_only else frame

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.cures

    def blocks(self) -> list[Block]:
        return Advice(self.found, self.study.scenarios).blocks()

    def plot(self, ax: Panels = None) -> "Figure":
        """Each target's worst case under each kind of cure or, in a theory too large to list, each cure's values."""
        from triggerlab.commands.repair.figure import repair_figure

        return repair_figure(ax, self.found, self._space, self.labels)

    @property
    def _space(self) -> Space | TheorySpace:
        return cast("Space | TheorySpace", self.study.scenarios[0].space)
