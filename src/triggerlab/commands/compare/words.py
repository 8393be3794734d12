"""What a change of theory does, in words and a table."""

import numpy as np
import polars as pl

from triggerlab.analyses.comparison import Side
from triggerlab.commands.learnability.reasons import Explanation
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Note, Table, chance, percent
from triggerlab.views.labels import Labels
from triggerlab.views.wording import stopping_remark

_ROWS_SHOWN = 24
_TARGETS_EXPLAINED = 3
_HEADINGS = {
    "target_a": "A",
    "target_b": "B",
    "learnable_a": "learnable in A",
    "learnable_b": "learnable in B",
    "probability_a": "success in A",
    "probability_b": "success in B",
    "gained": "traps gained",
    "lost": "traps lost",
}
_FORMATS = {"probability_a": chance, "probability_b": chance}


def verdict(summary: pl.DataFrame, a: Side, b: Side) -> str:
    gained, lost = int(summary["traps_gained"].sum()), int(summary["traps_lost"].sum())
    change = f"gains {counted(gained, 'trap')} and loses {lost:,}" if gained or lost else "gains and loses no trap"
    summaries = [_summary(side) for side in (a, b) if side.solved]
    example = next(iter((a.scenarios or b.scenarios).values()))
    return " ".join([f"Against {a.space.name}, {b.space.name} {change}.", *summaries]) + stopping_remark(example)


def _summary(side: Side) -> str:
    verdicts = [each.verdict for each in side.solved.values()]
    learnable = sum(bool(each.learnable) for each in verdicts)
    success = np.mean([float(each.chances[0].low) for each in verdicts])
    return (
        f"In {side.space.name}, {learnable:,} of {counted(len(verdicts), 'target')} can be learned from every start, "
        f"and mean success is {percent(success)}."
    )


def change_table(summary: pl.DataFrame, rise: pl.Series) -> Table:
    """`rise` is each row's chance of success in B, less that in A."""
    shown = summary.select(list(_HEADINGS))
    if shown.height <= _ROWS_SHOWN:
        return Table(shown, "", _HEADINGS, _FORMATS)
    ranked = shown.sort(-rise.abs().round(12), maintain_order=True, nulls_last=True)
    return Table(ranked, "The largest changes", _HEADINGS, _FORMATS, _ROWS_SHOWN)


def new_traps(summary: pl.DataFrame, rise: pl.Series, b: Side, targets: Array, labels: Labels) -> list[str]:
    """A paragraph for each of the few `targets` of B, given a row each, that new traps harm most."""
    rows = pl.DataFrame({"target": targets, "rise": rise.round(12)}).filter(summary["traps_gained"] > 0)
    worst = rows.sort("rise", maintain_order=True)["target"].unique(maintain_order=True).head(_TARGETS_EXPLAINED)
    explained = {labels.short(b.scenarios[target].target_name): target for target in worst}
    return [
        f"In B: {Explanation(b.scenarios[target], b.solved[target].verdict).in_brief(name)}"
        for name, target in explained.items()
    ]


def legend(a: Space, b: Space, shared: list[str]) -> Note:
    return Note(
        f"A is {a.name} ({a.dimensions}) and B is {b.name} ({b.dimensions}). Grammars correspond if they agree "
        f"on {listing(shared, most=16)}. A trap is gained if none of its grammars corresponds "
        "to a trapped grammar of A, and lost the other way round. `repair` looks for cures."
    )
