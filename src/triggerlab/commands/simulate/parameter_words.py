"""What a simulation says of each parameter: when it is set, and how it moves."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from triggerlab.commands.shared.conditions import Condition
from triggerlab.commands.simulate.tables import SimulationTables
from triggerlab.core.learner import Learner
from triggerlab.core.rule import Stop
from triggerlab.support.errors import listing
from triggerlab.views.document import Block, Note, Table, halves, rate, without_blanks
from triggerlab.views.wording import target_phrase

_SCENARIOS_SHOWN = 8
_TIMES_SHOWN = 8
_ORDER_HEADINGS = {"median_sentences": "median sentences if set", "share_set": "set"}
_ORDER_FORMATS = {"set_right": rate, "set_wrong": rate, "share_set": rate, "median_sentences": halves}


def order_blocks(tables: SimulationTables, order: pl.DataFrame) -> list[Block]:
    """A table for each of the first few scenarios."""
    blocks: list[Block] = []
    for condition, target, rows in _first_scenarios(tables, order):
        shown = without_blanks(rows if rows["set_right"].has_nulls() else rows.drop("share_set"))
        title = f"The order in which {condition.title} sets parameters, on {target}"
        blocks.append(Table(shown, title, _ORDER_HEADINGS, _ORDER_FORMATS, shown.height))
    if not blocks:
        return []
    notes = []
    if len(blocks) == _SCENARIOS_SHOWN < tables.labels.height:
        notes.append("--order --format csv gives every target and learner.")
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
        shown = counts if len(counts) <= _TIMES_SHOWN else _round_numbers(counts)
        rows = curves.filter(pl.col("sentences").is_in(shown.to_list()))
        frame = without_blanks(rows.pivot("sentences", index=["parameter", "value"], values="mean"))
        headings = {str(count): f"{count:,}" for count in shown}
        title = f"{condition.title} on {target}: {measure_phrase(condition.learner)}, by sentences heard"
        blocks.append(Table(frame, title, headings, dict.fromkeys(headings, "{:.3f}".format), frame.height))
    rest = "the whole curves" if tables.labels.height <= _SCENARIOS_SHOWN else "every target and learner"
    return [*blocks, Note(f"--format csv gives {rest}, with 95% intervals. A run that has stopped stays as it is.")]


def _first_scenarios(tables: SimulationTables, table: pl.DataFrame) -> Iterator[tuple[Condition, str, pl.DataFrame]]:
    """The condition and target of each, and its rows of the table without their labels."""
    study = tables.study
    rows_of = table.partition_by(tables.labels.columns, as_dict=True, include_key=False)
    present = [number for number, labels in enumerate(tables.labels.rows()) if labels in rows_of]
    for number in present[:_SCENARIOS_SHOWN]:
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
    if len(chosen) > _TIMES_SHOWN // 2:
        return chosen
    return counts.gather(np.linspace(0, len(counts) - 1, _TIMES_SHOWN).round().astype(int))
