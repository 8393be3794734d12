"""The whole tables of `compare`: of corresponding targets, and of the forms that they gain and lose."""

from collections.abc import Iterator, Sequence

import polars as pl

from triggerlab.analyses.comparison import Side, form_change, unmatched_traps
from triggerlab.analyses.matching import Matching, Pair
from triggerlab.commands.shared.columns import count_column, number_column
from triggerlab.support.progress import tracked
from triggerlab.views.wording import some_of

_TRAPS_NAMED = 12
_ROWS_A_FRAME = 100_000
_FORM_COLUMNS = dict.fromkeys(("target_a", "target_b", "form", "change"), pl.String)


def comparison_table(a: Side, b: Side, matching: Matching, pairs: Sequence[Pair], exact: bool) -> pl.DataFrame:
    first, second = zip(*pairs)
    is_listed = a.space.can_be_listed and b.space.can_be_listed
    sides = {"a": _columns(a, first, exact, is_listed), "b": _columns(b, second, exact, is_listed)}
    gained, gained_names = _unmatched(matching.reversed, b, second, a, first)
    lost, lost_names = _unmatched(matching, a, first, b, second)
    return pl.DataFrame(
        {
            **{f"{name}_{side}": columns[name] for name in sides["a"] for side, columns in sides.items()},
            "traps_gained": gained,
            "traps_lost": lost,
            "gained": gained_names,
            "lost": lost_names,
        }
    )


def _columns(side: Side, targets: Sequence[str | None], exact: bool, is_listed: bool) -> dict[str, pl.Series]:
    """One space's half of the summary. It is empty in the rows where that space has no counterpart."""
    verdicts = [None if target is None else side.solved[target].verdict for target in targets]
    chances = [verdict and verdict.chances[0] for verdict in verdicts]
    most = max((verdict.starts + sum(verdict.traps) for verdict in verdicts if verdict), default=0)
    columns = {
        "target": pl.Series(targets, dtype=pl.String),
        "learnable": pl.Series([verdict and verdict.learnable for verdict in verdicts], dtype=pl.Boolean),
        "probability": number_column([chance and chance.value for chance in chances], exact),
        "traps": count_column((verdict.all_traps if verdict else None for verdict in verdicts), most),
    }
    if is_listed:
        return columns
    return columns | {
        "probability_low": number_column([chance and chance.low for chance in chances], exact),
        "probability_high": number_column([chance and chance.high for chance in chances], exact),
        "runs": pl.Series([chance and chance.runs for chance in chances], dtype=pl.Int64),
        "after": pl.Series([chance and chance.cut_off for chance in chances], dtype=pl.Int64),
        "starts": count_column((verdict.starts if verdict else None for verdict in verdicts), most),
        "doomed": count_column((verdict.doomed if verdict else None for verdict in verdicts), most),
    }


def _unmatched(
    matching: Matching, side: Side, targets: Sequence[str | None], other: Side, twins: Sequence[str | None]
) -> tuple[pl.Series, pl.Series]:
    """For each target, how many of its traps its twin in the other space lacks, and their names."""
    counts: list[int | None] = [None] * len(targets)
    names: list[str | None] = [None] * len(targets)
    for row, (target, twin) in enumerate(zip(targets, twins)):
        if target and twin and (ours := side.solved[target].trapped) and (theirs := other.solved[twin].trapped):
            traps = unmatched_traps(matching, ours, theirs)
            counts[row] = len(traps)
            names[row] = some_of(["/".join(matching.first.names_of(trap)) for trap in traps[:_TRAPS_NAMED]], len(traps))
    return pl.Series(counts, dtype=pl.Int64), pl.Series(names, dtype=pl.String)


def form_frames(matching: Matching, pairs: Sequence[tuple[str, str]]) -> Iterator[pl.DataFrame]:
    rows: list[tuple[str, str, str, str]] = []
    for before, after in tracked(pairs, len(pairs), "Comparing languages"):
        for change, forms in form_change(matching, before, after)._asdict().items():
            rows += [(before, after, form, change) for form in forms]
        if len(rows) >= _ROWS_A_FRAME:
            yield pl.DataFrame(rows, _FORM_COLUMNS, orient="row")
            rows = []
    yield pl.DataFrame(rows, _FORM_COLUMNS, orient="row")
