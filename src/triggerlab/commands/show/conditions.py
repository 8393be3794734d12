"""What `show --form` gives where there are rules: the condition under which a form is licensed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import polars as pl

from triggerlab.commands.shared.columns import count_column
from triggerlab.commands.show.result import Shown
from triggerlab.spaces.capabilities import HasRules
from triggerlab.spaces.theory.conditions import ALWAYS, differences
from triggerlab.spaces.theory.explanations import Licensing, licensing_of
from triggerlab.spaces.theory.neighbours import nearest
from triggerlab.spaces.theory.rules import RuleTheory
from triggerlab.spaces.theory.space import TheorySpace
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown
from triggerlab.views.document import Block, Note

_PART = re.compile(r"\[[^\]]*\]|[^\s\[]+")  # a word, or a feature
_MOST_COMPARED = 20_000


def condition_sentence(theory: RuleTheory, licensing: Licensing) -> str:
    condition, is_whole = licensing.formula
    if condition == ALWAYS:
        return "Every grammar licenses it."
    spelled = condition.spell(theory.written.parameters)
    if is_whole:
        return f"It is licensed if and only if {spelled}."
    return f"Its whole condition is long. It is licensed, for example, if {spelled}."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownCondition(Shown):
    """One row: how many grammars license the form, and their condition."""

    theory: RuleTheory
    licensing: Licensing
    aliases: list[str]  # the named grammars that license it

    def frames(self) -> Iterator[pl.DataFrame]:
        counts = count_column([self.licensing.size], self._total)
        yield pl.DataFrame([self._row()]).with_columns(licensers=counts)

    def blocks(self) -> list[Block]:
        form, condition = self.scenario["form"], condition_sentence(self.theory, self.licensing)
        named = [Note(f"Among them: {listing(self.aliases, most=20)}.")] if self.aliases else []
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


def shown_rejection(space: HasRules, grammar: str, setting: Sequence[int], record: dict[str, Any]) -> Shown:
    theory = space.theory
    licensing = licensing_of(theory, record["form"])
    if not licensing.size:
        raise unlicensed(space, record["form"], space.language(record["grammar"]))
    licenser = nearest(theory.sets, licensing.grammars, setting)
    changes = differences(theory.written.parameters, licenser, setting)
    return ShownRejection(
        theory=theory, licensing=licensing, aliases=[], grammar=grammar, changes=changes, scenario=record
    )


def shown_condition(space: TheorySpace, record: dict[str, Any]) -> Shown:
    licensing = licensing_of(space.theory, record["form"])
    if not licensing.size:
        raise unlicensed(space, record["form"])
    named = [name for name, setting in space.aliases.items() if space.sets.contains(licensing.grammars, setting)]
    return ShownCondition(theory=space.theory, licensing=licensing, aliases=named, scenario=record)


def unlicensed(space: HasRules, form: str, language: Sequence[str] = ()) -> TriggerlabError:
    """The error for a form that no grammar licenses, with a word that is unknown or else a form that is close."""
    words = space.theory.written.words
    opening = f"No grammar of {space.name} licenses {form!r}."
    known = {part for word in words for part in _PART.findall(word)}
    if strange := [part for part in _PART.findall(form) if part not in known]:
        return TriggerlabError(f"{opening} {unknown('word', strange[0], sorted(known))}")
    close = [repr(each) for each in get_close_matches(form, language[:_MOST_COMPARED])]
    advice = f"Did you mean {listing(close, last='or')}?" if close else "--grammar alone lists a grammar's forms."
    return TriggerlabError(f"{opening} {advice}")
