"""Triggers, subsets and equivalence, in words."""

from dataclasses import replace

import numpy as np
import polars as pl

from triggerlab.analyses.languages.equivalence import Structures
from triggerlab.analyses.languages.overlap import Languages
from triggerlab.commands.triggers.tables import TriggerTables
from triggerlab.grammars.capabilities import HasParameters
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, counted, listing
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.labels import Labels, labels_in
from triggerlab.views.wording import agreeing, grammar_list, grammar_phrase

HEADINGS = {"grammars": "grammars with it", "triggered": "that hear one", "ambiguous": "ambiguous forms"}
GLOBAL = "A form is a global trigger for a value if every grammar that licenses it has that value."
LEGEND = f"{GLOBAL} --forms classifies each form, --pairs gives local triggers, and --subsets lists the subsets."
FORM_LEGEND = (
    f"{GLOBAL} Otherwise it is ambiguous (*) if changing the parameter can lose the form, and irrelevant (~) if not."
)
_ROWS_SHOWN = 120
_ROWS_SAMPLED = 20
_TARGETS_DESCRIBED = 8
_GROUPS_NAMED = 10
_LONGEST_GROUPS = 120  # characters
_LONG_NAME = 12
_SHARERS = ("strong_with", "weak_with")  # long lists of grammars
_WIDEST_CLASSES = 40  # characters of parameter names


