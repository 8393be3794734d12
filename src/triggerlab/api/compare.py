"""`compare`: what a change of theory does to learnability."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from triggerlab.analyses.comparison import Matching, Standing, match, standing, unmatched_traps
from triggerlab.analyses.outcomes import Course
from triggerlab.analyses.sweep import refuse_if_long, solving_steps, sweep_languages
from triggerlab.api.loading import SpaceLike, load_listed, several
from triggerlab.api.result import Result
from triggerlab.api.study import Learners, Targets, plan
from triggerlab.api.targets import EVERY_TARGET
from triggerlab.core.scenario import Scenario
from triggerlab.core.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted, listing
from triggerlab.support.parallel import Pool
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.learnability import why_unlearnable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 100_000
_ROWS_SHOWN = 24
_TARGETS_EXPLAINED = 3
_NO_COUNTERPART = -1
_TRAPS_NAMED = 12
_HEADINGS = {"learnable": "learnable", "probability": "success"}


class Side(NamedTuple):
    """One of the two spaces, with its solved targets."""

    space: Space
    scenarios: dict[int, Scenario]
    standings: dict[int, Standing]


def compare(
    a: SpaceLike,
    b: SpaceLike,
    *,
    target: Targets = None,
    learner: Learners = "tla",
    start: str | int = "random",
    success: str = "language",
    workers: int | None = None,
    scheduler: str | None = None,
) -> "Comparison":
    """Match the grammars of two spaces on their shared parameters, and find the traps that B gains and loses.

    A `target` is a grammar of A, or failing that of B.
    """
    spaces = load_listed(a), load_listed(b)
    matching = match(*spaces)
    names = [str(name) for name in several(target)]
    pairs = _pairs(spaces, matching, [] if names == [EVERY_TARGET] else names)
    study = plan(spaces[0], target=spaces[0].names[0], learner=learner, success=success)
    study.require_one_learner()
    sides = []
    for space, targets in zip(spaces, pairs.T):
        model = plan(space, target=space.names[0], learner=study.learners, start=start, success=success).single
        scenarios = {t: replace(model, target=t) for t in np.unique(targets).tolist() if t != _NO_COUNTERPART}
        listed = list(scenarios.values())
        if not names:
            refuse_if_long(listed, solving_steps)
        standings = sweep_languages(standing, listed, Pool(workers, scheduler), "Solving") if listed else []
        sides.append(Side(space, scenarios, dict(zip(scenarios, standings))))
    record = {"space": [space.name for space in spaces], "target": names or None, "learner": study.record["learner"]}
    record |= {"start": start, "success": success}
    return Comparison(a=sides[0], b=sides[1], matching=matching, pairs=pairs, scenario=record)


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
        forward, backward = self.matching.counterparts, np.ascontiguousarray(self.matching.counterparts.T)
        rows = []
        for first, second in self.pairs.tolist():
            row = {**_columns(self.a, first, "a"), **_columns(self.b, second, "b")}
            both = _NO_COUNTERPART not in (first, second)
            changes = {
                "gained": (self.b, second, self.a, first, backward),
                "lost": (self.a, first, self.b, second, forward),
            }
            for name, (side, target, other, twin, counterparts) in changes.items():
                traps = unmatched_traps(side.standings[target], other.standings[twin], counterparts) if both else []
                row[f"traps_{name}"] = len(traps) if both else None
                row[name] = _trap_names(side.space, traps)
            rows.append(row)
        order = [f"{name}_{side}" for name in ("target", "learnable", "probability", "traps") for side in "ab"]
        frame = pl.DataFrame(rows, infer_schema_length=None, schema_overrides={"gained": pl.String, "lost": pl.String})
        return frame.select(*order, "traps_gained", "traps_lost", "gained", "lost")

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.summary

    def blocks(self) -> list[Block]:
        summary, a, b = self.summary, self.a.space, self.b.space
        shown = summary.drop("traps_gained", "traps_lost", "traps_a", "traps_b")
        if shown.height > _ROWS_SHOWN:
            shown = shown.sort(-(pl.col("probability_b") - pl.col("probability_a")).abs(), maintain_order=True)
        headings = {"target_a": "A", "target_b": "B", "gained": "traps gained", "lost": "traps lost"}
        headings |= {f"{k}_{side}": f"{v} in {side.upper()}" for side in "ab" for k, v in _HEADINGS.items()}
        title = "The largest changes" * (shown.height > _ROWS_SHOWN)
        worsened = summary.with_row_index().filter(pl.col("traps_gained") > 0)
        worsened = worsened.sort(pl.col("probability_b") - pl.col("probability_a"), maintain_order=True)
        targets = list(dict.fromkeys(self.pairs[worsened["index"].to_numpy(), 1].tolist()))[:_TARGETS_EXPLAINED]
        return [
            self._verdict,
            Table(shown, title, headings, dict.fromkeys(("probability_a", "probability_b"), chance), _ROWS_SHOWN),
            *(f"In B: {why_unlearnable(Course(replace(self.b.scenarios[target])))}" for target in targets),
            Note(
                f"A is {a.name} ({a.dimensions}) and B is {b.name} ({b.dimensions}). Grammars correspond if they agree "
                f"on {listing(self.matching.shared, most=16)}. A trap is gained if none of its grammars corresponds "
                "to a trapped grammar of A, and lost the other way round. `repair` looks for cures."
            ),
        ]

    def plot(self) -> "Figure":
        """Each target's chance of success in B against its counterpart's in A."""
        from triggerlab.views.figures.comparison import comparison_figure

        return comparison_figure(self.summary, self.a.space.name, self.b.space.name)

    @property
    def _verdict(self) -> str:
        gained, lost = (int(self.summary[name].fill_null(0).sum()) for name in ("traps_gained", "traps_lost"))
        change = f"gains {counted(gained, 'trap')} and loses {lost:,}" if gained or lost else "gains and loses no trap"
        sentences = [f"Against {self.a.space.name}, {self.b.space.name} {change}."]
        for side in (self.a, self.b):
            if verdicts := [each.verdict for each in side.standings.values()]:
                sentences.append(
                    f"In {side.space.name}, {sum(bool(verdict.learnable) for verdict in verdicts):,} of "
                    f"{counted(len(verdicts), 'target')} can be learned from every start, and mean success is "
                    f"{percent(np.mean([verdict.probabilities[0] for verdict in verdicts]))}."
                )
        return " ".join(sentences)


def _columns(side: Side, target: int, suffix: str) -> dict[str, object]:
    cells: list[object] = [None] * 4
    if target != _NO_COUNTERPART:
        verdict = side.standings[target].verdict
        cells = [side.space.names[target], verdict.learnable, float(verdict.probabilities[0]), sum(verdict.traps)]
    return {f"{name}_{suffix}": cell for name, cell in zip(("target", "learnable", "probability", "traps"), cells)}


def _trap_names(space: Space, traps: list[Array]) -> str | None:
    names = ["/".join(space.names_of(trap)) for trap in traps[:_TRAPS_NAMED]]
    return ", ".join(names + [f"and {len(traps) - len(names):,} more"] * (len(traps) > len(names))) or None
