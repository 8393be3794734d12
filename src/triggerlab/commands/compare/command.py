"""`compare`: what a change of theory does to learnability."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.analyses.comparison import (
    Matching,
    Side,
    corresponding_targets,
    match,
    solve_side,
)
from triggerlab.commands.compare import words
from triggerlab.commands.compare.tables import comparison_table
from triggerlab.commands.shared.columns import as_floats
from triggerlab.commands.shared.loading import SpaceLike, load_learners, load_listed
from triggerlab.commands.shared.options import argument
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Learners, Targets, plan
from triggerlab.commands.shared.targets import EVERY_TARGET, chosen_targets, target_names
from triggerlab.learning.catalogue import DEFAULT_LEARNER
from triggerlab.support.arrays import Array
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.views.document import Block
from triggerlab.views.labels import Labels, labels_in
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = ("compare v2 v2-with-null-subjects.csv", "compare stress-qi:syllables=2-5 stress-qi")
OPTIONS = {
    "a": argument("A", "The space before the change."),
    "b": argument("B", "The space after it."),
}


@command(OPTIONS)
def compare(
    a: SpaceLike,
    b: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = DEFAULT_LEARNER,
    start: str | int = "random",
    success: str = "language",
    exact: bool = False,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
) -> "Comparison":
    """Match the grammars of two spaces on their shared parameters, and find the traps that B gains and loses.

    A `target` is a grammar of A, or failing that of B.
    """
    spaces = load_listed(a), load_listed(b)
    matching = match(*spaces)
    names = target_names(target)
    every_target = EVERY_TARGET in names and not any(chosen_targets(space, names) for space in spaces)
    pairs = corresponding_targets(spaces, matching, [] if every_target else names)
    pool = Pool(workers, scheduler)
    learners = load_learners(learner)
    sides = []
    for space, targets in zip(spaces, pairs.T):
        model = plan(space, target=space.names[0], learner=learners, start=start, success=success, exact=exact).single
        sides.append(solve_side(model, targets, pool, chosen=bool(names)))
    record = {
        "space": [space.name for space in spaces],
        "target": names or None,
        "learner": [model.learner.spec],
        "start": model.start,
        "success": model.success,
        "exact": exact,
    }
    notices = spaces[0].notices + spaces[1].notices
    return Comparison(a=sides[0], b=sides[1], matching=matching, pairs=pairs, scenario=record, notices=notices)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    a: Side
    b: Side
    matching: Matching
    pairs: Array

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each pair of corresponding targets. `gained` and `lost` name up to 12 traps."""
        table = comparison_table(self.a, self.b, self.matching, self.pairs, self.scenario["exact"])
        return table.with_columns(
            label_a=self._names(table, "a", Labels.label), label_b=self._names(table, "b", Labels.label)
        )

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        before, after = self._chances
        return [
            words.verdict(self.summary, self.a, self.b),
            words.change_table(self._readable, after - before),
            *words.new_traps(self.summary, after - before, self.b, self.pairs[:, 1], self._labels_in(self.b)),
            words.legend(self.a.space, self.b.space, self.matching.shared),
        ]

    def plot(self, ax: Panels = None) -> "Figure":
        """Each target's chance of success in B against its counterpart's in A."""
        from triggerlab.commands.compare.figure import comparison_figure

        before, after = self._chances
        in_floats = self._readable.with_columns(probability_a=before, probability_b=after)
        return comparison_figure(ax, in_floats, self.a.space.name, self.b.space.name)

    def _labels_in(self, side: Side) -> Labels:
        return labels_in(side.space, self.scenario["target"] or ())

    def _names(self, table: pl.DataFrame, side: str, spell: Callable[[Labels, str], str]) -> pl.Series:
        labels = self._labels_in(getattr(self, side))
        return text_column([name and spell(labels, name) for name in table[f"target_{side}"]])

    @property
    def _readable(self) -> pl.DataFrame:
        return self.summary.with_columns(
            **{f"target_{side}": self._names(self.summary, side, Labels.short) for side in "ab"}
        )

    @property
    def _chances(self) -> list[pl.Series]:
        """The chances of success in A and in B, as floats."""
        return [pl.Series(as_floats(self.summary[f"probability_{side}"]), nan_to_null=True) for side in "ab"]
