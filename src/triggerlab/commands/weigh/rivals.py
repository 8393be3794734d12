"""The fit of one or more MaxEnt models, as a table with a row for each model and prior."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import polars as pl
from scipy.special import chdtrc

from triggerlab.analyses.weighted.held_out import HeldOut
from triggerlab.analyses.weighted.nesting import is_nested
from triggerlab.commands.weigh.maxent import MaxentWeights
from triggerlab.commands.weigh.result import Weights
from triggerlab.commands.weigh.words import decimals
from triggerlab.support.errors import counted
from triggerlab.views.document import Block, Note, Table, chance, short_list, without_blanks
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEADINGS = {
    "log_likelihood": "log-likelihood",
    "test_log_likelihood": "held out",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
}
_TIE = 0.0005  # as scores are shown


class Rival(NamedTuple):
    model: str
    varied: Mapping[str, float]
    result: MaxentWeights
    held_out: HeldOut | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RivalModels(Weights):
    rivals: list[Rival]
    folds: int | None
    test: str | None  # the name of the held-out tableaux

    def __post_init__(self) -> None:
        object.__setattr__(self, "notices", (*self.notices, *self._cautions))

    @property
    def models(self) -> dict[str, MaxentWeights]:
        """Each row's own result, with its weights."""
        return {self._name(rival): rival.result for rival in self.rivals}

    @property
    def best(self) -> MaxentWeights:
        """By the held-out log-likelihood if there is one, and otherwise by AIC. Of those that tie, the smallest."""
        return self._tied_for_best[0].result

    @property
    def weights(self) -> dict[str, float]:
        """Those of the best model, fitted to all the data."""
        return self.best.weights

    @property
    def log_likelihood(self) -> float:
        return self.best.log_likelihood

    @cached_property
    def fits(self) -> pl.DataFrame:
        """What does not hold is left empty, such as AIC for frequencies that are not counts."""
        rows = []
        for rival in self.rivals:
            fit = rival.result.fit
            row = {"model": rival.model, **rival.varied, "constraints": len(fit.weights), "free": fit.free_weights}
            row |= {"n": fit.observations, "log_likelihood": fit.log_likelihood}
            row |= {name: getattr(fit, name) if fit.of_counts else math.nan for name in ("aic", "aicc", "bic")}
            if self.folds or self.test:
                row["test_log_likelihood"] = rival.held_out.log_likelihood if rival.held_out else math.nan
            if self._has_several_models:
                row |= zip(("chi_square", "df", "p"), self._likelihood_ratio(rival))
            rows.append(row)
        frame = pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
        whole_numbers = ["n"] * self.rivals[0].result.fit.of_counts + ["df"] * self._has_several_models
        return frame.with_columns(pl.col(whole_numbers).round().cast(pl.Int64, strict=False))

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.fits

    def blocks(self) -> list[Block]:
        hidden = ["n", "chi_square", *(["aicc", "bic"] if self._is_crowded else [])]
        shown = without_blanks(self.fits.drop(hidden, strict=False))
        formats = dict.fromkeys(_HEADINGS, decimals) | {"p": chance, "sigma": _value, "mu": _value}
        return [self._verdict, Table(shown, "", _HEADINGS, formats, shorten="if long"), Note(self._small_print)]

    def plot(self, ax: Panels = None) -> "Figure":
        from triggerlab.commands.weigh.figure import rivals_figure

        column = self._criterion
        label = "held-out log-likelihood" if column == "test_log_likelihood" else _HEADINGS[column]
        better = "lower" if column == "aic" else "higher"
        return rivals_figure(ax, list(self.models), self.fits[column].to_numpy(), f"{label} ({better} is better)")

    @cached_property
    def _has_several_models(self) -> bool:
        return len({rival.model for rival in self.rivals}) > 1

    @property
    def _is_crowded(self) -> bool:
        """Whether the readable table needs the room of AICc and BIC for the models' names."""
        return self._has_several_models and bool(self.folds or self.test or self.rivals[0].varied)

    @cached_property
    def _has_prior(self) -> bool:
        return any(rival.result.fit.objective.precision.any() for rival in self.rivals)

    def _name(self, rival: Rival) -> str:
        values = ", ".join(f"{key}={_value(value)}" for key, value in rival.varied.items())
        return f"{rival.model} with {values}" if values and self._has_several_models else values or rival.model

    def _largest(self, varied: Mapping[str, float]) -> Rival:
        alike = [rival for rival in self.rivals if rival.varied == varied]
        return max(alike, key=lambda rival: (rival.result.fit.free_weights, len(rival.result.space.constraints)))

    def _likelihood_ratio(self, rival: Rival) -> tuple[float, float, float]:
        """Chi-square, its degrees of freedom and p, against the largest model."""
        small, large = rival.result, self._largest(rival.varied).result
        df = large.fit.free_weights - small.fit.free_weights
        chi_square = 2 * (large.log_likelihood - small.log_likelihood)
        has_prior = small.fit.objective.precision.any() or large.fit.objective.precision.any()
        # With hidden structure, the larger model may have been left at a worse maximum.
        holds = df > 0 and small.fit.of_counts and not has_prior and chi_square > -_TIE
        if not (holds and is_nested(small.space.tableaux, small.fit, large.space.tableaux, large.fit)):
            return math.nan, math.nan, math.nan
        return max(chi_square, 0.0), float(df), float(chdtrc(df, max(chi_square, 0)))

    @property
    def _criterion(self) -> str:
        if self.rivals[0].held_out:
            return "test_log_likelihood"
        return "aic" if self.rivals[0].result.fit.of_counts else "log_likelihood"

    @cached_property
    def _losses(self) -> list[float]:
        return (self.fits[self._criterion] * (1 if self._criterion == "aic" else -1)).to_list()

    @property
    def _order(self) -> list[int]:
        return sorted(range(len(self.rivals)), key=self._losses.__getitem__)

    @property
    def _tied_for_best(self) -> list[Rival]:
        """Those with the fewest constraints come first."""
        least = min(self._losses)
        tied = [self.rivals[each] for each in self._order if self._losses[each] <= least + _TIE]
        return sorted(tied, key=lambda rival: len(rival.result.space.constraints))

    @property
    def _verdict(self) -> str:
        first, *others = self._order
        best, losses = self.rivals[first], self._losses
        score = decimals(self.fits[self._criterion][first])
        held_out = (
            f"mean held-out log-likelihood in {self.folds} folds" if self.folds else f"log-likelihood on {self.test}"
        )
        measure = held_out if best.held_out else _HEADINGS[self._criterion]
        if not others:
            return f"The {measure} is {score}. {best.result.verdict}" if self.folds else best.result.verdict
        if math.isinf(losses[first]):
            return f"For every row, the {measure} is {score}, so none is best."
        if best.varied and not best.held_out:
            return "Only held-out data can choose a prior, and these fits have none. Add --folds 5, or --test."
        if len(tied := self._tied_for_best) > 1:
            return f"By {measure}, {len(tied)} rows tie for best, with {score}. One is {self._described(tied[0])}."
        second = others[0]
        gap = f"{decimals(self.fits[self._criterion][second])} for the next, {self._described(self.rivals[second])}"
        return f"By {measure}, the best is {self._described(best)}, with {score} against {gap}."

    def _described(self, rival: Rival) -> str:
        name = self._name(rival)
        return f"the model {name}" if name.startswith("without ") else name

    @property
    def _small_print(self) -> str:
        fit, sentences = self.rivals[0].result.fit, []
        if fit.of_counts:
            scores = "AIC, and AICc and BIC in --format csv," if self._is_crowded else "AIC, AICc and BIC"
            sentences.append(
                f"{scores} count {counted(round(fit.observations), 'observation')} and the free weights; "
                "maxent.ot counts every constraint instead."
            )
        else:
            sentences.append("The frequencies are not counts, so tests, AIC and BIC do not hold.")
        if self.folds:
            sentences.append("The tokens were dealt into folds, and each was predicted by weights fitted to the rest.")
        if self._has_prior:
            sentences.append("Log-likelihoods leave out the prior.")
        if self._has_several_models and fit.of_counts:
            largest = self._largest(self.rivals[0].varied).model
            if self.fits["p"].is_not_null().any():
                sentences.append(f"p is the likelihood-ratio test against {largest}, for a model that is nested in it.")
            elif self._has_prior:
                sentences.append("A prior leaves no likelihood-ratio test.")
            else:
                sentences.append(f"There is no likelihood-ratio test, which needs a smaller model nested in {largest}.")
        if fit.likelihood.hidden:
            sentences.append("Structure is hidden, so better maxima may exist: --restarts tries more.")
        return " ".join(sentences)

    @property
    def _cautions(self) -> Iterator[str]:
        unbounded = [self._name(rival) for rival in self.rivals if rival.result.fit.recession]
        if unbounded:
            yield f"There is no finite optimum for {short_list(unbounded)}, so the log-likelihood is a limit."
        if left_open := [self._name(rival) for rival in self.rivals if rival.held_out and rival.held_out.is_open]:
            yield (
                f"For {short_list(left_open)}, the held-out data depend on weights that the other data leave open or "
                "unbounded, so other weights that fit as well may score otherwise. A prior, such as --sigma 10, "
                "settles them."
            )
        if self.test and not self.rivals[0].held_out:
            yield f"{self.test} has no frequencies, so it has no log-likelihood."


def _value(value: float) -> str:
    return "none" if math.isinf(value) else f"{value:g}"
