"""A MaxEnt study: every model, fitted under every prior, and scored on any data that are held out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from triggerlab.analyses.weighted.held_out import HeldOut, cross_validate
from triggerlab.analyses.weighted.maxent import MaxentFit, fit_maxent
from triggerlab.commands.shared.study import seed_notice
from triggerlab.commands.weigh.maxent import MaxentWeights
from triggerlab.commands.weigh.models import Model
from triggerlab.commands.weigh.priors import Priors
from triggerlab.commands.weigh.rivals import Rival, RivalModels
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.progress import tracked


@dataclass(frozen=True, kw_only=True)
class Study:
    models: list[Model]
    priors: Priors
    negative: bool
    restarts: int
    folds: int | None
    seed: int
    is_seed_drawn: bool
    record: dict[str, Any]  # the other options, as they were given

    def __post_init__(self) -> None:
        if self.folds:
            _check_tokens(self.models[0], self.folds)

    def one_model(self, table: str) -> MaxentWeights:
        return self._result(self.models[0], self._fits[0][0], table)

    def comparison(self) -> RivalModels:
        rivals = []
        for model, fits in zip(self.models, self._fits):
            results = [self._result(model, fit, "test_frequencies" if model.test else "estimates") for fit in fits]
            scores = self._held_out(model, results)
            rivals += [Rival(model.name, *each) for each in zip(self.priors.varied, results, scores)]
        space = self.models[0].space
        return RivalModels(space=space, rivals=rivals, folds=self.folds, test=self._test_name, **self._common_fields)

    @cached_property
    def _fits(self) -> list[list[MaxentFit]]:
        """For each model, one for each prior."""
        return [self._fits_of(model) for model in tracked(self.models, len(self.models), "Fitting models")]

    def _fits_of(self, model: Model) -> list[MaxentFit]:
        tableaux, restarts, seed = model.space.tableaux, self.restarts, abs(self.seed)
        first, *others = (self.priors.of(tableaux, varied) for varied in self.priors.varied)
        fits = [fit_maxent(tableaux, model.observed, first, negative=self.negative, restarts=restarts, seed=seed)]
        for prior in others:
            fits.append(fits[-1].under(prior, restarts, seed))
        return fits

    def _held_out(self, model: Model, results: list[MaxentWeights]) -> list[HeldOut | None]:
        if not self.folds:
            return [result.held_out for result in results]
        fits = [result.fit for result in results]
        return [*cross_validate(fits, model.space.tableaux, self.folds, restarts=self.restarts, seed=abs(self.seed))]

    def _result(self, model: Model, fit: MaxentFit, table: str) -> MaxentWeights:
        return MaxentWeights(
            space=model.space, fit=fit, observed=model.observed, test=model.test, chosen=table, **self._common_fields
        )

    @property
    def _test_name(self) -> str | None:
        return test.name if (test := self.models[0].test) else None

    @cached_property
    def _common_fields(self) -> dict[str, Any]:
        is_sampled = bool(self.folds) or any(fit.search.starts > 1 for fits in self._fits for fit in fits)
        notices = [*(notice for model in self.models for notice in model.notices), *self.priors.notices]
        if is_sampled and self.is_seed_drawn:
            notices += seed_notice(self.seed)
        data = {"input": self.models[0].source, "test": self._test_name, "folds": self.folds}
        return {
            "scenario": {
                **self.record,
                **data,
                "model": "maxent",
                "negative": self.negative,
                "restarts": self.restarts,
            },
            "seed": self.seed if is_sampled else None,
            "notices": tuple(dict.fromkeys(notices)),
        }


def _check_tokens(model: Model, folds: int) -> None:
    observed = model.observed
    if (fractional := np.abs(observed - observed.round()) > 1e-9 * observed).any():
        form = int(fractional.argmax())
        raise TriggerlabError(
            f"{model.place_of(form)}: {model.space.forms[form]!r} has a frequency of {observed[form]:g}, but --folds "
            "deals out tokens. Give counts, or use --test."
        )
    if folds > (tokens := round(observed.sum())):
        raise TriggerlabError(f"{model.source} has only {tokens:,} tokens to deal out. Give fewer --folds.")
