"""Global triggers, subsets and equivalence, in words."""

import numpy as np
import polars as pl

from triggerlab.commands.triggers.tables import TriggerTables
from triggerlab.core.space import Grammar
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, counted, listing
from triggerlab.views.document import MOST_ITEMS, MOST_ROWS, Block, Note, Table, percent, short_list
from triggerlab.views.wording import agreeing

_HEADINGS = {"grammars": "grammars with it", "triggered": "that hear one", "ambiguous": "ambiguous forms"}
_FORMATS = {"share": percent}
_GLOBAL = "A form is a global trigger for a value if every grammar that licenses it has that value."
_MOST_ROWS_IN_ORDER = 16  # with more, the most telling come first
_TARGETS_DESCRIBED = 4
_MOST_VALUES_NAMED = 12
_SHARERS = ("strong_with", "weak_with")  # long lists of grammars
_WIDEST_CLASSES = 40  # characters of parameter names


def summary_blocks(tables: TriggerTables, *, every_value: bool = False) -> list[Block]:
    table = _summary_table(tables, every_value)
    if tables.space.can_be_listed:
        more = "--forms classifies each form, --pairs gives local triggers, and --subsets lists the subsets."
    else:
        more = f"All {tables.space.size:,} grammars are taken into account. --forms classifies each form."
    share = " The share is the part of what is heard that is such a trigger." if tables.targets else ""
    return [_verdict(tables), table, *_relations(tables), Note(f"{_GLOBAL}{share} {more}")]


def form_blocks(tables: TriggerTables) -> list[Block]:
    """Many parameters' classes share one column, in the order of its title."""
    frame = pl.concat(tables.form_frames(MOST_ROWS)).drop(_SHARERS, strict=False)
    parameters = frame.columns[frame.columns.index("form") + 1 : frame.columns.index("grammars")]
    title, headings = "", {name: name for name in parameters}
    if len(" ".join(parameters)) > _WIDEST_CLASSES:
        frame = frame.with_columns(pl.concat_str(parameters, separator=" ")).drop(parameters[1:])
        title, headings = f"The classes are for {listing(parameters, most=len(parameters))}", {parameters[0]: "classes"}
    table = Table(frame, title, headings, total_rows=tables.form_count, left_out=_SHARERS, shorten="if long")
    others = "Otherwise it is ambiguous (*) if changing the parameter can lose the form, and irrelevant (~) if not."
    return [_verdict(tables), table, Note(f"{_GLOBAL} {others}")]


def subset_blocks(tables: TriggerTables) -> list[Block]:
    opening = _relatives(tables) if tables.targets else _inclusion(tables)
    total = _subset_count(tables)
    return [opening, Table(next(tables.subset_frames()), total_rows=total, shorten="if long")] if total else [opening]


# Global triggers


def _verdict(tables: TriggerTables) -> str:
    space = tables.space
    free = [space.parameters[place].name for place in space.free_parameters]  # the others need no trigger
    values = tables.summary.filter(pl.col("value") != "*", pl.col("parameter").is_in(free))
    missing = values.filter(pl.col("global_triggers") == 0)
    found = f"{values.height - missing.height:,} of " if missing.height else "all "
    scope = f"In {space.name}, {found}{counted(values.height, 'parameter value')}"
    if targets := _grammars(tables):
        scope += f" of {len(targets):,} targets" if targets[1:] else f" of {_phrase(tables, targets[0])}"
    claim = f"{scope} {agreeing(values.height - missing.height, 'has', 'have')} a global trigger"
    claim += " among the forms heard." if tables.inputs else " in the target's own language." if targets else "."
    lacking = missing.select("parameter", "value").unique(maintain_order=True).rows()
    named = listing([f"{name}={value}" for name, value in lacking], last="or", most=_MOST_VALUES_NAMED)
    return f"{claim} There is none for {named}." if lacking else claim


def _summary_table(tables: TriggerTables, every_value: bool) -> Table:
    """The verdict names the values that have no trigger, so a long table leads with those that have few."""
    summary = tables.summary.drop("target") if len(tables.targets) == 1 else tables.summary
    triggered = summary.filter(pl.col("global_triggers") > 0)
    if every_value or summary.height <= _MOST_ROWS_IN_ORDER or triggered.is_empty():
        return Table(summary, headings=_HEADINGS, formats=_FORMATS, shorten="never" if every_value else "to fit")
    rarest_first = triggered.sort("global_triggers", maintain_order=True)
    title = "The values that have triggers, the fewest first"
    return Table(rarest_first, title, _HEADINGS, _FORMATS, total_rows=summary.height)


