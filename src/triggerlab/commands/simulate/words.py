"""A simulation in words and tables."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from triggerlab.commands.shared.conditions import NOISE
from triggerlab.commands.shared.varied_words import varied_verdict
from triggerlab.commands.simulate.parameter_words import development_blocks, order_blocks
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.core.rule import Stop
from triggerlab.core.scenario import Scenario
from triggerlab.simulation.tables import pooled
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, halves, percent, rate, without_blanks
from triggerlab.views.wording import kinship_phrase, noise_phrase, start_phrase, stopping_remark, target_phrase

if TYPE_CHECKING:
    from triggerlab.analyses.rankings.fit import RankingFit

_ROWS_SHOWN = 64
_HARDEST_SHOWN = 8
_RUNS_SHOWN = 20
_LONGEST_NAME = 30
_HEADINGS = {"interval": "95% interval", "median": "median sentences if successful"}
_FORMATS: dict[str, Callable[[Any], str]] = {"success": rate, "interval": str, "median": str}


def simulation_blocks(tables: SimulationTables, shown: str) -> list[Block]:
    """The verdict, the table that is `shown`, and what it rests on."""
    blocks: list[Block] = [verdict(tables)]
    described: list[str] = []
    if shown == "each":
        blocks += run_blocks(next(tables.run_frames()), tables.summary)
    elif shown == "order":
        blocks += order_blocks(tables, tables.order)
    elif shown == "development":
        blocks += development_blocks(tables)
    elif tables.study.varied:
        blocks += varied_blocks(tables)
    else:
        checkpoints = tables.study.grammar_labels.relabelled(tables.checkpoints)
        blocks += [*summary_blocks(tables.summary), *checkpoint_blocks(checkpoints)]
        if len(tables.study.targets) == 1:
            blocks += [*order_blocks(tables, tables.setting_order), *fit_blocks(tables.fits)]
            described = [*tables.setting_order["learner"], *tables.fits]
        elif any(each.value_name and not each.needs_tableaux for each in tables.study.learners):
            blocks.append(Note("--order gives the order in which each target's parameters are set."))
    return [*blocks, legend(tables, described)]


def resumption(done: int, *, asked: bool) -> list[str]:
    if done:
        return [f"Resumed after {counted(done, 'finished run')}."]
    return ["Nothing to resume: this was a new run."] if asked else []


def verdict(tables: SimulationTables) -> str:
    """A sentence for each learner."""
    study = tables.study
    if study.varied and not tables.summary["success"].has_nulls():
        successes = pooled(tables.summary, *tables.condition_columns)["success"]
        return varied_verdict(study, successes.to_list(), "simulated success")
    sentences = []
    numbers = study.by_condition(range(len(study.scenarios)))
    for condition, scenario, rows, own in zip(study.conditions, study.grid[0], _by_condition(tables), numbers):
        sentence = _sentence(scenario, rows, tables.fits.get(condition.label))
        equivalents = "" if rows["success"].has_nulls() else _equivalents_remark(tables, own)
        sentences.append(sentence + equivalents + stopping_remark(scenario))
    return "\n".join(sentences)


def _equivalents_remark(tables: SimulationTables, numbers: list[int]) -> str:
    """How often the successful runs of these scenarios end on a grammar that is not their target."""
    scenarios = [tables.study.scenarios[number] for number in numbers]
    if scenarios[0].target is None or scenarios[0].success == "grammar":
        return ""
    successes, others = 0, Counter[str]()
    for number, scenario in zip(numbers, scenarios):
        runs = tables.accumulator.sample([number])
        finals = scenario.names_of(runs.final[runs.success])
        successes += len(finals)
        others.update(name for name in finals if name != scenario.target_name)
    if not others:
        return ""
    is_all = successes == sum(tables.accumulator.tallies[number].successes for number in numbers)
    among = f"the {'' if is_all else 'first '}{counted(successes, 'successful run')}"
    remark = f" Of {among}, {others.total():,} ended on another grammar {kinship_phrase(scenarios[0])}"
    [(commonest, _)] = others.most_common(1)
    commonest = tables.study.grammar_labels.short(commonest)
    if len(scenarios) > 1 or len(commonest) > _LONGEST_NAME:
        return f"{remark}."
    return f"{remark} ({'most often ' if len(others) > 1 else ''}{commonest})."


def _by_condition(tables: SimulationTables) -> list[pl.DataFrame]:
    return tables.summary.partition_by(tables.condition_columns)


def varied_blocks(tables: SimulationTables) -> list[Block]:
    """A row a condition."""
    summary, conditions = tables.summary.drop_nulls("success"), tables.condition_columns
    if summary.is_empty():
        return []
    several_targets = len(tables.study.targets) > 1
    rows = pooled(summary, *conditions) if several_targets else summary
    columns = {**rows.select(*conditions, "runs", "success").to_dict(), "interval": _intervals(rows)}
    if not several_targets:
        columns |= {"median": _medians(rows), "timed_out": rows["timed_out"]}
    for after in tables.after:
        reached = pooled(tables.checkpoints.filter(after=after), *conditions)
        columns[f"after {after:,}"] = pl.Series([rate(share) for share in reached["success"]])
    title = "Over all targets. --format csv gives each target" if several_targets else ""
    frame = without_blanks(_without_constant(pl.DataFrame(columns), "learner"))
    return [Table(frame, title, _HEADINGS, _FORMATS, _ROWS_SHOWN)]


def summary_blocks(summary: pl.DataFrame) -> list[Block]:
    judged = summary.drop_nulls("success")
    if judged.is_empty():
        return []
    learners, long = judged["learner"].n_unique(), judged.height > _ROWS_SHOWN
    if long:
        order = judged.with_columns(mean=pl.col("success").mean().over("target"))
        judged = order.sort("mean", maintain_order=True)
    frame = judged.select("target", "learner", "runs", "success").with_columns(
        interval=_intervals(judged), median=_medians(judged), timed_out=judged["timed_out"]
    )
    table = Table(
        without_blanks(_without_constant(frame, "learner")),
        "The hardest targets" if long else "",
        _HEADINGS,
        _FORMATS,
        most_rows=_HARDEST_SHOWN * learners if long else frame.height,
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
        f"{rate(share)} ({rate(low)} to {rate(high)})"
        for share, low, high in totals["success", "success_low", "success_high"].rows()
    ]
    frame = totals.with_columns(cell=pl.Series(cells)).pivot("learner", index="after", values="cell")
    specs = {spec: spec for spec in frame.columns[1:]}
    scope = ", over all targets" if checkpoints["target"].n_unique() > 1 else ""
    title = f"Success after equal numbers of sentences{scope} (95% interval)"
    table = Table(frame, title, {"after": "sentences", **specs}, most_rows=frame.height)
    blank = Note("A blank is past that learner's limit. Give --sentences to set one limit for all.")
    return [table, blank] if any(column.has_nulls() for column in frame) else [table]


def fit_blocks(fits: Mapping[str, "RankingFit"]) -> list[Block]:
    blocks: list[Block] = []
    for spec, fit in fits.items():
        frequencies, title = fit.frequencies, f"Frequencies that {spec} predicts for each input"
        if frequencies.height > _ROWS_SHOWN:
            gap = (pl.col("observed") - pl.col("predicted")).abs()
            frequencies = frequencies.sort(gap, descending=True, maintain_order=True).head(_RUNS_SHOWN)
            title += f": the {_RUNS_SHOWN} worst fits of {fit.frequencies.height:,} forms"
        rates = dict.fromkeys(("observed", "predicted"), rate)
        points = dict.fromkeys(("value", "value_sd"), "{:.2f}".format)
        headings = {"value": "mean value", "value_sd": "sd over runs"}
        blocks.append(Table(frequencies, title, formats=rates, most_rows=frequencies.height))
        blocks.append(Table(fit.values, f"Ranking values that {spec} learned", headings, points, fit.values.height))
    return blocks


def legend(tables: SimulationTables, described: Sequence[str]) -> Note:
    """The learners that are `described` have tables of their own, which rest on each target's first runs."""
    summary, first = tables.summary, tables.study.scenarios[0]
    limits = summary.unique("learner", maintain_order=True)["learner", "sentence_limit"]
    if limits["sentence_limit"].n_unique() == 1:
        limit = counted(limits["sentence_limit"][0], "sentence")
    else:
        limit = listing([f"{counted(most, 'sentence')} ({spec})" for spec, most in limits.rows()])
    start = "" if first.start == "random" else f" from {start_phrase(first.start)}"
    seed = tables.accumulator.job.seed
    parts = [f"Simulated with seed {seed}. A run hears at most {limit}{start}, and is judged by its final grammar."]
    if unstopped := _unstopped_phrase(tables):
        parts.append(f"{unstopped}, so there is no median time; --after gives success along the way.")
    if summary["timed_out"].sum():
        parts.append("One that timed out reached that limit before its own rule stopped it.")
    if tables.study.varied:
        parts.append("Runs that differ only in a varied value draw the same random numbers.")
    size = tables.accumulator.sample_size
    if any(spec in described and runs > size for spec, runs in summary["learner", "runs"].rows()):
        parts.append(f"Parameters and constraints are described from the first {counted(size, 'run')} of a target.")
    return Note(" ".join(parts))


