"""The factorial typology of some tableaux, ranked or weighted, as a grid of languages by inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from triggerlab.analyses.rankings.strata import fit_winners
from triggerlab.analyses.rankings.typology import forms_of_languages, ranking_typology
from triggerlab.commands.rank.arguments import Arguments
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.typology.result import EXACT, Typology
from triggerlab.grammars.rankings.names import spell_weights
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array
from triggerlab.support.errors import counted
from triggerlab.support.progress import tracked
from triggerlab.views.document import MOST_ITEMS, MOST_ROWS, SMALL_TABLE, Block, Note, Table, percent, short_list
from triggerlab.views.terminal import SCREEN_WIDTH

_LINES_FOR_THE_GRID = 20
_HEADINGS = {"grammars": "rankings", "ot": "by a ranking"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankedTypology(Typology):
    space: RankingSpace
    winners: Array  # languages x inputs
    with_arguments: bool = False
    by_loser: bool = False

    _sample_heading = "for example"

    @classmethod
    def of(cls, space: RankingSpace, **fields: Any) -> Self:
        return cls(space=space, found=_with_sizes(ranking_typology(space)), winners=space.typology.winners, **fields)

    @cached_property
    def summary(self) -> pl.DataFrame:
        languages = self.found.with_columns(pl.col("forms").list.join(", "))
        return languages.hstack(self._arguments(languages.height)) if self.with_arguments else languages

    @cached_property
    def losers(self) -> pl.DataFrame:
        """A row for each form that wins in no language. Where structure is hidden, none of its parses does."""
        can_win = np.zeros(len(self.space.forms), bool)
        can_win[self.space.sounds[np.unique(self.winners)].indices] = True
        forms = np.flatnonzero(~can_win)
        return pl.DataFrame(
            {
                "input": text_column(self.space.tableaux.inputs).gather(self.space.word_of[forms]),
                "form": text_column(self.space.forms).gather(forms),
            }
        )

    def frames(self) -> Iterator[pl.DataFrame]:
        return iter([self.losers]) if self.by_loser else super().frames()

    def blocks(self) -> list[Block]:
        if not self.by_loser:
            return super().blocks()
        table = [Table(self.losers, shorten="if long")] if self.losers.height else []
        return [f"{self._verdict} {self._losers_counted}.", *table]

    @property
    def _constraints(self) -> str:
        return f"{counted(len(self.space.constraints), 'constraint')} in {self.space.name}"

    @property
    def _verdict(self) -> str:
        fixed = " that keep the fixed ones" if self.space.tableaux.fixed else ""
        return f"The rankings of {self._constraints}{fixed} give {counted(self.found.height, 'distinct language')}."

    def _overview(self) -> list[Block]:
        languages = self.found.head(MOST_ROWS).select("language", "grammars", "share")
        if not self.with_arguments:
            samples = self.found["sample"].head(MOST_ROWS).str.replace_all(">>", " >> ")
            return [*self._grid(languages, samples), Note(f"{EXACT} --arguments adds its ranking conditions.")]
        arguments = self._arguments(languages.height)
        conditions = languages.select("language").with_columns(arguments["arguments"])
        note = "A ranking gives a language if and only if it meets all of its conditions."
        if arguments["parsed"].any():
            note = (
                "A ranking that meets all of a language's conditions gives it. Since the forms hide their structure, "
                "other rankings may give it too, with other parses."
            )
        headings = {"arguments": "ranking conditions"}
        table = Table(conditions, "", headings, total_rows=self.found.height, shorten="if long")
        grid, *remarks = self._grid(languages)
        return [grid, table, *remarks, Note(f"{note} {EXACT}")]

    def _grid(self, languages: pl.DataFrame, samples: pl.Series | None = None) -> list[Block]:
        """These languages with their outputs, and their samples if there is room; then what the grid cannot show."""
        inputs = self.space.tableaux.inputs
        winners = self.winners[languages["language"].to_numpy() - 1]
        line = SCREEN_WIDTH - sum(len(_HEADINGS.get(name, name)) + 2 for name in languages.columns)
        room = line * max(1, _LINES_FOR_THE_GRID // (len(winners) + 3))  # a short table can go on below
        outputs = [self._outputs(word, winners[:, word]) for word in range(len(inputs))]
        widths = [max(map(len, [name, *cells])) + 2 for name, cells in zip(inputs, outputs)]
        shown = list(range(len(inputs))) if sum(widths) <= room else _telling_apart(outputs, widths, room)

        grid = languages.with_columns(pl.Series(f"input {word}", outputs[word]) for word in shown)
        if samples is not None and sum(widths) % line + max(map(len, samples)) <= line and len(shown) == len(inputs):
            grid = grid.with_columns(samples)
        headings = _HEADINGS | {"sample": self._sample_heading} | {f"input {word}": inputs[word] for word in shown}
        shorten: Any = "if long" if self.with_arguments else "to fit"
        table = Table(grid, "", headings, {"share": percent}, total_rows=self.found.height, shorten=shorten)

        remarks = [self._losers_counted + "."]
        if self.losers.height:
            named = short_list(self.losers["form"], self.losers.height)
            rest = " --losers lists them all." if named.endswith(" more") else ""
            remarks = [f"{self._losers_counted}: {named}.{rest}"]
        if len(shown) < len(inputs):
            remarks.insert(0, f"The grid has {len(shown)} of {len(inputs):,} inputs, chosen to tell languages apart.")
        return [table, " ".join(remarks)]

    def _outputs(self, word: int, winners: Array) -> list[str]:
        """What each of these winners of one input sounds like. Those that tie with it are heard too."""
        tableaux = self.space.tableaux
        said = {}
        for winner in set(winners.tolist()):
            forms = [tableaux.forms[form] for form in np.unique(tableaux.form_of[tableaux.tied(winner)])]
            said[winner] = " ~ ".join(form.removeprefix(f"{tableaux.inputs[word]} -> ") for form in forms)
        return [said[winner] for winner in winners.tolist()]

    @property
    def _losers_counted(self) -> str:
        noun, count = (
            "form" if len(self.space.forms) < len(self.space.tableaux.candidates) else "candidate",
            self.losers.height,
        )
        if not count:
            return f"Every {noun} wins in some language"
        return f"{counted(count, noun)} never {'wins' if count == 1 else 'win'}"

    def _arguments(self, count: int) -> pl.DataFrame:
        """For the first languages, the skeletal basis of their sample's winners, and whether other parses may serve."""
        tableaux, rows = self.space.tableaux, []
        parses = np.bincount(tableaux.outcome_of[np.concatenate(tableaux.contenders)])
        for winners in tracked(self.space.winners_of(self.space.typology.samples[:count]), count, "Finding arguments"):
            strata = fit_winners(self.space, np.isin(tableaux.leader_of, winners)).grammar
            assert strata  # the sample is such a ranking
            conditions = "; ".join(Arguments(self.space, strata).conditions)
            rows.append((conditions or "none", bool((parses[tableaux.outcome_of[winners]] > 1).any())))
        return pl.DataFrame(rows, ["arguments", "parsed"], orient="row")

    def _form_frames(self) -> Iterator[pl.DataFrame]:
        yield self.found.drop("share", "size", strict=False).rename({"forms": "form"}).explode("form")


