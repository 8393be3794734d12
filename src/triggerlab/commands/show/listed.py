"""What `show` gives for a space whose grammars are listed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.commands.shared.space_columns import in_pieces, joined, setting_columns, text_column
from triggerlab.commands.show.result import Shown
from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.formats.space_table import NOT_PARAMETERS
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, rows_of, spans
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import Block, Note, Table, without_blanks
from triggerlab.views.wording import grammar_list, grammar_phrase

ROWS_SHOWN = 64
_ROWS_SAMPLED = 12
FORMS_SAMPLED = 24


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownSpace(Shown):
    """A row a grammar."""

    space: Space
    grammars: Array

    def frames(self) -> Iterator[pl.DataFrame]:
        space = self.space
        for grammars in in_pieces(self.grammars, 1 + np.diff(space.moves.offsets)[self.grammars]):
            entries, offsets = spans(space.moves.offsets, grammars)
            neighbours = space.moves.to[entries]
            described = {
                "aliases": text_column([self._aliases.get(grammar) for grammar in grammars.tolist()]),
                "size": space.sizes[grammars],
                "neighbours": joined(self._names, neighbours[np.lexsort([neighbours, rows_of(offsets)])], offsets),
            }
            settings = setting_columns(space, grammars, ["grammar", *described])
            yield pl.DataFrame({"grammar": self._names.gather(grammars), **settings, **described})

    def blocks(self) -> list[Block]:
        space = self.space
        notes = ["Neighbours differ in exactly one parameter."]
        if (space.settings == SUSPENDED).any():
            notes.append("A * marks a suspended parameter, which never counts as a difference.")
        notes.append("--grammar G shows one language" + (", and --derive its trees." if space.theory else "."))
        if self.theory_text is not None:
            notes.append("-o FILE.theory writes its rules.")
        return [
            f"{space.name} has {space.dimensions}. {space.description}".strip(),
            parameter_table(space.parameters),
            self._grammar_table("Grammars"),
            Note(" ".join(notes)),
        ]

    def _grammar_table(self, title: str) -> Table:
        """All the grammars, or of many those with aliases and then the first."""
        space, grammars = self.space, self.grammars
        if len(grammars) > ROWS_SHOWN:
            grammars = grammars[np.argsort(~np.isin(grammars, list(self._aliases)), kind="stable")[:_ROWS_SAMPLED]]
        rows = pl.DataFrame(
            {
                "grammar": space.names[grammar],
                "setting": None if space.spell(grammar) == space.names[grammar] else space.spell(grammar),
                "aliases": self._aliases.get(grammar),
                "forms": int(space.sizes[grammar]),
                "neighbours": grammar_list(space, np.sort(space.moves.to[space.moves_of(grammar)]), 9) or None,
            }
            for grammar in grammars.tolist()
        )
        return Table(without_blanks(rows), title, most_rows=ROWS_SHOWN, total_rows=len(self.grammars))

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
        if len(space) > ROWS_SHOWN or space.sizes.max() > ROWS_SHOWN or space.weights is not None:
            shown = ROWS_SHOWN if total <= ROWS_SHOWN else FORMS_SAMPLED
            return [opening, Table(next(self.frames()), most_rows=shown, total_rows=total)]
        languages = joined(text_column(space.forms), space.licensed.indices, space.licensed.indptr)
        settings = setting_columns(space, self.grammars, NOT_PARAMETERS)
        return [
            opening,
            Table(pl.DataFrame({"grammar": self._names, **settings, "forms": languages}), most_rows=len(space)),
        ]


class ShownGrammar(ShownLanguages):
    def blocks(self) -> list[Block]:
        space, grammar = self.space, int(self.grammars[0])
        neighbours = np.sort(space.moves.to[space.moves_of(grammar)])
        twins = np.setdiff1d(np.flatnonzero(space.language_of == space.language_of[grammar]), [grammar])
        sentences = [
            f"In {space.name}, {grammar_phrase(space, grammar)} licenses {counted(space.sizes[grammar], 'form')}.",
            f"Its neighbours: {grammar_list(space, neighbours, 16)}." if len(neighbours) else "It has no neighbours.",
        ]
        if len(twins):
            sentences.append(f"With the same language: {grammar_list(space, twins)}.")
        language = self.table.select(pl.selectors.by_name("form", "weight", require_all=False))
        shown = ROWS_SHOWN if language.height <= ROWS_SHOWN else FORMS_SAMPLED
        values = parameter_table(space.parameters, space.settings[grammar].tolist())
        return [" ".join(sentences), values, Table(language, most_rows=shown)]


def parameter_table(parameters: Sequence[Parameter], setting: Sequence[int] | None = None) -> Table:
    """Each parameter's values, or one grammar's."""
    if setting is None:
        values = {"values": [listing(parameter.values, last="or") for parameter in parameters]}
    else:
        values = {"value": [parameter.spell(code) for parameter, code in zip(parameters, setting)]}
    meanings = {"meaning": [p.meaning for p in parameters]} if any(p.meaning for p in parameters) else {}
    frame = pl.DataFrame({"parameter": [parameter.name for parameter in parameters], **values, **meanings})
    return Table(frame, most_rows=len(parameters))
