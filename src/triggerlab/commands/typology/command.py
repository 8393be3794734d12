"""`typology`: the distinct languages of a space, and how many grammars give each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.analyses.languages.overlap import languages_in
from triggerlab.analyses.rankings.typology import ranking_typology
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import breakable, in_pieces, joined, text_column
from triggerlab.commands.shared.study import space_record
from triggerlab.spaces.listed.space import Space
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.arrays import rows_of, spans
from triggerlab.support.errors import counted
from triggerlab.views.document import Block, Note, Table, percent

_ROWS_SHOWN = 48
_ROWS_SAMPLED = 15
_LONGEST_CELL = 160


@command
def typology(space: SpaceLike, *, forms: bool = False) -> "Typology":
    """The distinct languages, from the one that most grammars give. It is exact, however many rankings there are.

    The result has `.summary` and `.forms`; the flag chooses the second to be printed.
    """
    loaded = load(space)
    summary = _of_rankings(loaded) if isinstance(loaded, RankingSpace) else _of_listed(loaded)
    record = {**space_record(loaded), "forms": forms}
    return Typology(space=loaded, found=summary, by_form=forms, scenario=record, notices=loaded.notices)


def _of_rankings(space: RankingSpace) -> pl.DataFrame:
    return ranking_typology(space).select(pl.exclude("forms"), size=pl.col("forms").list.len(), forms="forms")


def _of_listed(space: Space) -> pl.DataFrame:
    languages, names = languages_in(space), text_column(space.names)
    frame = pl.DataFrame(
        {
            "grammars": languages.counts,
            "share": languages.counts / len(space),
            "sample": names.gather(languages.first),
            "size": languages.sizes,
            "members": joined(names, languages.members.indices, languages.members.indptr),
            "first": languages.first,
        }
    )
    return frame.sort("grammars", descending=True, maintain_order=True).with_row_index("language", 1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Typology(Result):
    space: Space | RankingSpace
    found: pl.DataFrame
    by_form: bool

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a language: how many `grammars` give it, a `sample` of them, and its `size` in forms.

        Listed spaces add all its `members`, and ranking spaces its `forms`.
        """
        if isinstance(self.space, RankingSpace):
            return self.found.with_columns(pl.col("forms").list.join(", "))
        return self.found.drop("first")

    @property
    def forms(self) -> pl.DataFrame:
        """A row for each form of each language."""
        return pl.concat(self._form_frames())

    def frames(self) -> Iterator[pl.DataFrame]:
        return self._form_frames() if self.by_form else iter([self.summary])

    def blocks(self) -> list[Block]:
        if self.by_form:
            first = next(self._form_frames()).head(_ROWS_SHOWN).drop("sample")
            return [self._verdict, Table(first, total_rows=int(self.summary["size"].sum()))]
        return [self._verdict, self._overview, Note("The counts are exact. --forms lists each language.")]

    @property
    def _verdict(self) -> str:
        space, languages = self.space, counted(self.summary.height, "distinct language")
        if isinstance(space, RankingSpace):
            return f"The rankings of {counted(len(space.constraints), 'constraint')} in {space.name} give {languages}."
        verdict = f"{space.name} has {counted(len(space), 'grammar')} and {languages}."
        twins = self.summary.filter(pl.col("grammars") > 1)["grammars"].sum()
        return f"{verdict} {twins:,} grammars have the language of another." if twins else verdict

    @property
    def _overview(self) -> Table:
        """The last column, of members or of forms, stays if its cells are short, and then makes another needless."""
        ranked, total = isinstance(self.space, RankingSpace), self.summary.height
        shown = self.summary.head(total if total <= _ROWS_SHOWN else _ROWS_SAMPLED).with_columns(breakable("sample"))
        detail = shown.columns[-1]
        short = (shown[detail].str.len_chars() <= _LONGEST_CELL).all()
        shown = shown.drop(("size" if ranked else "sample") if short else detail)
        headings = {"grammars": "rankings" if ranked else "grammars", "sample": "for example", "size": "forms"}
        return Table(shown, "", headings, {"share": percent}, total_rows=total)

    def _form_frames(self) -> Iterator[pl.DataFrame]:
        space, labels = self.space, self.found.select("language", "grammars", "sample")
        if isinstance(space, RankingSpace):
            yield labels.with_columns(form=self.found["forms"]).explode("form")
            return
        forms, first = text_column(space.forms), self.found["first"].to_numpy()
        for rows in in_pieces(np.arange(len(first)), space.sizes[first]):
            entries, offsets = spans(space.licensed.indptr, first[rows])
            yield labels[rows[rows_of(offsets)]].with_columns(form=forms.gather(space.licensed.indices[entries]))
