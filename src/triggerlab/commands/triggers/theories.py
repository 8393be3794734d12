"""`triggers` in a theory too large to list: what the forms of some targets reveal. Every count is exact."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import polars as pl

from triggerlab.commands.shared.columns import count_column
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Targets, space_record
from triggerlab.commands.shared.targets import chosen_targets, target_names
from triggerlab.commands.triggers import words
from triggerlab.commands.triggers.tables import class_columns, target_summary
from triggerlab.grammars.kinds import default_targets, require_rules
from triggerlab.support.errors import TooLargeError, counted
from triggerlab.support.progress import tracked
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.labels import labels_in

if TYPE_CHECKING:
    from triggerlab.analyses.theory.targets import TargetLanguage
    from triggerlab.grammars.theory.conditions import Setting
    from triggerlab.grammars.theory.space import TheorySpace

_ROWS_SHOWN = 120
_FORMS_SAMPLED = 20
_TARGETS_DESCRIBED = 8


def theory_triggers(space: "TheorySpace", target: Targets, shown: str) -> "TheoryTriggers":
    """Without a `target`, it is for the grammars that the theory names."""
    from triggerlab.analyses.theory.targets import target_language

    require_rules(space)
    if shown in ("pairs", "subsets"):
        raise _too_many_rows(space, shown)
    settings = cast("list[Setting]", chosen_targets(space, target) or default_targets(space))
    languages = [target_language(space, each) for each in tracked(settings, len(settings), "Classifying forms")]
    return TheoryTriggers(
        space=space,
        languages=languages,
        shown=shown,
        labels=labels_in(space, target_names(target)),
        scenario={**space_record(space), "target": [each.name for each in languages], "forms": shown == "forms"},
        notices=space.notices,
    )


def _too_many_rows(space: "TheorySpace", table: str) -> TooLargeError:
    instead = {
        "pairs": "Use `learnability --traps` for conditions that describe the sources that nothing leads to a target.",
        "subsets": "Leave out --subsets for the number of each target's supersets and subsets.",
    }
    return TooLargeError(f"--{table} would list grammars, and {space.name} has {space.size:,}. {instead[table]}")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TheoryTriggers(Result):
    space: "TheorySpace"
    languages: "list[TargetLanguage]"
    shown: str

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each value of each target, with how many of its forms are `global_triggers` for it."""
        parameters = self.space.parameters
        frames = [
            target_summary(each.name, parameters, each.setting, each.forms, each.classes) for each in self.languages
        ]
        return self.labels.added(pl.concat(frames))

    @cached_property
    def forms(self) -> pl.DataFrame:
        """A row a form: for each parameter, the value that it triggers, '*' if ambiguous or '~' if irrelevant."""
        return self.labels.added(pl.concat(map(self._classified, self.languages)))

    @property
    def pairs(self) -> pl.DataFrame:
        """There are too many for a table."""
        raise _too_many_rows(self.space, "pairs")

    @property
    def subsets(self) -> pl.DataFrame:
        """There are too many for a table."""
        raise _too_many_rows(self.space, "subsets")

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.forms if self.shown == "forms" else self.summary

    def blocks(self) -> list[Block]:
        verdict = words.verdict(self.space, self.summary, self.labels)
        if self.shown == "forms":
            shown = _ROWS_SHOWN if self.forms.height <= _ROWS_SHOWN else _FORMS_SAMPLED
            return [verdict, words.form_table(self.forms, self.forms.height, shown), Note(words.FORM_LEGEND)]
        table = Table(self.summary, headings=words.HEADINGS, most_rows=_ROWS_SHOWN)
        relatives = " ".join(map(self._relatives, self.languages[:_TARGETS_DESCRIBED]))
        legend = (
            f"{words.GLOBAL} All {self.space.size:,} grammars are taken into account, but only the forms of "
            f"{counted(len(self.languages), 'target')}. --forms classifies each form."
        )
        return [verdict, table, relatives, Note(legend)]

    def _classified(self, language: "TargetLanguage") -> pl.DataFrame:
        columns = {
            "target": text_column([language.name] * len(language.forms)),
            "form": text_column(language.forms),
            **class_columns(self.space.parameters, language.classes),
            "grammars": count_column(language.licensers, self.space.size),
        }
        return pl.DataFrame(columns)

    def _relatives(self, language: "TargetLanguage") -> str:
        from triggerlab.analyses.theory.targets import relatives_of

        supersets, subsets, equivalents = relatives_of(self.space, language.setting)
        name = self.labels.short(language.name)
        sentence = f"{name} has {counted(supersets, 'proper superset')} and {counted(subsets, 'proper subset')}"
        if not equivalents:
            return f"{sentence}, and no other grammar has its language."
        return f"{sentence}, and no form tells it from {counted(equivalents, 'other grammar')}."