def _telling_apart(outputs: list[list[str]], widths: list[int], room: int) -> list[int]:
    """Inputs for which there is room. Each in turn is the one that best tells the first few languages apart."""
    chosen: list[int] = []
    rows: list[tuple[str, ...]] = [()] * min(len(outputs[0]), _LINES_FOR_THE_GRID)
    while fitting := [word for word, width in enumerate(widths) if width <= room or not chosen]:
        best = max(fitting, key=lambda word: len(set(zip(rows, outputs[word]))))
        longer = [(*row, output) for row, output in zip(rows, outputs[best])]
        if chosen and len(set(longer)) == len(set(rows)):
            break
        chosen, rows, room = [*chosen, best], longer, room - widths[best]
    return sorted(chosen)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WeightedTypology(RankedTypology):
    """`ot` says whether some ranking gives the language, `grammars` how many do, and `sample` has weights for it."""

    _sample_heading = "weights, for example"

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
        return cls(space=space, found=_with_sizes(frame), winners=winners[order], **fields)

    @property
    def _verdict(self) -> str:
        ranked, total = int(self.found["ot"].sum()), self.found.height
        opening = f"The weights of {self._constraints} give {counted(total, 'distinct language')}"
        if ranked == total:
            return f"{opening}, just as the rankings do."
        return f"{opening}: the {ranked:,} that rankings give, and {total - ranked:,} that no ranking gives."

    def _overview(self) -> list[Block]:
        shown = self.found
        if shown.height > SMALL_TABLE:  # some of each kind
            shown = shown.group_by("ot", maintain_order=True).head(MOST_ITEMS // 2)
        grid = self._grid(shown.select("language", "ot", "grammars"), shown["sample"].str.replace_all(",", ", "))
        note = "The candidate with the least weighted sum of violations wins, and every weight is above 0."
        return [*grid, Note(f"{note} {EXACT} --format csv gives weights for each.")]


def _with_sizes(languages: pl.DataFrame) -> pl.DataFrame:
    return languages.select(pl.exclude("forms"), size=pl.col("forms").list.len(), forms="forms")
