"""A simulation in words and tables: its success and speed, and how each parameter is set."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from triggerlab.commands.shared.conditions import NOISE, Condition
from triggerlab.commands.shared.varied_words import varied_verdict
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.core.learner import Learner
from triggerlab.core.rule import Stop
from triggerlab.core.scenario import Scenario
from triggerlab.simulation.tables import pool_targets
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import (
    MOST_ITEMS,
    MOST_ROWS,
    SMALL_TABLE,
    Block,
    Note,
    Table,
    median,
    percent,
    rate,
    short_list,
    without_blanks,
)
from triggerlab.views.labels import Labels
from triggerlab.views.wording import (
    kinship_phrase,
    speech_phrase,
    start_phrase,
    stopping_remark,
    target_phrase,
)

if TYPE_CHECKING:
    from triggerlab.analyses.rankings.fit import RankingFit

_LONGEST_ASIDE = 60  # characters
_MOST_WITH_INTERVALS = 3  # learners, side by side
_ALL_FITS = "--format latex gives them all, and so does `.fits` in Python."
_HEADINGS = {"interval": "95% interval", "median": "median sentences if successful"}
_FORMATS: dict[str, Callable[[Any], str]] = {"success": rate, "interval": str, "median": str}
_ORDER_HEADINGS = {"median_sentences": "median sentences if set", "share_set": "set", "share": "evidence"}
_ORDER_FORMATS = {"set_right": rate, "set_wrong": rate, "share_set": rate, "median_sentences": median, "share": percent}


def simulation_blocks(tables: SimulationTables, shown: str) -> list[Block]:
    """The verdict, the table that is `shown`, and what it rests on."""
    blocks: list[Block] = [verdict(tables)]
    described: list[str] = []
    advice = ""
    if shown == "each":
        blocks += run_blocks(next(tables.run_frames()), tables.summary)
    elif shown == "order":
        blocks = [f"{blocks[0]}\n{_evidence_verdict(tables)}".strip()]
        blocks += order_blocks(tables, tables.order, asked_for=True)
    elif shown == "development":
        blocks += development_blocks(tables)
    elif tables.study.varied:
        blocks += varied_blocks(tables)
    else:
        study = tables.study
        blocks += [*summary_blocks(tables.summary), *checkpoint_blocks(tables.checkpoints, study.grammar_labels)]
        if len(study.scenarios) == 1 or (len(study.targets) == 1 and tables.setting_order.height <= MOST_ITEMS):
            blocks += order_blocks(tables, tables.setting_order, asked_for=False)
            described = [*tables.setting_order["learner"]]
        elif any(each.value_name and not each.needs_tableaux for each in study.learners):
            advice = "--order gives the order in which parameters are set."
        blocks += fit_blocks(tables.fits)
        described += tables.fits
    return [*blocks, Note(f"{legend(tables, described)} {advice}".strip())]


def resumption(done: int, *, asked: bool) -> list[str]:
    if done:
        return [f"Resumed after {counted(done, 'finished run')}."]
    return ["Nothing to resume: this was a new run."] if asked else []


def verdict(tables: SimulationTables) -> str:
    """A sentence for each learner."""
    study = tables.study
    if study.varied and not tables.summary["success"].has_nulls():
        successes = pool_targets(tables.summary, *tables.condition_columns)["success"]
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
    if len(scenarios) > 1 or len(commonest) > _LONGEST_ASIDE:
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
    rows = pool_targets(summary, *conditions) if several_targets else summary
    columns = {**rows.select(*conditions, "runs", "success").to_dict(), "interval": _intervals(rows)}
    if not several_targets:
        columns |= {"median": _medians(rows), "timed_out": rows["timed_out"]}
    for after in tables.after:
        reached = pool_targets(tables.checkpoints.filter(after=after), *conditions)
        columns[f"after {after:,}"] = pl.Series([rate(share) for share in reached["success"]])
    title = "Over all targets. --format csv gives each target" if several_targets else ""
    frame = without_blanks(_without_constant(pl.DataFrame(columns), "learner"))
    return [Table(frame, title, _HEADINGS, _FORMATS)]


def summary_blocks(summary: pl.DataFrame) -> list[Block]:
    judged = summary.drop_nulls("success")
    if judged.is_empty():
        return []
    long = judged.height > SMALL_TABLE and judged["target"].n_unique() > 1
    if long:
        order = judged.with_columns(mean=pl.col("success").mean().over("target"))
        judged = order.sort("mean", maintain_order=True)
    frame = judged.select("target", "learner", "runs", "success").with_columns(
        interval=_intervals(judged), median=_medians(judged), timed_out=judged["timed_out"]
    )
    shown = without_blanks(_without_constant(frame, "learner"))
    return [Table(shown, "The hardest targets" if long else "", _HEADINGS, _FORMATS)]


def run_blocks(first_runs: pl.DataFrame, summary: pl.DataFrame) -> list[Block]:
    frame = first_runs.head(MOST_ROWS).select(first_runs.columns[: first_runs.columns.index("timed_out") + 1])
    table = Table(frame, total_rows=int(summary["runs"].sum()))
    more = first_runs.columns[frame.width :]
    return [table, *([Note(f"--format csv also has the columns {short_list(more)}.")] if more else [])]


def checkpoint_blocks(checkpoints: pl.DataFrame, labels: Labels) -> list[Block]:
    if checkpoints.is_empty():
        return []
    totals = pool_targets(checkpoints, "after", "learner").sort("after", maintain_order=True)
    intervals = _intervals(totals)
    has_room = totals["learner"].n_unique() <= _MOST_WITH_INTERVALS
    cells = [rate(share) + f" ({interval})" * has_room for share, interval in zip(totals["success"], intervals)]
    frame = totals.with_columns(cell=pl.Series(cells)).pivot("learner", index="after", values="cell")
    specs = {spec: labels.learner(spec) for spec in frame.columns[1:]}
    title = "Success after equal numbers of sentences"
    title += ", over all targets" if checkpoints["target"].n_unique() > 1 else ""
    title += " (95% interval)" if has_room else ""
    if any(column.has_nulls() for column in frame):
        title += ". A blank is past that learner's limit"
    return [
        Table(
            frame,
            title,
            {"after": "sentences", **specs},
            dict.fromkeys(specs, str),
            evenly=True,
            advice="--plot draws them all.",
        )
    ]


def fit_blocks(fits: Mapping[str, "RankingFit"]) -> list[Block]:
    blocks: list[Block] = []
    for spec, fit in fits.items():
        frequencies, title = fit.frequencies, f"Frequencies that {spec} predicts for each input"
        if frequencies.height > SMALL_TABLE:
            gap = (pl.col("observed") - pl.col("predicted")).abs()
            frequencies = frequencies.sort(gap, descending=True, maintain_order=True)
            title += ", from the worst fit"
        rates = dict.fromkeys(("observed", "predicted"), rate)
        points = dict.fromkeys(("value", "value_sd"), "{:.2f}".format)
        headings = {"value": "mean value", "value_sd": "sd over runs"}
        blocks.append(Table(frequencies, title, formats=rates, advice=_ALL_FITS))
        blocks.append(
            Table(
                fit.values, f"Ranking values that {spec} learned", headings, points, advice=_ALL_FITS, shorten="if long"
            )
        )
    return blocks


def legend(tables: SimulationTables, described: Sequence[str]) -> str:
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
    return " ".join(parts)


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
    total = pool_targets(rows, "learner").row(0, named=True)
    interval = f"95% interval {percent(total['success_low'])} to {percent(total['success_high'])}"
    outcome = f"in {percent(total['success'])} of {runs}{speech_phrase(scenario)} ({interval})"
    if rows.height > 1:
        return f"Over {rows.height:,} targets, {spec} succeeded {outcome}.{_extremes(rows['success'])}"
    sentences = rows["median_sentences"][0]
    speed = "" if sentences is None else f" Successful runs took a median of {median(sentences)} sentences."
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
    for sentences, successes, timed_out in summary["median_sentences", "successes", "timed_out"].rows():
        if sentences is not None:
            cells.append(median(sentences))
        else:
            cells.append("timed out" if successes and timed_out else None)
    return pl.Series(cells, dtype=pl.String)


def _without_constant(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    return frame.drop(column) if frame[column].n_unique() == 1 else frame


def _evidence_verdict(tables: SimulationTables) -> str:
    """Whether the parameters with more evidence are set sooner."""
    rows = tables.correlations
    found = rows["rank_correlation"].drop_nulls().to_list()
    if not found:
        has_shares = tables.order["share"].is_not_null().any()
        return "Too few parameters differ in evidence and in time for those to be correlated." if has_shares else ""
    if rows.height == 1:
        figures = f"{found[0]:.2f}, over {counted(rows['parameters'][0], 'parameter')}"
    elif rows.height <= _MOST_WITH_INTERVALS:
        study = tables.study
        names = [each.title for each in study.condition_of]
        if len(study.targets) > 1:
            names = [f"{name} on {target_phrase(scenario)}" for name, scenario in zip(names, study.scenarios)]
        spelled = ["undefined" if each is None else f"{each:.2f}" for each in rows["rank_correlation"]]
        figures = listing([f"{correlation} for {name}" for correlation, name in zip(spelled, names)])
    else:
        figures = f"from {min(found):.2f} to {max(found):.2f}, in the {len(found):,} of {rows.height:,} cases with one"
    late = (tables.order.drop_nulls("share")["set_right"] < 0.5).any()
    last = " A parameter that most runs do not set right counts as last." if late else ""
    return f"The rank correlation of evidence and time is {figures}; -1 would mean the more, the sooner.{last}"


def order_blocks(tables: SimulationTables, order: pl.DataFrame, *, asked_for: bool) -> list[Block]:
    """A table for each of the first few scenarios."""
    blocks: list[Block] = []
    for condition, target, rows in _first_scenarios(tables, order):
        quartiles = rows.drop_in_place("lower_quartile"), rows.drop_in_place("upper_quartile")
        if asked_for:
            spans = [None if low is None else f"{median(low)} to {median(high)}" for low, high in zip(*quartiles)]
            rows.insert_column(rows.get_column_index("median_sentences") + 1, pl.Series("quartiles", spans, pl.String))
        shown = without_blanks(rows if rows["set_right"].has_nulls() else rows.drop("share_set"))
        title = f"The order in which {condition.title} sets parameters, on {target}"
        blocks.append(
            Table(
                shown,
                title,
                _ORDER_HEADINGS,
                _ORDER_FORMATS,
                shorten="if long" if asked_for else "to fit",
                advice="--order --format csv gives them all.",
            )
        )
    if not blocks:
        return []
    notes = []
    if len(blocks) == MOST_ITEMS < tables.labels.height:
        notes.append("--order --format csv gives every target and learner.")
    if asked_for and order["share"].is_not_null().any():
        first = " at first" if any(scenario.later for scenario in tables.study.scenarios) else ""
        notes.append(f"Evidence is the share of what is heard{first} that is a global trigger for the right value.")
    if order["set_wrong"].sum():
        notes.append("Wrong means unlike the target's own value, which may still give its language.")
    if (order["share_set"] < 1).any():
        notes.append("The order is by the median over all runs. A run that leaves a parameter unset counts it as last.")
    specs = set(order["learner"])
    without_threshold = [each.spec for each in tables.study.learners if each.stops is not Stop.WHEN_DONE]
    if holders := [spec for spec in without_threshold if spec in specs]:
        notes.append(
            f"For {listing(holders)}, a parameter counts as set since its value in the grammar held last changed."
        )
    return [*blocks, Note(" ".join(notes))] if notes else blocks


def development_blocks(tables: SimulationTables) -> list[Block]:
    """For the first few scenarios: a row a parameter, and a column for each of a few numbers of sentences."""
    blocks: list[Block] = []
    for condition, target, curves in _first_scenarios(tables, tables.development):
        counts = curves["sentences"].unique().sort()
        shown = counts if len(counts) <= MOST_ITEMS else _round_numbers(counts)
        rows = curves.filter(pl.col("sentences").is_in(shown.to_list()))
        frame = without_blanks(rows.pivot("sentences", index=["parameter", "value"], values="mean"))
        headings = {str(count): f"{count:,}" for count in shown}
        title = f"{condition.title} on {target}: {measure_phrase(condition.learner)}, by sentences heard"
        blocks.append(Table(frame, title, headings, dict.fromkeys(headings, "{:.3f}".format), shorten="if long"))
    rest = "the whole curves" if tables.labels.height <= MOST_ITEMS else "every target and learner"
    return [*blocks, Note(f"--format csv gives {rest}, with 95% intervals. A run that has stopped stays as it is.")]


def _first_scenarios(tables: SimulationTables, table: pl.DataFrame) -> Iterator[tuple[Condition, str, pl.DataFrame]]:
    """The condition and target of each, and its rows of the table without their labels."""
    study = tables.study
    rows_of = table.partition_by(tables.labels.columns, as_dict=True, include_key=False)
    present = [number for number, labels in enumerate(tables.labels.rows()) if labels in rows_of]
    for number in present[:MOST_ITEMS]:
        yield study.condition_of[number], target_phrase(study.scenarios[number]), rows_of[tables.labels.row(number)]


def measure_phrase(learner: Learner) -> str:
    if learner.needs_tableaux:
        return f"the mean {learner.value_name} of each constraint"
    if learner.value_name:
        return f"the mean {learner.value_name} of the target's value"
    return "the share that hold the target's value"


def _round_numbers(counts: pl.Series) -> pl.Series:
    """The first, the last and the powers of ten; or an even selection, if there are few of those."""
    powers = [10**power for power in range(1, 19)]
    chosen = counts.filter(counts.is_in([counts[0], *powers, counts[-1]]))
    if len(chosen) > MOST_ITEMS // 2:
        return chosen
    return counts.gather(np.linspace(0, len(counts) - 1, MOST_ITEMS).round().astype(int))
