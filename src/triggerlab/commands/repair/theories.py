"""`repair` in a theory too large to list: the fewest default values that make each target learnable."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import polars as pl

from triggerlab.commands.shared.columns import count_column
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Study
from triggerlab.core.scenario import Scenario
from triggerlab.views.document import Block
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from triggerlab.analyses.theory.cures import DefaultCures
    from triggerlab.grammars.theory.scenario import TheoryScenario


def theory_repair(study: Study[Scenario]) -> "TheoryRepair":
    from triggerlab.analyses.theory.cures import find_default_cures

    study.require_one_learner()
    theories = cast("Study[TheoryScenario]", study)
    found = find_default_cures(theories.scenarios)
    untried = (
        f"{study.space.name} is too large to list, so only default values are tried, and --until and --after are not "
        "used. `learnability` can judge a freeze or an added input, and `noise` a level of noise."
    )
    return TheoryRepair(
        study=theories,
        found=found,
        labels=study.grammar_labels,
        scenario=study.record,
        notices=(*study.notices, untried) if found.unlearnable else study.notices,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TheoryRepair(Result):
    study: "Study[TheoryScenario]"
    found: "DefaultCures"

    @cached_property
    def cures(self) -> pl.DataFrame:
        """A row a cure: how many `defaults` it has, whether they are proved the `fewest`, and the `starts` it leaves.

        `harmed` is of the other targets that were `checked`.
        """
        from triggerlab.commands.repair.theory_words import ALL, harms

        cures = self.found.cures
        columns = {
            "target": text_column([cure.target or ALL for cure in cures]),
            "kind": text_column(["default"] * len(cures)),
            "cure": text_column([f"start with {cure.start}" for cure in cures]),
            "learnable": pl.Series([True] * len(cures), dtype=pl.Boolean),  # a cure leaves only starts that are certain
            "worst_case": pl.Series([1.0] * len(cures), dtype=pl.Float64),
            "probability": pl.Series([1.0] * len(cures), dtype=pl.Float64),
            "harmed": pl.Series([len(cure.harmed) for cure in cures], dtype=pl.Int64),
            "harms": text_column([harms(cure) for cure in cures]),
            "checked": pl.Series([cure.checked for cure in cures], dtype=pl.Int64),
            "defaults": pl.Series([len(cure.defaults.values) for cure in cures], dtype=pl.Int64),
            "fewest": pl.Series([cure.defaults.are_fewest for cure in cures], dtype=pl.Boolean),
            "starts": count_column([cure.defaults.starts for cure in cures], self.study.scenarios[0].space.size),
        }
        return self.labels.added(pl.DataFrame(columns))

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.cures

    def blocks(self) -> list[Block]:
        from triggerlab.commands.repair.theory_words import repair_blocks

        return repair_blocks(self.found, self.cures, self.study.scenarios)

    def plot(self, ax: Panels = None) -> "Figure":
        """Which parameters each cure gives a default, and which value."""
        from triggerlab.commands.repair.theory_figure import defaults_figure

        return defaults_figure(ax, self.found, self.study.scenarios[0].space)
