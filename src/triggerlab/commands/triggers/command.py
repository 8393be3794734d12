"""`triggers`: which forms reveal which parameter values, and which grammars no form tells apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import polars as pl

from triggerlab.commands.shared.inputs import Inputs
from triggerlab.commands.shared.loading import SpaceLike, load, several
from triggerlab.commands.shared.options import flag
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result, whole_table
from triggerlab.commands.shared.scenario_options import Without
from triggerlab.commands.shared.study import Study, Targets, plan, space_record
from triggerlab.commands.shared.targets import chosen_targets, target_names
from triggerlab.commands.triggers import words
from triggerlab.commands.triggers.local import LocalTriggerTable
from triggerlab.commands.triggers.tables import TriggerTables
from triggerlab.core.scenario import Scenario
from triggerlab.grammars.kinds import as_parameter_space, default_targets, require_finite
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
    space: SpaceLike,
    *,
    target: Targets = None,
    input: Inputs = None,
    without: Without = None,
    forms: bool = False,
    pairs: bool = False,
    subsets: bool = False,
) -> "Triggers":
    """Global and local triggers, subsets and equivalence, for the whole space or for some targets' languages.

    A form is a global trigger for a value if every grammar that licenses it has that value. A local trigger is a form
    of the target that the source fails on, and that a neighbour closer to the target licenses. One for every source
    makes a target learnable; a path of them from one source does not. With an `input`, only the forms heard count.

    The result has `.summary`, `.forms`, `.pairs` and `.subsets`; the flags of those names choose which is printed.
    `pairs` with `forms` gives a row for each local trigger. A theory too large to list has the first two, for targets.
    """
    if subsets and (forms or pairs):
        raise TriggerlabError("--subsets is a table of its own. Use it without --forms and --pairs.")
    shown = "pairs" if pairs else "forms" if forms else "subsets" if subsets else "summary"
    loaded = load(space)
    served = as_parameter_space(loaded)
    if several(input) or several(without):
        study = plan(loaded, simulated=True, target=target, input=input, without=without)
        tables, notices = _tables_of_input(study), study.notices
        heard = {key: value for key, value in study.record.items() if key in ("input", "without")}
    else:
        targets = chosen_targets(served, target) or ([] if served.can_be_listed else default_targets(served))
        tables = TriggerTables(served, targets, labels_in(served, target_names(target)), inputs={})
        notices, heard = served.notices, {}
    _refuse_if_unavailable(tables, shown)
    names = [tables.name_of(each) for each in tables.targets if each is not None] or None
    choices = {"target": names, **heard, "forms": forms, "pairs": pairs, "subsets": subsets}
    return Triggers(
        tables=tables,
        shown=shown,
        scenario={**space_record(tables.space), **choices},
        notices=notices,
        labels=tables.labels,
    )


def _tables_of_input(study: Study[Scenario]) -> TriggerTables:
    scenarios = study.scenarios
    if any(each.later for each in scenarios):
        raise TriggerlabError(
            "`triggers` looks at one input, and not at one that changes. Ask about each without its @."
        )
    for scenario in scenarios:
        _ = scenario.signal  # which refuses an input that has no form of the space
    inputs = {each.target: each.input for each in scenarios if each.input}
    space = cast("Space | TheorySpace", scenarios[0].space)
    return TriggerTables(space, [each.target for each in scenarios], study.grammar_labels, inputs)


def _refuse_if_unavailable(tables: TriggerTables, table: str) -> None:
    space = tables.space
    instead = {
        "pairs": "Use `learnability --traps` for conditions that describe the sources that nothing leads to a target.",
        "subsets": "Leave out --subsets for the number of each target's supersets and subsets.",
    }
    if table in instead and not space.can_be_listed:
        require_finite(space)
        raise TooLargeError(f"--{table} needs the grammars listed, and {space.name} is too large. {instead[table]}")
    if table == "subsets" and tables.inputs:
        raise TriggerlabError("--subsets compares whole languages, whatever is heard. Leave out --input and --without.")
    if table == "pairs" and None in tables.targets:
        raise TriggerlabError(f'Local triggers lead toward a target. Add one, as in --target "{space.example}".')


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Triggers(Result):
    tables: TriggerTables
    shown: str

    @whole_table
    def summary(self) -> pl.DataFrame:
        """A row a parameter value, with how many forms are its `global_triggers`.

        Of the `grammars` with that value, `triggered` have one in their language. With targets, a row for each
        of their values, counting their own forms, with the `share` of what is heard that those triggers are.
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
        _refuse_if_unavailable(self.tables, "subsets")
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
        _refuse_if_unavailable(self.tables, "pairs")
        space = self.tables.listed
        targets = cast("list[int]", self.tables.targets) or space.default_targets().tolist()
        heard = {each: self.tables.heard_forms(each) for each in targets if each in self.tables.inputs}
        return LocalTriggerTable(space, targets, by_form=self.scenario["forms"], labels=self.labels, heard=heard)
