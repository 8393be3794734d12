"""`corpus`: which grammar a treebank supports, and where learners who hear it end up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.corpus import Support, support
from triggerlab.commands.shared.columns import number_column, unvaried
from triggerlab.commands.shared.loading import InputLike, SpaceLike
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.study import Counts, Learners, Study, plan, sentence_counts
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.views.document import Block, Note, Table, chance, percent, spell
from triggerlab.views.wording import agreeing, grammar_list, grammar_phrase, noise_phrase, start_phrase, time_phrase

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GRAMMARS_SHOWN = 16
_FORMS_SHOWN = 8


@command
def corpus(
    file: InputLike,
    *,
    space: SpaceLike = "v2",
    learner: Learners = "tla",
    start: str | int = "random",
    noise: float | str = 0,
    noise_model: str = "speakers",
    after: Counts = 300,
    exact: bool = False,
    forms: bool = False,
) -> "Corpus":
    """How much of a treebank (or any other input) each grammar licenses, and the exact chance of ending up with it.

    The result has `.summary` and `.forms`; the flag `forms` chooses which one is printed.
    """
    study = plan(space, learner=learner, start=start, noise=noise, noise_model=noise_model, input=file, exact=exact)
    times = sentence_counts(after) or [300]
    return Corpus(
        study=study,
        times=times,
        supports=[support(scenario, times) for scenario in study.scenarios],
        shows_forms=forms,
        scenario={**study.record, "after": times, "forms": forms},
        notices=study.notices,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Corpus(Result):
    study: Study
    times: list[int]
    supports: list[Support]  # one a learner
    shows_forms: bool

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a grammar, for each learner and number of sentences."""
        frames = [
            self._coverage.with_columns(
                learner=pl.lit(learner), after=pl.lit(after, pl.Int64), probability=self._numbers(shares)
            )
            for learner, after, shares in self._outcomes
        ]
        return pl.concat(frames).drop(unvaried(learner=len(self.supports), after=len(self.times)))

    @cached_property
    def forms(self) -> pl.DataFrame:
        """A row a form, commonest first: its weight, and how many grammars license it. It is itself an input table."""
        scenario, space = self._first, self._first.space
        assert scenario.input
        numbers = np.array([space.form_numbers.get(form, space.outside) for form in scenario.input.weights])
        weights = np.fromiter(scenario.input.weights.values(), float)
        columns = {
            "form": text_column(list(scenario.input.weights)),
            "weight": weights,
            "share": weights / weights.sum(),
            "grammars": np.diff(space.by_form.indptr)[numbers],
            "best_fit": space.by_form[scenario.models].sum(axis=0)[numbers] > 0,
        }
        return pl.DataFrame(columns).sort("weight", descending=True, maintain_order=True)

    def frames(self) -> Iterator[pl.DataFrame]:
        return iter([self.forms if self.shows_forms else self.summary])

    def blocks(self) -> list[Block]:
        verdict = " ".join([self._fit, *map(self._fate, self.study.scenarios, self.supports)])
        formats = {"share": percent, "weight": spell}
        if self.shows_forms:
            return [verdict, Table(self.forms, headings={"best_fit": "in the best fit"}, formats=formats)]
        misses = self.forms.filter(~pl.col("best_fit"), pl.col("weight") > 0).drop("best_fit")
        title = "What the best fit fails on"
        if misses.height > _FORMS_SHOWN:
            title += f": the commonest of {misses.height:,} forms"
        tables = [self._grammar_table]
        if misses.height:
            tables.append(Table(misses.head(_FORMS_SHOWN), title, {"grammars": "grammars with it"}, formats))
        legend = (
            "Coverage is the share of the input that a grammar licenses. Beside it is the exact chance that a "
            f"learner holds that grammar, from {start_phrase(self._first.start)}. --forms lists all the forms."
        )
        return [verdict, *tables, Note(legend)]

    def plot(self) -> "Figure":
        """Each grammar's coverage, beside the share of learners that end up with it."""
        from triggerlab.commands.corpus.figure import corpus_figure

        shown, space = self._ranked[:_GRAMMARS_SHOWN], self._first.space
        return corpus_figure(
            [grammar_phrase(space, grammar) for grammar in shown.tolist()],
            self.supports[0].coverage[shown].astype(float),
            {self._label(learner, after): shares[shown].astype(float) for learner, after, shares in self._outcomes},
            grammars=len(space),
        )

    @property
    def _first(self) -> ListedScenario:
        return self.study.scenarios[0]

    @property
    def _outcomes(self) -> list[tuple[str, int, Array]]:
        return [
            (learner.spec, after, shares)
            for learner, each in zip(self.study.learners, self.supports)
            for after, shares in zip(self.times, each.shares)
        ]

    @cached_property
    def _coverage(self) -> pl.DataFrame:
        names, covered = text_column(self._first.space.names), self._numbers(self.supports[0].coverage)
        return pl.DataFrame({"grammar": names, "coverage": covered})

    @cached_property
    def _ranked(self) -> Array:
        """Grammars by coverage. Those that learners most often end up with are kept among the ones shown."""
        order = np.argsort(-self.supports[0].coverage, kind="stable")
        held = np.max([shares for _, _, shares in self._outcomes], axis=0)
        favourites = np.argsort(-held, kind="stable")[: _GRAMMARS_SHOWN // 2]
        chosen = order[np.argsort(~np.isin(order, favourites), kind="stable")][:_GRAMMARS_SHOWN]
        return order[np.argsort(~np.isin(order, chosen), kind="stable")]

    @property
    def _grammar_table(self) -> Table:
        shown, space = self._ranked[:_GRAMMARS_SHOWN], self._first.space
        held = {self._label(learner, after): self._numbers(shares[shown]) for learner, after, shares in self._outcomes}
        names = text_column([grammar_phrase(space, grammar) for grammar in shown.tolist()])
        frame = self._coverage[shown].with_columns(grammar=names, **held)
        return Table(frame, formats=dict.fromkeys(["coverage", *held], chance), total_rows=len(space))

    @property
    def _fit(self) -> str:
        space, best = self._first.space, np.flatnonzero(self._first.models)
        names = grammar_phrase(space, int(best[0])) if len(best) == 1 else grammar_list(space, best)
        fits, licenses = agreeing(len(best), "fits", "fit"), agreeing(len(best), "it licenses", "each licenses")
        share = percent(self.supports[0].coverage[best[0]])
        return f"{names} {fits} {self.scenario['input']} best: {licenses} {share} of what is heard."

    def _fate(self, scenario: ListedScenario, found: Support) -> str:
        shares, when = found.shares[-1], time_phrase(self.times[-1]) + noise_phrase(scenario.noise)
        fitting, favourite = shares[scenario.models].sum(), int(shares.argmax())
        if shares[~scenario.models].any():  # a sum of floats may round up to 1
            fitting = min(float(fitting), np.nextafter(1, 0))
        best = agreeing(scenario.models.sum(), "the best fit", "a best fit")
        share = percent(fitting).capitalize()
        fate = f"{share} of {scenario.learner.spec} learners hold {best} {when}"
        if shares[favourite] <= fitting:
            return fate + "."
        return f"{fate}, and {percent(shares[favourite])} hold {grammar_phrase(scenario.space, favourite)}."

    def _label(self, learner: str, after: int) -> str:
        return f"{learner} {time_phrase(after)}" if len(self.supports) > 1 else time_phrase(after)

    def _numbers(self, values: Array) -> pl.Series:
        return number_column(values, self._first.exact)
