"""What a change of theory does, in words and a table."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from triggerlab.analyses.comparison import Side, form_change
from triggerlab.analyses.matching import Matching
from triggerlab.commands.learnability.reasons import Explanation
from triggerlab.commands.shared.columns import as_floats
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import SMALL_TABLE, Note, Table, chance, percent
from triggerlab.views.labels import Labels
from triggerlab.views.wording import agreeing, stopping_remark

_CHANGES_TOLD = 4
_TARGETS_EXPLAINED = 2
_LONGEST_TRAP_CELL = 26  # characters
_ROOM_FOR_EXPLANATIONS = 600
_HEADINGS = {
    "target_a": "A",
    "target_b": "B",
    "learnable_a": "learnable in A",
    "learnable_b": "learnable in B",
    "doomed_a": "doomed in A",
    "doomed_b": "doomed in B",
    "probability_a": "success in A",
    "probability_b": "success in B",
    "gained": "traps gained",
    "lost": "traps lost",
}
_FORMATS = dict.fromkeys(("probability_a", "probability_b", "doomed_a", "doomed_b"), chance)


def form_sentences(matching: Matching, pairs: Sequence[tuple[str, str]], labels: tuple[Labels, Labels]) -> str:
    """Which forms each of some grammars gains and loses."""
    clauses, unchanged = [], []
    for before, after in pairs:
        old, new = labels[0].title(before), labels[1].title(after)
        gained, lost = form_change(matching, before, after)
        changes = [f"{verb} {_some_forms(forms)}" for verb, forms in (("gains", gained), ("loses", lost)) if forms]
        if not changes:
            unchanged.append(old)
        else:
            is_renamed = old != new and before != after and matching.by_name.get(before) != after
            clauses.append(f"{old}{f', as {new},' if is_renamed else ''} {' and '.join(changes)}")
    if len(clauses) > _CHANGES_TOLD:
        clauses[_CHANGES_TOLD - 1 :] = [f"{len(clauses) - _CHANGES_TOLD + 1:,} more grammars change"]
    if unchanged:
        who = listing(unchanged) if len(unchanged) <= _CHANGES_TOLD else counted(len(unchanged), "grammar")
        clauses.append(f"{who} {agreeing(len(unchanged), 'keeps its', 'keep their')} forms")
    return f"In {matching.second.name}, {'; '.join(clauses)}." if clauses else ""


def _some_forms(forms: Sequence[str]) -> str:
    if len(forms) <= 2:
        return " and ".join(f"‘{form}’" for form in forms)
    return f"{len(forms):,} forms (such as ‘{forms[0]}’)"


def form_total(forms: pl.DataFrame, pairs: int) -> str:
    changed = forms.select("target_a", "target_b").n_unique()
    return f"The forms differ in {changed:,} of {counted(pairs, 'pair')} of corresponding grammars."


def form_table(forms: pl.DataFrame, labels: tuple[Labels, Labels]) -> list[Table]:
    spellers = {"target_a": labels[0].short, "target_b": labels[1].short}
    return [Table(forms, "", _HEADINGS, shorten="if long", labels=spellers)] if forms.height else []


def verdict(summary: pl.DataFrame, a: Side, b: Side) -> str:
    sentences = [_summary(side) for side in (a, b) if side.solved]
    if summary["traps_gained"].is_not_null().any():
        gained, lost = int(summary["traps_gained"].sum()), int(summary["traps_lost"].sum())
        change = f"gains {counted(gained, 'trap')} and loses {lost:,}" if gained or lost else "gains and loses no trap"
        sentences.insert(0, f"Against {a.space.name}, {b.space.name} {change}.")
    example = next(iter((a.scenarios or b.scenarios).values()))
    return " ".join(sentences) + stopping_remark(example)


def _summary(side: Side) -> str:
    verdicts = [each.verdict for each in side.solved.values()]
    learnable = sum(bool(each.learnable) for each in verdicts)
    chances = [each.chances[0] for each in verdicts]
    if any(each.value is None for each in chances):
        success = f"at least {percent(np.mean([float(each.low) for each in chances]))}"
    else:
        success = percent(np.mean([float(each.value or 0) for each in chances]))
    how = " in a sample of learners" if any(each.runs for each in chances) else ""
    if cut_offs := [each.cut_off for each in chances if each.cut_off]:
        how += f", who for {counted(len(cut_offs), 'target')} heard only {max(cut_offs):,} sentences"
    undecided = sum(each.learnable is None and not each.is_counted for each in verdicts)
    unknown = f" ({undecided:,} more could not be decided)" if undecided else ""
    if unsettled := sum(each.is_unsettled for each in verdicts):
        unknown += f" (for {unsettled:,}, learners keep hearing forms that can unsettle them)"
    return (
        f"In {side.space.name}, {learnable:,} of {counted(len(verdicts), 'target')} can be learned from every start"
        f"{unknown}, and mean success is {success}{how}."
    )


def change_table(summary: pl.DataFrame, rise: pl.Series) -> Table:
    """`rise` is each row's chance of success in B, less that in A."""
    if "doomed_a" in summary.columns:
        doomed = {f"doomed_{side}": _doomed_share(summary, side) for side in "ab"}
        summary = summary.with_columns(**doomed).drop("gained", "lost")
    shown = summary.select(name for name in _HEADINGS if name in summary.columns)
    headings = _HEADINGS
    if shown["target_a"].equals(shown["target_b"]):
        shown, headings = shown.drop("target_b"), _HEADINGS | {"target_a": "target"}
    if shown.height <= SMALL_TABLE:
        return Table(shown, "", headings, _FORMATS)
    ranked = shown.sort(-rise.abs().round(12), maintain_order=True, nulls_last=True)
    title = "The largest changes" if rise.abs().round(12).sum() else "No chance of success changes"
    return Table(ranked, title, headings, _FORMATS)


