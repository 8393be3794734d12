"""What `show --form` gives where there are rules: the condition under which a form is licensed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from triggerlab.commands.shared.columns import count_column
from triggerlab.commands.show.result import ShowResult, shown_unlicensed
from triggerlab.grammars.capabilities import HasRules
from triggerlab.grammars.theory.conditions import ALWAYS, differences
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.neighbours import nearest
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.grammars.theory.triggers import Licensing, licensing_of
from triggerlab.support.errors import TooLargeError, counted, listing
from triggerlab.views.document import Block, Note, short_list


def condition_sentence(theory: RuleTheory, licensing: Licensing) -> str:
    condition, is_whole = licensing.formula
    if condition == ALWAYS:
        return "Every grammar licenses it."
    spelled = condition.spell(theory.written.parameters)
    if is_whole:
        return f"It is licensed if and only if {spelled}."
    return f"Its whole condition is long. It is licensed, for example, if {spelled}."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownCondition(ShowResult):
    """One row: how many grammars license the form, and their condition."""

    theory: RuleTheory
    licensing: Licensing
    aliases: list[str]  # the named grammars that license it

    def frames(self) -> Iterator[pl.DataFrame]:
        counts = count_column([self.licensing.size], self._total)
        yield pl.DataFrame([self._row()]).with_columns(licensers=counts)

    def blocks(self) -> list[Block]:
        form, condition = self.scenario["form"], condition_sentence(self.theory, self.licensing)
        named = [Note(f"Among them: {short_list(self.aliases)}.")] if self.aliases else []
        return [f"‘{form}’ is licensed by {self._share()}. {condition}", *named]

    @property
    def _total(self) -> int:
        return self.theory.sets.count(self.theory.sets.legal)

    def _share(self) -> str:
        return f"{self.licensing.size:,} of the {counted(self._total, 'grammar')} of {self.scenario['space']}"

    def _row(self) -> dict[str, Any]:
        condition, is_whole = self.licensing.formula
        return {
            "form": self.scenario["form"],
            "licensers": None,  # `frames` fills it in, in a type that holds every digit
            "condition": condition.spell(self.theory.written.parameters),
            "whole_condition": is_whole,
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownRejection(ShownCondition):
    """The same for a grammar that does not license the form, with the fewest changes that would make it."""

    grammar: str
    changes: list[str]

    def blocks(self) -> list[Block]:
        form, space = self.scenario["form"], self.scenario["space"]
        condition = condition_sentence(self.theory, self.licensing)
        return [
            f"In {space}, {self.grammar} does not license ‘{form}’. {condition}",
            f"It is licensed by {self._share()}. The nearest of them has {listing(self.changes, most=100)}.",
        ]

    def _row(self) -> dict[str, Any]:
        rejected = {"grammar": self.scenario["grammar"], "licensed": False}
        return {**rejected, **super()._row(), "nearest": ",".join(self.changes)}


def shown_rejection(space: HasRules, grammar: str, setting: Sequence[int], record: dict[str, Any]) -> ShowResult:
    theory = space.theory
    licensing = licensing_of(theory, record["form"])
    if not licensing.size:
        rejected = pl.DataFrame({"grammar": [record["grammar"]], "licensed": [False]})
        rows = rejected.hstack(_no_condition(record["form"])).with_columns(nearest=pl.lit(None, pl.String))
        return shown_unlicensed(space, rows, _own_forms(space, record["grammar"]), record)
    licenser = nearest(theory.sets, licensing.grammars, setting)
    changes = differences(theory.written.parameters, licenser, setting)
    return ShownRejection(
        theory=theory, licensing=licensing, aliases=[], grammar=grammar, changes=changes, scenario=record
    )


def _own_forms(space: HasRules, grammar: str) -> list[str]:
    """Those that a form may be a slip for."""
    try:
        return space.language(grammar)
    except TooLargeError:
        return []


def shown_condition(space: TheorySpace, record: dict[str, Any]) -> ShowResult:
    licensing = licensing_of(space.theory, record["form"])
    if not licensing.size:
        return shown_unlicensed(space, _no_condition(record["form"]), [], record)
    named = [name for name, setting in space.aliases.items() if space.sets.contains(licensing.grammars, setting)]
    return ShownCondition(theory=space.theory, licensing=licensing, aliases=named, scenario=record)


def _no_condition(form: str) -> pl.DataFrame:
    """The row of a form that no grammar licenses."""
    row = {"form": form, "licensers": 0, "condition": None, "whole_condition": True}
    return pl.DataFrame([row], schema_overrides={"condition": pl.String})
