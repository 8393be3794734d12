"""A simulation in words and tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from triggerlab.simulation.tables import pooled
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, chance, percent
from triggerlab.views.wording import noise_phrase, start_phrase, target_phrase

if TYPE_CHECKING:
    from triggerlab.analyses.rankings.fit import RankingFit

_ROWS_SHOWN = 64
_HARDEST_SHOWN = 8
_RUNS_SHOWN = 20


def verdict(examples: Sequence[Any], summary: pl.DataFrame, fits: Mapping[str, "RankingFit"]) -> str:
    """A sentence for each learner, given one of its scenarios."""
    tables = summary.partition_by("learner")
    return "\n".join(_sentence(each, rows, fits.get(each.learner.spec)) for each, rows in zip(examples, tables))


def summary_blocks(summary: pl.DataFrame) -> list[Block]:
    judged = summary.drop_nulls("success")
    if judged.is_empty():
        return []
    learners, long = judged["learner"].n_unique(), judged.height > _ROWS_SHOWN
    if long:
        order = judged.with_columns(mean=pl.col("success").mean().over("target"))
        judged = order.sort("mean", maintain_order=True).head(_HARDEST_SHOWN * learners)
    frame = pl.DataFrame(
        {
            **judged.select("target", "learner", "runs", "success").to_dict(),
            "interval": [
                f"{_rate(low)} to {_rate(high)}" for low, high in judged["success_low", "success_high"].rows()
            ],
            "median": pl.Series([_median(row) for row in judged.rows(named=True)], dtype=pl.String),
            "timed_out": judged["timed_out"],
        }
    )
    table = Table(
        _without_constant(frame, "learner"),
        "The hardest targets" if long else "",
        {"interval": "95% interval", "median": "median sentences if successful"},
        {"success": _rate, "interval": str, "median": str},
        most_rows=frame.height,
        total_rows=summary.height if long else None,
    )
    return [table]


def run_blocks(first_runs: pl.DataFrame, summary: pl.DataFrame) -> list[Block]:
    frame = first_runs.head(_RUNS_SHOWN).select(first_runs.columns[: first_runs.columns.index("timed_out") + 1])
    table = Table(frame, most_rows=_RUNS_SHOWN, total_rows=int(summary["runs"].sum()))
    more = first_runs.columns[frame.width :]
    return [table, *([Note(f"--format csv also has the columns {listing(more, most=4)}.")] if more else [])]


def checkpoint_blocks(checkpoints: pl.DataFrame) -> list[Block]:
    if checkpoints.is_empty():
        return []
    totals = pooled(checkpoints, "after", "learner").sort("after", maintain_order=True)
    cells = [
        f"{_rate(rate)} ({_rate(low)} to {_rate(high)})"
        for rate, low, high in totals["success", "success_low", "success_high"].rows()
    ]
    frame = totals.with_columns(cell=pl.Series(cells)).pivot("learner", index="after", values="cell")
    specs = {spec: spec for spec in frame.columns[1:]}
    scope = ", over all targets" if checkpoints["target"].n_unique() > 1 else ""
    title = f"Success after equal numbers of sentences{scope} (95% interval)"
    table = Table(frame, title, {"after": "sentences", **specs}, most_rows=frame.height)
    blank = Note("A blank is past that learner's limit. Give --sentences to set one limit for all.")
    return [table, blank] if any(column.has_nulls() for column in frame) else [table]


def order_blocks(order: pl.DataFrame) -> list[Block]:
    headings = {"share_set": "share of runs that set it", "median_sentences": "median sentences if set"}
    formats = {"share_set": _rate, "median_sentences": _count}
    tables: list[Block] = [
        Table(rows.drop("learner"), f"The order in which {rows['learner'][0]} sets parameters", headings, formats, 200)
        for rows in order.partition_by("learner")
    ]
    unset = Note("The order is by the median over all runs. A run that leaves a parameter unset counts it as last.")
    return [*tables, unset] if (order["share_set"] < 1).any() else tables


def fit_blocks(fits: Mapping[str, "RankingFit"]) -> list[Block]:
    blocks: list[Block] = []
    for spec, fit in fits.items():
        frequencies, title = fit.frequencies, f"Frequencies that {spec} predicts for each input"
        if frequencies.height > _ROWS_SHOWN:
            gap = (pl.col("observed") - pl.col("predicted")).abs()
            frequencies = frequencies.sort(gap, descending=True, maintain_order=True).head(_RUNS_SHOWN)
            title += f": the {_RUNS_SHOWN} worst fits of {fit.frequencies.height:,} forms"
        rates = dict.fromkeys(("observed", "predicted"), _rate)
        points = dict.fromkeys(("value", "value_sd"), "{:.2f}".format)
        headings = {"value": "mean value", "value_sd": "sd over runs"}
        blocks.append(Table(frequencies, title, formats=rates, most_rows=frequencies.height))
        blocks.append(Table(fit.values, f"Ranking values that {spec} learned", headings, points, fit.values.height))
    return blocks


def legend(examples: Sequence[Any], summary: pl.DataFrame, seed: int, sampled: int | None) -> Note:
    """`sampled` is how many runs of each target the learners' own tables rest on, if that is not all of them."""
    first, limits = examples[0], summary.unique("learner", maintain_order=True)["learner", "sentence_limit"]
    if limits["sentence_limit"].n_unique() == 1:
        limit = counted(limits["sentence_limit"][0], "sentence")
    else:
        limit = listing([f"{counted(most, 'sentence')} ({spec})" for spec, most in limits.rows()])
    start = "" if first.start == "random" else f" from {start_phrase(first.start)}"
    parts = [f"Simulated with seed {seed}. A run hears at most {limit}{start}, and is judged by its final grammar."]
    if first.noise:
        parts.append("Under noise it hears them all.")
    elif ranked := [each.learner.spec for each in examples if each.learner.needs_tableaux]:
        parts.append(f"A run of {listing(ranked, last='or')} hears them all.")
    if summary["timed_out"].sum():
        parts.append("One that timed out reached that limit before its own rule stopped it.")
    if sampled:
        parts.append(f"Parameters and constraints are described from the first {counted(sampled, 'run')} of a target.")
    return Note(" ".join(parts))


