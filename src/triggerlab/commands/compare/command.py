"""`compare`: what a change of theory does to learnability."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.comparison import Matching, Side, match, solve_target, unmatched_traps
from triggerlab.analyses.sweep import refuse_if_long, sweep_languages
from triggerlab.commands.compare import words as view
from triggerlab.commands.shared.columns import as_floats, number_column
from triggerlab.commands.shared.loading import SpaceLike, load_learners, load_listed, several
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Learners, Targets, plan
from triggerlab.commands.shared.targets import EVERY_TARGET
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError
from triggerlab.support.parallel import Pool, Scheduler
from triggerlab.views.document import Block
from triggerlab.views.wording import some_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 100_000
_NO_COUNTERPART = -1
_TRAPS_NAMED = 12


@command
def compare(
    a: SpaceLike,
    b: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = "tla",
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
    names = [str(name) for name in several(target)]
    pairs = _pairs(spaces, matching, [] if names == [EVERY_TARGET] else names)
    pool, sides = Pool(workers, scheduler), []
    learners = load_learners(learner)
    for space, targets in zip(spaces, pairs.T):
        model = plan(space, target=space.names[0], learner=learners, start=start, success=success, exact=exact).single
        sides.append(_solved(model, targets, pool, chosen=bool(names)))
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


def _solved(model: ListedScenario, targets: Array, pool: Pool, *, chosen: bool) -> Side:
    distinct = np.unique(targets[targets != _NO_COUNTERPART]).tolist()
    scenarios = [replace(model, target=target) for target in distinct]
    if not chosen:
        refuse_if_long(scenarios)
    solved = sweep_languages(solve_target, scenarios, pool, "Solving") if scenarios else []
    return Side(model.space, dict(zip(distinct, scenarios)), dict(zip(distinct, solved)))


def _pairs(spaces: tuple[Space, Space], matching: Matching, names: list[str]) -> Array:
    """Rows of corresponding targets. One that has no counterpart gets a row to itself."""
    counterparts = matching.counterparts
    asked = [np.full(len(space), not names) for space in spaces]
    for name in names:
        try:
            asked[0][spaces[0].find(name)] = True
        except TriggerlabError:
            asked[1][spaces[1].find(name)] = True
    wanted = counterparts & (asked[0][:, None] | asked[1])
    if np.count_nonzero(wanted) > MOST_ROWS:
        raise TooLargeError(f"Over {MOST_ROWS:,} pairs of grammars correspond. Choose some with --target.")
    rows = [np.argwhere(wanted)]
    for side in (0, 1):
        alone = np.flatnonzero(asked[side] & ~counterparts.any(axis=1 - side))
        rows.append(np.insert(alone[:, None], 1 - side, _NO_COUNTERPART, axis=1))
    return np.concatenate(rows)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    a: Side
    b: Side
    matching: Matching
    pairs: Array

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each pair of corresponding targets. `gained` and `lost` name up to 12 traps."""
        first, second = self.pairs.T.tolist()
        exact, counterparts = self.scenario["exact"], self.matching.counterparts
        sides = {"a": _columns(self.a, first, exact), "b": _columns(self.b, second, exact)}
        gained, gained_names = _unmatched(self.b, second, self.a, first, np.ascontiguousarray(counterparts.T))
        lost, lost_names = _unmatched(self.a, first, self.b, second, counterparts)
        return pl.DataFrame(
            {
                **{f"{name}_{side}": columns[name] for name in sides["a"] for side, columns in sides.items()},
                "traps_gained": gained,
                "traps_lost": lost,
                "gained": gained_names,
                "lost": lost_names,
            }
        )

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        before, after = self._chances
        return [
            view.verdict(self.summary, self.a, self.b),
            view.change_table(self.summary, after - before),
            *view.new_traps(self.summary, after - before, self.b, self.pairs[:, 1]),
            view.legend(self.a.space, self.b.space, self.matching.shared),
        ]

    def plot(self) -> "Figure":
        """Each target's chance of success in B against its counterpart's in A."""
        from triggerlab.commands.compare.figure import comparison_figure

        before, after = self._chances
        in_floats = self.summary.with_columns(probability_a=before, probability_b=after)
        return comparison_figure(in_floats, self.a.space.name, self.b.space.name)

    @property
    def _chances(self) -> list[pl.Series]:
        """The chances of success in A and in B, as floats."""
        return [pl.Series(as_floats(self.summary[f"probability_{side}"]), nan_to_null=True) for side in "ab"]


def _columns(side: Side, targets: list[int], exact: bool) -> dict[str, pl.Series]:
    """One space's half of the summary. It is empty in the rows where that space has no counterpart."""
    names = [None if target == _NO_COUNTERPART else side.space.names[target] for target in targets]
    verdicts = [None if target == _NO_COUNTERPART else side.solved[target].verdict for target in targets]
    return {
        "target": pl.Series(names, dtype=pl.String),
        "learnable": pl.Series([verdict and verdict.learnable for verdict in verdicts], dtype=pl.Boolean),
        "probability": number_column([verdict and verdict.probabilities[0] for verdict in verdicts], exact),
        "traps": pl.Series([verdict and sum(verdict.traps) for verdict in verdicts], dtype=pl.Int64),
    }


def _unmatched(
    side: Side, targets: list[int], other: Side, twins: list[int], counterparts: Mask
) -> tuple[pl.Series, pl.Series]:
    """For each target, how many of its traps its twin in the other space lacks, and their names."""
    counts: list[int | None] = [None] * len(targets)
    names: list[str | None] = [None] * len(targets)
    for row, (target, twin) in enumerate(zip(targets, twins)):
        if _NO_COUNTERPART not in (target, twin):
            traps = unmatched_traps(side.solved[target], other.solved[twin], counterparts)
            counts[row] = len(traps)
            names[row] = some_of(["/".join(side.space.names_of(trap)) for trap in traps[:_TRAPS_NAMED]], len(traps))
    return pl.Series(counts, dtype=pl.Int64), pl.Series(names, dtype=pl.String)
