"""What `typology` returns, and the typology of a space whose grammars are listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from triggerlab.analyses.languages.overlap import languages_in, telling_forms
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import in_pieces, joined, text_column
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import rows_of, spans
from triggerlab.support.errors import TriggerlabError, counted
from triggerlab.views.document import MOST_ROWS, Block, Note, Table, percent, without_blanks
from triggerlab.views.labels import labels_in
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXACT = "The counts are exact. --forms lists each language."

_LONGEST_CELL = 40
_MOST_TELLING = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Typology(Result):
    found: pl.DataFrame
    by_form: bool

    @property
    def summary(self) -> pl.DataFrame:
        """A row a language: how many `grammars` give it, a `sample` of them, and its `size` in forms.

        Listed spaces add all its `members`, and ranking spaces its `forms`.
        """
        raise NotImplementedError

    @property
    def forms(self) -> pl.DataFrame:
        """A row for each form of each language."""
        return pl.concat(self._form_frames())

    def frames(self) -> Iterator[pl.DataFrame]:
        return self._form_frames() if self.by_form else iter([self.summary])

    def blocks(self) -> list[Block]:
        if not self.by_form:
            return [self._verdict, *self._overview()]
        first = next(self._form_frames()).head(MOST_ROWS).drop("sample")
        return [self._verdict, Table(first, total_rows=int(self.found["size"].sum()), shorten="if long")]

    def plot(self, ax: Panels = None) -> "Figure":
        raise TriggerlabError("The figure sets predicted shares against attested ones. Give --attested FILE.")

    @property
    def _verdict(self) -> str:
        raise NotImplementedError

    def _overview(self) -> list[Block]:
        raise NotImplementedError

    def _form_frames(self) -> Iterator[pl.DataFrame]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ListedTypology(Typology):
    space: Space

    @classmethod
    def of(cls, space: Space, **fields: Any) -> Self:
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
        found = frame.sort("grammars", descending=True, maintain_order=True).with_row_index("language", 1)
        return cls(space=space, found=found, **fields)

    @property
    def summary(self) -> pl.DataFrame:
        return self.found.drop("first")

    @property
    def _verdict(self) -> str:
        languages = counted(self.found.height, "distinct language")
        verdict = f"{self.space.name} has {counted(len(self.space), 'grammar')} and {languages}."
        twins = self.found.filter(pl.col("grammars") > 1)["grammars"].sum()
        return f"{verdict} {twins:,} grammars have the language of another." if twins else verdict

    def _overview(self) -> list[Block]:
        shown, headings = self.found.head(MOST_ROWS), {"sample": "for example", "size": "forms"}
        languages = languages_in(self.space)
        has, lacks = zip(*(telling_forms(languages, each) for each in languages.of[shown["first"]].tolist()))
        telling = pl.DataFrame({"has": map(self._listed, has), "lacks": map(self._listed, lacks)})
        are_few = (shown["members"].str.len_chars() <= _LONGEST_CELL).all()
        shown = shown.with_columns(pl.col("sample").str.replace_all(">>", " >> "), *without_blanks(telling))
        shown = shown.drop("first", "sample" if are_few else "members")
        labels = dict.fromkeys(("sample", "members"), labels_in(self.space).short)
        table = Table(shown, "", headings, {"share": percent}, total_rows=self.found.height, labels=labels)
        return [table, Note(f"The forms that are named set a language apart from all the others. {EXACT}")]

    def _listed(self, forms: list[int]) -> str | None:
        more = [f"{len(forms) - _MOST_TELLING} more"] if len(forms) > _MOST_TELLING else []
        return "; ".join([self.space.forms[form] for form in forms[:_MOST_TELLING]] + more) or None

    def _form_frames(self) -> Iterator[pl.DataFrame]:
        space, labels = self.space, self.found.select("language", "grammars", "sample")
        forms, first = text_column(space.forms), self.found["first"].to_numpy()
        for rows in in_pieces(np.arange(len(first)), space.sizes[first]):
            entries, offsets = spans(space.licensed.indptr, first[rows])
            yield labels[rows[rows_of(offsets)]].with_columns(form=forms.gather(space.licensed.indices[entries]))
