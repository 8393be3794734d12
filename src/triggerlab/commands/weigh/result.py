"""What `weigh` returns, whichever the model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from triggerlab.commands.shared.result import Result
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Weights(Result):
    space: RankingSpace

    @property
    def weights(self) -> dict[str, float]:
        """Each constraint's weight, as `show(..., tableaux=True, grammar=...)` takes them."""
        raise NotImplementedError

    @property
    def log_likelihood(self) -> float:
        """Of the attested frequencies, without the prior. Only a MaxEnt grammar has one."""
        raise AttributeError('A Harmonic Grammar gives no probabilities. Use model="maxent" for a log-likelihood.')

    def plot(self, ax: Panels = None) -> "Figure":
        raise NotImplementedError