# Subsets and equivalence


def _relations(tables: TriggerTables) -> list[str]:
    """These are between whole languages, whatever is heard."""
    if tables.inputs:
        return []
    try:
        subsets = _relatives(tables) if tables.targets else _inclusion(tables)
    except TooLargeError as refusal:
        subsets = f"Subsets were left out. {refusal}"
    if not tables.targets:
        return [subsets, " ".join([_equivalence(tables), *_shared_forms(tables, None)])]
    [target, *others] = tables.targets
    return [subsets if others else " ".join([subsets, *_shared_forms(tables, target)])]


def _relatives(tables: TriggerTables) -> str:
    """A sentence on each of the first few targets. A single target's relatives are named, if they are listed."""
    sentences = []
    for target in _grammars(tables)[:_TARGETS_DESCRIBED]:
        counts, grammars = tables.relatives(target)
        asides = [""] * len(counts)
        if grammars and len(tables.targets) == 1:
            asides = [f" ({_names(tables, each)})" if len(each) else "" for each in grammars]
        nouns = "proper superset", "proper subset", "other grammar"
        supersets, subsets, equivalents = (
            (counted(count, noun) if count else f"no {noun}") + aside
            for count, noun, aside in zip(counts, nouns, asides)
        )
        twins = f"is weakly equivalent to {equivalents}" if counts.equivalents else "no other has its language"
        subject = _phrase(tables, target).replace("the grammar with ", "The grammar with ", 1)
        sentences.append(f"{subject} has {supersets} and {subsets}, and {twins}.")
    if len(tables.targets) > _TARGETS_DESCRIBED:
        sentences.append("Give one --target for the same on any other.")
    return " ".join(sentences)


def _subset_count(tables: TriggerTables) -> int:
    """Pairs of grammars, from pairs of languages."""
    smaller, larger = tables.subsets
    return int(tables.languages.counts[smaller] @ tables.languages.counts[larger])


def _inclusion(tables: TriggerTables) -> str:
    if not (count := _subset_count(tables)):
        return "No language is a proper subset of another."
    inner, outer = (_phrase(tables, int(tables.languages.first[side[0]])) for side in tables.subsets)
    return (
        f"In {counted(count, 'pair')} of grammars one language is a proper subset of the other, as that of {inner} is "
        f"of {outer}. A learner who holds the larger and hears the smaller never meets an error."
    )


def _equivalence(tables: TriggerTables) -> str:
    languages, groups = tables.languages, np.flatnonzero(tables.languages.counts > 1)
    if not len(groups):
        return "Each grammar has a language of its own."
    members = languages.members[groups[:MOST_ITEMS]]
    examples = (_equation(tables, row) for row in np.split(members.indices, members.indptr[1:-1]))
    return (
        f"The {tables.space.size:,} grammars give {counted(len(languages), 'language')}, with "
        f"{counted(len(groups), 'group')} of weakly equivalent grammars that no form tells apart "
        f"({short_list(examples, len(groups))})."
    )


def _equation(tables: TriggerTables, grammars: Array) -> str:
    """'1 = 3 = 10', cut short where there are many or their names are long."""
    names = tables.labels.shorts(tables.listed.names_of(grammars[:5]))
    most = 5 if len("".join(names)) < _WIDEST_CLASSES else 2
    return " = ".join(names[:most] + ["…"] * (len(grammars) > most))


def _shared_forms(tables: TriggerTables, target: Grammar | None) -> list[str]:
    """Of a target's forms or of all, if it is known how they are derived."""
    if tables.structures is None:
        return []
    space = tables.listed
    forms = space.forms_of(target) if isinstance(target, int) else np.arange(len(space.forms))
    shared = forms[np.diff(space.by_form.indptr)[forms] > 1]
    if not len(shared):
        return ["No form is shared."]
    strong, which = int(tables.structures.strong[shared].sum()), "grammars share" if target is None else "it shares"
    return [
        f"Of the {counted(len(shared), 'form')} that {which}, {counted(strong, 'is', 'are')} strongly equivalent (one "
        f"structure in every grammar that licenses it) and {len(shared) - strong:,} only weakly."
    ]


def _grammars(tables: TriggerTables) -> list[Grammar]:
    return [target for target in tables.targets if target is not None]


def _phrase(tables: TriggerTables, grammar: Grammar) -> str:
    return tables.labels.phrase(tables.name_of(grammar))


def _names(tables: TriggerTables, grammars: Array) -> str:
    return tables.labels.listing(tables.listed.names_of(grammars[:MOST_ITEMS]), len(grammars))
