"""One learner's history, for a person."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from triggerlab.analyses.setting_order import SettingTime, setting_order
from triggerlab.analyses.traps import Prospect, model_of, prospect_from
from triggerlab.core.learner import Event, Holding
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.theory.conditions import differing_values
from triggerlab.support.errors import TriggerlabError, counted
from triggerlab.views.document import MOST_ITEMS, MOST_ROWS, SMALL_TABLE, Block, Note, Table, median, without_blanks
from triggerlab.views.glosses import values_in_words
from triggerlab.views.labels import Labels, labels_of
from triggerlab.views.wording import kinship_phrase, speech_phrase, stopping_remark, target_phrase

_LONGEST_NAME = 16
_SETTING = re.compile(r"\S+=\S*[^\s,;]")
_MOST_VALUES_IN_FULL = 14
_MOST_VALUES_GLOSSED = 3

PROSPECTS: dict[Prospect, str] = {
    "certain": "From there it is certain to learn it in the end, with more sentences.",
    "possible": "From there it may still learn it, or may end in a trap.",
    "never": "From there it never can: `learnability --traps` says why.",
}


def trace_blocks(
    scenario: Scenario, events: Sequence[Event], steps: pl.DataFrame, seed: int | None, *, is_scripted: bool
) -> list[Block]:
    last = events[-1]
    blocks: list[Block] = [
        verdict(scenario, events),
        _history(scenario, steps, is_weighted=bool(last.values), is_scripted=is_scripted),
    ]
    if last.values:
        blocks.append(
            _constraint_values(scenario, last) if scenario.learner.needs_tableaux else _weights(scenario, last)
        )
    heard = counted(last.sentence, "sentence")
    return [*blocks, Note(f"One simulated learner, over {heard}, with seed {seed}. `simulate` runs many.")]


def verdict(scenario: Scenario, events: Sequence[Event]) -> str:
    first, last, target = events[0], events[-1], target_phrase(scenario)
    labels = labels_of([scenario])
    held, kept = (
        labels.phrase(name) if labels.describes(name) else labels.short(name) for name in (first.held, last.kept)
    )
    # A learner with weights or values starts from those, not from a grammar.
    learner = scenario.learner.spec if first.values else f"Starting from {held}, {scenario.learner.spec}"
    noise, heard = speech_phrase(scenario), counted(last.sentence, "sentence")
    if scenario.varies and first.values:
        return f"{learner} holds {kept} after {heard}. The input varies, so no one ranking counts as success."
    if not last.success:
        prospect = prospect_from(scenario, last.kept)
        fate = f" {PROSPECTS[prospect]}" if prospect else ""
        kept += _beside_target(scenario, last.kept)
        return f"{learner} has not learned {target} after {heard}{noise}. It holds {kept}.{fate}"
    failures = [position for position, event in enumerate(events) if not event.success]
    if not failures and first.held == first.kept and not first.values:
        return f"{learner} already succeeds for {target}.{_equivalence(scenario, last.kept)}"
    since = events[failures[-1] + 1 if failures else 0].sentence
    # A long history is thinned, and then only brackets the moment.
    when = "at" if len(events) == last.sentence else "by"
    outcome = f"{learner} learned {target}{noise} {when} sentence {since:,}. After {heard} it holds {kept}."
    return outcome + _equivalence(scenario, last.kept) + stopping_remark(scenario)


def _beside_target(scenario: Scenario, name: str) -> str:
    """A grammar that has only a number for a name is described from the target, if it is near."""
    if not (in_listed_space(scenario) and scenario.target is not None and name.isdecimal()):
        return ""
    space = scenario.space
    values = differing_values(space.settings[space.find(name)].tolist(), model_of(scenario))
    if not 0 < len(values) <= _MOST_VALUES_GLOSSED:
        return ""
    return f", which is the target but {values_in_words(space.parameters, values)}"


def _equivalence(scenario: Scenario, successful: str) -> str:
    """A remark, if a learner has succeeded without the target's own grammar."""
    try:
        is_other = scenario.target is not None and scenario.space.find(successful) != scenario.target
    except TriggerlabError:  # it holds several grammars, or a state of its own
        return ""
    return f" That is not the target itself, but another grammar {kinship_phrase(scenario)}." if is_other else ""