def _sentence(scenario: Any, rows: pl.DataFrame, fit: "RankingFit | None") -> str:
    spec, runs = scenario.learner.spec, counted(int(rows["runs"].sum()), "simulated run")
    if rows["success"].has_nulls():
        lead = f"The input has several outputs for some words, so {spec} is judged by frequencies, not success"
        if fit is None:
            return f"{lead}. Give at most one --target to see them."
        return f"{lead}: over {runs} it misplaces {percent(fit.error)} of the mean input's outputs."
    total = pooled(rows, "learner").row(0, named=True)
    interval = f"95% interval {percent(total['success_low'])} to {percent(total['success_high'])}"
    outcome = f"in {percent(total['success'])} of {runs}{noise_phrase(scenario.noise)} ({interval})"
    if rows.height > 1:
        return f"Over {rows.height:,} targets, {spec} succeeded {outcome}.{_extremes(rows['success'])}"
    row = rows.row(0, named=True)
    said = row["median_sentences"] is not None and row["median_sentences"] < row["sentence_limit"]
    speed = f" Successful runs took a median of {_median(row)} sentences." if said else ""
    return f"{spec} learned {target_phrase(scenario)} {outcome}.{speed}"


def _extremes(rates: pl.Series) -> str:
    counts = {"Every run succeeded": int((rates == 1).sum()), "Every run failed": int((rates == 0).sum())}
    return "".join(
        f" {what} for {counted(count, 'target')}." for what, count in counts.items() if 0 < count < len(rates)
    )


def _median(row: dict[str, Any]) -> str | None:
    if row["median_sentences"] is None:
        return None
    cut_short = row["timed_out"] and row["median_sentences"] == row["sentence_limit"]
    median = _count(row["median_sentences"])
    return f"{median} (timed out)" if cut_short else median


def _count(median: float) -> str:
    return f"{median:,.1f}".removesuffix(".0")


def _rate(value: float) -> str:
    return f"{value:.3f}" if 0.001 <= value <= 0.999 or value in (0, 1) else chance(value)


def _without_constant(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    return frame.drop(column) if frame[column].n_unique() == 1 else frame
