"""`typology`: the distinct languages of a space, and how many grammars give each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from triggerlab.analyses.languages.overlap import languages_in
from triggerlab.analyses.rankings.typology import forms_of_languages, ranking_typology
from triggerlab.commands.shared.loading import SpaceLike, load
from triggerlab.commands.shared.options import flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import in_pieces, joined, text_column
from triggerlab.commands.shared.study import space_record
from triggerlab.commands.shared.tableaux import load_tableaux, model_named
from triggerlab.grammars.capabilities import has_tableaux, is_listed
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.space import Space
from triggerlab.grammars.rankings.names import spell_weights
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import rows_of, spans
from triggerlab.support.errors import counted
from triggerlab.views.document import MOST_ITEMS, MOST_ROWS, SMALL_TABLE, Block, Note, Table, percent
from triggerlab.views.labels import labels_in

EXAMPLES = (
    "typology stress-qi",
    "typology ot-metrics -o languages.csv",
    "typology tableaux.txt --forms",
    "typology tableaux.txt --model hg",
)
OPTIONS = {
    "forms": flag("--forms", "A row for each form of each language."),
    "model": option(
        str, "M", "For tableaux. ot ranks the constraints; hg weighs them, and marks what no ranking gives."
    ),
}
_LONGEST_CELL = 160
_EXACT = "The counts are exact. --forms lists each language."


@command(OPTIONS)
def typology(space: SpaceLike, *, forms: bool = False, model: str = "ot") -> "Typology":
    """The distinct languages, from the one that most grammars give. It is exact, however many rankings there are.

    The result has `.summary` and `.forms`; the flag chooses the second to be printed.
    """
    loaded, model = load(space), model_named(model, ("ot", "hg"))
    record = {**space_record(loaded), "forms": forms, "model": model}
    if model == "hg":
        rankings = load_tableaux(loaded, "--model hg")
        return WeightedTypology.of(rankings, by_form=forms, scenario=record, notices=loaded.notices)
    if has_tableaux(loaded) and not is_listed(loaded):
        return RankedTypology.of(loaded.rankings, by_form=forms, scenario=record, notices=loaded.notices)
    return ListedTypology.of(as_listed(loaded), by_form=forms, scenario=record, notices=loaded.notices)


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

    @property
    def _verdict(self) -> str:
        raise NotImplementedError

    def _overview(self) -> list[Block]:
        raise NotImplementedError

    def _form_frames(self) -> Iterator[pl.DataFrame]:
        raise NotImplementedError


def _first_rows(summary: pl.DataFrame, detail: str, needless: str) -> pl.DataFrame:
    """The column of `detail` stays if its cells are short, and then makes another `needless`."""
    shown = summary.head(MOST_ROWS)
    is_short = (shown[detail].str.len_chars() <= _LONGEST_CELL).all()
    return shown.with_columns(pl.col("sample").str.replace_all(">>", " >> ")).drop(needless if is_short else detail)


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
        shown, headings = _first_rows(self.summary, "members", "sample"), {"sample": "for example", "size": "forms"}
        labels = dict.fromkeys(("sample", "members"), labels_in(self.space).short)
        table = Table(shown, "", headings, {"share": percent}, total_rows=self.found.height, labels=labels)
        return [table, Note(_EXACT)]

    def _form_frames(self) -> Iterator[pl.DataFrame]:
        space, labels = self.space, self.found.select("language", "grammars", "sample")
        forms, first = text_column(space.forms), self.found["first"].to_numpy()
        for rows in in_pieces(np.arange(len(first)), space.sizes[first]):
            entries, offsets = spans(space.licensed.indptr, first[rows])
            yield labels[rows[rows_of(offsets)]].with_columns(form=forms.gather(space.licensed.indices[entries]))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankedTypology(Typology):
    space: RankingSpace

    @classmethod
    def of(cls, space: RankingSpace, **fields: Any) -> Self:
        return cls(space=space, found=_with_sizes(ranking_typology(space)), **fields)

    @cached_property
    def summary(self) -> pl.DataFrame:
        return self.found.with_columns(pl.col("forms").list.join(", "))

    @property
    def _constraints(self) -> str:
        return f"{counted(len(self.space.constraints), 'constraint')} in {self.space.name}"

    @property
    def _verdict(self) -> str:
        fixed = " that keep the fixed ones" if self.space.tableaux.fixed else ""
        return f"The rankings of {self._constraints}{fixed} give {counted(self.found.height, 'distinct language')}."

    def _overview(self) -> list[Block]:
        headings = {"grammars": "rankings", "sample": "for example", "size": "forms"}
        shown = _first_rows(self.summary, "forms", "size")
        return [Table(shown, "", headings, {"share": percent}, total_rows=self.found.height), Note(_EXACT)]

    def _form_frames(self) -> Iterator[pl.DataFrame]:
        yield self.found.drop("share", "size", strict=False).rename({"forms": "form"}).explode("form")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WeightedTypology(RankedTypology):
    """`ot` says whether some ranking gives the language, `grammars` how many do, and `sample` has weights for it."""

    @classmethod
    def of(cls, space: RankingSpace, **fields: Any) -> Self:
        from triggerlab.analyses.weighted.typology import harmonic_typology

        ranked = {winners.tobytes(): place for place, winners in enumerate(space.typology.winners)}
        winners, weights = harmonic_typology(space.tableaux, space.name)
        places = np.array([ranked.get(each.tobytes(), len(ranked)) for each in winners])
        order = np.lexsort((weights.sum(axis=1), places))
        counts = ranking_typology(space)["grammars"]
        frame = pl.DataFrame(
            {
                "language": np.arange(1, len(order) + 1),
                "ot": places[order] < len(ranked),
                "grammars": counts.append(pl.Series([0]).cast(counts.dtype)).gather(places[order]),
                "sample": [spell_weights(space.tableaux, each) for each in weights[order].tolist()],
                "forms": forms_of_languages(space, winners[order]),
            }
        )
        return cls(space=space, found=_with_sizes(frame), **fields)

    @property
    def _verdict(self) -> str:
        ranked, total = int(self.found["ot"].sum()), self.found.height
        opening = f"The weights of {self._constraints} give {counted(total, 'distinct language')}"
        if ranked == total:
            return f"{opening}, just as the rankings do."
        return f"{opening}: the {ranked:,} that rankings give, and {total - ranked:,} that no ranking gives."

    def _overview(self) -> list[Block]:
        summary = self.summary
        if summary.height > SMALL_TABLE:  # some of each kind
            summary = summary.group_by("ot", maintain_order=True).head(MOST_ITEMS // 2).select(summary.columns)
        shown = _first_rows(summary, "forms", "size").with_columns(pl.col("sample").str.replace_all(",", ", "))
        headings = {"ot": "by a ranking", "grammars": "rankings", "sample": "weights, for example", "size": "forms"}
        note = "The candidate with the least weighted sum of violations wins, and every weight is above 0."
        return [Table(shown, "", headings, total_rows=self.found.height), Note(f"{note} {_EXACT}")]


def _with_sizes(languages: pl.DataFrame) -> pl.DataFrame:
    return languages.select(pl.exclude("forms"), size=pl.col("forms").list.len(), forms="forms")