def _history(scenario: Scenario, steps: pl.DataFrame, *, is_weighted: bool, is_scripted: bool) -> Table:
    """Every step of a short history. Of a long one, the first, the last and those that change the grammar."""
    shown, advice = steps, "--format csv gives them all."
    if steps.height > (MOST_ROWS if is_scripted else SMALL_TABLE):
        row, changes = pl.int_range(pl.len()), steps["held"] != steps["kept"]
        first_steps = max(1, MOST_ITEMS - int(changes.sum()))
        shown = steps.filter(changes | (row < first_steps) | (row == pl.len() - 1))
        advice = f"Later ones are changes of grammar, and the last. {advice}"
    if shown.height > MOST_ROWS:
        shown = shown[np.linspace(0, shown.height - 1, MOST_ROWS).round().astype(int)]
    labels = labels_of([scenario])
    names = {name for row in shown.select("held", "tried", "kept").rows() for name in row if name}
    if max(len(labels.short(name)) for name in names) > _LONGEST_NAME:
        rows = [_step_in_brief(step, labels, is_weighted=is_weighted) for step in shown.rows(named=True)]
        shown = pl.DataFrame(rows, shown.schema).drop("held", *["kept"] * is_weighted)
    frame = without_blanks(shown.drop("success"))
    return Table(
        frame, total_rows=steps.height, shorten="if long" if is_scripted else "to fit", evenly=True, advice=advice
    )


def _step_in_brief(step: dict[str, Any], labels: Labels, *, is_weighted: bool) -> dict[str, Any]:
    """Where names are long, a row gives just one in full. The grammar held is the one that was last kept."""
    held, tried, kept, why = step["held"], step["tried"], step["kept"], step["why"]
    hypotheses = held.split(" + ")
    for number, hypothesis in enumerate(hypotheses, 1):
        why = why.replace(hypothesis, f"hypothesis {number}" if len(hypotheses) > 1 else "the grammar")
    outcome = "the same" if kept == held else "the one tried" if kept == tried else labels.beside(kept, held, "as held")
    return step | {
        "tried": tried and labels.beside(tried, "" if is_weighted else held, "as held"),
        "kept": outcome,
        "why": _SETTING.sub(lambda name: labels.short(name[0]), why),
    }


def _constraint_values(scenario: Scenario, last: Event) -> Table:
    """From the top down."""
    kind = scenario.learner.value_name
    values = pl.DataFrame({"constraint": list(last.values), kind: list(last.values.values())})
    title = "Final weights" if scenario.learner.holds is Holding.CONSTRAINT_WEIGHTS else "Final ranking values"
    return _value_table(values.sort(kind, descending=True, maintain_order=True), title)


def _weights(scenario: Scenario, last: Event) -> Table:
    """The final weights, in the order in which their parameters were set."""
    kind = scenario.learner.value_name
    details = {name: np.array([number]) for name, number in last.details.items()}
    order = setting_order(scenario, np.array([scenario.space.find(last.kept)]), details)
    weights = pl.DataFrame({"value": list(last.values), kind: list(last.values.values())})
    if not order:
        return _value_table(weights, f"Final {kind}s")
    times = pl.DataFrame(
        {
            "parameter": [each.parameter for each in order],
            "set at sentence": [median(each.median_sentences or 0) if each.share_set else "not set" for each in order],
            "rightly": [_rightly(each) for each in order],
        },
        schema_overrides={"rightly": pl.String},
    )
    owners = [
        max((name for name in times["parameter"] if value.startswith(f"{name}=")), key=len, default=None)
        for value in last.values
    ]
    weights = weights.with_columns(parameter=pl.Series(owners, dtype=pl.String))
    frame = times.join(weights, "parameter", "right", maintain_order="left_right").select(
        *weights.columns[:2], *times.columns[1:]
    )
    table = _value_table(without_blanks(frame), f"Final {kind}s, in the order in which parameters were set")
    return replace(table, formats={"set at sentence": str})


def _value_table(frame: pl.DataFrame, title: str) -> Table:
    return Table(frame, title, shorten="never" if frame.height <= _MOST_VALUES_IN_FULL else "to fit")


def _rightly(time: SettingTime) -> str | None:
    """Whether one learner set a parameter to the target's value."""
    return "yes" if time.set_right else "no" if time.set_wrong else None