def summary_blocks(tables: TriggerTables) -> list[Block]:
    try:
        subsets = inclusion(tables.languages, *tables.subsets, tables.targets, tables.labels)
    except TooLargeError as refusal:
        subsets = f"Subsets were left out. {refusal}"
    return [
        verdict(tables.space, tables.summary, tables.labels),
        Table(tables.summary, headings=HEADINGS, most_rows=_ROWS_SHOWN // 2),
        subsets,
        equivalence(tables.languages, tables.structures, tables.targets, tables.labels),
        Note(LEGEND),
    ]


def form_blocks(tables: TriggerTables) -> list[Block]:
    space = tables.space
    total = int(space.sizes[tables.targets].sum()) if tables.targets else len(space.forms)
    shown = _ROWS_SHOWN if total <= _ROWS_SHOWN else _ROWS_SAMPLED
    frame = pl.concat(tables.form_frames(_ROWS_SHOWN)).drop(_SHARERS, strict=False)
    return [
        verdict(space, tables.summary, tables.labels),
        replace(form_table(frame, total, shown), left_out=_SHARERS),
        Note(FORM_LEGEND),
    ]


def subset_blocks(tables: TriggerTables) -> list[Block]:
    opening = inclusion(tables.languages, *tables.subsets, tables.targets, tables.labels)
    total = subset_count(tables.languages, *tables.subsets)
    return [opening, Table(next(tables.subset_frames()), total_rows=total)] if total else [opening]


def verdict(space: HasParameters, summary: pl.DataFrame, labels: Labels) -> str:
    free = [space.parameters[place].name for place in space.free_parameters]  # the others need no trigger
    values = summary.filter(pl.col("value") != "*", pl.col("parameter").is_in(free))
    missing = values.filter(pl.col("global_triggers") == 0)
    found = f"{values.height - missing.height:,} of " if missing.height else "all "
    scope = f"In {space.name}, {found}{counted(values.height, 'parameter value')}"
    if "target" in summary.columns:
        [first, *others] = summary["target"].unique(maintain_order=True)
        owner = f"{len(others) + 1:,} targets" if others else labels.phrase(first)
        scope += f" of {owner}"
    claim = f"{scope} {agreeing(values.height - missing.height, 'has', 'have')} a global trigger"
    claim += " in the target's own language." if "target" in summary.columns else "."
    lacking = [
        f"{name}={value}" for name, value in missing.select("parameter", "value").unique(maintain_order=True).rows()
    ]
    return f"{claim} There is none for {listing(lacking, last='or', most=12)}." if lacking else claim


def form_table(frame: pl.DataFrame, total: int, shown: int) -> Table:
    """Many parameters' classes share one column, in the order of its heading."""
    parameters = frame.columns[frame.columns.index("form") + 1 : frame.columns.index("grammars")]
    if len(" ".join(parameters)) <= _WIDEST_CLASSES:
        return Table(frame, headings={name: name for name in parameters}, most_rows=shown, total_rows=total)
    merged = frame.with_columns(pl.concat_str(parameters, separator=" ")).drop(parameters[1:])
    merged = merged.rename({parameters[0]: "classes"})
    title = f"The classes are for {listing(parameters, most=len(parameters))}"
    return Table(merged, title, most_rows=shown, total_rows=total)


def subset_count(languages: Languages, smaller: Array, larger: Array) -> int:
    """Pairs of grammars, from pairs of languages."""
    return int(languages.counts[smaller] @ languages.counts[larger])


def inclusion(languages: Languages, smaller: Array, larger: Array, targets: list[int], labels: Labels) -> str:
    space = languages.space
    if targets:
        return " ".join(
            _target_inclusion(languages, smaller, larger, each, labels) for each in targets[:_TARGETS_DESCRIBED]
        )
    if not len(smaller):
        return "No language is a proper subset of another."
    inner, outer = (grammar_phrase(space, languages.first[side[0]]) for side in (smaller, larger))
    return (
        f"In {counted(subset_count(languages, smaller, larger), 'pair')} of grammars one language is a proper subset "
        f"of the other, as that of {inner} is of {outer}. "
        "A learner who holds the larger and hears the smaller never meets an error."
    )


def _target_inclusion(languages: Languages, smaller: Array, larger: Array, target: int, labels: Labels) -> str:
    own, phrases = languages.of[target], []
    for noun, others in ("proper superset", larger[smaller == own]), ("proper subset", smaller[larger == own]):
        grammars = np.flatnonzero(np.isin(languages.of, others))
        named = f"{counted(len(grammars), noun)} ({grammar_list(languages.space, grammars)})"
        phrases.append(named if len(grammars) else f"no {noun}")
    return f"{labels.phrase(languages.space.names[target])} has {' and '.join(phrases)}."


def equivalence(languages: Languages, structures: Structures | None, targets: list[int], labels: Labels) -> str:
    if targets:
        return " ".join(
            _target_equivalence(languages, structures, each, labels) for each in targets[:_TARGETS_DESCRIBED]
        )
    space, groups = languages.space, np.flatnonzero(languages.counts > 1)
    sentence = "Each grammar has a language of its own."
    if len(groups):
        members = languages.members[groups[:_GROUPS_NAMED]]
        named = [_equated(space, row) for row in np.split(members.indices, members.indptr[1:-1])]
        fits = len(groups) <= _GROUPS_NAMED and sum(map(len, named)) < _LONGEST_GROUPS
        shown = named if fits else [named[0], "…"]
        sentence = (
            f"The {len(space):,} grammars give {counted(len(languages), 'language')}, with "
            f"{counted(len(groups), 'group')} of weakly equivalent grammars that no form tells apart "
            f"({'; '.join(shown)})."
        )
    if structures is None:
        return sentence
    shared = np.diff(space.by_form.indptr[:-1]) > 1
    return f"{sentence} {_shared_forms(int(shared.sum()), int(structures.strong[shared].sum()), 'that grammars share')}"


def _equated(space: Space, grammars: Array) -> str:
    """'1 = 3 = 10', cut short where there are many or their names are long."""
    most = 5 if len(space.names[0]) < _LONG_NAME else 2
    text = " = ".join(labels_in(space).shorts(space.names_of(grammars[:most])))
    return f"{text} = …" if len(grammars) > most else text


def _target_equivalence(languages: Languages, structures: Structures | None, target: int, labels: Labels) -> str:
    space = languages.space
    twins = np.flatnonzero((languages.of == languages.of[target]) & ~space.only(target))
    name = labels.short(space.names[target])
    sentence = f"No other grammar has the language of {name}."
    if len(twins):
        sentence = f"{name} is weakly equivalent to {grammar_list(space, twins)}: no form tells them apart."
    if structures is None:
        return sentence
    forms = space.forms_of(target)
    shared = forms[np.diff(space.by_form.indptr)[forms] > 1]
    return f"{sentence} {_shared_forms(len(shared), int(structures.strong[shared].sum()), 'that it shares')}"


def _shared_forms(shared: int, strong: int, which: str) -> str:
    if not shared:
        return "No form is shared."
    return (
        f"Of the {counted(shared, 'form')} {which}, {counted(strong, 'is', 'are')} strongly equivalent (one structure "
        f"in every grammar that licenses it) and {shared - strong:,} only weakly."
    )