def trap_cells(summary: pl.DataFrame, change: str, labels: Labels) -> pl.Series:
    """The traps that are gained or lost: by name if that is brief, and otherwise how many."""
    cells = []
    for names, count in summary.select(change, f"traps_{change}").iter_rows():
        named = names and labels.short(names)
        cells.append(counted(count, "trap") if named and len(named) > _LONGEST_TRAP_CELL else named)
    return pl.Series(cells, dtype=pl.String)


def _doomed_share(summary: pl.DataFrame, side: str) -> pl.Series:
    doomed, starts = (as_floats(summary[f"{name}_{side}"]) for name in ("doomed", "starts"))
    return pl.Series(doomed / starts, nan_to_null=True)


def new_traps(summary: pl.DataFrame, rise: pl.Series, b: Side, labels: Labels) -> list[str]:
    """A paragraph for each of the few targets of B that new traps harm most, or that were learnable and are not."""
    has_new = (pl.col("traps_gained") > 0).fill_null(pl.col("learnable_a") & ~pl.col("learnable_b"))
    rows = summary.with_columns(rise=rise.round(12)).filter(has_new)
    worst = rows.sort("rise", maintain_order=True)["target_b"].unique(maintain_order=True).head(_TARGETS_EXPLAINED)
    explanations = {target: Explanation(b.scenarios[target], b.solved[target].verdict) for target in worst}
    paragraphs = [
        f"In B: {each.in_brief('' if each.scenario.target is None else labels.short(target))}"
        for target, each in explanations.items()
    ]
    return paragraphs if sum(map(len, paragraphs)) <= _ROOM_FOR_EXPLANATIONS else paragraphs[:1]


def legend(matching: Matching, summary: pl.DataFrame | None = None) -> Note:
    a, b = matching.first, matching.second
    parts = [f"A is {a.name} ({a.dimensions}) and B is {b.name} ({b.dimensions})."]
    if not matching.shared:
        parts.append("They share no parameter, so grammars correspond by name, or else by language.")
    elif len(matching.shared) < max(len(a.parameters), len(b.parameters)):
        parts.append(
            f"Grammars correspond if they agree on {listing([each.name for each in matching.shared], most=8)}."
        )
    if summary is None:
        return Note(" ".join(parts))
    if "doomed_a" not in summary.columns:
        parts.append("A trap is gained if none of its grammars corresponds to a trapped grammar of A.")
    else:
        runs = summary.select(pl.max_horizontal("runs_a", "runs_b").max()).item()
        sampled = f", and success is sampled from {runs:,} learners a target" if runs else ""
        parts.append(f"The shares of starts that are doomed are exact{sampled}.")
    return Note(" ".join([*parts, "--forms lists the forms gained and lost."]))
