"""What `show` gives for a space whose grammars are listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.commands.shared.space_columns import in_pieces, joined, setting_columns, text_column
from triggerlab.commands.show.parameters import parameter_summary
from triggerlab.commands.show.result import ShowResult
from triggerlab.commands.show.sites import site_summary
from triggerlab.core.parameters import SUSPENDED
from triggerlab.formats.space_table import NOT_PARAMETERS
from triggerlab.grammars.capabilities import has_tableaux
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.theory.conditions import spell_value
from triggerlab.support.arrays import Array, rows_of, spans
from triggerlab.support.errors import counted
from triggerlab.views.document import MOST_ITEMS, MOST_ROWS, Block, Note, Table, without_blanks
from triggerlab.views.labels import Labels, labels_in
from triggerlab.views.wording import grammar_list, grammar_phrase

_LONGEST_SETTING = 32  # characters


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownSpace(ShowResult):
    """A row a grammar."""

    space: Space
    grammars: Array

    def frames(self) -> Iterator[pl.DataFrame]:
        space = self.space
        for grammars in in_pieces(self.grammars, 1 + np.diff(space.changes.offsets)[self.grammars]):
            entries, offsets = spans(space.changes.offsets, grammars)
            neighbours = space.changes.to[entries]
            described = {
                "aliases": text_column([self._aliases.get(grammar) for grammar in grammars.tolist()]),
                "size": space.sizes[grammars],
                "neighbours": joined(self._names, neighbours[np.lexsort([neighbours, rows_of(offsets)])], offsets),
            }
            settings = setting_columns(space, grammars, ["grammar", *described])
            yield pl.DataFrame({"grammar": self._names.gather(grammars), **settings, **described})

    def blocks(self) -> list[Block]:
        space = self.space
        grammars = self._grammar_table("Grammars")
        notes = ["Neighbours differ in exactly one parameter."] if "neighbours" in grammars.frame else []
        if "values" in grammars.frame:
            notes.append("The values given are those other than first values.")
        elif "neighbours" in grammars.frame and (space.settings == SUSPENDED).any():
            notes.append("A * marks a suspended parameter.")
        notes.append("--grammar G shows one language" + (", and --derive its trees." if space.theory else "."))
        sites = site_summary(space)
        if sites and isinstance(sites[0], Table):
            notes.append("--sites says more of each site.")
        if self.theory_text is not None:
            notes.append("-o FILE.theory writes its rules.")
        return [
            f"{space.name} has {space.dimensions}. {space.description}".strip(),
            parameter_summary(space),
            grammars,
            *sites,
            Note(" ".join(notes)),
        ]

    def _grammar_table(self, title: str) -> Table:
        """Of many grammars, those with aliases come first."""
        space, grammars = self.space, self.grammars
        if len(grammars) > MOST_ITEMS:
            grammars = grammars[np.argsort(~np.isin(grammars, list(self._aliases)), kind="stable")]
        labels = labels_in(space)
        are_long = any(labels.describes(name) for name in space.names_of(grammars[-MOST_ROWS:]))
        are_long |= len(space.spell(0)) > _LONGEST_SETTING and not has_tableaux(space)
        rows = [
            self._row_by_values(each, labels) if are_long else self._row(each) for each in grammars[:MOST_ROWS].tolist()
        ]
        return Table(without_blanks(pl.DataFrame(rows)), title, total_rows=len(grammars))

    def _row(self, grammar: int) -> dict[str, object]:
        space = self.space
        return {
            "grammar": space.names[grammar],
            "setting": None if space.spell(grammar) == space.names[grammar] else space.spell(grammar),
            "aliases": self._aliases.get(grammar),
            "forms": int(space.sizes[grammar]),
            "neighbours": grammar_list(space, np.sort(space.changes.ends_from(grammar))) or None,
        }

    def _row_by_values(self, grammar: int, labels: Labels) -> dict[str, object]:
        space, name = self.space, self.space.names[grammar]
        values = [spell_value(each, code) for each, code in zip(space.parameters, space.settings[grammar]) if code > 0]
        return {
            "grammar": labels.title(name),
            "forms": int(space.sizes[grammar]),
            "values": None if labels.describes(name) else ", ".join(values),
        }

    @cached_property
    def _names(self) -> pl.Series:
        return text_column(self.space.names)

    @cached_property
    def _aliases(self) -> dict[int, str]:
        found: dict[int, list[str]] = {}
        for alias, grammar in self.space.aliases.items():
            found.setdefault(grammar, []).append(alias)
        return {grammar: ", ".join(aliases) for grammar, aliases in found.items()}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownLicensers(ShownSpace):
    condition: str = ""  # where rules give one, as a sentence

    def blocks(self) -> list[Block]:
        share = f"{len(self.grammars):,} of the {counted(len(self.space), 'grammar')} of {self.space.name}"
        return [f"‘{self.scenario['form']}’ is licensed by {share}. {self.condition}".strip(), self._grammar_table("")]


class ShownLanguages(ShownSpace):
    """A row for each form of each grammar: a space file."""

    def frames(self) -> Iterator[pl.DataFrame]:
        space, forms = self.space, text_column(self.space.forms)
        for grammars in in_pieces(self.grammars, space.sizes[self.grammars]):
            entries, offsets = spans(space.licensed.indptr, grammars)
            speakers = {"grammar": self._names.gather(grammars), **setting_columns(space, grammars, NOT_PARAMETERS)}
            said = {"form": forms.gather(space.licensed.indices[entries])}
            weights = {} if space.weights is None else {"weight": pl.Series(space.weights[entries])}
            yield pl.DataFrame(speakers)[rows_of(offsets)].with_columns(**said, **weights)

    def blocks(self) -> list[Block]:
        space, total = self.space, self.space.licensed.nnz
        opening = f"{space.name} has {space.dimensions}. Add -o FILE.csv to save its languages as a space file."
        are_few = max(len(space), space.sizes.max()) <= MOST_ROWS and len(space.spell(0)) <= _LONGEST_SETTING
        if not are_few or space.weights is not None:
            rows = next(self.frames()).select(pl.selectors.by_name("grammar", "form", "weight", require_all=False))
            return [
                opening,
                Table(rows, total_rows=total, shorten="if long", labels={"grammar": labels_in(space).short}),
            ]
        languages = joined(text_column(space.forms), space.licensed.indices, space.licensed.indptr)
        settings = setting_columns(space, self.grammars, NOT_PARAMETERS)
        return [
            opening,
            Table(pl.DataFrame({"grammar": self._names, **settings, "forms": languages}), shorten="if long"),
        ]


class ShownGrammar(ShownLanguages):
    def blocks(self) -> list[Block]:
        space, grammar = self.space, int(self.grammars[0])
        neighbours = np.sort(space.changes.ends_from(grammar))
        twins = np.setdiff1d(np.flatnonzero(space.language_of == space.language_of[grammar]), [grammar])
        sentences = [
            f"In {space.name}, {grammar_phrase(space, grammar)} licenses {counted(space.sizes[grammar], 'form')}.",
            f"Its neighbours: {grammar_list(space, neighbours)}." if len(neighbours) else "It has no neighbours.",
        ]
        if len(twins):
            sentences.append(f"With the same language: {grammar_list(space, twins)}.")
        language = self.table.select(pl.selectors.by_name("form", "weight", require_all=False))
        values = parameter_summary(space, space.names[grammar])
        return [" ".join(sentences), values, language_table(language, self.scenario["forms"])]


def language_table(language: pl.DataFrame, asked_for: bool) -> Table:
    if asked_for or language.height > MOST_ROWS:
        return Table(language, shorten="if long")
    return Table(language, advice="--forms gives them all.")
