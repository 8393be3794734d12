"""Smoothness in words and a table."""

import polars as pl

from triggerlab.analyses.languages.measures import MEASURES
from triggerlab.analyses.rankings.smoothness import WholeSpace
from triggerlab.commands.shared.space_columns import breakable
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Note, Table
from triggerlab.views.wording import agreeing

_ROWS_SHOWN = 48
_ROWS_SAMPLED = 12
_LONGEST_LIST = 40  # letters
_HEADINGS = {"non_neighbours": "non-neighbours", "non_neighbours_low": "from", "non_neighbours_high": "to"}


def verdict(summary: pl.DataFrame, space: str, measure: str, *, one_a_language: bool, sampled: bool) -> str:
    judged = summary.drop_nulls(["neighbours", "non_neighbours"])
    if judged.is_empty():
        return f"In {space}, smoothness is undefined: no grammar here has both neighbours and non-neighbours."
    if summary.height == 1:
        state = {True: "smooth", False: "not smooth", None: "undecided"}[summary["smooth"][0]]
        claim = f"{summary['grammar'][0]} is {state}"
    else:
        grammars = "grammars (one for each language)" if one_a_language else "grammars"
        claim = _counts_clause(summary, grammars, "undecided" if sampled else "undefined")
    # Rounding first keeps a tie such as 0.6875 from going by the order of the sum.
    near, far = judged.select(pl.col("neighbours", "non_neighbours").mean().round(12)).row(0)
    return f"By {measure} in {space}, {claim}. The mean distance is {near:.3f} to neighbours and {far:.3f} to the rest."


def _counts_clause(summary: pl.DataFrame, grammars: str, neither: str) -> str:
    smooth = int(summary["smooth"].sum())
    if smooth == summary.height:
        return f"all {smooth:,} {grammars} are smooth"
    clauses = [f"{smooth:,} of {summary.height:,} {grammars} {agreeing(smooth, 'is', 'are')} smooth"]
    if rough := summary.filter(~pl.col("smooth"))["grammar"].to_list():
        named = listing(rough) if sum(map(len, rough)) < _LONGEST_LIST else f"{len(rough):,}"
        clauses.append(f"{named} {agreeing(len(rough), 'is', 'are')} not")
    if unsure := summary["smooth"].null_count():
        clauses.append(f"{counted(unsure, 'is', 'are')} {neither}")
    return "; ".join(clauses)


def random_ranking_sentence(whole_space: WholeSpace) -> str:
    near, far, unchanged = whole_space
    return (
        f"For a random ranking they are {near.mean:.3f} ± {near.margin:.3f} and {far.mean:.3f} ± "
        f"{far.margin:.3f}, and {unchanged.mean:.1%} ± {unchanged.margin:.1%} of swaps change no form."
    )


def distance_table(summary: pl.DataFrame) -> Table:
    shown = summary.with_columns(breakable("grammar"))
    formats = {name: "{:.3f}".format for name, kind in shown.schema.items() if kind.is_float()}
    if shown.height <= _ROWS_SHOWN:
        return Table(shown, "", _HEADINGS, formats, _ROWS_SHOWN)
    margin = pl.col("non_neighbours") - pl.col("neighbours")
    roughest = shown.sort(margin.round(12), nulls_last=True, maintain_order=True)
    return Table(roughest, "The least smooth", _HEADINGS, formats, _ROWS_SAMPLED)


def legend(measure: str, samples: int | None, seed: int | None) -> Note:
    method = "The means are exact."
    if samples is not None:
        method = (
            f"The neighbours' mean is exact. The other is from {samples:,} random rankings "
            f"(seed {seed}), with its 95% interval; a grammar is undecided if that covers the neighbours'. "
            "Unchanged is the share of swaps that change no form."
        )
    meaning = "A grammar is smooth if its neighbours are closer on average than its non-neighbours."
    return Note(f"{meaning} The distance, {measure}, is {MEASURES[measure]}. {method}")
