"""What `corpus` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.corpus import CorpusFit
from triggerlab.commands.corpus import tables, words
from triggerlab.commands.shared.columns import number_column, unvaried
from triggerlab.commands.shared.result import Result
from triggerlab.core.space import GrammarSpace
from triggerlab.support.arrays import Array
from triggerlab.views.document import Block, Note, Table, percent, spell
from triggerlab.views.panels import Panels
from triggerlab.views.wording import start_phrase, time_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMS_SHOWN = 8

Holders = dict[tuple[str, int], Array]  # for a learner and a number of sentences, the share that holds each grammar


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Corpus(Result):
    space: GrammarSpace
    fits: list[CorpusFit]
    held: list[Holders]  # for each fit
    shows_forms: bool

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a grammar, for each input, learner and number of sentences."""
        learners, times = self.scenario["learner"], self.scenario["after"]
        conditions = [(spec, after) for spec in learners for after in times] if any(self.held) else [(None, None)]
        frames = []
        for fit, held in zip(self.fits, self.held):
            grammars = tables.grammar_rows(fit)
            for condition in conditions:
                learner, after = condition
                shares = held.get(condition, np.full(grammars.height, np.nan))  # type: ignore[arg-type]
                labels = {"learner": pl.lit(learner, pl.String), "after": pl.lit(after, pl.Int64)}
                frames.append(grammars.with_columns(**labels, probability=number_column(shares, fit.exact)))
        order = ["input", "grammar", "coverage", "learner", "after", "probability"]
        table = pl.concat(frames).select(*order, pl.exclude(order))
        unused = unvaried(learner=len(learners), after=len(times)) if any(self.held) else order[3:]
        return table.drop(*unused, *self._unvaried_input)

    @cached_property
    def best(self) -> pl.DataFrame:
        """A row an input: its best grammars, their coverage, the values they share, and whether they generate it."""
        return pl.concat(tables.best_row(self.space, fit) for fit in self.fits)

    @cached_property
    def forms(self) -> pl.DataFrame:
        """A row a form, commonest first: its weight, and how many grammars license it. It is itself an input table."""
        return pl.concat(map(tables.form_rows, self.fits)).drop(self._unvaried_input)

    def frames(self) -> Iterator[pl.DataFrame]:
        return iter([self.forms if self.shows_forms else self.summary])

    def blocks(self) -> list[Block]:
        verdict = self._verdict()
        formats = {"share": percent, "weight": spell}
        if self.shows_forms:
            return [verdict, Table(self.forms, headings={"best_fit": "in the best fit"}, formats=formats)]
        legend = words.legend(self.space, self.fits)
        if len(self.fits) > 1:
            return [
                verdict,
                tables.input_table(self.space, self.fits, self.best),
                Note(f"{legend} --format csv gives every grammar for each input."),
            ]

        shown = [tables.grammar_table(self.space, self.fits[0], self._labelled_holders())]
        misses = self.forms.filter(~pl.col("best_fit"), pl.col("weight") > 0).drop("best_fit")
        title = "What the best fit fails on"
        if misses.height > _FORMS_SHOWN:
            title += f": the commonest of {misses.height:,} forms"
        if misses.height:
            shown.append(Table(misses.head(_FORMS_SHOWN), title, {"grammars": "grammars with it"}, formats))
        if self.held[0]:
            start = start_phrase(self.scenario["start"])
            legend += f" Last comes the exact chance that a learner holds that grammar, from {start}."
        return [verdict, *shown, Note(f"{legend} --forms lists all the forms.")]

    def plot(self, ax: Panels = None) -> "Figure":
        """Each grammar's coverage, beside where learners end up; or for several inputs, each one's best coverage."""
        from triggerlab.commands.corpus.figure import corpus_figure, inputs_figure

        if len(self.fits) > 1:
            labels = [words.best_names(self.space, fit) for fit in self.fits]
            coverage = np.array([float(fit.coverage.max()) for fit in self.fits])
            interval = self.best["coverage_low"].to_numpy(), self.best["coverage_high"].to_numpy()
            return inputs_figure(ax, words.short_sources(self.fits), labels, coverage, interval)
        fit, shown = self.fits[0], tables.shown_grammars(self.fits[0], self._labelled_holders())
        low, high = fit.interval
        return corpus_figure(
            ax,
            [words.grammar_name(self.space, fit, grammar) for grammar in shown.tolist()],
            fit.coverage[shown].astype(float),
            (low[shown], high[shown]),
            {label: shares[shown].astype(float) for label, shares in self._labelled_holders().items()},
            grammars=len(fit.grammars),
        )

    @property
    def _unvaried_input(self) -> list[str]:
        return unvaried(input=len(self.fits))

    def _verdict(self) -> str:
        if len(self.fits) > 1:
            return words.several_verdict(self.space, self.fits)
        fit, last = self.fits[0], self.scenario["after"][-1]
        fates = [
            words.fate(self.space, fit, spec, shares, after, self.scenario["noise"])
            for (spec, after), shares in self.held[0].items()
            if after == last
        ]
        return " ".join([words.verdict(self.space, fit), *fates])

    def _labelled_holders(self) -> dict[str, Array]:
        is_compared = len(self.scenario["learner"]) > 1
        return {
            f"{self.labels.learner(spec)} {time_phrase(after)}" if is_compared else time_phrase(after): shares
            for (spec, after), shares in self.held[0].items()
        }
