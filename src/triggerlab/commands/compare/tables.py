"""The whole table of `compare`: a row for each pair of corresponding targets."""

import numpy as np
import polars as pl

from triggerlab.analyses.comparison import NO_COUNTERPART, Matching, Side, unmatched_traps
from triggerlab.commands.shared.columns import number_column
from triggerlab.support.arrays import Array, Mask
from triggerlab.views.wording import some_of

_TRAPS_NAMED = 12


def comparison_table(a: Side, b: Side, matching: Matching, pairs: Array, exact: bool) -> pl.DataFrame:
    first, second = pairs.T.tolist()
    counterparts = matching.counterparts
    sides = {"a": _columns(a, first, exact), "b": _columns(b, second, exact)}
    gained, gained_names = _unmatched(b, second, a, first, np.ascontiguousarray(counterparts.T))
    lost, lost_names = _unmatched(a, first, b, second, counterparts)
    return pl.DataFrame(
        {
            **{f"{name}_{side}": columns[name] for name in sides["a"] for side, columns in sides.items()},
            "traps_gained": gained,
            "traps_lost": lost,
            "gained": gained_names,
            "lost": lost_names,
        }
    )


def _columns(side: Side, targets: list[int], exact: bool) -> dict[str, pl.Series]:
    """One space's half of the summary. It is empty in the rows where that space has no counterpart."""
    names = [None if target == NO_COUNTERPART else side.space.names[target] for target in targets]
    verdicts = [None if target == NO_COUNTERPART else side.solved[target].verdict for target in targets]
    return {
        "target": pl.Series(names, dtype=pl.String),
        "learnable": pl.Series([verdict and verdict.learnable for verdict in verdicts], dtype=pl.Boolean),
        "probability": number_column([verdict and verdict.chances[0].value for verdict in verdicts], exact),
        "traps": pl.Series([verdict and sum(verdict.traps) for verdict in verdicts], dtype=pl.Int64),
    }


def _unmatched(
    side: Side, targets: list[int], other: Side, twins: list[int], counterparts: Mask
) -> tuple[pl.Series, pl.Series]:
    """For each target, how many of its traps its twin in the other space lacks, and their names."""
    counts: list[int | None] = [None] * len(targets)
    names: list[str | None] = [None] * len(targets)
    for row, (target, twin) in enumerate(zip(targets, twins)):
        if NO_COUNTERPART not in (target, twin):
            traps = unmatched_traps(side.solved[target], other.solved[twin], counterparts)
            counts[row] = len(traps)
            names[row] = some_of(["/".join(side.space.names_of(trap)) for trap in traps[:_TRAPS_NAMED]], len(traps))
    return pl.Series(counts, dtype=pl.Int64), pl.Series(names, dtype=pl.String)
