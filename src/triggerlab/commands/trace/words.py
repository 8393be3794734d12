"""One learner's history, for a person."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from triggerlab.analyses.setting_order import SettingTime
from triggerlab.core.learner import Event
from triggerlab.support.errors import counted
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.wording import noise_phrase, target_phrase

_MOST_ROWS = 40
_FIRST_ROWS = 5
_LONGEST_NAME = 30


def verdict(scenario: Any, events: Sequence[Event], *, doomed: bool) -> str:
    first, last, target = events[0], events[-1], target_phrase(scenario)
    # A learner with weights or values starts from those, not from a grammar.
    learner = scenario.learner.spec if first.values else f"Starting from {first.held}, {scenario.learner.spec}"
    noise, heard = noise_phrase(scenario.noise), counted(last.sentence, "sentence")
    if getattr(scenario, "varies", False) and first.values:
        return f"{learner} holds {last.kept} after {heard}. The input varies, so no one ranking counts as success."
    if not last.success:
        fate = " From there it never can: `learnability --traps` says why." if doomed else ""
        return f"{learner} has not learned {target} after {heard}{noise}. It holds {last.kept}.{fate}"
    failures = [position for position, event in enumerate(events) if not event.success]
    if not failures and first.held == first.kept and not first.values:
        return f"{learner} already succeeds for {target}."
    since = events[failures[-1] + 1 if failures else 0].sentence
    # A long history is thinned, and then only brackets the moment.
    when = "at" if len(events) == last.sentence else "by"
    return f"{learner} learned {target}{noise} {when} sentence {since:,}. After {heard} it holds {last.kept}."


def history(steps: pl.DataFrame) -> list[Block]:
    """Every step of a short history. Of a long one, the first, the last and those that change something."""
    shown, notes = steps, []
    if len(steps) > _MOST_ROWS:
        row = pl.int_range(pl.len())
        shown = steps.filter((pl.col("held") != pl.col("kept")) | (row < _FIRST_ROWS) | (row == pl.len() - 1))
        which = "the first few, the last, and every change of grammar"
        if len(shown) > _MOST_ROWS:
            shown = shown[np.linspace(0, len(shown) - 1, _MOST_ROWS).round().astype(int)]
            which = "the first, the last, and an even selection of the changes of grammar"
        notes.append(f"{len(shown)} of {len(steps):,} rows: {which}. --format csv gives them all.")
    lengths = {name: shown[name].str.len_chars().fill_null(0).to_numpy().max() for name in ("held", "tried", "kept")}
    if max(lengths.values()) > _LONGEST_NAME:
        notes.append("Long names of grammars are left out here, and are in the CSV.")
    hidden = [name for name, length in lengths.items() if not 0 < length <= _LONGEST_NAME]
    return [Table(shown.drop("success", *hidden)), *([Note(" ".join(notes))] if notes else [])]


def final_values(last: Event, kind: str, order: Sequence[SettingTime]) -> list[Block]:
    """The weights and the order in which parameters were set, or the ranking values from the top down."""
    if kind == "value":
        values = pl.DataFrame({"constraint": list(last.values), kind: list(last.values.values())})
        return [Table(values.sort(kind, descending=True, maintain_order=True), "Final ranking values")]
    times = pl.DataFrame(
        {
            "parameter": [each.parameter for each in order],
            "set at sentence": [round(each.median_sentences or 0) if each.share_set else None for each in order],
            "rightly": [_rightly(each) for each in order],
        },
        schema_overrides={"set at sentence": pl.Int64, "rightly": pl.String},
    )
    all_set = all(each.share_set for each in order)
    unset = [] if all_set else [Note("A parameter with no sentence was not set by the end.")]
    weights = pl.DataFrame({"value": list(last.values), kind: list(last.values.values())})
    return [Table(times, "The order in which parameters were set"), *unset, Table(weights, "Final weights")]


def _rightly(time: SettingTime) -> str | None:
    """Whether one learner set a parameter to the target's value."""
    return "yes" if time.set_right else "no" if time.set_wrong else None
