"""A fitted MaxEnt grammar, for a person and as tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from triggerlab.analyses.weighted.held_out import HeldOut, held_out_score
from triggerlab.analyses.weighted.maxent import MaxentFit, Status
from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.tableaux import form_frequencies
from triggerlab.commands.weigh import words
from triggerlab.commands.weigh.result import Weights
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.document import Block, Note, Table, chance, without_blanks
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMS_SHOWN = 20
_UNSEEN_GAP = 0.0005
_MOST_CELLS_REFITTED = 5_000_000  # times the constraints: past this, dropping each waits to be asked for
_HEADINGS = {"standard_error": "standard error", "cost": "cost of dropping", "log_likelihood": "log-likelihood without"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MaxentWeights(Weights):
    fit: MaxentFit
    observed: Array  # each form's frequency
    chosen: str  # the table that is printed
    test: RankingSpace | None = None  # held-out tableaux, with the same constraints

    def __post_init__(self) -> None:
        cautions = words.on_predictions(self.test, self.fit) if self.test else words.notices(self.space, self.fit)
        object.__setattr__(self, "notices", (*self.notices, *cautions))

    @property
    def weights(self) -> dict[str, float]:
        """Weights that give the predicted frequencies. `.estimates` says which of them the data determine."""
        return dict(zip(self.space.constraints, self.fit.weights.tolist()))

    @property
    def log_likelihood(self) -> float:
        return self.fit.log_likelihood

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return self.fit.aic

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return self.fit.bic

    @cached_property
    def estimates(self) -> pl.DataFrame:
        """A row a constraint. An unbounded weight is infinite, and only an estimated one has a standard error."""
        fit, weights = self.fit, self.fit.weights
        if fit.recession:
            # In the limit, a weight that is left open could be anything.
            weights = np.where([status is Status.NOT_IDENTIFIED for status in fit.statuses], np.nan, weights)
            weights = np.where(fit.recession.direction, np.copysign(math.inf, fit.recession.direction), weights)
        return pl.DataFrame(
            {
                "constraint": self.space.constraints,
                "weight": weights,
                "standard_error": fit.standard_errors,
                "status": [status.value for status in fit.statuses],
            },
            nan_to_null=True,
        )

    @cached_property
    def combinations(self) -> pl.DataFrame:
        """Sums and differences of weights that the data determine, though not each weight. No prior enters them."""
        fit = None if self.fit.likelihood.hidden else self.fit.without_prior
        rows = fit.combinations[(fit.combinations != 0).sum(axis=1) > 1] if fit else np.zeros((0, 0))
        return pl.DataFrame(
            {
                "combination": text_column([words.combination(self.space.constraints, row) for row in rows]),
                "weight": rows @ fit.optimum.weights if fit else np.zeros(0),
                "standard_error": fit.errors_of(rows) if fit else np.zeros(0),
            },
            nan_to_null=True,
        )

    @cached_property
    def frequencies(self) -> pl.DataFrame:
        """A row a form, with its `observed` and `predicted` share of its input's outputs."""
        return _shares(self.space.tableaux, self.observed, self.fit.predicted(self.space.tableaux))

    @cached_property
    def test_frequencies(self) -> pl.DataFrame:
        """The same for the tableaux in `test`, which were not fitted."""
        if self.test is None:
            raise TriggerlabError("There are no held-out tableaux. Give some with --test.")
        test = self.test
        observed = form_frequencies(test, test.input) if test.input else np.zeros(len(test.forms))
        return _shares(test.tableaux, observed, np.exp(self.fit.logs(test.tableaux)))

    @property
    def test_log_likelihood(self) -> float | None:
        """Of the frequencies in `test`, if it has any."""
        return self.held_out.log_likelihood if self.held_out else None

    @cached_property
    def held_out(self) -> HeldOut | None:
        if self.test is None or self.test.input is None:
            return None
        return held_out_score(self.fit, self.test.tableaux, form_frequencies(self.test, self.test.input))

    @cached_property
    def omissions(self) -> pl.DataFrame:
        """A row a constraint: the log-likelihood when the others are fitted without it, and the `cost` in that."""
        schema = dict.fromkeys(("log_likelihood", "chi_square", "p"), pl.Float64)
        return pl.DataFrame(self.fit.omissions, schema, orient="row").select(
            pl.Series("constraint", self.space.constraints),
            "log_likelihood",
            (pl.col("chi_square") / 2).alias("cost"),
            "chi_square",
            "p",
        )

    def frames(self) -> Iterator[pl.DataFrame]:
        yield getattr(self, self.chosen)

    def blocks(self) -> list[Block]:
        verdict = words.verdict(self.space, self.fit)
        if self.test:
            verdict = f"{words.on_test(self.space, self.test, self.test_log_likelihood)} {verdict}"
        if self.chosen == "test_frequencies":
            return [verdict, self._frequency_table(self.test_frequencies.pipe(without_blanks), "")]
        if self.chosen == "frequencies":
            return [verdict, self._frequency_table(self.frequencies, "")]
        if self.chosen == "omissions":
            formats = dict.fromkeys(("log_likelihood", "cost", "chi_square"), words.decimals) | {"p": chance}
            table = Table(self.omissions, "", _HEADINGS, formats, shorten="never")
            return [verdict, table, Note(words.on_dropping(self.fit))]
        blocks: list[Block] = [verdict, self._weight_table]
        if self.combinations.height:
            shown = self.combinations.drop("standard_error") if not self.fit.of_counts else self.combinations
            formats = dict.fromkeys(("weight", "standard_error"), words.decimals)
            rest = "without the prior" if self.fit.objective.precision.any() else "of the other weights"
            blocks.append(Table(shown, f"What the data determine {rest}", _HEADINGS, formats))
        dropping = words.on_dropping(self.fit) if self._drops_quickly else "--drop tells what each constraint adds."
        return [*blocks, self._worst_fits, Note(f"{words.small_print(self.space, self.fit)} {dropping}")]

    def plot(self, ax: Panels = None) -> "Figure":
        from triggerlab.commands.weigh.figure import frequencies_figure

        attested = (self.test_frequencies if self.test else self.frequencies).drop_nulls("observed")
        if attested.is_empty():
            raise TriggerlabError(
                "The test tableaux have no frequencies to draw predictions against. Leave out --plot."
            )
        return frequencies_figure(ax, attested)

    @property
    def _drops_quickly(self) -> bool:
        violations = self.fit.likelihood.violations
        return violations.size * violations.shape[1] * (10 if self.fit.likelihood.hidden else 1) <= _MOST_CELLS_REFITTED

    @property
    def _weight_table(self) -> Table:
        shown = self.estimates
        if self._drops_quickly:
            shown = shown.with_columns(self.omissions["cost"], self.omissions["p"])
        remarks = pl.when(pl.col("status") != Status.ESTIMATED.value).then("status").alias("remark")
        shown = shown.with_columns(remarks).drop("status")
        shown = shown.select(column.name for column in shown if not column.is_null().all())
        formats = dict.fromkeys(("weight", "standard_error", "cost"), words.decimals) | {"p": chance}
        return Table(shown, "", _HEADINGS, formats, shorten="never")

    @property
    def _worst_fits(self) -> Block:
        attested = self.frequencies.drop_nulls("observed")
        if attested.height <= 2 * _FORMS_SHOWN:
            return self._frequency_table(attested, "Frequencies")
        gaps = (attested["observed"] - attested["predicted"]).abs()
        if (gaps < _UNSEEN_GAP).all():
            return f"The predicted shares of all {attested.height:,} forms are within {_UNSEEN_GAP} of those observed."
        worst = attested.sort(pl.lit(gaps), descending=True, maintain_order=True)
        title = f"The {_FORMS_SHOWN} worst fits of {attested.height:,} forms (--frequencies gives them all)"
        return self._frequency_table(worst.head(_FORMS_SHOWN), title)

    def _frequency_table(self, forms: pl.DataFrame, title: str) -> Table:
        shares = dict.fromkeys(("observed", "predicted"), words.decimals)
        return Table(forms.drop("input"), title, formats={"frequency": "{:,.15g}".format, **shares})


def _shares(tableaux: Tableaux, observed: Array, predicted: Array) -> pl.DataFrame:
    """From each form's frequency and each candidate's probability."""
    totals = np.bincount(tableaux.word_of, observed)[tableaux.word_of]
    return pl.DataFrame(
        {
            "input": text_column(tableaux.inputs).gather(tableaux.word_of),
            "form": text_column(tableaux.forms),
            "frequency": observed,
            "observed": observed / np.where(totals, totals, np.nan),
            "predicted": np.bincount(tableaux.form_of, predicted),
        },
        nan_to_null=True,
    )
