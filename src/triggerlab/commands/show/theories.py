"""What `show` gives for a theory that is not listed: its counts, its named grammars, and any one language."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from triggerlab.commands.show.listed import language_table
from triggerlab.commands.show.parameters import parameter_summary
from triggerlab.commands.show.result import ShowResult
from triggerlab.commands.show.sites import site_summary
from triggerlab.formats.space_table import NOT_PARAMETERS, parameter_heading
from triggerlab.grammars.theory.conditions import Setting
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.errors import TooLargeError, TriggerlabError, counted
from triggerlab.views.document import Block, Note, Table, short_list, without_blanks
from triggerlab.views.labels import labels_in


def shown_theory(space: TheorySpace, grammar: str | None, forms: bool, record: dict[str, Any]) -> ShowResult:
    if space.theory.written.is_infinite and (forms or grammar is not None):
        raise TooLargeError(f"{space.why_unlisted} As it is, --form F says whether a form is licensed, and how.")
    if grammar is not None:
        return ShownSetting(space=space, setting=space.find(grammar), scenario=record)
    if forms:
        advice = f'Choose one language, as in --grammar "{space.example}" --forms.'
        raise TriggerlabError(f"{space.why_unlisted} {advice if space.theory.written.rules else 'Leave out --forms.'}")
    return ShownTheory(space=space, scenario=record)


def _setting_columns(space: TheorySpace, settings: list[Setting], taken: list[str]) -> dict[str, pl.Series]:
    columns = {}
    for number, parameter in enumerate(space.parameters):
        heading = parameter_heading(parameter.name, taken)
        columns[heading] = pl.Series([parameter.spell(setting[number]) for setting in settings], dtype=pl.String)
    return columns


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownTheory(ShowResult):
    """A row for each named grammar."""

    space: TheorySpace

    def frames(self) -> Iterator[pl.DataFrame]:
        checked = self._named_grammars()
        settings = [grammar.setting for grammar in self.space.theory.written.named]
        yield checked.select("grammar").with_columns(
            *checked.drop("grammar"), **_setting_columns(self.space, settings, checked.columns)
        )

    def blocks(self) -> list[Block]:
        space, written = self.space, self.space.theory.written
        opening = f"{space.name} has {space.dimensions}. {self._check()} {space.description}"
        blocks: list[Block] = [" ".join(opening.split()), parameter_summary(space)]
        if written.bans:
            bans = [ban.condition.spell(space.parameters) for ban in written.bans]
            blocks.append(f"Illegal: {'; '.join(bans)}.")
        if written.named:
            values = [", ".join(space.marked_values(grammar.setting)) for grammar in written.named]
            rows = self._named_grammars().with_columns(
                legal=pl.when("legal").then(pl.lit("yes")).otherwise(pl.lit("no")), values=pl.Series(values)
            )
            blocks.append(Table(without_blanks(rows).sort("legal", maintain_order=True), "Named grammars"))
        advice = "--grammar G shows one language, and --form F the condition under which a form is licensed."
        if written.is_infinite:
            advice = "--form F gives the condition under which a form is licensed, and with --grammar G its trees."
        blocks += site_summary(space)
        usual = "defaults and first values" if any(written.usual_values) else "first values"
        note = f"The values given are those other than {usual}." if written.named else ""
        return [*blocks, Note(f"{space.why_unlisted} {note} {advice if written.rules else ''}".replace("  ", " "))]

    def _named_grammars(self) -> pl.DataFrame:
        space, written = self.space, self.space.theory.written
        rows, has_sizes = [], written.rules and not written.is_infinite
        for grammar in written.named:
            problem = written.objections[grammar.name]
            size = len(space.weighted_language(grammar.setting)) if has_sizes and not problem else None
            twin = None if problem else space.name_of(grammar.setting)
            rows.append((grammar.name, not problem, size, None if twin == grammar.name else twin, problem or None))
        schema = {"grammar": pl.String, "legal": pl.Boolean, "size": pl.Int64, "same_as": pl.String}
        return pl.DataFrame(rows, schema=pl.Schema({**schema, "problem": pl.String}), orient="row")

    def _check(self) -> str:
        named, legal = self.space.theory.written.named, self.space.aliases
        if not named:
            return ""
        if illegal := [grammar.name for grammar in named if grammar.name not in legal]:
            verb = "is" if len(illegal) == 1 else "are"
            return f"Of its {counted(len(named), 'named grammar')}, {short_list(illegal)} {verb} not legal."
        if len(named) == 1:
            return "Its named grammar is legal."
        distinct = len(set(legal.values()))
        ending = (
            "all distinct" if distinct == len(named) else f"{distinct:,} {'is' if distinct == 1 else 'are'} distinct"
        )
        return f"Its {len(named):,} named grammars are legal, and {ending}."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownSetting(ShowResult):
    """A row for each form of one grammar, as in a space file. With no rules, it is the one row of its values."""

    space: TheorySpace
    setting: Setting

    def frames(self) -> Iterator[pl.DataFrame]:
        space, language = self.space, self._language()
        speaker = pl.DataFrame(
            {"grammar": [space.name_of(self.setting)], **_setting_columns(space, [self.setting], [*NOT_PARAMETERS])}
        )
        yield speaker.join(language, how="cross", maintain_order="right") if space.theory.written.rules else speaker

    def blocks(self) -> list[Block]:
        space, language = self.space, self._language()
        name = labels_in(space).phrase(space.name_of(self.setting))
        values = parameter_summary(space, space.name_of(self.setting))
        if not space.theory.written.rules:
            return [f"In {space.name}, {name} is a legal grammar. {space.why_unlisted}", values]
        opening = f"In {space.name}, {name} licenses {counted(language.height, 'form')}."
        return [opening, values, language_table(language, self.scenario["forms"])]

    def _language(self) -> pl.DataFrame:
        language = self.space.weighted_language(self.setting)
        forms = pl.DataFrame({"form": list(language)}, schema={"form": pl.String})
        if not self.space.theory.written.is_weighted:
            return forms
        return forms.with_columns(weight=pl.Series(list(map(float, language.values())), dtype=pl.Float64))
