"""From --sigma, --mu and --vary to the prior of each model."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from triggerlab.analyses.weighted.maxent import Prior
from triggerlab.commands.shared.conditions import MOST_CONDITIONS, Vary, read_axes
from triggerlab.commands.shared.loading import DataFrame, several
from triggerlab.commands.shared.tableaux import is_table, load_constraint_table, number_for
from triggerlab.grammars.rankings.names import constraint_called, find_constraint
from triggerlab.grammars.rankings.tableaux import Tableaux
from triggerlab.support.arrays import Array
from triggerlab.support.errors import TooLargeError, TriggerlabError

Source: TypeAlias = float | str | os.PathLike[str] | DataFrame | Mapping[str, float]
ForConstraints: TypeAlias = Source | Iterable[Source] | None

_DEFAULTS = {"sigma": math.inf, "mu": 0.0}
_LEAST_SIGMA = 1e-6


class _Given(NamedTuple):
    key: str  # sigma or mu
    name: str  # of a constraint, or nothing for all those that are not named
    value: float
    place: str = ""  # in a table, as the opening of a message


@dataclass(frozen=True)
class Priors:
    given: list[_Given]
    varied: list[dict[str, float]]  # each combination of the values after --vary. Without it, there is one
    notices: list[str]

    def of(self, tableaux: Tableaux, varied: Mapping[str, float]) -> Prior | None:
        """What is given for a constraint of some other model plays no part."""
        sigmas, mus = (self._for_each(tableaux, key, varied.get(key, default)) for key, default in _DEFAULTS.items())
        return Prior(mus, sigmas) if np.isfinite(sigmas).any() else None

    def _for_each(self, tableaux: Tableaux, key: str, default: float) -> Array:
        values: dict[int | None, float] = {}
        for _, name, value, place in (each for each in self.given if each.key == key):
            constraint = find_constraint(tableaux, name) if name else None
            if name and constraint is None:
                continue
            if constraint in values:
                raise TriggerlabError(f"{place}--{key} is given twice for {name or 'all the constraints'}. Keep one.")
            values[constraint] = value
        return np.array([values.get(each, values.get(None, default)) for each in range(len(tableaux.constraints))])

    def check(self, files: Sequence[Tableaux]) -> None:
        for key, name, value, place in self.given:
            if name and all(find_constraint(tableaux, name) is None for tableaux in files):
                try:
                    constraint_called(files[0], name)
                except TriggerlabError as error:
                    raise TriggerlabError(f"{place}{error}") from None
            if not name and key in self.varied[0]:
                raise TriggerlabError(f"--{key} and --vary {key}=... are both for every constraint. Leave one out.")
            _check_value(key, value, place)
        has_mu = "mu" in self.varied[0] or any(each.key == "mu" for each in self.given)
        for tableaux, varied in product(files, self.varied) if has_mu else ():
            prior = self.of(tableaux, varied)
            if prior is None or prior.mu[np.isinf(prior.sigma)].any():
                raise TriggerlabError(
                    "--mu is the mean of a prior, which needs a spread too. Add --sigma, such as --sigma 10."
                )


def read_priors(sigma: ForConstraints, mu: ForConstraints, vary: Vary, files: Sequence[Tableaux]) -> Priors:
    given: list[_Given] = []
    notices: list[str] = []
    for key, sources in (("sigma", sigma), ("mu", mu)):
        for source in several(sources):
            if is_table(source):
                given += [each for each in _from_table(key, source, notices) if each not in given]
            else:
                pairs = source.items() if isinstance(source, Mapping) else [str(source).rpartition("=")[::2]]
                given += [_Given(key, name, number_for(f"--{key}", value)) for name, value in pairs]
    priors = Priors(given, _combinations(vary), notices)
    priors.check(files)
    return priors


def _from_table(option: str, source: Source, notices: list[str]) -> Iterator[_Given]:
    """Either option takes all that a table says of the prior. For --mu, weights serve as means."""
    table = load_constraint_table(source, ("mu", "sigma"))
    headings = {key: key for key in _DEFAULTS if table.has(key) or key == option}
    if option == "mu" and table.has("weight") and not table.has("mu"):
        headings["mu"] = "weight"
    notices += table.notices
    for key, heading in headings.items():
        for row, (name, value) in enumerate(zip(table.names, table.numbers(heading))):
            if not math.isnan(value):
                yield _Given(key, name, value, str(table.fault(row, "")))


def _combinations(vary: Vary) -> list[dict[str, float]]:
    axes: dict[str, list[float]] = {}
    for key, texts in read_axes(vary).items():
        if key not in _DEFAULTS:
            raise TriggerlabError(f"`weigh` can vary sigma and mu, but not {key}. Try --vary sigma=1,10,100.")
        no_prior = ("inf", "none") if key == "sigma" else ()
        values = [math.inf if text.casefold() in no_prior else number_for(f"--vary {key}", text) for text in texts]
        axes[key] = list(dict.fromkeys(values))
        _check_value(key, min(values))
    if (count := math.prod(map(len, axes.values()))) > MOST_CONDITIONS:
        raise TooLargeError(f"--vary makes {count:,} combinations, and the limit is {MOST_CONDITIONS:,}. Give fewer.")
    return [dict(zip(axes, values)) for values in product(*axes.values())]


def _check_value(key: str, value: float, place: str = "") -> None:
    if key == "sigma" and value < _LEAST_SIGMA:
        raise TriggerlabError(f"{place}--sigma must be above 0 (0.000001 at least). For no prior, leave it out.")
