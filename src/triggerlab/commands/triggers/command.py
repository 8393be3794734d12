"""`triggers`: which forms reveal which parameter values, and which grammars no form tells apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import polars as pl

from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import flag
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result, whole_table
from triggerlab.commands.shared.study import Targets, space_record
from triggerlab.commands.shared.targets import chosen_targets, target_names
from triggerlab.commands.triggers import words
from triggerlab.commands.triggers.local import LocalTriggerTable
from triggerlab.commands.triggers.tables import TriggerTables
from triggerlab.grammars.capabilities import has_diagrams
from triggerlab.grammars.kinds import as_listed, default_targets, require_rules
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TooLargeError, TriggerlabError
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
) -> "Triggers":
    """Global and local triggers, subsets and equivalence, for the whole space or for some targets' languages.

    A form is a global trigger for a value if every grammar that licenses it has that value. A local trigger is a form
    of the target that the source fails on, and that a neighbour closer to the target licenses. One for every source
    makes a target learnable; a path of them from one source does not.

    The result has `.summary`, `.forms`, `.pairs` and `.subsets`; the flags of those names choose which is printed.
    `pairs` with `forms` gives a row for each local trigger. A theory too large to list has the first two, for targets.
    """
    if subsets and (forms or pairs):
        raise TriggerlabError("--subsets is a table of its own. Use it without --forms and --pairs.")
    loaded = load(space)
    shown = "pairs" if pairs else "forms" if forms else "subsets" if subsets else "summary"
    if has_diagrams(loaded):
        require_rules(loaded)
        served: Space | TheorySpace = loaded
        targets = chosen_targets(loaded, target) or default_targets(loaded)
    else:
        served = as_listed(loaded)
        targets = list(chosen_targets(served, target))
    _refuse_unless_listed(served, shown)
    tables = TriggerTables(served, targets, labels_in(served, target_names(target)))
    names = [tables.name_of(each) for each in targets] or None
    return Triggers(
        tables=tables,
        shown=shown,
        scenario={**space_record(served), "target": names, "forms": forms, "pairs": pairs, "subsets": subsets},
        notices=served.notices,
        labels=tables.labels,
    )


def _refuse_unless_listed(space: Space | TheorySpace, table: str) -> None:
    instead = {
        "pairs": "Use `learnability --traps` for conditions that describe the sources that nothing leads to a target.",
        "subsets": "Leave out --subsets for the number of each target's supersets and subsets.",
    }
    if table in instead and not space.can_be_listed:
        raise TooLargeError(f"--{table} would list grammars, and {space.name} has {space.size:,}. {instead[table]}")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Triggers(Result):
    tables: TriggerTables
    shown: str

    @whole_table
    def summary(self) -> pl.DataFrame:
        """A row a parameter value, with how many forms are its `global_triggers`.

        Of the `grammars` with that value, `triggered` have one in their language. With targets, a row for each
        of their values, counting their own forms.
        """
        return self.tables.summary

    @whole_table
    def forms(self) -> pl.DataFrame:
        """A row a form: for each parameter, the value that it triggers, '*' if ambiguous or '~' if irrelevant."""
        return pl.concat(self.tables.form_frames())

    @whole_table
    def pairs(self) -> pl.DataFrame:
        """A row for each source and target, with how many `local_triggers` it has."""
        return pl.concat(replace(self._local, by_form=False).frames())

    @whole_table
    def subsets(self) -> pl.DataFrame:
        """A row for each two grammars of which the first's language is a proper subset of the second's."""
        _refuse_unless_listed(self.tables.space, "subsets")
        return pl.concat(self.tables.subset_frames())

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.shown == "pairs":
            return self._local.frames()
        frames_of = {"forms": self.tables.form_frames, "subsets": self.tables.subset_frames}
        return frames_of[self.shown]() if self.shown in frames_of else iter([self.summary])

    def blocks(self) -> list[Block]:
        if self.shown == "pairs":
            return self._local.blocks()
        blocks_of = {"summary": words.summary_blocks, "forms": words.form_blocks, "subsets": words.subset_blocks}
        return blocks_of[self.shown](self.tables)

    @cached_property
    def _local(self) -> LocalTriggerTable:
        _refuse_unless_listed(self.tables.space, "pairs")
        space = self.tables.listed
        targets = cast("list[int]", self.tables.targets) or space.default_targets().tolist()
        return LocalTriggerTable(space, targets, by_form=self.scenario["forms"], labels=self.labels)
