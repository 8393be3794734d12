"""What a MaxEnt fit maximises: the log-likelihood, less a Gaussian prior's sum of (w - mu)^2 / 2 sigma^2."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from triggerlab.analyses.weighted.likelihood import Likelihood
from triggerlab.grammars.rankings.fixed import FixedRankings
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TriggerlabError


class UnsettledError(TriggerlabError):
    """No weights were found that pass the checks of an optimum."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            "The best weights cannot be found reliably, as the frequencies or violations differ too much in size. "
            "Give the weights a prior, such as --sigma 10, or a tighter one."
        )


@dataclass(frozen=True, eq=False)
class Objective:
    likelihood: Likelihood
    mu: Array
    precision: Array  # 1 / sigma^2, or 0 for no prior
    least: float  # 0, or minus infinity
    fixed: FixedRankings  # each keeps the higher weight at least 1 above the lower
    used: Mask  # the other constraints are left out

    def without(self, constraint: int) -> "Objective":
        return replace(self, used=self.used & (np.arange(len(self.used)) != constraint))

    def among(self, candidates: Mask) -> "Objective":
        return replace(self, likelihood=self.likelihood.among(candidates))

    def loss_and_gradient(self, weights: Array) -> tuple[float, Array]:
        value, gradient = self.likelihood.value_and_gradient(weights)
        return self.prior_loss(weights) - value, self.precision * self._from_mu(weights) - gradient

    def prior_loss(self, weights: Array) -> float:
        return float(self.precision @ self._from_mu(weights) ** 2 / 2)

    def _from_mu(self, weights: Array) -> Array:
        return np.where(self.used, weights - self.mu, 0)

    @cached_property
    def fixed_margins(self) -> Array:
        """A row for each two constraints whose order is fixed, directly or not."""
        higher, lower = np.nonzero(self._above)
        identity = np.eye(len(self.used))
        return identity[higher] - identity[lower]

    @cached_property
    def limits(self) -> Array:
        """A row for each weight that cannot be below 0, and then the fixed margins."""
        return np.vstack([np.eye(len(self.used))[self.used & (self.least == 0)], self.fixed_margins])

    def slack(self, weights: Array) -> Array:
        """How far the weights are within each limit."""
        return self.limits @ weights - (self.limits < 0).any(axis=1)

    def within_limits(self, weights: Array) -> Array:
        """The weights, raised as far as they must be."""
        weights = np.where(self.used, np.maximum(weights, self.least), 0.0)
        for higher in np.argsort(self._above.sum(axis=1)) if self.fixed else ():  # from the bottom up
            weights[higher] = (weights[self._above[higher]] + 1).max(initial=weights[higher])
        return weights

    @property
    def _above(self) -> Mask:
        return self.fixed.above & self.used & self.used[:, None]
