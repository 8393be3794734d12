"""One learner's history, for a person."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from triggerlab.analyses.setting_order import SettingTime, setting_order
from triggerlab.analyses.traps import Prospect, prospect_from
from triggerlab.core.learner import Event
from triggerlab.core.scenario import Scenario
from triggerlab.support.errors import TriggerlabError, counted
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.labels import labels_of
from triggerlab.views.wording import kinship_phrase, noise_phrase, stopping_remark, target_phrase

_MOST_ROWS = 40
_FIRST_ROWS = 5
_LONGEST_NAME = 30

PROSPECTS: dict[Prospect, str] = {
    "certain": "From there it is certain to learn it in the end, with more sentences.",
    "possible": "From there it may still learn it, or may end in a trap.",
    "never": "From there it never can: `learnability --traps` says why.",
}


def trace_blocks(scenario: Scenario, events: Sequence[Event], steps: pl.DataFrame, seed: int | None) -> list[Block]:
    last = events[-1]
    blocks: list[Block] = [verdict(scenario, events), *history(steps)]
    if last.values:
        blocks += _constraint_values(scenario, last) if scenario.learner.needs_tableaux else _weights(scenario, last)
    heard = counted(last.sentence, "sentence")
    return [*blocks, Note(f"One simulated learner, over {heard}, with seed {seed}. `simulate` runs many.")]


def verdict(scenario: Scenario, events: Sequence[Event]) -> str:
    first, last, target = events[0], events[-1], target_phrase(scenario)
    labels = labels_of([scenario])
    held, kept = labels.short(first.held), labels.short(last.kept)
    # A learner with weights or values starts from those, not from a grammar.
    learner = scenario.learner.spec if first.values else f"Starting from {held}, {scenario.learner.spec}"
    noise, heard = noise_phrase(scenario.noise), counted(last.sentence, "sentence")
    if scenario.varies and first.values:
        return f"{learner} holds {kept} after {heard}. The input varies, so no one ranking counts as success."
    if not last.success:
        prospect = prospect_from(scenario, last.kept)
        fate = f" {PROSPECTS[prospect]}" if prospect else ""
        return f"{learner} has not learned {target} after {heard}{noise}. It holds {kept}.{fate}"
    failures = [position for position, event in enumerate(events) if not event.success]
    if not failures and first.held == first.kept and not first.values:
        return f"{learner} already succeeds for {target}.{_equivalence(scenario, last.kept)}"
    since = events[failures[-1] + 1 if failures else 0].sentence
    # A long history is thinned, and then only brackets the moment.
    when = "at" if len(events) == last.sentence else "by"
    outcome = f"{learner} learned {target}{noise} {when} sentence {since:,}. After {heard} it holds {kept}."
    return outcome + _equivalence(scenario, last.kept) + stopping_remark(scenario)


def _equivalence(scenario: Scenario, successful: str) -> str:
    """A remark, if a learner has succeeded without the target's own grammar."""
    try:
        is_other = scenario.target is not None and scenario.space.find(successful) != scenario.target
    except TriggerlabError:  # it holds several grammars, or a state of its own
        return ""
    return f" That is not the target itself, but another grammar {kinship_phrase(scenario)}." if is_other else ""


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
    lengths = shown.select(pl.col("held", "tried", "kept").str.len_chars().fill_null(0).max()).row(0, named=True)
    if max(lengths.values()) > _LONGEST_NAME:
        notes.append("Long names of grammars are left out here, and are in the CSV.")
    hidden = [name for name, length in lengths.items() if not 0 < length <= _LONGEST_NAME]
    return [Table(shown.drop("success", *hidden)), *([Note(" ".join(notes))] if notes else [])]


def _constraint_values(scenario: Scenario, last: Event) -> list[Block]:
    """From the top down."""
    kind = scenario.learner.value_name
    values = pl.DataFrame({"constraint": list(last.values), kind: list(last.values.values())})
    title = "Final weights" if scenario.learner.weighs else "Final ranking values"
    return [Table(values.sort(kind, descending=True, maintain_order=True), title)]


def _weights(scenario: Scenario, last: Event) -> list[Block]:
    """The order in which parameters were set, and the final weights."""
    kind = scenario.learner.value_name
    weights = Table(pl.DataFrame({"value": list(last.values), kind: list(last.values.values())}), f"Final {kind}s")
    details = {name: np.array([number]) for name, number in last.details.items()}
    order = setting_order(scenario, np.array([scenario.space.find(last.kept)]), details)
    if not order:
        return [weights]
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
    return [Table(times, "The order in which parameters were set"), *unset, weights]


def _rightly(time: SettingTime) -> str | None:
    """Whether one learner set a parameter to the target's value."""
    return "yes" if time.set_right else "no" if time.set_wrong else None