def _unstopped_phrase(tables: SimulationTables) -> str:
    """Which runs hear every sentence, if any do."""
    study = tables.study
    if any(condition.noise for condition in study.conditions):
        return (
            "Where noise varies, every run hears them all" if NOISE in study.varied else "Under noise it hears them all"
        )
    if all(scenario.later for scenario in study.scenarios):
        return "Since the input changes, it hears them all"
    lacking = (pl.col("successes") > 0) & pl.col("median_sentences").is_null() & (pl.col("timed_out") == 0)
    specs = [learner.spec for learner in study.learners if learner.stops is Stop.NEVER]
    specs += [
        spec for spec in tables.summary.filter(lacking)["learner"].unique(maintain_order=True) if spec not in specs
    ]
    return f"A run of {listing(specs, last='or')} hears them all" if specs else ""


def _sentence(scenario: Scenario, rows: pl.DataFrame, fit: "RankingFit | None") -> str:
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
    median = rows["median_sentences"][0]
    speed = "" if median is None else f" Successful runs took a median of {halves(median)} sentences."
    return f"{spec} learned {target_phrase(scenario)} {outcome}.{speed}"


def _extremes(rates: pl.Series) -> str:
    counts = {"Every run succeeded": int((rates == 1).sum()), "Every run failed": int((rates == 0).sum())}
    return "".join(
        f" {what} for {counted(count, 'target')}." for what, count in counts.items() if 0 < count < len(rates)
    )


def _intervals(rows: pl.DataFrame) -> pl.Series:
    return pl.Series([f"{rate(low)} to {rate(high)}" for low, high in rows["success_low", "success_high"].rows()])


def _medians(summary: pl.DataFrame) -> pl.Series:
    cells: list[str | None] = []
    for median, successes, timed_out in summary["median_sentences", "successes", "timed_out"].rows():
        if median is not None:
            cells.append(halves(median))
        else:
            cells.append("timed out" if successes and timed_out else None)
    return pl.Series(cells, dtype=pl.String)


def _without_constant(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    return frame.drop(column) if frame[column].n_unique() == 1 else frame
