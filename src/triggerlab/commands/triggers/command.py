"""`triggers`: which forms reveal which parameter values, and which grammars no form tells apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import polars as pl

from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import flag
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.study import Targets, space_record
from triggerlab.commands.shared.targets import chosen_targets, target_names
from triggerlab.commands.triggers import words
from triggerlab.commands.triggers.local import LocalTriggerTable
from triggerlab.commands.triggers.tables import TriggerTables
from triggerlab.commands.triggers.theories import TheoryTriggers, theory_triggers
from triggerlab.grammars.capabilities import has_diagrams
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.document import Block
from triggerlab.views.labels import labels_in

EXAMPLES = (
    "triggers v2",
    "triggers colag --forms -o classes.csv",
    "triggers v2 --pairs --target english",
    "triggers forty --target japanese",
    "triggers stress-qi --forms --target 1",
)
OPTIONS = {
    "forms": flag("--forms", "A row for each form: the value it triggers, * if ambiguous, ~ if irrelevant."),
    "pairs": flag("--pairs", "Local triggers for each source and target; with --forms, a row for each."),
    "subsets": flag("--subsets", "A row for each two grammars of which one's language is inside the other's."),
}


@command(OPTIONS)
def triggers(
    space: SpaceLike, *, target: Targets = None, forms: bool = False, pairs: bool = False, subsets: bool = False
) -> "Triggers | TheoryTriggers":
    """Global and local triggers, subsets and equivalence, for the whole space or for some targets' languages.

    The result has `.summary`, `.forms`, `.pairs` and `.subsets`; the flags of those names choose which is printed.
    `pairs` with `forms` gives a row for each local trigger. A theory too large to list has the first two, for targets.
    """
    if subsets and (forms or pairs):
        raise TriggerlabError("--subsets is a table of its own. Use it without --forms and --pairs.")
    loaded = load(space)
    shown = "pairs" if pairs else "forms" if forms else "subsets" if subsets else "summary"
    if has_diagrams(loaded):
        return theory_triggers(loaded, target, shown)

    listed = as_listed(loaded)
    targets = chosen_targets(listed, target)
    names = [listed.names[each] for each in targets] or None
    labels = labels_in(listed, target_names(target))
    return Triggers(
        space=listed,
        tables=TriggerTables(listed, targets, labels),
        local=LocalTriggerTable(
            listed, targets or listed.default_targets().tolist(), by_form=forms and pairs, labels=labels
        ),
        shown=shown,
        scenario={**space_record(listed), "target": names, "forms": forms, "pairs": pairs, "subsets": subsets},
        notices=listed.notices,
        labels=labels,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Triggers(Result):
    space: Space
    tables: TriggerTables
    local: LocalTriggerTable
    shown: str

    @property
    def summary(self) -> pl.DataFrame:
        """A row a parameter value, with how many forms are its `global_triggers`.

        Of the `grammars` with that value, `triggered` have one in their language. With targets, a row for each
        of their values, counting their own forms.
        """
        return self.labels.added(self.tables.summary)

    @property
    def forms(self) -> pl.DataFrame:
        """A row a form: for each parameter, the value that it triggers, '*' if ambiguous or '~' if irrelevant."""
        return self.labels.added(pl.concat(self.tables.form_frames()))

    @property
    def pairs(self) -> pl.DataFrame:
        """A row for each source and target, with how many `local_triggers` it has."""
        return self.labels.added(pl.concat(replace(self.local, by_form=False).frames()))

    @property
    def subsets(self) -> pl.DataFrame:
        """A row for each two grammars of which the first's language is a proper subset of the second's."""
        return pl.concat(self.tables.subset_frames())

    def frames(self) -> Iterator[pl.DataFrame]:
        tables = {"forms": self.tables.form_frames, "pairs": self.local.frames, "subsets": self.tables.subset_frames}
        return tables[self.shown]() if self.shown in tables else iter([self.summary])

    def blocks(self) -> list[Block]:
        if self.shown == "pairs":
            return self.local.blocks()
        blocks_of = {"summary": words.summary_blocks, "forms": words.form_blocks, "subsets": words.subset_blocks}
        return blocks_of[self.shown](self.tables)
